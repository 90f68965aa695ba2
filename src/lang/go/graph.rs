//! What a test reaches: its package and those that it imports, each as a whole.

use std::collections::BTreeSet;

use super::packages::Packages;
use crate::lang::units;
use crate::model::{Graph, Test, Unit};
use crate::paths;
use crate::snapshot::File;

const MANIFESTS: [&str; 5] = ["go.mod", "go.sum", "go.work", "go.work.sum", "vendor/modules.txt"];
/// The other files that `go build` compiles into a package.
const NATIVE: [&str; 11] = ["c", "h", "cc", "cpp", "cxx", "hpp", "m", "s", "S", "swig", "syso"];

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key<'a> {
    /// A package with its tests and their data.
    Tests(&'a str),
    Package(&'a str),
    Source(&'a str),
    Data(&'a str),
}

pub fn graph<'a>(packages: &'a Packages<'_>, tests: &[&'a Test]) -> Graph {
    let snapshot = packages.sources.snapshot;
    let sources = |files: &[&'a File]| files.iter().map(|file| Key::Source(&file.path)).collect::<Vec<_>>();
    units::graph(tests.iter().map(|test| Key::Tests(paths::parent(&test.file))), |key| match *key {
        Key::Tests(folder) => {
            let own = packages.package(folder).map(|package| sources(&package.tests)).unwrap_or_default();
            let data = snapshot.below(&paths::join(folder, "testdata")).iter().map(|file| Key::Data(&file.path));
            Unit::group(own.into_iter().chain(data).chain([Key::Package(folder)]))
        }
        Key::Package(folder) => {
            let own = packages.package(folder).map(|package| sources(&package.others)).unwrap_or_default();
            let is_native =
                |file: &&File| paths::parent(&file.path) == folder && NATIVE.contains(&paths::extension(&file.path));
            let folders = paths::upward(folder);
            let manifests = folders.flat_map(|folder| MANIFESTS.map(|name| snapshot.file(&paths::join(folder, name))));
            let others = snapshot.below(folder).iter().filter(is_native).chain(manifests.flatten());
            Unit::group(own.into_iter().chain(others.map(|file| Key::Data(&file.path))))
        }
        Key::Source(path) => snapshot.file(path).map_or_else(|| Unit::group([]), |file| source(packages, file)),
        Key::Data(path) => {
            snapshot.file(path).map_or_else(|| Unit::group([]), |file| units::whole(packages.sources, file))
        }
    })
}

fn source<'a>(packages: &'a Packages<'_>, file: &'a File) -> Unit<Key<'a>> {
    let Ok(outline) = packages.source(file).map(|source| source.outline) else {
        return units::source(packages.sources, file, None);
    };
    let mut unit = units::source(packages.sources, file, Some(&outline.tree));
    let imports: BTreeSet<_> = outline.imports.iter().map(|import| (&import.path, &import.name)).collect();
    let mut hash = imports.iter().fold(unit.hash.unwrap_or_default(), |hash, (path, name)| hash.and(path).and(name));
    // Some comments are code: directives, an example's output, and the C above `import "C"`.
    let has_c = outline.imported("C").is_some();
    let examples = outline.tree.root().children().filter(|node| node.text().starts_with("func Example"));
    for output in examples.filter_map(super::examples::expected_output) {
        hash = hash.and(&output.text);
    }
    for (_, comment) in outline.tree.comments().filter(|(_, comment)| has_c || comment.starts_with("//go:")) {
        hash = hash.and(comment.trim_end());
        unit = unit.using(embedded(packages, file, comment));
    }
    unit.hash = Some(hash);
    let vendor = packages.module_of(&file.path).map(|module| paths::join(module.folder(), "vendor"));
    let folder = |import: &str| {
        let vendored = || packages.package(&paths::join(vendor.as_ref()?, import))?.others.first();
        packages.folder_of(import).or_else(|| Some(paths::parent(&vendored()?.path)))
    };
    unit.using(imports.iter().filter_map(|(path, _)| folder(path)).map(Key::Package))
}

/// The files that a `//go:embed` comment names.
fn embedded<'a>(packages: &'a Packages<'_>, file: &File, comment: &str) -> Vec<Key<'a>> {
    let Some(patterns) = comment.strip_prefix("//go:embed ") else { return vec![] };
    let patterns: Vec<_> = patterns
        .split_whitespace()
        .map(|pattern| pattern.trim_matches(['"', '`']).trim_start_matches("all:"))
        .collect();
    let folder = paths::parent(&file.path);
    let is_named = |other: &&File| {
        let relative = paths::below(folder, &other.path).unwrap_or("");
        patterns.iter().any(|pattern| paths::glob_covers(pattern, relative))
    };
    packages.sources.snapshot.below(folder).iter().filter(is_named).map(|other| Key::Data(&other.path)).collect()
}

/// `go test` takes packages as folders, and top-level tests as one pattern.
pub fn runner_arguments(tests: &[&Test]) -> Vec<String> {
    /// Past this many bytes of names the packages run whole, to stay within what a command line can hold.
    const LONGEST_PATTERN: usize = 4_000;
    let names: BTreeSet<_> = tests.iter().map(|test| &**test.suite_path.first().unwrap_or(&test.title)).collect();
    let folders: BTreeSet<_> = tests.iter().map(|test| paths::parent(&test.file)).collect();
    let pattern = format!("^({})$", Vec::from_iter(names).join("|"));
    let filter = (pattern.len() <= LONGEST_PATTERN).then(|| ["-run".to_owned(), pattern]).into_iter().flatten();
    filter.chain(folders.into_iter().map(|folder| format!("./{folder}"))).collect()
}
