//! The shapes of Python's calls and definitions.

use super::grammar::is_docstring;
use crate::syntax::Node;

pub trait Shapes<'t>: Sized {
    /// A call's arguments, keywords included.
    fn arguments(self) -> impl Iterator<Item = Node<'t>>;
    fn positional(self) -> impl Iterator<Item = Node<'t>>;
    fn keyword(self, name: &str) -> Option<Node<'t>>;
    /// The argument at a position, or else under a keyword.
    fn argument(self, position: usize, name: &str) -> Option<Node<'t>>;
    /// What is called, or the node itself when it is no call.
    fn callee(self) -> Node<'t>;
    /// `c` of `a.b.c`, or a plain name.
    fn last_name(self) -> &'t str;
    /// The name of a function or class.
    fn name(self) -> &'t str;
    /// A definition with its decorators.
    fn declaration(self) -> Node<'t>;
    /// The expressions that decorate a definition, outermost first.
    fn decorators(self) -> impl Iterator<Item = Node<'t>>;
    /// The names of a function's parameters that have no default.
    fn required_parameters(self) -> impl Iterator<Item = &'t str>;
    /// A definition's statements, without docstrings.
    fn statements(self) -> impl Iterator<Item = Node<'t>>;
    /// The nodes that run when a function or module does: not those of the definitions inside it.
    fn own_nodes(self) -> impl Iterator<Item = Node<'t>>;
    /// The function, class or module in whose body it stands.
    fn scope(self) -> Node<'t>;
    /// The innermost block, or the module, in which it stands.
    fn block(self) -> Node<'t>;
}

impl<'t> Shapes<'t> for Node<'t> {
    fn arguments(self) -> impl Iterator<Item = Node<'t>> {
        let list = self.field("arguments");
        let generator = list.filter(|list| list.kind() == "generator_expression");
        list.filter(|_| generator.is_none()).into_iter().flat_map(Node::children).chain(generator)
    }

    fn positional(self) -> impl Iterator<Item = Node<'t>> {
        self.arguments().filter(|argument| !matches!(argument.kind(), "keyword_argument" | "dictionary_splat"))
    }

    fn keyword(self, name: &str) -> Option<Node<'t>> {
        self.arguments()
            .find(|argument| argument.kind() == "keyword_argument" && argument.name() == name)?
            .field("value")
    }

    fn argument(self, position: usize, name: &str) -> Option<Node<'t>> {
        self.positional().nth(position).or_else(|| self.keyword(name))
    }

    fn callee(self) -> Node<'t> {
        if self.kind() == "call" { self.child(0).unwrap_or(self) } else { self }
    }

    fn last_name(self) -> &'t str {
        match self.kind() {
            "identifier" => self.text(),
            "attribute" => self.child(1).map_or("", Node::text),
            _ => "",
        }
    }

    fn name(self) -> &'t str {
        self.field("name").map_or("", Node::text)
    }

    fn declaration(self) -> Node<'t> {
        self.parent().filter(|parent| parent.kind() == "decorated_definition").unwrap_or(self)
    }

    fn decorators(self) -> impl Iterator<Item = Node<'t>> {
        self.declaration().children().take_while(|child| child.kind() == "decorator").filter_map(|at| at.child(0))
    }

    fn required_parameters(self) -> impl Iterator<Item = &'t str> {
        let parameters = self.field("parameters").into_iter().flat_map(Node::children);
        let names = parameters.filter_map(|one| if one.kind() == "typed_parameter" { one.child(0) } else { Some(one) });
        names.filter(|name| name.kind() == "identifier").map(Node::text)
    }

    fn statements(self) -> impl Iterator<Item = Node<'t>> {
        self.field("body").into_iter().flat_map(Node::children).filter(|statement| !is_docstring(*statement))
    }

    fn own_nodes(self) -> impl Iterator<Item = Node<'t>> {
        let is_own = |node: Node<'_>| {
            !matches!(node.kind(), "function_definition" | "class_definition" | "decorator" | "lambda" | "string")
        };
        self.field("body").unwrap_or(self).descendants_where(is_own)
    }

    fn scope(self) -> Node<'t> {
        let bodies = self.ancestors().filter(|node| node.kind() == "block").filter_map(Node::parent);
        bodies.into_iter().find(|owner| is_definition(*owner)).unwrap_or(self.tree().root())
    }

    fn block(self) -> Node<'t> {
        self.ancestors().find(|node| node.kind() == "block").unwrap_or(self.tree().root())
    }
}

pub fn is_definition(node: Node<'_>) -> bool {
    matches!(node.kind(), "function_definition" | "class_definition")
}

/// A list, tuple or set written out.
pub fn is_sequence(node: Node<'_>) -> bool {
    matches!(node.kind(), "list" | "tuple" | "set" | "expression_list")
}
