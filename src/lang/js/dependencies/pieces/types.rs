//! TypeScript as it is once its types are gone.

use crate::lang::js::ast;
use crate::syntax::{Form, Node};

/// What is left of a node that is types, in whole or in part. `None` for any other.
pub fn erased(node: Node<'_>) -> Option<Form<'_>> {
    let parent_is = |kinds: &[&str]| node.parent().is_some_and(|parent| kinds.contains(&parent.kind()));
    let is_gone = match node.kind() {
        "type_annotation"
        | "type_arguments"
        | "type_parameters"
        | "type_predicate_annotation"
        | "asserts_annotation"
        | "implements_clause"
        | "interface_declaration"
        | "type_alias_declaration"
        | "function_signature"
        | "method_signature"
        | "abstract_method_signature"
        | "index_signature"
        | "ambient_declaration"
        | "override_modifier"
        | "abstract" => true,
        // On a constructor's parameter these declare a field.
        "accessibility_modifier" | "readonly" => !parent_is(&["required_parameter", "optional_parameter"]),
        "?" | "!" => {
            parent_is(&["optional_parameter", "public_field_definition", "method_definition", "variable_declarator"])
        }
        "class_heritage" => node.children().all(|clause| clause.kind() == "implements_clause"),
        "public_field_definition" => node.parts().any(|part| matches!(part.kind(), "declare" | "abstract")),
        "required_parameter" => ast::parameter_pattern(node).kind() == "this",
        "optional_parameter" => return Some(Form::Children),
        _ => return inside_cast(node).map(|inner| Form::Only(Some(inner))),
    };
    is_gone.then_some(Form::Nothing)
}

fn inside_cast(node: Node<'_>) -> Option<Node<'_>> {
    match node.kind() {
        "as_expression" | "satisfies_expression" | "non_null_expression" | "instantiation_expression" => node.child(0),
        "type_assertion" => node.child(1),
        _ => None,
    }
}

/// The outermost cast or `await` around an expression, or else the expression.
pub fn dressed(mut node: Node<'_>) -> Node<'_> {
    while let Some(outer) = node.parent().filter(|outer| *outer != node && ast::bare(*outer) == ast::bare(node)) {
        node = outer;
    }
    node
}
