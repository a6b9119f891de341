//! What is known of a chart at compile time, and how much of the engine is unrolled for it.
//!
//! There are three degrees, and a debug build always takes the last:
//!
//! 1. A small chart without regions gets straight-line code for each whole transition.
//! 2. A larger one gets code for each state and trigger, and walks from state to state.
//! 3. A very large one is driven by its tables alone.

use statechart_macros::inlined;

use crate::chart::{EdgeId, Layout, Rows, State, StateId, StateKind, TriggerKind};

/// The program is being optimised for size.
pub(crate) const SMALL_CODE: bool = cfg!(optimize_for_size);

const MOST_CASES: usize = 128;
const MOST_ARMS: usize = 512;
const MOST_INLINED: usize = 128;
const MOST_REPEATS: usize = 8;
const SHARES: usize = 16;
/// These bound the code that the compiler has to simplify, in the first and second degrees.
const MOST_CODE_FOR_TRANSITIONS: usize = if SMALL_CODE { 200 } else { 400 };
const MOST_CODE_FOR_STATES: usize = 1000;

// What a `const_dispatch` or an `unroll` ranges over.
pub(crate) const STATES: usize = 0;
pub(crate) const TRIGGERS: usize = 1;
/// Each edge together with each state that it can be taken from.
pub(crate) const CASES: usize = 2;
/// The states that a transition exits and enters, where there are no `CASES` to tell.
pub(crate) const STEPS: usize = 3;
/// The levels above a state that is known.
pub(crate) const LEVELS: usize = 4;
/// The levels that a known transition passes through.
pub(crate) const ROUTE: usize = 5;
pub(crate) const BLOCKS: usize = 6;
pub(crate) const ARMED: usize = 7;
pub(crate) const LANES: usize = 8;

/// Facts about a whole chart, with which unused features compile to nothing.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub has_regions: bool,
    pub has_history: bool,
    pub has_final: bool,
    pub has_guards: bool,
    pub has_rounds: bool,
    /// Some condition or rate reads its own agent's data or states.
    pub has_own_watches: bool,
    /// Some entry or exit block, or some region, can make a request during a transition.
    pub may_redirect: bool,
    /// Some code may stop or despawn its own agent.
    pub may_leave: bool,
    /// Some `every` has a target.
    may_leave_every: bool,
    /// Otherwise there is one copy of them, which takes half as long to compile.
    pub inlines_handlers: bool,
    /// One copy of the code that starts a timer serves all states, which saves compile time. Firmware
    /// does without, since that copy could not leave out floating point.
    pub shares_timer_code: bool,
    /// It rests in so few states that they all have some of the `shares`.
    pub halves_leaves: bool,
    /// Those states in order, each repeated about as often, so that halving these is even.
    pub shares: [u16; SHARES],
    kinds: u16,
    /// For each thing that is ranged over, how many there are at most, if it is unrolled.
    bounds: [Option<usize>; 9],
    /// For each edge, its first case and the state that this is for.
    first_cases: [(u8, u8); MOST_CASES],
    is_from_leaf: [bool; MOST_CASES],
    case_edges: [u8; MOST_CASES],
}

const fn larger(one: usize, other: usize) -> usize {
    if one > other { one } else { other }
}

const fn if_few(repeats: usize) -> Option<usize> {
    if repeats <= MOST_REPEATS { Some(repeats) } else { None }
}

/// Whether a descent can end at a state: a leaf, or one whose entry blocks can ask for a transition.
#[inlined]
pub(super) const fn may_rest_in(layout: &Layout, id: usize) -> bool {
    let State { end, entries: Rows(first, after), .. } = layout.states[id];
    end.index() == id + 1
        || first < after
            && layout.triggers[first as usize].edges.0 < layout.triggers[after as usize - 1].edges.1
}

impl Shape {
    /// For a host that runs often enough to be worth unrolling.
    pub const fn unrolled(layout: &Layout) -> Self {
        let mut shape = Self::plain(layout);
        if larger(layout.states.len(), layout.triggers.len()) <= MOST_ARMS
            && !cfg!(debug_assertions)
        {
            shape.choose_degree(layout);
        }
        shape
    }

    /// For a host that is driven by the tables.
    pub const fn plain(layout: &Layout) -> Self {
        let mut shape = Self {
            has_regions: layout.needs.lanes > 1,
            has_history: layout.needs.history > 0,
            has_final: false,
            has_guards: false,
            has_rounds: false,
            has_own_watches: false,
            may_redirect: layout.needs.lanes > 1,
            may_leave: false,
            may_leave_every: false,
            inlines_handlers: false,
            shares_timer_code: false,
            halves_leaves: false,
            shares: [0; SHARES],
            kinds: 0,
            bounds: [None; 9],
            first_cases: [(0, 0); MOST_CASES],
            is_from_leaf: [false; MOST_CASES],
            case_edges: [0; MOST_CASES],
        };
        let mut rest = layout.triggers;
        while let [trigger, tail @ ..] = rest {
            shape.kinds |= 1 << trigger.kind as u16;
            shape.has_guards |= trigger.is_guarded;
            shape.has_rounds |= trigger.is_shuffled;
            shape.has_own_watches |=
                !trigger.is_guarded && (trigger.reads_self || trigger.reads_states);
            shape.may_leave |= trigger.block.may_leave || trigger.expression.may_leave;
            let has_targets = trigger.edges.len() > 0;
            shape.may_redirect |=
                has_targets && matches!(trigger.kind, TriggerKind::Entry | TriggerKind::Exit);
            shape.may_leave_every |= has_targets && matches!(trigger.kind, TriggerKind::Every);
            rest = tail;
        }
        let mut rest = layout.owners;
        while let [owner, tail @ ..] = rest {
            shape.may_leave |= matches!(owner, Some(owner) if owner.site.may_leave);
            rest = tail;
        }
        let [_completion, before, after] = layout.hooks;
        shape.may_leave |= matches!(before, Some(site) if site.may_leave)
            || matches!(after, Some(site) if site.may_leave);
        let mut rest = layout.states;
        while let [state, tail @ ..] = rest {
            shape.has_final |= matches!(state.kind, StateKind::Final);
            rest = tail;
        }
        shape
    }

    const fn choose_degree(&mut self, layout: &Layout) {
        let (mut levels, mut blocks, mut armed, mut rest) = (0, 0, 0, layout.states);
        while let [state, tail @ ..] = rest {
            levels = larger(levels, state.path.len());
            blocks = larger(blocks, larger(state.entries.len(), state.exits.len()));
            armed = larger(armed, state.armed.len());
            rest = tail;
        }
        let (states, triggers) = (layout.states.len(), layout.triggers.len());
        let code_for_one = (1 + blocks + 2 * armed) * (2 + self.features(layout)) / 2;
        if let Some(cases) = self.number_cases(layout)
            && cases * levels * code_for_one <= MOST_CODE_FOR_TRANSITIONS
            && larger(levels, larger(blocks, armed)) <= MOST_REPEATS
        {
            (self.bounds[CASES], self.bounds[ROUTE]) = (Some(cases), Some(levels));
        } else if states * code_for_one + triggers <= MOST_CODE_FOR_STATES {
            self.bounds[STEPS] = Some(states);
            self.shares_timer_code = cfg!(feature = "std") && !SMALL_CODE;
        } else {
            return;
        }
        (self.bounds[STATES], self.bounds[TRIGGERS]) = (Some(states), Some(triggers));
        self.share_among_leaves(layout);
        self.inlines_handlers = triggers <= MOST_INLINED && !self.has_regions;
        self.bounds[LANES] = if self.has_regions { None } else { Some(1) };
        self.bounds[LEVELS] = if_few(levels);
        (self.bounds[BLOCKS], self.bounds[ARMED]) = (if_few(blocks), if_few(armed));
    }

    const fn share_among_leaves(&mut self, layout: &Layout) {
        let (mut leaves, mut count, mut id) = ([0; SHARES], 0, 0);
        while id < layout.states.len() {
            if may_rest_in(layout, id) {
                if count == SHARES {
                    return;
                }
                leaves[count] = id as u16;
                count += 1;
            }
            id += 1;
        }
        let mut share = 0;
        while share < SHARES {
            self.shares[share] = leaves[share * count / SHARES];
            share += 1;
        }
        self.halves_leaves = true;
    }

    /// Each adds about half to the code that every copy of the engine has before it is simplified,
    /// and the compiler's time grows with the square of that.
    const fn features(&self, layout: &Layout) -> usize {
        use TriggerKind::{Await, Done, Every, Seize, Signal};
        self.has(Signal) as usize
            + self.has(Seize) as usize
            + self.has(Await) as usize
            + self.has(Every) as usize
            + self.has(Done) as usize
            + self.has_watches() as usize
            + self.has_history as usize
            + self.may_redirect as usize
            + !layout.owners.is_empty() as usize
    }

    /// Gives the number of [`CASES`], unless there are too many.
    const fn number_cases(&mut self, layout: &Layout) -> Option<usize> {
        if self.has_regions || layout.states.len() > MOST_CASES {
            return None;
        }
        let (mut edge, mut cases) = (0, 0);
        while edge < layout.edges.len() {
            let scope = layout.scope_of(&layout.edges[edge]);
            let end = cases + layout.state(scope).end.index() - scope.index();
            if end > MOST_CASES {
                return None;
            }
            self.first_cases[edge] = (cases as u8, scope.0 as u8);
            self.is_from_leaf[edge] = end == cases + 1;
            while cases < end {
                self.case_edges[cases] = edge as u8;
                cases += 1;
            }
            edge += 1;
        }
        Some(cases)
    }

    pub const fn unrolls(&self, over: usize) -> bool {
        self.bounds[over].is_some()
    }

    #[cfg(not(debug_assertions))]
    pub const fn is_within(&self, over: usize, value: usize) -> bool {
        matches!(self.bounds[over], Some(bound) if value < bound)
    }

    /// For an edge from a leaf, this needs no `leaf`, and so can be a constant.
    #[inlined]
    pub fn case_of(&self, edge: EdgeId, leaf: StateId) -> u8 {
        let (first, scope) = self.first_cases[edge.index() % MOST_CASES];
        if self.is_from_leaf[edge.index() % MOST_CASES] {
            first
        } else {
            first.wrapping_sub(scope).wrapping_add(leaf.0 as u8)
        }
    }

    #[inlined]
    pub fn edge_and_leaf(&self, case: usize) -> (EdgeId, StateId) {
        let edge = self.case_edges[case % MOST_CASES];
        let (first, scope) = self.first_cases[usize::from(edge) % MOST_CASES];
        let leaf = (case as u8).wrapping_sub(first).wrapping_add(scope);
        (EdgeId(edge.into()), StateId(leaf.into()))
    }

    /// Whether a request can be left pending, and not performed on the spot.
    pub const fn may_queue_requests(&self) -> bool {
        self.may_redirect || self.has(TriggerKind::Signal)
    }

    #[inlined]
    pub const fn may_put_off_arming(&self) -> bool {
        self.may_redirect || self.may_leave_every
    }

    /// Whether the chart has a trigger of this kind.
    #[inlined]
    pub const fn has(&self, kind: TriggerKind) -> bool {
        self.kinds & (1 << kind as u16) != 0
    }

    /// Whether the chart has a condition or a rate.
    pub const fn has_watches(&self) -> bool {
        self.has(TriggerKind::Condition) || self.has(TriggerKind::Rate)
    }
}
