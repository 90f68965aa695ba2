//! The kinds of change that differing keys amount to.

use std::borrow::Cow;

use crate::model::{Kind, Kinds, State};

/// The keys with a kind of their own, or with none because they only follow other keys.
/// Any other key is metadata.
const KINDS_OF_KEYS: &[(Option<Kind>, &[&str])] = &[
    (Some(Kind::Moved), &["relativeFilePath"]),
    (Some(Kind::Renamed), &["title", "suitePath"]),
    (Some(Kind::BodyChanged), &["bodyHash"]),
    (Some(Kind::DependenciesChanged), &["dependencyHash"]),
    (Some(Kind::StateChanged), &["state"]),
    (Some(Kind::TagsChanged), &["tags"]),
    (None, &["fullName", "titleWithoutTags", "dependencies", "dependencyGlobs", "hasUnfollowedDependencies"]),
    (None, &["isActive", "isSkipped", "isFixme", "isTodo", "isExpectedToFail", "isNotLoaded"]),
];

/// Whether a key's value can differ between two versions of a tool that read the same code.
pub fn depends_on_hashing(key: &str) -> bool {
    matches!(key, "bodyHash" | "dependencyHash" | "dependencies" | "dependencyGlobs" | "hasUnfollowedDependencies")
}

/// `before` and `after` are each a state and whether it is conditional.
pub fn of(changed_fields: &[Cow<'static, str>], before: (State, bool), after: (State, bool)) -> Kinds {
    let of_key = |key: &Cow<'static, str>| {
        let listed = KINDS_OF_KEYS.iter().find(|(_, keys)| keys.contains(&key.as_ref()));
        listed.map_or(Some(Kind::MetadataChanged), |(kind, _)| *kind)
    };
    let skipping = match (how_off(before), how_off(after)) {
        (Some(before), Some(after)) if before < after => Some(Kind::NewlySkipped),
        (Some(before), Some(after)) if before > after => Some(Kind::ReEnabled),
        _ => None,
    };
    changed_fields.iter().filter_map(of_key).chain(skipping).collect()
}

#[derive(PartialEq, PartialOrd)]
enum Off {
    Never,
    Sometimes,
    Always,
}

fn how_off((state, is_conditional): (State, bool)) -> Option<Off> {
    match state {
        State::NotLoaded => None,
        _ if !state.is_off() => Some(Off::Never),
        _ if is_conditional => Some(Off::Sometimes),
        _ => Some(Off::Always),
    }
}
