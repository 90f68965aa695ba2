//! A value's type, as far as it is written in test code: its fields, its methods, and whether tests report through it.

use super::nodes::{arguments, receiver_type, selection, type_name};
use super::values::Expr;
use crate::limits;
use crate::syntax::Node;

/// The types through which a test reports, behind a pointer and as interfaces.
const TESTING_STRUCTS: [&str; 5] = ["T", "B", "F", "C", "CollectT"];
const TESTING_INTERFACES: [&str; 5] = ["TB", "TestingT", "TestingTB", "testingT", "testingTB"];
/// The fields in which fixtures keep theirs.
const TESTING_FIELDS: [&str; 4] = ["t", "T", "tb", "TB"];

impl<'a> Expr<'a> {
    /// For a written type or the binder of one: where its struct is declared, and the list of fields.
    pub fn struct_fields(&self) -> Option<(Self, Node<'a>)> {
        let mut written = self.at(type_name(self.node));
        if written.node.kind() != "struct_type" {
            let binder = written.declared_type()?;
            written = binder.at(binder.node.parent()?.field("type")?);
        }
        let fields = written.node.child_of_kind("field_declaration_list")?;
        Some((written, fields))
    }

    /// For a written type: the binder of its declaration in test code.
    pub fn declared_type(&self) -> Option<Self> {
        let is_binder = self.node.field_name() == "name" && self.node.parent()?.kind() == "type_spec";
        if is_binder { Some(self.clone()) } else { self.at(type_name(self.node)).binders(true).into_iter().next() }
    }

    /// The type of this value, as written somewhere.
    pub fn written_type(&self) -> Option<Self> {
        let mut value = self.clone();
        for _ in 0..limits::HELPER_DEPTH {
            value = match value.node.kind() {
                "composite_literal" => return value.field("type"),
                "unary_expression" => value.field("operand")?,
                "call_expression" if value.node.field("function")?.text() == "new" => {
                    return Some(value.at(arguments(value.node).next()?));
                }
                "call_expression" => {
                    let function = value.field("function")?.binders(value.passes_testing()).into_iter().next()?;
                    let result = function.node.parent()?.field("result")?;
                    let first = result.child(0).filter(|_| result.kind() == "parameter_list");
                    return Some(function.at(first.and_then(|first| first.field("type")).unwrap_or(result)));
                }
                _ => {
                    let binder = value.binder()?;
                    match (binder.initial_value(), binder.declaration()?.0.field("type")) {
                        (Some(initial), _) => initial,
                        (None, written) => return Some(binder.at(written?)),
                    }
                }
            };
        }
        None
    }

    /// This written type and those that it embeds at any depth, nearest first.
    pub fn with_embedded(&self) -> Vec<Self> {
        let mut all = vec![self.at(type_name(self.node))];
        let mut next = 0;
        while let Some(written) = all.get(next).filter(|_| next < 4 * limits::HELPER_DEPTH) {
            if let Some((owner, fields)) = written.struct_fields() {
                let embedded = fields.children().filter(|field| field.field("name").is_none());
                all.extend(embedded.filter_map(|field| Some(owner.at(type_name(field.field("type")?)))));
            }
            next += 1;
        }
        all
    }

    /// The methods of this written type, promoted ones included, one of each name.
    pub fn methods(&self) -> Vec<Self> {
        let mut seen = rustc_hash::FxHashSet::default();
        self.method_binders().filter(|name| seen.insert(name.node.text())).filter_map(Self::parent).collect()
    }

    pub fn method_binders(&self) -> impl Iterator<Item = Self> {
        let types = self.with_embedded().into_iter().filter_map(|written| written.declared_type());
        types.flat_map(|binder| binder.top_level(binder.node.text(), true, false))
    }

    pub fn passes_testing(&self) -> bool {
        arguments(self.node).any(|argument| self.at(argument).is_testing())
    }

    /// Whether this is a `*testing.T` or its like.
    pub fn is_testing(&self) -> bool {
        let is_getter = |value: Node<'_>| match value.kind() {
            "call_expression" => value.field("function").and_then(selection).is_some_and(|(_, name)| name == "T"),
            _ => selection(value).is_some_and(|(_, name)| TESTING_FIELDS.contains(&name)),
        };
        if self.node.kind() != "identifier" {
            return is_getter(self.node);
        }
        let Some(binder) = self.source.outline.local(self.node).map(|local| self.at(local)) else { return false };
        match binder.node.parent().and_then(|declaration| declaration.field("type")) {
            Some(written) => is_testing_type(written),
            None => binder.initial_value().is_some_and(|value| is_getter(value.node)),
        }
    }

    /// Whether this value is a testify suite.
    pub fn is_suite(&self) -> bool {
        self.node.kind() == "identifier" && self.written_type().is_some_and(|written| written.is_suite_type())
    }

    pub fn is_suite_type(&self) -> bool {
        self.with_embedded().iter().any(|written| {
            let qualified = Some(written.node).filter(|node| node.kind() == "qualified_type");
            qualified.is_some_and(|node| node.text().ends_with("Suite"))
        })
    }

    /// For a method: whether its receiver is a testify suite.
    pub fn is_suite_method(&self) -> bool {
        receiver_type(self.node).is_some_and(|written| self.at(written).is_suite_type())
    }
}

/// The last word of a written type: the `T` of `*testing.T`.
pub fn last_name(written: Node<'_>) -> &str {
    let name = type_name(written);
    name.field("name").unwrap_or(name).text()
}

fn is_testing_type(written: Node<'_>) -> bool {
    let name = last_name(written);
    TESTING_INTERFACES.contains(&name)
        || TESTING_STRUCTS.contains(&name) && (written.kind() == "pointer_type" || written.kind() == "qualified_type")
}
