//! What an agent catches up on at the end of each step.

use super::{arming, messages, stop, triggers, with_control};
use crate::chart::{Flags, Flow, Host, TriggerKind};

#[inline(always)]
pub(crate) fn settle<H: Host>(host: &mut H) -> Flow {
    let outstanding = Flags::FINAL | Flags::UNARMED | Flags::HELD | Flags::MAIL;
    if host.flags().any(outstanding) {
        host.apart(work_off)
    } else {
        Ok(())
    }
}

#[inline(never)]
fn work_off<H: Host>(host: &mut H) -> Flow {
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
        } else if !(flags.any(Flags::MAIL) && messages::take_waiting(host)?) {
            break;
        }
    }
    Ok(())
}
