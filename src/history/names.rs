//! Finds the test that a user means, by a name or id that it has or had.

use std::collections::BTreeSet;

use git2::Oid;
use rustc_hash::FxHashMap;

use super::Past;
use super::follow::{Counterpart, Sighting, Towards};
use crate::error::{Error, Result};
use crate::lang::language_of;
use crate::model::{FilePath, Listed, Test};
use crate::workers::on_workers;

/// When a name or id does not say which file to look in, every edited file is read, in no more commits than this.
const COMMITS_SEARCHED_WITHOUT_FILE: usize = 500;
/// How many of the tests that fit an ambiguous name are listed.
const CHOICES_SHOWN: usize = 10;

/// A full name, an id, an explicit id, or the end of a name.
#[derive(Clone, Copy)]
struct Query<'q>(&'q str);

impl Query<'_> {
    /// The file that a full name starts with.
    fn file(self) -> Option<FilePath> {
        self.0.split_once(" > ").map(|(file, _)| file).filter(|file| language_of(file).is_some()).map(Into::into)
    }

    fn is_id(self) -> bool {
        self.0.len() == 16 && self.0.bytes().all(|byte| byte.is_ascii_hexdigit())
    }

    fn is_exactly(self, test: &Test) -> bool {
        if self.is_id() {
            test.id.to_string() == self.0
        } else {
            self.0.ends_with(&test.title) && test.name() == self.0
        }
    }

    /// The one test that it means, if any.
    fn pick(self, tests: &[Test]) -> Result<Option<&Test>> {
        let mut fits: Vec<_> = tests.iter().filter(|test| self.is_exactly(test)).collect();
        if fits.is_empty() {
            // A name may be copied from a report, which parts it with `›`.
            let end = self.0.replace(" › ", " > ");
            let is_boundary = |start: &str| start.is_empty() || start.ends_with(" > ") || start.ends_with('/');
            let ends_name =
                |test: &Test| test.name().replace(" › ", " > ").strip_suffix(end.as_str()).is_some_and(is_boundary);
            fits.extend(tests.iter().filter(|test| test.explicit_ids.iter().any(|id| id == self.0) || ends_name(test)));
        }
        if fits.len() < 2 {
            return Ok(fits.pop());
        }
        let choice = |test: &&Test| format!("{} is `{}` at line {}", test.id, test.name(), test.line());
        let choices: Vec<_> = fits.iter().take(CHOICES_SHOWN).map(choice).collect();
        Err(Error::Invalid(format!("`{}` fits {} tests. Give one's id: {}", self.0, fits.len(), choices.join("; "))))
    }
}

impl Past<'_> {
    /// The newest sighting of the test that has this name, or else of the last one that had it.
    pub(super) fn latest(&self, name: &str) -> Result<Sighting> {
        let Some(tip) = self.tip else { return Err(self.no_such_test(name)) };
        let mut sighting = None;
        // Each link is taken once at most, since two names may be linked both ways.
        let (mut name, mut links) = (name, self.links_in_force().collect::<Vec<_>>());
        loop {
            if let Some(test) = self.present_test(name)? {
                return Ok(Sighting { commit: tip, test, removed_in: None });
            }
            sighting = self.last_under(name, tip)?.or(sighting);
            let Some(last) = sighting.as_ref().filter(|last| last.removed_in.is_some()) else { break };
            let Some(onward) = links.iter().position(|link| Query(&link.from).is_exactly(&last.test)) else { break };
            name = &links.swap_remove(onward).into;
        }
        sighting.ok_or_else(|| self.no_such_test(name))
    }

    /// How a link writes the test that is or was called `old`, and the present one called `new`.
    pub fn ends(&self, old: &str, new: &str) -> Result<(String, String)> {
        on_workers(|| {
            let into = match self.written_today(new)? {
                Some(into) => into,
                None if self.present_test(self.linked_onward(new))?.is_some() => new.to_owned(),
                None => return Err(self.no_such_test(new)),
            };
            if let Some(from) = self.written_today(old)? {
                return Ok((from, into));
            }
            let Some(tip) = self.tip else { return Err(self.no_such_test(old)) };
            let old = self.linked_onward(old);
            if old == self.linked_onward(&into) {
                return Ok((into.clone(), into));
            }
            let committed =
                self.versions.collected(&self.repository.commit(tip)?, Query(old).file().map(|f| [f].into()));
            if let Some(test) = Query(old).pick(&committed.tests)? {
                return Ok((written(test, &committed.tests), into));
            }
            let (line, test) = self.disappearance(Query(old), tip)?.ok_or_else(|| self.no_such_test(old))?;
            Ok((written(&test, &self.version(line[0], &test.file)?.tests), into))
        })
    }

    /// The last name that links lead to from this one.
    fn linked_onward<'n>(&'n self, name: &'n str) -> &'n str {
        let next = |name: &&str| self.links_in_force().find(|link| link.from == *name).map(|link| link.into.as_str());
        std::iter::successors(Some(name), next).take(self.links.len() + 1).last().unwrap_or(name)
    }

    fn written_today(&self, name: &str) -> Result<Option<String>> {
        Ok(self.present_test(name)?.map(|test| written(&test, &self.present_tests(Query(&test.name())))))
    }

    fn present_tests(&self, query: Query<'_>) -> Vec<Test> {
        let is_file = |file: &FilePath| file.contains('/') || self.present.file(file).is_some();
        self.versions.collected(&self.present, query.file().filter(is_file).map(|file| [file].into())).tests
    }

    fn present_test(&self, name: &str) -> Result<Option<Test>> {
        Ok(Query(name).pick(&self.present_tests(Query(name)))?.cloned())
    }

    /// The test that last had this name behind `start`, followed from there to `start` or to its removal.
    pub(super) fn last_under(&self, name: &str, start: Oid) -> Result<Option<Sighting>> {
        let Some((line, test)) = self.disappearance(Query(name), start)? else { return Ok(None) };
        let mut sighting = Sighting { commit: line[0], test, removed_in: None };
        for commit in line.into_iter().skip(1) {
            let Sighting { commit: last, test, .. } = &sighting;
            if self.content(*last, &test.file)? != self.content(commit, &test.file)? {
                match self.counterpart(test, *last, commit, Towards::Newer)? {
                    Counterpart::Found(test, _) => sighting.test = *test,
                    Counterpart::Unknown => continue,
                    Counterpart::Missing => return Ok(Some(Sighting { removed_in: Some(commit), ..sighting })),
                }
            }
            sighting.commit = commit;
        }
        Ok(Some(sighting))
    }

    /// The last test that fitted, and a line of commits from the last one that had it to `start`.
    fn disappearance(&self, query: Query<'_>, start: Oid) -> Result<Option<(Vec<Oid>, Test)>> {
        let commits = if query.file().is_some() { usize::MAX } else { COMMITS_SEARCHED_WITHOUT_FILE };
        let (mut children, mut found) = (FxHashMap::default(), None);
        for (commit, parents) in self.ancestry(start)?.into_iter().take(commits) {
            parents.iter().for_each(|parent| _ = children.entry(*parent).or_insert(commit));
            // A merge mostly repeats what a commit of the merged branch did, and that commit says who and why.
            for parent in parents.iter().filter(|_| parents.len() == 1 || found.is_none()).collect::<Vec<_>>() {
                if let Some(test) = self.lost_between(query, *parent, commit)? {
                    found = Some((*parent, commit, test));
                }
            }
            if parents.len() == 1 && found.as_ref().is_some_and(|(_, child, _)| *child == commit) {
                break;
            }
        }
        let line = |parent, child| {
            [parent].into_iter().chain(std::iter::successors(Some(child), |id| children.get(id).copied()))
        };
        Ok(found.map(|(parent, child, test)| (line(parent, child).collect(), test)))
    }

    /// The test that fits in `parent` and that no longer does in `commit`.
    fn lost_between(&self, query: Query<'_>, parent: Oid, commit: Oid) -> Result<Option<Test>> {
        let before = match query.file() {
            Some(file) if self.content(parent, &file)? == self.content(commit, &file)? => return Ok(None),
            Some(file) => self.version(parent, &file)?,
            None => {
                let edited: BTreeSet<_> = self.edited_paths(parent, commit)?.into_iter().collect();
                self.versions.collected(&self.repository.commit(parent)?, Some(edited)).into()
            }
        };
        let Some(test) = query.pick(&before.tests)? else { return Ok(None) };
        let remains = self
            .version(commit, &test.file)?
            .tests
            .iter()
            .any(|other| other.id == test.id && other.title == test.title);
        Ok((!remains).then(|| test.clone()))
    }

    fn no_such_test(&self, name: &str) -> Error {
        let shallow =
            if self.repository.is_shallow() { ". This clone is shallow: `git fetch --unshallow` may help" } else { "" };
        Error::Invalid(format!(
            "no test is called `{name}`. Give a full name, as in `src/cart.test.ts > cart > adds`, or an id; \
             `testdelta scan --grep WORD` lists names{shallow}"
        ))
    }
}

/// A test's full name or, when one of `neighbours` has that too, its id.
fn written(test: &Test, neighbours: &[Test]) -> String {
    let name = test.name();
    let namesakes = neighbours.iter().filter(|other| Query(&name).is_exactly(other)).count();
    if namesakes > 1 { test.id.to_string() } else { name }
}
