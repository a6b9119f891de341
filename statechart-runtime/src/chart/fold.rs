//! Lets the compiler turn the engine and one chart's tables into straight-line code.
//!
//! [`fold`] calls a closure with a constant in place of a value, and [`unroll`] repeats one in place
//! of a loop. Once inlined, every table lookup is a constant and every action a direct call. For a
//! large chart, and in a debug build, they are a plain call and a plain loop.
//!
//! Folds must never nest, since compile time would then grow with the product of their arms.

use super::{EdgeId, Flow, Host, Layout, StateId, Tables, TriggerKind};

const MOST_ARMS: usize = 128;
const MOST_REPEATS: usize = 8;
/// Bounds the code that the compiler has to simplify for one chart's transitions.
const MOST_CODE: usize = 400;

// What a `fold` or an `unroll` ranges over, as positions in `Shape::bounds`.
pub(super) const STATES: usize = 0;
pub(super) const TRIGGERS: usize = 1;
/// Each edge together with each state that it can be taken from.
pub(super) const CASES: usize = 2;
pub(super) const LEVELS: usize = 3;
pub(super) const BLOCKS: usize = 4;
pub(super) const ARMED: usize = 5;

/// Facts about a whole chart, with which unused features compile to nothing.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub has_regions: bool,
    pub has_history: bool,
    pub has_personal_watches: bool,
    kinds: u16,
    pub(super) folds: bool,
    bounds: [usize; 6],
    /// For each edge, its first case and how many it has.
    edge_cases: [(u8, u8); MOST_ARMS],
    /// For each edge, what to add to a tip to get its case, modulo 256.
    case_offsets: [u8; MOST_ARMS],
    case_edges: [u8; MOST_ARMS],
}

impl Shape {
    pub const fn of(layout: &Layout) -> Self {
        let (states, triggers, edges) = (layout.states, layout.triggers, layout.edges);
        let mut shape = Self {
            has_regions: layout.needs.lanes > 1,
            has_history: layout.needs.memory > 0,
            has_personal_watches: false,
            kinds: 0,
            folds: false,

            bounds: [states.len(), triggers.len(), 0, 0, 0, 0],
            edge_cases: [(0, 0); MOST_ARMS],
            case_offsets: [0; MOST_ARMS],
            case_edges: [0; MOST_ARMS],
        };
        let mut rest = triggers;
        while let [trigger, tail @ ..] = rest {
            shape.kinds |= 1 << trigger.kind as u16;
            shape.has_personal_watches |= trigger.personal;
            rest = tail;
        }
        let small = states.len() <= MOST_ARMS && triggers.len() <= MOST_ARMS;
        if small && edges.len() <= MOST_ARMS && !shape.has_regions && !cfg!(debug_assertions) {
            shape.consider_folding(layout);
        }
        shape
    }

    const fn consider_folding(&mut self, layout: &Layout) {
        const fn larger(one: usize, other: usize) -> usize {
            if one > other { one } else { other }
        }
        let [.., cases, levels, blocks, armed] = &mut self.bounds;
        let mut rest = layout.states;
        while let [state, tail @ ..] = rest {
            *levels = larger(*levels, state.path.len());
            *blocks = larger(*blocks, larger(state.entries.len(), state.exits.len()));
            *armed = larger(*armed, state.armed.len());
            rest = tail;
        }
        let mut edge = 0;
        while edge < layout.edges.len() {
            let scope = layout.scope_of(&layout.edges[edge]);
            let end = *cases + layout.state(scope).end.index() - scope.index();
            if end > MOST_ARMS {
                return;
            }
            self.case_offsets[edge] = cases.wrapping_sub(scope.index()) as u8;
            self.edge_cases[edge] = (*cases as u8, (end - *cases) as u8);
            while *cases < end {
                self.case_edges[*cases] = edge as u8;
                *cases += 1;
            }
            edge += 1;
        }
        self.folds = *cases * *levels * (1 + *blocks + 2 * *armed) <= MOST_CODE
            && larger(*levels, larger(*blocks, *armed)) <= MOST_REPEATS;
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn case_of(&self, edge: EdgeId, tip: StateId) -> usize {
        if let (only, 1) = self.edge_cases[edge.index() % MOST_ARMS] {
            return only.into();
        }
        self.case_offsets[edge.index() % MOST_ARMS]
            .wrapping_add(tip.0 as u8)
            .into()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn edge_and_tip(&self, case: usize) -> (EdgeId, StateId) {
        let edge = self.case_edges[case];
        let tip = (case as u8).wrapping_sub(self.case_offsets[usize::from(edge)]);
        (EdgeId(edge.into()), StateId(tip.into()))
    }

    /// Whether the chart has a trigger of this kind.
    pub const fn has(&self, kind: TriggerKind) -> bool {
        self.kinds & (1 << kind as u16) != 0
    }

    /// Whether the chart has a condition or a rate.
    pub const fn has_watches(&self) -> bool {
        self.has(TriggerKind::Condition) || self.has(TriggerKind::Rate)
    }
}

/// A transition that is about to be performed: one of [`CASES`] if the chart folds, and else an edge.
#[derive(Clone, Copy)]
pub(crate) struct Case(u16);

impl Case {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn of<H: Host>(host: &H, edge: EdgeId) -> Self {
        if const { H::SHAPE.folds } {
            Self(H::SHAPE.case_of(edge, host.tips().as_ref()[0]) as u16)
        } else {
            Self(edge.0)
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn edge<T: Tables>(self) -> EdgeId {
        if const { T::SHAPE.folds } {
            EdgeId(T::SHAPE.case_edges[self.index() % MOST_ARMS].into())
        } else {
            EdgeId(self.0)
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn index(self) -> usize {
        self.0.into()
    }
}

/// Like `assert!`, but all failures share one call, so that the compiler can merge their arms.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn given(fact: bool) {
    if !fact {
        impossible();
    }
}

#[cold]
#[inline(never)]
fn impossible() -> ! {
    unreachable!("the engine is somewhere that the chart's tables rule out")
}

/// `body(value)`, with `value` a constant wherever the chart is small.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn fold<T: Tables, const OVER: usize, R>(
    value: usize,
    body: impl FnOnce(usize) -> R,
) -> R {
    #[cfg(not(debug_assertions))]
    if const { T::SHAPE.folds } {
        return branch::<T, OVER, R>(value, body);
    }
    body(value)
}

#[cfg(not(debug_assertions))]
#[cfg_attr(not(debug_assertions), inline(always))]
fn branch<T: Tables, const OVER: usize, R>(value: usize, body: impl FnOnce(usize) -> R) -> R {
    macro_rules! arms {
        ($($arm:literal)*) => {
            match value {
                $($arm if const { $arm < T::SHAPE.bounds[OVER] } => body($arm),)*
                _ => impossible(),
            }
        };
    }
    arms!(
        0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31
        32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63
        64 65 66 67 68 69 70 71 72 73 74 75 76 77 78 79 80 81 82 83 84 85 86 87 88 89 90 91 92 93 94 95
        96 97 98 99 100 101 102 103 104 105 106 107 108 109 110 111 112 113 114 115 116 117 118 119
        120 121 122 123 124 125 126 127
    )
}

/// Calls `body` with `first`, `first + 1` and so on below `end`, for as long as it returns true.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn unroll<T: Tables, const OVER: usize>(
    first: usize,
    end: usize,
    mut body: impl FnMut(usize) -> Flow<bool>,
) -> Flow {
    if const { T::SHAPE.folds } {
        let bound = const { T::SHAPE.bounds[OVER] };
        macro_rules! repeats {
            ($($offset:literal)*) => {$(
                if bound < $offset + 1 || first + $offset >= end || !body(first + $offset)? {
                    return Ok(());
                }
            )*};
        }
        repeats!(0 1 2 3 4 5 6 7);
    } else {
        let mut next = first;
        while next < end && body(next)? {
            next += 1;
        }
    }
    Ok(())
}
