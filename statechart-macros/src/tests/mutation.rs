//! Charts with tokens dropped, swapped and duplicated.

use fastrand::Rng;
use proc_macro2::{Group, TokenStream, TokenTree};

use super::accepted;
use crate::lower::Tables;
use crate::pipeline;
use crate::tokens::flatten;

const CHART: &str = r#"
    part Retry(most: u32) {
        initial Trying(1);
        state Trying(n: u32) {
            #[local] onAwait(ok = self.call()) { if ok { transitionTo(Paid) } }
            onTimeout(*most) => reenter(Trying(*n + 1));
        }
        done Paid;
    }
    /// Uses every form of the language.
    #[allow(dead_code)]
    #[statechart(crate = charts)]
    pub(crate) chart Duty for Press<u8> {
        initial Idle;
        defer(Order::Job { size } if size > self.limit && isIn(Down));
        ignore(Order::Stop | Order::Speed(_));
        parallel Open {
            #[poll] onCondition(cx.world().closed) => Done;
            onRate(0.5) => Down;
            state Work {
                initial Idle;
                state Idle { onMessage(Order::Job { mut size }) { size += 1; transitionTo(Busy); } }
                state Busy { #[resume] onTimeout(8) => Idle; onExit { println!("{self:?}") } }
            }
            state Dial { every(1.0) => reenter(Dial); onMessage(Order::Speed(3)) {} }
        }
        state Down {
            initial Waiting;
            seize(self.crew) => Repair;
            state Waiting { onSignal(ALARM) => history(Open); }
            state Repair { onEntry { transitionTo(deepHistory(Open)) } }
        }
        state Billing(bill: Bill) {
            let since: f64 = cx.now();
            initial Pay;
            state Pay = Retry(3) { onDone(Paid) => Billed(move bill).Filed; }
        }
        state Billed(bill: Bill) { initial Filed; state Filed; }
        final Done;
        onCompletion(state) { cx.fire(ALARM); }
    }
"#;

fn size(tokens: &TokenTree) -> usize {
    match tokens {
        TokenTree::Group(group) => {
            1 + group.stream().into_iter().map(|it| size(&it)).sum::<usize>()
        }
        _ => 1,
    }
}

/// Makes one change at a token that is chosen evenly from all levels.
fn mutate(rng: &mut Rng, tokens: TokenStream, spare: &[TokenTree]) -> TokenStream {
    let mut tokens: Vec<_> = tokens.into_iter().collect();
    let weighted = tokens.iter().enumerate().flat_map(|(at, it)| vec![at; size(it)]);
    let Some(at) = rng.choice(weighted.collect::<Vec<_>>()) else {
        return TokenStream::new();
    };
    let other = rng.usize(..tokens.len());
    match (&tokens[at], rng.u8(..4)) {
        (token @ TokenTree::Group(group), _) if rng.usize(..size(token)) > 0 => {
            tokens[at] = Group::new(group.delimiter(), mutate(rng, group.stream(), spare)).into();
        }
        (_, 0) => drop(tokens.remove(at)),
        (_, 1) => tokens.swap(at, other),
        (token, 2) => tokens.insert(other, token.clone()),
        _ => tokens[at] = spare[rng.usize(..spare.len())].clone(),
    }
    tokens.into_iter().collect()
}

/// What the engine relies on in the tables of any chart that is accepted.
fn assert_sound(tables: &Tables, mutant: &TokenStream) {
    let (graph, chart) = (tables.graph, tables.graph.chart);
    for (id, row) in tables.states.iter().enumerate() {
        assert!(chart.states[graph.default_leaf(id)].is_leaf(), "{mutant}");
        assert!(row.lane + row.lanes <= tables.needs.lanes, "{mutant}");
    }
    for row in &tables.triggers {
        let is_own = |edge: &Option<usize>| edge.is_some_and(|it| row.edges.contains(&it));
        assert!(row.requests.iter().all(is_own), "{mutant}");
    }
    let mut tested = chart.code().flat_map(|code| &code.tested);
    assert!(tested.all(|name| graph.find(name).is_some()), "{mutant}");
    assert!(chart.states.iter().all(|state| !state.damaged), "{mutant}");
}

#[test]
fn every_mutant_is_refused_with_an_error_or_has_sound_tables() {
    const MUTANTS: u64 = 1500;
    let chart: TokenStream = CHART.parse().unwrap();
    assert!(accepted(chart.clone(), |_, _| ()).is_some());
    let spare: Vec<_> = flatten(chart.clone()).collect();
    let mut refused = 0;
    for seed in 0..MUTANTS {
        let mut rng = Rng::with_seed(seed);
        let mutant = (0..rng.u8(1..=4)).fold(chart.clone(), |it, _| mutate(&mut rng, it, &spare));
        let output = pipeline::expand(mutant.clone()).to_string();
        let sound = accepted(mutant.clone(), |tables, _| assert_sound(tables, &mutant));
        assert_eq!(output.contains("compile_error"), sound.is_none(), "{mutant}");
        let text = mutant.to_string().replace("statechart", "");
        let header = text.split_once("chart ").map(|it| it.1);
        if header.is_some_and(|it| it.starts_with("Duty for")) {
            assert!(output.contains("enum Duty") && output.contains("const CHART"), "{mutant}");
        }
        refused += u64::from(sound.is_none());
    }
    assert!((MUTANTS / 2..MUTANTS - 50).contains(&refused), "{refused} were refused");
}
