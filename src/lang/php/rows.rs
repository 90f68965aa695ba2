//! The rows of data providers and datasets, where they are written out.

use std::sync::Arc;

use super::classes::Script;
use super::grammar::{Call, is_function, item};
use super::scope::{Function, Scope};
use crate::limits;
use crate::model::{Place, Table, Test};
use crate::syntax::Node;

/// One table in the making. Each method returns `None` when some rows are known only at run time.
pub struct Rows<'r, 'a> {
    scope: &'r Scope<'r, 'a>,
    place: Option<Place>,
    rows: Vec<String>,
    /// Each row's key, where that is a string.
    keys: Vec<Option<String>>,
    steps: usize,
    depth: usize,
}

/// A table, and the key of each row.
pub type Listed = (Arc<Table>, Vec<Option<String>>);

impl<'r, 'a> Rows<'r, 'a> {
    pub fn new(scope: &'r Scope<'r, 'a>) -> Self {
        Self { scope, place: None, rows: vec![], keys: vec![], steps: 0, depth: 0 }
    }

    pub fn finish(self) -> Option<Listed> {
        Some((Arc::new(Table { place: self.place?, rows: self.rows }), self.keys))
    }

    pub fn add(&mut self, place: Place, key: Option<String>, row: String) -> Option<()> {
        self.place.get_or_insert(place);
        self.rows.push(row);
        self.keys.push(key);
        (self.rows.len() <= limits::TESTS_IN_FILE).then_some(())
    }

    /// What a function returns or yields.
    pub fn of_function(&mut self, function: Function<'a>) -> Option<()> {
        let (script, body) = (function.source, function.node.field("body")?);
        if function.node.kind() == "arrow_function" {
            return self.of_expression(script, body);
        }
        self.place.get_or_insert_with(|| function.node.place(script.path()));
        let gives = |node: &Node<'a>| matches!(node.kind(), "return_statement" | "yield_expression");
        let is_plain =
            |outer: Node<'a>| matches!(outer.kind(), "expression_statement" | "compound_statement" | "if_statement");
        let given: Vec<_> = body.descendants_where(|node| !is_function(node)).filter(gives).collect();
        if let [only] = given[..]
            && only.kind() == "return_statement"
        {
            return self.of_expression(script, only.child(0)?);
        }
        for node in given.iter().filter(|node| node.kind() == "yield_expression" || node.child(0).is_some()) {
            node.ancestors().take_while(|outer| *outer != body).all(is_plain).then_some(())?;
            match (node.kind(), node.child(0)?) {
                ("return_statement", _) => return None,
                (_, element) if element.kind() == "array_element_initializer" => self.of_element(script, element)?,
                (_, source) => self.of_expression(script, source)?,
            }
        }
        (!given.is_empty()).then_some(())
    }

    pub fn of_expression(&mut self, script: Script<'a>, node: Node<'a>) -> Option<()> {
        self.steps += 1;
        if self.depth == limits::HELPER_DEPTH || self.steps + self.rows.len() > limits::TESTS_IN_FILE {
            return None;
        }
        self.depth += 1;
        self.follow(script, node)?;
        self.depth -= 1;
        Some(())
    }

    fn follow(&mut self, script: Script<'a>, node: Node<'a>) -> Option<()> {
        match (node.kind(), Call::of(node)) {
            ("array_creation_expression", _) => {
                self.place.get_or_insert_with(|| node.place(script.path()));
                node.children().try_for_each(|element| self.of_element(script, element))
            }
            ("anonymous_function" | "arrow_function", _) => self.of_function(script.at(node)),
            ("variable_name", _) => self.of_variable(script, node),
            ("class_constant_access_expression", _) => {
                let value = self.scope.value(script, node, node.child(0)?.text(), node.child(1)?.text())?;
                self.of_expression(value.source, value.node)
            }
            (_, Some(call)) if call.name == "array_merge" => {
                call.arguments().try_for_each(|part| self.of_expression(script, part))
            }
            (_, Some(call)) => self.of_function(self.scope.callee(script, call)?),
            _ => None,
        }
    }

    fn of_element(&mut self, script: Script<'a>, element: Node<'a>) -> Option<()> {
        let (key, value) = item(element)?;
        if value.kind() == "variadic_unpacking" {
            return self.of_expression(script, value.child(0)?);
        }
        self.add(element.place(script.path()), key.and_then(Node::string).map(String::from), value.print())
    }

    /// A variable that is given a list, and then only `$rows[] = …` or `$rows['key'] = …`, in one block.
    fn of_variable(&mut self, script: Script<'a>, variable: Node<'a>) -> Option<()> {
        let block = variable.ancestors().find(|outer| matches!(outer.kind(), "compound_statement" | "program"))?;
        let mut is_set = false;
        let earlier = block.descendants().take_while(|node| *node != variable);
        for mention in earlier.filter(|node| node.kind() == "variable_name" && node.text() == variable.text()) {
            let target = mention.parent().filter(|parent| parent.kind() == "subscript_expression").unwrap_or(mention);
            let assignment = target.parent().filter(|parent| parent.kind() == "assignment_expression")?;
            let is_written = target.field_name() == "left" && assignment.parent()?.parent()? == block;
            (is_written && is_set == (target != mention)).then_some(())?;
            let value = assignment.field("right")?;
            if std::mem::replace(&mut is_set, true) {
                self.add(
                    value.place(script.path()),
                    target.child(1).and_then(Node::string).map(String::from),
                    value.print(),
                )?;
            } else {
                self.of_expression(script, value)?;
            }
        }
        is_set.then_some(())
    }
}

/// A row of JSON as the same row of PHP is printed.
pub fn print_json(row: &str) -> String {
    fn print(value: &serde_json::Value) -> String {
        match value {
            serde_json::Value::String(text) => format!("'{text}'"),
            serde_json::Value::Array(items) => format!("[{}]", items.iter().map(print).collect::<Vec<_>>().join(", ")),
            other => other.to_string(),
        }
    }
    row.parse().map_or_else(|_| row.to_owned(), |value| print(&value))
}

/// Gives one case of a test the name that PHPUnit does.
pub fn name_case(case: &mut Test, key: Option<&str>, rank: usize) {
    let set = key.map_or_else(|| format!("#{rank}"), |key| format!("\"{key}\""));
    case.title += &format!(" with data set {set}");
}
