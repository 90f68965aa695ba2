//! What a test checks.

use super::{Condition, FilePath, Hash, Place, Shape, Table, Value};

/// What the rules must know of one test, read only for tests that changed.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Detail {
    /// In the order in which they run, those of helpers and hooks included.
    pub assertions: Vec<Assertion>,
    /// The calls and assignments that are no assertions, in order.
    pub steps: Vec<Value>,
    /// The literal lists that the body loops over.
    pub tables: Vec<Table>,
    pub snapshots: Vec<Recording>,
    /// The project's code that the test and its helpers name. Sorted.
    pub uses: Vec<Use>,
    /// The names and fields in the body. Sorted.
    pub names: Vec<String>,
    /// The strings and numbers in the body. Sorted.
    pub literals: Vec<String>,
    /// A limit stopped the reading, so a missing assertion proves nothing.
    pub is_partial: bool,
}

impl Detail {
    /// For a test whose code cannot be found.
    pub fn unknown() -> Self {
        Self { is_partial: true, ..Self::default() }
    }
}

/// Code under test, one import away.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Use {
    pub file: FilePath,
    /// The name under which `file` offers it; empty for the file as a whole.
    pub name: String,
}

/// An inline or stored snapshot.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Recording {
    pub place: Place,
    pub content: Hash,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Assertion {
    pub claim: Claim,
    pub place: Place,
    /// The call in the test's own body, when the assertion is in a helper.
    pub called_at: Option<Place>,
    /// The name in that call.
    pub helper: Option<String>,
    /// Its source on one line.
    pub text: String,
    /// Why it cannot fail the test, if it cannot.
    pub defect: Option<Defect>,
    /// What must hold for it to run, outermost first.
    pub conditions: Vec<Premise>,
    pub purpose: Purpose,
    /// It is in a loop or a callback, so it may stand for many.
    pub is_repeated: bool,
    /// How many of `Detail::steps` come before it.
    pub step: usize,
}

impl Assertion {
    /// One that nothing waits for may still fail in time, or as an unhandled rejection.
    pub fn may_fail(&self) -> bool {
        matches!(self.defect, None | Some(Defect::Unawaited))
    }
}

/// A condition around an assertion.
#[derive(Debug, Clone, PartialEq)]
pub struct Premise {
    pub value: Value,
    pub holds: bool,
    /// The same for both branches of one `if`.
    pub branch: usize,
    /// As its source has it, with no name followed.
    pub written: Condition,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Defect {
    Tautology,
    /// A `catch` drops its failure.
    Swallowed,
    /// Nothing waits for its promise.
    Unawaited,
    /// It follows a `return`, or stands under a condition that never holds.
    Unreachable,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// It is there to fail the test.
    Deliberate,
    /// It is in a helper that is called for what it does or gives. It goes quietly when the call does.
    Setup,
    /// It can fail the test but is there for another reason, like a query whose result is clicked.
    /// It may stand in for a lost assertion, and its own loss is not reported.
    Incidental,
    /// It is in a hook, which other tests share.
    Hook,
    /// It is in a subtest, which answers for it. To the parent it only stands in for one that moved there.
    Subtest,
}

/// What an assertion says of its subject.
#[derive(Debug, Clone, PartialEq)]
pub struct Claim {
    pub subject: Value,
    pub check: Check,
    pub expected: Vec<Value>,
    pub is_negated: bool,
    /// Set where two checks differ only in this: of equality, or of a pattern that leaves nothing open.
    /// Strictly truthy is only `true`; loosely, even an empty list.
    pub is_strict: Option<bool>,
}

#[derive(Debug, Clone, PartialEq, Eq, std::hash::Hash)]
pub enum Check {
    Equal,
    /// Equal after conversion, as with JavaScript's `==`, or in any order.
    Alike,
    /// Expects the value, then the tolerance if one is given.
    Near,
    /// Has at least the expected fields or items.
    Includes,
    /// Holds the expected substring or item.
    Contains,
    StartsWith,
    EndsWith,
    /// Matches a regular expression.
    Matches,
    /// Is one of a list of values.
    OneOf,
    Above,
    AtLeast,
    Below,
    AtMost,
    /// Is of the expected type or class.
    Type,
    Truthy,
    /// Is neither null nor undefined.
    Present,
    /// Expects what is known of the error: its type, its message or both.
    Throws,
    /// Expects the snapshot, when that is inline.
    Snapshot,
    /// Counts the other assertions, as `expect.assertions(2)` does.
    Plan,
    /// Fails whenever it is reached.
    Fails,
    /// Compared only with checks of the same name.
    Other(String),
}

impl Check {
    /// The `Other` check that a failure in a callback stands for.
    pub const NEVER_CALLED: &str = "never called";

    /// How much it pins down, for checks that can be ranked at all.
    pub fn strength(&self) -> Option<Strength> {
        use Check::*;
        match self {
            Equal | Alike | Snapshot => Some(Strength::Exact),
            Near | Includes | Contains | StartsWith | EndsWith | Matches | OneOf => Some(Strength::Partial),
            Above | AtLeast | Below | AtMost => Some(Strength::Partial),
            Type => Some(Strength::Kind),
            Truthy | Present => Some(Strength::Existence),
            Throws | Plan | Fails | Other(_) => None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    Existence,
    Kind,
    Partial,
    Exact,
}

impl Claim {
    pub fn new(subject: Value, check: Check, expected: impl IntoIterator<Item = Value>) -> Self {
        Self { subject, check, expected: expected.into_iter().collect(), is_negated: false, is_strict: None }
    }

    /// That of a statement which fails whenever it is reached.
    pub fn fails() -> Self {
        Self::new(Value::new(Shape::Undefined), Check::Fails, [])
    }

    pub fn negated_if(self, is_negated: bool) -> Self {
        Self { is_negated: self.is_negated != is_negated, ..self }
    }
}
