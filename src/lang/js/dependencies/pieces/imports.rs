//! What a module takes from others and offers them, as ES modules and CommonJS write it.

use super::cut::is_exports;
use super::reader::Reader;
use super::types::dressed;
use super::{Import, Role, Specifier, Text, Use, literals};
use crate::lang::js::ast;
use crate::lang::js::dependencies::effects::{self, called_name};
use crate::lang::js::outline::Export;
use crate::lang::js::scopes::{Access, Declaration};
use crate::model::is_among;
use crate::syntax::Node;

/// How many members deep a use is followed, as in `api.users.find`.
pub const MAX_PATH: usize = 4;
const LOADERS: &str = "importActual requireActual importMock requireMock createMockFromModule genMockFromModule";
const MOCKERS: &str = "mock doMock unstable_mockModule";

/// The module, and the part of it, that a binder was given.
pub struct Origin {
    specifier: Text,
    path: Vec<Text>,
    line: u32,
    /// No default value stands beside it.
    pub is_sole_value: bool,
}

pub fn origin(binder: Node<'_>) -> Option<Origin> {
    let (specifier, path, is_sole_value) = match Declaration::of(binder) {
        Declaration::Import { specifier, name } => (specifier.into(), name.into_iter().map(Text::from).collect(), true),
        Declaration::Variable { value: Some(value), path } if is_loader(ast::bare(value)) => {
            let specifier = ast::arguments(ast::bare(value)).next()?.string()?;
            let keys =
                path.iter().map_while(|step| if let Access::Key(key) = step { Some(Text::from(&**key)) } else { None });
            (specifier.into(), keys.collect(), path.iter().all(|step| matches!(step, Access::Key(_))))
        }
        _ => return None,
    };
    Some(Origin { specifier, path, line: binder.line(), is_sole_value })
}

fn is_loader(call: Node<'_>) -> bool {
    let Some(callee) = ast::callee(call).filter(|_| call.kind() == "call_expression") else { return false };
    matches!(callee.text(), "require" | "import" | "module.require") || is_runner_call(call, LOADERS)
}

fn is_runner_call(call: Node<'_>, methods: &str) -> bool {
    matches!(ast::root_of(call).text(), "vi" | "vitest" | "jest")
        && called_name(call).is_some_and(|it| is_among(methods, it))
}

/// The key of one entry of an object pattern.
pub fn pattern_key(entry: Node<'_>) -> Option<Text> {
    match entry.kind() {
        "shorthand_property_identifier_pattern" => Some(entry.text().into()),
        "object_assignment_pattern" => Some(entry.field("left")?.text().into()),
        "pair_pattern" => Some(ast::key(entry.field("key")?)?.into()),
        _ => None,
    }
}

/// The paths of members that the code around an expression takes of it. An empty one is the whole.
fn members(expression: Node<'_>) -> Vec<Vec<Text>> {
    let (mut path, mut node) = (vec![], dressed(expression));
    while let Some(outer) = node.parent().filter(|_| path.len() < MAX_PATH) {
        let name = match (outer.kind(), node.field_name()) {
            (_, "object") => ast::member(outer).map(|(_, name)| Text::from(name)),
            ("nested_type_identifier", "module") => outer.field("name").map(|name| name.text().into()),
            _ => None,
        };
        let Some(name) = name else { break };
        path.push(name);
        node = dressed(outer);
    }
    let keys = taken_keys(node).unwrap_or_default();
    if keys.is_empty() { vec![path] } else { keys.into_iter().map(|key| [&path[..], &[key]].concat()).collect() }
}

/// The keys that a pattern or `spyOn` takes of an object, when that is all that happens to it.
fn taken_keys(object: Node<'_>) -> Option<Vec<Text>> {
    let outer = object.parent()?;
    if outer.kind() == "variable_declarator" && object.field_name() == "value" {
        let pattern = outer.field("name").filter(|pattern| pattern.kind() == "object_pattern")?;
        return pattern.children().map(pattern_key).collect();
    }
    let is_spied =
        outer.kind() == "arguments" && outer.child(0) == Some(object) && is_runner_call(outer.parent()?, "spyOn");
    Some(vec![outer.child(1).filter(|_| is_spied)?.string()?.into()])
}

/// Whether an expression is only spread into the object that a mock's factory returns. Importers
/// reach the real module's exports themselves.
fn is_passed_through(expression: Node<'_>) -> bool {
    dressed(expression).parent().is_some_and(|outer| outer.kind() == "spread_element")
        && expression.ancestors().any(|call| call.kind() == "call_expression" && is_runner_call(call, MOCKERS))
}

impl<'t> Reader<'_, 't> {
    pub fn specifier(&mut self, text: &str, line: u32) -> u32 {
        let specifiers = &mut self.pieces.specifiers;
        self.specifier_ids.get(text).copied().unwrap_or_else(|| {
            specifiers.push(Specifier { text: text.into(), line });
            *self.specifier_ids.entry(text.into()).or_insert(specifiers.len() as u32 - 1)
        })
    }

    pub fn import(&mut self, local: &str, specifier: Option<u32>, path: Vec<Text>, line: u32) -> Use {
        let imports = &mut self.pieces.imports;
        Use::Import(*self.import_ids.entry((local.into(), specifier, path)).or_insert_with_key(|(local, _, path)| {
            imports.push(Import { local: local.clone(), specifier, path: path.clone(), line });
            imports.len() as u32 - 1
        }))
    }

    pub fn is_whole_module(&self, used: &Use) -> bool {
        matches!(used, Use::Import(import) if self.pieces.imports[*import as usize].path.is_empty())
    }

    /// What the code around `expression` uses of the import that it stands for.
    pub fn imported(&mut self, local: &str, origin: &Origin, expression: Node<'t>) -> Vec<Use> {
        let specifier = self.specifier(&origin.specifier, origin.line);
        if origin.path.is_empty() && is_passed_through(expression) {
            return vec![Use::Load(specifier)];
        }
        let paths = members(expression).into_iter().map(|members| [&origin.path[..], &members].concat());
        paths.map(|path| self.import(local, Some(specifier), path, expression.line())).collect()
    }

    /// For the global `exports` or `module`.
    pub fn own_exports(&mut self, name: Node<'t>) -> Vec<Use> {
        let exports = [Some(name), name.parent()].into_iter().flatten().find(|node| is_exports(*node));
        let paths = exports.filter(|exports| exports.field_name() != "left").map(members).unwrap_or_default();
        paths.into_iter().map(|path| self.import("exports", None, path, name.line())).collect()
    }

    /// In a function that CommonJS exports, `this` is the other exports.
    pub fn this(&mut self, this: Node<'t>) {
        let piece = self.node(self.at);
        if self.pieces[self.at].role == Role::Declaration
            && matches!(piece.kind(), "expression_statement" | "pair" | "method_definition")
            && !this.ancestors().any(ast::is_class)
        {
            for path in members(this) {
                let used = self.import("exports", None, path, this.line());
                self.uses.push(used);
            }
        }
    }

    pub fn call(&mut self, call: Node<'t>) {
        let (Some(name), Some(first)) = (called_name(call), ast::arguments(call).next()) else { return };
        let object = || Some(ast::member(ast::callee(call)?)?.0.text());
        match name {
            "glob" | "globEager" if object() == Some("import.meta") => self.uses.extend(literals::globs(first)),
            "context" if object() == Some("require") => {
                self.uses.extend(first.string().map(|folder| Use::Glob(format!("{folder}/**").into())));
            }
            "resolve" if matches!(object(), Some("require" | "import.meta")) && first.string().is_some() => {
                let specifier = self.specifier(&first.string().unwrap_or_default(), call.line());
                let used = self.import("", Some(specifier), vec![], call.line());
                self.uses.extend([used, Use::Load(specifier)]);
            }
            "mock" | "doMock" | "importMock" | "requireMock" if is_runner_call(call, name) => self.mock(call, first),
            _ => {}
        }
        if is_loader(call) && !literals::is_mocked_specifier(call) {
            self.load(call, first);
        }
    }

    fn mock(&mut self, call: Node<'t>, first: Node<'t>) {
        let has_factory = ast::arguments(call).nth(1).is_some_and(|second| second.kind() != "object");
        if let Some(text) = first.string().or_else(|| ast::required(first)).filter(|_| !has_factory) {
            let specifier = self.specifier(&text, call.line());
            self.uses.push(Use::Mock(specifier));
        }
    }

    fn load(&mut self, call: Node<'t>, argument: Node<'t>) {
        let line = call.line();
        let text = match literals::spelled(self.outline, argument) {
            Ok(text) => text,
            Err((prefix, suffix)) => return self.uses.push(Use::Computed { prefix, suffix, line }),
        };
        let specifier = self.specifier(&text, line);
        self.uses.push(Use::Load(specifier));
        let outer = dressed(call).parent().map_or("", Node::kind);
        // The names that a declarator binds are followed where they are used.
        if outer != "expression_statement" && (outer != "variable_declarator" || argument.string().is_none()) {
            let uses = self.imported("", &Origin { specifier: text, path: vec![], line, is_sole_value: true }, call);
            self.uses.extend(uses);
        }
    }

    /// A `require` in a declaration's value runs whether or not the declaration is used.
    pub fn note_loads(&mut self, piece: Node<'t>) {
        if self.pieces[self.at].role == Role::Declaration {
            for (call, text) in effects::evaluated(piece).filter_map(|call| Some((call, ast::required(call)?))) {
                let specifier = self.specifier(&text, call.line());
                self.pieces.loads.push(specifier);
            }
        }
    }

    /// Reads what the module loads and exports.
    pub fn module_interface(&mut self) {
        for source in &self.cutter.sources {
            let specifier = self.specifier(&source.string().unwrap_or_default(), source.line());
            self.pieces.loads.push(specifier);
        }
        let (exports, tree) = (self.outline.exports(), &self.outline.tree);
        self.pieces.stars = exports.stars.iter().map(|star| self.specifier(star, 1)).collect();
        let whole = exports.whole.map(|whole| tree.node(whole));
        self.pieces.whole = whole.map(|whole| self.exported(whole));
        for (name, value) in
            whole.filter(|it| it.kind() == "object").into_iter().flat_map(Node::children).filter_map(ast::property)
        {
            let uses = self.exported(value);
            self.pieces.exports.entry(name.into()).or_default().extend(uses);
        }
        for (name, export) in &exports.named {
            let uses = match export {
                Export::Own(node) => self.exported(tree.node(*node)),
                Export::From { specifier, name: theirs } => {
                    let specifier = self.specifier(specifier, 1);
                    vec![self.import(name, Some(specifier), theirs.iter().map(|it| Text::from(&**it)).collect(), 1)]
                }
            };
            self.pieces.exports.entry(name[..].into()).or_default().extend(uses);
        }
    }

    /// A name or a `require` is followed through, so that an importer can go on to take a member of it.
    fn exported(&mut self, value: Node<'t>) -> Vec<Use> {
        let is_name = value.kind().contains("identifier");
        let mut uses = match (self.outline.scopes.binder(value).filter(|_| is_name), ast::required(value)) {
            (Some(binder), _) => self.meaning(binder),
            (_, Some(text)) => {
                let specifier = self.specifier(&text, value.line());
                vec![self.import("", Some(specifier), vec![], value.line())]
            }
            _ if is_name => self.named(value.text()).collect(),
            _ => vec![],
        };
        if uses.is_empty() {
            uses.extend(self.pieces.around(value).map(Use::Piece));
        }
        uses
    }
}
