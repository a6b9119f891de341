//! Arming and firing an `onAwait`. It is a subscription, whose timer falls due with the result.

use super::code::expression;
use super::host::{Host, StepResult};
use crate::agent::code::{Control, Expression, Leaves};
use crate::agent::future::Phase;
use crate::chart::{EdgeId, Site, TriggerId};

pub(super) fn arm<H: Host>(host: &mut H, trigger: TriggerId) -> StepResult {
    let (row, mut phase) = (H::LAYOUT.trigger(trigger), Phase::Arming(None));
    call(host, trigger, row.expression, &mut phase)?;
    match phase {
        Phase::Arming(Some(awaited)) => {
            host.begin_await(trigger, awaited).map_err(|bad| host.fail(row.state, bad))
        }
        // The expression has left by `return`.
        _ => Ok(()),
    }
}

/// Runs the block with the result, and gives the transition that it asks for.
pub(super) fn fire<H: Host>(host: &mut H, trigger: TriggerId) -> StepResult<Option<EdgeId>> {
    let Some(result) = host.take_result(trigger) else {
        unreachable!("the timer is only set once there is a result")
    };
    call(host, trigger, H::LAYOUT.trigger(trigger).block, &mut Phase::Firing(result))
}

fn call<H: Host>(
    host: &mut H,
    trigger: TriggerId,
    site: Site,
    phase: &mut Phase,
) -> StepResult<Option<EdgeId>> {
    let &Expression::Await(code) = expression::<H>(trigger) else { unreachable!() };
    let (state, leaves) = (H::LAYOUT.trigger(trigger).state, host.leaves());
    let control = Control::new(H::LAYOUT, leaves.lanes());
    host.with_cx(state, site, |agent, mut cx, data| code(agent, &mut cx, &control, data, phase))?;
    host.scratch().arguments.latest = control.arguments.take();
    Ok(control.requested())
}
