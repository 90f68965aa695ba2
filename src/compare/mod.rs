//! The whole pipeline, from two snapshots to a report.

mod revisions;
mod summary;

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::config::Policy;
use crate::error::Result;
use crate::evidence::{self, Scanned, Scene};
use crate::lang::{Outlines, Sources};
use crate::model::{Diff, Evidence, FilePath, Inventory, Report, ScanOptions, Tally};
use crate::results::Results;
use crate::scan::Scan;
use crate::workers::on_workers;
use crate::{diff, rules};
pub use revisions::{Revisions, Sides};

#[derive(Default)]
pub struct Options {
    /// Find the tests that reach changed code.
    pub dependencies: bool,
    /// Read only the changed test files and those whose helpers changed. Implies no dependencies.
    pub changed_only: bool,
    /// The JUnit reports of a run of the head, for the rule `never-ran`.
    pub results: Vec<PathBuf>,
}

pub struct Comparison<'a> {
    pub base: &'a Inventory,
    pub head: &'a Inventory,
    pub diff: &'a Diff<'a>,
    pub report: Report,
}

pub fn report(sides: &Sides, options: &Options) -> Result<Report> {
    with(sides, options, |comparison| comparison.report)
}

/// Hands the comparison to `finish` before anything is freed, so that a command can exit from there.
pub fn with<T: Send>(sides: &Sides, options: &Options, finish: impl FnOnce(Comparison<'_>) -> T + Send) -> Result<T> {
    let in_force = Policy::between(&sides.base, &sides.head)?;
    let policy = &in_force.policy;
    let results = Results::read(&options.results)?;
    let changed = sides.base.changed_paths(&sides.head);
    let scan_options = ScanOptions {
        dependencies: options.dependencies && !options.changed_only,
        discovery: policy.discovery(),
        ..ScanOptions::default()
    };
    let outlines = Outlines::default();
    let open = |snapshot| Scan::open(Sources { snapshot, options: &scan_options, outlines: &outlines });
    let finished = on_workers(|| {
        let (old, new) = rayon::join(|| open(&sides.base), || open(&sides.head));
        let read = |only: Option<&BTreeSet<FilePath>>| match scan_options.dependencies {
            // Each side keeps all cores busy, and only one graph is in memory at a time.
            true => (old.inventory_of(only), new.inventory_of(only)),
            false => rayon::join(|| old.inventory_of(only), || new.inventory_of(only)),
        };
        let in_reach = || evidence::helper_users([&old, &new], &changed).into_iter().chain(changed.clone()).collect();
        let (base, head) = read(options.changed_only.then(in_reach).as_ref());
        let diff = diff::diff(&base, &head);
        let scene = Scene {
            base: Scanned { scan: &old, inventory: &base },
            head: Scanned { scan: &new, inventory: &head },
            changed: &changed,
        };
        let runs = (!options.results.is_empty()).then(|| match options.changed_only {
            true => results.join(&new, &new.inventory().tests),
            false => results.join(&new, &head.tests),
        });
        let evidence = Evidence {
            runs: runs.as_ref(),
            policy_edit: in_force.edit.as_ref(),
            accepted_skip_reason: policy.accepted_skip_reason(),
            ..evidence::gather(scene, &diff)
        };
        let findings = rules::check(&evidence, |rule, path| policy.level(rule, path));
        let report = Report {
            base: sides.base_version.clone(),
            head: sides.head_version.clone(),
            total: (!options.changed_only).then_some(head.tests.len()),
            tally: Tally::of(&findings),
            findings,
            changes: summary::changes(&diff, &changed),
            caveats: summary::caveats(&evidence, in_force.repaired.as_ref()),
            accepted_by: None,
        };
        finish(Comparison { base: &base, head: &head, diff: &diff, report })
    });
    std::thread::spawn(move || drop(outlines));
    Ok(finished)
}
