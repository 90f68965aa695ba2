//! Where insta stores a test's snapshots: `snapshots/MODULES__NAME.snap`, then `…NAME-2.snap`, each below a header.

use crate::model::{Hash, Place, Recording};
use crate::paths;
use crate::snapshot::Snapshot;

pub fn of(snapshot: &Snapshot, path: &str, test: &str) -> Vec<Recording> {
    let name = test.strip_prefix("test_").unwrap_or(test);
    let stored = snapshot.below(&paths::join(paths::parent(path), "snapshots")).iter().filter_map(|file| {
        let last = file.path.strip_suffix(".snap")?.rsplit("__").next()?;
        let text = (last.split('-').next() == Some(name)).then(|| snapshot.text(file).ok())??;
        let content = text.split_once("\n---\n").map_or(&*text, |(_, content)| content);
        Some(Recording { place: Place::line(&file.path, 1), content: Hash::of(content.trim().as_bytes()) })
    });
    stored.collect()
}
