//! What one file declares, once the macro calls that may declare tests or modules are expanded.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::attributes::Attributes;
use super::expand::{self, Output};
use super::grammar::string_value;
use super::items::{Item, ItemKind, Macro};
use super::outline::Outline;
use super::workspace::Workspace;
use crate::limits;
use crate::model::Condition;
use crate::snapshot::File;

/// rustc's own limit on macros that call macros.
const MACRO_DEPTH: usize = 128;
/// Macros from elsewhere in which every function is a test.
const ALL_TESTS: [&str; 1] = ["quickcheck"];

#[derive(Clone, Copy)]
pub struct Definition<'a> {
    pub file: &'a File,
    pub outline: &'a Outline,
    pub rules: &'a Macro,
}

/// The output of one macro call, as part of the file.
pub struct Expansion<'a> {
    /// The outermost call.
    pub call: &'a Item,
    copies: Vec<[u32; 3]>,
    caller: Option<Arc<Self>>,
}

/// What surrounds an item.
#[derive(Clone)]
pub struct Context<'a> {
    pub outline: &'a Outline,
    pub expansion: Option<Arc<Expansion<'a>>>,
    pub modules: Vec<&'a str>,
    /// The folders that those modules stand for.
    pub folders: Vec<String>,
    pub built_if: Condition,
    /// The type of the `impl` around it.
    pub owner: Option<&'a str>,
    pub is_in_function: bool,
    pub marks_tests: bool,
    depth: usize,
}

#[derive(Clone)]
pub struct Declared<'a> {
    pub item: &'a Item,
    pub context: Arc<Context<'a>>,
}

pub struct Declarations<'a> {
    pub file: &'a File,
    pub outline: &'a Outline,
    /// In source order.
    pub all: Vec<Declared<'a>>,
    /// The indexes in `all` by name, imported names included.
    by_name: FxHashMap<&'a str, Vec<usize>>,
    /// The same by the hash of their inline modules and name, without methods.
    by_path: FxHashMap<u64, Vec<usize>>,
    /// The calls of macros that declare tests but could not be expanded.
    pub unexpanded: Vec<&'a Item>,
}

struct Reader<'w, 'a> {
    workspace: &'w Workspace<'a>,
    found: Declarations<'a>,
    /// The last definition of each macro so far.
    macros: FxHashMap<&'a str, Definition<'a>>,
    /// How many more bytes macros may expand to.
    room: usize,
}

impl<'a> Declarations<'a> {
    pub fn of(workspace: &Workspace<'a>, file: &'a File, outline: &'a Outline) -> Self {
        let built_if = Attributes::read(outline, &outline.attributes).built_if();
        let context = Context {
            outline,
            expansion: None,
            modules: vec![],
            folders: vec![],
            built_if,
            owner: None,
            is_in_function: false,
            marks_tests: false,
            depth: 0,
        };
        let (all, by_name, by_path, unexpanded) = Default::default();
        let found = Self { file, outline, all, by_name, by_path, unexpanded };
        let mut reader =
            Reader { workspace, found, macros: FxHashMap::default(), room: 4 * limits::FILE_BYTES as usize };
        reader.items(&outline.items, context);
        reader.found
    }

    /// The items that declare or import a name in one module.
    pub fn members(&self, modules: &[&str], name: &str) -> impl Iterator<Item = &Declared<'a>> + use<'_, 'a> {
        let indexes = self.by_path.get(&FxBuildHasher.hash_one((modules, name)));
        indexes.into_iter().flatten().map(|index| &self.all[*index])
    }

    /// The items that declare or import a name, in any of the file's modules.
    pub fn named(&self, name: &str) -> impl DoubleEndedIterator<Item = &Declared<'a>> + use<'_, 'a> {
        self.by_name.get(name).into_iter().flatten().map(|index| &self.all[*index])
    }
}

impl<'a> Reader<'_, 'a> {
    fn items(&mut self, items: &'a [Item], context: Context<'a>) {
        let context = Arc::new(context);
        for item in items {
            let declared = Declared { item, context: context.clone() };
            let inside = || Context { built_if: declared.built_if(), ..Context::clone(&context) };
            self.note(&declared);
            match &item.kind {
                ItemKind::Function { items, .. } if !items.is_empty() => {
                    self.items(items, Context { is_in_function: true, owner: None, ..inside() });
                }
                ItemKind::Module(items) => {
                    let (mut inside, macros) = (inside(), self.macros.clone());
                    inside.modules.push(declared.name());
                    inside.folders.push(
                        declared.paths().pop().map_or_else(|| declared.plain_name().to_owned(), |(path, _)| path),
                    );
                    self.items(items, inside);
                    // A module's macros hide outer ones only within it.
                    self.macros.extend(macros);
                }
                ItemKind::Branch { unless, items } => {
                    let earlier =
                        unless.chunks(1).map(|cfg| Attributes::read(context.outline, cfg).built_if().negated());
                    self.items(
                        items,
                        Context { built_if: earlier.fold(declared.built_if(), Condition::and), ..inside() },
                    );
                }
                ItemKind::Impl(items) => self.items(items, Context { owner: Some(declared.name()), ..inside() }),
                ItemKind::MacroRules(rules) => {
                    let definition = Definition { file: self.found.file, outline: context.outline, rules };
                    // Of two definitions under opposite conditions, the shorter is the one that does nothing.
                    let is_longer = |other: &Definition<'_>| other.rules.tokens.len() > rules.tokens.len();
                    let is_conditional = || declared.attributes().named("cfg").next().is_some();
                    if !(self.macros.get(declared.name()).is_some_and(is_longer) && is_conditional()) {
                        self.macros.insert(declared.name(), definition);
                    }
                }
                ItemKind::MacroCall(call) if context.owner.is_none() && !context.is_in_function => {
                    self.call(&declared, call)
                }
                _ => {}
            }
        }
    }

    fn note(&mut self, declared: &Declared<'a>) {
        let index = self.found.all.len();
        let mut name = |name: &'a str| {
            self.found.by_name.entry(name).or_default().push(index);
            if declared.context.owner.is_none() {
                let path = FxBuildHasher.hash_one((&declared.context.modules[..], name));
                self.found.by_path.entry(path).or_default().push(index);
            }
        };
        match &declared.item.kind {
            ItemKind::Use(imports) => imports.iter().for_each(|import| name(&import.name)),
            ItemKind::MacroCall(_) | ItemKind::Impl(_) | ItemKind::Branch { .. } => {}
            _ => name(declared.name()),
        }
        self.found.all.push(declared.clone());
    }

    fn definition(&self, name: &str) -> Option<Definition<'a>> {
        self.macros.get(name).copied().or_else(|| self.workspace.find_macro(&self.found.file.path, name))
    }

    /// Whether a macro of this name, or one that it calls, may declare tests or modules.
    fn declares(&self, mut waiting: Vec<&'a str>) -> bool {
        let mut seen = FxHashSet::default();
        while let Some(name) = waiting.pop() {
            if ALL_TESTS.contains(&name) {
                return true;
            }
            if let Some(Definition { outline, rules, .. }) = seen.insert(name).then(|| self.definition(name)).flatten()
            {
                if rules.declares {
                    return true;
                }
                waiting.extend(rules.calls.iter().map(|name| outline.slice(name)));
            }
        }
        false
    }

    fn call(&mut self, declared: &Declared<'a>, call: &'a Macro) {
        let (context, name) = (&declared.context, declared.name());
        let called = call.calls.iter().map(|name| context.outline.slice(name));
        if !call.declares && !self.declares(called.chain([name]).collect()) {
            return;
        }
        let outermost = context.expansion.as_ref().map_or(declared.item, |expansion| expansion.call);
        let arguments = context.outline.tokens(&call.tokens);
        let definition = self.definition(name);
        let output =
            definition.and_then(|own| expand::expand(own.outline.tokens(&own.rules.tokens).all(), arguments.all()));
        // A macro of another crate may share its name with one of ours.
        let is_ours = self.macros.contains_key(name) && !call.declares;
        let output = output.or_else(|| (!is_ours).then(|| expand::pass_through(arguments.all())));
        let fits = |output: &Output| output.text.len() < self.room && context.depth < MACRO_DEPTH;
        let Some(Output { text, copies }) = output.filter(fits) else { return self.found.unexpanded.push(outermost) };
        // Each expansion also holds a copy of the modules around it.
        self.room -= text.len().max(128 * context.modules.len().max(2)).min(self.room);
        let Ok(outline) = self.workspace.sources.outline_of_text(text, Outline::of) else {
            return self.found.unexpanded.push(outermost);
        };
        let inside = Context {
            outline,
            expansion: Some(Arc::new(Expansion { call: outermost, copies, caller: context.expansion.clone() })),
            built_if: declared.built_if(),
            marks_tests: definition.is_none() && ALL_TESTS.contains(&name),
            depth: context.depth + 1,
            ..Context::clone(context)
        };
        self.items(&outline.items, inside);
    }
}

impl Context<'_> {
    /// Where a byte of this context's text was written in the file, unless a macro's rule wrote it.
    pub fn in_file(&self, mut offset: u32) -> Option<u32> {
        for expansion in std::iter::successors(self.expansion.as_deref(), |expansion| expansion.caller.as_deref()) {
            let copies = &expansion.copies[..expansion.copies.partition_point(|[start, ..]| *start <= offset)];
            let [start, _, from] = copies.last().filter(|[start, length, _]| offset < start + length)?;
            offset = from + (offset - start);
        }
        Some(offset)
    }

    /// As `in_file`, with the macro's call standing for what its rule wrote.
    pub fn near(&self, offset: u32) -> u32 {
        self.in_file(offset).or_else(|| Some(self.expansion.as_ref()?.call.name.start)).unwrap_or(offset)
    }
}

impl<'a> Declared<'a> {
    pub fn name(&self) -> &'a str {
        self.context.outline.name(self.item)
    }

    /// Without the `r#` that lets a keyword be a name.
    pub fn plain_name(&self) -> &'a str {
        self.name().trim_start_matches("r#")
    }

    pub fn attributes(&self) -> Attributes<'a> {
        Attributes::read(self.context.outline, &self.item.attributes)
    }

    /// What must hold for the item to be built, once its file is.
    pub fn built_if(&self) -> Condition {
        self.context.built_if.clone().and(self.attributes().built_if())
    }

    /// A module's `#[path]` attributes, each with its condition.
    pub fn paths(&self) -> Vec<(String, Condition)> {
        let attributes = self.attributes();
        attributes.named("path").filter_map(|path| Some((attributes.string(path)?, path.applies_if.clone()))).collect()
    }

    /// The path in a call of `include!`.
    pub fn included(&self) -> Option<String> {
        let ItemKind::MacroCall(call) = &self.item.kind else { return None };
        string_value(self.context.outline.slice(&call.tokens)).filter(|_| self.name() == "include").map(Into::into)
    }
}
