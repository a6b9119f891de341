//! `#[derive(Agent)]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{DeriveInput, Generics, Ident, Lifetime, Type, parse_quote};

use crate::diagnostic::{Diagnostics, Place};
use crate::options::Settings;
use crate::tokens::{flatten, is_word};

const SETTINGS: [&str; 6] = ["message", "world", "output", "mailbox", "outputs", "crate"];

pub fn expand(input: TokenStream) -> TokenStream {
    let input: DeriveInput = match syn::parse2(input) {
        Ok(input) => input,
        Err(error) => return error.into_compile_error(),
    };
    let mut diagnostics = Diagnostics::default();
    let attributes = input.attrs.iter().filter(|it| it.path().is_ident("agent"));
    let settings = Settings::read(attributes, &SETTINGS, &mut diagnostics);
    let lent = settings.get("message").and_then(|message| lent(message, &input.generics));
    if let (Some(_), Some(mailbox)) = (&lent, settings.get("mailbox")) {
        diagnostics
            .error(
                Place::of(mailbox, input.ident.span()),
                "messages that borrow cannot wait in a mailbox",
            )
            .help("leave `mailbox` out, or give the message type its own data");
    }
    let mut output = diagnostics.errors();
    output.extend(implement(input, &settings, lent));
    output
}

/// If a message or world borrows, its type with `'__m` for each lifetime that is left out.
fn lent(of_type: TokenStream, generics: &Generics) -> Option<TokenStream> {
    struct Lifetimes<'a> {
        generics: &'a Generics,
        borrows: bool,
    }

    impl VisitMut for Lifetimes<'_> {
        fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
            reference.lifetime.get_or_insert_with(|| parse_quote!('_));
            visit_mut::visit_type_reference_mut(self, reference);
        }

        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            self.borrows |= self.generics.lifetimes().any(|own| own.lifetime == *lifetime);
            if lifetime.ident == "_" {
                (*lifetime, self.borrows) = (parse_quote!('__m), true);
            }
        }

        // The lifetimes in `fn(&u8)` and `Fn(&u8)` are the function's own.
        fn visit_type_mut(&mut self, of_type: &mut Type) {
            if !matches!(of_type, Type::FnPtr(_)) {
                visit_mut::visit_type_mut(self, of_type);
            }
        }

        fn visit_parenthesized_generic_arguments_mut(
            &mut self,
            _: &mut syn::ParenthesizedGenericArguments,
        ) {
        }
    }

    let mut of_type = syn::parse2(of_type).ok()?;
    let mut lifetimes = Lifetimes { generics, borrows: false };
    lifetimes.visit_type_mut(&mut of_type);
    lifetimes.borrows.then(|| of_type.into_token_stream())
}

/// The items of `MachineAgent` that say how many messages and outputs can wait.
fn capacities(settings: &Settings, borrows: bool) -> TokenStream {
    let runtime = settings.runtime_path();
    let mailbox = if borrows { Some(quote!(0)) } else { settings.get("mailbox") };
    let outputs = settings.get("outputs");
    let room = |stated: &Option<TokenStream>| match stated {
        Some(stated) if stated.to_string() != "0" => quote!(#runtime::Count<{ #stated }>),
        _ => quote!(#runtime::Zero),
    };
    let (mailbox_room, output_room) = (room(&mailbox), room(&outputs));
    let [mailbox, outputs] = [mailbox, outputs].map(crate::emit::option);
    quote! {
        const MAILBOX: ::core::option::Option<::core::primitive::usize> = #mailbox;
        const OUTPUTS: ::core::option::Option<::core::primitive::usize> = #outputs;
        type MailboxRoom = #mailbox_room;
        type OutputRoom = #output_room;
    }
}

/// The items of `MachineAgent` that lend `world` to a machine. `lent` is the one that it stands in for.
fn lending(runtime: &TokenStream, world: &TokenStream, lent: Option<&TokenStream>) -> TokenStream {
    let agent = quote!(<Self as #runtime::MachineAgent>);
    let (own, split) = match lent {
        Some(_) => (
            quote!(::core::unreachable!("no machine owns a {:?}", world)),
            quote!((_stand_in, ::core::option::Option::Some(world))),
        ),
        None => (quote!(world), quote!((world, ::core::option::Option::None))),
    };
    let lent = lent.cloned().unwrap_or_else(|| quote!(#agent::Shared));
    quote! {
        type Shared = #world;
        type LentWorld<'__m> = #lent;

        #[inline(always)]
        fn lend_own(world: &mut #agent::Shared) -> &mut #agent::LentWorld<'static> {
            #own
        }

        #[inline(always)]
        fn split_world<'__a, '__m>(
            world: &'__a mut #agent::LentWorld<'__m>,
            _stand_in: &'__a mut #runtime::BorrowingWorld,
        ) -> (&'__a mut #agent::Shared, ::core::option::Option<&'__a mut #agent::LentWorld<'__m>>) {
            #split
        }
    }
}

fn implement(input: DeriveInput, settings: &Settings, lent: Option<TokenStream>) -> TokenStream {
    let DeriveInput { ident, mut generics, .. } = input;
    let runtime = settings.runtime_path();
    let name = ident.unraw().to_string();
    let borrows = lent.is_some();
    let mail =
        settings.get("message").filter(|_| !borrows).unwrap_or_else(|| quote!(#runtime::NoMessage));
    let world = settings.get("world").unwrap_or_else(|| quote!(#runtime::NoWorld));
    let lent_world = self::lent(world.clone(), &generics);
    let world = if lent_world.is_some() { quote!(#runtime::BorrowingWorld) } else { world };
    let lending = lending(&runtime, &world, lent_world.as_ref());
    let output = settings.get("output").unwrap_or_else(|| quote!(#runtime::NoOutput));
    let message = lent.clone().unwrap_or_else(|| quote!(#runtime::MailOf<Self>));
    let may_refuse = borrows || settings.get("mailbox").is_some();
    let refusal = if may_refuse { quote!(SendError) } else { quote!(DefaultRefusal) };
    let capacities = capacities(settings, borrows);
    let (into_mail, from_mail, view_mail) = if borrows {
        (quote!(Err), quote!(match mail {}), quote!(match *mail {}))
    } else {
        (quote!(Ok), quote!(mail), quote!(mail))
    };

    let is_generic = !generics.params.is_empty();
    if is_generic {
        // A message or world can be lent for any lifetime, so the types in it have to outlive them all.
        let is_lent = |name: &Ident| {
            flatten(lent.iter().chain(&lent_world).cloned().flatten())
                .any(|it| is_word(&it, &name.to_string()))
        };
        let parameters = generics.type_params().map(|it| it.ident.clone());
        let lent_parameters: Vec<_> = parameters.filter(is_lent).collect();
        let bounds = &mut generics.make_where_clause().predicates;
        for parameter in lent_parameters {
            bounds.push(parse_quote!(#parameter: 'static));
        }
        bounds.push(parse_quote!(#mail: 'static));
        bounds.push(parse_quote!(#world: 'static));
    }
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let mut owned = generics.clone();
    if is_generic {
        owned.make_where_clause().predicates.push(parse_quote!(Self: 'static));
    }
    let owned_bounds = owned.where_clause.clone();
    let home = settings.get("world").unwrap_or_else(|| {
        owned.params.push(parse_quote!(__World));
        quote!(__World)
    });
    let (resident_parameters, ..) = owned.split_for_impl();
    let keeps_mail = (!borrows).then(|| {
        quote! {
            #[automatically_derived]
            impl #parameters #runtime::KeepsMail for #ident #arguments #bounds {}
        }
    });
    let lives_in = (!borrows && lent_world.is_none()).then(|| quote! {
        #[automatically_derived]
        impl #resident_parameters #runtime::LivesIn<#home> for #ident #arguments #owned_bounds {}
    });
    let as_any = (!is_generic).then(|| quote! {
        fn as_any(&self) -> ::core::option::Option<&dyn ::core::any::Any> { ::core::option::Option::Some(self) }
    });
    let has_cells = |of_type| {
        quote!({
            #[allow(unused_imports)]
            use #runtime::MayHaveCells as _;
            #runtime::Cells::<#of_type>::PRESENT
        })
    };
    let (has_cells, world_has_cells) =
        (has_cells(quote!(Self)), has_cells(quote!(<Self as #runtime::MachineAgent>::Shared)));
    let as_debug = |signature, value| {
        quote! {
            #[inline]
            fn #signature -> ::core::option::Option<&'__a dyn ::core::fmt::Debug> {
                #[allow(unused_imports)]
                use #runtime::MayLackDebug as _;
                #runtime::Probe(#value).debug()
            }
        }
    };
    let as_debug = [
        as_debug(quote!(as_debug<'__a>(&'__a self)), quote!(self)),
        as_debug(quote!(message_as_debug<'__a>(it: &'__a #runtime::Input<'_, Self>)), quote!(it)),
        as_debug(
            quote!(output_as_debug<'__a>(it: &'__a <Self as #runtime::MachineAgent>::Output)),
            quote!(it),
        ),
    ];
    quote! {
        #[automatically_derived]
        impl #parameters #runtime::MachineAgent for #ident #arguments #bounds {
            type Input<'__m> = #message;
            type Mail = #mail;
            type Output = #output;
            type Refusal<'__m> = #runtime::#refusal<<Self as #runtime::MachineAgent>::Input<'__m>>;
            const TYPE_NAME: &'static ::core::primitive::str = #name;
            const HAS_CELLS: ::core::primitive::bool = #has_cells;
            const WORLD_HAS_CELLS: ::core::primitive::bool = #world_has_cells;
            #capacities
            #lending
            #as_any
            #(#as_debug)*

            #[inline]
            fn into_mail(message: #runtime::Input<'_, Self>) -> ::core::result::Result<#runtime::MailOf<Self>, #runtime::Input<'_, Self>> {
                ::core::result::Result::#into_mail(message)
            }

            #[inline]
            fn from_mail<'__m>(mail: #runtime::MailOf<Self>) -> #runtime::Input<'__m, Self> {
                #from_mail
            }

            #[inline]
            fn view_mail(mail: &#runtime::MailOf<Self>) -> &#runtime::Input<'_, Self> {
                #view_mail
            }
        }

        #[automatically_derived]
        impl #parameters #runtime::Agent for #ident #arguments #owned_bounds {
            type Message = #runtime::MailOf<Self>;
            type World = <Self as #runtime::MachineAgent>::Shared;
        }

        #keeps_mail
        #lives_in
    }
}
