//! Assertions that are written as a chain: `expect(a).not.toBe(b)`, `a.should.equal(b)`, `.should('exist')`.

use super::queries;
use super::words::{MATCHERS, PROPERTIES, RETRYING};
use crate::lang::checks::{Reading, callee_and_arguments, ends_in};
use crate::model::{Check, Claim, Shape, Value, is_among};

/// Functions whose first argument is the subject.
const OPENERS: &str = "expect expect.soft expectTypeOf should";
/// The same, where the chain then gives a promise.
const WAITING_OPENERS: &str = "expect.poll expect.element expectAsync";
/// Links after which the chain gives a promise.
const WAITING_LINKS: &str = "eventually finally rejects resolves";
/// Links that make a part of the subject the subject: Chai's `have.length.above(1)`, and those of `expectTypeOf`.
const PARTS: &str = "constructorParameters instance items length lengthOf parameter parameters returns";
/// A longer chain is no assertion, and is not searched for an opener at each link.
const MAX_LINKS: usize = 24;

/// What the last link of `value` asserts, if `value` is a chain. `is_retrying` says that Playwright runs it.
pub fn read(value: &Value, is_retrying: bool) -> Option<Reading> {
    if let Some(reading) = cypress(value) {
        return Some(reading);
    }
    let (mut links, mut rest) = (vec![], value);
    let (subject, is_async) = loop {
        if let Some(opened) = opener(rest) {
            break opened;
        }
        let callee = callee_and_arguments(rest).0;
        let Shape::Field(receiver, _) = callee.shape() else { return None };
        if links.len() == MAX_LINKS {
            return None;
        }
        links.push(rest);
        rest = receiver;
    };
    let mut chain = Chain { subject: queries::same_element(subject), is_negated: false, is_async, rejected: None };
    let Some((last, earlier)) = links.split_first() else { return Some(chain.reading(vec![])) };
    earlier.iter().rev().for_each(|link| chain.pass(link));
    // `resolves` only unwraps a type there.
    chain.is_async &= !ends_in(callee_and_arguments(rest).0, "expectTypeOf");
    chain.is_async |= is_retrying && is_among(RETRYING, callee_and_arguments(last).0.last_word()?);
    Some(chain.end(last))
}

/// The subject that `value` opens a chain on, and whether that chain must be awaited.
fn opener(value: &Value) -> Option<(&Value, bool)> {
    let is_one_of = |callee: &Value, names: &str| names.split(' ').any(|name| ends_in(callee, name));
    match value.shape() {
        Shape::Field(subject, name) if name == "should" => Some((subject, false)),
        Shape::Call(callee, arguments) if !queries::is_request(callee) && is_one_of(callee, OPENERS) => {
            Some((arguments.first()?, false))
        }
        Shape::Call(callee, arguments) if is_one_of(callee, WAITING_OPENERS) => Some((arguments.first()?, true)),
        _ => None,
    }
}

/// `.should('have.length', 2)` is Chai's `.should.have.length(2)`, and `.and` goes on with the same subject.
fn cypress(value: &Value) -> Option<Reading> {
    fn link(value: &Value) -> Option<(&Value, &[Value])> {
        let Shape::Call(callee, arguments) = value.shape() else { return None };
        let Shape::Field(subject, name) = callee.shape() else { return None };
        matches!(&**name, "should" | "and").then_some((subject, arguments))
    }
    let (mut subject, arguments) = link(value)?;
    while let Some((earlier, _)) = link(subject) {
        subject = earlier;
    }
    let Some((words, arguments)) = arguments.split_first().and_then(|(words, rest)| Some((words.as_text()?, rest)))
    else {
        return Some(Reading::of([]));
    };
    let callee = words.split('.').fold(subject.field("should"), |chain, word| chain.field(word));
    let mut reading = read(&Value::new(Shape::Call(callee, arguments.to_vec())), false)?;
    if reading.claims.is_empty() {
        reading.claims.push(Claim::new(subject.clone(), Check::Other(words.to_owned()), arguments.to_vec()));
    }
    Some(reading)
}

struct Chain {
    subject: Value,
    is_negated: bool,
    is_async: bool,
    /// The promise, when the subject is what it rejects with.
    rejected: Option<Value>,
}

impl Chain {
    fn pass(&mut self, link: &Value) {
        let (callee, arguments) = callee_and_arguments(link);
        let name = callee.last_word().unwrap_or_default();
        self.is_async |= is_among(WAITING_LINKS, name);
        match (name, arguments) {
            ("not", _) => self.is_negated = true,
            ("rejects", _) => self.rejected = Some(self.subject.clone()),
            ("throw" | "throws" | "rejected" | "rejectedWith", _) => {
                self.subject = Value::operation("thrown", [self.subject.clone()]);
            }
            ("property" | "toHaveProperty", [key, ..]) => {
                self.subject = self.subject.field(key.as_text().unwrap_or(""))
            }
            ("lengthOf", []) => self.subject = self.subject.field("length"),
            (_, []) | ("parameter", _) if is_among(PARTS, name) => self.subject = self.subject.field(name),
            _ => {}
        }
    }

    fn end(mut self, link: &Value) -> Reading {
        let (callee, arguments) = callee_and_arguments(link);
        let (name, is_called) = (callee.last_word().unwrap_or_default(), callee != link);
        let word = PROPERTIES.find(callee).or_else(|| MATCHERS.find(callee).filter(|_| is_called));
        self.is_async |= word.is_some_and(|word| word.is_async);
        let bound = |check, limit: &Value| Claim::new(self.subject.clone(), check, [limit.clone()]);
        let claim = match (word, arguments) {
            (Some(word), _) => word.claim(Some(&self.subject), arguments),
            (None, [low, high, ..]) if name == "within" && !self.is_negated => {
                return self.reading(vec![bound(Check::AtLeast, low), bound(Check::AtMost, high)]);
            }
            // A promise's own methods, and links that only prepare the next one.
            _ if !is_called || is_among("catch finally parameter then withContext", name) => {
                return self.reading(vec![]);
            }
            _ => Claim::new(self.subject.clone(), Check::Other(name.to_owned()), arguments.to_vec()),
        };
        let claim = claim.negated_if(self.is_negated);
        match &self.rejected {
            // What the promise rejects with is known of its error, whichever matcher says it.
            Some(promise) if claim.check != Check::Throws || claim.is_negated => {
                let known = match claim.check {
                    Check::Present | Check::Truthy => vec![],
                    _ if claim.is_negated => vec![],
                    Check::Snapshot if claim.expected.is_empty() => vec![Value::name("snapshot")],
                    _ => claim.expected,
                };
                self.reading(vec![Claim::new(promise.clone(), Check::Throws, known)])
            }
            _ => self.reading(vec![claim]),
        }
    }

    fn reading(&self, claims: Vec<Claim>) -> Reading {
        Reading::of(claims).awaited_if(self.is_async)
    }
}
