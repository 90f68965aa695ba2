//! The parts of a report that are facts, not findings.

use std::collections::{BTreeMap, BTreeSet};

use crate::config::Fault;
use crate::model::{
    Change, Detail, Diagnostic, Diff, Entry, Evidence, FilePath, Inventory, Kind, Listing, Matched, Message, Pair,
    Revision, Topic, counted,
};
use crate::paths;

/// How many warnings of the scan are passed on.
const WARNINGS: usize = 5;
/// The extensions of common languages that are not read, and how their test files' names end.
const OTHER_LANGUAGES: &[&str] =
    &["c", "cc", "clj", "cpp", "cs", "dart", "exs", "fs", "groovy", "hs", "java", "kt", "lua", "m", "rb", "scala"];
const TEST_ENDINGS: &[&str] = &["Spec", "Test", "Tests", "_spec", "_test", "_unittest"];

pub fn changes(diff: &Diff<'_>, changed_files: &[FilePath]) -> Vec<(Topic, Listing)> {
    let mut topics: BTreeMap<Topic, Listing> = BTreeMap::new();
    for change in &diff.changes {
        let topic = topic(change, changed_files);
        let listing = topics.entry(topic).or_default();
        listing.count += 1;
        if topic != Topic::Reached {
            let revision = if change.after().is_some() { Revision::Head } else { Revision::Base };
            listing.entries.push(Entry::of(change.test(), revision, change.pair().map(remark).unwrap_or_default()));
        }
    }
    for listing in topics.values_mut() {
        listing.entries.sort_by(|a, b| a.location.cmp(&b.location));
    }
    topics.into_iter().collect()
}

fn topic(change: &Change<'_>, changed_files: &[FilePath]) -> Topic {
    const BY_KIND: [(Kind, Topic); 8] = [
        (Kind::Added, Topic::Added),
        (Kind::Removed, Topic::Removed),
        (Kind::ReEnabled, Topic::ReEnabled),
        (Kind::BodyChanged, Topic::Edited),
        (Kind::StateChanged, Topic::Edited),
        (Kind::NewlySkipped, Topic::Edited),
        (Kind::Renamed, Topic::Renamed),
        (Kind::Moved, Topic::Moved),
    ];
    if let Some((_, topic)) = BY_KIND.iter().find(|(kind, _)| change.has(*kind)) {
        return *topic;
    }
    // Metadata also changes with the list of dependencies, or with a setting of the whole run.
    let is_own = |field: &str| !field.to_ascii_lowercase().contains("dependenc");
    let has_own_change = change.pair().is_some_and(|pair| pair.changed_fields.iter().any(|field| is_own(field)));
    let is_in_changed_file = changed_files.binary_search(&change.test().file).is_ok();
    let only_reaches = !has_own_change || !is_in_changed_file && change.has(Kind::DependenciesChanged);
    if only_reaches { Topic::Reached } else { Topic::Edited }
}

fn remark(&Matched { before, after, .. }: &Matched<'_>) -> Message {
    let former_name = match (before.suite_path == after.suite_path, before.title == after.title) {
        (true, true) => None,
        (true, false) => Some(before.title.clone()),
        (false, _) => Some(before.shown_name()),
    };
    match (former_name, before.file != after.file) {
        (None, false) => Message::default(),
        (None, true) => Message::new("Was in ").code(&*before.file),
        (Some(name), false) => Message::new("Was ").code(name),
        (Some(name), true) => Message::new("Was ").code(name).text(" in ").code(&*before.file),
    }
}

/// A report on tests that no language here can read must not look clean.
fn out_of_sight(evidence: &Evidence<'_>) -> Option<Message> {
    let is_foreign_test = |path: &&FilePath| {
        let (stem, extension) = paths::file_name(path).rsplit_once('.').unwrap_or_default();
        OTHER_LANGUAGES.contains(&extension)
            && (stem.starts_with("test_") || TEST_ENDINGS.iter().any(|ending| stem.ends_with(ending)))
            && !evidence.head.options.discovery.ignore.iter().any(|glob| paths::glob_covers(glob, path))
    };
    let foreign: Vec<&str> = evidence.changed_files.iter().filter(is_foreign_test).map(|path| &**path).collect();
    let is_bare =
        |side: &Inventory| side.options.only_files.is_none() && side.tests.is_empty() && side.diagnostics.is_empty();
    if !foreign.is_empty() {
        Some(Message::new("Tests changed in a language that testdelta does not read: ").list(foreign))
    } else {
        (is_bare(evidence.base) && is_bare(evidence.head)).then(|| {
            Message::new(
                "No tests were found. testdelta reads JavaScript, TypeScript, Go, Python, PHP, Swift and Rust, and ",
            )
            .code("testdelta scan --explain FILE")
            .text(" says why a file is not read")
        })
    }
}

pub fn caveats(evidence: &Evidence<'_>, repaired_policy: Option<&Fault>) -> Vec<Message> {
    let mut caveats = vec![];
    if evidence.head.options.only_files.is_some() {
        caveats.push(Message::new(
            "Only the changed test files, and those whose helpers changed, were read. Left out: what an edit to a \
             runner's configuration does to other files, and which tests reach changed code",
        ));
    }
    caveats.extend(out_of_sight(evidence));
    if let Some(fault) = repaired_policy {
        let message = Message::new("The base's policy is broken, so the defaults were used: ");
        caveats.push(message.and(Message::quoting(&fault.why)));
    }
    let is_changed = |found: &Diagnostic| evidence.changed_files.binary_search(&found.file).is_ok();
    // A syntax error in an untouched file is old debt, but a file that this clone cannot give us is a gap.
    let errors = evidence.base.diagnostics.iter().filter(|found| found.is_error);
    let mut errors = errors.filter(|e| is_changed(e) || e.code == "read-error").peekable();
    if let Some(first) = errors.peek().copied() {
        let unread: BTreeSet<_> = errors.map(|error| &*error.file).collect();
        let lead = if unread.len() == 1 { " (" } else { " (the first because " };
        let what = format!(
            "The base has {} that could not be read, so changes there may be missed: ",
            counted(unread.len(), "file")
        );
        caveats.push(Message::new(what).list(unread).text(lead).and(Message::quoting(&first.message)).text(")"));
    }
    let is_cut_short = |(pair, before, after): &(&Pair<'_>, &Detail, &Detail)| {
        pair.before.body != pair.after.body && (before.is_partial || after.is_partial)
    };
    let mut cut_short: BTreeSet<_> =
        evidence.detailed().filter(is_cut_short).map(|(pair, ..)| &*pair.after.file).collect();
    // What is wrong with these is told elsewhere.
    for error in evidence.base.diagnostics.iter().chain(&evidence.head.diagnostics).filter(|found| found.is_error) {
        cut_short.remove(&*error.file);
    }
    if !cut_short.is_empty() {
        let what = "Some edited tests could be read only in part, so a lost assertion may be missed in ";
        caveats.push(Message::new(what).list(cut_short));
    }
    let key = |found: &Diagnostic| (found.file.clone(), found.message.clone());
    let known: BTreeSet<_> = evidence.base.diagnostics.iter().map(key).collect();
    let new = evidence
        .head
        .diagnostics
        .iter()
        .filter(|found| !found.is_error && is_changed(found) && !known.contains(&key(found)));
    caveats.extend(new.take(WARNINGS).map(|found| {
        let place = found.line.map_or_else(|| found.file.to_string(), |line| format!("{}:{line}", found.file));
        Message::default().code(place).text(": ").and(Message::quoting(&found.message))
    }));
    caveats
}
