//! Where each rule of the language stops applying. The recorded diagnostics show the plain cases.

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;

use crate::diagnostic::Diagnostics;
use crate::syntax::Polling;
use crate::{check, parse};

pub fn diagnose(items: TokenStream) -> Diagnostics {
    let mut diagnostics = Diagnostics::default();
    let chart = parse::chart(quote!(chart Duty for Press { #items }), &mut diagnostics).unwrap();
    check::chart(&chart, &mut diagnostics);
    diagnostics
}

/// The text of each error, without those that only point at its other party.
pub fn errors(items: TokenStream) -> Vec<String> {
    let texts = diagnose(items).errors().into_iter().filter_map(|token| {
        let TokenTree::Group(group) = token else {
            return None;
        };
        Some(syn::parse2::<syn::LitStr>(group.stream()).unwrap().value())
    });
    texts.filter(|text| !text.starts_with("...")).collect()
}

#[track_caller]
pub fn assert_one_error(items: TokenStream, part: &str) {
    let errors = errors(items);
    assert!(matches!(&errors[..], [only] if only.contains(part)), "{errors:#?}");
}

#[test]
fn a_grant_that_reenters_its_own_state_would_release_the_resource() {
    assert_one_error(
        quote!(initial A; state A { seize(tool) => reenter(A); }),
        "which releases the resource",
    );
}

#[test]
fn a_grant_that_targets_its_own_state_is_one_mistake() {
    assert_one_error(
        quote!(initial Up; state Up { initial A; seize(tool) => Up; state A; }),
        "`Up` targets itself",
    );
    assert_one_error(
        quote!(initial Up; state Up { initial A; state A { seize(tool) => Up; } }),
        "`Up` leads straight back to `A`",
    );
}

#[test]
fn history_bypasses_a_grant_only_if_it_reaches_that_deep() {
    let chart = |back| {
        quote! {
            initial Up;
            state Up {
                initial Job;
                every(1) => Down;
                state Job { initial Waiting; seize(tool) => Working; state Waiting; state Working; }
            }
            state Down { every(1) => #back; }
        }
    };
    assert_eq!(errors(chart(quote!(history(Up)))), [""; 0]);
    for back in [quote!(deepHistory(Up)), quote!(history(Job))] {
        assert_one_error(chart(back), "can enter `Working` without holding");
    }
}

#[test]
fn the_advice_for_a_timeout_that_cannot_resume_fits_where_it_stands() {
    let timeout = quote!(#[resume] onTimeout(1) {});
    assert_one_error(quote!(initial A; state A { #timeout }), "wrap `A` in an outer state");
    assert_one_error(
        quote!(initial Up; state Up { initial A; #timeout state A; }),
        "with `history(Up)`",
    );
    assert_one_error(
        quote!(initial Up; state Up { initial A; state A { #timeout } }),
        "with `deepHistory(Up)`",
    );
}

#[test]
fn a_misspelt_history_target_is_not_also_blamed_on_the_timeout() {
    let items = quote! {
        initial Busy;
        state Busy { initial A; state A { #[resume] onTimeout(1) => Down; } }
        state Down { every(1) => history(Bussy); }
    };
    assert_one_error(items, "there is no state `Bussy`");
}

#[test]
fn an_initial_that_is_refused_gets_no_further_error_or_warning() {
    for (state, error) in [
        (quote!(final B { initial A; }), "cannot have `initial`"),
        (quote!(final B { initial Z; }), "cannot have `initial`"),
        (quote!(parallel B { initial A; state L; state R; }), "cannot have an `initial`"),
        (quote!(state B { initial Z; }), "there is no state `Z`"),
    ] {
        let items = quote!(initial A; state A { every(1) => B; } #state);
        assert!(diagnose(items.clone()).warnings().is_empty());
        assert_one_error(items, error);
    }
}

/// A parallel state of `count` regions, whose two states take `one` and `other`.
fn regions(count: usize, one: &str, other: &str) -> TokenStream {
    let region = format!(
        "state R# {{ initial A#; state A# {{ ignore({one}); }} state B# {{ ignore({other}); }} }}"
    );
    let regions = (0..count).map(|it| region.replace('#', &it.to_string()));
    let regions: TokenStream = regions.collect::<String>().parse().unwrap();
    quote!(initial Up; state Up { initial All; parallel All { #regions } })
}

#[test]
fn regions_multiply_the_work_of_coverage_when_all_their_states_take_one_message() {
    for (one, other) in [
        ("Set(_)", "Order::Set(true)"),
        ("order", "Stop"),
        ("Set(true, _)", "Set(_, false)"),
        ("Job { size: 5.., .. }", "Job { size: -3..=5, rush }"),
        ("Go# | Set(1)", "Stop# | Set(_all @ 0..2)"),
    ] {
        assert_eq!(errors(regions(19, one, other)), [""; 0]);
        assert_one_error(regions(20, one, other), "the messages of `All`");
    }
}

#[test]
fn any_number_of_regions_may_take_the_same_patterns_or_different_messages() {
    for (one, other) in [
        ("Set(level)", "Set(_)"),
        ("Start", "Stop"),
        ("Key(#, true)", "Key(#, false)"),
        ("Key(#, _)", "Key(#, false)"),
        ("Set(5..)", "Set(..5)"),
        ("Set(1 | 2)", "Set(3 | 4)"),
    ] {
        assert_eq!(errors(regions(40, one, other)), [""; 0], "{one}");
    }
}

#[test]
fn a_literal_delay_is_judged_through_parentheses_and_minus_signs_only() {
    let chart = |delay| quote!(initial A; state A { onTimeout(#delay) {} });
    for delay in [quote!((0)), quote!(-(1.5)), quote!((-2))] {
        assert_one_error(chart(delay), "a timeout must be positive");
    }
    for delay in [quote!(-(-1)), quote!(&1), quote!([0])] {
        assert_eq!(errors(chart(delay)), [""; 0]);
    }
}

#[test]
fn polling_is_unmarked_always_or_never() {
    let items = quote! {
        initial A;
        state A { onRate(r) {} #[poll] onRate(r) {} #[poll(true)] onRate(r) {} #[poll(false)] onCondition(c) {} }
    };
    let mut diagnostics = Diagnostics::default();
    let chart = parse::chart(quote!(chart Duty for Press { #items }), &mut diagnostics).unwrap();
    let marks: Vec<_> = chart.triggers().map(|(_, trigger)| trigger.polling).collect();
    assert_eq!(marks, [Polling::Unmarked, Polling::Always, Polling::Always, Polling::Never]);
    assert!(!diagnostics.has_errors());
}

#[test]
fn a_malformed_misplaced_or_contradictory_poll_is_refused() {
    for (trigger, error) in [
        (
            quote!(
                #[poll(no)]
                onRate(r)
            ),
            "write `#[poll]` or `#[poll(false)]`",
        ),
        (
            quote!(
                #[poll = false]
                onRate(r)
            ),
            "write `#[poll]` or `#[poll(false)]`",
        ),
        (
            quote!(
                #[poll(false)]
                every(1)
            ),
            "directly before an `onCondition`",
        ),
        (
            quote!(
                #[poll]
                #[poll(false)]
                onRate(r)
            ),
            "has both",
        ),
    ] {
        assert_one_error(quote!(initial A; state A { #trigger {} }), error);
    }
}

#[test]
fn a_misspelt_form_gets_a_suggestion_if_it_is_given_a_state() {
    let chart = |call| quote!(initial A; state A { every(1) { #call; } every(2) => B; } state B;);
    for (call, meant) in [
        (quote!(transition_to(B)), "`transitionTo`?"),
        (quote!(transitonTo(reenter(A))), "`transitionTo`?"),
        (quote!(cx.transition_to(B)), "`transitionTo`, without"),
        (quote!(is_in(B)), "`isIn`?"),
    ] {
        assert_one_error(chart(call), meant);
    }
    for own in [
        "transition_to(next)",
        "transition_to(Duty::B)",
        "self.transition_to(B)",
        "cx.is_in(id, B)",
    ] {
        assert_eq!(errors(chart(own.parse().unwrap())), [""; 0], "{own}");
    }
}
