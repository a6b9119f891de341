//! Gives each name in a chart's code the full name of its state, such as `Pay.Trying`.

use std::collections::BTreeSet;

use crate::syntax::{Argument, Chart, Code, Name, Origin, ROOT, Reaction, Scope, Target};

pub fn qualify(chart: &mut Chart) {
    let names: Vec<_> = chart.states.iter().map(|it| it.name.clone()).collect();
    let scopes =
        Scopes { declared: names[1..].iter().map(|it| it.text.as_str()).collect(), names: &names };
    for (id, state) in chart.states.iter_mut().enumerate() {
        for initial in &mut state.initials {
            scopes.name(&mut initial.name, initial.scope);
            initial.arguments.iter_mut().for_each(|it| scopes.code(it, initial.scope));
        }
        for field in &mut state.fields {
            match &mut field.origin {
                Origin::Parameter => {}
                Origin::Let(code) => scopes.code(code, field.scope),
                Origin::PartArgument(code, scope) => scopes.code(code, *scope),
            }
        }
        for trigger in &mut state.triggers {
            let scope = trigger.scope;
            match &mut trigger.argument {
                Argument::None => {}
                Argument::Expression(code) => scopes.code(code, scope),
                Argument::Future(future) => scopes.code(&mut future.code, scope),
                Argument::Filter(it) => it.guard.iter_mut().for_each(|it| scopes.code(it, scope)),
                // A state that uses a part names the part's outcomes as its own.
                Argument::Outcome(name) if scopes.is_declared(&name.within(&names[id])) => {
                    scopes.name(name, id);
                }
                Argument::Outcome(name) => scopes.name(name, scope),
            }
            match &mut trigger.reaction {
                Reaction::None => {}
                Reaction::Go(target) => scopes.target(target, scope),
                Reaction::Block(code) => scopes.code(code, scope),
            }
        }
    }
}

struct Scopes<'a> {
    names: &'a [Name],
    declared: BTreeSet<&'a str>,
}

impl Scopes<'_> {
    fn is_declared(&self, name: &Name) -> bool {
        self.declared.contains(name.text.as_str())
    }

    fn name(&self, name: &mut Name, scope: Scope) {
        if scope != ROOT {
            *name = name.within(&self.names[scope]);
        }
    }

    fn code(&self, code: &mut Code, scope: Scope) {
        code.tested.iter_mut().for_each(|it| self.name(it, scope));
        code.targets.iter_mut().for_each(|it| self.target(it, scope));
    }

    /// Each step of `Pay.Outer(1).Inner` is looked for first beside or inside the one before it.
    fn target(&self, target: &mut Target, scope: Scope) {
        let is_given = target.given.last().is_some_and(|it| it.state.text == target.name.text);
        let steps = target.given.iter_mut().map(|it| &mut it.state);
        let mut last: Option<Name> = None;
        for step in steps.chain((!is_given).then_some(&mut target.name)) {
            let inside = last.as_ref().map(|it| step.within(it));
            let beside = last.as_ref().and_then(|it| {
                let user = it.text.rsplit_once('.')?.0;
                Some(step.within(self.names.iter().find(|it| it.text == user)?))
            });
            match inside.into_iter().chain(beside).find(|it| self.is_declared(it)) {
                Some(found) => *step = found,
                None => self.name(step, scope),
            }
            last = Some(step.clone());
        }
        target.name = last.unwrap_or(target.name.clone());
    }
}
