//! What a call of `testing` or of an assertion library does to the test that makes it.

use super::nodes::{arguments, method_call};
use super::values::Expr;

const SKIPS: [&str; 3] = ["Skip", "Skipf", "SkipNow"];
const FAILURES: [&str; 6] = ["Error", "Errorf", "Fatal", "Fatalf", "Fail", "FailNow"];
/// The last words of the import paths of assertion libraries.
const LIBRARIES: [&str; 5] = ["assert", "require", "must", "quicktest", "qt"];
/// What a suite or a library offers beside assertions.
const NOT_ASSERTIONS: [&str; 9] =
    ["T", "SetT", "SetS", "Run", "Require", "Assert", "New", "ObjectsAreEqual", "ObjectsAreEqualValues"];

/// What a call does to the test that makes it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Call<'a> {
    Skip,
    Subtest,
    /// testify's `suite.Run`.
    Suite,
    /// `t.Errorf` and its like.
    Failure,
    /// A library's assertion, and how many arguments come before those that it checks.
    Assertion(&'a str, usize),
    Other,
}

pub fn classify<'a>(call: &Expr<'a>) -> Call<'a> {
    let Some((operand, name)) = method_call(call.node) else { return Call::Other };
    let receiver = call.at(operand);
    if let Some(path) = receiver.import() {
        let library = path.rsplit('/').next().unwrap_or(path);
        return match name {
            "Run" if library == "suite" => Call::Suite,
            _ if LIBRARIES.contains(&library) && name != "New" && call.passes_testing() => Call::Assertion(name, 1),
            _ => Call::Other,
        };
    }
    match name {
        "Run" if arguments(call.node).count() == 2 && (receiver.is_testing() || receiver.is_suite()) => Call::Subtest,
        _ if SKIPS.contains(&name) && receiver.is_testing() => Call::Skip,
        _ if FAILURES.contains(&name) && receiver.is_testing() => Call::Failure,
        _ if name.starts_with("Assert") && call.passes_testing() && call.callees().is_empty() => {
            Call::Assertion(name, 1)
        }
        _ if name.starts_with(char::is_uppercase) && !NOT_ASSERTIONS.contains(&name) && asserts(&receiver, call) => {
            Call::Assertion(name, 0)
        }
        _ => Call::Other,
    }
}

/// Whether `receiver` is a suite, `s.Require()` or `assert.New(t)`, and the method is none of the project's.
fn asserts(receiver: &Expr<'_>, call: &Expr<'_>) -> bool {
    let value = receiver.resolved();
    match method_call(value.node) {
        Some((_, "Require" | "Assert")) => arguments(value.node).next().is_none(),
        Some((library, "New")) => LIBRARIES.contains(&library.text()) || library.text() == "is",
        _ => receiver.is_suite() && call.callees().is_empty(),
    }
}

/// Whether a call can fail the test by itself.
pub fn is_check(call: &Expr<'_>) -> bool {
    matches!(classify(call), Call::Failure | Call::Assertion(..))
}

pub fn calls<'a>(within: &Expr<'a>) -> impl Iterator<Item = Expr<'a>> {
    within.node.descendants().filter(|node| node.kind() == "call_expression").map(|node| within.at(node))
}
