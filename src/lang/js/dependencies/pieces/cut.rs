//! Where one piece ends and the next begins.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::reader::Reader;
use super::{Marks, OnLoad, Piece, Pieces, Role, types};
use crate::lang::js::ast;
use crate::lang::js::dependencies::effects::{self, called_name};
use crate::lang::js::outline::{Export, Outline};
use crate::lang::js::scopes::each_name;
use crate::model::{Hash, is_among};
use crate::syntax::{Form, Node};

/// Playwright's own fixtures and options that its others ask for, so that no test needs to.
const IMPLIED_FIXTURES: &str = "playwright browser browserName context contextOptions launchOptions connectOptions \
    storageState baseURL viewport locale timezoneId userAgent colorScheme permissions geolocation extraHTTPHeaders \
    httpCredentials ignoreHTTPSErrors javaScriptEnabled offline proxy headless channel isMobile hasTouch trace video \
    screenshot actionTimeout navigationTimeout testIdAttribute serviceWorkers bypassCSP acceptDownloads";

pub struct Cutter<'t> {
    outline: &'t Outline,
    with_types: bool,
    /// By node.
    cuts: BTreeMap<u32, (Role, OnLoad)>,
    /// The nodes of the top-level pieces that declare each name.
    pub names: FxHashMap<&'t str, Vec<Node<'t>>>,
    /// The names that a `test.extend`, a `mergeTests` or a plain alias builds on.
    pub bases: Vec<Node<'t>>,
    /// The specifiers of the import and export statements that load a module.
    pub sources: Vec<Node<'t>>,
}

impl Pieces {
    /// Unless `with_types`, types count for nothing.
    pub fn of(outline: &Outline, marks: &Marks, with_types: bool) -> Self {
        let (cuts, names, bases, sources) = Default::default();
        let mut cutter = Cutter { outline, with_types, cuts, names, bases, sources };
        outline.tree.root().children().for_each(|statement| cutter.statement(statement));
        for &mark in marks.declarations.iter().chain(&marks.sites) {
            cutter.frames_around(outline.tree.node(mark));
        }
        let mut pieces = Self::default();
        for (node, (role, on_load)) in std::mem::take(&mut cutter.cuts) {
            let parent = pieces.around(outline.tree.node(node));
            let (uses, extension, asks, writes) = Default::default();
            pieces.list.push(Piece { node, parent, role, hash: Hash(0), uses, extension, asks, writes, on_load });
        }
        Reader::read(outline, pieces, &cutter, marks, with_types)
    }
}

impl<'t> Cutter<'t> {
    fn statement(&mut self, statement: Node<'t>) {
        if !self.with_types && matches!(types::erased(statement), Some(Form::Nothing)) {
            return;
        }
        match statement.kind() {
            "import_statement" | "export_statement" => self.module_statement(statement),
            "lexical_declaration" | "variable_declaration" => {
                statement.children().for_each(|declarator| self.declare(declarator, declarator));
            }
            "import_alias" => self.declare(statement, statement),
            "empty_statement" => {}
            "expression_statement" | "ambient_declaration" => match statement.child(0) {
                Some(inner) if is_declaration(inner) => self.statement(inner),
                Some(inner) if inner.kind() == "identifier" && is_of_types(inner.text()) && !self.with_types => {}
                Some(inner) if let Some(value) = self.exported_value(inner) => self.export(statement, value),
                _ => self.cut(statement, Role::Statement, OnLoad::Anything),
            },
            _ if is_declaration(statement) => self.declare(statement, statement),
            _ => self.cut(statement, Role::Statement, OnLoad::Anything),
        }
    }

    fn module_statement(&mut self, statement: Node<'t>) {
        let source = statement.field("source").or_else(|| statement.child(0)?.field("source"));
        if let Some(source) = source {
            if !statement.parts().any(|part| matches!(part.kind(), "type" | "typeof")) {
                self.sources.push(source);
            }
            // The order of imports for effect is meant.
            if statement.kind() == "import_statement" && statement.child(0) == Some(source) {
                self.cut(statement, Role::Statement, OnLoad::Anything);
            }
        } else if let Some(declaration) = statement.field("declaration") {
            match statement.child_of_kind("decorator") {
                Some(_) => self.declare(statement, declaration),
                None => self.statement(declaration),
            }
        } else if let Some(value) =
            statement.field("value").or_else(|| statement.child_of_kind("=").and(statement.child(0)))
        {
            self.cut(statement, Role::Declaration, effects::of(self.outline, statement));
            self.extension(value);
        }
    }

    fn cut(&mut self, node: Node<'t>, role: Role, on_load: OnLoad) {
        self.cuts.insert(node.index(), (role, on_load));
    }

    fn declare(&mut self, piece: Node<'t>, declaration: Node<'t>) {
        let is_named = |name: Node<'t>| name.kind() != "string";
        let name = declaration.field("name").or_else(|| declaration.child(0));
        if !name.is_none_or(is_named) {
            return self.cut(piece, Role::Statement, OnLoad::Anything);
        }
        self.cut(piece, Role::Declaration, effects::of(self.outline, piece));
        if let Some(pattern) = name.map(ast::root_of) {
            each_name(pattern, &mut |binder| self.names.entry(binder.text()).or_default().push(piece));
        }
        if let Some(value) = declaration.field("value").filter(|_| declaration.kind() == "variable_declarator") {
            self.extension(value);
        }
    }

    /// The value in `exports.name = value` or `module.exports = value`, when it is the one that stays.
    fn exported_value(&self, mut node: Node<'t>) -> Option<Node<'t>> {
        let exports = self.outline.exports();
        let mut targets = vec![];
        while node.kind() == "assignment_expression" {
            targets.push(node.field("left")?);
            node = node.field("right")?;
        }
        let is_export = |target: &Node<'t>| match ast::member(*target) {
            _ if is_exports(*target) => exports.whole == Some(node.index()),
            Some((object, name)) if is_exports(object) => {
                matches!(exports.named.get(&*name), Some(Export::Own(value)) if *value == node.index())
            }
            _ => false,
        };
        (!targets.is_empty() && targets.iter().all(is_export)).then_some(node)
    }

    fn export(&mut self, statement: Node<'t>, value: Node<'t>) {
        let is_whole_object = value.kind() == "object" && self.outline.exports().whole == Some(value.index());
        let on_load = effects::of(self.outline, value);
        if !is_whole_object {
            self.cut(statement, Role::Declaration, on_load);
            return self.extension(value);
        }
        let mut rest_runs = false;
        for entry in value.children() {
            let on_load = effects::of(self.outline, entry);
            match ast::property(entry) {
                Some(_) => self.cut(entry, Role::Declaration, on_load),
                None => rest_runs |= on_load != OnLoad::Nothing,
            }
        }
        self.cut(statement, Role::Declaration, if rest_runs { OnLoad::Anything } else { OnLoad::Nothing });
    }

    /// Cuts the fixtures out of a chain of `extend` calls, and notes what it starts from.
    fn extension(&mut self, value: Node<'t>) {
        let value = ast::bare(value);
        let arguments: Vec<_> = ast::arguments(value).collect();
        match (called_name(value), &arguments[..]) {
            _ if value.kind() == "identifier" => return self.bases.push(value),
            (Some("mergeTests"), _) => return arguments.iter().for_each(|base| self.extension(*base)),
            (Some("extend"), [object]) if object.kind() == "object" => {
                for (entry, (name, _)) in object.children().filter_map(|entry| Some((entry, ast::property(entry)?))) {
                    self.fixture(&name, entry, entry);
                }
            }
            (Some("extend"), [name, .., fixture]) if let Some(name) = name.string() => {
                self.fixture(&name, *fixture, fixture.parent().unwrap_or(*fixture));
            }
            (Some("extend"), _) => {}
            _ => return,
        }
        if let Some((base, _)) = ast::callee(value).and_then(ast::member) {
            self.extension(base);
        }
    }

    fn fixture(&mut self, name: &str, fixture: Node<'t>, with_options: Node<'t>) {
        // Options that are not written in place may say `auto` too.
        let may_be_automatic = effects::evaluated(with_options).any(|node| match node.kind() {
            "pair" | "shorthand_property_identifier" => ast::property(node).is_some_and(|(key, _)| key == "auto"),
            "array" => {
                node.child(0).is_some_and(ast::is_function) && node.child(1).is_some_and(|it| it.kind() != "object")
            }
            kind => kind == "spread_element",
        });
        if !may_be_automatic
            && !is_among(IMPLIED_FIXTURES, name)
            && effects::of(self.outline, fixture) == OnLoad::Nothing
        {
            self.cut(fixture, Role::Fixture(name.into()), OnLoad::Nothing);
        }
    }

    fn frames_around(&mut self, mark: Node<'t>) {
        let outwards = [mark].into_iter().chain(mark.ancestors());
        let statements = outwards.filter_map(|node| Some((node, node.parent()?.kind())));
        for (statement, list) in statements {
            let role = self.cuts.get(&statement.index()).map(|(role, _)| role);
            match (list, role) {
                (_, Some(Role::Frame)) => return,
                ("program", Some(Role::Statement)) | ("statement_block" | "switch_case" | "switch_default", _) => {
                    self.cut(statement, Role::Frame, OnLoad::Nothing);
                }
                _ => {}
            }
        }
    }
}

fn is_declaration(node: Node<'_>) -> bool {
    node.kind().ends_with("_declaration") || matches!(node.kind(), "function_signature" | "internal_module" | "module")
}

/// For the text of a statement that the grammar lacks.
fn is_of_types(text: &str) -> bool {
    ["export type ", "import type ", "declare ", "export declare ", "interface ", "export interface ", "type "]
        .iter()
        .any(|start| text.starts_with(start))
}

pub fn is_exports(node: Node<'_>) -> bool {
    node.text() == "exports"
        || ast::member(node).is_some_and(|(object, name)| object.text() == "module" && name == "exports")
}
