//! When a statement runs, in terms that survive a renamed variable.

use super::nodes::{items, selection};
use super::tables::Rows;
use super::values::Expr;
use crate::limits;
use crate::model::Condition;
use crate::syntax::Node;

/// What must hold for `statement` to run once `outer` runs.
pub fn runs_if<'a>(statement: &Expr<'a>, outer: Node<'a>) -> Condition {
    statement.node.runs_if(outer, &mut |parent, child| match parent.kind() {
        "expression_case" | "type_case" | "communication_case" | "default_case" if child.kind() == "statement_list" => {
            Some(case(&statement.at(parent)))
        }
        _ => parent.branch_to(child, &mut |part| known(&statement.at(part), limits::HELPER_DEPTH)),
    })
}

fn condition(expression: &Expr<'_>, steps: usize) -> Condition {
    expression.node.condition_with(&mut |part| known(&expression.at(part), steps))
}

fn case<'a>(clause: &Expr<'a>) -> Condition {
    let switch = clause.node.parent().unwrap_or(clause.node);
    if clause.node.kind() == "default_case" {
        let others = switch.children().filter(|other| other.kind().ends_with("_case") && *other != clause.node);
        return Condition::any(others.map(|other| case(&clause.at(other)))).negated();
    }
    let option = |value: Node<'a>| match switch.field("value") {
        Some(subject) => {
            let (subject, value) = (subject.print(), value.print());
            Condition::equality(&subject, &value).shown_as(format!("{subject} == {value}"))
        }
        None => condition(&clause.at(value), limits::HELPER_DEPTH),
    };
    Condition::any(items(clause.node.child(0)).map(option))
}

fn known(part: &Expr<'_>, steps: usize) -> Option<Condition> {
    match part.node.operation() {
        Some((Some(left), operator @ ("==" | "!="), right)) => {
            let is_set = match right.text() {
                "nil" => result_of_call(&part.at(left), " == nil")?.negated(),
                "\"\"" => rows_that_set(&part.at(left))?,
                _ => return None,
            };
            Some(is_set.negated_if(operator == "=="))
        }
        Some(_) => None,
        None => rows_that_set(part).or_else(|| {
            let binder = part.binder().filter(|binder| !binder.is_reassigned())?;
            let (declaration, position) = binder.declaration()?;
            // Any file may set a package's variable.
            let is_steady = declaration.kind() == "const_spec" || part.source.outline.local(part.node).is_some();
            let value = binder.initial_value().filter(|_| is_steady)?;
            match value.node.kind() {
                "call_expression" if position > 0 => result_of_call(part, ""),
                _ => Some(condition(&value, steps.checked_sub(1)? / 2)),
            }
        }),
    }
}

/// A term for a variable such as `err`, named after the call that last set it.
fn result_of_call(variable: &Expr<'_>, suffix: &str) -> Option<Condition> {
    let binder = variable.binder()?;
    let assignments = binder.source.outline.assignments(binder.node);
    let last = assignments[..assignments.partition_point(|index| *index < variable.node.index())].last();
    let value = last.map_or(binder.clone(), |index| binder.at(binder.node.tree().node(*index))).initial_value()?;
    let function = value.node.field("function")?;
    Some(Condition::term(format!("{}(){suffix}", selection(function).map_or(function.text(), |(_, name)| name))))
}

/// For `row.skip` in a loop over a table whose rows give it a literal or nothing: the rows that set it.
fn rows_that_set(field: &Expr<'_>) -> Option<Condition> {
    let (row, name) = selection(field.node).filter(|(_, name)| name.to_ascii_lowercase().contains("skip"))?;
    let variable = field.at(row).resolved().binder()?;
    let (clause, _) = variable.declaration().filter(|(clause, _)| clause.kind() == "range_clause")?;
    let rows = Rows::of(&variable.at(clause))?;
    let mut any_of = vec![];
    for row in rows.rows() {
        let value = rows.value_of(row);
        let is_set = value.member(name).is_some_and(|set| !matches!(set.node.text(), "false" | "\"\""));
        if is_set {
            let label = row.descendants().find(|node| node.string().is_some()).unwrap_or(row);
            any_of.extend(Condition::term(format!("the case is {}", label.print())).any_of);
        }
    }
    any_of.sort();
    Some(Condition { text: field.node.print(), any_of })
}
