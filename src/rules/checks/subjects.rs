//! How the subjects of two claims are related, and what a claim about a whole says of its parts.

use super::ranking::{Rank, finds_something, is_existence, is_length, rank};
use crate::model::{Check, Claim, Shape, Strength, Value};

/// The same value, or one that is written the same way.
pub fn is_same(a: &Value, b: &Value) -> bool {
    a == b || a.spelling() == b.spelling()
}

/// Whether `part` is read from `whole`: `whole.a`, `whole.a().b`.
pub fn is_part(part: &Value, whole: &Value) -> bool {
    part.chain().skip(1).any(|outer| is_same(outer, whole))
}

/// Whether `value` is computed from `source` in any way.
pub fn is_built_from(value: &Value, source: &Value) -> bool {
    !source.is_scalar() && value.descendants().skip(1).any(|part| is_same(part, source))
}

/// Whether `value` is computed from a caught error.
pub fn is_about_an_error(value: &Value) -> bool {
    value.descendants().any(|part| part.operands("thrown").is_some())
}

/// Whether both are calls that are given the same arguments.
pub fn have_same_input(a: &Value, b: &Value) -> bool {
    matches!((a.shape(), b.shape()), (Shape::Call(_, a), Shape::Call(_, b)) if !a.is_empty() && a == b)
}

/// Whether two claims mention one thing: a variable, a field or a piece of text.
pub fn have_something_in_common(a: &Claim, b: &Claim) -> bool {
    fn mentions(claim: &Claim) -> impl Iterator<Item = &Value> {
        let is_telling = |part: &&Value| !part.is_scalar() || part.as_text().is_some_and(|text| text.len() > 2);
        claim.expected.iter().chain([&claim.subject]).flat_map(Value::descendants).filter(is_telling)
    }
    let ours: rustc_hash::FxHashSet<_> = mentions(a).map(Value::id).collect();
    mentions(b).any(|part| ours.contains(&part.id()))
}

/// How `new` stands to `old`, when it is about the same subject.
pub fn rank_alike(old: &Claim, new: &Claim) -> Option<Rank> {
    let is_swapped = matches!((&old.expected[..], &new.expected[..]), ([was], [is])
        if is_same(was, &new.subject) && is_same(is, &old.subject) && old.check == new.check);
    if is_swapped && old.is_negated == new.is_negated {
        return Some(Rank::Kept);
    }
    is_same(&old.subject, &new.subject).then(|| rank(old, new))
}

/// How `new` stands to `old`, when it is about a whole that the subject of `old` is a field of.
pub fn rank_whole(old: &Claim, new: &Claim) -> Option<Rank> {
    let depth = old.subject.chain().skip(1).position(|outer| is_same(outer, &new.subject))?;
    let is_exact = new.check.strength() == Some(Strength::Exact);
    if new.is_negated || !is_exact && new.check != Check::Includes {
        return None;
    }
    let path: Vec<_> = old.subject.chain().take(depth + 1).collect();
    let mut expected = new.expected.first().filter(|_| new.check != Check::Snapshot).cloned();
    for step in path.into_iter().rev() {
        expected = match (expected.as_ref().map(open_up), step.last_word()) {
            (Some(whole), Some(key)) if whole.is_literal() => match field(whole, key) {
                None => return is_exact.then_some(Rank::Unknown),
                found => found,
            },
            _ => return Some(Rank::Unknown),
        };
    }
    Some(rank(old, &equal_to(old.subject.clone(), &expected?)))
}

fn open_up(value: &Value) -> &Value {
    match value.shape() {
        Shape::Matcher(Check::Includes, false, parts) => parts.first().unwrap_or(value),
        _ => value,
    }
}

fn field(whole: &Value, key: &str) -> Option<Value> {
    match (whole.shape(), key) {
        (Shape::List(items), "length") => Some(Value::number(items.len() as f64)),
        (Shape::Record(_), "length") => ["length", "count", "size"].iter().find_map(|key| whole.entry(key)).cloned(),
        _ => whole.entry(key).cloned(),
    }
}

fn equal_to(subject: Value, expected: &Value) -> Claim {
    match expected.shape() {
        Shape::Matcher(check, not, parts) => Claim::new(subject, check.clone(), parts.iter().cloned()).negated_if(*not),
        _ => Claim::new(subject, Check::Equal, [expected.clone()]),
    }
}

/// The claims about each field or item that a comparison with a literal makes.
pub fn parts_of(claim: &Claim) -> Vec<Claim> {
    let part = |key: String, value| {
        let key = if matches!(&*key, "count" | "size") { "length".to_owned() } else { key };
        equal_to(claim.subject.field(key), value)
    };
    match (&claim.check, claim.expected.first().map(Value::shape), claim.is_negated) {
        (Check::Equal | Check::Alike | Check::Includes, Some(Shape::Record(fields)), false) => {
            fields.iter().map(|(key, value)| part(key.clone(), value)).collect()
        }
        (Check::Equal, Some(Shape::List(items)), false) => {
            items.iter().enumerate().map(|(index, item)| part(index.to_string(), item)).collect()
        }
        _ => vec![],
    }
}

/// Whether `old` only asks that something be there, and `new` cannot pass without it.
pub fn presupposes(old: &Claim, new: &Claim) -> bool {
    let whole = old.subject.receiver().filter(|_| is_length(&old.subject)).unwrap_or(&old.subject);
    let may_be_empty = is_length(&old.subject) && new.check == Check::Present;
    let is_about_it = is_same(&new.subject, whole) && finds_something(new) != Some(false) && !may_be_empty;
    is_existence(old)
        && !new.is_negated
        && (is_about_it || is_part(&new.subject, whole) && !is_same(&new.subject, &old.subject))
}

/// Whether `old` says that a list has no item at an index, which the length that `new` expects rules out.
pub fn is_past_the_end(old: &Claim, new: &Claim) -> bool {
    let index = old.subject.last_word().and_then(|key| key.parse::<f64>().ok());
    let length =
        new.expected.first().and_then(Value::as_number).filter(|_| new.check == Check::Equal && !new.is_negated);
    finds_something(old) == Some(false)
        && is_length(&new.subject)
        && old.subject.receiver() == new.subject.receiver()
        && index.zip(length).is_some_and(|(index, length)| index >= length)
}

/// Whether `new` passes when `old` does, and in another case too: `old || other`.
pub fn is_one_alternative(old: &Claim, new: &Claim) -> bool {
    let operator = if new.is_negated { "&&" } else { "||" };
    new.check == Check::Truthy && new.subject.operands(operator).is_some() && is_built_from(&new.subject, &old.subject)
}

/// Whether `new` only sees that the subject of `old` is there, or how long it is.
pub fn is_glimpse(old: &Claim, new: &Claim) -> bool {
    let is_of_length =
        is_length(&new.subject) && new.subject.receiver().is_some_and(|whole| is_same(whole, &old.subject));
    let is_of_whole = is_part(&old.subject, &new.subject) && (is_existence(new) || new.check == Check::Type);
    let is_of_key = new.check == Check::Contains
        && !new.is_negated
        && matches!((old.subject.shape(), &new.expected[..]), (Shape::Field(whole, key), [item]) if is_same(whole, &new.subject) && item.as_text() == Some(key));
    let is_empty = finds_something(old) == Some(false) || finds_something(new) == Some(false);
    let asks_more = !is_existence(old) || is_length(&old.subject) && new.check == Check::Present;
    !old.is_negated
        && asks_more
        && (is_of_length && !is_empty && old.check.strength() > Some(Strength::Kind) || is_of_whole || is_of_key)
}

pub fn is_weak(claim: &Claim) -> bool {
    let is_plain = !matches!(claim.subject.shape(), Shape::Call(..) | Shape::Operation(..));
    !claim.is_negated && (claim.check == Check::Type || claim.check == Check::Present && is_plain)
        || is_existence(claim) && claim.check == Check::Truthy && claim.subject.receiver().is_none() && is_plain
}

/// Whether one claim can hold what several did.
pub fn is_broad(claim: &Claim) -> bool {
    let is_large = |value: &Value| !value.is_scalar() || value.as_text().is_some_and(|text| text.contains('\n'));
    !claim.is_negated
        && match claim.check {
            Check::Snapshot | Check::Other(_) => true,
            Check::Equal | Check::Alike | Check::Includes | Check::Throws => claim.expected.iter().any(is_large),
            _ => false,
        }
}
