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
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Plain,
    Parallel,
    Final,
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

    pub fn seizes(&self) -> bool {
        self.items().any(|(_, item)| item.trigger == Trigger::Seize)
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
