//! Makes random charts that the macro accepts.

use crate::blueprint::*;
use crate::draws::Draws;
use crate::mind::{MOODS, SIGNALS, TOPICS};

/// The engine is specialised to what a chart uses, so each chart leaves some features out.
struct Generator {
    draws: Draws,
    chart: Blueprint,
    has_regions: bool,
    has_history: bool,
    has_entry_requests: bool,
    /// For each kind of item, the percentage of states that have one.
    shares: [usize; 7],
}

pub fn generate(number: u64) -> Blueprint {
    let mut draws = Draws::new(number);
    let mut generator = Generator {
        has_regions: draws.percent(55),
        has_history: draws.percent(70),
        has_entry_requests: draws.percent(70),
        shares: [60, 50, 70, 25, 35, 40, 70].map(|share| share * usize::from(draws.percent(80))),
        chart: Blueprint { states: Vec::new() },
        draws,
    };
    let size = generator.draws.one_of(&[3, 5, 7, 10, 13, 18]);
    generator.add_state(None, size);
    generator.chart.states[ROOT].name = format!("Chart{number}");
    generator.choose_start();
    for state in 0..generator.chart.states.len() {
        generator.chart.states[state].items = generator.items(state);
    }
    generator.mark_resumes();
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

    fn choose_start(&mut self) {
        let start = self.any_state();
        if self.chart.states[start].kind != Kind::Final && self.draws.percent(30) {
            self.chart.states[ROOT].initial = Some(start);
        }
    }

    fn items(&mut self, state: usize) -> Vec<Item> {
        let [entry, exit, timeout, every, signal, condition, message] = self.shares;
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
        add(self, condition, Self::condition);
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

    fn condition(&mut self) -> Trigger {
        let (mood, state) = (self.draws.below(MOODS), self.any_state());
        Trigger::Condition(self.draws.one_of(&[
            Test::Mood(mood),
            Test::IsIn(state),
            Test::Level(mood),
            Test::LevelIsMood,
            Test::PeerMood(mood),
            Test::PeerIsIn(state),
            Test::AnotherHasMood(mood),
            Test::OddCount(state),
        ]))
    }

    fn reaction(&mut self, state: usize, trigger: Trigger) -> Reaction {
        let (targets, roll) = match trigger {
            Trigger::Completion => return Reaction::Block(Vec::new()),
            Trigger::Entry | Trigger::Exit => {
                let requests = self.has_entry_requests && self.draws.percent(35);
                (usize::from(requests), None)
            }
            _ => (self.draws.below(3), Some(self.draws.below(10))),
        };
        match (trigger, roll) {
            (Trigger::Message(_), Some(0 | 1)) => Reaction::Defer,
            (Trigger::Message(_), Some(2)) => Reaction::Ignore,
            (_, Some(8..)) => Reaction::Go(self.target(state)),
            _ => Reaction::Block((0..targets).map(|_| self.target(state)).collect()),
        }
    }

    fn target(&mut self, from: usize) -> Target {
        use Way::*;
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
                && !chart.are_orthogonal(from, state)
                && (is_near || self.draws.percent(40))
            {
                return Target { state, way };
            }
        }
    }

    fn mark_resumes(&mut self) {
        let items = self.chart.states.iter().flat_map(|state| &state.items);
        let targets = items.flat_map(|item| match &item.reaction {
            Reaction::Go(target) => vec![*target],
            Reaction::Block(targets) => targets.clone(),
            _ => Vec::new(),
        });
        let targets: Vec<_> = targets.collect();
        for state in 0..self.chart.states.len() {
            let is_restorable = targets.iter().any(|target| match target.way {
                Way::History => self.chart.chain(state).take(2).any(|s| s == target.state),
                Way::DeepHistory => self.chart.contains(target.state, state),
                _ => false,
            });
            for item in &mut self.chart.states[state].items {
                if let Trigger::Timeout { resumes, .. } = &mut item.trigger {
                    *resumes = is_restorable && self.draws.percent(70);
                }
            }
        }
    }
}
