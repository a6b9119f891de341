//! Makes random charts that the macro accepts.

use crate::blueprint::*;
use crate::draws::Draws;
use crate::mind::{MOODS, SIGNALS, TOPICS};
use crate::unrolling;

/// The engine is specialised to what a chart uses, so each chart leaves some features out.
struct Generator {
    draws: Draws,
    chart: Blueprint,
    has_regions: bool,
    has_history: bool,
    has_entry_requests: bool,
    /// For each kind of item, the percentage of states that have one.
    shares: [usize; 9],
    /// The states that seize, each with the substate that its grant leads to, if any.
    grants: Vec<(usize, Option<usize>)>,
}

pub fn generate(number: u64) -> Blueprint {
    let mut draws = Draws::new(number);
    let is_small = number % 8 >= 3;
    let shares =
        [(60, 80), (50, 80), (70, 80), (25, 80), (35, 80), (40, 80), (70, 80), (40, 45), (60, 45)];
    let mut generator = Generator {
        has_regions: !is_small && draws.percent(85),
        has_history: draws.percent(70),
        has_entry_requests: draws.percent(70),
        shares: shares
            .map(|(of_states, of_charts)| of_states * usize::from(draws.percent(of_charts))),
        grants: Vec::new(),
        chart: Blueprint { states: Vec::new() },
        draws,
    };
    let size = generator.draws.one_of(if is_small { &[3, 4, 5, 6] } else { &[5, 7, 10, 15] });
    generator.add_state(None, size);
    generator.chart.states[ROOT].name = format!("Chart{number}");
    generator.choose_grants();
    generator.choose_start();
    for state in 0..generator.chart.states.len() {
        generator.chart.states[state].items = generator.items(state);
    }
    let is_rich = number.is_multiple_of(2);
    if is_rich {
        generator.add_outcomes();
        generator.add_awaits();
        generator.choose_part();
    }
    if is_small && !is_rich {
        unrolling::trim(&mut generator.chart, &mut generator.draws);
    }
    generator.mark_resumes();
    if is_rich {
        generator.add_data();
    }
    generator.chart
}

impl Generator {
    /// Adds a state with this many states below it.
    fn add_state(&mut self, parent: Option<usize>, mut below: usize) {
        let state = self.chart.states.len();
        let kind = match parent {
            Some(_) if below >= 2 && self.has_regions && self.draws.percent(45) => Kind::Parallel,
            Some(parent) if below == 0 && self.may_hold_final(parent) => Kind::Final,
            _ => Kind::Plain,
        };
        self.chart.states.push(State {
            name: format!("S{state}"),
            kind,
            parent,
            initial: None,
            items: Vec::new(),
            data: None,
            uses_part: false,
        });
        let mut kept_for_a_sibling = usize::from(below >= 2);
        while below > 0 {
            let size = 1 + self.draws.below(below - kept_for_a_sibling);
            self.add_state(Some(state), size - 1);
            (below, kept_for_a_sibling) = (below - size, 0);
        }
        let mut initials = self.chart.children(state);
        initials.retain(|&child| self.chart.states[child].kind != Kind::Final);
        if kind == Kind::Plain && !initials.is_empty() {
            self.chart.states[state].initial = Some(self.draws.one_of(&initials));
        }
    }

    /// Never as the first substate, so that there is one to be the `initial`.
    fn may_hold_final(&mut self, parent: usize) -> bool {
        let is_plain = |state: usize| self.chart.states[state].kind == Kind::Plain;
        !self.chart.children(parent).is_empty()
            && self.chart.chain(parent).all(is_plain)
            && self.draws.percent(15)
    }

    fn any_state(&mut self) -> usize {
        1 + self.draws.below(self.chart.states.len() - 1)
    }

    /// No two of the states can be active together, so that nothing deadlocks.
    fn choose_grants(&mut self) {
        let [.., share] = self.shares;
        for state in 1..self.chart.states.len() {
            let chart = &self.chart;
            let overlaps = |&(other, _): &(usize, _)| {
                chart.contains(other, state) || chart.are_orthogonal(other, state)
            };
            let State { kind, initial, .. } = chart.states[state];
            if kind != Kind::Final && !self.grants.iter().any(overlaps) && self.draws.percent(share)
            {
                let mut substates = chart.children(state).into_iter();
                let working = substates.rfind(|&it| initial.is_some_and(|initial| initial != it));
                self.grants.push((state, working));
            }
        }
    }

    /// Whether a transition could enter a grant's target from outside it.
    fn bypasses_a_grant(&self, from: usize, Target { state, way }: Target) -> bool {
        let recalls = matches!(way, Way::History | Way::DeepHistory);
        self.grants.iter().filter_map(|grant| grant.1).any(|working| {
            match self.chart.contains(working, state) {
                true => !self.chart.contains(working, from),
                false => recalls && self.chart.contains(state, working),
            }
        })
    }

    fn choose_start(&mut self) {
        let start = self.any_state();
        if self.chart.states[start].kind != Kind::Final
            && !self.bypasses_a_grant(ROOT, Target { state: start, way: Way::Plain })
            && self.draws.percent(30)
        {
            self.chart.states[ROOT].initial = Some(start);
        }
    }

    fn items(&mut self, state: usize) -> Vec<Item> {
        let [entry, exit, timeout, every, signal, condition, message, rate, _] = self.shares;
        let mut items = Vec::new();
        let mut add = |this: &mut Self, share, make: fn(&mut Self) -> Trigger| {
            if this.draws.percent(share) {
                let trigger = make(this);
                let reaction = this.reaction(state, trigger);
                items.insert(this.draws.below(items.len() + 1), Item { trigger, reaction });
            }
        };
        if state != ROOT {
            add(self, entry, |_| Trigger::Entry);
            add(self, entry / 5, |_| Trigger::Entry);
        }
        if self.chart.states[state].kind == Kind::Final {
            return items;
        }
        for rarity in [1, 2] {
            add(self, message / rarity, Self::message);
            add(self, signal / rarity, |this| {
                Trigger::Signal(this.literal(|draws| draws.below(SIGNALS)))
            });
        }
        if state == ROOT {
            add(self, 70, |_| Trigger::Completion);
            items.push(self.catch_all());
            return items;
        }
        for rarity in [1, 4] {
            add(self, exit / rarity, |_| Trigger::Exit);
            add(self, every / rarity, |this| {
                Trigger::Every(this.literal(|draws| draws.eighths(1)))
            });
        }
        add(self, condition, |this| Trigger::Condition(this.test()));
        for rarity in [1, 4] {
            add(self, rate / rarity, |this| {
                let test = this.draws.percent(75).then(|| this.test());
                Trigger::Rate(this.draws.one_of(&[0.5, 2.0, 4.0]), test)
            });
        }
        add(self, 100 * usize::from(self.grants.iter().any(|it| it.0 == state)), |_| {
            Trigger::Seize
        });
        add(self, timeout, |this| Trigger::Timeout {
            delay: this.literal(|draws| draws.eighths(1)),
            resumes: false,
        });
        items
    }

    fn literal<T>(&mut self, value: impl FnOnce(&mut Draws) -> T) -> Option<T> {
        self.draws.percent(50).then(|| value(&mut self.draws))
    }

    fn catch_all(&mut self) -> Item {
        let (topic, guard) = (None, None);
        Item {
            trigger: Trigger::Message(Filter { topic, guard }),
            reaction: match self.draws.percent(75) {
                true => Reaction::Defer,
                false => Reaction::Ignore,
            },
        }
    }

    fn message(&mut self) -> Trigger {
        let (mood, state) = (self.draws.below(MOODS), self.any_state());
        let guards = [Test::SerialIsEven, Test::Mood(mood), Test::IsIn(state)];
        Trigger::Message(Filter {
            topic: self.draws.percent(85).then(|| self.draws.below(TOPICS)),
            guard: self.draws.percent(40).then(|| self.draws.one_of(&guards)),
        })
    }

    fn test(&mut self) -> Test {
        let (mood, state) = (self.draws.below(MOODS), self.any_state());
        self.draws.one_of(&[
            Test::Mood(mood),
            Test::IsIn(state),
            Test::Level(mood),
            Test::LevelIsMood,
            Test::PeerMood(mood),
            Test::PeerIsIn(state),
            Test::AnotherHasMood(mood),
            Test::OddCount(state),
        ])
    }

    fn reaction(&mut self, state: usize, trigger: Trigger) -> Reaction {
        let (targets, roll) = match trigger {
            Trigger::Completion => return Reaction::Block(Vec::new()),
            Trigger::Seize => {
                let working = self.grants.iter().find(|it| it.0 == state).and_then(|it| it.1);
                return match working.map(|state| Target { state, way: Way::Plain }) {
                    Some(target) if self.draws.percent(60) => Reaction::Go(target),
                    target => Reaction::Block(Vec::from_iter(target)),
                };
            }
            // Only a block records that it has run, which the interpreter has to be told.
            Trigger::Rate(..) | Trigger::Done(_) => (self.draws.below(3), None),
            Trigger::Entry | Trigger::Exit => {
                let requests = self.has_entry_requests && self.draws.percent(35);
                (usize::from(requests), None)
            }
            _ => (self.draws.below(3), Some(self.draws.below(10))),
        };
        match (trigger, roll) {
            (Trigger::Message(_), Some(0 | 1)) => Reaction::Defer,
            (Trigger::Message(_), Some(2)) => Reaction::Ignore,
            (_, Some(8..)) => Reaction::Go(self.target(state, trigger)),
            _ => Reaction::Block((0..targets).map(|_| self.target(state, trigger)).collect()),
        }
    }

    fn target(&mut self, from: usize, trigger: Trigger) -> Target {
        use Way::*;
        // An exit block has left its state by the time that its request is performed.
        let source = if trigger == Trigger::Exit { ROOT } else { from };
        loop {
            let state = self.any_state();
            let way = (self.draws).one_of(&[Plain, Plain, Plain, Reenter, History, DeepHistory]);
            let (chart, is_leaf) = (&self.chart, |state| self.chart.children(state).is_empty());
            let is_allowed = match way {
                Plain => state != from && !(is_leaf(from) && chart.descent(state).contains(&from)),
                Reenter => true,
                _ => self.has_history && !is_leaf(state) && !chart.contains(state, from),
            };
            // Most requests stay nearby, or regions would seldom last long enough to interact.
            let is_near = chart.contains(chart.states[from].parent.unwrap_or(ROOT), state);
            if is_allowed
                && !self.bypasses_a_grant(source, Target { state, way })
                && !chart.are_orthogonal(from, state)
                && (is_near || self.draws.percent(40))
            {
                return Target { state, way };
            }
        }
    }

    fn add_item(&mut self, state: usize, trigger: Trigger) {
        let reaction = self.reaction(state, trigger);
        self.chart.states[state].items.push(Item { trigger, reaction });
    }

    /// Every region with outcomes handles them all, so that any join is legal.
    fn add_outcomes(&mut self) {
        let mut can_finish = vec![false; self.chart.states.len()];
        for state in (1..self.chart.states.len()).rev() {
            let children = self.chart.children(state);
            if self.chart.states[state].kind == Kind::Parallel {
                can_finish[state] = children.iter().all(|&it| can_finish[it]);
            } else {
                let mut outcomes = children;
                outcomes.retain(|&it| {
                    let is_leaf = self.chart.children(it).is_empty();
                    is_leaf && self.chart.states[it].kind == Kind::Plain && self.draws.percent(70)
                });
                outcomes.iter().for_each(|&it| self.chart.states[it].kind = Kind::Done);
                if let [first, _, ..] = outcomes[..] {
                    self.add_item(state, Trigger::Done(Some(first)));
                }
                can_finish[state] = !outcomes.is_empty();
            }
            if can_finish[state] {
                self.add_item(state, Trigger::Done(None));
            }
        }
    }

    /// Only to charts that a machine cannot run anyway.
    fn add_awaits(&mut self) {
        for state in 1..self.chart.states.len() {
            let has_room = !self.grants.is_empty() && self.chart.states[state].kind != Kind::Final;
            if has_room && self.draws.percent(50) {
                self.add_item(state, Trigger::Await);
            }
        }
    }

    /// Takes out of one composite all that names a state outside it.
    fn choose_part(&mut self) {
        let user = self.any_state();
        if self.chart.states[user].initial.is_none() {
            return;
        }
        let inside =
            (user + 1..self.chart.states.len()).filter(|&it| self.chart.contains(user, it));
        let inside: Vec<_> = inside.collect();
        self.chart.states[user].uses_part = true;
        for &state in &inside {
            self.chart.states[state].name = format!("S{user}.S{state}");
            for Item { trigger, reaction } in &mut self.chart.states[state].items {
                if let Trigger::Condition(test)
                | Trigger::Rate(_, Some(test))
                | Trigger::Message(Filter { guard: Some(test), .. }) = trigger
                    && matches!(test, Test::IsIn(other) if !inside.contains(other))
                {
                    *test = Test::Mood(0);
                }
                let mut targets = reaction.targets().to_vec();
                if targets.extract_if(.., |it| !inside.contains(&it.state)).count() > 0 {
                    *reaction = Reaction::Block(targets);
                }
            }
        }
    }

    /// A state gets a parameter if every way into it can give one.
    fn add_data(&mut self) {
        for state in 1..self.chart.states.len() {
            if !self.draws.percent(70) {
                continue;
            }
            self.chart.states[state].data = Some(Data::Parameter);
            let chart = &self.chart;
            let start = chart.states[ROOT].initial.unwrap();
            let is_legal = |(from, item): (usize, &Item)| {
                item.reaction
                    .targets()
                    .iter()
                    .all(|&it| chart.arguments(from, item.trigger, it).is_some())
            };
            if chart.states[chart.states[state].parent.unwrap()].kind == Kind::Parallel
                || chart.contains(state, start) && chart.states[start].parent != Some(ROOT)
                || !chart.items().all(is_legal)
            {
                self.chart.states[state].data = Some(Data::Let);
            }
        }
    }

    fn mark_resumes(&mut self) {
        for state in 0..self.chart.states.len() {
            let is_restorable = self.chart.is_restorable(state);
            for item in &mut self.chart.states[state].items {
                if let Trigger::Timeout { resumes, .. } = &mut item.trigger {
                    *resumes = is_restorable && self.draws.percent(70);
                }
            }
        }
    }
}
