//! Walks commits, reading no more of each than one path.

use std::path::Path;

use git2::{ErrorCode, Oid};

use super::Past;
use crate::error::{During, Result};
use crate::model::{Commit, FilePath};

/// A commit in which a file differs from each of its parents.
#[derive(Clone)]
pub struct Touch {
    pub commit: Oid,
    /// Each with the file's content there.
    pub parents: Vec<(Oid, Option<Oid>)>,
}

impl Past<'_> {
    fn git<T>(&self, read: impl FnOnce(&git2::Repository) -> Result<T, git2::Error>) -> Result<T> {
        self.repository.with(read).during(|| "read the history (`git fsck` shows what is damaged)".into())
    }

    /// The id of a file's content in a commit.
    pub(super) fn content(&self, commit: Oid, path: &str) -> Result<Option<Oid>> {
        self.git(|git| content(git, commit, path))
    }

    /// The newest commit, from `start` back, that gave `path` the content it has there. As in `git
    /// log`, a merge is followed to the first parent from which it took the file.
    pub(super) fn last_touch(&self, start: Oid, path: &str) -> Result<Touch> {
        self.git(|git| {
            let (mut commit, wanted) = (start, content(git, start, path)?);
            loop {
                let mut parents = vec![];
                for parent in git.find_commit(commit)?.parent_ids() {
                    parents.push((parent, content(git, parent, path)?));
                    if parents.last().is_some_and(|(_, content)| *content == wanted) {
                        break;
                    }
                }
                match parents.last() {
                    Some((parent, content)) if *content == wanted => commit = *parent,
                    _ => return Ok(Touch { commit, parents }),
                }
            }
        })
    }

    /// `start` and its ancestors, each before its parents and with them.
    pub(super) fn ancestry(&self, start: Oid) -> Result<Vec<(Oid, Vec<Oid>)>> {
        self.git(|git| {
            let mut walk = git.revwalk()?;
            walk.set_sorting(git2::Sort::TOPOLOGICAL | git2::Sort::TIME)?;
            walk.push(start)?;
            walk.map(|id| git.find_commit(id?).map(|commit| (commit.id(), commit.parent_ids().collect()))).collect()
        })
    }

    /// The paths of `before` that `after` lacks or has with other content.
    pub(super) fn edited_paths(&self, before: Oid, after: Oid) -> Result<Vec<FilePath>> {
        self.git(|git| {
            let (old, new) = (git.find_commit(before)?.tree()?, git.find_commit(after)?.tree()?);
            let diff = git.diff_tree_to_tree(Some(&old), Some(&new), None)?;
            let edited = diff.deltas().filter(|delta| delta.status() != git2::Delta::Added);
            Ok(edited
                .filter_map(|delta| Some(String::from_utf8_lossy(delta.old_file().path_bytes()?).into()))
                .collect())
        })
    }

    pub(super) fn describe(&self, id: Oid) -> Result<Commit> {
        self.git(|git| {
            let commit = git.find_commit(id)?;
            let (author, text) = (commit.author(), |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned());
            let offset =
                jiff::tz::Offset::from_seconds(author.when().offset_minutes() * 60).unwrap_or(jiff::tz::Offset::UTC);
            let time = jiff::Timestamp::from_second(author.when().seconds()).unwrap_or_default();
            Ok(Commit {
                id: id.to_string(),
                author: text(author.name_bytes()),
                date: time.display_with_offset(offset).to_string(),
                message: text(commit.message_bytes()),
                is_cut_off: commit.parent_count() == 0 && commit.header_field_bytes("parent").is_ok(),
            })
        })
    }
}

fn content(git: &git2::Repository, commit: Oid, path: &str) -> Result<Option<Oid>, git2::Error> {
    match git.find_commit(commit)?.tree()?.get_path(Path::new(path)) {
        Err(error) if error.code() == ErrorCode::NotFound && error.class() == git2::ErrorClass::Tree => Ok(None),
        entry => Ok(Some(entry?.id())),
    }
}
