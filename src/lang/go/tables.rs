//! Tables of cases, and the titles that subtests take from them.

use std::sync::Arc;

use super::nodes::{arguments, items, method_call};
use super::values::Expr;
use crate::limits;
use crate::model::Table;
use crate::syntax::Node;

/// A `for … range` over a slice, array or map literal.
#[derive(Clone)]
pub struct Rows<'a> {
    clause: Node<'a>,
    literal: Expr<'a>,
    /// False when the code may add rows.
    pub is_complete: bool,
}

impl<'a> Rows<'a> {
    pub fn of(clause: &Expr<'a>) -> Option<Self> {
        let (mut value, mut is_complete) = (clause.field("right")?, true);
        for _ in 0..limits::HELPER_DEPTH {
            value = value.resolved();
            if let Some(literal) = value.literal() {
                let is_complete = is_complete && literal.child(0).is_some();
                return Some(Self { clause: clause.node, literal: value.at(literal), is_complete });
            }
            value = match value.node.kind() {
                "call_expression" => value.returned()?,
                _ => {
                    is_complete = false;
                    value.binder()?.initial_value()?
                }
            };
        }
        None
    }

    pub fn rows(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        self.literal.node.children()
    }

    /// Tells this table from all others.
    pub fn key(&self) -> (&'a str, u32) {
        (self.literal.source.path(), self.literal.node.index())
    }

    pub fn table(&self) -> Arc<Table> {
        Arc::new(Table { place: self.literal.place(), rows: self.rows().map(Node::print).collect() })
    }

    pub fn value_of(&self, row: Node<'a>) -> Expr<'a> {
        self.literal.at(row.field("value").filter(|_| row.kind() == "keyed_element").unwrap_or(row))
    }

    /// `inside` as it is in the turn of the loop for `row`.
    pub fn bind(&self, inside: Expr<'a>, row: Node<'a>) -> Expr<'a> {
        let values = [row.field("key").map(|key| self.literal.at(key)), Some(self.value_of(row))];
        let pairs = items(self.clause.field("left")).zip(values);
        pairs.fold(inside, |inside, (name, value)| match value {
            Some(value) => inside.binding(name, value),
            None => inside,
        })
    }
}

/// The string that `expression` gives, with `${source}` for each part known only at run time.
pub fn title(expression: &Expr<'_>) -> String {
    let mut steps = 4 * limits::HELPER_DEPTH;
    text_of(expression, &mut steps)
}

fn text_of(expression: &Expr<'_>, steps: &mut usize) -> String {
    *steps = steps.saturating_sub(1);
    let value = expression.resolved();
    let known = match (value.node.string(), value.node.operation(), method_call(value.node)) {
        _ if *steps == 0 => None,
        (Some(text), ..) => Some(text.into_owned()),
        (_, Some((Some(left), "+", right)), _) if value.node.text().contains(['"', '`']) => {
            Some(text_of(&value.at(left), steps) + &text_of(&value.at(right), steps))
        }
        (.., Some((package, "Sprintf"))) if package.text() == "fmt" => formatted(&value, steps),
        _ => matches!(value.node.kind(), "int_literal" | "true" | "false").then(|| value.node.text().to_owned()),
    };
    // A helper's parameter is shown as what its caller passed.
    let is_passed = expression.binder().and_then(|binder| binder.node.parent()?.field("type")).is_some();
    known.unwrap_or_else(|| format!("${{{}}}", if is_passed { value.node } else { expression.node }.print_for_id()))
}

fn formatted(call: &Expr<'_>, steps: &mut usize) -> Option<String> {
    let mut values = arguments(call.node).map(|argument| call.at(argument));
    let format = values.next()?.resolved().node.string()?;
    let (mut out, mut rest) = (String::new(), &*format);
    while let Some((plain, directive)) = rest.split_once('%') {
        let (verb, after) = directive.split_at(directive.find(|c: char| c.is_ascii_alphabetic() || c == '%')? + 1);
        out.push_str(plain);
        out.push_str(&match verb {
            "%" => verb.to_owned(),
            "s" | "d" | "v" | "t" => text_of(&values.next()?, steps),
            _ => format!("${{{}}}", values.next()?.node.print_for_id()),
        });
        rest = after;
    }
    Some(out + rest)
}
