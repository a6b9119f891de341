//! The end of every step: an agent performs its transitions and catches up on what they put off.

use statechart_macros::inlined;

use super::host::{Flags, Host, StepResult};
use super::specialize::{Case, SMALL_CODE};
use super::transition::{self, NextAction};
use super::{arming, done, lifecycle, messages};
use crate::agent::{MachineAgent, capacity};
use crate::chart::TriggerKind;
use crate::storage::Blank;

/// The kinds of work that settling can find in this chart, so that the others cost nothing.
const fn possible_work<H: Host>() -> Flags {
    Flags::NONE
        .with_if(H::SHAPE.may_queue_requests(), Flags::PENDING)
        .with_if(H::SHAPE.has_final, Flags::FINAL)
        .with_if(H::SHAPE.may_put_off_arming(), Flags::UNARMED)
        .with_if(H::SHAPE.has(TriggerKind::Done), Flags::DONE)
        .with_if(capacity(H::Agent::MAILBOX) > 0, Flags::MAIL)
}

/// Ends a step, with its own transition inlined.
#[inlined]
pub(crate) fn finish<H: Host>(host: &mut H, next: NextAction) -> StepResult {
    if const { SMALL_CODE } {
        return settle(host, next);
    }
    if let NextAction::Perform(case) = next {
        transition::perform(host, case)?;
    }
    if !host.flags().any(const { possible_work::<H>() }) {
        return Ok(());
    }
    core::hint::cold_path();
    host.out_of_line(|host| settle(host, NextAction::Settle))
}

/// Ends a step, by doing the first thing that is left to do until nothing is.
#[cfg_attr(not(optimize_for_size), inline(never))]
pub(crate) fn settle<H: Host>(host: &mut H, mut next: NextAction) -> StepResult {
    loop {
        if let NextAction::Perform(case) = core::mem::replace(&mut next, NextAction::Settle) {
            transition::perform(host, case)?;
        }
        if !host.flags().is_running_without(Flags::LEAVING) {
            // It is about to be stopped, and the scratch does not outlast this step.
            *host.scratch() = Blank::BLANK;
            host.lower(Flags::PENDING | Flags::UNARMED | Flags::DONE);
            return Ok(());
        } else if const { H::SHAPE.may_queue_requests() } && host.flags().any(Flags::PENDING) {
            host.count_step()?;
            next = take_requests(host)?;
        } else if const { H::SHAPE.has_final } && host.flags().any(Flags::FINAL) {
            lifecycle::complete(host)?;
        } else if const { H::SHAPE.may_put_off_arming() } && host.flags().any(Flags::UNARMED) {
            arming::arm_the_rest(host)?;
        } else if const { H::SHAPE.has(TriggerKind::Done) } && host.flags().any(Flags::DONE) {
            next = done::run_next(host)?;
        } else if const { capacity(H::Agent::MAILBOX) > 0 }
            && host.flags().any(Flags::MAIL)
            && let Some(action) = messages::take_waiting(host)?
        {
            next = action;
        } else {
            return Ok(());
        }
    }
}

/// Performs the pending requests in the order made. Without regions there is one, which it gives.
#[inlined]
fn take_requests<H: Host>(host: &mut H) -> StepResult<NextAction> {
    host.lower(Flags::PENDING);
    let mut round = core::mem::replace(&mut host.scratch().requests, Blank::BLANK);
    let mut given = core::mem::replace(&mut host.scratch().arguments.pending, Blank::BLANK);
    if const { !H::SHAPE.has_regions } {
        host.scratch().arguments.latest = given[0].take();
        return Ok(Case::of(host, round[0]).map_or(NextAction::Settle, NextAction::Perform));
    }
    let mut rest = &mut *round;
    let mut given = given.iter_mut().map(Option::take);
    while let [first, later @ ..] = rest {
        let arguments = given.next().flatten();
        if let Some(edge) = *first {
            host.scratch().arguments.latest = arguments;
            transition::take_edge(host, host.leaves(), edge, later)?;
        }
        rest = later;
    }
    Ok(NextAction::Settle)
}
