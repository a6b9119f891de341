//! The engine, compiled for one chart, as entry points that a model calls without knowing the chart.

mod borrow;
mod commands;
mod host;
mod turns;

use statechart_macros::inlined;

pub(crate) use self::borrow::{AgentBorrow, world_of};
use self::host::ModelHost;
use super::agenda::Next;
use super::agents::{Row, RowShape, flags};
use super::event::Event;
use super::extensions;
use super::rounds::Turns;
use super::state::Simulation;
use crate::agent::code::RunsOn;
use crate::agent::id::AgentSlot;
use crate::agent::{Agent, Chart, ErrorKind};
use crate::calendar::Entry;
use crate::chart::{StateId, TriggerId, TriggerKind};
use crate::engine::{self, Host, NextAction, Offer, StepResult};

type Call<Input, Output = ()> = fn(&mut Simulation, AgentSlot, Input) -> StepResult<Output>;

pub(crate) struct ChartVTable {
    /// Runs a timer, message or signal, and those that follow for agents with the same chart.
    /// Gives the event that it has taken and could not run.
    pub run: Call<Entry, Option<Entry>>,
    /// Starts up to this many agents in a row, and gives how many it has started.
    pub start: Call<u32, u32>,
    pub stop: Call<()>,
    pub leave_states: Call<()>,
    pub settle: Call<()>,
    pub fire_condition: Call<TriggerId>,
    pub holds: Call<TriggerId, bool>,
    pub rate: Call<TriggerId, f64>,
    /// Whether the chart would now take one of this many oldest waiting messages.
    pub would_take: Call<usize, bool>,
    /// Takes one turn of a round, and those that follow while nothing is queued.
    pub(super) take_turns: fn(&mut Simulation, &Turns) -> StepResult,
    /// It has no regions, history, data or exit blocks, and arms nothing but shuffled triggers.
    pub(super) only_takes_turns: bool,
    pub(super) row: RowShape,
}

/// Stands in for an entry point that the chart gives no cause to call, to save compile time.
fn absent<Input, Output>(_: &mut Simulation, _: AgentSlot, _: Input) -> StepResult<Output> {
    unreachable!("the chart has no such trigger")
}

impl ChartVTable {
    pub const ABSENT: Self = Self {
        run: absent,
        start: absent,
        stop: absent,
        leave_states: absent,
        settle: absent,
        fire_condition: absent,
        holds: absent,
        rate: absent,
        would_take: absent,
        take_turns: |simulation, turns| absent(simulation, turns.current().slot(), ()),
        only_takes_turns: false,
        row: (0, 0),
    };

    pub const fn of<C: Chart + RunsOn<A>, A: Agent>() -> Self {
        let mut vtable = Self {
            run: run_while_same_chart::<C, A>,
            start: start_while_same_chart::<C, A>,
            stop: |simulation, slot, ()| {
                step::<C, A>(simulation, slot, |host| {
                    engine::stop(host);
                    Ok(())
                })
            },
            leave_states: |simulation, slot, ()| {
                step::<C, A>(simulation, slot, |host| engine::leave_states(host))
            },
            settle: |simulation, slot, ()| {
                step::<C, A>(simulation, slot, |host| engine::settle(host, NextAction::Settle))
            },
            only_takes_turns: turns::only_takes_turns::<C, A>(),
            row: Row::shape(C::LAYOUT),
            ..Self::ABSENT
        };
        let shape = ModelHost::<C, A>::SHAPE;
        if shape.has(TriggerKind::Condition) {
            vtable.holds = holds::<C, A>;
            vtable.fire_condition = fire_condition::<C, A>;
        }
        if shape.has(TriggerKind::Rate) {
            vtable.rate = rate::<C, A>;
        }
        if shape.has_rounds {
            vtable.take_turns = turns::take_turns::<C, A>;
        }
        if shape.has_guards {
            vtable.would_take = would_take::<C, A>;
        }
        vtable
    }
}

#[inlined]
fn step<C: Chart + RunsOn<A>, A: Agent>(
    simulation: &mut Simulation,
    slot: AgentSlot,
    run: impl FnOnce(&mut ModelHost<'_, C, A>) -> StepResult,
) -> StepResult {
    let mut host = ModelHost::new(simulation, slot);
    run(&mut host)?;
    host.end_step();
    Ok(())
}

fn holds<C: Chart + RunsOn<A>, A: Agent>(
    simulation: &mut Simulation,
    slot: AgentSlot,
    trigger: TriggerId,
) -> StepResult<bool> {
    engine::condition_holds(&mut ModelHost::<C, A>::new(simulation, slot), trigger)
}

fn fire_condition<C: Chart + RunsOn<A>, A: Agent>(
    simulation: &mut Simulation,
    slot: AgentSlot,
    trigger: TriggerId,
) -> StepResult {
    step::<C, A>(simulation, slot, |host| {
        let next = engine::fire_condition(host, trigger)?;
        engine::settle(host, next)
    })
}

fn rate<C: Chart + RunsOn<A>, A: Agent>(
    simulation: &mut Simulation,
    slot: AgentSlot,
    trigger: TriggerId,
) -> StepResult<f64> {
    engine::current_rate(&mut ModelHost::<C, A>::new(simulation, slot), trigger)
}

fn would_take<C: Chart + RunsOn<A>, A: Agent>(
    simulation: &mut Simulation,
    slot: AgentSlot,
    most: usize,
) -> StepResult<bool> {
    Ok(engine::would_take(&mut ModelHost::<C, A>::new(simulation, slot), most))
}

#[inlined]
fn start<C: Chart + RunsOn<A>, A: Agent>(host: &mut ModelHost<'_, C, A>) -> StepResult {
    engine::start(host)?;
    engine::finish(host, NextAction::Settle)?;
    host.end_step();
    Ok(())
}

fn start_while_same_chart<C: Chart + RunsOn<A>, A: Agent>(
    simulation: &mut Simulation,
    first: AgentSlot,
    count: u32,
) -> StepResult<u32> {
    let host = &mut ModelHost::<C, A>::new(simulation, first);
    let (agenda, mut started) = (&host.state().agenda, 0);
    loop {
        start(host)?;
        started += 1;
        if started == count || agenda.has_spawned() || !host.switch_agent(first.index + started) {
            return Ok(started);
        }
    }
}

/// Staying here saves finding the chart and borrowing its agents for each event.
fn run_while_same_chart<C: Chart + RunsOn<A>, A: Agent>(
    simulation: &mut Simulation,
    slot: AgentSlot,
    Entry { mut time, mut order, mut subject }: Entry,
) -> StepResult<Option<Entry>> {
    let host = &mut ModelHost::<C, A>::new(simulation, slot);
    let state = host.state();
    loop {
        host.open_buffer();
        // Field by field, the entry stays in registers.
        run_trigger(host, Entry { time, order, subject })?;
        host.empty_buffer(|| ())?;
        let next = match state.next() {
            Next::Event(next) => Some(next),
            Next::Search => state.search_if_small(),
            _ => None,
        };
        let Some(next) = next else { return Ok(None) };
        if !(Event::is_trigger_for(&next, slot.of_type) && host.switch_agent(next.index())) {
            return Ok(Some(next));
        }
        Entry { time, order, subject } = next;
    }
}

#[inlined]
fn run_trigger<C: Chart + RunsOn<A>, A: Agent>(
    host: &mut ModelHost<'_, C, A>,
    entry: Entry,
) -> StepResult {
    let (state, slot) = (host.state(), host.slot());
    let begin_step = || {
        state.agenda.advance_to(entry.time);
        state.count_step(slot)
    };
    let next = match Event::of_trigger(&entry, slot) {
        Event::Timer(_, trigger)
            if const { ModelHost::<C, A>::HAS_TIMERS } && host.take_entry(&entry) =>
        {
            begin_step()?;
            engine::fire_timer(host, trigger)?
        }
        Event::Timer(..) => {
            host.pass_over(entry.time);
            return Ok(());
        }
        Event::Deliver(_, key) => {
            begin_step()?;
            let Some(message) = host.receive(key).map(A::from_mail) else { return Ok(()) };
            match engine::offer::<_, true>(host, &message) {
                Offer::Taken(handler) => engine::handle::<_, true>(host, handler, message)?,
                Offer::Ignored => return Ok(()),
                Offer::Unwanted => return host.out_of_line(|host| keep(host, message)),
            }
        }
        _ if const { ModelHost::<C, A>::SHAPE.has(TriggerKind::Signal) } => {
            begin_step()?;
            host.lower(flags::ADDRESSED);
            let signal = state.signals.borrow().broadcast().0.signal;
            host.out_of_line(|host| engine::receive_signal(host, signal))?
        }
        _ => return Ok(()),
    };
    engine::finish(host, next)?;
    host.end_event()
}

#[inline(never)]
fn keep<C: Chart + RunsOn<A>, A: Agent>(
    host: &mut ModelHost<'_, C, A>,
    message: A::Input<'_>,
) -> StepResult {
    match engine::keep(host, message) {
        Ok(true) => extensions::note_mail(host.state(), host.slot()),
        Ok(false) => {}
        Err(_) => return Err(host.fail(StateId::ROOT, ErrorKind::MailboxFull)),
    }
    host.end_step();
    Ok(())
}
