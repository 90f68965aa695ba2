//! The words that a file has, kept as hashes so that those of a whole project fit in memory.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

/// Sorted.
#[derive(Default)]
pub struct Mentions(Box<[u64]>);

impl Mentions {
    pub fn has(&self, word: &str) -> bool {
        self.0.binary_search(&FxBuildHasher.hash_one(word)).is_ok()
    }

    pub fn has_any_of(&self, other: &Self) -> bool {
        self.0.iter().any(|word| other.0.binary_search(word).is_ok())
    }
}

impl<'w> FromIterator<&'w str> for Mentions {
    fn from_iter<Words: IntoIterator<Item = &'w str>>(words: Words) -> Self {
        let mut hashes: Vec<_> = words.into_iter().map(|word| FxBuildHasher.hash_one(word)).collect();
        hashes.sort_unstable();
        hashes.dedup();
        Self(hashes.into())
    }
}
