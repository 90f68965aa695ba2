//! Calls as the assertion walker follows them. Checks that the libraries spell differently get one form.

use super::expression::{Clause, Expression};
use super::flow::is_assertion;
use super::grammar::{Argument, Call, answer, arguments};
use super::lower::Lowering;
use super::vocabulary::{THROWS, VOCABULARY};
use crate::lang::checks::Code;
use crate::model::Value;
use crate::syntax::Node;

/// Nimble's ways to apply a matcher, and whether each negates it.
const NIMBLE: &[(&str, bool)] =
    &[("to", false), ("toEventually", false), ("toNot", true), ("notTo", true), ("toEventuallyNot", true)];
/// Arguments that only say where a failure is shown.
const LOCATIONS: &[&str] = &["file", "fileID", "filePath", "line", "column", "sourceLocation"];

impl<'t> Lowering<'t> {
    pub fn call(self, callee: Code<'t>, node: Node<'t>) -> Code<'t> {
        let given = node.children().last().map(arguments).unwrap_or_default();
        let labelled =
            |label| given.iter().find(|argument| argument.label == Some(label)).map(|argument| argument.value);
        let name = match &callee {
            Code::Name(name, _) | Code::Field(_, name, _) => name.as_str(),
            _ => "",
        };
        let named = |name: &str| Code::Name(name.to_owned(), node);
        match (name, &given[..]) {
            ("#expect" | "#require", _) if let Some(error) = labelled("throws") => self.throws(error, &given, node),
            ("#require" | "XCTUnwrap", [first, ..]) if is_used(node) => self.unwrap(first.value, node),
            ("XCTAssertThrowsError", [subject, .., handler])
                if let Some(expected) = error_checked_by(handler.value) =>
            {
                named(THROWS).call([vec![self.lower(subject.value)], expected].concat(), node)
            }
            ("XCTAssertEqual" | "XCTAssertNotEqual", _) if labelled("accuracy").is_some() => {
                self.plain_call(named(&format!("{name}WithAccuracy")), &given, node)
            }
            ("wait", _) if labelled("for").is_some() => self.plain_call(named("fulfillment"), &given, node),
            ("Bool", [only]) => self.lower(only.value),
            ("defer" | "withKnownIssue" | "XCTExpectFailure", _) => {
                let closure = given.iter().find(|argument| argument.value.kind() == "lambda_literal");
                closure.map_or(Code::NOTHING, |closure| self.closure(closure.value).call(vec![], node))
            }
            (_, [matcher, ..]) if let Some(applied) = self.nimble(&callee, matcher.value, node) => applied,
            _ => self.plain_call(callee, &given, node),
        }
    }

    fn plain_call(self, callee: Code<'t>, given: &[Argument<'t>], node: Node<'t>) -> Code<'t> {
        let positional =
            given.iter().filter(|argument| argument.label.is_none()).map(|argument| self.lower(argument.value));
        let named = given.iter().filter_map(|argument| {
            let label = argument.label.filter(|label| !LOCATIONS.contains(label) || !is_location(argument.value))?;
            Some((label.to_owned(), self.lower(argument.value)))
        });
        Code::Call(Box::new(callee), positional.collect(), named.collect(), node)
    }

    fn throws(self, error: Node<'t>, given: &[Argument<'t>], node: Node<'t>) -> Code<'t> {
        let closure = given
            .iter()
            .map(|argument| argument.value)
            .find(|value| value.kind() == "lambda_literal" && *value != error);
        let subject = self.optional(closure.or(given.last().map(|last| last.value)));
        let (name, expected) = match error.text().replace(['(', ')', ' '], "").as_str() {
            "Never.self" => ("XCTAssertNoThrow", vec![]),
            "Error.self" | "anyError.self" | "anySwift.Error.self" | "Swift.Error.self" => (THROWS, vec![]),
            _ => (THROWS, expected_error(None, answer(error)).unwrap_or_else(|| vec![self.lower(answer(error))])),
        };
        Code::Name(name.to_owned(), node).call([subject].into_iter().chain(expected).collect(), node)
    }

    /// Checks that a value is there, and gives that value.
    fn unwrap(self, value: Node<'t>, node: Node<'t>) -> Code<'t> {
        let held = || Code::Name(value.print(), node);
        let check = Code::Name("XCTUnwrap".to_owned(), node).call(vec![held()], node);
        let binding = Code::hold(value.print(), self.lower(value));
        Code::Block(vec![binding, Code::operation("unwrapped", [check]), held()])
    }

    /// `expect(a).to(equal(b))` as `expect(a).equal(b)`.
    fn nimble(self, callee: &Code<'t>, matcher: Node<'t>, node: Node<'t>) -> Option<Code<'t>> {
        let Code::Field(subject, applier, _) = callee else { return None };
        let (is_negated, matcher) = (NIMBLE.iter().find(|(name, _)| name == applier)?.1, Call::of(matcher)?);
        VOCABULARY.links.find(&Value::name(matcher.name))?;
        let subject = if is_negated { (**subject).clone().field("not", node) } else { (**subject).clone() };
        Some(self.plain_call(subject.field(matcher.name, node), &matcher.arguments(), node))
    }
}

fn is_location(value: Node<'_>) -> bool {
    value.text().starts_with('#') || LOCATIONS.contains(&value.text().trim_matches(['(', ')']))
}

fn is_used(call: Node<'_>) -> bool {
    let outer = call.ancestors().find(|outer| !matches!(outer.kind(), "try_expression" | "await_expression"));
    outer.is_some_and(|outer| outer.kind() != "statements" && !outer.text().starts_with("_ ="))
}

/// The type and the case that the handler of an `XCTAssertThrowsError` demands, when that is its only check.
fn error_checked_by<'t>(handler: Node<'t>) -> Option<Vec<Code<'t>>> {
    let mut checks = handler.descendants().filter_map(Call::of).filter(|call| is_assertion(*call));
    let check = checks.next().filter(|_| checks.next().is_none())?;
    let cast = handler.descendants().find(|node| matches!(node.kind(), "as_expression" | "check_expression"));
    let kind = cast.and_then(|cast| cast.children().last()).map(Node::print);
    let is_the_error = |node: Node<'t>| {
        node.field("expr").or(node.field("target").filter(|_| Some(node) == cast)).unwrap_or(node).kind()
            == "simple_identifier"
    };
    match (check.name, &check.arguments()[..]) {
        ("XCTAssertEqual", [error, case, ..]) if is_the_error(error.value) => expected_error(kind, case.value),
        ("XCTAssert" | "XCTAssertTrue", [only, ..]) if Some(only.value) == cast && is_the_error(only.value) => {
            Some(vec![Code::opaque(kind?)])
        }
        ("XCTFail", _) => {
            let branch =
                handler.descendants().find(|node| matches!(node.kind(), "if_statement" | "guard_statement"))?;
            let case = Clause::all_of(branch).into_iter().find_map(|clause| match clause {
                Clause::Matches(case, _) => Some(case),
                Clause::Holds(holds) if let Expression::Infix(_, "==", case) = Expression::of(holds) => {
                    Some(case.print())
                }
                _ => None,
            });
            case.map(|case| type_and_case(kind.clone(), &case)).or(kind.map(|kind| vec![Code::opaque(kind)]))
        }
        _ => None,
    }
}

/// For an error that is written out, as `E.self`, `E.case` or `.case`.
fn expected_error<'t>(kind: Option<String>, error: Node<'t>) -> Option<Vec<Code<'t>>> {
    let is_written_out = error.text().starts_with(|c: char| c == '.' || c.is_uppercase());
    is_written_out.then(|| type_and_case(kind, &error.print()))
}

fn type_and_case<'t>(kind: Option<String>, error: &str) -> Vec<Code<'t>> {
    let path = error.split('(').next().unwrap_or(error);
    let (written, case) = path.rfind('.').map_or((path, error), |dot| (&error[..dot], &error[dot..]));
    let kind = kind.filter(|_| written.is_empty()).unwrap_or(written.to_owned());
    [kind].into_iter().chain((case != ".self").then(|| case.to_owned())).map(Code::opaque).collect()
}
