//! The geometry of a plane.

use statechart_macros::inlined;

use crate::space::{Edges, Point};

#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub size: Point,
    pub edges: Edges,
}

#[inlined]
impl Extent {
    pub fn wraps(self) -> bool {
        self.edges == Edges::Wrapped
    }

    /// A point as it is inside. `None` if it is outside, or not finite.
    pub fn admit(self, point: Point) -> Option<Point> {
        let admit = |at: f64, size: f64| match self.edges {
            _ if at >= 0.0 && at < size => Some(at),
            Edges::Bounded => (at == size).then_some(at),
            // The remainder of a tiny negative number rounds up to the size.
            Edges::Wrapped => at.is_finite().then(|| at.rem_euclid(size) % size),
        };
        Some(Point::new(admit(point.x, self.size.x)?, admit(point.y, self.size.y)?))
    }

    /// The shortest vector between two points that are inside.
    pub fn offset(self, from: Point, to: Point) -> Point {
        let shorter = |gap: f64, size: f64| match gap {
            _ if self.wraps() && gap.abs() > size / 2.0 => gap - size.copysign(gap),
            _ => gap,
        };
        Point::new(shorter(to.x - from.x, self.size.x), shorter(to.y - from.y, self.size.y))
    }

    /// More than rounding can add to a distance. A search reaches this much further, and then
    /// decides by the agents' own offsets.
    pub fn rounding(self) -> f64 {
        16.0 * f64::EPSILON * (self.size.x + self.size.y)
    }
}
