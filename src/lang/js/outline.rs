//! What one blob holds, whichever runner reads it: its tree, its scopes and its exports.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::ast;
use super::parse::{Dialect, parse};
use super::scopes::{Scopes, each_name};
use crate::syntax::{Node, Refusal, Tree};

pub struct Outline {
    pub tree: Tree,
    pub scopes: Scopes,
    exports: OnceLock<Exports>,
}

#[derive(Debug, Clone)]
pub enum Export {
    /// An expression, a binder or a declaration of this file.
    Own(u32),
    /// `name` is `None` for the whole module.
    From { specifier: String, name: Option<String> },
}

#[derive(Debug, Default)]
pub struct Exports {
    /// ES exports, `default` included, and CommonJS's `exports.name = …`.
    pub named: FxHashMap<String, Export>,
    /// The specifiers of `export * from`.
    pub stars: Vec<String>,
    /// The value of `module.exports = …` or `export = …`.
    pub whole: Option<u32>,
    /// The values of `globalThis.name = …`, by which set-up files hand helpers to every test file.
    pub globals: FxHashMap<String, u32>,
}

impl AsRef<Tree> for Outline {
    fn as_ref(&self) -> &Tree {
        &self.tree
    }
}

impl Outline {
    pub fn of(dialect: Dialect, text: String) -> Result<Self, Refusal> {
        let tree = parse(dialect, text)?;
        Ok(Self { scopes: Scopes::of(&tree), tree, exports: OnceLock::new() })
    }

    pub fn exports(&self) -> &Exports {
        self.exports.get_or_init(|| {
            let mut exports = Exports::default();
            for statement in self.tree.root().children() {
                match statement.kind() {
                    "export_statement" => exports.read_export(statement),
                    "expression_statement" => {
                        statement.children().for_each(|expression| exports.read_assignment(expression))
                    }
                    "variable_declaration" | "lexical_declaration" => {
                        statement
                            .children()
                            .filter_map(|declarator| declarator.field("value"))
                            .for_each(|value| exports.read_assignment(value));
                    }
                    _ => {}
                }
            }
            exports
        })
    }
}

impl Exports {
    fn own(&mut self, name: &str, node: Node<'_>) {
        self.named.insert(name.to_owned(), Export::Own(node.index()));
    }

    fn read_export(&mut self, statement: Node<'_>) {
        let source = statement.field("source").and_then(Node::string).map(String::from);
        let declaration = statement.field("declaration");
        if let Some(value) =
            statement.field("value").or(declaration.filter(|_| statement.child_of_kind("default").is_some()))
        {
            self.own("default", value);
        } else if let Some(declaration) = declaration {
            let declarators = declaration.children().filter(|child| child.kind() == "variable_declarator");
            for pattern in declarators.chain([declaration]).filter_map(|declared| declared.field("name")) {
                // A type may share its name with a value, which then is the one that counts.
                let is_type = matches!(
                    declaration.kind(),
                    "interface_declaration" | "type_alias_declaration" | "function_signature"
                );
                each_name(pattern, &mut |binder| {
                    if !is_type || !self.named.contains_key(binder.text()) {
                        self.own(binder.text(), binder);
                    }
                });
            }
        } else if let Some(clause) = statement.child_of_kind("export_clause") {
            for (specifier, local) in
                clause.children().filter_map(|specifier| Some((specifier, specifier.field("name")?)))
            {
                let export = match source.clone() {
                    Some(specifier) => Export::From { specifier, name: ast::key(local).map(String::from) },
                    None => Export::Own(local.index()),
                };
                self.named
                    .extend(ast::key(specifier.field("alias").unwrap_or(local)).map(|name| (name.into(), export)));
            }
        } else if let Some(specifier) = source {
            match statement.child_of_kind("namespace_export").and_then(|clause| ast::key(clause.parts().last()?)) {
                Some(name) => drop(self.named.insert(name.into(), Export::From { specifier, name: None })),
                None => self.stars.push(specifier),
            }
        } else if statement.child_of_kind("=").is_some() {
            self.whole = statement.child(0).map(Node::index);
        }
    }

    fn read_assignment(&mut self, mut node: Node<'_>) {
        let mut targets = vec![];
        while let ("assignment_expression", Some(left), Some(right)) =
            (node.kind(), node.field("left"), node.field("right"))
        {
            targets.push(left);
            node = right;
        }
        for target in targets {
            match ast::member(target) {
                Some((object, name)) if object.text() == "module" && name == "exports" => {
                    self.whole = Some(node.index())
                }
                Some((object, name)) if matches!(object.text(), "exports" | "module.exports") => self.own(&name, node),
                Some((object, name)) if matches!(object.text(), "globalThis" | "global" | "window") => {
                    self.globals.insert(name.into(), node.index());
                }
                _ => {}
            }
        }
    }
}
