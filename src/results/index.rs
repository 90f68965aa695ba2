//! The declared tests, found by home and name.

use rustc_hash::FxHashMap;

use super::addresses::{self, Addresses, Family};
use super::titles::{HOLE, fits};
use crate::model::Test;
use crate::snapshot::Snapshot;

/// Linux's `PATH_MAX`. Hashing every ending of a longer text would take quadratic time.
const LONGEST_PATH: usize = 4_096;

/// A rank in the inventory.
pub type TestRank = usize;

/// The tests of one file, package or crate, or all those of a family.
#[derive(Default)]
pub struct Home {
    pub path: String,
    pub tests: Vec<TestRank>,
    names: FxHashMap<String, Vec<TestRank>>,
    /// The names with holes, by their first word if they have a whole one.
    patterns: FxHashMap<String, Vec<Pattern>>,
}

struct Pattern {
    text: String,
    test: TestRank,
    /// The name of each of its rows is among the plain names.
    has_known_rows: bool,
}

#[derive(Default)]
pub struct Homes {
    pub all: Vec<Home>,
    /// For a result that does not say where its test is.
    pub anywhere: Home,
    /// By each end of their paths.
    by_ending: FxHashMap<String, Vec<usize>>,
    by_path: FxHashMap<String, usize>,
}

#[derive(Default)]
pub struct Index {
    pub families: FxHashMap<Family, Homes>,
    pub by_explicit_id: FxHashMap<String, Vec<TestRank>>,
    /// By test.
    pub home_of: Vec<usize>,
}

impl Index {
    /// `cases` are the same tests with their tables expanded.
    pub fn of<'a>(snapshot: &'a Snapshot, tests: &'a [Test], cases: &'a [Test]) -> Self {
        let declaration =
            |test: &'a Test| (&test.file, test.span.line_start, test.span.column_start, &test.declaration);
        let (mut index, mut addresses) = (Self::default(), Addresses::new(snapshot));
        let mut rows = FxHashMap::<_, Vec<String>>::default();
        for case in cases.iter().filter(|case| case.cases.index.is_some()) {
            rows.entry(declaration(case)).or_default().push(addresses.of(case).1);
        }
        for (rank, test) in tests.iter().enumerate() {
            let (family, (path, name)) = (Family::of(test), addresses.of(test));
            let homes = index.families.entry(family).or_default();
            let home = homes.home(path);
            let rows = rows.get(&declaration(test)).filter(|_| name.contains(HOLE)).map_or(&[][..], Vec::as_slice);
            let rows: Vec<_> = rows.iter().filter(|row| !row.contains(HOLE) && fits(&name, row)).collect();
            match family {
                // A module that `#[path]` moves is known only by what its own file says.
                Family::Rust => homes.anywhere.add(addresses::name(test, path), rank, &[]),
                Family::Titles | Family::Php | Family::Go => homes.anywhere.add(name.clone(), rank, &rows),
                Family::Python => {}
            }
            homes.all[home].add(name, rank, &rows);
            index.home_of.push(home);
            test.explicit_ids.iter().for_each(|id| index.by_explicit_id.entry(id.clone()).or_default().push(rank));
        }
        index
    }
}

impl Homes {
    fn home(&mut self, path: &str) -> usize {
        if let Some(home) = self.by_path.get(path) {
            return *home;
        }
        endings(path).for_each(|ending| self.by_ending.entry(ending.to_owned()).or_default().push(self.all.len()));
        self.by_path.insert(path.to_owned(), self.all.len());
        self.all.push(Home { path: path.to_owned(), ..Home::default() });
        self.all.len() - 1
    }

    /// The homes whose paths end in `path`, as a runner that was started in a subfolder writes them.
    pub fn ending_in(&self, path: &str) -> &[usize] {
        self.by_ending.get(path).map_or(&[], Vec::as_slice)
    }

    /// As `ending_in`, or else the longest that `path` ends in, as an absolute path does.
    pub fn at(&self, path: &str) -> &[usize] {
        match self.ending_in(path) {
            [] => {
                let mut possible = endings(path).filter(|ending| ending.len() <= LONGEST_PATH);
                possible.find_map(|ending| self.by_path.get(ending)).map_or(&[], std::slice::from_ref)
            }
            homes => homes,
        }
    }
}

impl Home {
    fn add(&mut self, name: String, test: TestRank, rows: &[&String]) {
        self.tests.push(test);
        let mut add_name = |name: String| {
            let tests = self.names.entry(name).or_default();
            tests.extend(Some(test).filter(|test| tests.last() != Some(test)));
        };
        if !name.contains(HOLE) {
            return add_name(name);
        }
        rows.iter().for_each(|row| add_name((*row).clone()));
        let word = Some(first_word(&name)).filter(|word| !word.contains(HOLE)).unwrap_or_default().to_owned();
        self.patterns.entry(word).or_default().push(Pattern { text: name, test, has_known_rows: !rows.is_empty() });
    }

    pub fn named(&self, name: &str) -> &[TestRank] {
        self.names.get(name).map_or(&[], Vec::as_slice)
    }

    /// The tests whose placeholders `name` fills, but for those that only say less than another that fits.
    pub fn fitting(&self, name: &str) -> Vec<TestRank> {
        let words = [first_word(name), ""];
        let patterns =
            words[usize::from(name.is_empty())..].iter().filter_map(|word| self.patterns.get(*word)).flatten();
        // With no file to go by, a name that is wholly unknown would fit any result.
        let says_something =
            |pattern: &&Pattern| !self.path.is_empty() || pattern.text.contains(|c| c != HOLE && c != ' ');
        let mut found: Vec<_> = patterns.filter(says_something).filter(|pattern| fits(&pattern.text, name)).collect();
        if found.iter().any(|pattern| !pattern.has_known_rows) {
            found.retain(|pattern| !pattern.has_known_rows);
        }
        let Some(closest) = found.iter().map(|pattern| &pattern.text).max_by_key(|text| text.len()) else {
            return vec![];
        };
        let says_less = |text: &str| fits(text, closest) && !fits(closest, text);
        found.iter().filter(|pattern| !says_less(&pattern.text)).map(|pattern| pattern.test).collect()
    }
}

fn first_word(name: &str) -> &str {
    name.split([' ', '/']).next().unwrap_or_default()
}

/// Longest first.
fn endings(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(path.split_once('/')?.1))
}
