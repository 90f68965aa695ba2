//! What a rule says of one test, and how all that share a cause become one finding.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::model::{Entry, Finding, Level, Listing, Location, Message, Pair, Place, Revision, Test};

/// Hits with one location and message are one finding, unless `because` names another cause.
pub struct Hit<'e> {
    test: Option<(&'e Test, Revision)>,
    location: Location,
    message: Message,
    remark: Message,
    cause: Option<String>,
    level: Option<Level>,
    added: Vec<&'e Test>,
}

impl<'e> Hit<'e> {
    /// About a file rather than a test.
    pub fn in_file(location: Location, message: Message) -> Self {
        Self { test: None, location, message, remark: Message::default(), cause: None, level: None, added: vec![] }
    }

    /// About a test of the head.
    pub fn on(test: &'e Test, message: Message) -> Self {
        Self::about(test, Revision::Head, message)
    }

    /// About a test of the base.
    pub fn on_former(test: &'e Test, message: Message) -> Self {
        Self::about(test, Revision::Base, message)
    }

    /// About a matched test. Gives its former title, if it had another.
    pub fn on_pair(pair: &Pair<'e>, message: Message) -> Self {
        let hit = Self::on(pair.after, message);
        if pair.before.title == pair.after.title {
            hit
        } else {
            hit.remark(Message::new("Was ").code(&pair.before.title))
        }
    }

    fn about(test: &'e Test, revision: Revision, message: Message) -> Self {
        Self { test: Some((test, revision)), ..Self::in_file(Location::new(revision, &test.place()), message) }
    }

    /// Points at this line of the head instead of at the test. A place with no file is passed over.
    pub fn at(self, place: &Place) -> Self {
        if place.file.is_empty() { self } else { Self { location: Location::new(Revision::Head, place), ..self } }
    }

    /// Adds what is true of this test alone.
    pub fn remark(self, remark: Message) -> Self {
        Self { remark: self.remark.then(remark), ..self }
    }

    /// Joins the rule's other hits with this cause. The first gives the location and message.
    pub fn because(self, cause: impl Into<String>) -> Self {
        Self { cause: Some(cause.into()), ..self }
    }

    /// `Note` lowers the policy's level, where the rule is on. `Error` stands whatever the policy says.
    pub fn level(self, level: Option<Level>) -> Self {
        Self { level, ..self }
    }

    /// Lists the tests that arrived in its place.
    pub fn beside(self, added: Vec<&'e Test>) -> Self {
        Self { added, ..self }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Cause<'h> {
    Named(&'h str),
    Line(&'h Location, &'h Message),
}

pub fn findings(rule: &str, hits: Vec<Hit<'_>>, level_of: impl Fn(&str) -> Option<Level>) -> Vec<Finding> {
    let mut groups: BTreeMap<_, Vec<&Hit<'_>>> = BTreeMap::new();
    for hit in &hits {
        let by_policy = level_of(hit.test.map_or(&hit.location.file, |(test, _)| &test.file));
        let level = match hit.level {
            Some(Level::Error) => hit.level,
            own => by_policy.map(|level| own.unwrap_or(level).min(level)),
        };
        let cause = hit.cause.as_deref().map_or(Cause::Line(&hit.location, &hit.message), Cause::Named);
        if let Some(level) = level {
            groups.entry((level, cause)).or_default().push(hit);
        }
    }
    groups.into_iter().map(|((level, _), hits)| finding(rule, level, &hits)).collect()
}

fn finding(rule: &str, level: Level, hits: &[&Hit<'_>]) -> Finding {
    let mut seen = FxHashSet::default();
    let entry = |hit: &&Hit<'_>| {
        let (test, revision) = hit.test.filter(|(test, revision)| seen.insert((test.id, *revision)))?;
        Some(Entry::of(test, revision, hit.remark.clone()))
    };
    let tests: Listing = hits.iter().filter_map(entry).collect();
    let added = hits.iter().flat_map(|hit| &hit.added).map(|test| Entry::of(test, Revision::Head, Message::default()));
    let remark = if tests.count > 1 { Message::default() } else { hits[0].remark.clone() };
    Finding {
        rule: rule.to_owned(),
        level,
        name: shared_name(&tests.entries).to_vec(),
        location: hits[0].location.clone(),
        message: hits[0].message.clone().then(remark),
        tests,
        added: added.collect(),
    }
}

fn shared_name(entries: &[Entry]) -> &[String] {
    let names = entries.iter().map(|entry| &entry.name[..]);
    names.reduce(|a, b| &a[..a.iter().zip(b).take_while(|(a, b)| a == b).count()]).unwrap_or_default()
}
