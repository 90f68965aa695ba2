//! Assertions that belong to something else: a query that throws, a request of supertest, a test's context.

use super::words::{ASSERT, CONTEXT, QUERIES};
use crate::lang::checks::{Reading, callee_and_arguments};
use crate::model::{Check, Claim, Shape, Value, is_among};

const HTTP_METHODS: &str = "del delete get head options patch post put query request supertest";

/// `assert.equal(a, b)`, `t.assert.equal(a, b)`, `t.is(a, b)`. `context` is the name of the test's parameter.
pub fn method(call: &Value, context: &str) -> Option<Reading> {
    let Shape::Call(callee, arguments) = call.shape() else { return None };
    let mut owners = callee.chain().skip(1).map(Value::last_word);
    let word = match (callee.shape(), owners.next().flatten(), owners.next().flatten()) {
        (_, Some("assert"), _) | (_, Some("strict"), Some("assert")) => ASSERT.find(callee)?,
        (_, Some(owner), None) if owner == context || is_among("t tap tt", owner) => {
            CONTEXT.find(callee).or_else(|| ASSERT.find(callee))?
        }
        (Shape::Name(name), ..) if name == "fail" => ASSERT.find(callee)?,
        (Shape::Name(name), ..) if name == context || name == "done" => return done(arguments.first()?),
        _ => return None,
    };
    let mut claim = word.claim(None, arguments);
    // Text after the function is the message of a failure in `node:assert`, and that of the error in Chai.
    if claim.check == Check::Throws {
        claim.expected.retain(|known| !matches!(known.shape(), Shape::Null | Shape::Undefined));
        claim.expected.truncate(if claim.expected.last().is_some_and(|last| last.as_text().is_some()) { 1 } else { 2 });
    }
    Some(Reading::of([claim]).awaited_if(word.is_async))
}

/// `done(new Error())` fails. `done(error)` only passes on a failure that a promise would bring by itself.
fn done(error: &Value) -> Option<Reading> {
    let is_new = error.receiver().and_then(Value::last_word).is_some_and(|class| class.ends_with("Error"));
    let claims = vec![Claim::fails()];
    (is_new || error.as_text().is_some()).then_some(Reading::of(claims))
}

/// Whether `callee` is the `expect` of a request.
pub fn is_request(callee: &Value) -> bool {
    let sends = |link: &Value| match link.shape() {
        Shape::Call(method, _) => method.last_word().is_none_or(|name| is_among(HTTP_METHODS, name)),
        _ => false,
    };
    callee.last_word() == Some("expect") && callee.chain().any(sends)
}

/// `.expect(200)`, `.expect(200, body)`, `.expect(body)`, `.expect(header, value)`, each perhaps with `done`.
pub fn supertest(call: &Value) -> Option<Reading> {
    let Shape::Call(callee, arguments) = call.shape() else { return None };
    let mut response = callee.receiver().filter(|_| is_request(callee))?;
    while let Some(earlier) = response.receiver().filter(|method| method.last_word() == Some("expect")) {
        response = earlier.receiver()?;
    }
    let is_callback = |value: &&Value| {
        value.operands("function").is_some()
            || matches!(value.shape(), Shape::Name(name) if is_among("cb done next", name))
    };
    let is_status = |value: &Value| {
        value.as_number().is_some() || value.last_word().is_some_and(|name| name.to_lowercase().contains("status"))
    };
    let equal = |subject: Value, value: &Value| Claim::new(subject, Check::Equal, [value.clone()]);
    let given: Vec<_> = arguments.iter().take_while(|argument| !is_callback(argument)).collect();
    let claims = match given[..] {
        [header, value] if let Some(name) = header.as_text() => {
            vec![equal(response.field("headers").field(name.to_lowercase()), value)]
        }
        [status, body] => vec![equal(response.field("status"), status), equal(response.field("body"), body)],
        [status] if is_status(status) => vec![equal(response.field("status"), status)],
        [body] => vec![equal(response.field("body"), body)],
        _ => vec![],
    };
    Some(Reading::of(claims))
}

/// Testing Library's `getBy…` and `findBy…`, and Cypress's `cy.get` and `cy.contains`, fail when they find nothing.
pub fn query(call: &Value) -> Option<Reading> {
    let Shape::Call(callee, _) = call.shape() else { return None };
    let (name, root) = (callee.last_word()?, callee.chain().last()?.last_word());
    let is_async = match query_parts(name) {
        // A locator of Vitest's browser mode looks for nothing yet.
        Some((verb, _)) if verb != "query" && root != Some("page") => verb == "find" && root != Some("cy"),
        None if root == Some("cy") && is_among("contains find get", name) => false,
        _ => return None,
    };
    Some(Reading::query([Claim::new(same_element(call), Check::Present, [])]).awaited_if(is_async))
}

/// One value for an element, whether it is got, found or queried.
pub fn same_element(subject: &Value) -> Value {
    let (callee, arguments) = callee_and_arguments(subject);
    let Some((_, by)) = callee.last_word().and_then(query_parts) else { return subject.clone() };
    let owner = callee.receiver().filter(|owner| owner.last_word() != Some("screen"));
    Value::new(Shape::Call(owner.map_or_else(|| Value::name(by), |owner| owner.field(by)), arguments.to_vec()))
}

/// `get` and `AllByText` of `getAllByText`.
fn query_parts(name: &str) -> Option<(&str, &str)> {
    let (verb, by) = ["get", "find", "query"].into_iter().find_map(|verb| Some((verb, name.strip_prefix(verb)?)))?;
    is_among(QUERIES, by.trim_start_matches("All").strip_prefix("By")?).then_some((verb, by))
}
