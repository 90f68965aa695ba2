//! Finding each result's test. A tie is never guessed.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::addresses::Family;
use super::exporters::{self, Reading};
use super::index::{Home, Homes, Index, TestRank};
use super::junit::{Case, Report};
use crate::lang::explicit_ids;
use crate::model::{Cases, Run, Runs, Test, Unmatched};

/// How many of an ambiguous result's tests are listed.
const CANDIDATES: usize = 10;

pub struct Join<'a> {
    pub tests: &'a [Test],
    pub index: Index,
}

enum Found<'r, 'a> {
    Nothing,
    /// With the row that it ran.
    One(TestRank, Option<&'r str>),
    Tie(std::borrow::Cow<'a, [TestRank]>),
    /// Each test of a module.
    All(&'a [TestRank]),
}

impl Join<'_> {
    pub fn add<'r>(&self, report: &'r Report, runs: &mut Runs<'r>) {
        let mut found: Vec<_> = report.cases.par_iter().map(|case| self.find(report, case, None)).collect();
        self.settle_by_neighbours(report, &mut found);
        self.settle_twins(report, &mut found);
        let mut ties = FxHashSet::default();
        for (case, found) in report.cases.iter().zip(&found) {
            let (matched, row, tied): (&[TestRank], _, &[TestRank]) = match found {
                Found::Nothing => (&[], None, &[]),
                Found::One(test, row) => (std::slice::from_ref(test), *row, &[]),
                Found::Tie(tests) => (&[], None, tests),
                Found::All(tests) => (tests, None, &[]),
            };
            for test in matched.iter().map(|rank| &self.tests[*rank]) {
                let project = exporters::project(report, case).filter(|_| &*test.runner == "playwright");
                let (outcome, seconds, reason) = (case.outcome, case.seconds, case.reason.as_deref());
                runs.by_test.entry(test.id).or_default().push(Run { outcome, case: row, project, seconds, reason });
            }
            if matched.is_empty() {
                let ids = tied.iter().map(|rank| self.tests[*rank].id);
                if ties.insert(tied.as_ptr()) {
                    runs.perhaps_ran.extend(ids.clone());
                }
                let (report, classname, name) = (&*report.name, &*case.classname, &*case.name);
                let candidates = ids.take(CANDIDATES).collect();
                runs.unmatched.push(Unmatched { report, classname, name, outcome: case.outcome, candidates });
            }
            runs.runners.extend(
                matched.first().map(|rank| &self.tests[*rank].runner).filter(|it| !runs.runners.contains(*it)).cloned(),
            );
        }
    }

    /// One suite of jest-junit is one file, so the results that are plain say where the others are.
    fn settle_by_neighbours<'r, 'a>(&'a self, report: &'r Report, found: &mut [Found<'r, 'a>]) {
        let mut rest = found;
        for cases in report.cases.chunk_by(|a, b| a.suite == b.suite) {
            let (suite, after) = rest.split_at_mut(cases.len());
            rest = after;
            let mut homes = suite.iter().filter_map(|found| match found {
                Found::One(test, _) if Family::of(&self.tests[*test]) == Family::Titles => {
                    Some(&self.index.home_of[*test])
                }
                _ => None,
            });
            let Some(home) = homes.next().filter(|first| homes.all(|home| home == *first)) else { continue };
            for (case, found) in cases.iter().zip(suite).filter(|(case, _)| exporters::is_from_jest(case)) {
                if !matches!(found, Found::One(..))
                    && let settled @ Found::One(..) = self.find(report, case, Some(std::slice::from_ref(home)))
                {
                    *found = settled;
                }
            }
        }
    }

    /// When tests of one file share a name and have as many results, all with one outcome, every pairing says the same.
    fn settle_twins(&self, report: &Report, found: &mut [Found<'_, '_>]) {
        let mut twins = FxHashMap::<_, Vec<usize>>::default();
        for (at, (case, found)) in report.cases.iter().zip(&*found).enumerate() {
            if let Found::Tie(tests) = found {
                twins.entry((tests[0], &case.name, exporters::project(report, case))).or_default().push(at);
            }
        }
        for results in twins.into_values() {
            let Found::Tie(tests) = &found[results[0]] else { continue };
            let first = &self.tests[tests[0]];
            let is_twin = |rank: &TestRank| {
                let test = &self.tests[*rank];
                test.file == first.file
                    && test.title == first.title
                    && !test.has_dynamic_title
                    && test.cases == Cases::default()
            };
            let is_alike = |at: &usize| report.cases[*at].outcome == report.cases[results[0]].outcome;
            if tests.len() == results.len() && tests.iter().all(is_twin) && results.iter().all(is_alike) {
                results.iter().zip(tests.to_vec()).for_each(|(at, test)| found[*at] = Found::One(test, None));
            }
        }
    }

    /// `presumed` are the homes of a result that names none.
    fn find<'r, 'a>(&'a self, report: &'r Report, case: &'r Case, presumed: Option<&'a [usize]>) -> Found<'r, 'a> {
        let families = Family::ALL.iter().filter(|family| presumed.is_none() || **family == Family::Titles);
        let by_name = families.filter_map(|family| Some((*family, self.index.families.get(family)?))).find_map(
            |(family, homes)| {
                let mut readings = exporters::readings(family, homes, report, case);
                readings.iter_mut().for_each(|reading| reading.homes = reading.homes.or(presumed));
                match (self.best(homes, &readings, case), family) {
                    (None, Family::Python) if let [module] = exporters::whole_module(homes, case) => {
                        Some(Found::All(&homes.all[*module].tests))
                    }
                    // Its file is known, so it is no test of another language.
                    (None, _) if readings.iter().any(|it| it.homes.is_some_and(|homes| !homes.is_empty())) => {
                        Some(Found::Nothing)
                    }
                    (found, _) => found,
                }
            },
        );
        match (self.by_explicit_id(case), by_name) {
            (Some(test), Some(Found::One(named, row))) if test == named => Found::One(test, row),
            (Some(test), _) => Found::One(test, None),
            (None, found) => found.unwrap_or(Found::Nothing),
        }
    }

    fn by_explicit_id(&self, case: &Case) -> Option<TestRank> {
        if self.index.by_explicit_id.is_empty() {
            return None;
        }
        let in_title = explicit_ids::in_title(&case.name);
        let mut tests =
            case.explicit_ids.iter().chain(&in_title).filter_map(|id| self.index.by_explicit_id.get(id)).flatten();
        tests.next().copied().filter(|first| tests.all(|test| test == first))
    }

    /// Of the readings that agree on the row, one that is a test's very name wins over one that fills placeholders.
    fn best<'r, 'a>(&'a self, homes: &'a Homes, readings: &[Reading<'r, '_>], case: &'r Case) -> Option<Found<'r, 'a>> {
        readings.chunk_by(|a, b| a.case == b.case).find_map(|readings| {
            let named = readings.iter().find_map(|it| self.among(homes, it, case, |home| home.named(&it.name).into()));
            named.or_else(|| {
                readings.iter().find_map(|it| self.among(homes, it, case, |home| home.fitting(&it.name).into()))
            })
        })
    }

    fn among<'r, 'a>(
        &'a self,
        homes: &'a Homes,
        reading: &Reading<'r, '_>,
        case: &'r Case,
        search: impl Fn(&'a Home) -> std::borrow::Cow<'a, [TestRank]>,
    ) -> Option<Found<'r, 'a>> {
        let tests = match reading.homes {
            None => search(&homes.anywhere),
            Some([only]) => search(&homes.all[*only]),
            Some(several) => several.iter().flat_map(|home| search(&homes.all[*home]).into_owned()).collect(),
        };
        let rank = match tests[..] {
            [] => return None,
            [only] => only,
            _ => match self.on_line(&tests, case.line.filter(|_| reading.homes.is_some())) {
                Some(only) => only,
                None => return Some(Found::Tie(tests)),
            },
        };
        let test = &self.tests[rank];
        let is_one_of_many = test.has_dynamic_title || test.cases.is_parameterized || test.cases.is_in_loop;
        Some(Found::One(rank, reading.case.or(is_one_of_many.then_some(case.name.trim()))))
    }

    /// Exporters count lines from 0 or from 1.
    fn on_line(&self, tests: &[TestRank], line: Option<u32>) -> Option<TestRank> {
        let line = line?;
        let holds = |rank: &&TestRank| {
            let span = self.tests[**rank].span;
            (span.line_start..=span.line_end).contains(&line) || span.line_start == line.saturating_add(1)
        };
        let mut there = tests.iter().filter(holds);
        there.next().copied().filter(|_| there.next().is_none())
    }
}
