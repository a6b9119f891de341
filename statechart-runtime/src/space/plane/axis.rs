//! The columns or the rows of a [tree](super::tree)'s tiles, continued beyond the edges, so that a
//! scan does the same wherever it is.

use alloc::vec::Vec;

use statechart_macros::inlined;

use crate::space::Edges;

/// A span has this many lines at most.
const MOST_LINES: u32 = 8;
/// The lines beyond each edge.
const MARGIN: u32 = MOST_LINES / 2;

/// A column or a row.
pub(super) struct Line {
    pub first_tile: u32,
    /// What has to be added to the offsets of its points, if it lies across an edge.
    pub shift: f64,
}

pub(super) struct Axis {
    lines: Vec<Line>,
    /// A span begins and ends within these.
    limits: [i32; 2],
    /// A span has to reach less far than this distance. On a torus it then has no line twice.
    pub most_reach: f64,
}

impl Axis {
    /// From one line to the next are `stride` tiles.
    pub fn new(count: u32, stride: u32, size: f64, edges: Edges) -> Self {
        let line = |place: u32| {
            let (line, count) = (i64::from(place) - i64::from(MARGIN), i64::from(count));
            let first_tile = line.rem_euclid(count) as u32 * stride;
            Line { first_tile, shift: line.div_euclid(count) as f64 * size }
        };
        let (limits, most_lines) = match edges {
            Edges::Bounded => ([MARGIN, MARGIN + count - 1], MOST_LINES),
            Edges::Wrapped => ([0, 2 * MARGIN + count - 1], MOST_LINES.min(count)),
        };
        Self {
            lines: (0..count + 2 * MARGIN).map(line).collect(),
            limits: limits.map(u32::cast_signed),
            most_reach: size / f64::from(count) * f64::from(most_lines - 1) / 2.0,
        }
    }

    /// The lines from one end of a stretch to the other. Both numbers are measured in tiles.
    #[inlined]
    pub fn span(&self, middle: f64, reach: f64) -> &[Line] {
        let line = |at: f64| {
            let [first, last] = self.limits;
            (round_down(at) + MARGIN as i32).max(first).min(last) as u32 as usize
        };
        &self.lines[line(middle - reach)..line(middle + reach) + 1]
    }
}

/// It may take one off a whole number, and is far quicker than a cast.
#[inlined]
fn round_down(number: f64) -> i32 {
    // Numbers of this size have no fraction, and their lowest bits count up from it.
    const WHOLE: f64 = (3_u64 << 51) as f64;
    (number - 0.5 + WHOLE).to_bits() as i32
}
