//! Opening the index, in each of the forms that git writes it.

use std::path::{Path, PathBuf};
use std::process::Command;

use git2::{Index, IndexEntry, IndexEntryExtendedFlag, IndexTime, Oid, Repository};

pub fn index(git: &Repository) -> Result<Index, git2::Error> {
    // During `git commit -a` or `git commit PATH`, a hook is given a temporary index.
    let is_ours = |path: &Path| Some(path.parent()?.canonicalize().ok()? == git.path().canonicalize().ok()?);
    let given = std::env::var_os("GIT_INDEX_FILE").and_then(|path| std::path::absolute(path).ok());
    let path = given.filter(|path| is_ours(path) == Some(true)).unwrap_or_else(|| git.path().join("index"));
    match Index::open_ext(&path, git.object_format()) {
        Err(error) if error.message().contains("unsupported mandatory extension") => listed_by_git(git, path),
        opened => opened,
    }
}

/// libgit2 cannot read a sparse or a split index, so git lists it.
fn listed_by_git(git: &Repository, path: PathBuf) -> Result<Index, git2::Error> {
    let failure =
        |why: &str| git2::Error::from_str(&format!("it is sparse or split, and `git ls-files` failed: {why}"));
    let mut command = Command::new("git");
    command.args(["-c", "core.fsmonitor=false", "ls-files", "--stage", "-t", "-z"]).env("GIT_INDEX_FILE", path);
    let listing = command
        .current_dir(git.workdir().unwrap_or(git.path()))
        .output()
        .map_err(|error| failure(&error.to_string()))?;
    if !listing.status.success() {
        return Err(failure(String::from_utf8_lossy(&listing.stderr).trim()));
    }
    let mut index = Index::new_ext(git.object_format())?;
    for line in listing.stdout.split(|byte| *byte == 0).filter(|line| !line.is_empty()) {
        index.add(&entry(git, line).ok_or_else(|| failure("its output has an unknown form"))?)?;
    }
    // Otherwise libgit2 opens the file again when it looks for attributes.
    git.set_index(&mut index)?;
    Ok(index)
}

/// A line reads `TAG MODE ID STAGE`, a tab, and the path.
fn entry(git: &Repository, line: &[u8]) -> Option<IndexEntry> {
    let (fields, path) = line.split_at(memchr::memchr(b'\t', line)?);
    let [tag, mode, id, _] = str::from_utf8(fields).ok()?.split(' ').collect::<Vec<_>>()[..] else { return None };
    let never = IndexTime::new(0, 0);
    Some(IndexEntry {
        ctime: never,
        mtime: never,
        dev: 0,
        ino: 0,
        mode: u32::from_str_radix(mode, 8).ok()?,
        uid: 0,
        gid: 0,
        file_size: 0,
        id: Oid::from_str_ext(id, git.object_format()).ok()?,
        flags: 0,
        flags_extended: if tag == "S" { IndexEntryExtendedFlag::SKIP_WORKTREE.bits() } else { 0 },
        path: path[1..].to_vec(),
    })
}
