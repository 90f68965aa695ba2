//! One blob cut into the pieces that are reached as wholes. Nothing here looks at another file, so
//! every revision that has the blob shares the work.

mod cut;
mod imports;
mod literals;
mod reader;
mod types;
mod writes;

use rustc_hash::FxHashMap;

pub use self::imports::MAX_PATH;
pub use self::literals::specifiers_in;
use crate::model::Hash;
use crate::syntax::Node;

pub type Text = Box<str>;

/// Where a file declares tests, which decides how it is cut. Both lists hold nodes and are sorted.
#[derive(Debug, Default, Clone, PartialEq, Eq, Hash)]
pub struct Marks {
    pub declarations: Vec<u32>,
    /// Other code that belongs to some tests only, such as the call of a helper that declares them.
    pub sites: Vec<u32>,
}

#[derive(Default)]
pub struct Pieces {
    /// In source order, so that a piece is followed by those inside it.
    pub list: Vec<Piece>,
    pub specifiers: Vec<Specifier>,
    pub imports: Vec<Import>,
    /// The specifiers that are loaded along with this module.
    pub loads: Vec<u32>,
    pub exports: FxHashMap<Text, Vec<Use>>,
    /// The specifiers of `export * from`.
    pub stars: Vec<u32>,
    /// What `module.exports` is set to, which any export may come from.
    pub whole: Option<Vec<Use>>,
    /// The functions that this file's tests are declared with.
    pub runners: Vec<Use>,
    /// By the binder of a suite's variable: the inner suites that set it up further.
    pub set_up_by: FxHashMap<u32, Vec<u32>>,
    /// The comments that tell a compiler or runner what to do, as name and value.
    pub pragmas: Vec<(Text, Text)>,
}

pub struct Piece {
    pub node: u32,
    pub parent: Option<u32>,
    pub role: Role,
    /// Of its code, without the pieces inside it.
    pub hash: Hash,
    pub uses: Vec<Use>,
    /// For a `test.extend`: its fixtures and what it extends. Declaring a test with it reaches none of them.
    pub extension: Vec<Use>,
    /// The keys that its functions take from their parameters, which is how fixtures are asked for.
    pub asks: Vec<Text>,
    pub writes: Vec<Write>,
    pub on_load: OnLoad,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Role {
    /// It counts for the code that names it.
    Declaration,
    /// It runs on import.
    Statement,
    /// A statement that declares tests or holds others that do. It counts for those tests.
    Frame,
    Fixture(Text),
}

/// What a piece does when its module is loaded.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum OnLoad {
    Nothing,
    /// Nothing but call these nodes.
    Calls(Vec<u32>),
    Anything,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    Piece(u32),
    Import(u32),
    /// A variable of a suite, by its binder.
    Variable(u32),
    /// One of `Pieces::runners`, to declare a test, suite or hook.
    Runner(u32),
    /// A specifier that is loaded for its effects.
    Load(u32),
    /// A specifier that is mocked with no factory.
    Mock(u32),
    /// Text that may name files. One that `is_listed` stands under a key such as `exclude`.
    Path {
        text: Text,
        is_listed: bool,
    },
    /// The modules that match a pattern, relative to this file.
    Glob(Text),
    /// A module whose specifier starts and ends this way.
    Computed {
        prefix: Text,
        suffix: Text,
        line: u32,
    },
    Jsx,
    /// Anything in this file, from code that cannot be read.
    Eval {
        line: u32,
    },
}

pub struct Specifier {
    pub text: Text,
    pub line: u32,
}

/// One use of another module.
pub struct Import {
    /// What it is called here.
    pub local: Text,
    /// `None` for this module's own `exports`.
    pub specifier: Option<u32>,
    /// The export and the members that are taken of it. Empty for the whole module.
    pub path: Vec<Text>,
    pub line: u32,
}

/// A change to a variable that outlives the piece's run.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Write {
    pub variable: Use,
    /// What the variable held before is gone.
    pub resets: bool,
}

impl Pieces {
    /// The innermost piece that holds `node`.
    pub fn around(&self, node: Node<'_>) -> Option<u32> {
        let last = self.list.partition_point(|piece| piece.node <= node.index()).checked_sub(1)?;
        self.outwards(last as u32).find(|&piece| node.tree().node(self[piece].node).contains(node))
    }

    /// A piece and those that hold it, innermost first.
    pub fn outwards(&self, piece: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(piece), |&inner| self[inner].parent)
    }

    /// A piece and all those inside it.
    pub fn inwards(&self, piece: u32) -> impl Iterator<Item = u32> {
        let is_inside = move |&next: &u32| next == piece || self[next].parent.is_some_and(|parent| parent >= piece);
        self.indexes().skip(piece as usize).take_while(is_inside)
    }

    pub fn indexes(&self) -> std::ops::Range<u32> {
        0..self.list.len() as u32
    }

    pub fn pragma(&self, name: &str) -> Option<&str> {
        self.pragmas.iter().find(|(found, _)| &**found == name).map(|(_, value)| &**value)
    }
}

impl std::ops::Index<u32> for Pieces {
    type Output = Piece;

    fn index(&self, piece: u32) -> &Piece {
        &self.list[piece as usize]
    }
}
