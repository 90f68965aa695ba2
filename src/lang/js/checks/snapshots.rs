//! Snapshots that a runner stores beside a test file.

use regex::Regex;

use crate::lang::js::snapshots::{EXPORT, Entry, HEADING, entries};
use crate::lang::{Sources, recordings};
use crate::model::{Check, Detail, FilePath, Hash, Place, Recording, Test};
use crate::paths;
use crate::snapshot::{File, Snapshot};

/// Where a test file's snapshots are: the folder below its own, and what follows its name.
const STORES: &[(&str, &str)] = &[("__snapshots__", ".snap"), ("", ".snapshot"), ("snapshots", ".md"), ("", ".md")];
/// Playwright keeps each snapshot in a file of its own, in a folder named after the test file.
const FOLDER_SUFFIX: &str = "-snapshots";

/// Sorted by name.
struct Entries(Vec<(String, u32, Hash)>);

/// The test file whose snapshots `path` holds.
pub fn owner(snapshot: &Snapshot, path: &str) -> Option<FilePath> {
    let (folder, name) = (paths::parent(path), paths::file_name(path));
    let beside = |(store, suffix): &(&str, &str)| {
        let home = if store.is_empty() { folder } else { folder.strip_suffix(store)?.trim_end_matches('/') };
        snapshot.file(&paths::join(home, name.strip_suffix(suffix)?))
    };
    let file = STORES.iter().find_map(beside).or_else(|| snapshot.file(folder.strip_suffix(FOLDER_SUFFIX)?))?;
    Some(file.path.clone())
}

/// The stored snapshots of a test that takes any.
pub fn stored(sources: Sources<'_>, test: &Test, detail: &Detail) -> Vec<Recording> {
    let takes_one =
        |found: &crate::model::Assertion| found.claim.check == Check::Snapshot || found.text.contains("Snapshot");
    if !detail.assertions.iter().any(takes_one) {
        return vec![];
    }
    let (folder, name) = (paths::parent(&test.file), paths::file_name(&test.file));
    let store = |(store, suffix): &(&str, &str)| {
        sources.snapshot.file(&paths::join(&paths::join(folder, store), &format!("{name}{suffix}")))
    };
    let mut found = STORES.iter().find_map(store).map_or(vec![], |file| entries_of(sources, file, test));
    found.extend(own_files(sources.snapshot, test, detail).map(recordings::whole));
    found
}

/// The files that the test names, as in `toMatchFileSnapshot('./a.html')`, or that Playwright names after it.
fn own_files<'s>(snapshot: &'s Snapshot, test: &Test, detail: &Detail) -> impl Iterator<Item = &'s File> {
    let names = detail.literals.iter().filter(|name| name.contains('.') && !name.contains('\n'));
    let is_taken = |name: &&String| detail.assertions.iter().any(|at| at.text.contains(&format!("Snapshot('{name}'")));
    let named =
        names.clone().filter(is_taken).filter_map(|name| snapshot.file(&paths::join(paths::parent(&test.file), name)));
    let title = test.full_name();
    let words: Vec<_> = title.split(|char: char| !char.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let mut stems: Vec<_> = names.filter_map(|name| Some(format!("{}-", name.rsplit_once('.')?.0))).collect();
    stems.push(format!("{}-1-", words.join("-")));
    let stored = snapshot.below(&format!("{}{FOLDER_SUFFIX}", test.file)).iter();
    named.chain(stored.filter(move |file| stems.iter().any(|stem| paths::file_name(&file.path).starts_with(stem))))
}

fn entries_of(sources: Sources<'_>, file: &File, test: &Test) -> Vec<Recording> {
    let is_markdown = file.path.ends_with(".md");
    let Entries(entries) = sources.derived(file, is_markdown.into(), || {
        read(if is_markdown { &HEADING } else { &EXPORT }, &sources.snapshot.text(file).unwrap_or_default())
    });
    let title = test.full_name().replace(" > ", " ");
    // A table's title is known only up to its first placeholder.
    let is_open = test.has_dynamic_title || test.cases.is_parameterized;
    let known = if is_open { title.split(['%', '$']).next().unwrap_or_default() } else { &title };
    let is_ours = |name: &str| {
        let rest = &name[known.len()..];
        is_open || rest.starts_with(": ") || rest.trim_start().bytes().all(|byte| byte.is_ascii_digit())
    };
    let from = &entries[entries.partition_point(|entry| *entry.0 < *known)..];
    let ours = from.iter().take_while(|entry| !known.is_empty() && entry.0.starts_with(known));
    let recording = |(_, line, content): &(String, u32, Hash)| Recording {
        place: Place::line(&file.path, *line),
        content: *content,
    };
    ours.filter(|entry| is_ours(&entry.0)).map(recording).collect()
}

fn read(start: &Regex, text: &str) -> Entries {
    let entry = |entry: Entry<'_>| (entry.name.replace(" > ", " "), entry.line, Hash::of(entry.content.as_bytes()));
    let mut entries: Vec<_> = entries(text, start).map(entry).collect();
    entries.sort();
    Entries(entries)
}
