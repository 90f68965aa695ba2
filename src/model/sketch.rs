//! A small summary of a body, from which the likeness of two bodies is estimated.

const SIZE: usize = 64;

/// The lowest hashes of a body's words and pairs of adjacent words, sorted. Two sketches are
/// therefore the same random sample of their bodies, up to the lower of their limits.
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

    pub fn values(&self) -> impl Iterator<Item = u32> + '_ {
        self.0.iter().copied().map(u32::from)
    }

    /// The body has no hash up to this one that the sketch lacks.
    pub fn limit(&self) -> u32 {
        self.values().nth(SIZE - 1).unwrap_or(u32::MAX)
    }

    /// From 0 to 1.
    pub fn likeness(&self, other: &Self) -> f32 {
        let [ours, theirs] = [self, other].map(|sketch| sketch.values().map(|value| (value, 1.0)).collect::<Vec<_>>());
        overlap(&ours, &theirs, self.limit().min(other.limit()))
    }
}

/// The geometric mean of the share of each sorted list, by weight, that the other has too. Only values up to `limit` count.
pub fn overlap(ours: &[(u32, f32)], theirs: &[(u32, f32)], limit: u32) -> f32 {
    let share = |ours: &[(u32, f32)], theirs: &[(u32, f32)]| {
        let (mut shared, mut total, mut at) = (0.0, 0.0, 0);
        for (value, weight) in ours.iter().take_while(|(value, _)| *value <= limit) {
            at += theirs[at..].iter().take_while(|(other, _)| other < value).count();
            total += weight;
            if theirs.get(at).is_some_and(|(other, _)| other == value) {
                shared += weight;
            }
        }
        if total > 0.0 { shared / total } else { 0.0 }
    };
    f32::sqrt(share(ours, theirs) * share(theirs, ours))
}
