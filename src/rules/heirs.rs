//! The new and edited tests that carry on the work of a removed one.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::checks::loses_nothing;
use super::mentions::Mentions;
use super::rows::{NewRows, common_words, tables, words_in};
use crate::model::{
    Assertion, Check, Detail, Evidence, FilePath, Hash, Purpose, Removal, Test, Value, Words, share, word_overlap,
    word_set, words_of,
};

/// How many of the tests that gained one assertion, or of a file's new loops, are looked at.
const CANDIDATES: usize = 16;
/// The share of a removed test's names that its heirs must use.
const NAMES_KEPT: f32 = 0.75;
/// How alike, from 0 to 1, the titles of a removed test and of a loop that took it in must be.
const TITLE_LIKENESS: f32 = 0.75;
/// Past this many new assertions, a test is not ranked against each removed one.
const RANKED_ASSERTIONS: usize = 256;

struct Heir<'e> {
    test: &'e Test,
    detail: &'e Detail,
    words: Words<'e>,
    gained: Vec<&'e Assertion>,
    mentions: OnceCell<Mentions<'e>>,
}

#[derive(Default)]
pub struct Heirs<'e> {
    all: Vec<Heir<'e>>,
    /// Sorted.
    changed_files: &'e [FilePath],
    /// By each of the `keys` of an assertion that they gained.
    by_gained: FxHashMap<u64, Vec<usize>>,
    /// By file or package and name, the tests that gained a helper's assertions.
    by_helper: FxHashMap<(&'e str, &'e str), Vec<usize>>,
    /// The edited tests, by their id in the base.
    by_former_id: FxHashMap<Hash, usize>,
    /// By file or package, the tests that are newly declared for cases that cannot be read.
    loops: FxHashMap<&'e str, Vec<usize>>,
    /// By file or package and word, the new tests that have it.
    by_word: FxHashMap<(&'e str, &'e str), Vec<usize>>,
}

impl<'e> Heir<'e> {
    fn new(test: &'e Test, detail: &'e Detail, former: Option<&Detail>) -> Self {
        // An assertion that leaves a subtest for its parent is new to the parent.
        let placed = |assertion: &Assertion| (gist(assertion), assertion.purpose == Purpose::Subtest);
        let had: FxHashSet<_> = former.into_iter().flat_map(checks).map(placed).collect();
        let gained = checks(detail).filter(|assertion| !had.contains(&placed(assertion))).collect();
        Self { test, detail, words: words_in(test, detail), gained, mentions: OnceCell::new() }
    }

    fn mentions(&self) -> &Mentions<'e> {
        self.mentions.get_or_init(|| Mentions::in_test(self.detail))
    }

    fn has_word(&self, word: &str) -> bool {
        self.words.contains(word) || self.mentions().has(word)
    }

    fn has_value(&self, literal: &String) -> bool {
        self.detail.literals.binary_search(literal).is_ok() || self.mentions().literals.contains(&**literal)
    }

    /// Whether those of its new assertions that are `at_hand` would be no weakening, as an edit of `removal`.
    fn asks_as_much(&self, removal: &Removal<'_>, at_hand: impl Fn(&Assertion) -> bool) -> bool {
        if self.gained.len() > RANKED_ASSERTIONS {
            return false;
        }
        let assertions: Vec<_> = self.gained.iter().copied().filter(|new| at_hand(new)).cloned().collect();
        // Ranking lets one check stand for several, which takes a match of the two tests to justify.
        let count = |all: &[Assertion]| {
            all.iter().filter(|it| it.purpose == Purpose::Deliberate && it.claim.check != Check::Plan).count()
        };
        !assertions.is_empty()
            && count(&assertions) >= count(&removal.detail.assertions)
            && self.test.off_when().implies(&removal.test.off_when())
            && loses_nothing(&removal.detail, &Detail { assertions, ..self.detail.clone() })
    }
}

impl<'e> Heirs<'e> {
    pub fn of(evidence: &'e Evidence<'e>) -> Self {
        let added = evidence.added.iter().filter_map(|added| Some((added.test, added.detail.as_ref()?, None)));
        let edited = evidence.detailed().filter(|(pair, ..)| pair.before.body != pair.after.body);
        let edited = edited.map(|(pair, before, after)| (pair.after, after, Some((pair.before, before))));
        let mut heirs = Self { changed_files: evidence.changed_files, ..Self::default() };
        for (test, detail, former) in added.chain(edited).filter(|(test, ..)| test.can_run()) {
            let (container, index) = (&**test.container(), heirs.all.len());
            let heir = Heir::new(test, detail, former.map(|(_, detail)| detail));
            for key in heir.gained.iter().flat_map(|gained| keys(test, gained)).collect::<FxHashSet<_>>() {
                heirs.by_gained.entry(key).or_default().push(index);
            }
            for helper in heir.gained.iter().filter_map(|gained| gained.helper.as_deref()).collect::<FxHashSet<_>>() {
                heirs.by_helper.entry((container, helper)).or_default().push(index);
            }
            heirs.by_former_id.extend(former.map(|(before, _)| (before.id, index)));
            if test.cases.are_unread() && former.is_none_or(|(before, _)| !before.cases.are_unread()) {
                heirs.loops.entry(container).or_default().push(index);
            }
            for word in heir.words.iter().copied().filter(|_| former.is_none()) {
                heirs.by_word.entry((container, word)).or_default().push(index);
            }
            heirs.all.push(heir);
        }
        heirs
    }

    /// The tests that between them have every assertion and value of a test that was split or merged.
    pub fn of_parts(&self, removal: &Removal<'_>, rows: &NewRows<'e>) -> Option<Vec<&'e Test>> {
        let Removal { test, detail, .. } = plain(removal)?;
        let heirs = self.gainers(test, detail);
        // A test that only became rows has to find a row of its own.
        heirs.first()?;
        let kept: FxHashSet<_> =
            heirs.iter().flat_map(|heir| checks(heir.detail).flat_map(|it| keys(heir.test, it))).collect();
        let mut hosts = BTreeMap::new();
        for ([gist, text], assertion) in checks(detail).map(|assertion| (keys(test, assertion), assertion)) {
            match (!kept.contains(&gist)).then(|| rows.host_of(&assertion.claim)) {
                Some(Some(host)) => hosts.extend([(host.test.place(), host)]),
                Some(None) if !kept.contains(&text) => return None,
                _ => {}
            }
        }
        let is_in_a_table = |text: &str| hosts.values().any(|host| words_of(text).all(|word| host.has_word(word)));
        let has_value = |value: &String| heirs.iter().any(|heir| heir.has_value(value)) || is_in_a_table(value);
        let has_name = |name: &str| heirs.iter().any(|heir| heir.has_word(name)) || is_in_a_table(name);
        // As they are written, or else without the variables and helpers that only lead to them.
        let has_names = share(&names(detail), has_name) >= NAMES_KEPT
            || share(&Mentions::in_test(detail).names, has_name) >= NAMES_KEPT;
        let tables =
            hosts.values().map(|host| host.test).filter(|host| heirs.iter().all(|heir| heir.test.id != host.id));
        let parts: Vec<_> = heirs.iter().map(|heir| heir.test).chain(tables).collect();
        let runs_as_widely = parts.iter().all(|part| part.off_when().implies(&test.off_when()));
        (has_names && runs_as_widely && detail.literals.iter().all(has_value)).then_some(parts)
    }

    /// For each assertion of a test, the most alike of the tests that gained it.
    fn gainers(&self, test: &Test, detail: &Detail) -> Vec<&Heir<'e>> {
        let words = words_in(test, detail);
        let nearest = |assertion: &Assertion| {
            let gainers = keys(test, assertion).iter().find_map(|key| self.by_gained.get(key))?.iter().take(CANDIDATES);
            let gainers = gainers.filter(|index| !self.tests_a_namesake(self.all[**index].detail, detail));
            let likeness = |index: &usize| word_overlap(&words, &self.all[*index].words);
            gainers.copied().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
        };
        let chosen: BTreeSet<usize> = checks(detail).filter_map(nearest).collect();
        chosen.into_iter().map(|index| &self.all[index]).collect()
    }

    /// Whether a name of the code under test means another file's to the heir, though the old file is as it was.
    fn tests_a_namesake(&self, heir: &Detail, removed: &Detail) -> bool {
        let mut lost = removed.uses.iter().filter(|old| !old.name.is_empty() && !heir.uses.contains(old));
        lost.any(|old| {
            self.changed_files.binary_search(&old.file).is_err() && heir.uses.iter().any(|new| new.name == old.name)
        })
    }

    /// The parent that now does the work of its removed subtest itself.
    pub fn parent_of(&self, removal: &Removal<'_>) -> Option<&'e Test> {
        let parent = &self.all[*self.by_former_id.get(&plain(removal)?.test.parent_id?)?];
        let has_values = removal.detail.literals.iter().all(|value| parent.has_value(value));
        (has_values && parent.asks_as_much(removal, |new| new.purpose != Purpose::Subtest)).then_some(parent.test)
    }

    /// The tests that call the function of a removed test, which is now their helper.
    pub fn callers_of(&self, removal: &Removal<'_>) -> Option<Vec<&'e Test>> {
        let test = plain(removal)?.test;
        let callers = self.by_helper.get(&(&**test.container(), &*test.title))?;
        let callers = callers.iter().take(CANDIDATES).map(|index| &self.all[*index]);
        let is_in_it = |new: &Assertion| new.helper.as_ref() == Some(&test.title);
        callers
            .clone()
            .any(|heir| heir.asks_as_much(removal, is_in_it))
            .then(|| callers.map(|heir| heir.test).collect())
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

/// A test with one case, of which everything was read.
fn plain<'r, 'e>(removal: &'r Removal<'e>) -> Option<&'r Removal<'e>> {
    let Removal { test, detail, .. } = removal;
    (!test.cases.is_parameterized && !test.cases.is_in_loop && !detail.is_partial).then_some(removal)
}

/// What an assertion says, whatever its variables are called.
fn gist(Assertion { claim, .. }: &Assertion) -> u64 {
    let expected: Vec<_> = claim.expected.iter().map(Value::id).collect();
    FxBuildHasher.hash_one((claim.subject.id(), &claim.check, expected, claim.is_negated))
}

/// An assertion is known anywhere by what it says, and in its own file or package by its text too.
fn keys(test: &Test, assertion: &Assertion) -> [u64; 2] {
    [gist(assertion), FxBuildHasher.hash_one((test.container(), &assertion.text))]
}
