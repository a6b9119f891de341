//! A Latin hypercube: points that spread evenly along every dimension at once.

/// So many shuffles are tried, where that is cheap, and the best spread is kept.
const ATTEMPTS: usize = 50;
const MOST_DISTANCES: usize = 20_000_000;

/// For each dimension, where each point lies between 0 and 1. Every one of `count` equal slices of a
/// dimension has one point, in its middle. The points do not depend on the experiment's seed.
pub(super) fn latin_hypercube(count: usize, dimensions: usize) -> Vec<Vec<f64>> {
    let mut random = fastrand::Rng::with_seed(0);
    let mut shuffled = || {
        let mut middles: Vec<_> = (0..count).map(|at| (at as f64 + 0.5) / count as f64).collect();
        // `shuffle` draws `usize`s, which would differ between 32-bit and 64-bit machines.
        (1..count).for_each(|last| middles.swap(last, random.u32(..=last as u32) as usize));
        middles
    };
    let mut attempt = || (0..dimensions).map(|_| shuffled()).collect::<Vec<_>>();
    if count.saturating_mul(count).saturating_mul(dimensions * ATTEMPTS) > MOST_DISTANCES {
        return attempt();
    }
    let rated =
        (0..ATTEMPTS).map(|_| attempt()).map(|points| (closest_pair(&points, count), points));
    rated.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, points)| points).unwrap_or_default()
}

/// The square of the least distance between two points.
fn closest_pair(dimensions: &[Vec<f64>], count: usize) -> f64 {
    let pairs = (0..count).flat_map(|one| (0..one).map(move |other| (one, other)));
    let distances = pairs.map(|(one, other)| {
        dimensions.iter().map(|places| places[one] - places[other]).map(|gap| gap * gap).sum()
    });
    distances.fold(f64::INFINITY, f64::min)
}
