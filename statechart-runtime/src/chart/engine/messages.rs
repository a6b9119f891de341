//! Offering messages to the active states.

use super::transition::resting_place;
use super::{Rest, conclude, react, requests};
use crate::chart::fold::{Case, LEVELS, STATES, TRIGGERS, fold, given, unroll};
use crate::chart::mailbox::Verdict;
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
    let Some((message, handler)) = mailbox.take_first(tips.as_ref(), |message| {
        judge_apart::<H>(agent, tips, message)
    }) else {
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
    let wait = Verdict::Wait {
        for_good: !control.has_read_self(),
    };
    let Some(item) = item else { return wait };
    fold::<B, TRIGGERS, _>(
        item.index(),
        #[cfg_attr(not(debug_assertions), inline(always))]
        |item| match B::LAYOUT.triggers[item].kind {
            TriggerKind::Message => Verdict::Take(Some(TriggerId(item as u16))),
            TriggerKind::Ignore => Verdict::Take(None),
            _ => wait,
        },
    )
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
    let layout = B::LAYOUT;
    let matched = last.map(|item| layout.trigger(item).state);
    let mut state = matched.map_or(Some(tips[0]), |state| layout.next_outwards(tips, state))?;
    loop {
        if !matched.is_some_and(|matched| layout.contains(state, matched))
            && let Some(item) = B::select(agent, state, message, control)
        {
            return Some(item);
        }
        state = layout.next_outwards(tips, state)?;
    }
}

/// Runs the handlers of a message, and gives a request that the caller has still to conclude.
#[cfg_attr(not(debug_assertions), inline(always))]
fn consume<H: Host>(host: &mut H, message: H::Message, handler: Outcome) -> Flow<Rest> {
    let Some(handler) = handler else {
        host.announce(Occurrence::Ignored);
        return Ok(Rest::Nothing);
    };
    host.announce(Occurrence::Consumed);
    if const { H::SHAPE.has_regions } {
        let request = host.apart(|host| handle_in_regions(host, message, handler))?;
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
                return react(host, item, Some(message));
            };
            request = react(host, item, Some(copy))?;
        }
        match next_item::<H>(host.agent(), tips.as_ref(), &message, &control, Some(item)) {
            Some(next) => item = next,
            None => return Ok(request),
        }
    }
}
