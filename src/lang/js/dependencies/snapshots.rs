//! Which stored snapshots belong to which test.

use super::arguments::fixed_start;
use super::links::Linker;
use super::pieces::Use;
use super::{At, Key};
use crate::lang::js::snapshots;
use crate::model::{Hash, Test};
use crate::paths;

/// Where runners keep a test file's snapshots, from its folder. `*` is its name.
const STORES: [&str; 5] = ["__snapshots__/*.snap", "*.snap", "*.snapshot", "snapshots/*.snap", "snapshots/*.md"];
/// The folders in which each snapshot is a file.
const FOLDERS: [&str; 4] = ["*-snapshots", "__screenshots__/*", "__snapshots__/*", "__image_snapshots__"];

struct Entry {
    name: String,
    line: u32,
    hash: Hash,
}

/// Sorted by name.
struct Store(Vec<Entry>);

impl Store {
    fn read(text: &str) -> Self {
        let entries = snapshots::entries(text, &snapshots::EXPORT);
        let mut entries: Vec<_> =
            entries.map(|it| Entry { name: it.name, line: it.line, hash: Hash::of(it.whole.as_bytes()) }).collect();
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        Self(entries)
    }

    /// An entry's name is the test's, then perhaps a hint, then a count.
    fn of(&self, test: &Test) -> impl Iterator<Item = &Entry> {
        [" > ", " "].into_iter().take(test.suite_path.len() + 1).flat_map(move |separator| {
            let name = [&test.suite_path[..], std::slice::from_ref(&test.title)].concat().join(separator);
            let start = fixed_start(test, &name).to_owned();
            let later = &self.0[self.0.partition_point(|entry| entry.name < start)..];
            let is_own = move |rest: &str| {
                rest.starts_with(": ")
                    || rest.starts_with(" > ")
                    || rest.strip_prefix(' ').is_some_and(|it| it.parse::<u32>().is_ok())
            };
            let (length, is_whole) = (start.len(), start == name);
            let alike = &later[..later.partition_point(|entry| entry.name.starts_with(&start))];
            alike.iter().filter(move |entry| !is_whole || is_own(&entry.name[length..]))
        })
    }
}

/// A title or a name as it reads in a file's name.
fn slug(text: &str) -> String {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).flat_map(|word| [word, "-"]).collect()
}

impl<'a> Linker<'_, 'a> {
    /// For each of a file's tests.
    pub fn snapshots(&self, file: u32, tests: &[u32]) -> Vec<Vec<Key<'a>>> {
        let path = self.path(file);
        let beside = |place: &str| paths::join(paths::parent(path), &place.replace('*', paths::file_name(path)));
        let tests: Vec<_> = tests.iter().map(|&test| self.tests[test as usize]).collect();
        let mut keys = vec![vec![]; tests.len()];
        let mut unclaimed = vec![];
        for file in STORES.iter().filter_map(|place| self.position(&beside(place))) {
            let store = self.sources.outline(self.file(file), 0, |text| Ok(Store::read(&text)));
            let mut is_claimed = false;
            for (test, keys) in tests.iter().zip(&mut keys) {
                let entries: Vec<_> = store.into_iter().flat_map(|store| store.of(test)).collect();
                let hash = || Hash::of_all(entries.iter().map(|entry| entry.hash));
                keys.extend(entries.first().map(|first| Key::Snapshot { file, line: first.line, hash: hash() }));
                is_claimed |= !entries.is_empty();
            }
            unclaimed.extend((!is_claimed).then_some(Key::Text(file)));
        }
        let images: Vec<_> = FOLDERS.iter().flat_map(|place| self.below(&beside(place))).collect();
        let starts: Vec<_> =
            tests.iter().take_while(|_| !images.is_empty()).map(|test| self.image_names(test)).collect();
        for image in images {
            let name = slug(paths::file_name(self.path(image)));
            let is_own = |starts: &Vec<String>| starts.iter().any(|start| name.starts_with(start));
            starts
                .iter()
                .zip(&mut keys)
                .filter(|(starts, _)| is_own(starts))
                .for_each(|(_, keys)| keys.push(Key::Text(image)));
            unclaimed.extend((!starts.iter().any(is_own)).then_some(Key::Text(image)));
        }
        keys.iter_mut().for_each(|keys| keys.extend(&unclaimed));
        keys
    }

    /// How the names of a test's snapshot files start: with its title, or with a name that it gives.
    fn image_names(&self, test: &Test) -> Vec<String> {
        let own = self
            .position(&test.declaration.file)
            .and_then(|file| self.piece_at(At::plain(file), test.declaration.node));
        let given =
            own.into_iter().flat_map(|(linked, piece)| &linked.pieces[piece].uses).filter_map(|used| match used {
                Use::Path { text, .. } => Some(paths::file_name(text).rsplit_once('.')?.0.split('*').next()?),
                _ => None,
            });
        let title = test.full_name();
        given.chain([fixed_start(test, &title)]).map(slug).collect()
    }
}
