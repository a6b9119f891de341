//! Lets the compiler turn the engine and one chart's tables into straight-line code.
//!
//! [`fold`] calls a closure with a constant in place of a value, and [`unroll`] repeats one in place
//! of a loop. Once inlined, every table lookup is a constant and every action a direct call. Where
//! the chart's [`Shape`](super::Shape) says not to, they are a plain call and a plain loop.
//!
//! Folds must never nest, since compile time would then grow with the product of their arms.

use super::shape::CASES;
use super::{EdgeId, Flow, Host, Tables};

/// A transition that is about to be performed: one of [`CASES`] if there are any, and else an edge.
#[derive(Clone, Copy)]
pub(crate) struct Case(u16);

impl Case {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn of<H: Host>(host: &H, edge: EdgeId) -> Self {
        if const { H::SHAPE.unrolls(CASES) } {
            Self(H::SHAPE.case_of(edge, host.tips().as_ref()[0]).into())
        } else {
            Self(edge.0)
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn edge<T: Tables>(self) -> EdgeId {
        if const { T::SHAPE.unrolls(CASES) } {
            T::SHAPE.edge_and_tip(self.index()).0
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
    if const { T::SHAPE.unrolls(OVER) } {
        macro_rules! pages { ($($first:literal)*) => { match value { $(
_ if const { T::SHAPE.is_within(OVER, $first) } && (const { !T::SHAPE.is_within(OVER, $first + 128) } || value < $first + 128) => branch::<T, OVER, $first, R>(value, body),
)* _ => impossible(), } }; }
        return pages!(0 128 256 384);
    }
    body(value)
}

#[cfg(not(debug_assertions))]
#[cfg_attr(not(debug_assertions), inline(always))]
fn branch<T: Tables, const OVER: usize, const FIRST: usize, R>(
    value: usize,
    body: impl FnOnce(usize) -> R,
) -> R {
    macro_rules! arms {
        ($($arm:literal)*) => {
            match value - FIRST {
                $($arm if const { T::SHAPE.is_within(OVER, FIRST + $arm) } => body(FIRST + $arm),)*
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
    if const { T::SHAPE.unrolls(OVER) } {
        macro_rules! repeats {
            ($($offset:literal)*) => {$(
                if const { !T::SHAPE.is_within(OVER, $offset) } || first + $offset >= end || !body(first + $offset)? {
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
