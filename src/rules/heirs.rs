//! The new and edited tests that carry on the work of a removed one.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::rows::{common_words, tables, words_in};
use crate::model::{Assertion, Detail, Evidence, Purpose, Removal, Test, Words, share, word_overlap, word_set};

/// How many of the tests that gained one assertion, or of a file's new loops, are looked at.
const CANDIDATES: usize = 16;
/// The share of a removed test's names that its heirs must use.
const NAMES_KEPT: f32 = 0.75;
/// How alike, from 0 to 1, the titles of a removed test and of a loop that took it in must be.
const TITLE_LIKENESS: f32 = 0.75;

struct Heir<'e> {
    test: &'e Test,
    detail: &'e Detail,
    words: Words<'e>,
}

#[derive(Default)]
pub struct Heirs<'e> {
    all: Vec<Heir<'e>>,
    /// By file or package and the assertion's text.
    by_gained: FxHashMap<(&'e str, &'e str), Vec<usize>>,
    /// By file or package, the tests that are newly declared for cases that cannot be read.
    loops: FxHashMap<&'e str, Vec<usize>>,
    /// By file or package and word, the new tests that have it.
    by_word: FxHashMap<(&'e str, &'e str), Vec<usize>>,
}

impl<'e> Heirs<'e> {
    pub fn of(evidence: &'e Evidence<'e>) -> Self {
        let added = evidence.added.iter().filter_map(|added| Some((added.test, added.detail.as_ref()?, None)));
        let edited = evidence.detailed().filter(|(pair, ..)| pair.before.body != pair.after.body);
        let edited = edited.map(|(pair, before, after)| (pair.after, after, Some((pair.before, before))));
        let mut heirs = Self::default();
        for (test, detail, former) in added.chain(edited).filter(|(test, ..)| test.can_run()) {
            let (container, index) = (&**test.container(), heirs.all.len());
            let had: FxHashSet<_> = former.iter().flat_map(|(_, detail)| checks(detail)).map(|old| &old.text).collect();
            for gained in checks(detail).filter(|assertion| !had.contains(&assertion.text)) {
                heirs.by_gained.entry((container, &gained.text)).or_default().push(index);
            }
            if test.cases.are_unread() && former.is_none_or(|(before, _)| !before.cases.are_unread()) {
                heirs.loops.entry(container).or_default().push(index);
            }
            let words = words_in(test, detail);
            for word in words.iter().copied().filter(|_| former.is_none()) {
                heirs.by_word.entry((container, word)).or_default().push(index);
            }
            heirs.all.push(Heir { test, detail, words });
        }
        heirs
    }

    /// The tests that between them have every assertion and value of a test that was split or merged.
    pub fn of_parts(&self, Removal { test, detail, .. }: &Removal<'_>) -> Option<Vec<&'e Test>> {
        if test.cases.is_parameterized || test.cases.is_in_loop || detail.is_partial {
            return None;
        }
        let words = words_in(test, detail);
        let nearest = |assertion: &Assertion| {
            let gainers = self.by_gained.get(&(&**test.container(), &*assertion.text))?.iter().take(CANDIDATES);
            let likeness = |index: &usize| word_overlap(&words, &self.all[*index].words);
            gainers.copied().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
        };
        let mut chosen: Vec<usize> = checks(detail).filter_map(nearest).collect();
        chosen.sort_unstable();
        chosen.dedup();
        let heirs = || chosen.iter().map(|index| &self.all[*index]);
        let texts: FxHashSet<_> = heirs().flat_map(|heir| checks(heir.detail)).map(|kept| &kept.text).collect();
        let values: FxHashSet<_> = heirs().flat_map(|heir| &heir.detail.literals).collect();
        let is_whole = checks(detail).all(|assertion| texts.contains(&assertion.text))
            && detail.literals.iter().all(|value| values.contains(value))
            && share(&names(detail), |name| heirs().any(|heir| heir.words.contains(name))) >= NAMES_KEPT;
        let runs_as_widely = heirs().all(|heir| heir.test.off_when().implies(&test.off_when()));
        (is_whole && runs_as_widely).then(|| heirs().map(|heir| heir.test).collect())
    }

    /// The new test for each row of a removed test's table, when every row has one.
    pub fn of_rows(&self, Removal { test, detail, .. }: &Removal<'_>) -> Option<Vec<&'e Test>> {
        let (table, names) = (*tables(test, Some(detail)).last()?, names(detail));
        let (common, container) = (common_words(&table.rows), &**test.container());
        let heir_of = |row: &String| {
            let words = &word_set([row.as_str()]) - &common;
            let lists = words.iter().filter_map(|word| self.by_word.get(&(container, *word)));
            let near: BTreeSet<usize> = lists.flat_map(|list| list.iter().take(CANDIDATES)).copied().collect();
            let fits = |heir: &&Heir<'_>| {
                share(&words, |word| heir.words.contains(word)) >= NAMES_KEPT
                    && share(&names, |name| heir.words.contains(name)) >= NAMES_KEPT / 2.0
                    && checks(heir.detail).next().is_some()
                    && heir.test.off_when().implies(&test.off_when())
            };
            near.into_iter().map(|index| &self.all[index]).find(fits).map(|heir| heir.test)
        };
        table.rows.iter().map(heir_of).collect::<Option<Vec<_>>>().filter(|heirs| !heirs.is_empty())
    }

    /// The loop over computed cases that has a removed test's title and code.
    pub fn loop_for(&self, Removal { test, detail, .. }: &Removal<'_>) -> Option<&'e Test> {
        let (title, names) = (word_set([&*test.title]), names(detail));
        let mut loops = self.loops.get(&**test.container())?.iter().take(CANDIDATES).map(|index| &self.all[*index]);
        let fits = |heir: &&Heir<'_>| {
            word_overlap(&title, &word_set([&*heir.test.title])) >= TITLE_LIKENESS
                && share(&names, |name| heir.words.contains(name)) >= NAMES_KEPT / 2.0
        };
        loops.find(fits).map(|heir| heir.test)
    }
}

fn checks(detail: &Detail) -> impl Iterator<Item = &Assertion> {
    detail.assertions.iter().filter(|assertion| assertion.defect.is_none() && assertion.purpose != Purpose::Hook)
}

fn names(detail: &Detail) -> Words<'_> {
    word_set(detail.names.iter().map(String::as_str))
}
