//! Tests that a change of their file cannot have affected, which is most of them.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Scanned, Scene};
use crate::model::{Hash, Test};
use crate::syntax::Node;

/// The changed test files in which nothing changed outside the tests, and no helper that they use.
pub struct Frames<'a>(FxHashSet<&'a str>);

impl<'a> Frames<'a> {
    pub fn of(scene: Scene<'a>) -> Self {
        let (old, new) = rayon::join(|| frames(scene, scene.base), || frames(scene, scene.head));
        let mut same: FxHashSet<_> =
            old.into_iter().filter(|(path, hash)| new.get(path) == Some(hash)).map(|at| at.0).collect();
        for user in scene.helper_users {
            same.remove(&**user);
        }
        Self(same)
    }

    /// Whether the test and all around it are as they were.
    pub fn spare(&self, scene: Scene<'a>, before: &Test, after: &Test) -> bool {
        let is_local = |test: &Test| test.declared_at.is_none() && test.declaration.file == after.file;
        self.0.contains(&*after.file)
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
