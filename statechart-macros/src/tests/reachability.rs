use proc_macro2::TokenStream;
use quote::quote;

use super::accepted;

fn unreachable(items: TokenStream) -> Vec<String> {
    let warnings = accepted(quote!(chart Duty for Press { #items }), |_, text| text).unwrap();
    let names = warnings.split("leads to `").skip(1);
    names.flat_map(|it| it.split('`').next()).map(str::to_owned).collect()
}

#[test]
fn states_that_only_lead_to_each_other_are_unreachable() {
    let items = quote!(initial A; state A; state B { every(1) => C; } state C { every(1) => B; });
    assert_eq!(unreachable(items), ["B", "C"]);
}

#[test]
fn an_initial_that_is_always_bypassed_is_unreachable() {
    let items = quote!(initial B; state Up { initial A; state A; state B; });
    assert_eq!(unreachable(items), ["A"]);
}

#[test]
fn a_target_in_one_region_enters_the_others_by_their_initials() {
    let regions = quote! {
        parallel Both {
            state Left { initial A; state A; state B; }
            state Right { initial C; state C; state D; }
        }
    };
    assert_eq!(unreachable(quote!(initial B; #regions)), ["A", "D"]);
    assert_eq!(unreachable(quote!(initial B; onSignal(GO) => D; #regions)), [""; 0]);
}

#[test]
fn an_initial_stays_unreachable_while_every_entry_names_another_state_of_its_region() {
    let items = quote! {
        initial B;
        onSignal(GO) => B;
        parallel Both { state Left { initial A; state A; state B; } state Right; }
    };
    assert_eq!(unreachable(items), ["A"]);
}

#[test]
fn shallow_history_descends_through_initials_and_deep_history_does_not() {
    let states = quote! {
        initial B;
        state Up {
            initial Idle;
            every(1) => Down;
            state Idle;
            state Busy { initial A; state A; state B; }
        }
    };
    assert_eq!(unreachable(quote!(#states state Down { every(1) => history(Up); })), [""; 0]);
    assert_eq!(unreachable(quote!(#states state Down { every(1) => deepHistory(Up); })), ["A"]);
}
