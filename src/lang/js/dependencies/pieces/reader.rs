//! One walk over each piece, for its hash and for what it uses.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cut::Cutter;
use super::{Marks, OnLoad, Pieces, Role, Text, Use, Write, imports, literals, types};
use crate::lang::js::ast;
use crate::lang::js::dependencies::effects;
use crate::lang::js::outline::Outline;
use crate::model::is_among;
use crate::syntax::{Form, Node};

const PRAGMAS: &str = "jsx jsxFrag jsxImportSource jsxRuntime jest-environment jest-environment-options \
    vitest-environment vitest-environment-options";
/// The names that compiled JSX calls when no runtime is imported for it.
const JSX_FACTORIES: [&str; 6] = ["React", "h", "jsx", "createElement", "Fragment", "m"];

pub struct Reader<'r, 't> {
    pub outline: &'t Outline,
    pub pieces: Pieces,
    pub cutter: &'r Cutter<'t>,
    pub specifier_ids: FxHashMap<Text, u32>,
    pub import_ids: FxHashMap<(Text, Option<u32>, Vec<Text>), u32>,
    /// By binder: its range in `Pieces::runners`.
    pub runner_ids: FxHashMap<u32, std::ops::Range<u32>>,
    /// The piece being read.
    pub at: u32,
    pub uses: Vec<Use>,
    pub writes: Vec<Write>,
    with_types: bool,
    /// By binder.
    origins: FxHashMap<u32, Option<Rc<imports::Origin>>>,
    bases: FxHashSet<u32>,
    /// The next piece inside the one being read.
    hole: Option<Node<'t>>,
}

impl<'r, 't> Reader<'r, 't> {
    pub fn read(
        outline: &'t Outline,
        pieces: Pieces,
        cutter: &'r Cutter<'t>,
        marks: &Marks,
        with_types: bool,
    ) -> Pieces {
        let (specifier_ids, import_ids, runner_ids, uses, writes, at, origins, hole) = Default::default();
        let bases = cutter.bases.iter().map(|base| base.index()).collect();
        let mut reader = Self {
            outline,
            pieces,
            cutter,
            specifier_ids,
            import_ids,
            runner_ids,
            at,
            uses,
            writes,
            with_types,
            origins,
            bases,
            hole,
        };
        reader.pieces.pragmas = outline.tree.comments().flat_map(|(_, comment)| pragmas(comment)).collect();
        marks.declarations.iter().for_each(|&call| reader.add_runner(outline.tree.node(call)));
        reader.pieces.indexes().for_each(|piece| reader.piece(piece));
        reader.module_interface();
        reader.pieces.list.shrink_to_fit();
        reader.pieces.imports.shrink_to_fit();
        reader.pieces
    }

    pub fn node(&self, piece: u32) -> Node<'t> {
        self.outline.tree.node(self.pieces[piece].node)
    }

    fn add_runner(&mut self, declaration: Node<'t>) {
        let name = ast::root_of(declaration);
        let binder = self.outline.scopes.binder(name).filter(|_| name.kind() == "identifier");
        if let Some(binder) = binder.filter(|binder| !self.runner_ids.contains_key(&binder.index())) {
            let (start, uses) = (self.pieces.runners.len() as u32, self.meaning(binder));
            // A namespace, as in `fixtures.test(…)`, is followed like any other use.
            if !uses.iter().any(|used| self.is_whole_module(used)) {
                self.pieces.runners.extend(uses);
                self.runner_ids.insert(binder.index(), start..self.pieces.runners.len() as u32);
            }
        }
    }

    fn piece(&mut self, piece: u32) {
        let node = self.node(piece);
        self.at = piece;
        self.hole = self.piece_from(node.index() + 1);
        // Decorators may be handed the types of a class's members at run time.
        let keeps_types = self.with_types || is_decorated_class(node);
        let hash = node.hash_as(|node| self.visit(node, keeps_types));
        self.note_loads(node);
        let (uses, writes) = (sorted(std::mem::take(&mut self.uses)), sorted(std::mem::take(&mut self.writes)));
        let found = &mut self.pieces.list[piece as usize];
        (found.hash, found.writes) = (hash, writes);
        found.uses.extend(uses);
        match (&found.role, found.parent) {
            (Role::Fixture(_), Some(parent)) => self.pieces.list[parent as usize].extension.push(Use::Piece(piece)),
            (Role::Frame, Some(parent)) if adds_hook(node) => {
                self.pieces.list[parent as usize].uses.push(Use::Piece(piece))
            }
            (Role::Frame, None) if adds_hook(node) => found.on_load = OnLoad::Anything,
            _ => {}
        }
    }

    /// The first piece that starts at or after a node.
    fn piece_from(&self, node: u32) -> Option<Node<'t>> {
        let next = self.pieces.list.get(self.pieces.list.partition_point(|piece| piece.node < node))?;
        Some(self.outline.tree.node(next.node))
    }

    fn visit(&mut self, node: Node<'t>, keeps_types: bool) -> Form<'t> {
        if self.hole.is_some_and(|hole| hole.index() <= node.index()) {
            self.hole = self.piece_from(node.index());
            if self.hole == Some(node) {
                return Form::Nothing;
            }
        }
        if !keeps_types && let Some(form) = types::erased(node) {
            return form;
        }
        match node.kind() {
            "identifier" | "type_identifier" | "shorthand_property_identifier" => self.name(node),
            "string" | "template_string" => self.uses.extend(literals::path(node)),
            "call_expression" => {
                self.call(node);
                self.write(node);
            }
            "assignment_expression" | "augmented_assignment_expression" | "update_expression" | "unary_expression" => {
                self.write(node);
            }
            "jsx_opening_element" | "jsx_self_closing_element" => self.jsx(node),
            "this" if node.is_named() => self.this(node),
            "object_pattern" => self.pieces.list[self.at as usize].asks.extend(asked(node)),
            _ => {}
        }
        node.form()
    }

    fn name(&mut self, name: Node<'t>) {
        let binder = self.outline.scopes.binder(name);
        if let Some(runners) = binder.and_then(|binder| self.runner_ids.get(&binder.index()))
            && name.ancestors().take(8).any(|call| call.kind() == "call_expression" && ast::root_of(call) == name)
            && !self.bases.contains(&name.index())
        {
            return self.uses.extend(runners.clone().map(Use::Runner));
        }
        let uses = match binder {
            Some(binder) if binder == name => return,
            Some(binder) => self.meaning_at(binder, name),
            None => self.global(name),
        };
        match self.bases.contains(&name.index()) {
            true => self.pieces.list[self.at as usize].extension.extend(uses),
            false => self.uses.extend(uses.into_iter().filter(|used| *used != Use::Piece(self.at))),
        }
    }

    /// What a binder stands for as a whole.
    pub fn meaning(&mut self, binder: Node<'t>) -> Vec<Use> {
        self.meaning_at(binder, binder)
    }

    /// What `name`, which refers to `binder`, stands for together with the members that are taken of it.
    fn meaning_at(&mut self, binder: Node<'t>, name: Node<'t>) -> Vec<Use> {
        let mut uses = vec![];
        let origin = self.origins.entry(binder.index()).or_insert_with(|| imports::origin(binder).map(Rc::new));
        if let Some(origin) = origin.clone() {
            uses = self.imported(binder.text(), &origin, name);
            if origin.is_sole_value && self.outline.scopes.changes(binder).all(|change| !assigns_name(change)) {
                return uses;
            }
        }
        uses.extend(self.declared(binder));
        uses
    }

    /// The pieces that declare a binder, or its variable when it is a suite's.
    pub fn declared(&self, binder: Node<'t>) -> Vec<Use> {
        let Some(piece) = self.pieces.around(binder) else { return vec![] };
        let holds_others = self.pieces.inwards(piece).nth(1).is_some();
        if self.outline.scopes.binder_named(binder.text(), binder.tree().root()) == Some(binder) {
            // A `var` in a block is declared by a statement.
            self.named(binder.text()).chain([Use::Piece(piece)]).collect()
        } else if piece != self.at || holds_others {
            vec![Use::Variable(binder.index())]
        } else {
            vec![]
        }
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = Use> {
        let declarations = self.cutter.names.get(name).into_iter().flatten();
        declarations.filter_map(|declaration| self.pieces.around(*declaration)).map(Use::Piece)
    }

    fn global(&mut self, name: Node<'t>) -> Vec<Use> {
        match name.text() {
            "exports" | "module" => self.own_exports(name),
            "eval" => vec![Use::Eval { line: name.line() }],
            // What stands in for syntax that the grammar lacks.
            text if text.contains([' ', '(', '<']) => self.unread(name),
            // Types have no binders.
            text => self.named(text).collect(),
        }
    }

    fn unread(&mut self, stand_in: Node<'t>) -> Vec<Use> {
        let words = stand_in.text().split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$');
        let mut uses = vec![];
        for word in words {
            uses.extend(self.named(word));
            uses.extend(self.outline.scopes.binder_named(word, stand_in).into_iter().flat_map(|it| self.meaning(it)));
        }
        for specifier in literals::specifiers_in(stand_in.text()) {
            let specifier = self.specifier(specifier, stand_in.line());
            uses.extend([self.import("", Some(specifier), vec![], stand_in.line()), Use::Load(specifier)]);
        }
        uses
    }

    fn jsx(&mut self, element: Node<'t>) {
        self.uses.push(Use::Jsx);
        let chosen = ["jsx", "jsxFrag"].into_iter().filter_map(|name| self.pieces.pragma(name)?.split('.').next());
        let scopes = &self.outline.scopes;
        let binders: Vec<_> =
            chosen.chain(JSX_FACTORIES).filter_map(|name| scopes.binder_named(name, element)).collect();
        for binder in binders {
            let uses = self.meaning(binder);
            self.uses.extend(uses);
        }
    }
}

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items.dedup();
    items
}

fn assigns_name(change: Node<'_>) -> bool {
    change.field("left").is_some_and(|left| left.field("object").is_none())
}

fn adds_hook(frame: Node<'_>) -> bool {
    !ast::is_function(frame) && effects::adds_hook(frame)
}

fn is_decorated_class(piece: Node<'_>) -> bool {
    piece.child_of_kind("decorator").is_some()
        || ast::is_class(piece) && piece.field("body").is_some_and(effects::has_decorated_member)
}

/// The keys of a pattern that is a parameter.
fn asked(pattern: Node<'_>) -> Vec<Text> {
    let is_parameter = pattern.ancestors().take(2).any(|outer| outer.kind() == "formal_parameters");
    if is_parameter { pattern.children().filter_map(imports::pattern_key).collect() } else { vec![] }
}

fn pragmas(comment: &str) -> impl Iterator<Item = (Text, Text)> {
    comment.lines().filter_map(|line| {
        let (name, value) = line.split_once('@')?.1.split_once([' ', '\t'])?;
        let value = value.split("*/").next()?.trim_end_matches('*').trim();
        is_among(PRAGMAS, name).then(|| (name.into(), value.into()))
    })
}
