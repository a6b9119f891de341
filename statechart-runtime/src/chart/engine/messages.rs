//! Offering messages to the active states.

use super::transition::resting_place;
use super::{Rest, conclude, react, requests};
use crate::chart::fold::{Case, fold, given, unroll};
use crate::chart::mailbox::Verdict;
use crate::chart::shape::{LEVELS, STATES, TRIGGERS};
use crate::chart::{
    Blocks, Control, EdgeId, Flags, Flow, Host, Occurrence, StateId, TriggerId, TriggerKind,
};

/// A message arrives. The agent is settled, so it wants none of those that are already waiting.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn deliver<H: Host>(host: &mut H, message: H::Message) -> Flow<Rest> {
    host.announce(Occurrence::Delivered);
    if host.flags().is_receptive()
        && let Verdict::Take(handler) = judge::<H>(host.agent(), host.tips(), &message)
    {
        return consume(host, message, handler);
    }
    core::hint::cold_path();
    host.apart(|host| keep(host, message));
    Ok(Rest::Nothing)
}

#[inline(never)]
fn keep<H: Host>(host: &mut H, message: H::Message) {
    if !host.flags().any(Flags::RUNNING) && H::is_ignored_when_stopped(&message) {
        host.announce(Occurrence::Ignored);
    } else {
        host.backlog().0.mailbox.push(message);
        host.raise(Flags::MAIL);
    }
}

/// Consumes the oldest waiting message that the active states want, if there is one.
pub(super) fn take_waiting<H: Host>(host: &mut H) -> Flow<Option<Rest>> {
    let tips = host.tips();
    let (backlog, agent) = host.backlog();
    let mailbox = &mut backlog.mailbox;
    let Some((message, handler)) =
        mailbox.take_first(tips.as_ref(), |message| judge_apart::<H>(agent, tips, message))
    else {
        return Ok(None);
    };
    if mailbox.len() == 0 {
        host.lower(Flags::MAIL);
    }
    consume(host, message, handler).map(Some)
}

/// The first handler that would run, or `None` to ignore the message.
type Outcome = Option<TriggerId>;

#[inline(never)]
fn judge_apart<B: Blocks>(
    agent: &B::Agent,
    tips: B::Lanes,
    message: &B::Message,
) -> Verdict<Outcome> {
    judge::<B>(agent, tips, message)
}

/// What would become of a message now. Only guards run.
#[cfg_attr(not(debug_assertions), inline(always))]
fn judge<B: Blocks>(agent: &B::Agent, tips: B::Lanes, message: &B::Message) -> Verdict<Outcome> {
    let control = Control::new(B::LAYOUT, tips.as_ref());
    let item = if const { B::SHAPE.has_regions } {
        deciding_item::<B>(agent, tips.as_ref(), message, &control)
    } else {
        innermost_item::<B>(agent, tips, message, &control)
    };
    let wait = Verdict::Wait { for_good: !control.has_read_self() };
    let Some(item) = item else { return wait };
    let verdict = |item: usize| match B::LAYOUT.triggers[item].kind {
        TriggerKind::Message => Verdict::Take(Some(TriggerId(item as u16))),
        TriggerKind::Ignore => Verdict::Take(None),
        _ => wait,
    };
    if const { B::SHAPE.inlines_handlers } {
        fold::<B, TRIGGERS, _>(item.index(), verdict)
    } else {
        verdict(item.index())
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn innermost_item<B: Blocks>(
    agent: &B::Agent,
    tips: B::Lanes,
    message: &B::Message,
    control: &Control<'_>,
) -> Option<TriggerId> {
    fold::<B, STATES, _>(
        tips.as_ref()[0].index(),
        #[cfg_attr(not(debug_assertions), inline(always))]
        |tip| {
            let path = B::LAYOUT.state(resting_place::<B>(tip)).path;
            let mut item = None;
            let _ = unroll::<B, LEVELS>(
                0,
                path.len(),
                #[cfg_attr(not(debug_assertions), inline(always))]
                |up| {
                    item = B::select(agent, path[path.len() - 1 - up], message, control);
                    Ok(item.is_none())
                },
            );
            item
        },
    )
}

/// Across regions: the first `onMessage` that matches, or else a `defer`, or else an `ignore`.
fn deciding_item<B: Blocks>(
    agent: &B::Agent,
    tips: &[StateId],
    message: &B::Message,
    control: &Control<'_>,
) -> Option<TriggerId> {
    let (mut deciding, mut last) = (None, None);
    while let Some(item) = next_item::<B>(agent, tips, message, control, last) {
        match B::LAYOUT.trigger(item).kind {
            TriggerKind::Message => return Some(item),
            TriggerKind::Defer => deciding = Some(item),
            _ => deciding = deciding.or(Some(item)),
        }
        last = Some(item);
    }
    deciding
}

/// The next item to match after `last`. The states around a match do not see the message.
fn next_item<B: Blocks>(
    agent: &B::Agent,
    tips: &[StateId],
    message: &B::Message,
    control: &Control<'_>,
    last: Option<TriggerId>,
) -> Option<TriggerId> {
    let matched = last.map(|item| B::LAYOUT.trigger(item).state);
    let mut next = Some(matched.unwrap_or(tips[0]));
    while let Some(state) = next {
        let item = fold::<B, STATES, _>(
            state.index(),
            #[cfg_attr(not(debug_assertions), inline(always))]
            |state| {
                let state = StateId(state as u16);
                next = B::LAYOUT.next_outwards(tips, state);
                let is_around = matched.is_some_and(|matched| B::LAYOUT.contains(state, matched));
                if is_around { None } else { B::select(agent, state, message, control) }
            },
        );
        if item.is_some() {
            return item;
        }
    }
    None
}

/// Runs the handlers of a message, and gives a request that the caller has still to conclude.
#[cfg_attr(not(debug_assertions), inline(always))]
fn consume<H: Host>(host: &mut H, message: H::Message, handler: Outcome) -> Flow<Rest> {
    let Some(handler) = handler else {
        host.announce(Occurrence::Ignored);
        return Ok(Rest::Nothing);
    };
    host.announce(Occurrence::Consumed);
    if const { !H::SHAPE.inlines_handlers } {
        let request = host.apart(|host| {
            if const { H::SHAPE.has_regions } {
                handle_in_regions(host, message, handler)
            } else {
                handle_apart(host, handler, message)
            }
        })?;
        let request = request.map(|edge| Case::of(host, edge));
        return Ok(conclude(host, request));
    }
    fold::<H, TRIGGERS, _>(
        handler.index(),
        #[cfg_attr(not(debug_assertions), inline(always))]
        |handler| {
            given(H::LAYOUT.triggers[handler].kind == TriggerKind::Message);
            let request = react(host, TriggerId(handler as u16), Some(message))?;
            let request = request.map(
                #[cfg_attr(not(debug_assertions), inline(always))]
                |edge| Case::of(host, edge),
            );
            Ok(conclude(host, request))
        },
    )
}

#[inline(never)]
fn handle_apart<H: Host>(
    host: &mut H,
    handler: TriggerId,
    message: H::Message,
) -> Flow<Option<EdgeId>> {
    fold::<H, TRIGGERS, _>(
        handler.index(),
        #[cfg_attr(not(debug_assertions), inline(always))]
        |handler| {
            given(H::LAYOUT.triggers[handler].kind == TriggerKind::Message);
            react(host, TriggerId(handler as u16), Some(message))
        },
    )
}

fn handle_in_regions<H: Host>(
    host: &mut H,
    message: H::Message,
    mut item: TriggerId,
) -> Flow<Option<EdgeId>> {
    let tips = host.tips();
    let control = Control::new(H::LAYOUT, tips.as_ref());
    // The last handler's request is left to the caller, who may perform it on the spot.
    let mut request = None;
    loop {
        if H::LAYOUT.trigger(item).kind == TriggerKind::Message {
            if let Some(edge) = request {
                requests::accept(host, edge);
            }
            let Some(copy) = H::duplicate(&message) else {
                // No other region has a handler.
                return handle_apart(host, item, message);
            };
            request = handle_apart(host, item, copy)?;
        }
        match next_item::<H>(host.agent(), tips.as_ref(), &message, &control, Some(item)) {
            Some(next) => item = next,
            None => return Ok(request),
        }
    }
}
