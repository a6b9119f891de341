//! A chart as plain data, from which both its source and its interpretation are made.

/// States are numbered in declaration order, and this is the chart's own level.
pub const ROOT: usize = 0;

pub struct Blueprint {
    pub states: Vec<State>,
}

pub struct State {
    pub name: String,
    pub kind: Kind,
    pub parent: Option<usize>,
    pub initial: Option<usize>,
    pub items: Vec<Item>,
    pub data: Option<Data>,
    /// Its substates are written in a part.
    pub uses_part: bool,
}

/// A state's data is one token.
#[derive(Clone, Copy, PartialEq)]
pub enum Data {
    Let,
    Parameter,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Argument {
    New,
    /// The token of this state.
    Moved(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Plain,
    Parallel,
    Final,
    Done,
}

pub struct Item {
    pub trigger: Trigger,
    pub reaction: Reaction,
}

/// Where a value is `None`, the agent draws it each time that the expression is evaluated.
#[derive(Clone, Copy, PartialEq)]
pub enum Trigger {
    Entry,
    Exit,
    Completion,
    Timeout {
        delay: Option<f64>,
        resumes: bool,
    },
    Every(Option<f64>),
    Signal(Option<usize>),
    Condition(Test),
    /// Zero while its test, if it has one, does not hold.
    Rate(f64, Option<Test>),
    /// The agent draws the units and the priority.
    Seize,
    Message(Filter),
    /// Of a process that holds a token, for a time that the agent draws.
    Await,
    Done(Option<usize>),
}

pub enum Reaction {
    /// `=> target;`
    Go(Target),
    /// A block that does what the agent decides, and may request one of these.
    Block(Vec<Target>),
    Defer,
    Ignore,
}

impl Reaction {
    pub fn targets(&self) -> &[Target] {
        match self {
            Self::Go(target) => std::slice::from_ref(target),
            Self::Block(targets) => targets,
            Self::Defer | Self::Ignore => &[],
        }
    }
}

#[derive(Clone, Copy)]
pub struct Target {
    pub state: usize,
    pub way: Way,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Plain,
    Reenter,
    History,
    DeepHistory,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Filter {
    pub topic: Option<usize>,
    pub guard: Option<Test>,
}

/// A guard, a condition, or what switches a rate on.
#[derive(Clone, Copy, PartialEq)]
pub enum Test {
    SerialIsEven,
    Mood(usize),
    IsIn(usize),
    Level(usize),
    LevelIsMood,
    PeerMood(usize),
    PeerIsIn(usize),
    AnotherHasMood(usize),
    OddCount(usize),
}

impl Blueprint {
    pub fn items(&self) -> impl Iterator<Item = (usize, &Item)> {
        let states = self.states.iter().enumerate();
        states.flat_map(|(id, state)| state.items.iter().map(move |item| (id, item)))
    }

    pub fn has_rates(&self) -> bool {
        self.items().any(|(_, item)| matches!(item.trigger, Trigger::Rate(..)))
    }

    pub fn needs_a_model(&self) -> bool {
        self.items().any(|(_, item)| matches!(item.trigger, Trigger::Seize | Trigger::Await))
    }

    pub fn is_restorable(&self, state: usize) -> bool {
        self.items().flat_map(|(_, item)| item.reaction.targets()).any(|target| match target.way {
            Way::History => self.chain(state).take(2).any(|it| it == target.state),
            Way::DeepHistory => self.contains(target.state, state),
            _ => false,
        })
    }

    /// The state in whose part a state is declared.
    pub fn part_of(&self, state: usize) -> Option<usize> {
        self.chain(state).skip(1).find(|&it| self.states[it].uses_part)
    }

    /// The states whose data the code in a state sees, innermost first.
    pub fn seen_from(&self, state: usize) -> Vec<usize> {
        let in_scope = self.chain(state).filter(|&it| self.part_of(it) == self.part_of(state));
        in_scope.filter(|&it| self.states[it].data.is_some()).collect()
    }

    /// What a target gives to each state, outermost first. `None` if no arguments would be legal.
    pub fn arguments(
        &self,
        from: usize,
        trigger: Trigger,
        Target { state: to, way }: Target,
    ) -> Option<Vec<(usize, Argument)>> {
        let mut owners: Vec<_> = self.chain(to).collect();
        owners.retain(|&it| self.states[it].data == Some(Data::Parameter));
        let (mut given, is_exit) = (Vec::new(), trigger == Trigger::Exit);
        for &owner in owners.iter().rev() {
            let is_restarted = way == Way::Reenter && owner == to;
            if self.contains(owner, from) && !is_exit && !is_restarted {
                continue;
            }
            let may_be_active = is_exit || self.contains(from, owner) && trigger != Trigger::Entry;
            if may_be_active && way != Way::Reenter && (way == Way::Plain || owner != to) {
                return None;
            }
            given.push((owner, Argument::New));
        }
        let is_movable = |&it: &usize| !self.contains(it, to) && !self.is_restorable(it);
        let moved = self.seen_from(from).into_iter().find(is_movable).filter(|_| !is_exit);
        if let (Some(last), Some(owner)) = (given.last_mut(), moved) {
            last.1 = Argument::Moved(owner);
        }
        // A part cannot name the states around it.
        let part = self.part_of(from);
        given.iter().all(|it| part.is_none() || self.part_of(it.0) == part).then_some(given)
    }

    pub fn children(&self, state: usize) -> Vec<usize> {
        let is_child = |&child: &usize| self.states[child].parent == Some(state);
        (0..self.states.len()).filter(is_child).collect()
    }

    /// A state and its ancestors, innermost first.
    pub fn chain(&self, state: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(state), |&state| self.states[state].parent)
    }

    /// Every state contains itself.
    pub fn contains(&self, outer: usize, inner: usize) -> bool {
        self.chain(inner).any(|state| state == outer)
    }

    pub fn are_orthogonal(&self, one: usize, other: usize) -> bool {
        let shared = self.chain(one).find(|&state| self.contains(state, other));
        shared.is_some_and(|shared| {
            shared != one && shared != other && self.states[shared].kind == Kind::Parallel
        })
    }

    /// A state and everything that entering it by `initial`s enters.
    pub fn descent(&self, state: usize) -> Vec<usize> {
        let below = match self.states[state].kind {
            Kind::Parallel => self.children(state),
            _ => Vec::from_iter(self.states[state].initial),
        };
        let below = below.into_iter().flat_map(|next| self.descent(next));
        below.chain([state]).collect()
    }
}
