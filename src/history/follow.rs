//! Follows a test from one commit to the next, with the matching that `compare` uses.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use git2::Oid;
use rayon::prelude::*;

use super::Past;
use super::commits::Touch;
use crate::diff;
use crate::error::Result;
use crate::model::{Event, FilePath, Inventory, Kind, Kinds, Listed, Match, MatchedBy, Test};

/// How many older versions of a file are parsed ahead, on all cores.
const VERSIONS_AHEAD: usize = 16;

/// A test as one commit has it.
pub struct Sighting {
    pub commit: Oid,
    pub test: Test,
    /// The child of `commit` that no longer has it.
    pub removed_in: Option<Oid>,
}

pub enum Counterpart {
    Found(Box<Test>, Match),
    /// The file cannot be read there.
    Unknown,
    Missing,
}

/// Which way time runs from the test that is known to the one that is looked for.
#[derive(Clone, Copy, PartialEq)]
pub enum Towards {
    Older,
    Newer,
}

impl Past<'_> {
    /// All that happened to a test up to this sighting, newest first.
    pub(super) fn events(&self, latest: Sighting) -> Result<Vec<Event>> {
        let (mut events, mut next) = (vec![], Some(latest));
        while let Some(sighting) = next {
            if let Some(commit) = sighting.removed_in {
                events.push(self.event(
                    commit,
                    Kinds::from_iter([Kind::Removed]),
                    [Some(&sighting.test), None],
                    None,
                )?);
            }
            let (birth, first) = self.trace(sighting, &mut events)?;
            next = self.linked_predecessor(&birth, &first)?;
        }
        Ok(events)
    }

    /// Adds the events back to the one that added the test, and returns that commit and the test there.
    fn trace(&self, Sighting { commit, mut test, .. }: Sighting, events: &mut Vec<Event>) -> Result<(Touch, Test)> {
        // `seen` is the last commit in which the test could be read, and `at` lies behind it past broken versions.
        let (mut seen, mut at, mut ahead) = (None, commit, VecDeque::new());
        loop {
            let touch = self.next_touch(at, &test.file, &mut ahead)?;
            let newer = seen.unwrap_or(touch.commit);
            let mut choices = vec![];
            for (parent, _) in &touch.parents {
                choices.push((*parent, self.counterpart(&test, newer, *parent, Towards::Older)?));
            }
            // A merge took the test from a parent that has it as it is, if any does.
            let choice = choices.into_iter().min_by_key(|(_, counterpart)| match counterpart {
                Counterpart::Found(before, _) => usize::from(diff::kinds_between(before, &test).is_some()),
                Counterpart::Unknown => 2,
                Counterpart::Missing => 3,
            });
            match choice {
                Some((parent, Counterpart::Found(before, evidence))) => {
                    if let Some(kinds) = diff::kinds_between(&before, &test) {
                        events.push(self.event(newer, kinds, [Some(&before), Some(&test)], Some(evidence))?);
                    }
                    (seen, at, test) = (None, parent, *before);
                }
                Some((parent, Counterpart::Unknown)) => (seen, at) = (Some(newer), parent),
                Some((_, Counterpart::Missing)) | None => {
                    events.push(self.event(newer, Kinds::from_iter([Kind::Added]), [None, Some(&test)], None)?);
                    return Ok((touch, test));
                }
            }
        }
    }

    /// As `last_touch`. `ahead` holds the touches that will likely be asked for next, their versions parsed.
    fn next_touch(&self, at: Oid, path: &FilePath, ahead: &mut VecDeque<(Oid, FilePath, Touch)>) -> Result<Touch> {
        if ahead.front().is_none_or(|(start, file, _)| (*start, file) != (at, path)) {
            ahead.clear();
            let mut next = Some(at);
            while let Some(start) = next.filter(|_| ahead.len() < VERSIONS_AHEAD) {
                let touch = self.last_touch(start, path)?;
                next = touch.parents.first().filter(|(_, content)| content.is_some()).map(|(parent, _)| *parent);
                ahead.push_back((start, path.clone(), touch));
            }
            let versions = ahead.par_iter().flat_map_iter(|(_, _, touch)| &touch.parents);
            versions.try_for_each(|(parent, _)| self.version(*parent, path).map(drop))?;
        }
        ahead.pop_front().map_or_else(|| self.last_touch(at, path), |(_, _, touch)| Ok(touch))
    }

    /// The tests of one file, none if the commit lacks it.
    pub(super) fn version(&self, commit: Oid, path: &FilePath) -> Result<Arc<Inventory>> {
        self.content(commit, path)?.map_or(Ok(Arc::default()), |content| self.versions.file(commit, path, content))
    }

    /// What `test` of the commit `here` is in the commit `there`.
    pub(super) fn counterpart(&self, test: &Test, here: Oid, there: Oid, towards: Towards) -> Result<Counterpart> {
        let (ours, theirs) = (self.version(here, &test.file)?, self.version(there, &test.file)?);
        let in_file = self.find_in(test, &ours, &theirs, towards);
        if matches!(&in_file, Counterpart::Found(_, Match { by: MatchedBy::ExplicitId | MatchedBy::Id, .. })) {
            return Ok(in_file);
        }
        // It has another name there, so any file that the commit touched may hold it.
        let snapshots = [self.repository.commit(here)?, self.repository.commit(there)?];
        let mut others: BTreeSet<_> = snapshots[0].changed_paths(&snapshots[1]).into_iter().collect();
        others.remove(&test.file);
        let with_others = |side: usize, own: &Inventory| {
            let mut all = self.versions.collected(&snapshots[side], Some(others.clone()));
            all.tests.extend_from_slice(&own.tests);
            all.uncollected.extend_from_slice(&own.uncollected);
            all.diagnostics.extend_from_slice(&own.diagnostics);
            all
        };
        let (ours, theirs) = rayon::join(|| with_others(0, &ours), || with_others(1, &theirs));
        Ok(self.find_in(test, &ours, &theirs, towards))
    }

    fn find_in(&self, test: &Test, ours: &Inventory, theirs: &Inventory, towards: Towards) -> Counterpart {
        let (base, head) = if towards == Towards::Newer { (ours, theirs) } else { (theirs, ours) };
        let is_wanted = |own: &Test| own.id == test.id && own.file == test.file;
        let found = diff::pairs(base, head, &self.links).into_iter().find_map(|([before, after], evidence)| {
            let (own, other) = if towards == Towards::Newer { (before, after) } else { (after, before) };
            is_wanted(own).then(|| Counterpart::Found(Box::new(other.clone()), evidence))
        });
        let is_unreadable = theirs.diagnostics.iter().any(|found| found.is_error && found.file == test.file);
        found.unwrap_or(if is_unreadable { Counterpart::Unknown } else { Counterpart::Missing })
    }

    /// The test that was deleted before this one was added, and that a link makes its older self.
    fn linked_predecessor(&self, birth: &Touch, test: &Test) -> Result<Option<Sighting>> {
        let link = self.links_in_force().find(|link| link.into == test.name() || link.into == test.id.to_string());
        match link.zip(birth.parents.first()) {
            Some((link, (parent, _))) => self.last_under(&link.from, *parent),
            None => Ok(None),
        }
    }

    fn event(&self, commit: Oid, kinds: Kinds, sides: [Option<&Test>; 2], evidence: Option<Match>) -> Result<Event> {
        let [before, after] = sides.map(Option::<&Test>::cloned);
        Ok(Event { commit: self.describe(commit)?, kinds, evidence, before, after })
    }
}
