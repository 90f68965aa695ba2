//! When a piece of PHP runs.

use super::grammar::{Call, is_function, short_name};
use crate::model::Condition;
use crate::syntax::Node;

/// An expression as a condition. A class may be named by a string or by `::class`.
pub fn condition(expression: Node<'_>) -> Condition {
    expression.condition_with(&mut |part| {
        let call =
            Call::of(part).filter(|call| ["class_exists", "interface_exists", "method_exists"].contains(&call.name))?;
        let name = |argument: Node<'_>| match argument.string() {
            Some(text) => short_name(&text).to_owned(),
            None => argument.print().replace(":: ", "::").trim_end_matches("::class").to_owned(),
        };
        Some(Condition::term(format!("{}({})", call.name, call.arguments().map(name).collect::<Vec<_>>().join(", "))))
    })
}

/// What must hold for `node` to run once `outer` runs.
pub fn runs_if<'t>(node: Node<'t>, outer: Node<'t>, is_always_called: impl Fn(Node<'t>) -> bool) -> Condition {
    node.runs_if(outer, &mut |parent, child| {
        let condition_of = |branch: Node<'t>| branch.field("condition").map(condition);
        match (parent.kind(), child.field_name()) {
            ("if_statement" | "else_if_clause", "body") => condition_of(parent),
            ("if_statement", "alternative") => {
                let earlier = parent.fields("alternative").take_while(|other| *other != child);
                [parent]
                    .into_iter()
                    .chain(earlier)
                    .filter_map(condition_of)
                    .map(|met| met.negated())
                    .reduce(Condition::and)
            }
            ("catch_clause", "body") => Some(Condition::term(format!("catch ({})", parent.field("type")?.print()))),
            ("switch_block" | "match_block", _) => {
                let label = child.field("value").or(child.field("conditional_expressions"));
                let subject = parent.parent()?.field("condition")?.print();
                Some(Condition::term(format!("{subject} == {}", label.map_or("default".into(), Node::print))))
            }
            (_, "body") if is_function(parent) && !is_always_called(parent) => Some(Condition::term("a callback runs")),
            _ => None,
        }
    })
}
