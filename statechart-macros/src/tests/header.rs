//! The parameters and bounds in a chart's first line.

use quote::ToTokens;

use crate::diagnostic::Diagnostics;
use crate::parse;

/// The parameters, the agent type and the bounds without white space, or the errors.
fn parts(header: &str, items: &str) -> Result<[String; 3], String> {
    let input = format!("chart Blink {header} {{ initial Off; state Off {{ {items} }} }}");
    let mut diagnostics = Diagnostics::default();
    let chart = parse::chart(input.parse().unwrap(), &mut diagnostics).unwrap();
    assert_eq!(chart.states.len(), 2, "the body is still read");
    assert!(chart.code().all(|code| code.targets.is_empty()));
    if diagnostics.has_errors() {
        return Err(diagnostics.errors().to_string());
    }
    let parts: [&dyn ToTokens; 3] = [&chart.generics, &chart.agent, &chart.generics.where_clause];
    Ok(parts.map(|part| part.to_token_stream().to_string().replace(' ', "")))
}

#[test]
fn parameters_and_bounds_are_written_as_on_an_impl() {
    for written in [
        ["", "Lamp<u8>", ""],
        ["<'a, P: Pin, const N: usize>", "Lamp<'a, P, N>", "where P: Send"],
        ["<F: for<'a> Fn(&'a u8) -> Vec<Vec<u8>>>", "Lamp<F>", "where for<'a> &'a F: Send,"],
        ["<P: Pin<{ 1 + 2 }>>", "Lamp<P, { 3 }>", "where P: Into<Port<{ 4 }, u8>>"],
        ["", "Lamp", "where u8: Copy"],
    ] {
        let [parameters, agent, bounds] = written;
        let found = parts(&format!("{parameters} for {agent} {bounds}"), "");
        assert_eq!(found, Ok(written.map(|part| part.replace(' ', ""))));
    }
}

#[test]
fn a_slip_in_parameters_or_bounds_is_one_error() {
    for (header, error) in [
        ("<P Pin> for Lamp<P>", "expected generic parameters"),
        ("<P for Lamp<P>", "expected generic parameters"),
        ("<P>", "does not say which agent type"),
        ("<P> for where P: Send", "does not say which agent type"),
        ("<P> for Lamp<P> where P", "expected bounds"),
    ] {
        let errors = parts(header, "").unwrap_err();
        assert!(errors.contains(error) && errors.matches("compile_error").count() == 1, "{errors}");
    }
}

#[test]
fn a_generic_chart_inside_a_block_keeps_its_transitions() {
    let inner = "chart Inner<T> for Lamp<T> { state A { onEntry { transitionTo(B) } } }";
    assert!(parts("for Lamp", &format!("onEntry {{ statechart! {{ {inner} }} }}")).is_ok());
}
