//! Whether one claim asks more or less of a subject than another.

use crate::model::Check::{self, *};
use crate::model::{Claim, Shape, Strength, Value};

/// Types that nearly anything of their sort belongs to.
const WIDEST_TYPES: &[&str] = &["BaseException", "Error", "Exception", "Object", "Throwable", "object"];

/// How a new claim stands to an old one. Later is worse.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// It asks the same, or more.
    Kept,
    /// It is the same sort of check, of another value.
    Changed,
    Unknown,
    Flipped,
    Looser,
}

use Rank::*;

/// The subjects are taken to be the same.
pub fn rank(old: &Claim, new: &Claim) -> Rank {
    if is_reversed(old, new) {
        return Flipped;
    }
    match (old.is_negated, new.is_negated) {
        (_, false) if is_boolean(old) && new.check == Present => Looser,
        (false, _) if old.check == Type && is_boolean(new) => Kept,
        // A pattern that names every part of a value asks as much as equality does.
        (false, false) if old.check == Equal && new.check == Includes && new.is_strict == Some(true) => Unknown,
        (false, false) => positive(&old.check, &old.expected, &new.check, &new.expected),
        // To rule out a narrower thing is to rule out less.
        (true, true) => match positive(&new.check, &new.expected, &old.check, &old.expected) {
            Looser if old.check != new.check && new.check.strength() != Some(Strength::Partial) => Unknown,
            rank => rank,
        },
        (false, true) => match (&old.check, &new.check) {
            // One library's `toBeNull` is another's `not.exist`.
            (Equal, Present) if finds_something(old) == Some(false) => Kept,
            (Equal | Alike, Equal | Alike | Truthy) | (Equal | Includes, Type) => Looser,
            (Contains | StartsWith | EndsWith | Matches, Equal | Alike) if new.expected.iter().any(is_empty) => Looser,
            _ => Unknown,
        },
        (true, false) if new.check.strength() == Some(Strength::Exact) => Kept,
        (true, false) if new.check == Present && old.check.strength() == Some(Strength::Partial) => Looser,
        (true, false) => Unknown,
    }
}

/// Whether a claim only asks that its subject be there.
pub fn is_existence(claim: &Claim) -> bool {
    let is_above_zero = claim.check == Above && is_length(&claim.subject) && number(&claim.expected) == Some(0.0);
    !claim.is_negated && (matches!(claim.check, Present | Truthy) || is_above_zero)
}

pub fn is_length(subject: &Value) -> bool {
    subject.last_word() == Some("length")
}

fn number(expected: &[Value]) -> Option<f64> {
    expected.first()?.as_number()
}

fn is_reversed(old: &Claim, new: &Claim) -> bool {
    let is_same = old.expected == new.expected;
    let throws_for_value =
        |a: &Claim, b: &Claim| a.check == Throws && b.check == Equal && !a.is_negated && !b.is_negated;
    let are_opposite_bounds = is_same && matches!((side(&old.check), side(&new.check)), (Some(a), Some(b)) if a != b);
    old.check == new.check && old.is_negated != new.is_negated && (is_same || old.check == Throws)
        || are_opposite_bounds
        || throws_for_value(old, new)
        || throws_for_value(new, old)
        || matches!((finds_something(old), finds_something(new)), (Some(a), Some(b)) if a != b)
            && !allows(old, new)
            && !allows(new, old)
}

/// Whether what `empty` expects passes `presence`: an empty list and `false` are there all the same.
fn allows(presence: &Claim, empty: &Claim) -> bool {
    match (&presence.check, empty.expected.first().map(Value::shape)) {
        _ if presence.is_negated => false,
        (Present, None) => is_boolean(empty),
        (Present, Some(value)) => !matches!(value, Shape::Null | Shape::Undefined),
        (Truthy, Some(Shape::List(_) | Shape::Record(_))) => presence.is_strict == Some(false),
        _ => false,
    }
}

/// Whether a claim is for `true` itself, or `false`.
fn is_boolean(claim: &Claim) -> bool {
    claim.check == Truthy && claim.is_strict == Some(true)
}

fn is_empty(value: &Value) -> bool {
    value.as_text() == Some("") || matches!(value.shape(), Shape::List(items) if items.is_empty())
}

/// Whether a claim plainly expects something, or plainly nothing.
pub fn finds_something(claim: &Claim) -> Option<bool> {
    match (&claim.check, &claim.expected[..], claim.is_negated) {
        (Truthy | Present, _, is_negated) => Some(!is_negated),
        (Equal | Alike, [value], false) => match value.shape() {
            Shape::Number(count) if is_length(&claim.subject) => Some(*count != 0.0),
            Shape::Number(_) | Shape::Text(_) => value.truth().filter(|is_something| *is_something),
            Shape::List(_) | Shape::Record(_) => Some(value.shape().parts().next().is_some()),
            _ => value.truth(),
        },
        _ => is_existence(claim).then_some(true),
    }
}

/// Whether a bound is a lower one.
fn side(check: &Check) -> Option<bool> {
    match check {
        Above | AtLeast => Some(true),
        Below | AtMost => Some(false),
        _ => None,
    }
}

fn positive(old: &Check, was: &[Value], new: &Check, is: &[Value]) -> Rank {
    match (old, new, was, is) {
        _ if old == new && was == is => Kept,
        (Snapshot, Snapshot, ..) | (Plan, Plan, ..) | (Present | Truthy, Present | Truthy, ..) => Kept,
        (Throws, Throws, ..) => errors(was, is),
        (Near, Near, [a, slack @ ..], [b, new_slack @ ..]) => match (slack.first(), new_slack.first()) {
            (Some(slack), Some(new_slack)) if difference(slack, new_slack).is_some_and(|grown| grown > 0.0) => Looser,
            _ => values(a, b),
        },
        (Includes, Includes, [a], [b]) => subsets(a, b),
        (OneOf, OneOf, [a], [b]) if is_proper_subset(a, b) => Looser,
        (Type, Type, [a], [b]) if accepts_more_types(a, b) => Looser,
        (Type, Type, [a], [b]) => types(a, b),
        (_, _, [a], [b]) if side(old).is_some() && side(old) == side(new) => bounds(old, a, new, b),
        (Contains | StartsWith | EndsWith | Matches, Contains | StartsWith | EndsWith | Matches, [a], [b])
            if let (Some(a), Some(b)) = (wording(a), wording(b)) =>
        {
            texts(old, &a, new, &b)
        }
        _ if was.len() == is.len() && (old == new || matches!((old, new), (Equal | Alike, Equal | Alike))) => {
            was.iter().zip(is).map(|(a, b)| values(a, b)).max().unwrap_or(Kept)
        }
        _ if old == new => Changed,
        (Above | AtLeast, Truthy, ..) if number(was).is_some_and(|least| least <= 1.0) => Unknown,
        // A call with arguments is checked no less for no longer being the only one.
        (Equal, Contains, ..) if was == is && was.iter().any(|value| value.as_text().is_none()) => Unknown,
        (Other(_), Present, ..) => Looser,
        _ => match (old.strength(), new.strength()) {
            (Some(old), Some(new)) if new < old => Looser,
            (Some(old), Some(new)) if new > old => Kept,
            _ => Unknown,
        },
    }
}

/// Two values that are each compared for equality, and may hold matchers.
fn values(old: &Value, new: &Value) -> Rank {
    let as_check = |value: &Value| match value.shape() {
        Shape::Matcher(check, is_negated, parts) => {
            Claim::new(Value::name(""), check.clone(), parts.iter().cloned()).negated_if(*is_negated)
        }
        Shape::Pattern(_) => Claim::new(Value::name(""), Matches, [value.clone()]),
        _ => Claim::new(Value::name(""), Equal, [value.clone()]),
    };
    match (old.shape(), new.shape()) {
        _ if old == new => Kept,
        (Shape::Matcher(..) | Shape::Pattern(_), _) | (_, Shape::Matcher(..) | Shape::Pattern(_)) => {
            match rank(&as_check(old), &as_check(new)) {
                Unknown | Flipped => Changed,
                rank => rank,
            }
        }
        (Shape::List(a), Shape::List(b)) if a.len() == b.len() => {
            a.iter().zip(b).map(|(a, b)| values(a, b)).max().unwrap_or(Kept)
        }
        (Shape::Record(a), Shape::Record(b)) => {
            let shared = a.iter().map(|(key, a)| new.entry(key).map_or(Changed, |b| values(a, b)));
            shared.chain((a.len() != b.len()).then_some(Changed)).max().unwrap_or(Kept)
        }
        // The same name for a value that is built in another way.
        _ if old.spelling() == new.spelling() && !old.is_literal() => Kept,
        _ => Changed,
    }
}

/// Two sets of fields or items that the subject must have, among others.
fn subsets(old: &Value, new: &Value) -> Rank {
    match (old.shape(), new.shape()) {
        (Shape::Record(a), Shape::Record(b)) if new.entry("...").is_none() => {
            let has_new_key = b.iter().any(|(key, _)| old.entry(key).is_none());
            let missing = if has_new_key { Changed } else { Looser };
            let field =
                |a: &Value, b: &Value| if matches!(a.shape(), Shape::Record(_)) { subsets(a, b) } else { values(a, b) };
            a.iter().map(|(key, a)| new.entry(key).map_or(missing, |b| field(a, b))).max().unwrap_or(Kept)
        }
        _ => values(old, new),
    }
}

fn is_proper_subset(small: &Value, large: &Value) -> bool {
    let (Shape::List(small), Shape::List(large)) = (small.shape(), large.shape()) else { return false };
    small.len() < large.len() && small.iter().all(|item| large.contains(item))
}

fn types(old: &Value, new: &Value) -> Rank {
    let name = |value: &Value| value.last_word().or(value.as_text()).unwrap_or_default().to_owned();
    match (name(old), name(new)) {
        (old, new) if old.eq_ignore_ascii_case(&new) => Kept,
        (old, new) if is_wider(&old, &new) => Looser,
        _ => Changed,
    }
}

/// Python takes a tuple of types wherever it takes one.
fn accepts_more_types(old: &Value, new: &Value) -> bool {
    is_proper_subset(old, new) || is_proper_subset(&Value::new(Shape::List(vec![old.clone()])), new)
}

fn is_wider(old: &str, new: &str) -> bool {
    WIDEST_TYPES.contains(&new) && !WIDEST_TYPES.contains(&old) && old.starts_with(char::is_uppercase)
}

/// What two checks know of an error: its type, its message, its fields.
fn errors(was: &[Value], is: &[Value]) -> Rank {
    let detail = |old: &Value, new: &Value| match (wording(old), wording(new), old.last_word(), new.last_word()) {
        (Some(a), Some(b), ..) => texts(&as_text_check(old), &a, &as_text_check(new), &b),
        (.., Some(a), Some(b)) if is_wider(a, b) => Looser,
        _ if accepts_more_types(old, new) => Looser,
        (Some(_), None, _, Some(class)) if WIDEST_TYPES.contains(&class) => Looser,
        _ => subsets(old, new),
    };
    if is.len() < was.len() && is.iter().all(|known| was.contains(known)) {
        Looser
    } else if was.len() == is.len() {
        was.iter().zip(is).map(|(old, new)| detail(old, new)).max().unwrap_or(Kept)
    } else if was.iter().all(|known| is.contains(known)) {
        Kept
    } else {
        Changed
    }
}

fn as_text_check(value: &Value) -> Check {
    if matches!(value.shape(), Shape::Pattern(_)) { Matches } else { Contains }
}

/// A text or pattern, with a stand-in for each part that is only known at run time.
fn wording(value: &Value) -> Option<String> {
    match value.shape() {
        Shape::Text(text) | Shape::Pattern(text) => Some(text.clone()),
        Shape::Operation(operator, parts) if matches!(&**operator, "template" | "+") => {
            let part = |part: &Value| wording(part).unwrap_or_else(|| format!("\0{:x}\0", part.spelling()));
            Some(parts.iter().map(part).collect())
        }
        _ => None,
    }
}

fn texts(old: &Check, was: &str, new: &Check, is: &str) -> Rank {
    let plain = |check: &Check, text: &str| match check {
        Matches => text.trim_start_matches("(?i)").trim_start_matches('^').trim_end_matches('$').replace('\\', ""),
        _ => text.to_owned(),
    };
    let (a, b) = (plain(old, was), plain(new, is));
    let gains_alternative = *new == Matches && b.matches('|').count() > a.matches('|').count();
    let loses_alternative = *old == Matches && a.contains('|');
    if a == b {
        if matches!(old, StartsWith | EndsWith) && *new == Contains { Looser } else { Kept }
    } else if gains_alternative {
        let keeps_each = a.split(['|', '(', ')']).all(|part| b.contains(part));
        if keeps_each { Looser } else { Changed }
    } else if b.contains(&a) {
        Kept
    } else if a.contains(&b) && !loses_alternative && (old == new || matches!(new, Contains | Matches)) {
        Looser
    } else {
        Changed
    }
}

fn bounds(old: &Check, was: &Value, new: &Check, is: &Value) -> Rank {
    let Some(raised) = difference(was, is) else { return Changed };
    let widened = if side(old) == Some(true) { -raised } else { raised };
    let is_inclusive = |check: &Check| matches!(check, AtLeast | AtMost);
    match (is_inclusive(old), is_inclusive(new)) {
        // `>= 1` and `> 0` are the same of a count.
        (true, false) if widened == 1.0 => Kept,
        (false, true) if widened == 0.0 => Looser,
        _ if widened > 0.0 => Looser,
        _ => Kept,
    }
}

/// A number with the sign of `new - old`, where both are numbers or differ only in one.
fn difference(old: &Value, new: &Value) -> Option<f64> {
    match (old.shape(), new.shape()) {
        _ if old == new => Some(0.0),
        (Shape::Number(a), Shape::Number(b)) => Some(b - a),
        (Shape::Operation(operator, a), Shape::Operation(same, b))
            if operator == same && a.len() == 2 && b.len() == 2 =>
        {
            match (&**operator, a[0] == b[0], a[1] == b[1]) {
                ("+" | "*" | "-" | "/", _, true) => difference(&a[0], &b[0]),
                ("+" | "*", true, _) => difference(&a[1], &b[1]),
                ("-" | "/", true, _) => difference(&b[1], &a[1]),
                _ => None,
            }
        }
        _ => None,
    }
}
