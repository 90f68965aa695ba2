//! Operators by Swift's own precedence. The grammar reads `a == b && c` as `a == (b && c)`, and `!f()` as `(!f)()`.

use std::iter::Peekable;

use super::grammar::answer;
use crate::model::Condition;
use crate::syntax::Node;

pub enum Expression<'t> {
    Operand(Operand<'t>),
    Prefix(&'t str, Box<Self>),
    Infix(Box<Self>, &'t str, Box<Self>),
}

pub struct Operand<'t> {
    pub base: Node<'t>,
    /// It starts with a dot, as in `.success`.
    pub is_implicit: bool,
    /// The calls, members and postfix operators that apply to it in turn. The last child of each is what it adds.
    pub suffixes: Vec<Node<'t>>,
}

enum Piece<'t> {
    Operand(Operand<'t>),
    Prefix(&'t str),
    Infix(&'t str),
}

fn precedence(operator: &str) -> u8 {
    match operator {
        "||" => 1,
        "&&" => 2,
        "==" | "!=" | "===" | "!==" | "<" | "<=" | ">" | ">=" | "~=" => 3,
        "??" => 4,
        "is" | "as" | "as?" | "as!" => 5,
        "..." | "..<" => 6,
        "+" | "-" | "|" | "^" | "&+" | "&-" => 7,
        "*" | "/" | "%" | "&" | "&*" => 8,
        "<<" | ">>" => 9,
        _ => 0,
    }
}

impl<'t> Expression<'t> {
    /// Without `try` and `await`.
    pub fn of(node: Node<'t>) -> Self {
        let mut pieces = vec![];
        flatten(node, &mut pieces);
        Self::climb(&mut pieces.into_iter().peekable(), 0).unwrap_or(Self::Operand(Operand::bare(node)))
    }

    fn climb(pieces: &mut Peekable<impl Iterator<Item = Piece<'t>>>, loosest: u8) -> Option<Self> {
        let mut left = match pieces.next()? {
            Piece::Operand(operand) => Self::Operand(operand),
            Piece::Prefix(operator) => Self::Prefix(operator, Box::new(Self::climb(pieces, u8::MAX)?)),
            Piece::Infix(_) => return None,
        };
        while let Some(Piece::Infix(operator)) =
            pieces.next_if(|next| matches!(next, Piece::Infix(next) if precedence(next) >= loosest))
        {
            left = Self::Infix(Box::new(left), operator, Box::new(Self::climb(pieces, precedence(operator) + 1)?));
        }
        Some(left)
    }

    /// The node that it consists of, when that is all.
    pub fn as_node(&self) -> Option<Node<'t>> {
        match self {
            Self::Operand(Operand { base, is_implicit: false, suffixes }) if suffixes.is_empty() => Some(*base),
            _ => None,
        }
    }

    pub fn print(&self) -> String {
        match self {
            Self::Operand(Operand { base, is_implicit, suffixes }) => {
                let added =
                    suffixes.iter().filter_map(|suffix| suffix.parts().last()).map(Node::print).collect::<String>();
                let base = if is_compound(*base) && base.operation().is_some() {
                    format!("({})", base.print())
                } else {
                    base.print()
                };
                let whole = format!("{}{base}{added}", if *is_implicit { "." } else { "" });
                whole.strip_prefix("self.").map(str::to_owned).unwrap_or(whole)
            }
            Self::Prefix(operator, operand) => format!("{operator}{}", operand.print()),
            Self::Infix(left, operator, right) => format!("{} {operator} {}", left.print(), right.print()),
        }
    }

    fn condition(&self) -> Condition {
        let logic = match self {
            Self::Prefix("!", operand) => operand.condition().negated(),
            Self::Infix(a, "&&", b) => a.condition().and(b.condition()),
            Self::Infix(a, "||", b) => a.condition().or(b.condition()),
            Self::Infix(a, "==", b) => equality(a.print(), b.print()),
            Self::Infix(a, "!=", b) => equality(a.print(), b.print()).negated(),
            Self::Infix(a, operator @ ("<" | ">" | "<=" | ">="), b) => {
                Condition::order(&a.print(), operator, &b.print())
            }
            _ => match self.as_node() {
                Some(node) if is_compound(node) && node.is_parenthesized() => return condition(node),
                Some(node) if node.kind() == "boolean_literal" => Condition::constant(node.text() == "true"),
                _ => Condition::term(self.print()),
            },
        };
        logic.shown_as(self.print())
    }
}

impl<'t> Operand<'t> {
    fn bare(base: Node<'t>) -> Self {
        Self { base, is_implicit: false, suffixes: vec![] }
    }
}

/// An expression, or a closure that is one, as a condition.
pub fn condition(node: Node<'_>) -> Condition {
    let expression = Expression::of(answer(node));
    if expression.as_node() == Some(node) && is_compound(node) {
        Condition::term(node.print())
    } else {
        expression.condition()
    }
}

pub fn equality(a: String, b: String) -> Condition {
    match (&*a, &*b) {
        (other, value @ ("true" | "false")) | (value @ ("true" | "false"), other) => {
            Condition::term(other).negated_if(value == "false")
        }
        _ => Condition::equality(&a, &b),
    }
}

/// Whether `Expression::of` takes a node apart.
pub fn is_compound(node: Node<'_>) -> bool {
    node.operation().is_some()
        || matches!(
            node.kind(),
            "as_expression"
                | "await_expression"
                | "call_expression"
                | "check_expression"
                | "navigation_expression"
                | "postfix_expression"
                | "prefix_expression"
                | "try_expression"
                | "unsafe_expression"
        )
}

fn flatten<'t>(node: Node<'t>, pieces: &mut Vec<Piece<'t>>) {
    let part = |part: Node<'t>, pieces: &mut Vec<Piece<'t>>| {
        if part.is_parenthesized() { pieces.push(Piece::Operand(Operand::bare(part))) } else { flatten(part, pieces) }
    };
    let parts: Vec<_> = if is_compound(node) { node.parts().collect() } else { vec![] };
    match (node.kind(), &parts[..]) {
        ("try_expression" | "await_expression" | "unsafe_expression", [.., operand]) => part(*operand, pieces),
        ("prefix_expression", [operator, operand]) if operator.text() == "." => {
            let first = pieces.len();
            part(*operand, pieces);
            if let Some(Piece::Operand(operand)) = pieces.get_mut(first) {
                operand.is_implicit = true;
            }
        }
        ("prefix_expression", [operator, operand]) => {
            pieces.push(Piece::Prefix(operator.text()));
            part(*operand, pieces);
        }
        ("call_expression" | "navigation_expression" | "postfix_expression", [head, _, ..]) => {
            part(*head, pieces);
            if let Some(Piece::Operand(operand)) = pieces.last_mut() {
                operand.suffixes.push(node);
            }
        }
        (_, [left, operator, right]) => {
            part(*left, pieces);
            pieces.push(Piece::Infix(operator.text()));
            part(*right, pieces);
        }
        _ => pieces.push(Piece::Operand(Operand::bare(node))),
    }
}

/// One of the conditions of an `if`, a `guard` or a `while`.
pub enum Clause<'t> {
    Holds(Node<'t>),
    /// `let name = value`: the name, and the value if it is not that name.
    Unwraps(Node<'t>, Option<Node<'t>>),
    /// `case pattern = value`, the pattern without its layout.
    Matches(String, Node<'t>),
}

impl<'t> Clause<'t> {
    pub fn all_of(statement: Node<'t>) -> Vec<Self> {
        let mut parts =
            statement.parts().filter(|part| matches!(part.field_name(), "condition" | "bound_identifier")).peekable();
        let mut clauses = vec![];
        while let Some(first) = parts.next() {
            clauses.extend(match first.kind() {
                "case" => parts.find(|part| part.kind() == "=").zip(parts.next()).map(|(equals, value)| {
                    Self::Matches(pattern(&first.tree().text()[first.end() as usize..equals.start() as usize]), value)
                }),
                "value_binding_pattern" => parts.next().map(|name| {
                    parts.next_if(|part| part.kind() == "type_annotation");
                    Self::Unwraps(name, parts.next_if(|part| part.kind() == "=").and_then(|_| parts.next()))
                }),
                _ => Some(Self::Holds(first)),
            });
        }
        clauses
    }

    pub fn condition(&self) -> Condition {
        match self {
            Self::Holds(node) if node.text().starts_with("#unavailable") => {
                Condition::term(node.print().replacen("un", "", 1)).negated()
            }
            Self::Holds(node) => condition(*node),
            Self::Unwraps(name, value) => {
                equality(Expression::of(value.unwrap_or(*name)).print(), "nil".into()).negated()
            }
            Self::Matches(pattern, value) => equality(value.print(), pattern.clone()),
        }
    }
}

/// A pattern without layout and without `let`, which a formatter may move.
pub fn pattern(source: &str) -> String {
    source.replace("let ", "").replace("var ", "").split_whitespace().collect()
}
