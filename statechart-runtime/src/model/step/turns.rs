//! The turns of a round, compiled for one chart.

use statechart_macros::inlined;

use super::host::ModelHost;
use crate::agent::code::RunsOn;
use crate::agent::id::AgentSlot;
use crate::agent::random::StreamKey;
use crate::agent::{Agent, Chart, ErrorKind};
use crate::chart::{Layout, TriggerId};
use crate::engine::{self, Host, StepResult};
use crate::model::rounds::{Member, Turn, Turns};
use crate::model::state::Simulation;
use crate::storage::cache::prefetch;

/// An agent is prefetched this many turns before its own.
const AHEAD: usize = 8;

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

/// The next member is armed, and is the agent in `slot`.
pub(super) fn take_turns<C: Chart + RunsOn<A>, A: Agent>(
    simulation: &mut Simulation,
    slot: AgentSlot,
    turns: &mut Turns,
) -> StepResult {
    let host = &mut ModelHost::<C, A>::new(simulation, slot);
    let state = host.state();
    let memos = &state.agents.columns(slot.of_type).memos;
    let trigger_of = |member: Member| const { only_trigger(C::LAYOUT) }.unwrap_or(member.trigger);
    let Turns { ref members, mut next, period, number, .. } = *turns;
    let (members, mut member) = (&members[..], members[next]);
    'turns: loop {
        next += 1;
        if let Some((addresses, coming)) = turns.addresses.as_ref().zip(members.get(next + AHEAD)) {
            addresses.iter().for_each(|column| prefetch(column.at(coming.index)));
        }
        let trigger = trigger_of(member);
        let stream = C::LAYOUT.trigger(trigger).block.stream;
        host.turn = Turn { period, stream: stream.map(|_| (StreamKey(member.ticket), number)) };
        state.count_step(host.slot())?;
        let action = engine::fire_timer(host, trigger)?;
        engine::finish(host, action)?;
        host.end_step();
        if state.agenda.has_queued() {
            break;
        }
        loop {
            match members.get(next) {
                Some(&following) if following.of_type == slot.of_type => member = following,
                _ => break 'turns,
            }
            let memo = memos.cell(member.index, Member::memo(C::LAYOUT, trigger_of(member)));
            if memo.get() == member.ticket {
                break;
            }
            (next, turns.absent) = (next + 1, turns.absent + 1);
        }
        if !host.switch_agent(member.index) {
            break;
        }
    }
    turns.next = next;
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
        if period == self.turn.period && self.memo(memo) != 0 {
            return Ok(());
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
        let (ticket, AgentSlot { of_type, index }) = (key.0 | 1, slot);
        self.set_memo(memo, ticket);
        state.join_round(Member { ticket, index, of_type, trigger }, period)
    }
}
