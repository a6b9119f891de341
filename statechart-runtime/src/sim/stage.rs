//! Calls the user's code for the engine, the same way in a model and in a machine.

use super::actions::{Expression, Reaction};
use super::{Agent, Chart, Claim, Cx, ErrorKind, View};
use crate::chart::{
    Blocks, Control, Delay, EdgeId, Flow, Layout, Shape, Signal, StateId, Tables, TriggerId,
    TriggerKind,
};

pub(crate) type AgentOf<S> = <<S as Stage>::Chart as Chart>::Agent;
pub(crate) type MessageOf<C> = <<C as Chart>::Agent as Agent>::Message;

/// Lends an agent and a context to code written in `state`, and halts if that code fails.
pub(crate) trait Stage {
    type Chart: Chart;

    fn lend<T>(
        &mut self,
        state: StateId,
        code: impl FnOnce(&mut AgentOf<Self>, Cx<'_, AgentOf<Self>>) -> T,
    ) -> Flow<T>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn act<T>(
        &mut self,
        state: StateId,
        code: impl FnOnce(&mut AgentOf<Self>, &mut Cx<'_, AgentOf<Self>>) -> T,
    ) -> Flow<T> {
        self.lend(
            state,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |agent, mut cx| code(agent, &mut cx),
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read<T>(
        &mut self,
        state: StateId,
        code: impl FnOnce(&AgentOf<Self>, &View<'_, AgentOf<Self>>) -> T,
    ) -> Flow<T> {
        self.lend(state, |agent, cx| code(agent, &cx.into_view(Some(agent))))
    }

    /// Keeps the request of a `seize` for as long as its state is armed.
    fn hold(&mut self, trigger: TriggerId, claim: Claim);

    fn refuse<T>(&mut self, state: StateId, kind: ErrorKind) -> Flow<T>;
}

impl<S: Stage> Tables for S {
    type Lanes = <S::Chart as Chart>::Lanes;
    const LAYOUT: &'static Layout = S::Chart::LAYOUT;
    const SHAPE: &'static Shape = &Shape::of(S::Chart::LAYOUT);
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn expression<S: Stage>(trigger: TriggerId) -> (StateId, &'static Expression<AgentOf<S>>) {
    let state = S::LAYOUT.trigger(trigger).state;
    (state, &S::Chart::ACTIONS.expressions[trigger.index()])
}

impl<S: Stage> Blocks for S {
    type Agent = AgentOf<S>;
    type Message = MessageOf<S::Chart>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn select(
        agent: &Self::Agent,
        state: StateId,
        message: &Self::Message,
        control: &Control<'_>,
    ) -> Option<TriggerId> {
        S::Chart::ACTIONS.selectors[state.index()]?(agent, message, control)
    }

    fn is_ignored_when_stopped(message: &Self::Message) -> bool {
        let is_ignored = S::Chart::ACTIONS.ignored_when_stopped;
        is_ignored.is_some_and(|is_ignored| is_ignored(message))
    }

    #[inline]
    fn duplicate(message: &Self::Message) -> Option<Self::Message> {
        Some(S::Chart::ACTIONS.clone_message?(message))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn react(
        &mut self,
        trigger: TriggerId,
        message: Option<Self::Message>,
        control: &Control<'_>,
    ) -> Flow {
        let row = Self::LAYOUT.trigger(trigger);
        let reaction = &S::Chart::ACTIONS.reactions[trigger.index()];
        if let Reaction::Go = reaction {
            control.request(EdgeId(row.edges.0));
            return Ok(());
        }
        self.act(
            row.state,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |agent, cx| match (reaction, message) {
                (Reaction::Block(block), _) => block(agent, cx, control),
                (Reaction::Handler(handler), Some(message)) => handler(agent, cx, control, message),
                _ => {}
            },
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn delay(&mut self, trigger: TriggerId, control: &Control<'_>) -> Flow<Delay> {
        let (state, Expression::Delay(delay)) = expression::<S>(trigger) else { unreachable!() };
        self.act(
            state,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |agent, cx| delay(agent, cx, control),
        )
    }

    #[inline]
    fn signal(&mut self, trigger: TriggerId, control: &Control<'_>) -> Flow<Signal> {
        let (state, Expression::Signal(signal)) = expression::<S>(trigger) else { unreachable!() };
        self.act(state, |agent, cx| signal(agent, cx, control))
    }

    #[inline]
    fn holds(&mut self, trigger: TriggerId, control: &Control<'_>) -> Flow<bool> {
        let (state, Expression::Condition(condition)) = expression::<S>(trigger) else {
            unreachable!()
        };
        self.read(state, |agent, view| condition(agent, view, control))
    }

    #[inline]
    fn rate(&mut self, trigger: TriggerId, control: &Control<'_>) -> Flow<f64> {
        let (state, Expression::Rate(rate)) = expression::<S>(trigger) else { unreachable!() };
        let rate = self.read(state, |agent, view| rate(agent, view, control))?;
        if (0.0..f64::INFINITY).contains(&rate) {
            Ok(rate)
        } else {
            self.refuse(state, ErrorKind::BadRate(rate))
        }
    }

    fn claim(&mut self, trigger: TriggerId, control: &Control<'_>) -> Flow {
        let (state, Expression::Claim(claim)) = expression::<S>(trigger) else { unreachable!() };
        let claim = self.act(state, |agent, cx| claim(agent, cx, control))?;
        self.hold(trigger, claim);
        Ok(())
    }

    fn complete(&mut self, state: StateId, control: &Control<'_>) -> Flow {
        match S::Chart::ACTIONS.completion {
            Some(block) => self.act(state, |agent, cx| block(agent, cx, control, state)),
            None => Ok(()),
        }
    }
}

/// Refuses a negative or NaN delay, and for an `every` also zero.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn check_delay(delay: f64, kind: TriggerKind) -> Result<f64, ErrorKind> {
    match kind {
        TriggerKind::Every if delay > 0.0 => Ok(delay),
        TriggerKind::Every => Err(ErrorKind::BadPeriod(delay)),
        _ if delay >= 0.0 => Ok(delay),
        _ => Err(ErrorKind::BadDelay(delay)),
    }
}
