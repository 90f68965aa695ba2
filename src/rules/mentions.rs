//! The words of values, once variables and helpers are resolved.

use rustc_hash::FxHashSet;

use crate::model::{Claim, Detail, Shape, Value, words_of};

#[derive(Default)]
pub struct Mentions<'v> {
    /// The strings and numbers.
    pub literals: FxHashSet<String>,
    /// Their words.
    pub values: FxHashSet<String>,
    pub names: FxHashSet<&'v str>,
}

impl<'v> Mentions<'v> {
    pub fn in_claim(claim: &'v Claim) -> Self {
        Self::of(claim.expected.iter().chain([&claim.subject]))
    }

    /// All that a test does and checks, in its helpers too.
    pub fn in_test(detail: &'v Detail) -> Self {
        let claims = detail.assertions.iter().map(|assertion| &assertion.claim);
        Self::of(claims.flat_map(|claim| claim.expected.iter().chain([&claim.subject])).chain(&detail.steps))
    }

    pub fn has(&self, word: &str) -> bool {
        self.values.contains(word) || self.names.contains(word)
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.values.iter().map(|word| &**word).chain(self.names.iter().copied())
    }

    fn note(&mut self, literal: &str) {
        self.values.extend(words_of(literal).map(str::to_owned));
        self.literals.insert(literal.to_owned());
    }

    fn of(values: impl Iterator<Item = &'v Value>) -> Self {
        let (mut found, mut seen, mut open) = (Self::default(), FxHashSet::default(), Vec::from_iter(values));
        while let Some(value) = open.pop() {
            if !seen.insert(value.id()) {
                continue;
            }
            match value.shape() {
                Shape::Text(text) | Shape::Pattern(text) => found.note(text),
                Shape::Number(number) => found.note(&number.to_string()),
                Shape::Record(fields) => found.names.extend(fields.iter().flat_map(|(key, _)| words_of(key))),
                _ => found.names.extend(value.last_word().into_iter().flat_map(words_of)),
            }
            open.extend(value.shape().parts());
        }
        found
    }
}
