//! The snapshot of a commit. A folder is listed once, however many commits have it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use elsa::sync::FrozenMap;
use git2::Oid;
use rayon::prelude::*;

use super::{File, Repository, Snapshot, is_regular, path_text};
use crate::error::{Error, Result};
use crate::limits;
use crate::workers::on_workers;

/// A path that ends in `/` unless it is the root's, and the tree there.
type Folder = (Arc<str>, Oid);

#[derive(Clone)]
enum Entry {
    File(File),
    Folder(Folder),
}

/// The entries of each folder that has been read, in git's order, which is that of their paths.
#[derive(Default)]
pub(super) struct Listings(FrozenMap<Folder, Vec<Entry>>);

impl Repository {
    /// The files of a commit.
    pub fn commit(&self, id: Oid) -> Result<Snapshot> {
        let failure = |source: git2::Error| {
            let advice = match source.code() {
                git2::ErrorCode::NotFound => {
                    format!("in a partial clone `git ls-tree -r {id}` fetches them; in any other, run `git fsck`")
                }
                _ => "`git fsck` shows what is damaged".to_owned(),
            };
            Error::Git { action: format!("list the files of commit {id} ({advice})"), source }
        };
        let root = self.with(|git| Ok(git.find_commit(id)?.tree_id())).map_err(failure)?;
        let mut entries = vec![Entry::Folder(("".into(), root))];
        for _ in 0..limits::NESTING {
            let folders: Vec<_> = entries.iter().filter_map(Entry::folder).collect();
            if folders.is_empty() {
                let files = entries.into_iter().filter_map(Entry::into_file).collect();
                return Ok(Snapshot::new(files, Some(self.clone())));
            }
            let count = AtomicUsize::new(entries.len());
            let fits = |listing: &Result<&[Entry], _>| {
                count.fetch_add(listing.as_ref().map_or(0, |listing| listing.len()), Relaxed) < limits::FILES
            };
            let listings = folders.par_iter().map(|folder| self.list(folder)).take_any_while(fits);
            let mut listings = on_workers(|| listings.collect::<Result<Vec<_>, _>>()).map_err(failure)?.into_iter();
            if count.load(Relaxed) >= limits::FILES {
                return Err(Error::Invalid(format!("commit {id} has more files than the limit of {}", limits::FILES)));
            }
            for entry in std::mem::replace(&mut entries, Vec::with_capacity(count.into_inner())) {
                match entry {
                    Entry::File(_) => entries.push(entry),
                    Entry::Folder(_) => entries.extend_from_slice(listings.next().unwrap_or_default()),
                }
            }
        }
        Err(Error::Invalid(format!("the folders of commit {id} nest deeper than the limit of {}", limits::NESTING)))
    }

    fn list(&self, folder @ (prefix, tree): &Folder) -> Result<&[Entry], git2::Error> {
        if let Some(known) = self.listings().0.get(folder) {
            return Ok(known);
        }
        let entry = |entry: git2::TreeEntry<'_>| {
            let path = |end| [&**prefix, &path_text(entry.name_bytes()), end].concat().into();
            match entry.kind() {
                Some(git2::ObjectType::Tree) => Some(Entry::Folder((path("/"), entry.id()))),
                _ => is_regular(entry.filemode() as u32)
                    .then(|| Entry::File(File { path: path(""), id: entry.id(), disk_path: None })),
            }
        };
        let entries = self.with(|git| Ok(git.find_tree(*tree)?.iter().filter_map(entry).collect()))?;
        Ok(self.listings().0.insert(folder.clone(), entries))
    }
}

impl Entry {
    fn folder(&self) -> Option<&Folder> {
        if let Self::Folder(folder) = self { Some(folder) } else { None }
    }

    fn into_file(self) -> Option<File> {
        if let Self::File(file) = self { Some(file) } else { None }
    }
}
