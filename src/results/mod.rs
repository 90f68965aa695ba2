//! JUnit results, joined to the declared tests.

mod addresses;
mod exporters;
mod index;
mod join;
mod junit;
mod titles;

use std::collections::BTreeSet;
use std::path::PathBuf;

use self::addresses::Family;
use self::index::Index;
use self::join::Join;
use self::junit::Report;
use crate::error::Result;
use crate::lang::Sources;
use crate::model::{Runs, ScanOptions, Test};
use crate::scan::Scan;

/// The reports of one or more runs.
pub struct Results(Vec<Report>);

impl Results {
    pub fn read(files: &[PathBuf]) -> Result<Self> {
        files.iter().map(|file| Report::read(file)).collect::<Result<_>>().map(Self)
    }

    /// `tests` are all those of `scan`, since a test that is left out could hide a tie.
    pub fn join(&self, scan: &Scan<'_>, tests: &[Test]) -> Runs<'_> {
        let join = Join { tests, index: Index::of(scan.sources.snapshot, tests, &cases(scan, tests)) };
        let mut runs = Runs::default();
        self.0.iter().for_each(|report| join.add(report, &mut runs));
        runs
    }
}

/// The rows of the tables and loops whose titles the runner fills in.
fn cases(scan: &Scan<'_>, tests: &[Test]) -> Vec<Test> {
    let is_filled_in =
        |test: &&Test| test.cases.count.is_some() && matches!(Family::of(test), Family::Titles | Family::Go);
    let files: BTreeSet<_> = tests.iter().filter(is_filled_in).map(|test| test.file.clone()).collect();
    if files.is_empty() {
        return vec![];
    }
    let options = ScanOptions { dependencies: false, expand_cases: true, ..scan.sources.options.clone() };
    Scan::open(Sources { options: &options, ..scan.sources }).inventory_of(Some(&files)).tests
}
