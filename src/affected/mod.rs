//! The head's tests that a change can reach.

mod why;

use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::why::chain;
use crate::compare::Sides;
use crate::config::Policy;
use crate::error::Result;
use crate::lang::{Outlines, Sources};
use crate::model::{Affected, AffectedTest, Cause, Diagnostic, Graph, Inventory, ScanOptions, Test, Unfollowed};
use crate::reach::{Reach, add_dependencies};
use crate::scan::Scan;
use crate::workers::on_workers;

#[derive(Debug, Default, Clone)]
pub struct AffectedOptions {
    /// Find each test's chain to the change.
    pub why: bool,
    /// Work out each runner's arguments.
    pub arguments: bool,
    /// Select every test of a file that has an affected one.
    pub whole_files: bool,
    /// Leave out the tests of other runners.
    pub runner: Option<String>,
    /// Leave out the tests outside this folder.
    pub within: String,
}

struct Side<'a> {
    scan: Scan<'a>,
    inventory: Inventory,
    reaches: Vec<Reach>,
}

pub fn affected(sides: &Sides, options: &AffectedOptions) -> Result<Affected> {
    let discovery = Policy::between(&sides.base, &sides.head)?.policy.discovery();
    // The graphs are wanted too, so dependencies are added here and not by the scan.
    let scan_options = ScanOptions { dependencies: false, discovery, ..ScanOptions::default() };
    let outlines = Outlines::default();
    let read = |snapshot| {
        let scan = Scan::open(Sources { snapshot, options: &scan_options, outlines: &outlines });
        let mut inventory = scan.inventory();
        let mut reaches = add_dependencies(scan.by_project(&inventory.tests), &mut inventory.tests);
        reaches.retain(|_| options.why);
        Side { scan, inventory, reaches }
    };
    Ok(on_workers(|| select(sides, &read(&sides.base), &read(&sides.head), options)))
}

fn select(sides: &Sides, base: &Side<'_>, head: &Side<'_>, options: &AffectedOptions) -> Affected {
    let is_within = |path: &str| crate::paths::below(&options.within, path).is_some();
    let is_wanted =
        |test: &Test| is_within(&test.file) && options.runner.as_ref().is_none_or(|it| **it == *test.runner);
    let wanted: Vec<_> = head.inventory.tests.iter().enumerate().filter(|(_, test)| is_wanted(test)).collect();
    let mut causes = causes(&base.inventory.tests, wanted.iter().map(|(_, test)| *test));
    if options.whole_files {
        let files: FxHashSet<_> =
            wanted.iter().zip(&causes).filter_map(|((_, test), cause)| cause.and(Some(&test.file))).collect();
        for ((_, test), cause) in wanted.iter().zip(&mut causes) {
            *cause = cause.or(files.contains(&test.file).then_some((Cause::SharesFile, None)));
        }
    }
    type Selected = Option<(Cause, Option<usize>)>;
    let describe = |(&(index, test), cause): (&(usize, &Test), Selected)| {
        let (cause, before) = cause?;
        let chain = before.and_then(|before| chain(base.root(before)?, head.root(index)?));
        Some(AffectedTest { test: test.clone(), cause, chain })
    };
    let tests: Vec<_> = wanted.par_iter().zip(causes).filter_map(describe).collect();

    let changed = sides.base.changed_paths(&sides.head);
    let is_unreadable =
        |found: &&Diagnostic| found.is_error && is_within(&found.file) && changed.binary_search(&found.file).is_ok();
    let runners = wanted.iter().map(|(_, test)| &test.runner).filter(|_| options.arguments).collect::<BTreeSet<_>>();
    Affected {
        total: wanted.len(),
        unfollowed: unfollowed(&tests),
        unreadable: head.inventory.diagnostics.iter().filter(is_unreadable).cloned().collect(),
        arguments: runners.into_iter().map(|runner| (runner.clone(), head.arguments(runner, &tests))).collect(),
        tests,
    }
}

/// Why each of `head` is affected, if it is, and for one that reaches a change its index in `base`.
///
/// No matching is needed: a test is unaffected exactly when the base has one just like it in its place.
fn causes<'t>(base: &'t [Test], head: impl Iterator<Item = &'t Test>) -> Vec<Option<(Cause, Option<usize>)>> {
    let name = |test: &'t Test| (test.container(), &test.suite_path, &test.title);
    let body = |test: &'t Test| (name(test), test.body.as_ref().map(|body| body.hash), test.state());
    let whole = |test: &'t Test| (body(test), test.dependencies.as_ref().map(|reached| reached.hash));
    let names: FxHashSet<_> = base.iter().map(name).collect();
    let bodies: FxHashMap<_, _> = base.iter().map(body).zip(0..).collect();
    let mut wholes = FxHashMap::<_, usize>::default();
    base.iter().for_each(|test| *wholes.entry(whole(test)).or_default() += 1);
    let cause = |test| match (wholes.get_mut(&whole(test)), bodies.get(&body(test))) {
        (Some(0), _) => Some((Cause::Added, None)),
        (Some(left), _) => {
            *left -= 1;
            None
        }
        (None, Some(&before)) => Some((Cause::ReachesChange, Some(before))),
        (None, None) => Some((if names.contains(&name(test)) { Cause::Edited } else { Cause::Added }, None)),
    };
    head.map(cause).collect()
}

fn unfollowed(tests: &[AffectedTest]) -> Vec<Unfollowed> {
    let mut seen = FxHashSet::default();
    let sets = tests.iter().filter_map(|found| Some(&found.test.dependencies.as_ref()?.unfollowed));
    let places: BTreeSet<_> = sets.filter(|set| seen.insert(set.as_ptr())).flat_map(|set| set.iter()).collect();
    places.into_iter().cloned().collect()
}

impl Side<'_> {
    fn root(&self, test: usize) -> Option<(&Graph, u32)> {
        self.reaches.iter().find_map(|it| Some((&it.graph, it.graph.roots[it.tests.binary_search(&test).ok()?])))
    }

    fn arguments(&self, runner: &str, tests: &[AffectedTest]) -> Vec<String> {
        let tests: Vec<_> = tests.iter().map(|found| &found.test).filter(|test| &*test.runner == runner).collect();
        let project = tests.first().and_then(|test| self.scan.project(&test.file));
        project.map(|project| project.runner_arguments(runner, &tests)).unwrap_or_default()
    }
}
