use rustc_hash::{FxHashMap, FxHashSet};

use super::heirs::Heirs;
use super::rows::NewRows;
use super::{Hit, Rule};
use crate::model::{
    Check, Declared, Evidence, Fate, Level, Message, Pair, Purpose, Removal, Test, counted, number, word_overlap,
    word_set,
};

pub static RULE: Rule = Rule {
    id: "removed",
    level: Level::Warning,
    summary: "deletes a test",
    page: include_str!("../../docs/rules/removed.md"),
    check,
};

/// How alike an added test must be, from 0 to 1, to be named as a likely successor.
const SUCCESSOR_LIKENESS: f32 = 0.4;
/// Past this many pairs of tests in one file, no successors are looked for.
const SUCCESSOR_PAIRS: usize = 10_000;

/// Each suite's file, its title and the titles around it.
type SuiteNames<'e> = FxHashSet<(&'e str, (&'e String, &'e [String]))>;

fn check<'e>(evidence: &'e Evidence<'e>) -> Vec<Hit<'e>> {
    let mut hits: Vec<_> = evidence.pairs.iter().filter_map(unproven).collect();
    if evidence.removed.is_empty() {
        return hits;
    }
    let (mut rows, heirs) = (NewRows::of(evidence), Heirs::of(evidence));
    let suites: SuiteNames<'_> =
        evidence.head.suites.iter().filter_map(|suite| Some((&*suite.file, suite.path.split_last()?))).collect();
    let mut lost: FxHashMap<&str, Vec<&Removal<'_>>> = FxHashMap::default();
    for removal in &evidence.removed {
        if matches!(removal.fate, Fate::CommentedOut(_) | Fate::NotCollected { .. }) {
            continue;
        }
        let Some((excuse, remark)) = excuse(removal, &mut rows, &heirs, &suites) else {
            lost.entry(removal.scope()).or_default().push(removal);
            continue;
        };
        let hit = Hit::on_former(removal.test, Message::new(excuse)).remark(remark).level(Some(Level::Note));
        hits.push(hit.because(format!("{}\n{excuse}", removal.scope())));
    }
    let mut added: FxHashMap<&str, Vec<&Test>> = FxHashMap::default();
    for addition in &evidence.added {
        added.entry(&addition.test.file).or_default().push(addition.test);
    }
    hits.extend(
        lost.into_iter().flat_map(|(scope, lost)| together(scope, &lost, added.remove(scope).unwrap_or_default())),
    );
    hits
}

/// Why a removal is only a note, and where to look.
fn excuse<'e>(
    removal: &Removal<'_>,
    rows: &mut NewRows<'e>,
    heirs: &Heirs<'e>,
    suites: &SuiteNames<'_>,
) -> Option<(&'static str, Message)> {
    let see = |tests: &[&Test]| Message::new("See ").list(tests.iter().map(|test| test.shown_name()));
    if let Fate::WentWith(code) = &removal.fate {
        Some(("Removed with the code under test", Message::default().code(code).text(" is gone")))
    } else if let Fate::Duplicate(twin) = removal.fate {
        Some(("Removed, but an identical test remains", see(&[twin])))
    } else if became_a_suite(removal, suites) {
        Some(("It only held subtests, and is now a suite", Message::default()))
    } else if let Some(host) = rows.take_for(removal).or_else(|| heirs.loop_for(removal)) {
        Some(("Folded into a table", see(&[host])))
    } else if let Some(tests) = heirs.of_rows(removal) {
        Some(("Unrolled into a test for each row", see(&tests)))
    } else if let Some(parts) = heirs.of_parts(removal, rows) {
        Some(("Split or merged, with every assertion kept", see(&parts)))
    } else if let Some(parent) = heirs.parent_of(removal) {
        Some(("Merged into its parent", see(&[parent])))
    } else if let Some(callers) = heirs.callers_of(removal) {
        Some(("Now a helper of other tests", see(&callers)))
    } else {
        is_placeholder(removal.test).then(|| ("Removed, but it was only a placeholder", Message::default()))
    }
}

/// A subtest that did not come along is a removal of its own.
fn became_a_suite(Removal { test, detail, .. }: &Removal<'_>, suites: &SuiteNames<'_>) -> bool {
    let checks = detail.assertions.iter().filter(|assertion| assertion.claim.check != Check::Plan);
    let mut purposes = checks.map(|assertion| assertion.purpose);
    suites.contains(&(&*test.file, (&test.title, &test.suite_path[..])))
        && purposes.clone().any(|purpose| purpose == Purpose::Subtest)
        && !purposes.any(|purpose| matches!(purpose, Purpose::Deliberate | Purpose::Setup))
}

/// A title that never had a function to run.
fn is_placeholder(test: &Test) -> bool {
    !test.can_run() && (test.body.is_none() || test.has_empty_body)
}

/// The hits for what one file or deleted folder lost.
fn together<'e>(scope: &str, lost: &[&Removal<'e>], mut added: Vec<&'e Test>) -> Vec<Hit<'e>> {
    let message = match (lost[0].deleted_path, lost.len(), added.len()) {
        (Some(path), ..) if *path == *lost[0].test.file => Message::new("Removed with the file"),
        (Some(folder), ..) => Message::new("Removed with the folder ").code(folder),
        (None, 1, _) | (None, _, 0) => Message::new("Removed"),
        (None, removed, added) => Message::new(format!("{} removed, {} added", number(removed), number(added))),
    };
    let candidates = if lost.len() * added.len() <= SUCCESSOR_PAIRS { added.clone() } else { vec![] };
    if lost.len() == 1 {
        added.clear();
    }
    let hit = |removal: &&Removal<'e>| {
        let hit = Hit::on_former(removal.test, message.clone()).remark(remark(removal.test, &candidates));
        hit.because(scope).beside(std::mem::take(&mut added))
    };
    lost.iter().map(hit).collect()
}

fn remark(test: &Test, added: &[&Test]) -> Message {
    let standing = match test.cases.count {
        _ if !test.can_run() => Message::new("It was already skipped"),
        Some(cases @ 2..) => Message::new(format!("It had {}", counted(cases as usize, "case"))),
        _ => Message::default(),
    };
    let title = word_set([&*test.title]);
    let likeness = |other: &Test| {
        let bodies = test.body.as_ref().zip(other.body.as_ref());
        (word_overlap(&title, &word_set([&*other.title])) + bodies.map_or(0.0, |(a, b)| a.sketch.likeness(&b.sketch)))
            / 2.0
    };
    let scored = added.iter().map(|other| (likeness(other), other)).filter(|(score, _)| *score >= SUCCESSOR_LIKENESS);
    let successor = scored.max_by(|a, b| a.0.total_cmp(&b.0));
    standing.then(successor.map(|(_, other)| Message::new("Likely successor: ").code(&other.title)).unwrap_or_default())
}

/// An id or link cannot launder a removal.
fn unproven<'e>(pair: &Pair<'e>) -> Option<Hit<'e>> {
    let message =
        Message::new("Removed. This change says that it became the unlike test ").code(pair.after.shown_name());
    let message = match pair.unproven? {
        Declared::ExplicitId(id) => message.text(", by the id ").code(id),
        Declared::Link { reason } if reason.is_empty() => message.text(", by a link with no reason"),
        Declared::Link { reason } => message.text(", by a link. Reason: ").code(reason),
    };
    Some(Hit::on_former(pair.before, message))
}
