//! Building a graph of units, in any language.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Sources, language_of};
use crate::model::{Graph, Hash, Unit, Write};
use crate::snapshot::File;
use crate::syntax::Tree;

/// The graph of all that `roots` reach. A key is whatever names a unit in the language, and
/// `describe` is called once for each, from many threads.
pub fn graph<Key>(roots: impl IntoIterator<Item = Key>, describe: impl Fn(&Key) -> Unit<Key> + Sync) -> Graph
where
    Key: Clone + Eq + std::hash::Hash + Send + Sync,
{
    let mut ids = FxHashMap::default();
    let mut id = |key: Key, waiting: &mut Vec<Key>| {
        let next = ids.len() as u32;
        *ids.entry(key).or_insert_with_key(|key| {
            waiting.push(key.clone());
            next
        })
    };
    let mut waiting = vec![];
    let roots = roots.into_iter().map(|key| id(key, &mut waiting)).collect();
    let mut units = vec![];
    while !waiting.is_empty() {
        let described: Vec<_> = std::mem::take(&mut waiting).par_iter().with_max_len(8).map(&describe).collect();
        for Unit { file, name, line, hash, uses, unfollowed, writes, is_link } in described {
            // Not by value, which would keep the keys' larger allocation.
            let uses = uses.iter().map(|key| id(key.clone(), &mut waiting)).collect();
            let write = |Write { variable, resets }| Write { variable: id(variable, &mut waiting), resets };
            let writes = writes.into_iter().map(write).collect();
            units.push(Unit { file, name, line, hash, uses, unfollowed, writes, is_link });
        }
    }
    Graph { units, roots }
}

/// A whole file of code, blind to comments and layout. One that has no sound `tree` counts by its
/// text and is named as unfollowed.
pub fn source<Key>(sources: Sources<'_>, file: &File, tree: Option<&Tree>) -> Unit<Key> {
    struct OfSyntax(Hash);
    match tree {
        Some(tree) if tree.errors().is_empty() => {
            let language = language_of(&file.path).unwrap_or_default() as u8;
            named(file, sources.derived(file, language, || OfSyntax(tree.root().hash())).0)
        }
        _ => {
            let line = tree.and_then(|tree| Some(tree.line(tree.errors().first()?.start)));
            whole(sources, file).widened(&file.path, line.unwrap_or(1), "a file that could not be parsed")
        }
    }
}

/// Files that are never text, so that their id says all there is to know without reading them.
const MEDIA_EXTENSIONS: [&str; 14] =
    ["png", "jpg", "jpeg", "gif", "webp", "ico", "woff", "woff2", "ttf", "pdf", "zip", "wasm", "mp4", "webm"];

/// A manifest, a lockfile or data, in which everything counts but line endings and a byte order mark.
pub fn whole<Key>(sources: Sources<'_>, file: &File) -> Unit<Key> {
    struct OfText(Hash);
    let is_media = MEDIA_EXTENSIONS.contains(&crate::paths::extension(&file.path));
    let hash = || match (!is_media).then(|| sources.snapshot.text(file)) {
        Some(Ok(text)) if !text.contains(char::REPLACEMENT_CHARACTER) => OfText(Hash::of(text.as_bytes())),
        // Decoding lost bytes, or there are too many to read.
        _ => OfText(Hash::of(file.id.as_bytes())),
    };
    named(file, sources.derived(file, 0, hash).0)
}

/// The path counts, since code finds a file by it.
fn named<Key>(file: &File, content: Hash) -> Unit<Key> {
    Unit::part(&file.path, "", 1, content.and(&file.path))
}
