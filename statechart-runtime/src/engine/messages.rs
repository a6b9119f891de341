//! Offering a message to the active states, and keeping it if none wants it.

use statechart_macros::inlined;

use super::code::{actions, react};
use super::host::{DataOf, Flags, Guarded, Host, Input, LeavesOf, StepResult};
use super::specialize::{
    Case, LEVELS, STATES, TRIGGERS, assert_shape, const_dispatch, leaf_dispatch, unroll,
};
use super::transition::{NextAction, conclude, request};
use crate::agent::code::{Control, ControlOf, Leaves};
use crate::agent::event::TraceEvent;
use crate::agent::{MachineAgent, capacity};
use crate::chart::{StateId, TriggerId, TriggerKind};
use crate::storage::Verdict;

/// What the active states make of a message.
#[derive(Clone, Copy)]
pub(crate) enum Offer {
    /// The caller has to [`handle`] it. With regions, this is the first handler.
    Taken(TriggerId),
    Ignored,
    /// No active state wants it now, so the caller has to [`keep`] it.
    Unwanted,
}

/// The first handler that would run, or `None` to ignore the message.
type Handler = Option<TriggerId>;

/// A message arrives. The agent is settled, so it wants none of those that are already waiting.
/// Callers that are not worth a copy of the chart's patterns and handlers say false to `INLINE`.
#[inlined]
pub(crate) fn offer<H: Host, const INLINE: bool>(host: &mut H, message: &Input<'_, H>) -> Offer {
    let judge = if INLINE { judge::<H> } else { judge_out_of_line::<H> };
    if host.flags().is_receptive()
        && let Verdict::Take(handler) = judge(host.agent(), host.leaves(), message)
    {
        host.notify(TraceEvent::Delivered);
        let Some(handler) = handler else {
            host.notify(TraceEvent::Ignored);
            return Offer::Ignored;
        };
        return Offer::Taken(handler);
    }
    core::hint::cold_path();
    Offer::Unwanted
}

/// Puts an unwanted message in the mailbox, and says whether it did: a chart that has stopped drops
/// what its own level always ignores. Gives the message back if there is no room for it.
#[inlined]
pub(crate) fn keep<'m, H: Host>(host: &mut H, message: Input<'m, H>) -> Result<bool, Input<'m, H>> {
    let has_stopped =
        !host.flags().any(Flags::RUNNING) && host.leaves().lanes()[0] != StateId::ROOT;
    if has_stopped && actions::<H>().ignored_when_stopped.is_some_and(|matches| matches(&message)) {
        host.notify(TraceEvent::Delivered);
        host.notify(TraceEvent::Ignored);
        return Ok(false);
    }
    let mailbox = host.mailbox().0;
    if mailbox.len() >= capacity(H::Agent::MAILBOX) {
        return Err(message);
    }
    mailbox.push(H::Agent::into_mail(message)?);
    host.raise(Flags::MAIL);
    host.notify(TraceEvent::Delivered);
    Ok(true)
}

/// Consumes the oldest waiting message that the active states want. `None` if they want none.
pub(super) fn take_waiting<H: Host>(host: &mut H) -> StepResult<Option<NextAction>> {
    let leaves = host.leaves();
    let (mailbox, agent) = host.mailbox();
    let judge = |mail: &_| judge_out_of_line::<H>(agent, leaves, H::Agent::view_mail(mail));
    let Some((mail, handler)) = mailbox.take_first(leaves.lanes(), judge) else {
        return Ok(None);
    };
    if mailbox.len() == 0 {
        host.lower(Flags::MAIL);
    }
    let Some(handler) = handler else {
        host.notify(TraceEvent::Ignored);
        return Ok(Some(NextAction::Settle));
    };
    handle::<H, false>(host, handler, H::Agent::from_mail(mail)).map(Some)
}

/// Whether the active states would now take one of the oldest `most` waiting messages.
#[cfg(feature = "model")]
pub(crate) fn would_take<H: Host>(host: &mut H, most: usize) -> bool {
    let (leaves, is_receptive) = (host.leaves(), host.flags().is_receptive());
    let (mailbox, agent) = host.mailbox();
    let judge = |mail| judge_out_of_line::<H>(agent, leaves, H::Agent::view_mail(mail));
    is_receptive && mailbox.iter().take(most).any(|mail| matches!(judge(mail), Verdict::Take(_)))
}

#[inline(never)]
fn judge_out_of_line<H: Host>(
    agent: Guarded<'_, H>,
    leaves: LeavesOf<H>,
    message: &Input<'_, H>,
) -> Verdict<Handler> {
    judge::<H>(agent, leaves, message)
}

/// What would become of a message now. Only guards run.
#[inlined]
fn judge<H: Host>(
    agent: Guarded<'_, H>,
    leaves: LeavesOf<H>,
    message: &Input<'_, H>,
) -> Verdict<Handler> {
    let control = Control::new(H::LAYOUT, leaves.lanes());
    let item = if const { H::SHAPE.has_regions } {
        deciding_item::<H>(agent, leaves.lanes(), message, &control)
    } else {
        innermost_item::<H>(agent, leaves.lanes()[0], message, &control)
    };
    let may_change = control.has_read_self();
    let Some(item) = item else { return Verdict::Wait { may_change } };
    if const { H::SHAPE.inlines_handlers } {
        const_dispatch::<H, TRIGGERS, _>(item.index(), |item| verdict::<H>(item, may_change))
    } else {
        verdict::<H>(item.index(), may_change)
    }
}

#[inlined]
fn verdict<H: Host>(item: usize, may_change: bool) -> Verdict<Handler> {
    match H::LAYOUT.triggers[item].kind {
        TriggerKind::Message => Verdict::Take(Some(TriggerId(item as u16))),
        TriggerKind::Ignore => Verdict::Take(None),
        _ => Verdict::Wait { may_change },
    }
}

/// The first of one state's message items that matches.
#[inlined]
fn select<H: Host>(
    agent: Guarded<'_, H>,
    state: StateId,
    message: &Input<'_, H>,
    control: &ControlOf<'_, DataOf<H>>,
) -> Option<TriggerId> {
    actions::<H>().selectors[state.index()]?(agent.0, message, control, agent.1)
}

#[inlined]
fn innermost_item<H: Host>(
    agent: Guarded<'_, H>,
    leaf: StateId,
    message: &Input<'_, H>,
    control: &ControlOf<'_, DataOf<H>>,
) -> Option<TriggerId> {
    leaf_dispatch::<H, _>(leaf, |leaf| {
        let path = H::LAYOUT.state(leaf).path;
        let mut item = None;
        let _ = unroll::<H, LEVELS>(0, path.len(), |up| {
            item = select::<H>(agent, path[path.len() - 1 - up], message, control);
            Ok(item.is_none())
        });
        item
    })
}

/// Across regions: the first `onMessage` that matches, or else a `defer`, or else an `ignore`.
fn deciding_item<H: Host>(
    agent: Guarded<'_, H>,
    leaves: &[StateId],
    message: &Input<'_, H>,
    control: &ControlOf<'_, DataOf<H>>,
) -> Option<TriggerId> {
    let (mut deciding, mut last) = (None, None);
    while let Some(item) = next_item::<H>(agent, leaves, message, control, last) {
        match H::LAYOUT.trigger(item).kind {
            TriggerKind::Message => return Some(item),
            TriggerKind::Defer => deciding = Some(item),
            _ => deciding = deciding.or(Some(item)),
        }
        last = Some(item);
    }
    deciding
}

/// The next item to match after `last`. The states around a match do not see the message.
fn next_item<H: Host>(
    agent: Guarded<'_, H>,
    leaves: &[StateId],
    message: &Input<'_, H>,
    control: &ControlOf<'_, DataOf<H>>,
    last: Option<TriggerId>,
) -> Option<TriggerId> {
    let matched = last.map(|item| H::LAYOUT.trigger(item).state);
    let mut next = Some(matched.unwrap_or(leaves[0]));
    while let Some(state) = next {
        let item = const_dispatch::<H, STATES, _>(
            state.index(),
            #[inline(always)]
            |state| {
                let state = StateId(state as u16);
                next = H::LAYOUT.next_outwards(leaves, state);
                let is_around = matched.is_some_and(|matched| H::LAYOUT.contains(state, matched));
                if is_around { None } else { select::<H>(agent, state, message, control) }
            },
        );
        if item.is_some() {
            return item;
        }
    }
    None
}

/// Runs the handlers of a message that has been [taken](Offer::Taken).
#[inlined]
pub(crate) fn handle<H: Host, const INLINE: bool>(
    host: &mut H,
    handler: TriggerId,
    message: Input<'_, H>,
) -> StepResult<NextAction> {
    host.notify(TraceEvent::Consumed);
    if const { H::SHAPE.has_regions } {
        host.out_of_line(|host| handle_in_regions(host, handler, message))
    } else if const { INLINE && H::SHAPE.inlines_handlers } {
        run_handler(host, handler, message, |host, request| conclude(host, request))
    } else {
        let request = host.out_of_line(|host| handle_out_of_line(host, handler, message))?;
        Ok(conclude(host, request))
    }
}

/// Runs one handler. `then` gets its request while the compiler still knows which that is.
#[inlined]
fn run_handler<H: Host, T>(
    host: &mut H,
    handler: TriggerId,
    message: Input<'_, H>,
    then: impl FnOnce(&mut H, Option<Case>) -> T,
) -> StepResult<T> {
    const_dispatch::<H, TRIGGERS, _>(handler.index(), |handler| {
        assert_shape(H::LAYOUT.triggers[handler].kind == TriggerKind::Message);
        let request = react(host, TriggerId(handler as u16), Some(message))?;
        let request = Case::of(host, request);
        Ok(then(host, request))
    })
}

#[inline(never)]
fn handle_out_of_line<H: Host>(
    host: &mut H,
    handler: TriggerId,
    message: Input<'_, H>,
) -> StepResult<Option<Case>> {
    run_handler(host, handler, message, |_, request| request)
}

fn handle_in_regions<H: Host>(
    host: &mut H,
    mut item: TriggerId,
    message: Input<'_, H>,
) -> StepResult<NextAction> {
    let leaves = host.leaves();
    let control = Control::new(H::LAYOUT, leaves.lanes());
    // The last handler's request is held back, since it may be performed on the spot.
    let mut last: Option<Case> = None;
    loop {
        if H::LAYOUT.trigger(item).kind == TriggerKind::Message {
            if let Some(case) = last {
                request(host, case.edge::<H>());
            }
            let Some(clone) = actions::<H>().clone_message else {
                // No other region has a handler.
                last = handle_out_of_line(host, item, message)?;
                break;
            };
            last = handle_out_of_line(host, item, clone(&message, &()))?;
        }
        match next_item::<H>(host.agent(), leaves.lanes(), &message, &control, Some(item)) {
            Some(next) => item = next,
            None => break,
        }
    }
    Ok(conclude(host, last))
}
