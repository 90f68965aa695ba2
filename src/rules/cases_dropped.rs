use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::rows::{NewRows, common_words, tables, words_in};
use super::{Hit, Rule};
use crate::model::{Evidence, Level, Message, Pair, Table, Words, counted, number, share, word_overlap, word_set};

pub static RULE: Rule = Rule {
    id: "cases-dropped",
    level: Level::Warning,
    summary: "removes rows from a literal table of cases, or from a literal list that declares tests in a loop",
    page: include_str!("../../docs/rules/cases-dropped.md"),
    check,
};

/// How alike, from 0 to 1, two rows at different places must be for one to be an edit of the other.
const EDIT_LIKENESS: f32 = 0.5;
/// Past this many pairs of rows, only their places say which are edits.
const EDIT_PAIRS: usize = 40_000;
/// The share of a row's own words that a test must have for the row to have become it.
const WORDS_KEPT: f32 = 0.7;
/// How many of a file's new tests a lost row is looked for in.
const NEW_TESTS: usize = 500;
const ROW_CHARS: usize = 80;

fn check<'e>(evidence: &'e Evidence<'e>) -> Vec<Hit<'e>> {
    let new_rows = LazyCell::new(|| NewRows::of(evidence));
    let new_tests = LazyCell::new(|| new_tests(evidence));
    // All the tests of a suite share its table.
    let mut known = FxHashMap::default();
    let mut hits = vec![];
    for pair in &evidence.pairs {
        for (old, new) in changed_tables(pair) {
            let dropped = known.entry((&old.place, new.map(|table| &table.place))).or_insert_with(|| {
                let in_tests = new_tests.get(&**pair.after.container()).map_or(&[][..], Vec::as_slice);
                let mut rows = lost(&old.rows, new.map_or(&[], |table| &table.rows));
                let common = common_words(&old.rows);
                let stayed = new.iter().flat_map(|table| &table.rows).map(String::as_str).collect();
                let merged = merged_cells(pair);
                rows.retain(|row| !cells(row).all(|cell| merged.contains(cell)));
                rows.retain(|row| {
                    let words = &word_set([*row]) - &common;
                    !new_rows.took_over(row, &words, &stayed) && !became_code(&words, in_tests)
                });
                rows
            });
            if !dropped.is_empty() {
                let count = format!("{} of {} dropped: ", number(dropped.len()), counted(old.rows.len(), "case"));
                let hit = Hit::on_pair(pair, Message::new(count).list(dropped.iter().map(|row| label(row))));
                hits.push(match new {
                    Some(table) => hit.at(&table.place),
                    None => hit.because(format!("{:?}", old.place)),
                });
            }
        }
    }
    hits
}

/// Each table whose rows changed, with what it became: `None` when the test is now declared without it.
fn changed_tables<'e>(pair: &'e Pair<'e>) -> Vec<(&'e Table, Option<&'e Table>)> {
    let detail = |side: usize| pair.details.as_ref().map(|details| &details[side]);
    let (old, new) = (tables(pair.before, detail(0)), tables(pair.after, detail(1)));
    if old.iter().map(|table| &table.rows).eq(new.iter().map(|table| &table.rows)) || !pair.still_runs() {
        return vec![];
    }
    let counterpart = |(index, table): (usize, &'e Table)| {
        let rows: FxHashSet<_> = table.rows.iter().collect();
        let shared = |other: &Table| other.rows.iter().filter(|row| rows.contains(row)).count();
        let in_place = new.get(index).copied().filter(|_| old.len() == new.len());
        let best =
            new.iter().copied().filter(|other| shared(other) > 0).chain(in_place).max_by_key(|other| shared(other));
        let is_known = best.is_some() || index < pair.before.cases.tables.len() && !pair.after.cases.are_unread();
        is_known.then_some((table, best))
    };
    old.iter().copied().enumerate().filter_map(counterpart).collect()
}

/// The values in a test's new rows, when it now has fewer tables: stacked ones may have been multiplied out.
fn merged_cells<'e>(pair: &Pair<'e>) -> FxHashSet<&'e str> {
    let (old, new) = (&pair.before.cases.tables, &pair.after.cases.tables);
    if new.len() >= old.len() {
        return FxHashSet::default();
    }
    let had: FxHashSet<_> = old.iter().flat_map(|table| &table.rows).collect();
    new.iter().flat_map(|table| &table.rows).filter(|row| !had.contains(row)).flat_map(|row| cells(row)).collect()
}

fn cells(row: &str) -> impl Iterator<Item = &str> {
    row.split(',').map(|cell| cell.trim_matches([' ', '(', ')', '[', ']']))
}

/// The rows of `old` that `new` has neither as they were nor edited.
fn lost<'r>(old: &'r [String], new: &'r [String]) -> Vec<&'r str> {
    let (mut gone, mut come) = (only_in(old, new), only_in(new, old));
    if come.iter().any(|(_, row)| row.starts_with(['.', '*'])) {
        // A spread brings in rows that cannot be seen here.
        return vec![];
    }
    if gone.len() * come.len() <= EDIT_PAIRS {
        let common = common_words(old);
        let words = |rows: &[(_, &'r str)]| Vec::from_iter(rows.iter().map(|(_, row)| &word_set([*row]) - &common));
        let (ours, theirs) = (words(&gone), words(&come));
        let pairs = (0..ours.len()).flat_map(|a| (0..theirs.len()).map(move |b| (a, b)));
        let mut alike: Vec<_> = pairs.map(|(a, b)| (word_overlap(&ours[a], &theirs[b]), a, b)).collect();
        alike.retain(|(likeness, ..)| *likeness >= EDIT_LIKENESS);
        alike.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, a, b) in alike {
            if !gone[a].1.is_empty() && !come[b].1.is_empty() {
                (gone[a].1, come[b].1) = ("", "");
            }
        }
    }
    let mut in_place: FxHashMap<_, usize> = FxHashMap::default();
    for (anchor, _) in come.iter().filter(|(_, row)| !row.is_empty()) {
        *in_place.entry(*anchor).or_default() += 1;
    }
    let mut is_replaced = |anchor| in_place.get_mut(&anchor).filter(|left| **left > 0).map(|left| *left -= 1).is_some();
    gone.into_iter().filter(|(anchor, row)| !row.is_empty() && !is_replaced(*anchor)).map(|(_, row)| row).collect()
}

/// The distinct rows that `other` lacks, each with the nearest row above it that `other` has.
fn only_in<'r>(rows: &'r [String], other: &[String]) -> Vec<(Option<&'r str>, &'r str)> {
    let (shared, mut seen): (FxHashSet<_>, _) = (other.iter().collect(), FxHashSet::default());
    let (mut anchor, mut only) = (None, vec![]);
    for row in rows {
        if shared.contains(row) {
            anchor = Some(&**row);
        } else if seen.insert(row) {
            only.push((anchor, &**row));
        }
    }
    only
}

/// By file or package, the words of each new test and those that each edited test gained.
fn new_tests<'e>(evidence: &'e Evidence<'e>) -> FxHashMap<&'e str, Vec<Words<'e>>> {
    let added =
        evidence.added.iter().filter_map(|added| Some((added.test, words_in(added.test, added.detail.as_ref()?))));
    let edited =
        evidence.detailed().filter(|(pair, ..)| pair.before.body != pair.after.body).map(|(pair, before, after)| {
            let lost_a_table = tables(pair.after, Some(after)).len() < tables(pair.before, Some(before)).len();
            let now = words_in(pair.after, after);
            (pair.after, if lost_a_table { now } else { &now - &words_in(pair.before, before) })
        });
    let mut tests: FxHashMap<&str, Vec<_>> = FxHashMap::default();
    for (test, words) in added.chain(edited).filter(|(test, _)| test.can_run()) {
        tests.entry(test.container()).or_default().push(words);
    }
    tests
}

fn became_code(row: &Words<'_>, tests: &[Words<'_>]) -> bool {
    tests.iter().take(NEW_TESTS).any(|test| share(row, |word| test.contains(word)) >= WORDS_KEPT)
}

/// The start of a row, which is where its name usually is.
fn label(row: &str) -> String {
    row.char_indices().nth(ROW_CHARS).map_or_else(|| row.to_owned(), |(end, _)| format!("{}…", &row[..end]))
}
