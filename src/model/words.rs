//! Text as words, for saying how much two pieces of code have in common.

use rustc_hash::FxHashSet;

pub type Words<'t> = FxHashSet<&'t str>;

/// The runs of letters, digits and underscores.
pub fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// Whether `word` is in a list that has spaces between its words.
pub fn is_among(list: &str, word: &str) -> bool {
    list.as_bytes().split(|byte| *byte == b' ').any(|known| known == word.as_bytes())
}

pub fn word_set<'t>(texts: impl IntoIterator<Item = &'t str>) -> Words<'t> {
    texts.into_iter().flat_map(words_of).collect()
}

/// The part of `words` that pass, from 0 to 1. Of none, 0.
pub fn share(words: &Words<'_>, passes: impl Fn(&str) -> bool) -> f32 {
    words.iter().filter(|word| passes(word)).count() as f32 / words.len().max(1) as f32
}

/// Dice's coefficient, from 0 to 1.
pub fn word_overlap(a: &Words<'_>, b: &Words<'_>) -> f32 {
    (2 * a.iter().filter(|word| b.contains(*word)).count()) as f32 / (a.len() + b.len()).max(1) as f32
}
