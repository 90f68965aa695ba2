//! libtest has no call that skips, so a `return` is all that can turn a running test off.

use super::grammar::macro_name;
use crate::lang::exits::{Effect, Flow};
use crate::model::{Condition, FilePath};
use crate::syntax::Node;

/// A body in this file.
pub struct Body<'p>(pub &'p FilePath);

impl<'t> Flow<'t> for Body<'_> {
    type Function = Node<'t>;

    fn code(&self, block: Node<'t>) -> Option<(&FilePath, Node<'t>)> {
        Some((self.0, block))
    }

    fn effect(&self, _: Node<'t>, node: Node<'t>) -> Option<Effect<'t, Node<'t>>> {
        if node.kind() == "return_expression" {
            Some(Effect::Returns)
        } else {
            is_assertion(node).then_some(Effect::Asserts)
        }
    }

    fn runs_if(&self, _: Node<'t>, node: Node<'t>, block: Node<'t>) -> Condition {
        node.runs_if(block, &mut |parent, child| {
            let has_attribute = || {
                let previous = parent.tree().node(child.index() - 1).ancestors();
                previous.take_while(|outer| *outer != parent).any(|outer| outer.kind() == "attribute_item")
            };
            let is_optional = match parent.kind() {
                "match_arm" | "for_expression" | "while_expression" | "loop_expression" => true,
                "let_declaration" => child.field_name() == "alternative",
                kind => kind == "block" && has_attribute(),
            };
            is_optional.then(|| Condition::term(parent.kind()))
        })
    }

    fn is_function(&self, node: Node<'t>) -> bool {
        matches!(node.kind(), "closure_expression" | "function_item" | "async_block")
    }
}

fn is_assertion(node: Node<'_>) -> bool {
    macro_name(node).is_some_and(|name| name.contains("assert"))
}

pub fn ends_in_assertion(block: Node<'_>) -> bool {
    let last = block.children().last();
    last.and_then(|last| if last.kind() == "expression_statement" { last.child(0) } else { Some(last) })
        .is_some_and(is_assertion)
}
