//! What a JavaScript test reaches. `pieces` cuts one blob; the rest links pieces across a snapshot.

mod arguments;
mod describe;
mod effects;
mod files;
mod fixtures;
mod links;
mod pieces;
mod roots;
mod snapshots;
mod surroundings;

pub use arguments::runner_arguments;

use self::links::Linker;
use super::JsProject;
use crate::lang::units;
use crate::model::{Graph, Hash, Test};

/// A file, by its position in the snapshot, read with or without its types.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
struct At {
    file: u32,
    with_types: bool,
}

impl At {
    fn plain(file: u32) -> Self {
        Self { file, with_types: false }
    }

    fn to(self, file: u32) -> Self {
        Self { file, ..self }
    }
}

/// Names a unit. A number after an `At` is an index into that file's `Pieces`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Key<'a> {
    Test(u32),
    Piece(At, u32),
    /// A piece without its `extension`.
    Bare(At, u32),
    /// A suite's variable, by its binder.
    Variable(At, u32),
    /// The frames that hand a function to a suite or a test.
    Callers(At, u32),
    Import(At, u32),
    Export(At, &'a str),
    Exports(At),
    /// All that happens when a file is imported.
    Load(At),
    /// Its load and all its exports.
    Module(At),
    Runner(At, u32),
    /// The fixtures of this name, or all, that the file's tests can ask for.
    Fixture(At, Option<&'a str>),
    Jsx(At),
    /// A file that is imported and is not JavaScript.
    Data(u32),
    /// A file that may be read as it is.
    Text(u32),
    /// A file of code that may be read or run.
    Source(u32),
    /// The manifests, lockfiles and compiler settings in and above a folder.
    Folder(&'a str),
    CompilerOptions(u32),
    /// The runner's config and set-up files, for a test file.
    Support(u32),
    /// What Mocha runs around every test of this package.
    RootHooks(&'a str),
    /// The tests of this package that Playwright runs before the others.
    SetUpTests(&'a str),
    /// All that a computed import in this package may load.
    Loadable(&'a str),
    /// All that this package's build output may be made from.
    Buildable(&'a str),
    /// The types that are declared for a whole package.
    Ambient(&'a str),
    Snapshot {
        file: u32,
        line: u32,
        hash: Hash,
    },
}

type Unit<'a> = crate::model::Unit<Key<'a>>;

pub fn graph(project: &JsProject<'_>, tests: &[&Test]) -> Graph {
    let linker = Linker::new(project, tests);
    let walk = || units::graph((0..tests.len() as u32).map(Key::Test), |key| linker.describe(*key));
    rayon::join(walk, || linker.read_ahead()).0
}
