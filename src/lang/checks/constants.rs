//! Working out what can be known of a value without running anything.

use crate::model::{Shape, Value};

/// Past this length, joined text is left unjoined, so that text which doubles stays small.
const MAX_TEXT_BYTES: usize = 1 << 16;

/// Reads fields out of literals and folds operators. Not for a subject, whose literal may have been
/// changed in place by the code under test.
pub fn settle(value: &Value) -> Value {
    if value.shape().parts().next().is_none() {
        return value.clone();
    }
    let mapped = value.map(settle);
    let folded = match mapped.shape() {
        Shape::Field(holder, key) => entry(holder, key),
        Shape::Operation(operator, operands) => fold(operator, operands),
        Shape::List(items) => {
            let spread = |item: &Value| match spread_of(item).map(Value::shape) {
                Some(Shape::List(inner)) => inner.clone(),
                _ => vec![item.clone()],
            };
            Some(Value::new(Shape::List(items.iter().flat_map(spread).collect())))
        }
        Shape::Record(fields) if mapped.entry("...").is_some() => Some(merge_spreads(fields)),
        _ => None,
    };
    folded.unwrap_or(mapped).spelled_as(value)
}

fn spread_of(value: &Value) -> Option<&Value> {
    value.operands("...")?.first()
}

fn entry(holder: &Value, key: &str) -> Option<Value> {
    match holder.shape() {
        Shape::Record(_) if holder.entry("...").is_none() => {
            Some(holder.entry(key).cloned().unwrap_or_else(|| Value::new(Shape::Undefined)))
        }
        Shape::List(items) if items.iter().any(|item| spread_of(item).is_some()) => None,
        Shape::List(items) if key == "length" => Some(Value::number(items.len() as f64)),
        _ => holder.entry(key).cloned(),
    }
}

/// A field that is written out wins over one that is spread in.
fn merge_spreads(fields: &[(String, Value)]) -> Value {
    let (mut written, mut spread) = (vec![], vec![]);
    for field in fields {
        match spread_of(&field.1).unwrap_or(&field.1).shape() {
            Shape::Record(inner) if field.0 == "..." => spread.extend(inner.iter().cloned()),
            _ => written.push(field.clone()),
        }
    }
    written.extend(spread.into_iter().rev());
    written.sort_by(|a, b| a.0.cmp(&b.0));
    written.dedup_by(|a, b| a.0 == b.0 && a.0 != "...");
    Value::new(Shape::Record(written))
}

fn fold(operator: &str, operands: &[Value]) -> Option<Value> {
    let truth = |holds| Some(Value::new(Shape::Bool(holds)));
    if let [a, b] = operands
        && let (Some(a), Some(b)) = (a.as_number(), b.as_number())
    {
        match operator {
            "+" => return Some(Value::number(a + b)),
            "-" => return Some(Value::number(a - b)),
            "*" => return Some(Value::number(a * b)),
            "/" => return Some(Value::number(a / b)),
            "<" => return truth(a < b),
            "<=" => return truth(a <= b),
            ">" => return truth(a > b),
            ">=" => return truth(a >= b),
            _ => {}
        }
    }
    let is_missing = |value: &Value| matches!(value.shape(), Shape::Null | Shape::Undefined);
    match (operator, operands) {
        ("-", [a]) => Some(Value::number(0.0 - a.as_number()?)),
        ("!", [a]) => truth(!a.truth()?),
        ("&&", [a, b]) if b.truth() == Some(false) && a.truth().is_none() => Some(b.clone()),
        ("||", [a, b]) if b.truth() == Some(true) && matches!(b.shape(), Shape::Bool(_)) && a.truth().is_none() => {
            Some(b.clone())
        }
        ("&&", [a, b]) => Some(if a.truth()? { b } else { a }.clone()),
        ("||", [a, b]) => Some(if a.truth()? { a } else { b }.clone()),
        ("??", [a, b]) if a.is_literal() => Some(if is_missing(a) { b } else { a }.clone()),
        ("~=", [a, b]) if is_missing(a) && is_missing(b) => truth(true),
        ("==" | "~=" | "!=", [a, b]) if a.is_scalar() && b.is_scalar() => truth((a == b) != (operator == "!=")),
        ("in", [key, holder]) if matches!(holder.shape(), Shape::Record(_)) && holder.entry("...").is_none() => {
            truth(holder.entry(key.as_text()?).is_some())
        }
        ("+" | "template", parts) => joined(parts),
        _ => None,
    }
}

fn joined(parts: &[Value]) -> Option<Value> {
    let mut text = String::new();
    for part in parts {
        match part.shape() {
            Shape::Text(part) => text.push_str(part),
            Shape::Number(number) => text.push_str(&number.to_string()),
            _ => return None,
        }
    }
    (text.len() <= MAX_TEXT_BYTES).then(|| Value::new(Shape::Text(text)))
}
