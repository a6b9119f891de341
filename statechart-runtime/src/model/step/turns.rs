//! The turns of a round, compiled for one chart.

use core::mem::needs_drop;

use statechart_macros::inlined;

use super::host::ModelHost;
use crate::agent::code::{ChartData, RunsOn};
use crate::agent::id::AgentSlot;
use crate::agent::random::StreamKey;
use crate::agent::{Agent, Chart, ErrorKind};
use crate::chart::{Layout, TriggerId};
use crate::engine::{self, Host, StepResult};
use crate::model::agents::flags;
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

/// Whether a chart has no exit blocks, and arms nothing but shuffled triggers.
const fn only_takes_turns(layout: &Layout) -> bool {
    let (mut armed, mut states, mut triggers) = (0, layout.states, layout.triggers);
    while let [state, rest @ ..] = states {
        (armed, states) = (armed + state.exits.len() + state.armed.len(), rest);
    }
    while let [trigger, rest @ ..] = triggers {
        (armed, triggers) = (armed - trigger.is_shuffled as usize, rest);
    }
    armed == 0
}

/// A short cut for an agent that is being despawned: says whether it need not leave its states one
/// by one. Its tickets then go with its memos.
#[inlined]
pub(super) fn leave_unnoticed<C: Chart + RunsOn<A>, A: Agent>(
    simulation: &Simulation,
    slot: AgentSlot,
) -> bool {
    let is_plain = const {
        only_takes_turns(C::LAYOUT)
            && size_of::<ChartData<C, A>>() == 0
            && !needs_drop::<ChartData<C, A>>()
    };
    let state = &simulation.state;
    let is_unnoticed =
        is_plain && !state.agents.status(slot).has(flags::OBSERVED | flags::RECORDED);
    if is_unnoticed {
        state.rounds.note_departure();
        // No turn touches its row, which the next agent to be spawned will have.
        state.agents.columns(slot.of_type).rows.addresses().fetch([slot.index]);
    }
    is_unnoticed
}

/// The next member is armed, and is the agent in `slot`.
pub(super) fn take_turns<C: Chart + RunsOn<A>, A: Agent>(
    simulation: &mut Simulation,
    slot: AgentSlot,
    turns: &mut Turns,
) -> StepResult {
    let host = &mut ModelHost::<C, A>::new(simulation, slot);
    let state = host.state();
    let memos = state.agents.columns(slot.of_type).memos.rows();
    let trigger_of = |member: Member| const { only_trigger(C::LAYOUT) }.unwrap_or(member.trigger);
    let Turns { ref members, mut next, period, number, cleaned_at, .. } = *turns;
    let (members, mut member) = (&members[..], members[next]);
    let prefetched = if turns.addresses.is_some() { members.len() } else { 0 };
    'turns: loop {
        next += 1;
        if next < prefetched {
            turns.prefetch(state, next);
        }
        let trigger = trigger_of(member);
        let stream = C::LAYOUT.trigger(trigger).block.stream;
        host.turn = Turn {
            listed: Some((trigger, period)),
            stream: stream.map(|_| (StreamKey(member.ticket), number)),
        };
        state.count_step(host.slot())?;
        let action = engine::fire_timer(host, trigger)?;
        engine::finish(host, action)?;
        host.end_step();
        if state.agenda.has_queued_or_spawned() {
            break;
        }
        loop {
            match members.get(next) {
                Some(&following) if following.of_type == slot.of_type => member = following,
                _ => break 'turns,
            }
            let memo = Member::memo(C::LAYOUT, trigger_of(member));
            if state.rounds.departures.get() == cleaned_at
                || memos.start_of(member.index, memo + 1)[memo].get() == member.ticket
            {
                break;
            }
            next += 1;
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
        if self.turn.listed == Some((trigger, period)) {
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
        state.join_round(
            Member { ticket, index, of_type, trigger },
            state.agents.status(slot).chart,
            period,
        )
    }
}
