//! Which keys differ between two records of one test.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::record::{Facts, plain_title};
use crate::model::{Listed, Test};

/// Keys that say where a test is written, how it is registered or how it is matched, not what it is.
const NOT_COMPARED: &[&str] = &[
    "id",
    "suiteId",
    "parentTestId",
    "fileName",
    "package",
    "declaredAt",
    "stateLine",
    "unfollowedDependencies",
    "framework",
    "hasTrivialBody",
    "bodySketch",
];
const POSITIONS: [&str; 4] = ["lineStart", "lineEnd", "columnStart", "columnEnd"];
/// Lists whose items carry a position.
const POSITIONED_LISTS: [&str; 2] = ["annotations", "steps"];

pub type Fields = Vec<Cow<'static, str>>;

/// A test whose record can be compared with another's.
pub trait Compared: Listed {
    /// The keys that both records have, with different values, in any order.
    fn changed_fields(&self, other: &Self) -> Fields;
}

/// Answers as `changed_in_json` would of the two records, without writing them.
impl Compared for Test {
    fn changed_fields(&self, other: &Self) -> Fields {
        let (retitled, regrouped) = (self.title != other.title, self.suite_path != other.suite_path);
        let plain = |test: &Self| plain_title(&test.title, test.has_tags_in_titles).into_owned();
        let may_differ_plainly = retitled || self.has_tags_in_titles != other.has_tags_in_titles;
        let reached = self.dependencies.as_ref().zip(other.dependencies.as_ref());
        let keys = [
            ("bodyHash", self.body_hash() != other.body_hash()),
            ("dependencyHash", reached.is_some_and(|(ours, theirs)| ours.hash != theirs.hash)),
            ("dependencies", reached.is_some_and(|(ours, theirs)| ours.files != theirs.files)),
            (
                "hasUnfollowedDependencies",
                reached.is_some_and(|(ours, theirs)| ours.unfollowed.is_empty() != theirs.unfollowed.is_empty()),
            ),
            ("relativeFilePath", self.file != other.file),
            ("suitePath", regrouped),
            ("title", retitled),
            ("titleWithoutTags", may_differ_plainly && plain(self) != plain(other)),
            ("fullName", (retitled || regrouped) && self.full_name() != other.full_name()),
        ];
        let mut fields: Fields = keys.into_iter().filter(|(_, differs)| *differs).map(|(key, _)| key.into()).collect();
        let (ours, theirs) = (Facts::of(self), Facts::of(other));
        if ours != theirs {
            let json = |facts| serde_json::to_string(facts).expect("a record is always JSON");
            fields.extend(changed_in_json(&json(&ours), &json(&theirs)));
        }
        fields
    }
}

/// The keys that two JSON objects share, with different values.
pub(super) fn changed_in_json(before: &str, after: &str) -> Fields {
    let (Members(mut before), Members(mut after)) = (Members::of(before), Members::of(after));
    // One tool writes every record's keys in one order, so this is rare.
    if !before.iter().map(|(key, _)| key).eq(after.iter().map(|(key, _)| key)) {
        (before, after) = (shared(&before, &after), shared(&after, &before));
    }
    let differs = |((key, old), (_, new)): &(Member<'_>, Member<'_>)| {
        old.get() != new.get() && is_compared(&key.0) && !mean_the_same(&key.0, old, new)
    };
    before.into_iter().zip(after).filter(differs).map(|((key, _), _)| key.0.into_owned().into()).collect()
}

/// The members of `ours` whose keys `theirs` has too, by key.
fn shared<'a>(ours: &[Member<'a>], theirs: &[Member<'_>]) -> Vec<Member<'a>> {
    let keys: BTreeSet<_> = theirs.iter().map(|(key, _)| &*key.0).collect();
    let shared: BTreeMap<_, _> = ours.iter().filter(|(key, _)| keys.contains(&*key.0)).cloned().collect();
    shared.into_iter().collect()
}

fn is_compared(key: &str) -> bool {
    !NOT_COMPARED.contains(&key) && !POSITIONS.contains(&key)
}

fn mean_the_same(key: &str, old: &RawValue, new: &RawValue) -> bool {
    let meaning = |raw: &RawValue| {
        let mut value: Value = serde_json::from_str(raw.get()).ok()?;
        if let ("condition", Value::String(text)) = (key, &mut value) {
            // Quotes are layout, and some inventories have single ones in every language.
            text.retain(|mark| !matches!(mark, '\'' | '"' | '\\'));
        }
        match value.as_array_mut() {
            Some(tags) if key == "tags" => tags.sort_by_cached_key(Value::to_string),
            Some(items) if POSITIONED_LISTS.contains(&key) => {
                for item in items.iter_mut().filter_map(Value::as_object_mut) {
                    item.retain(|key, _| !POSITIONS.contains(&key.as_str()));
                }
            }
            _ => {}
        }
        Some(value)
    };
    meaning(old).is_some_and(|old| Some(old) == meaning(new))
}

/// A string that is borrowed from the JSON unless it has escapes.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub(super) struct Text<'a>(#[serde(borrow)] pub Cow<'a, str>);

type Member<'a> = (Text<'a>, &'a RawValue);

/// An object's keys in their order, each with its value unread.
#[derive(Default)]
pub(super) struct Members<'a>(pub Vec<Member<'a>>);

impl<'a> Members<'a> {
    /// Empty for anything but an object.
    pub(super) fn of(json: &'a str) -> Self {
        serde_json::Deserializer::from_str(json).deserialize_map(Self::default()).unwrap_or_default()
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
