//! The turns of a round, compiled for one chart.

use core::mem::needs_drop;

use statechart_macros::inlined;

use super::host::ModelHost;
use crate::agent::code::{ChartData, RunsOn};
use crate::agent::random::StreamKey;
use crate::agent::{Agent, Chart, ErrorKind};
use crate::chart::{Layout, TriggerId};
use crate::engine::{self, Host, StepResult};
use crate::model::rounds::{Member, Turn, Turns};
use crate::model::state::Simulation;

/// A chart's shuffled trigger, if it has just one, so that no turn has to look its own up.
const fn only_trigger(layout: &Layout) -> Option<TriggerId> {
    let (mut only, mut place) = (None, 0);
    while place < layout.triggers.len() {
        if layout.triggers[place].is_shuffled && only.replace(TriggerId(place as u16)).is_some() {
            return None;
        }
        place += 1;
    }
    only
}

/// Whether a chart has no regions, history, data or exit blocks, and arms nothing but shuffled triggers.
pub(super) const fn only_takes_turns<C: Chart + RunsOn<A>, A: Agent>() -> bool {
    let (mut armed, mut states, mut triggers) = (0, C::LAYOUT.states, C::LAYOUT.triggers);
    while let [state, rest @ ..] = states {
        (armed, states) = (armed + state.exits.len() + state.armed.len(), rest);
    }
    while let [trigger, rest @ ..] = triggers {
        (armed, triggers) = (armed - trigger.is_shuffled as usize, rest);
    }
    let has_data = size_of::<ChartData<C, A>>() > 0 || needs_drop::<ChartData<C, A>>();
    armed == 0 && C::LAYOUT.needs.lanes == 1 && C::LAYOUT.needs.history == 0 && !has_data
}

/// The compiler keeps in registers what the likely paths need.
#[inlined]
fn likely(fact: bool) -> bool {
    if !fact {
        core::hint::cold_path();
    }
    fact
}

/// The current member is armed.
pub(super) fn take_turns<C: Chart + RunsOn<A>, A: Agent>(
    simulation: &mut Simulation,
    turns: &Turns,
) -> StepResult {
    let mut member = turns.current();
    let host = &mut ModelHost::<C, A>::new(simulation, member.slot());
    let (state, of_type) = (host.state(), member.slot().of_type);
    let memos = host.columns.memos.rows();
    let trigger_of = |member: Member| const { only_trigger(C::LAYOUT) }.unwrap_or(member.trigger());
    let is_armed = |member: Member| {
        let memo = Member::memo(C::LAYOUT, trigger_of(member));
        memos.start_of(member.slot().index, memo + 1)[memo].get() == member.ticket
    };
    let Turns { period, number, .. } = *turns;
    // No message is delivered and no condition is tested while this loop runs.
    let is_unheeded = const { !ModelHost::<C, A>::SHAPE.has_watches() }
        && !state.agenda.avoids_short_cuts
        && host.agent.has_had_no_mail()
        && state.conditions.borrow().len() == 0;
    let (mut batch, mut is_calm) =
        ([].iter(), is_unheeded && !turns.may_have_lost_any(host.columns));
    let next_batch = || {
        core::hint::cold_path();
        turns.next_batch(state, of_type).iter()
    };
    'turns: loop {
        let trigger = trigger_of(member);
        let stream = C::LAYOUT.trigger(trigger).block.stream;
        host.turn = Turn {
            listed: Some((trigger, period.to_bits())),
            stream: stream.map(|_| (StreamKey(member.ticket), number)),
        };
        state.count_step(host.slot())?;
        host.open_buffer();
        let action = engine::fire_timer(host, trigger)?;
        // A turn that cannot change its agent's states then leaves nothing to look for in its status.
        let has_no_edges = C::LAYOUT.trigger(trigger).edges.len() == 0;
        if !(has_no_edges && likely(is_calm)) || host.turn.listed.is_none() || host.has_commands() {
            if !(has_no_edges && likely(is_unheeded)) {
                engine::finish(host, action)?;
                host.end_step();
            }
            // With one shuffled trigger, an agent that vanishes gives up no ticket but this turn's.
            host.empty_buffer(|| {
                if const { only_trigger(C::LAYOUT).is_some() } {
                    turns.strike_off(turns.next.get() - batch.len() - 1);
                }
            })?;
            if !likely(!turns.may_have_lost_any(host.columns)) {
                is_calm = false;
                // Passes over those that have left.
                loop {
                    match batch.as_slice().first() {
                        Some(&next) if is_armed(next) => break,
                        Some(_) => _ = batch.next(),
                        None => {
                            batch = next_batch();
                            if batch.len() == 0 {
                                break 'turns;
                            }
                        }
                    }
                }
            }
        }
        if !likely(!state.agenda.has_queued_or_spawned()) {
            break;
        }
        let Some(&next) = batch.next().or_else(|| {
            batch = next_batch();
            batch.next()
        }) else {
            break;
        };
        member = next;
        host.switch_to_alike(member.slot().index);
    }
    turns.next.update(|next| next - batch.len());
    Ok(())
}

#[inlined]
impl<C: Chart + RunsOn<A>, A: Agent> ModelHost<'_, C, A> {
    /// Arms a shuffled trigger. One that has just had its turn stays listed, unless its period differs.
    pub(super) fn arm_for_round(
        &mut self,
        trigger: TriggerId,
        period: f64,
    ) -> Result<(), ErrorKind> {
        let memo = Member::memo(C::LAYOUT, trigger) as u16;
        if let Some((_, bits)) = self.turn.listed.filter(|&(listed, _)| listed == trigger) {
            if bits == period.to_bits() {
                return Ok(());
            }
            core::hint::cold_path();
        }
        if period == f64::INFINITY {
            self.set_memo(memo, 0);
            return Ok(());
        }
        let (state, slot) = (self.state(), self.slot());
        let key = match C::LAYOUT.trigger(trigger).block.stream {
            Some(number) => {
                state.agents.next_stream(slot, self.row(), C::LAYOUT, number).offspring()
            }
            None => StreamKey::from_seed(state.agenda.next_sequence().0),
        };
        let ticket = key.0 | 1;
        self.set_memo(memo, ticket);
        state.join_round(Member::new(ticket, slot, trigger), self.status().chart.get(), period)
    }
}
