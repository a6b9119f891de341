//! Keeps a chart small enough for a release build to unroll each of its transitions whole.
//! The sums follow those with which the runtime decides that.

use crate::blueprint::*;
use crate::draws::Draws;

const MOST_CODE: usize = 400;

pub fn fits(chart: &Blueprint) -> bool {
    let states = 0..chart.states.len();
    let size = |outer| states.clone().filter(|&it| chart.contains(outer, it)).count();
    // An edge has a case for each state that it can be taken from.
    let cases = chart.items().map(|(state, item)| {
        let scope = if matches!(item.trigger, Trigger::Exit) { ROOT } else { state };
        item.reaction.targets().len() * size(scope)
    });
    let most = |counts: fn(Trigger) -> bool| {
        let count = |state: &State| state.items.iter().filter(|it| counts(it.trigger)).count();
        chart.states.iter().map(count).max().unwrap()
    };
    let blocks = most(|it| it == Trigger::Entry).max(most(|it| it == Trigger::Exit));
    let levels = states.clone().map(|it| chart.chain(it).count()).max().unwrap();
    chart.states.iter().all(|it| it.kind != Kind::Parallel)
        && cases.sum::<usize>() * levels * (1 + blocks + 2 * most(is_armed)) <= MOST_CODE
}

fn is_armed(trigger: Trigger) -> bool {
    !matches!(
        trigger,
        Trigger::Entry
            | Trigger::Exit
            | Trigger::Completion
            | Trigger::Message(_)
            | Trigger::Done(_)
    )
}

/// Takes out triggers that cost code until a chart without regions fits, first from the fullest
/// states. Each `seize` stays, or its target could not be reached.
pub fn trim(chart: &mut Blueprint, draws: &mut Draws) {
    while !fits(chart) {
        let armed = |state: &State| state.items.iter().filter(|it| is_armed(it.trigger)).count();
        let is_crowded = chart.states.iter().any(|state| armed(state) > 2);
        let state = draws.below(chart.states.len());
        let state = &mut chart.states[state];
        let position = draws.below(state.items.len() + 1);
        let is_costly = |item: &Item| match is_crowded {
            true => is_armed(item.trigger) && armed(state) > 2,
            false => !item.reaction.targets().is_empty(),
        };
        match state.items.get(position).filter(|it| is_costly(it)).map(|it| it.trigger) {
            None | Some(Trigger::Seize) => {}
            Some(Trigger::Done(_)) => state.items[position].reaction = Reaction::Block(Vec::new()),
            Some(_) => _ = state.items.remove(position),
        }
    }
}
