//! What an agent catches up on at the end of each step.

use super::{Rest, arming, messages, requests, stop, triggers, with_control};
use crate::chart::{Flags, Flow, Host, TriggerKind};

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn is_needed<H: Host>(host: &H) -> bool {
    let is_needed = host.flags().any(Flags::FINAL | Flags::UNARMED | Flags::HELD | Flags::MAIL);
    if is_needed {
        core::hint::cold_path();
    }
    is_needed
}

/// Settles without performing any transition on the spot.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn settle<H: Host>(host: &mut H) -> Flow {
    if is_needed(host)
        && let Rest::Perform(case) = host.apart(work_off)?
    {
        requests::accept(host, case.edge::<H>());
    }
    Ok(())
}

/// Gives the transition that a waiting message has asked for, if that can be performed on the spot.
#[inline(never)]
pub(super) fn work_off<H: Host>(host: &mut H) -> Flow<Rest> {
    while host.flags().is_receptive() {
        let flags = host.flags();
        if flags.any(Flags::FINAL) {
            let state = host.tips().as_ref()[0];
            stop(host);
            with_control(host, |host, control| host.complete(state, control))?;
            host.completed();
        } else if flags.any(Flags::UNARMED) {
            arming::catch_up(host)?;
        } else if const { H::SHAPE.has(TriggerKind::Signal) } && flags.any(Flags::HELD) {
            match host.backlog().0.held.pop_front() {
                Some(signal) => triggers::offer_signal(host, signal)?,
                None => host.lower(Flags::HELD),
            }
        } else if flags.any(Flags::MAIL)
            && let Some(rest) = messages::take_waiting(host)?
        {
            if let Rest::Perform(_) = rest {
                return Ok(rest);
            }
        } else {
            break;
        }
    }
    Ok(Rest::Nothing)
}
