//! Tests that a change of their file cannot have affected, which is most of them.

use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Scanned, Scene};
use crate::model::{FilePath, Hash, Test};
use crate::scan::Scan;
use crate::syntax::Node;

pub struct Frames<'a> {
    /// The changed test files in which nothing changed outside the tests.
    same: FxHashSet<&'a str>,
    /// The test files that may use any other changed file as a helper.
    pub helper_users: BTreeSet<FilePath>,
}

/// The test files that may use one of `changed` as a helper, on either side.
pub fn helper_users([base, head]: [&Scan<'_>; 2], changed: &[FilePath]) -> BTreeSet<FilePath> {
    let (mut users, more): (BTreeSet<_>, Vec<_>) =
        rayon::join(|| base.helper_users(changed).collect(), || head.helper_users(changed).collect());
    users.extend(more);
    users
}

impl<'a> Frames<'a> {
    pub fn of(scene: Scene<'a>) -> Self {
        let (old, new) = rayon::join(|| frames(scene, scene.base), || frames(scene, scene.head));
        let same: FxHashSet<_> =
            old.into_iter().filter(|(path, hash)| new.get(path) == Some(hash)).map(|at| at.0).collect();
        let wiring = |side: Scanned<'_>, path: &str| side.scan.projects().find_map(|project| project.wiring(path));
        let is_wired_alike =
            |path: &str| wiring(scene.base, path).is_some_and(|old| Some(old) == wiring(scene.head, path));
        let may_help = |path: &str| !same.contains(path) && !is_wired_alike(path);
        let others: Vec<_> = scene.changed.iter().filter(|path| may_help(path)).cloned().collect();
        Self { same, helper_users: helper_users([scene.base.scan, scene.head.scan], &others) }
    }

    /// Whether the test and all around it are as they were.
    pub fn spare(&self, scene: Scene<'a>, before: &Test, after: &Test) -> bool {
        // A subtest is also made of its parent's code.
        let is_local =
            |test: &Test| test.parent_tests == 0 && test.declared_at.is_none() && test.declaration.file == after.file;
        self.same.contains(&*after.file)
            && !self.helper_users.contains(&after.file)
            && is_local(before)
            && is_local(after)
            && before.body == after.body
            && scene.base.source(before) == scene.head.source(after)
    }
}

/// For each changed test file, the hash of all but its tests.
fn frames<'a>(scene: Scene<'a>, side: Scanned<'a>) -> FxHashMap<&'a str, Hash> {
    let files = side.inventory.tests.par_chunk_by(|a, b| a.file == b.file);
    let frame = |tests: &'a [Test]| {
        let path = &tests[0].file;
        scene.changed.binary_search(path).ok()?;
        let own = tests.iter().filter(|test| test.declaration.file == *path && test.declared_at.is_none());
        let declarations: FxHashSet<_> = own.map(|test| test.declaration.node).collect();
        let is_test = |node: Node<'_>| declarations.contains(&node.index());
        let is_frame =
            |node: Node<'_>| !(is_test(node) || node.child(1).is_none() && node.child(0).is_some_and(is_test));
        Some((&**path, side.tree(path)?.root().hash_where(is_frame)))
    };
    files.filter_map(frame).collect()
}
