//! Declaring, listing and undoing links, in the work tree.

use std::path::Path;

use crate::error::{Error, Result};
use crate::history::Past;
use crate::identity::store::{self, LinksFile};
use crate::model::Link;
use crate::snapshot::Repository;

/// Records that the test once called `old` is the one now called `new`. Each is a name or an id.
pub fn link(folder: &Path, old: &str, new: &str, reason: &str) -> Result<Link> {
    if reason.trim().is_empty() {
        return Err(Error::Invalid("a link needs a reason, which reviewers will read. Give one with --reason".into()));
    }
    let repository = Repository::discover(folder)?;
    let file = LinksFile::lock(&repository)?;
    let (from, into) = Past::of_work_tree(&repository, file.links.clone())?.ends(old, new)?;
    if from == into {
        return Err(Error::Invalid(format!("`{old}` and `{new}` already name one test, so there is nothing to link")));
    }
    let link = Link { from, into, reason: reason.to_owned(), is_unlinked: false };
    if let Some(earlier) = file.in_force().find(|earlier| earlier.from == link.from) {
        let (id, into) = (earlier.id(), &earlier.into);
        return Err(Error::Invalid(format!(
            "`{old}` is already linked into `{into}`. Run `testdelta unlink {id}` first"
        )));
    }
    file.append(&link)?;
    Ok(link)
}

/// The links in force, oldest first.
pub fn list(folder: &Path) -> Result<Vec<Link>> {
    let mut links = store::all(&Repository::discover(folder)?)?;
    links.retain(|link| !link.is_unlinked);
    Ok(links)
}

/// Undoes a link. Its two names are then never matched automatically.
pub fn unlink(folder: &Path, id: &str) -> Result<Link> {
    let file = LinksFile::lock(&Repository::discover(folder)?)?;
    let mut from_here = file.in_force().skip_while(|link| link.id() != id);
    let Some(link) = from_here.next() else {
        return Err(Error::Invalid(format!("no link has the id `{id}`. `testdelta links` lists them")));
    };
    if let Some(later) = from_here.filter(|later| later.from == link.into).last() {
        let later = later.id();
        return Err(Error::Invalid(format!("link {later} builds on link {id}. Run `testdelta unlink {later}` first")));
    }
    let undone = Link { is_unlinked: true, ..link.clone() };
    file.append(&undone)?;
    Ok(undone)
}
