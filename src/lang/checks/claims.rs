//! One form for each claim, however a library lets it be written.

use super::constants::settle;
use super::{Dialect, callee_and_arguments};
use crate::model::{Check, Claim, Shape, Value};

const LENGTH_FUNCTIONS: &[&str] = &["len", "count", "sizeof", "strlen"];
const LENGTH_MEMBERS: &[&str] = &["len", "Len", "count", "size", "length"];
const SEARCH_METHODS: &[&str] = &["indexOf", "find", "search"];

/// Appends the plainest claims that together say what `claim` does.
pub fn simplify(claim: Claim, dialect: &dyn Dialect<'_>, out: &mut Vec<Claim>) {
    let expected = claim.expected.iter().map(|value| with_matchers(&settle(value), dialect)).collect();
    let is_strict = claim.is_strict.or((claim.check == Check::Truthy && dialect.has_truthy_values()).then_some(false));
    let claim = Claim { subject: plain_subject(&claim.subject), expected, is_strict, ..claim };
    match rewrite(&claim, dialect) {
        Some(claims) => claims.into_iter().for_each(|claim| simplify(claim, dialect, out)),
        None => out.push(claim),
    }
}

/// Whether a claim holds, when that does not depend on the code under test.
pub fn verdict(claim: &Claim) -> Option<bool> {
    let subject = &claim.subject;
    let holds = match (&claim.check, &claim.expected[..]) {
        (Check::Equal | Check::Alike | Check::Near | Check::Includes | Check::AtMost | Check::AtLeast, [same, ..])
            if same.spelling() == subject.spelling() && (same == subject || same.is_literal()) =>
        {
            Some(true)
        }
        (Check::AtLeast, [least]) if subject.last_word() == Some("length") => {
            least.as_number().is_some_and(|least| least <= 0.0).then_some(true)
        }
        (Check::Contains | Check::StartsWith | Check::EndsWith, [part]) if part.as_text() == Some("") => Some(true),
        (Check::Matches, [pattern]) => {
            matches!(pattern.shape(), Shape::Pattern(text) if ["", ".*", "(?:)", "^"].contains(&&**text))
                .then_some(true)
        }
        (Check::Equal | Check::Alike, [other]) if subject.is_scalar() && other.is_scalar() => Some(subject == other),
        (Check::Truthy | Check::Present, []) if subject.operands("typeof").is_some() => Some(true),
        (Check::Truthy, []) if matches!(subject.shape(), Shape::Record(fields) if !fields.is_empty()) => Some(true),
        (Check::Truthy, []) if subject.shape().parts().all(Value::is_scalar) || subject.operands("||").is_some() => {
            settle(subject).truth()
        }
        (Check::Present, []) if subject.is_scalar() => Some(!matches!(subject.shape(), Shape::Null | Shape::Undefined)),
        _ => None,
    };
    holds.map(|holds| holds != claim.is_negated)
}

fn plain_subject(subject: &Value) -> Value {
    let (callee, arguments) = callee_and_arguments(subject);
    let inner = match (callee.shape(), arguments) {
        (Shape::Name(name), [measured]) if LENGTH_FUNCTIONS.contains(&&**name) => measured.field("length"),
        (Shape::Field(measured, name), []) if LENGTH_MEMBERS.contains(&&**name) => measured.field("length"),
        (Shape::Operation(name, result), []) if name == "function" && result.len() == 1 => {
            return plain_subject(&result[0]);
        }
        _ => return subject.clone(),
    };
    if subject.id() == inner.id() { subject.clone() } else { inner }
}

fn with_matchers(value: &Value, dialect: &dyn Dialect<'_>) -> Value {
    if matches!(value.shape(), Shape::List(_) | Shape::Record(_)) {
        return value.map(|part| with_matchers(part, dialect)).spelled_as(value);
    }
    let Some((_, claim)) = dialect.vocabulary().matchers.read(value) else { return value.clone() };
    let is_negated = claim.is_negated != value.chain().any(|link| link.last_word() == Some("not"));
    let expected = claim.expected.iter().map(|part| with_matchers(part, dialect)).collect();
    Value::new(Shape::Matcher(claim.check, is_negated, expected))
}

/// One step towards the plainest form, or `None` when the claim is there.
fn rewrite(claim: &Claim, dialect: &dyn Dialect<'_>) -> Option<Vec<Claim>> {
    use Check::*;
    let subject = &claim.subject;
    let is_length = subject.last_word() == Some("length");
    let said = |subject: &Value, check, expected: &[&Value]| {
        Claim::new(subject.clone(), check, expected.iter().copied().cloned()).negated_if(claim.is_negated)
    };
    let rewritten = match (&claim.check, &claim.expected[..]) {
        (Truthy, []) => return truth_of(subject, claim.is_negated, dialect),
        (Above | AtLeast | Below | AtMost, _) if claim.is_negated => {
            Claim { check: opposite_bound(&claim.check), is_negated: false, ..claim.clone() }
        }
        (Equal | Alike | Above | AtLeast | Below | AtMost, [other]) if is_expectation(subject, other, dialect) => {
            said(other, mirrored(&claim.check), &[subject])
        }
        (Contains, [item]) if matches!(subject.shape(), Shape::List(_)) && !item.is_literal() => {
            said(item, OneOf, &[subject])
        }
        // `toHaveProperty('a')` names no value.
        (Equal, []) => said(subject, Present, &[]),
        (Equal | Alike, [expected]) => match expected.shape() {
            Shape::Pattern(_) => said(subject, Matches, &[expected]),
            Shape::Number(0.0) if is_length && claim.is_negated => said(subject, Above, &[expected]).negated_if(true),
            Shape::Matcher(check, not, parts) => {
                Claim { check: check.clone(), expected: parts.clone(), ..claim.clone() }.negated_if(*not)
            }
            Shape::Bool(holds) if !dialect.has_truthy_values() || is_boolean(subject, dialect) => Claim {
                is_strict: (!claim.is_negated && claim.check == Equal).then_some(true),
                ..said(subject, Truthy, &[]).negated_if(!holds)
            },
            Shape::Null | Shape::Undefined if claim.is_negated || claim.check == Alike => {
                said(subject, Present, &[]).negated_if(true)
            }
            _ if let Some([operand]) = subject.operands("typeof") => said(operand, Type, &[expected]),
            _ if let (callee, [operand]) = callee_and_arguments(subject)
                && *callee == Value::name("type") =>
            {
                said(operand, Type, &[expected])
            }
            _ => search_result(claim)?,
        },
        (Below | AtMost, [tolerance]) if let Some([a, b]) = distance(subject) => {
            if a.is_literal() {
                said(b, Near, &[a, tolerance])
            } else {
                said(a, Near, &[b, tolerance])
            }
        }
        (AtMost | Below | AtLeast, [bound])
            if is_length && bound.as_number() == Some(f64::from(claim.check != AtMost)) =>
        {
            said(subject, if claim.check == AtLeast { Above } else { Equal }, &[&Value::number(0.0)])
        }
        (Above | AtLeast | Below, [_]) => search_result(claim)?,
        (Matches, [part]) if part.as_text().is_some() => said(subject, Contains, &[part]),
        (Matches, [pattern]) if let Shape::Pattern(text) = pattern.shape() => {
            let (check, text) = plain_pattern(text)?;
            said(subject, check, &[&Value::new(Shape::Text(text))])
        }
        (Contains, [pattern]) if matches!(pattern.shape(), Shape::Pattern(_)) => said(subject, Matches, &[pattern]),
        _ => return None,
    };
    Some(vec![rewritten])
}

/// Whether the sides of a comparison were written the other way round.
fn is_expectation(subject: &Value, other: &Value, dialect: &dyn Dialect<'_>) -> bool {
    let is_given = |value: &Value| {
        value.is_literal()
            || matches!(value.shape(), Shape::Matcher(..))
            || value.operands("-").is_some_and(|operands| operands.iter().all(Value::is_scalar))
            || dialect.vocabulary().matchers.read(value).is_some()
    };
    // A list or record in a variable is a subject when the code under test fills it.
    is_given(subject) && !is_given(other)
}

fn is_boolean(value: &Value, dialect: &dyn Dialect<'_>) -> bool {
    const OPERATORS: &[&str] = &["!", "&&", "||", "==", "!=", "~=", "<", "<=", ">", ">=", "in", "instanceof"];
    match value.shape() {
        Shape::Operation(operator, _) => OPERATORS.contains(&&**operator),
        _ => dialect.vocabulary().predicates.read(value).is_some(),
    }
}

/// What it means for an expression to be true, or false.
fn truth_of(value: &Value, is_negated: bool, dialect: &dyn Dialect<'_>) -> Option<Vec<Claim>> {
    let truthy = |value: &Value| Claim::new(value.clone(), Check::Truthy, []).negated_if(is_negated);
    let Shape::Operation(operator, operands) = value.shape() else {
        if value.last_word() == Some("length") {
            let check = if is_negated { Check::Equal } else { Check::Above };
            return Some(vec![Claim::new(value.clone(), check, [Value::number(0.0)])]);
        }
        return Some(vec![dialect.vocabulary().predicates.read(value)?.1.negated_if(is_negated)]);
    };
    let (subject, check, expected) = match (&**operator, &operands[..], is_negated) {
        ("!", [operand], _) => return Some(vec![truthy(operand).negated_if(true)]),
        ("&&", [a, b], false) | ("||", [a, b], true) => return Some(vec![truthy(a), truthy(b)]),
        ("||", [a, b], false) | ("&&", [a, b], true) => return one_of([truthy(a), truthy(b)], dialect),
        ("==" | "!=", [a, b], _) => (a, Check::Equal, b),
        ("~=", [a, b], _) => (a, Check::Alike, b),
        ("<", [a, b], _) => (a, Check::Below, b),
        ("<=", [a, b], _) => (a, Check::AtMost, b),
        (">", [a, b], _) => (a, Check::Above, b),
        (">=", [a, b], _) => (a, Check::AtLeast, b),
        ("in", [a, b], _) => (b, Check::Contains, a),
        ("instanceof", [a, b], _) => (a, Check::Type, b),
        _ => return None,
    };
    Some(vec![Claim::new(subject.clone(), check, [expected.clone()]).negated_if(is_negated != (operator == "!="))])
}

/// `x == 1 || x == 2`.
fn one_of(alternatives: [Claim; 2], dialect: &dyn Dialect<'_>) -> Option<Vec<Claim>> {
    let mut claims = vec![];
    alternatives.into_iter().for_each(|claim| simplify(claim, dialect, &mut claims));
    let [a, b] = &claims[..] else { return None };
    let accepted = |claim: &Claim| match (&claim.check, claim.expected.first()?.shape()) {
        _ if claim.is_negated || claim.subject != a.subject => None,
        (Check::Equal | Check::Alike, _) => Some(claim.expected.clone()),
        (Check::OneOf, Shape::List(values)) => Some(values.clone()),
        _ => None,
    };
    let values = Value::new(Shape::List([accepted(a)?, accepted(b)?].concat()));
    Some(vec![Claim::new(a.subject.clone(), Check::OneOf, [values])])
}

/// `text.indexOf(part)` compared with -1 or 0.
fn search_result(claim: &Claim) -> Option<Claim> {
    let (callee, [part]) = callee_and_arguments(&claim.subject) else { return None };
    callee.last_word().filter(|method| SEARCH_METHODS.contains(method))?;
    let (check, is_absent) = match (&claim.check, claim.expected[0].as_number()? as i64) {
        (Check::Equal | Check::Alike, -1) | (Check::Below, 0) => (Check::Contains, true),
        (Check::Above, -1) | (Check::AtLeast, 0) => (Check::Contains, false),
        (Check::Equal | Check::Alike, 0) => (Check::StartsWith, false),
        _ => return None,
    };
    Some(Claim::new(callee.receiver()?.clone(), check, [part.clone()]).negated_if(is_absent != claim.is_negated))
}

/// The `a` and `b` of `abs(a - b)` or `(a - b).abs()`.
fn distance(value: &Value) -> Option<&[Value]> {
    let (callee, arguments) = callee_and_arguments(value);
    callee.last_word().filter(|name| name.eq_ignore_ascii_case("abs"))?;
    arguments.first().or(callee.receiver())?.operands("-")
}

/// The check and the text of a regular expression that is only text, perhaps anchored.
fn plain_pattern(pattern: &str) -> Option<(Check, String)> {
    let (starts, rest) = pattern.strip_prefix('^').map_or((false, pattern), |rest| (true, rest));
    let (mut text, mut ends, mut chars) = (String::new(), false, rest.chars());
    while let Some(char) = chars.next() {
        match char {
            '\\' => text.push(chars.next().filter(char::is_ascii_punctuation)?),
            '$' if chars.as_str().is_empty() => ends = true,
            '.' | '*' | '+' | '?' | '(' | ')' | '[' | '{' | '|' | '^' | '$' => return None,
            _ => text.push(char),
        }
    }
    let check = match (starts, ends) {
        (true, true) => Check::Equal,
        (true, false) => Check::StartsWith,
        (false, true) => Check::EndsWith,
        (false, false) => Check::Contains,
    };
    Some((check, text))
}

fn opposite_bound(check: &Check) -> Check {
    match check {
        Check::Above => Check::AtMost,
        Check::AtLeast => Check::Below,
        Check::Below => Check::AtLeast,
        _ => Check::Above,
    }
}

/// The check that says the same with its sides swapped.
fn mirrored(check: &Check) -> Check {
    match check {
        Check::Above => Check::Below,
        Check::AtLeast => Check::AtMost,
        Check::Below => Check::Above,
        Check::AtMost => Check::AtLeast,
        other => other.clone(),
    }
}
