//! What a test reaches: its crate, its package's library and the packages that those depend on, each as a whole.

use std::collections::BTreeSet;

use super::items::{Item, ItemKind};
use super::outline::Outline;
use super::workspace::{Package, Workspace};
use crate::lang::units;
use crate::model::{Graph, Hash, Test, Unit};
use crate::paths;
use crate::snapshot::File;
use crate::syntax::Node;

/// The files in a package's folder or above it that decide how it is built.
const SETTINGS: [&str; 6] =
    ["Cargo.toml", "Cargo.lock", "rust-toolchain", "rust-toolchain.toml", ".cargo/config", ".cargo/config.toml"];

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key<'a> {
    /// A package's code with what only its tests use.
    Tests(usize),
    /// A package's code as others use it.
    Package(usize),
    Source(&'a str),
    Data(&'a str),
}

pub fn graph<'a>(workspace: &'a Workspace<'_>, tests: &[&'a Test]) -> Graph {
    let snapshot = workspace.sources.snapshot;
    let root = |test: &&'a Test| match workspace.module_of(&test.file) {
        Some((package, _)) => workspace.index_at(package.manifest.folder).map_or(Key::Source(&test.file), Key::Tests),
        None => Key::Source(&test.file),
    };
    units::graph(tests.iter().map(root), |key| match *key {
        Key::Tests(index) => package(workspace, index, true).using([Key::Package(index)]),
        Key::Package(index) => package(workspace, index, false),
        Key::Source(path) => snapshot.file(path).map_or_else(|| Unit::group([]), |file| source(workspace, file)),
        Key::Data(path) => {
            snapshot.file(path).map_or_else(|| Unit::group([]), |file| units::whole(workspace.sources, file))
        }
    })
}

fn package<'a>(workspace: &'a Workspace<'_>, index: usize, is_for_tests: bool) -> Unit<Key<'a>> {
    let (package, snapshot) = (&workspace.packages[index], workspace.sources.snapshot);
    let (folder, modules) = (package.manifest.folder, workspace.modules(package));
    let is_in = |path: &str, folders: &[&str]| {
        paths::below(folder, path)
            .and_then(|rest| rest.split_once('/'))
            .is_some_and(|(first, _)| folders.contains(&first))
    };
    let mut paths: BTreeSet<&str> =
        package.files.iter().map(|file| &*file.path).chain(modules.files.keys().copied()).collect();
    paths.retain(|path| match modules.files.get(path).map(|module| &package.targets[module.target]) {
        Some(target) if matches!(target.kind, "example" | "bench") => is_for_tests && target.left_out.is_none(),
        _ if is_in(path, &["examples", "benches"]) => false,
        _ => is_in(path, &["tests"]) == is_for_tests,
    });
    let is_data = |file: &&File| {
        let is_of_tests = is_in(&file.path, &["tests", "testdata", "fixtures"]) || file.path.ends_with(".snap");
        !file.path.ends_with(".rs")
            && if is_for_tests { is_of_tests } else { !is_of_tests && is_in(&file.path, &["src"]) }
    };
    let data = snapshot.below(folder).iter().filter(is_data);
    let settings = paths::ancestors(&package.manifest.file.path)
        .flat_map(|folder| SETTINGS.map(|name| snapshot.file(&paths::join(folder, name))));
    let others = package.dependencies.iter().filter(|other| other.is_for_tests == is_for_tests);
    Unit::group(paths.into_iter().map(Key::Source))
        .using(data.chain(settings.flatten()).map(|file| Key::Data(&file.path)))
        .using(others.filter_map(|other| workspace.index_at(&other.folder)).map(Key::Package))
}

fn source<'a>(workspace: &'a Workspace<'_>, file: &'a File) -> Unit<Key<'a>> {
    let outline = workspace.outline(file).ok();
    let tree = outline.and_then(|outline| outline.tree().ok());
    let Some((outline, tree)) = outline.zip(tree).filter(|(_, tree)| tree.errors().is_empty()) else {
        return units::source(workspace.sources, file, tree);
    };
    struct OfCode(Hash);
    let hash = workspace.sources.derived(file, 0, || OfCode(hash(outline, tree.root()))).0;
    let included = outline.text.split("include").skip(1).filter_map(|rest| {
        let argument = rest.trim_start_matches("_str").trim_start_matches("_bytes").strip_prefix("!(")?;
        let path = argument.trim_start().strip_prefix('"')?.split('"').next()?;
        workspace.sources.snapshot.file(&paths::join(paths::parent(&file.path), path))
    });
    let is_code = |file: &&File| !file.path.ends_with(".rs") && !file.path.ends_with("README.md");
    Unit::part(&file.path, "", 1, hash.and(&file.path))
        .using(included.filter(is_code).map(|file| Key::Data(&file.path)))
}

/// rustfmt sorts imports, `mod` lines and `extern crate` lines.
fn hash(outline: &Outline, root: Node<'_>) -> Hash {
    let (mut sorted, mut left_out) = (BTreeSet::new(), vec![]);
    let mut waiting: Vec<(&Item, Hash)> = outline.items.iter().map(|item| (item, Hash::default())).collect();
    while let Some((item, owner)) = waiting.pop() {
        let attributes =
            || item.attributes.iter().fold(owner, |hash, range| hash.and(&outline.tokens(range).all().print()));
        match &item.kind {
            ItemKind::Module(items) => waiting.extend(items.iter().map(|inner| (inner, owner.and(outline.name(item))))),
            ItemKind::Use(imports) => {
                sorted.extend(imports.iter().map(|import| {
                    attributes().and(&import.path.join("::")).and(&import.name).and(if item.is_public {
                        "pub"
                    } else {
                        ""
                    })
                }));
            }
            ItemKind::ModuleLine => _ = sorted.insert(attributes().and(outline.name(item))),
            _ => {}
        }
        if matches!(item.kind, ItemKind::Use(_) | ItemKind::ModuleLine) {
            left_out.push(item.range.clone());
        }
    }
    left_out.sort_by_key(|range| range.start);
    let rest = root.hash_where(|node| {
        let earlier = &left_out[..left_out.partition_point(|range| range.start <= node.start())];
        if node != root && earlier.last().is_some_and(|range| node.end() <= range.end) {
            return false;
        }
        let is_unordered = matches!(node.kind(), "use_declaration" | "extern_crate_declaration");
        if is_unordered {
            let tokens = outline.tokens(&(node.start()..node.end()));
            let words =
                tokens.all().suffixes().map(|token| token.head()).filter(|word| word.starts_with(char::is_alphabetic));
            sorted.extend(words.map(|word| Hash::of(word.as_bytes())));
        }
        !is_unordered
    });
    Hash::of_all(sorted.into_iter().chain([rest]))
}

/// `cargo test` takes whole packages, as that is what a change reaches.
pub fn runner_arguments(workspace: &Workspace<'_>, tests: &[&Test]) -> Vec<String> {
    let homes: Vec<_> = tests.iter().filter_map(|test| workspace.module_of(&test.file)).collect();
    let root = |package: &Package<'_>| {
        package.root.map_or(&package.manifest, |root| &workspace.packages[root].manifest).file.path.to_string()
    };
    let roots: BTreeSet<_> = homes.iter().map(|(package, _)| root(package)).collect();
    let names: BTreeSet<_> = homes.iter().filter_map(|(package, _)| package.manifest.name()).collect();
    let mut words = vec![];
    // One run of Cargo covers one workspace.
    if let Some(manifest) = roots.first().filter(|_| !roots.contains("Cargo.toml")) {
        words.extend(["--manifest-path".to_owned(), format!("./{manifest}")]);
    }
    words.extend(names.into_iter().flat_map(|name| ["--package".to_owned(), name.to_owned()]));
    if words.is_empty() {
        words.push("--workspace".to_owned());
    }
    words
}
