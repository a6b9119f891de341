//! The types that hold a chart's data and the arguments of its requests.
//!
//! `__Data` has a field for each slot, which is an enum of the states that share it, and one for each
//! state that history can bring back. `__Arguments` has a place for each level of parameters.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

use super::{agent, generated_at, number};
use crate::lower::{DataRow, Storage, Tables};
use crate::syntax::{Chart, State, StateId};

/// One state that has data.
#[derive(Clone, Copy)]
pub struct Owner<'a> {
    pub id: StateId,
    pub state: &'a State,
    pub row: &'a DataRow,
}

impl<'a> Owner<'a> {
    pub fn of(tables: &'a Tables, id: StateId) -> Option<Self> {
        Some(Self { id, state: &tables.graph.chart.states[id], row: tables.data(id)? })
    }

    pub fn all(tables: &'a Tables) -> impl Iterator<Item = Self> {
        (0..tables.data.len()).filter_map(|id| Self::of(tables, id))
    }

    /// The struct of its fields, which is generic over their types.
    pub fn record(self) -> Ident {
        format_ident!("__{}Data{}", self.state.name.variant(), self.id, span = Span::call_site())
    }

    /// Its fields, less any whose name is taken, which has been reported.
    pub fn fields(self) -> impl Iterator<Item = (&'a Ident, &'a TokenStream)> {
        let all = &self.state.fields;
        let firsts = all
            .iter()
            .enumerate()
            .filter(|(at, it)| all[..*at].iter().all(|other| other.name != it.name));
        firsts.map(|(_, it)| (&it.name, &it.of_type))
    }

    fn record_type(self) -> TokenStream {
        let (record, types) = (self.record(), self.fields().map(|it| it.1));
        quote!(#record<#(#types),*>)
    }

    /// Its variant of its slot, and of `__Argument`.
    pub fn variant(self) -> Ident {
        format_ident!("State{}", self.id)
    }

    /// Its field of `__Data`.
    pub fn place(self) -> Ident {
        match self.row.storage {
            Storage::Slot(slot) => format_ident!("slot{slot}"),
            Storage::Kept => format_ident!("kept{}", self.id),
        }
    }

    /// What is in its place while it is active, as a pattern or an expression.
    pub fn active(self, record: TokenStream) -> TokenStream {
        match self.row.storage {
            Storage::Slot(slot) => {
                let (slot, variant) = (slot_type(slot), self.variant());
                quote!(#slot::#variant(#record))
            }
            Storage::Kept => quote!(__statechart::Kept::Active(#record)),
        }
    }

    /// A pattern for what is in its place while it has data, active or not.
    pub fn holding(self, record: TokenStream) -> TokenStream {
        let kept = (self.row.storage == Storage::Kept)
            .then(|| quote!(| __statechart::Kept::Left(#record)));
        let active = self.active(record);
        quote!((#active #kept))
    }

    fn empty(self) -> TokenStream {
        match self.row.storage {
            Storage::Slot(slot) => {
                let slot = slot_type(slot);
                quote!(#slot::Empty(::core::marker::PhantomData))
            }
            Storage::Kept => quote!(__statechart::Kept::Empty),
        }
    }
}

fn slot_type(slot: usize) -> Ident {
    format_ident!("__Slot{slot}")
}

/// The chart's `StateData`, and its `Arguments`.
pub fn types(tables: Option<&Tables>) -> (TokenStream, TokenStream) {
    let none = quote!(::core::convert::Infallible);
    let Some(tables) = tables.filter(|it| !it.data.is_empty()) else { return (quote!(()), none) };
    let (_, generics, _) = tables.graph.chart.generics.split_for_impl();
    (
        quote!(__Data #generics),
        if tables.levels() > 0 { quote!(__Arguments #generics) } else { none },
    )
}

/// `impl` for `__Data`, with further parameters and bounds.
pub fn implement(
    chart: &Chart,
    what: TokenStream,
    parameter: Option<syn::GenericParam>,
    bounds: &[TokenStream],
) -> TokenStream {
    let mut extended = chart.generics.clone();
    extended.params.extend(parameter);
    let (parameters, (_, generics, own)) =
        (extended.split_for_impl().0, chart.generics.split_for_impl());
    let own = own.into_iter().flat_map(|it| &it.predicates);
    quote!(impl #parameters #what __Data #generics where #(#own,)* #(#bounds,)*)
}

pub fn declare(tables: &Tables) -> Option<TokenStream> {
    let chart = tables.graph.chart;
    let owners: Vec<_> = Owner::all(tables).collect();
    owners.first()?;
    let (parameters, generics, bounds) = chart.generics.split_for_impl();
    let agent = if agent::is_generic(chart) { chart.agent.clone() } else { quote!(()) };
    let marker = quote!(::core::marker::PhantomData<fn() -> #agent>);
    let allow = quote!(#[allow(dead_code, nonstandard_style, unnameable_types, unreachable_pub, missing_docs, missing_debug_implementations, private_interfaces, private_bounds, unused_parens, clippy::all, clippy::pedantic)]);

    let mut items = Vec::from_iter(owners.iter().map(|&it| record(it)));
    let mut places = Vec::<(Ident, TokenStream)>::new();
    let (mut empties, mut clones) = (Vec::new(), Vec::new());
    for owner in &owners {
        let place = owner.place();
        if places.iter().any(|it| it.0 == place) {
            continue;
        }
        let sharers: Vec<_> = owners.iter().filter(|it| it.place() == place).collect();
        let (of_type, clone) = match owner.row.storage {
            Storage::Kept => {
                let record = owner.record_type();
                (
                    quote!(__statechart::Kept<#record>),
                    quote!(::core::clone::Clone::clone(&self.#place)),
                )
            }
            Storage::Slot(slot) => {
                let (slot, empty) = (slot_type(slot), owner.empty());
                let variants: Vec<_> = sharers.iter().map(|it| it.variant()).collect();
                let records = sharers.iter().map(|it| it.record_type());
                items.push(quote!(enum #slot #parameters #bounds { Empty(#marker), #(#variants(#records)),* }));
                let clone = quote!(match &self.#place {
                    #slot::Empty(_) => #empty,
                    #(#slot::#variants(__it) => #slot::#variants(::core::clone::Clone::clone(__it)),)*
                });
                (quote!(#slot #generics), clone)
            }
        };
        places.push((place, of_type));
        empties.push(owner.empty());
        clones.push(clone);
    }
    let (names, types): (Vec<_>, Vec<_>) = places.into_iter().unzip();
    items.push(quote! {
        /// The data of the chart's states. Each has a method that gives its own while it is active.
        pub struct __Data #parameters #bounds { marker: #marker, #(#names: #types),* }
    });

    let mut taken = std::collections::BTreeSet::new();
    let readers = owners.iter().filter(|it| taken.insert(it.state.name.variant())).map(|owner| {
        let (name, record, place) = (generated_at(&owner.state.name.ident), owner.record_type(), owner.place());
        let active = owner.active(quote!(__it));
        let docs = format!(" The data of `{}`, while it is active.", owner.state.name);
        let (variant, of_fields) = (owner.state.name.variant(), owner.record());
        let (change, set) = (format_ident!("{variant}_mut"), format_ident!("set_{variant}"));
        let (names, types): (Vec<_>, Vec<_>) = owner.fields().map(|it| (generated_at(it.0), it.1)).unzip();
        let given = owner.active(quote!(#of_fields { #(#names),* }));
        quote! {
            #[doc = #docs]
            pub fn #name(&self) -> ::core::option::Option<&#record> {
                if let #active = &self.#place { ::core::option::Option::Some(__it) } else { ::core::option::Option::None }
            }

            /// The same, to change in `set_state_with`.
            pub fn #change(&mut self) -> ::core::option::Option<&mut #record> {
                if let #active = &mut self.#place { ::core::option::Option::Some(__it) } else { ::core::option::Option::None }
            }

            /// Gives the state its parameters and `let`s, in `set_state_with`.
            pub fn #set(&mut self, #(#names: #types),*) {
                self.#place = #given;
            }
        }
    });
    let head = implement(chart, quote!(), None, &[]);
    items.push(quote!(#head { #(#readers)* }));

    let clone = quote!(Self { marker: self.marker, #(#names: #clones),* });
    items.extend(standard_traits(chart, &owners, clone));

    let empty = quote!(Self { marker: ::core::marker::PhantomData, #(#names: #empties),* });
    items.push(state_data(tables, &owners, empty));
    if tables.levels() > 0 {
        let variants = owners.iter().filter(|it| !it.state.parameters().is_empty()).map(|owner| {
            let (variant, types) =
                (owner.variant(), owner.state.parameters().iter().map(|it| &it.of_type));
            quote!(#variant(#(::core::option::Option<#types>),*))
        });
        let levels = tables.levels();
        items.push(quote!(enum __Argument #parameters #bounds { None(#marker), #(#variants),* }));
        items.push(quote! {
            #[doc(hidden)]
            pub struct __Arguments #parameters #bounds {
                outermost: __statechart::StateId,
                handover: ::core::option::Option<::core::primitive::u16>,
                levels: [__Argument #generics; #levels],
            }
        });
    }
    let serde = super::snapshots::emit(chart, &owners, &allow);
    Some(quote!(#(#allow #items)* #serde))
}

/// Each is implemented if all the data has it. A bound with `for` may fail to hold, and then only
/// leaves its `impl` out.
fn standard_traits(chart: &Chart, owners: &[Owner], clone: TokenStream) -> [TokenStream; 5] {
    let provided = |name: TokenStream, items: TokenStream| {
        let records = owners.iter().map(|it| it.record_type());
        let bounds: Vec<_> = records.map(|it| quote!(for<'__any> #it: #name)).collect();
        let head = implement(chart, quote!(#name for), None, &bounds);
        quote!(#head { #items })
    };
    // For each state, whether it is active and its data, if it has any.
    let held = |data: TokenStream| -> Vec<_> {
        let of_owner = |owner: &Owner| {
            let (place, active, holding) =
                (owner.place(), owner.active(quote!(_)), owner.holding(quote!(__it)));
            quote!((match &#data.#place {
                #holding => ::core::option::Option::Some((::core::matches!(#data.#place, #active), __it)),
                _ => ::core::option::Option::None,
            }))
        };
        owners.iter().map(of_owner).collect()
    };
    let (own, others) = (held(quote!(self)), held(quote!(__other)));
    [
        provided(quote!(::core::clone::Clone), quote!(fn clone(&self) -> Self { #clone })),
        provided(
            quote!(::core::cmp::PartialEq),
            quote! {
                fn eq(&self, __other: &Self) -> ::core::primitive::bool { #(#own == #others)&&* }
            },
        ),
        provided(quote!(::core::cmp::Eq), quote!()),
        provided(
            quote!(::core::hash::Hash),
            quote! {
                fn hash<__H: ::core::hash::Hasher>(&self, __hasher: &mut __H) {
                    #(::core::hash::Hash::hash(&#own, __hasher);)*
                }
            },
        ),
        provided(
            quote!(::core::fmt::Debug),
            quote! {
                fn fmt(&self, __formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    __formatter.debug_list() #(.entries(#own.map(|__it| __it.1)))* .finish()
                }
            },
        ),
    ]
}

fn record(owner: Owner) -> TokenStream {
    let (record, label) = (owner.record(), &owner.state.name.text);
    let names: Vec<_> = owner.fields().map(|it| generated_at(it.0)).collect();
    let texts = names.iter().map(ToString::to_string);
    let types: Vec<_> = (0..names.len()).map(|it| format_ident!("T{it}")).collect();
    quote! {
        #[derive(::core::clone::Clone, ::core::cmp::PartialEq, ::core::cmp::Eq, ::core::hash::Hash)]
        pub struct #record<#(#types),*> { #(pub #names: #types),* }

        #[automatically_derived]
        impl<#(#types: ::core::fmt::Debug),*> ::core::fmt::Debug for #record<#(#types),*> {
            fn fmt(&self, __formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                __formatter.debug_struct(#label) #(.field(#texts, &self.#names))* .finish()
            }
        }
    }
}

fn state_data(tables: &Tables, owners: &[Owner], empty: TokenStream) -> TokenStream {
    let head = implement(tables.graph.chart, quote!(__statechart::StateData for), None, &[]);
    let (_, arguments) = types(Some(tables));
    let outermost =
        if tables.levels() > 0 { quote!(__it.outermost) } else { quote!(match *__it {}) };
    let types = owners.iter().flat_map(|it| it.fields()).map(|it| it.1);
    let ids: Vec<_> = owners.iter().map(|it| number(it.id)).collect();
    let places: Vec<_> = owners.iter().map(|it| it.place()).collect();
    let holdings: Vec<_> = owners.iter().map(|it| it.holding(quote!(_))).collect();
    let (empties, exits) =
        (owners.iter().map(|it| it.empty()), owners.iter().map(|&it| exit(tables, it)));
    let kept = owners.iter().filter(|it| it.row.storage == Storage::Kept);
    let (kept_ids, kept): (Vec<_>, Vec<_>) = kept.map(|it| (number(it.id), it.place())).unzip();
    let shown = owners.iter().map(|owner| {
        let (place, active) = (owner.place(), owner.active(quote!(__it)));
        let names: Vec<_> = owner.fields().map(|it| generated_at(it.0)).collect();
        let labels = names.iter().map(|name| format!("{}.{name}", owner.state.name.text));
        quote!(if let #active = &self.#place { #(__show(#labels, __statechart::Probe(&__it.#names).debug());)* })
    });
    quote! {
        #head {
            const EMPTY: Self = #empty;
            const HAS_CELLS: ::core::primitive::bool = {
                #[allow(unused_imports)]
                use __statechart::MayHaveCells as _;
                #(__statechart::Cells::<#types>::PRESENT)||*
            };
            type Presence = __statechart::Count<1>;
            type Arguments = #arguments;

            #[inline]
            fn outermost(__it: &Self::Arguments) -> __statechart::StateId { #outermost }

            #[inline]
            fn holds(&self, __state: __statechart::StateId) -> ::core::primitive::bool {
                match __state.0 { #(#ids => ::core::matches!(self.#places, #holdings),)* _ => false }
            }

            #[inline]
            fn each_field(&self, __show: __statechart::ShowField<'_>) {
                #[allow(unused_imports)]
                use __statechart::MayLackDebug as _;
                #(#shown)*
            }

            #[inline]
            fn restore(&mut self, __state: __statechart::StateId) {
                match __state.0 { #(#kept_ids => self.#kept.set_active(true),)* _ => {} }
            }

            #[inline]
            fn exit(&mut self, __state: __statechart::StateId, __arguments: &mut ::core::option::Option<Self::Arguments>) {
                match __state.0 { #(#ids => { #exits })* _ => {} }
            }

            #[inline]
            fn discard(&mut self, __state: __statechart::StateId) {
                match __state.0 {
                    #(#ids if ::core::matches!(self.#places, #holdings) => self.#places = #empties,)*
                    _ => {}
                }
            }
        }
    }
}

/// Keeps, hands on or drops the data of a state that is being left.
fn exit(tables: &Tables, owner: Owner) -> TokenStream {
    let (place, empty) = (owner.place(), owner.empty());
    if owner.row.storage == Storage::Kept {
        return quote!(self.#place.set_active(false););
    }
    let arms = tables.handovers.iter().enumerate().filter_map(|(handover, written)| {
        let mut taken = std::collections::BTreeSet::new();
        let moves = written
            .moves
            .iter()
            .filter(|it| it.owner == owner.id && taken.insert(it.field.to_string()));
        let moves = moves.filter_map(|it| {
            let to =
                Owner::of(tables, it.to).filter(|to| it.position < to.state.parameters().len())?;
            let (variant, level, position) =
                (to.variant(), to.row.level, syn::Index::from(it.position));
            let (field, of_type) = (it.field, &to.state.fields[it.position].of_type);
            let value = quote::quote_spanned!(field.span()=> __left.#field);
            Some(quote! {
                if let __Argument::#variant { #position: __to, .. } = &mut __given.levels[#level] {
                    *__to = ::core::option::Option::<#of_type>::Some(#value);
                }
            })
        });
        let (moves, handover): (Vec<_>, _) = (moves.collect(), number(handover));
        (!moves.is_empty())
            .then(|| quote!(::core::option::Option::Some(#handover) => { #(#moves)* }))
    });
    let arms: Vec<_> = arms.collect();
    if arms.is_empty() {
        return quote!(self.#place = #empty;);
    }
    let active = owner.active(quote!(__left));
    quote! {
        if let (#active, ::core::option::Option::Some(__given)) =
            (::core::mem::replace(&mut self.#place, #empty), __arguments)
        {
            match __given.handover { #(#arms)* _ => {} }
        }
    }
}
