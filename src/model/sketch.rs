//! A small summary of a body, from which the likeness of two bodies is estimated.

const SIZE: usize = 64;

/// The lowest hashes of a body's words and pairs of adjacent words, sorted.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Sketch(pub Vec<u16>);

impl Sketch {
    /// `words` are the hashes of a body's names and literals, in source order.
    pub fn of(words: &[u32]) -> Self {
        let mix = |value: u32| (value.wrapping_mul(0x9e37_79b1) >> 16) as u16;
        let pairs = words.windows(2).map(|pair| mix(pair[0].rotate_left(11) ^ pair[1]));
        let mut hashes: Vec<u16> = words.iter().copied().map(mix).chain(pairs).collect();
        hashes.sort_unstable();
        hashes.dedup();
        Self(hashes[..hashes.len().min(SIZE)].to_vec())
    }
}
