//! What a language may read: one snapshot, through a cache that all snapshots share.

use std::any::{Any, TypeId};
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use elsa::sync::FrozenMap;
use git2::Oid;

use crate::model::ScanOptions;
use crate::snapshot::{File, Snapshot};
use crate::syntax::Refusal;

type Outline = Box<dyn Any + Send + Sync>;

/// Outlines by content, so that a blob is read once however many revisions have it.
#[derive(Default)]
pub struct Outlines(FrozenMap<Key, Box<OnceLock<Outline>>>);

#[derive(PartialEq, Eq, Clone, Copy)]
struct Key(Oid, TypeId, u8);

/// A content id is a hash already, and the map's hasher is slow on long keys.
impl Hash for Key {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write(&self.0.as_bytes()[..7]);
    }
}

#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub snapshot: &'a Snapshot,
    pub options: &'a ScanOptions,
    pub outlines: &'a Outlines,
}

impl<'a> Sources<'a> {
    /// The `T` that `outline` makes of a file's text. It must depend on nothing but that text and
    /// `variant`, and must not use rayon: another thread may be waiting for it.
    pub fn outline<T: Any + Send + Sync>(
        self,
        file: &File,
        variant: u8,
        outline: impl FnOnce(String) -> Result<T, Refusal>,
    ) -> Result<&'a T, &'a str> {
        let outline = self.derived(file, variant, || self.snapshot.text(file).and_then(outline));
        outline.as_ref().map_err(String::as_str)
    }

    /// As `outline`, for a `T` that is made from an outline and so need not read the text again.
    pub fn derived<T: Any + Send + Sync>(self, file: &File, variant: u8, derive: impl FnOnce() -> T) -> &'a T {
        self.cached(file.id, variant, derive)
    }

    /// As `outline`, for a text that is no file, such as the output of a macro.
    pub fn outline_of_text<T: Any + Send + Sync>(
        self,
        text: String,
        outline: impl FnOnce(String) -> Result<T, Refusal>,
    ) -> Result<&'a T, &'a str> {
        let id = Oid::hash_object(git2::ObjectType::Blob, text.as_bytes()).map_err(|_| "it cannot be hashed")?;
        self.cached(id, 0, || outline(text)).as_ref().map_err(String::as_str)
    }

    fn cached<T: Any + Send + Sync>(self, id: Oid, variant: u8, derive: impl FnOnce() -> T) -> &'a T {
        let key = Key(id, TypeId::of::<T>(), variant);
        let cell = self.outlines.0.get(&key).unwrap_or_else(|| self.outlines.0.insert(key, Box::default()));
        cell.get_or_init(|| Box::new(derive())).downcast_ref().expect("the key holds the type")
    }
}
