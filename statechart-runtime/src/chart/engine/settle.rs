//! What an agent catches up on at the end of each step.

use super::{Rest, arming, finish, messages, requests, wind_up, with_control};
use crate::chart::{Flags, Flow, Host};

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn is_needed<H: Host>(host: &H) -> bool {
    let is_needed = host.flags().any(Flags::PENDING | Flags::FINAL | Flags::UNARMED | Flags::MAIL);
    if is_needed {
        core::hint::cold_path();
    }
    is_needed
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn settle<H: Host>(host: &mut H) -> Flow {
    if is_needed(host) { host.apart(settle_apart) } else { Ok(()) }
}

#[inline(never)]
fn settle_apart<H: Host>(host: &mut H) -> Flow {
    finish(host, Rest::Settle)
}

/// Settles until there is a single transition to perform, and gives that.
#[inline(never)]
pub(super) fn work_off<H: Host>(host: &mut H) -> Flow<Rest> {
    while host.flags().only(Flags::RUNNING | Flags::LEAVING) == Flags::RUNNING {
        let flags = host.flags();
        if flags.any(Flags::PENDING) {
            host.count_round()?;
            return requests::perform_requests(host);
        } else if flags.any(Flags::FINAL) {
            let state = host.tips().as_ref()[0];
            wind_up(host)?;
            with_control(host, |host, control| host.complete(state, control))?;
            host.completed();
        } else if flags.any(Flags::UNARMED) {
            arming::catch_up(host)?;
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
