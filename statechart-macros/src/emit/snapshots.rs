//! Saving and loading a chart's data, which the runtime keeps only if it has `serde`.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;

use super::data::{Owner, implement};
use super::generated_at;
use crate::lower::Storage;
use crate::syntax::Chart;

pub fn emit(chart: &Chart, owners: &[Owner], allow: &TokenStream) -> TokenStream {
    let mut seen = BTreeSet::new();
    let types = owners.iter().flat_map(|it| it.fields()).map(|it| it.1);
    let types: Vec<_> = types.filter(|it| seen.insert(it.to_string())).collect();
    let bounds =
        |bound: TokenStream| Vec::from_iter(types.iter().map(|it| quote!(for<'__any> #it: #bound)));
    let (mut saves, mut keys, mut locals, mut loads) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for owner in owners {
        let names: Vec<_> = owner.fields().map(|it| generated_at(it.0)).collect();
        let own_keys: Vec<_> =
            names.iter().map(|it| format!("{}.{}", owner.state.name.text, it.unraw())).collect();
        let own_locals: Vec<_> =
            (0..names.len()).map(|it| format_ident!("__{}_{it}", owner.id)).collect();
        let (place, holding, record) = (owner.place(), owner.holding(quote!(__it)), owner.record());
        saves.push(
            quote!(if let #holding = &self.#place { #(__fields.save(#own_keys, &__it.#names)?;)* }),
        );
        let record = quote!(#record { #(#names: #own_locals),* });
        let loaded = match owner.row.storage {
            Storage::Kept => quote!(__statechart::Kept::Left(#record)),
            Storage::Slot(_) => owner.active(record),
        };
        loads.push(quote! {
            if let (#(::core::option::Option::Some(#own_locals),)*) = (#(#own_locals,)*) {
                __data.#place = #loaded;
            }
        });
        keys.extend(own_keys);
        locals.extend(own_locals);
    }
    let save = implement(
        chart,
        quote!(__statechart::SaveData for),
        None,
        &bounds(quote!(__statechart::Serialize)),
    );
    let load = implement(
        chart,
        quote!(__statechart::LoadData<'__de> for),
        Some(syn::parse_quote!('__de)),
        &bounds(quote!(__statechart::Deserialize<'__de>)),
    );
    quote! {
        __statechart::with_serde! {
            #allow
            #save {
                fn save<__F: __statechart::SavedFields>(&self, __fields: &mut __F) -> ::core::result::Result<(), __F::Error> {
                    #(#saves)*
                    ::core::result::Result::Ok(())
                }
            }

            #allow
            #load {
                fn load<__M: __statechart::MapAccess<'__de>>(mut __map: __M) -> ::core::result::Result<Self, __M::Error> {
                    #(let mut #locals = ::core::option::Option::None;)*
                    while let ::core::option::Option::Some(__key) = __statechart::next_field(&mut __map, &[#(#keys),*])? {
                        match __key {
                            #(#keys => #locals = ::core::option::Option::Some(__map.next_value()?),)*
                            _ => {}
                        }
                    }
                    let mut __data = <Self as __statechart::StateData>::EMPTY;
                    #(#loads)*
                    ::core::result::Result::Ok(__data)
                }
            }
        }
    }
}
