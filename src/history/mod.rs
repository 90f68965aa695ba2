//! One test through many commits.

mod commits;
mod follow;
mod names;
mod versions;

use std::path::Path;

use git2::Oid;

use crate::config::Policy;
use crate::error::Result;
use crate::identity::store;
use crate::model::{Event, Link};
use crate::snapshot::{Repository, Snapshot};
use crate::workers::on_workers;
use versions::Versions;

/// What happened to the test that has or had this name or id, as of `revision`. Newest first.
pub fn log(folder: &Path, revision: &str, name: &str) -> Result<Vec<Event>> {
    let repository = Repository::discover(folder)?;
    let tip = repository.resolve(revision)?;
    let past = Past::new(&repository, Some(tip), repository.commit(tip)?, store::all(&repository)?);
    let events = on_workers(|| past.events(past.latest(name)?));
    past.release();
    events
}

/// A revision and the commits behind it.
pub struct Past<'a> {
    repository: &'a Repository,
    /// The newest commit, unless there is none yet.
    tip: Option<Oid>,
    /// The files of `tip`, or of the work tree above it.
    present: Snapshot,
    /// Today's links hold for every commit, since a rename is often linked only afterwards.
    links: Vec<Link>,
    versions: Versions<'a>,
}

impl<'a> Past<'a> {
    pub fn of_work_tree(repository: &'a Repository, links: Vec<Link>) -> Result<Self> {
        Ok(Self::new(repository, repository.resolve("HEAD").ok(), repository.work_tree()?, links))
    }

    fn new(repository: &'a Repository, tip: Option<Oid>, present: Snapshot, links: Vec<Link>) -> Self {
        // A broken policy stops `scan` and `compare`, which is where it is best explained.
        let discovery = Policy::of(&present).unwrap_or_default().discovery();
        Self { repository, tip, present, links, versions: Versions::new(repository, discovery) }
    }

    fn release(self) {
        self.versions.release();
    }

    fn links_in_force(&self) -> impl DoubleEndedIterator<Item = &Link> {
        self.links.iter().filter(|link| !link.is_unlinked)
    }
}
