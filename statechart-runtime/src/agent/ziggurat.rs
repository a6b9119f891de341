//! Exponential draws by Marsaglia and Tsang's ziggurat.
//!
//! `rand_distr` has one too, but its common case cannot be inlined alone, and it calls the
//! platform's logarithm, whose last bit differs from one platform to another.

use core::f64::consts::{LN_2, SQRT_2};

use statechart_macros::inlined;

const LAYERS: usize = 256;
/// Where the tail begins, and the area of each layer, from the paper.
const TAIL: f64 = 7.697_117_470_131_05;
const AREA: f64 = 0.003_949_659_822_581_557;

/// Of each layer, from the bottom up. One address serves all the tables.
struct Tables {
    widths: [f64; LAYERS + 1],
    /// Each width over 2^53, which spares a draw one multiplication.
    steps: [f64; LAYERS],
    floors: [f64; LAYERS + 1],
}

static TABLES: Tables = {
    let (mut widths, mut steps, mut floors) = ([0.0; LAYERS + 1], [0.0; LAYERS], [1.0; LAYERS + 1]);
    (widths[0], floors[0]) = (TAIL + 1.0, 0.0);
    (widths[1], floors[1]) = (TAIL, AREA / (TAIL + 1.0));
    let mut layer = 0;
    while layer < LAYERS {
        if layer >= 2 {
            floors[layer] = floors[layer - 1] + AREA / widths[layer - 1];
            widths[layer] = -ln(floors[layer]);
        }
        steps[layer] = widths[layer] * (f64::EPSILON / 2.0);
        layer += 1;
    }
    Tables { widths, steps, floors }
};

/// The natural logarithm of a positive normal number, by the series for `atanh`.
const fn ln(number: f64) -> f64 {
    let exponent = ((number * SQRT_2).to_bits() >> 52) as i64 - 1023;
    let near_one = f64::from_bits(number.to_bits().wrapping_sub((exponent << 52) as u64));
    let ratio = (near_one - 1.0) / (near_one + 1.0);
    let (mut sum, mut odd) = (0.0, 21.0);
    while odd > 0.0 {
        sum = sum * (ratio * ratio) + 1.0 / odd;
        odd -= 2.0;
    }
    exponent as f64 * LN_2 + 2.0 * ratio * sum
}

/// The high bits of a word, as a number from 0 up to but not including 1.
#[inlined]
pub(super) fn share(word: u64) -> f64 {
    (word >> 11) as f64 * (f64::EPSILON / 2.0)
}

#[inlined]
fn point(word: u64) -> (usize, f64) {
    let layer = word as usize % LAYERS;
    (layer, (word >> 11) as f64 * TABLES.steps[layer])
}

/// The draw for a word, unless it is one of the 2% that need more words.
#[inlined]
pub(super) fn common_case(word: u64) -> Option<f64> {
    let (layer, draw) = point(word);
    (draw < TABLES.widths[layer + 1]).then_some(draw)
}

pub(super) fn any_case(mut word: u64, mut next_word: impl FnMut() -> u64) -> f64 {
    let mut skipped = 0.0;
    loop {
        let (layer, draw) = point(word);
        if draw < TABLES.widths[layer + 1] {
            return skipped + draw;
        } else if layer == 0 {
            // The tail is memoryless, so it is another draw from where it begins.
            skipped += TAIL;
        } else {
            let (floor, ceiling) = (TABLES.floors[layer], TABLES.floors[layer + 1]);
            let height = floor + share(next_word()) * (ceiling - floor);
            if ln(height) < -draw {
                return skipped + draw;
            }
        }
        word = next_word();
    }
}

#[cfg(test)]
mod tests {
    use super::{AREA, LAYERS, TABLES};

    #[test]
    fn the_layers_follow_the_density_and_reach_its_top() {
        for layer in 1..LAYERS {
            assert!(
                ((-TABLES.widths[layer]).exp() / TABLES.floors[layer] - 1.0).abs() < 1e-13,
                "{layer}"
            );
        }
        assert!((TABLES.floors[LAYERS - 1] + AREA / TABLES.widths[LAYERS - 1] - 1.0).abs() < 1e-11);
    }
}
