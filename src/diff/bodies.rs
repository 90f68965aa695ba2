//! Pairs the tests that keep their body.

use super::matcher::{Entry, Matcher};
use crate::model::{Hash, Listed, MatchedBy};

/// The hash of a body that says something about identity.
pub fn telling_body<T: Listed>(entry: &Entry<'_, T>) -> Option<Hash> {
    entry.test.body_hash().filter(|_| !entry.test.has_trivial_body())
}

pub fn pair<T: Listed>(matcher: &mut Matcher<'_, T>) {
    let open = matcher.groups(&matcher.open(), telling_body).concat().concat();
    matcher.pair_unique(&open, MatchedBy::BodyHash, telling_body);
    matcher.pair_unique(&open, MatchedBy::BodyHashAndFile, |entry| Some((telling_body(entry)?, entry.home)));
    matcher.pair_unique(&open, MatchedBy::BodyHashAndSuite, |entry| {
        Some((telling_body(entry)?, entry.home, entry.test.suites()))
    });
    matcher.pair_unique(&open, MatchedBy::BodyHashAndDependencies, |entry| {
        let mut files = entry.test.dependency_files()?;
        files.retain(|file| file != entry.test.path());
        Some((telling_body(entry)?, Hash::of(files.join("\0").as_bytes())))
    });
}
