//! Keeps a chart small enough for a release build to unroll each of its transitions whole.
//! It unrolls the others state by state.
//! The sums follow those with which the runtime decides that.

use crate::blueprint::*;
use crate::draws::Draws;

const MOST_CODE: usize = 400;

pub fn fits(chart: &Blueprint) -> bool {
    let has = |test: fn(&Item) -> bool| usize::from(chart.items().any(|(_, item)| test(item)));
    let features = has(|it| matches!(it.trigger, Trigger::Signal(_)))
        + has(|it| it.trigger == Trigger::Seize)
        + has(|it| it.trigger == Trigger::Await)
        + has(|it| matches!(it.trigger, Trigger::Every(_)))
        + has(|it| matches!(it.trigger, Trigger::Done(_)))
        + has(|it| matches!(it.trigger, Trigger::Condition(_) | Trigger::Rate(..)))
        + has(|it| {
            it.reaction.targets().iter().any(|to| matches!(to.way, Way::History | Way::DeepHistory))
        })
        + has(|it| {
            matches!(it.trigger, Trigger::Entry | Trigger::Exit)
                && !it.reaction.targets().is_empty()
        })
        + usize::from(chart.states.iter().any(|state| state.data.is_some()));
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
        && cases.sum::<usize>() * levels * ((1 + blocks + 2 * most(is_armed)) * (2 + features) / 2)
            <= MOST_CODE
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

/// Takes out triggers that cost code until a chart without regions fits, if it can, first from the fullest
/// states. Each `seize` stays, or its target could not be reached.
pub fn trim(chart: &mut Blueprint, draws: &mut Draws) {
    for _ in 0..10_000 {
        if fits(chart) {
            break;
        }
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
