//! Conditions that are text to the grammar, as in Go's `//go:build` and Swift's `#if`.

use crate::limits;
use crate::model::Condition;

/// Reads `||`, `&&`, `!` and parentheses. `term` says what the text between them means.
pub fn condition(source: &str, term: fn(&str) -> Condition) -> Condition {
    nested(source, term, 0)
}

fn nested(source: &str, term: fn(&str) -> Condition, depth: usize) -> Condition {
    let (source, inner) = (source.trim(), |part| nested(part, term, depth + 1));
    let parts = |operator| Some(split_outside_parentheses(source, operator)).filter(|parts| parts.len() > 1);
    match source {
        _ if depth > limits::HELPER_DEPTH => Condition::term(source),
        _ if let Some(parts) = parts("||") => Condition::any(parts.into_iter().map(inner)),
        _ if let Some(parts) = parts("&&") => Condition::all(parts.into_iter().map(inner)),
        _ if let Some(operand) = source.strip_prefix('!') => inner(operand).negated(),
        _ if let Some(group) = source.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) => inner(group),
        _ => term(source),
    }
}

fn split_outside_parentheses<'s>(source: &'s str, operator: &str) -> Vec<&'s str> {
    let (mut parts, mut start, mut depth) = (vec![], 0, 0);
    for (at, mark) in source.char_indices() {
        depth += i32::from(mark == '(') - i32::from(mark == ')');
        if depth == 0 && at >= start && source[at..].starts_with(operator) {
            parts.push(&source[start..at]);
            start = at + operator.len();
        }
    }
    parts.push(&source[start..]);
    parts
}
