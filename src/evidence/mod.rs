//! The one step that looks at both snapshots again, and only for tests that may have changed.

mod clues;
mod comments;
mod frames;
mod strays;
mod subtests;
mod twins;
mod vanished;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

pub use self::frames::helper_users;
use crate::model::{
    Addition, Change, Declared, Detail, Diagnostic, Diff, Evidence, Fate, FilePath, Inventory, Pair, Removal, Test,
};
use crate::paths;
use crate::scan::Scan;
use crate::snapshot::Snapshot;
use crate::syntax::Tree;

/// One revision, still open for reading.
#[derive(Clone, Copy)]
pub struct Scanned<'a> {
    pub scan: &'a Scan<'a>,
    pub inventory: &'a Inventory,
}

#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub base: Scanned<'a>,
    pub head: Scanned<'a>,
    /// The files that differ. Sorted.
    pub changed: &'a [FilePath],
}

impl<'a> Scanned<'a> {
    fn snapshot(self) -> &'a Snapshot {
        self.scan.sources.snapshot
    }

    fn tree(self, path: &str) -> Option<&'a Tree> {
        self.scan.project(path)?.tree(self.snapshot().file(path)?)
    }

    fn detail(self, test: &Test) -> Detail {
        let mut detail = self.scan.project(&test.file).map(|project| project.detail(test)).unwrap_or_default();
        subtests::mark(self, test, &mut detail);
        detail
    }

    /// The lines of a test's declaration, or of the call that brings it in.
    fn source(self, test: &Test) -> &'a str {
        self.tree(&test.file).map_or("", |tree| tree.lines(test.span.line_start, test.span.line_end))
    }

    /// Whether the parser had to guess at some of a test, so that what it checks is unknown.
    fn is_damaged(self, test: &Test) -> bool {
        self.tree(&test.file).is_some_and(|tree| {
            let mut lines = tree.errors().iter().map(|error| (tree.line(error.start), tree.line(error.end)));
            lines.any(|(first, last)| first <= test.span.line_end && test.span.line_start <= last)
        })
    }

    fn errors(self) -> impl Iterator<Item = &'a Diagnostic> {
        self.inventory.diagnostics.iter().filter(|diagnostic| diagnostic.is_error)
    }
}

/// All but what the policy and the results add.
pub fn gather<'a>(scene: Scene<'a>, diff: &'a Diff<'a>) -> Evidence<'a> {
    let (pairs, removed) = rayon::join(|| pairs(scene, diff), || removals(scene, diff));
    let may_have_lost = |pair: &Pair<'_>| {
        pair.details.as_deref().is_some_and(|[before, after]| {
            let has_rows = !before.tables.is_empty() || !pair.before.cases.tables.is_empty();
            has_rows || pair.before.body != pair.after.body || before.assertions.len() != after.assertions.len()
        })
    };
    let may_inherit = !removed.is_empty() || pairs.iter().any(may_have_lost);
    let added = diff.changes.par_iter().filter_map(|change| {
        let Change::Added(test) = change else { return None };
        Some(Addition { test, detail: may_inherit.then(|| scene.head.detail(test)) })
    });
    Evidence {
        base: scene.base.inventory,
        head: scene.head.inventory,
        pairs,
        removed,
        added: added.collect(),
        unknown: &diff.unknown.before,
        changed_files: scene.changed,
        newly_unreadable: newly_unreadable(scene),
        policy_edit: None,
        accepted_skip_reason: None,
        runs: None,
    }
}

fn pairs<'a>(scene: Scene<'a>, diff: &'a Diff<'a>) -> Vec<Pair<'a>> {
    let frames = frames::Frames::of(scene);
    let touched: FxHashSet<&str> = scene.changed.iter().chain(&frames.helper_users).map(|path| &**path).collect();
    let is_touched = |test: &Test| {
        let files = [&test.file, &test.declaration.file].into_iter().chain(test.function.as_ref().map(|at| &at.file));
        files.into_iter().any(|file| touched.contains(&**file))
    };
    let broken: FxHashSet<_> = scene.base.errors().chain(scene.head.errors()).map(|error| &error.file).collect();
    let is_known = |side: Scanned<'_>, test: &Test| !broken.contains(&test.file) || !side.is_damaged(test);
    let pair = |before: &'a Test, after: &'a Test, unproven: Option<&'a Declared>| {
        let hash = |test: &Test| test.dependencies.as_ref().map(|dependencies| dependencies.hash);
        let is_same = hash(before).is_some() && hash(before) == hash(after) && before.body == after.body;
        let may_differ = !is_same && (is_touched(after) || is_touched(before)) && !frames.spare(scene, before, after);
        let is_readable = || is_known(scene.base, before) && is_known(scene.head, after);
        let details =
            (may_differ && is_readable()).then(|| Box::new([scene.base.detail(before), scene.head.detail(after)]));
        // A helper that all tests use may change, and leave nearly all of them as they were.
        let details =
            details.filter(|both| both[0] != both[1] || before.body != after.body || before.cases != after.cases);
        let mut pair = Pair { before, after, details, comment: None, unproven };
        let guard = pair.new_skip().or_else(|| pair.new_expected_failure());
        pair.comment = guard.and_then(|guard| comments::written_at(scene, &before.file, &guard.place));
        pair
    };
    let changed = diff.changes.par_iter().filter_map(Change::pair);
    let changed = changed.map(|each| pair(each.before, each.after, each.evidence.unproven.as_ref()));
    let mut pairs: Vec<_> = changed.chain(diff.unchanged.par_iter().map(|(old, new)| pair(old, new, None))).collect();
    // The inventory's own order: by file, then as declared.
    pairs.sort_unstable_by_key(|pair| std::ptr::from_ref(pair.after));
    pairs
}

fn removals<'a>(scene: Scene<'a>, diff: &'a Diff<'a>) -> Vec<Removal<'a>> {
    let removal = |change: &Change<'a>| {
        let Change::Removed { before: test, uncollected } = *change else { return None };
        let fate = uncollected.map_or(Fate::Deleted, |index| {
            let left = &scene.head.inventory.uncollected[index];
            Fate::NotCollected {
                place: left.test.place(),
                reason: left.reason.clone(),
                cause: left.cause.clone(),
                is_doubtful: false,
            }
        });
        let deleted_path = deleted_path(scene.head.snapshot(), &test.file);
        Some(Removal { test, detail: scene.base.detail(test), deleted_path, fate })
    };
    let mut removals: Vec<_> = diff.changes.par_iter().filter_map(removal).collect();
    removals.sort_unstable_by_key(|removal| std::ptr::from_ref(removal.test));
    for explain in [twins::explain, strays::explain, comments::explain, vanished::explain] {
        let mut open: Vec<_> = removals.iter_mut().filter(|removal| matches!(removal.fate, Fate::Deleted)).collect();
        if !open.is_empty() {
            explain(scene, &mut open);
        }
    }
    removals
}

/// The outermost folder around `file`, or else `file` itself, of which `head` has nothing.
fn deleted_path<'p>(head: &Snapshot, file: &'p str) -> Option<&'p str> {
    let folders = paths::ancestors(file).take_while(|folder| !folder.is_empty() && head.below(folder).is_empty());
    head.file(file).is_none().then(|| folders.last().unwrap_or(file))
}

/// A file that was unreadable before, here or under another name, is old debt.
fn newly_unreadable<'a>(scene: Scene<'a>) -> Vec<&'a Diagnostic> {
    let id = |side: Scanned<'_>, error: &Diagnostic| side.snapshot().file(&error.file).map(|file| file.id);
    let old_paths: FxHashSet<_> = scene.base.errors().map(|error| &error.file).collect();
    let old_contents: FxHashSet<_> = scene.base.errors().filter_map(|error| id(scene.base, error)).collect();
    let is_old = |error: &Diagnostic| {
        old_paths.contains(&error.file) || id(scene.head, error).is_some_and(|id| old_contents.contains(&id))
    };
    scene.head.errors().filter(|error| !is_old(error)).collect()
}
