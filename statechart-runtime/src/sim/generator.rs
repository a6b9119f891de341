//! The two published generators behind the random streams: SplitMix64, and Blackman and Vigna's
//! xoroshiro128++.
//!
//! `rand_xoshiro` has both, but without LTO its state can only be reached through calls that cost
//! more than the draw. The tests hold these to it.

/// What SplitMix64 adds to its state for each output.
pub(super) const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// The first output of SplitMix64 from a seed. No two seeds give the same.
#[inline(always)]
pub(super) fn scramble(seed: u64) -> u64 {
    let fold = |word: u64, by: u32| word ^ word >> by;
    let once = fold(seed.wrapping_add(GOLDEN), 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    fold(fold(once, 27).wrapping_mul(0x94d0_49bb_1331_11eb), 31)
}

/// The output of xoroshiro128++ in a state that is not all zero, and its next state.
#[inline(always)]
pub(super) fn advance([low, high]: [u64; 2]) -> (u64, [u64; 2]) {
    let output = low.wrapping_add(high).rotate_left(17).wrapping_add(low);
    let mixed = low ^ high;
    (output, [low.rotate_left(49) ^ mixed ^ mixed << 21, mixed.rotate_left(28)])
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_xoshiro::Xoroshiro128PlusPlus;

    use crate::sim::stream::{Dice, Stream};

    #[test]
    fn a_stream_gives_what_the_reference_gives_when_seeded_through_split_mix() {
        for seed in [0, 1, 7, u64::MAX] {
            let cells = Stream::new(seed).into_cells();
            let (mut ours, mut reference) =
                (Dice(&cells), Xoroshiro128PlusPlus::seed_from_u64(seed));
            for _ in 0..1000 {
                assert_eq!(ours.next_u64(), reference.next_u64());
                assert_eq!(ours.next_u32(), reference.next_u32());
                let mut bytes = [[0; 13]; 2];
                ours.fill_bytes(&mut bytes[0]);
                reference.fill_bytes(&mut bytes[1]);
                assert_eq!(bytes[0], bytes[1]);
            }
        }
    }
}
