//! Calls the user's blocks and expressions.

use statechart_macros::inlined;

use super::host::{DataOf, Host, Input, StepResult};
use super::specialize::{TRIGGERS, const_dispatch, impossible};
use crate::agent::ErrorKind;
use crate::agent::code::{Actions, Block, Control, Expression, Leaves, Query, Reaction, RunsOn};
use crate::chart::{EdgeId, Hook, StateId, TriggerId};

#[inlined]
pub(super) fn actions<'a, H: Host<Agent: 'a>>() -> &'a Actions<'a, H::Agent, DataOf<H>> {
    <H::Chart as RunsOn<H::Agent>>::actions()
}

#[inlined]
pub(super) fn expression<'a, H: Host<Agent: 'a>>(
    trigger: TriggerId,
) -> &'a Expression<H::Agent, DataOf<H>> {
    &actions::<H>().expressions[trigger.index()]
}

/// Runs a trigger's reaction, and gives the transition that it asks for.
/// An `onMessage` needs the message.
#[inlined]
pub(super) fn react<H: Host>(
    host: &mut H,
    trigger: TriggerId,
    message: Option<Input<'_, H>>,
) -> StepResult<Option<EdgeId>> {
    let row = H::LAYOUT.trigger(trigger);
    let reaction = &actions::<H>().reactions[trigger.index()];
    if let Reaction::Go = reaction {
        return Ok(Some(EdgeId(row.edges.0)));
    }
    let leaves = host.leaves();
    let control = Control::new(H::LAYOUT, leaves.lanes());
    host.with_cx(row.state, row.block, |agent, mut cx, data| match (reaction, message) {
        (Reaction::Block(block), _) => block(agent, &mut cx, &control, data),
        (Reaction::Handler(handler), Some(message)) => {
            handler(agent, &mut cx, &control, data, message)
        }
        _ => {}
    })?;
    host.scratch().arguments.latest = control.arguments.take();
    // Saying that a block without targets requests nothing spares the compiler from proving it.
    Ok(if row.edges.len() > 0 { control.requested() } else { None })
}

/// The value of a delay, signal or `seize`, whose code is `block`.
#[inlined]
pub(super) fn evaluate<H: Host, T>(
    host: &mut H,
    trigger: TriggerId,
    block: Block<H::Agent, DataOf<H>, T>,
) -> StepResult<T> {
    let (row, leaves) = (H::LAYOUT.trigger(trigger), host.leaves());
    let control = Control::new(H::LAYOUT, leaves.lanes());
    host.with_cx(row.state, row.expression, |agent, mut cx, data| {
        block(agent, &mut cx, &control, data)
    })
}

#[inlined]
fn ask<H: Host, T>(
    host: &mut H,
    trigger: TriggerId,
    query: Query<H::Agent, DataOf<H>, T>,
) -> StepResult<T> {
    let (row, leaves) = (H::LAYOUT.trigger(trigger), host.leaves());
    let control = Control::new(H::LAYOUT, leaves.lanes());
    // A rate's stream is for drawing its firings, and not for this.
    let site = crate::chart::Site { stream: None, ..row.expression };
    host.with_cx(row.state, site, |agent, cx, data| {
        query(agent, &cx.into_view(Some(agent)), &control, data)
    })
}

#[inlined]
pub(crate) fn condition_holds<H: Host>(host: &mut H, trigger: TriggerId) -> StepResult<bool> {
    const_dispatch::<H, TRIGGERS, _>(trigger.index(), |trigger| {
        let trigger = TriggerId(trigger as u16);
        let &Expression::Condition(query) = expression::<H>(trigger) else { impossible() };
        ask(host, trigger, query)
    })
}

#[inlined]
pub(crate) fn current_rate<H: Host>(host: &mut H, trigger: TriggerId) -> StepResult<f64> {
    let rate = const_dispatch::<H, TRIGGERS, _>(trigger.index(), |trigger| {
        let trigger = TriggerId(trigger as u16);
        let &Expression::Rate(query) = expression::<H>(trigger) else { impossible() };
        ask(host, trigger, query)
    });
    match rate? {
        // One comparison for zero or more, and finite. The sum turns -0 into 0.
        rate if (rate + 0.0).to_bits() < f64::INFINITY.to_bits() => Ok(rate),
        bad => Err(host.fail(H::LAYOUT.trigger(trigger).state, ErrorKind::BadRate(bad))),
    }
}

#[inlined]
pub(super) const fn has_hook<H: Host>(hook: Hook) -> bool {
    H::LAYOUT.hooks[hook as usize].is_some()
}

/// An error in it is said to be in the first of the `states` that it is given.
#[inlined]
pub(super) fn run_hook<H: Host>(host: &mut H, hook: Hook, states: [StateId; 2]) -> StepResult {
    let (site, block) = (H::LAYOUT.hooks[hook as usize], actions::<H>().hooks[hook as usize]);
    let (Some(site), Some(block)) = (site, block) else { return Ok(()) };
    let leaves = host.leaves();
    let control = Control::new(H::LAYOUT, leaves.lanes());
    host.with_cx(states[0], site, |agent, mut cx, data| {
        block(agent, &mut cx, &control, data, states)
    })
}
