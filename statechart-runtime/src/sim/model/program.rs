//! The engine, compiled for one chart, as entry points that a model calls without knowing it.

use core::any::TypeId;

use super::Sim;
use super::actor::{Actor, step};
use super::streak::{run_streak, start_streak};
use crate::chart::{Blocks, Flow, Layout, Signal, Tables, TriggerId, TriggerKind, engine};
use crate::sim::Chart;
use crate::sim::agent::Who;
use crate::sim::calendar::Entry;

type Step<Input, Output = ()> = fn(&mut Sim, Who, Input) -> Flow<Output>;

pub(crate) struct Program {
    pub id: TypeId,
    pub layout: &'static Layout,
    /// Starts this agent, and as many of those after it below this index as it can.
    /// Gives the index of the first that it has not started.
    pub start: Step<u32, u32>,
    pub stop: Step<()>,
    pub wind_up: Step<()>,
    pub settle: Step<()>,
    pub run_streak: Step<Entry, Option<Entry>>,
    pub receive_signal: Step<Signal>,
    pub fire_condition: Step<TriggerId>,
    /// The value of a rate, or for a condition 1 if it holds and 0 if not.
    pub evaluate: Step<TriggerId, f64>,
}

/// Stands in for an entry point that the chart gives no cause to call, to save compile time.
fn absent<Input, Output>(_: &mut Sim, _: Who, _: Input) -> Flow<Output> {
    unreachable!("the chart has no such trigger")
}

impl Program {
    pub const fn of<C: Chart>() -> Self {
        let shape = Actor::<C>::SHAPE;
        Self {
            id: TypeId::of::<C>(),
            layout: C::LAYOUT,
            start: start_streak::<C>,
            stop: |sim, who, ()| {
                step::<C>(sim, who, |actor| {
                    engine::stop(actor);
                    Ok(())
                })
            },
            wind_up: |sim, who, ()| step::<C>(sim, who, |actor| engine::wind_up(actor)),
            settle: |sim, who, ()| step::<C>(sim, who, |actor| engine::settle(actor)),
            run_streak: run_streak::<C>,
            receive_signal: if shape.has(TriggerKind::Signal) {
                receive_signal::<C>
            } else {
                absent
            },
            fire_condition: if shape.has(TriggerKind::Condition) {
                fire_condition::<C>
            } else {
                absent
            },
            evaluate: if shape.has_watches() { evaluate::<C> } else { absent },
        }
    }
}

fn receive_signal<C: Chart>(sim: &mut Sim, who: Who, signal: Signal) -> Flow {
    step::<C>(sim, who, |actor| engine::receive_signal(actor, signal))
}

fn fire_condition<C: Chart>(sim: &mut Sim, who: Who, trigger: TriggerId) -> Flow {
    step::<C>(sim, who, |actor| engine::fire_condition(actor, trigger))
}

fn evaluate<C: Chart>(sim: &mut Sim, who: Who, trigger: TriggerId) -> Flow<f64> {
    let actor = &mut Actor::<C>::new(sim, who);
    engine::with_control(actor, |actor, control| {
        if C::LAYOUT.trigger(trigger).kind == TriggerKind::Rate {
            actor.rate(trigger, control)
        } else {
            actor.holds(trigger, control).map(f64::from)
        }
    })
}
