//! Lets the compiler turn the engine and one chart's tables into straight-line code.
//! Nothing here changes what a chart does.
//!
//! [`const_dispatch`] calls a closure with a constant in place of a value, and [`unroll`] repeats
//! one in place of a loop. Once inlined, every table lookup is a constant and every action a direct
//! call. Where the chart's [`Shape`] says not to, they are a plain call and a plain loop, which is
//! how the rest of the engine can be read.
//!
//! Dispatches must never nest, since compile time would then grow with the product of their arms.

mod shape;

use core::num::NonZero;

use statechart_macros::inlined;

use super::host::{Host, StepResult};
use crate::agent::code::Leaves;
use crate::chart::{EdgeId, StateId, TriggerId, TriggerKind};
use shape::may_rest_in;
pub(super) use shape::{ARMED, BLOCKS, CASES, LANES, LEVELS, ROUTE, STATES, STEPS, TRIGGERS};
pub(crate) use shape::{SMALL_CODE, Shape};

/// A transition that is about to be performed: one of [`CASES`] if there are any, and else an edge.
/// It is counted from 1, so that one jump decides whether there is any and which.
#[derive(Clone, Copy)]
pub(crate) struct Case(NonZero<u16>);

#[inlined]
impl Case {
    /// For the request, if any, that a block has just made.
    pub(super) fn of<H: Host>(host: &H, request: Option<EdgeId>) -> Option<Self> {
        let edge = request?;
        let index = if const { H::SHAPE.unrolls(CASES) } {
            H::SHAPE.case_of(edge, host.leaves().lanes()[0]).into()
        } else {
            edge.0
        };
        Some(Self(NonZero::<u16>::MIN.saturating_add(index)))
    }

    pub(super) fn edge<H: Host>(self) -> EdgeId {
        if const { H::SHAPE.unrolls(CASES) } {
            H::SHAPE.edge_and_leaf(self.index()).0
        } else {
            EdgeId(self.index() as u16)
        }
    }

    pub(super) fn index(self) -> usize {
        usize::from(self.0.get()) - 1
    }
}

/// Whether a trigger is of this kind, which is known to be false in a chart that has none.
#[inlined]
pub(super) fn is_kind<H: Host>(trigger: TriggerId, kind: TriggerKind) -> bool {
    H::SHAPE.has(kind) && H::LAYOUT.trigger(trigger).kind == kind
}

/// A state at which a descent can end. Saying which those are spares the compiler the others.
#[inlined]
pub(super) fn resting_leaf<H: Host>(leaf: usize) -> StateId {
    if const { H::SHAPE.unrolls(STATES) } {
        assert_shape(may_rest_in(H::LAYOUT, leaf));
    }
    StateId(leaf as u16)
}

/// Like `assert!`, but all failures share one call, so that the compiler can merge their arms.
#[inlined]
pub(super) fn assert_shape(fact: bool) {
    if !fact {
        impossible();
    }
}

#[cold]
#[inline(never)]
pub(super) fn impossible() -> ! {
    unreachable!("the engine is somewhere that the chart's tables rule out")
}

/// [`const_dispatch`] over the [`resting_leaf`]. A few are told apart by halving, since a processor
/// recovers sooner from a wrong guess about a comparison than from one about a table of jumps.
#[inlined]
pub(super) fn leaf_dispatch<H: Host, R>(leaf: StateId, body: impl FnOnce(StateId) -> R) -> R {
    #[cfg(not(debug_assertions))]
    if const { H::SHAPE.halves_leaves } {
        macro_rules! halves {
            ($first:expr;) => {
                body(StateId(const { H::SHAPE.shares[$first] }))
            };
            ($first:expr; $half:literal $($less:literal)*) => {
                if const { H::SHAPE.shares[$first] < H::SHAPE.shares[$first + $half] }
                    && leaf.0 >= H::SHAPE.shares[$first + $half]
                {
                    halves!($first + $half; $($less)*)
                } else {
                    halves!($first; $($less)*)
                }
            };
        }
        return halves!(0; 8 4 2 1);
    }
    const_dispatch::<H, STATES, _>(leaf.index(), |leaf| body(resting_leaf::<H>(leaf)))
}

/// `body(value)`, with `value` a constant wherever the chart is small.
#[inlined]
pub(super) fn const_dispatch<H: Host, const OVER: usize, R>(
    value: usize,
    body: impl FnOnce(usize) -> R,
) -> R {
    #[cfg(not(debug_assertions))]
    if const { H::SHAPE.unrolls(OVER) } {
        macro_rules! pages {
            ($($first:literal)*) => {
                $(if const { H::SHAPE.is_within(OVER, $first) }
                    && (const { !H::SHAPE.is_within(OVER, $first + 128) } || value < $first + 128)
                {
                    return dispatch_page::<H, OVER, $first, R>(value, body);
                })*
            };
        }
        pages!(0 128 256 384);
        impossible();
    }
    body(value)
}

#[cfg(not(debug_assertions))]
#[inlined]
fn dispatch_page<H: Host, const OVER: usize, const FIRST: usize, R>(
    value: usize,
    body: impl FnOnce(usize) -> R,
) -> R {
    macro_rules! arms {
        ($($arm:literal)*) => {
            match value - FIRST {
                $($arm if const { H::SHAPE.is_within(OVER, FIRST + $arm) } => body(FIRST + $arm),)*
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
#[inlined]
pub(super) fn unroll<H: Host, const OVER: usize>(
    first: usize,
    end: usize,
    mut body: impl FnMut(usize) -> StepResult<bool>,
) -> StepResult {
    #[cfg(not(debug_assertions))]
    if const { H::SHAPE.unrolls(OVER) } {
        macro_rules! repeats {
            ($($offset:literal)*) => {$(
                if const { !H::SHAPE.is_within(OVER, $offset) } || first + $offset >= end || !body(first + $offset)? {
                    return Ok(());
                }
            )*};
        }
        repeats!(0 1 2 3 4 5 6 7);
        return Ok(());
    }
    let mut next = first;
    while next < end && body(next)? {
        next += 1;
    }
    Ok(())
}
