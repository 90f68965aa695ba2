//! What an expression stands for: the declaration of a name, its value, and the function that a call runs.

use std::rc::Rc;

use super::grammar::element_type;
use super::nodes::{arguments, is_function, items, parameters, selection, statements};
use super::outline::Names;
use super::packages::{Binder, Packages, Source, is_test_file};
use crate::model::Place;
use crate::syntax::Node;
use crate::{limits, paths};

/// A node, with what is known of the parameters and loop variables around it.
#[derive(Clone)]
pub struct Expr<'a> {
    pub packages: &'a dyn Lookup,
    pub source: Source<'a>,
    pub node: Node<'a>,
    bound: Option<Rc<Binding<'a>>>,
}

struct Binding<'a> {
    binder: Node<'a>,
    value: Expr<'a>,
    outer: Option<Rc<Binding<'a>>>,
}

/// `Packages`, without the lifetime that would tie every expression to the snapshot's.
pub trait Lookup {
    /// The declarations of a name, or the methods of the type of that name.
    fn find(&self, folder: &str, among: Among, name: &str, is_method: bool) -> &[Binder<'_>];
    fn folder(&self, import: &str) -> Option<&str>;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Among {
    Tests,
    Support,
}

impl Lookup for Packages<'_> {
    fn find(&self, folder: &str, among: Among, name: &str, is_method: bool) -> &[Binder<'_>] {
        let names = if among == Among::Tests { self.test_names(folder) } else { self.support_names(folder) };
        names.and_then(|names| table(names, is_method).get(name)).map_or(&[], Vec::as_slice)
    }

    fn folder(&self, import: &str) -> Option<&str> {
        self.folder_of(import)
    }
}

fn table<T>(names: &Names<T>, is_method: bool) -> &rustc_hash::FxHashMap<String, Vec<T>> {
    if is_method { &names.methods } else { &names.binders }
}

impl<'a> Expr<'a> {
    pub fn new(packages: &'a dyn Lookup, source: Source<'a>, node: Node<'a>) -> Self {
        Self { packages, source, node, bound: None }
    }

    /// Another node of the same file.
    pub fn at(&self, node: Node<'a>) -> Self {
        Self { node, ..self.clone() }
    }

    pub fn field(&self, name: &str) -> Option<Self> {
        Some(self.at(self.node.field(name)?))
    }

    pub fn place(&self) -> Place {
        self.node.place(self.source.path())
    }

    pub fn binding(self, binder: Node<'a>, value: Self) -> Self {
        Self { bound: Some(Rc::new(Binding { binder, value, outer: self.bound })), ..self }
    }

    /// This function as `call` runs it.
    pub fn called_by(self, call: &Self) -> Self {
        let pairs = parameters(self.node).zip(arguments(call.node)).filter_map(|(name, value)| Some((name?, value)));
        pairs.fold(self, |function, (name, value)| {
            let is_variadic = name.parent().is_some_and(|parent| parent.kind() == "variadic_parameter_declaration");
            if is_variadic { function } else { function.binding(name, call.at(value)) }
        })
    }

    /// The import path that this identifier stands for.
    pub fn import(&self) -> Option<&'a str> {
        let outline = self.source.outline;
        outline.imported(self.node.text()).filter(|_| outline.local(self.node).is_none())
    }

    /// The identifier that declares this name, in its function or in the package's test code.
    pub fn binder(&self) -> Option<Self> {
        self.binders(false).into_iter().next()
    }

    /// As `binder`, with one for each build constraint. Support files are read only if `is_wide`.
    pub fn binders(&self, is_wide: bool) -> Vec<Self> {
        match self.node.kind() {
            "identifier" | "type_identifier" => match self.source.outline.local(self.node) {
                Some(local) => vec![self.at(local)],
                None => self.top_level(self.node.text(), false, is_wide),
            },
            "selector_expression" | "qualified_type" if is_wide => {
                let import = self.node.child(0).and_then(|package| self.at(package).import());
                let Some((folder, name)) = import.and_then(|path| self.packages.folder(path)).zip(self.node.child(1))
                else {
                    return vec![];
                };
                self.wrap(self.packages.find(folder, Among::Support, name.text(), false).iter())
            }
            _ => vec![],
        }
    }

    pub fn top_level(&self, name: &str, is_method: bool, is_wide: bool) -> Vec<Self> {
        let Source { file, outline } = self.source;
        let own = table(&outline.names, is_method).get(name).into_iter().flatten();
        let mut found: Vec<_> =
            own.map(|index| Self::new(self.packages, self.source, outline.tree.node(*index))).collect();
        let is_test = is_test_file(&file.path);
        for (among, is_read) in [(Among::Tests, is_test), (Among::Support, is_wide || !is_test)] {
            // Methods may be spread over files; any other name is declared once.
            if is_read && (found.is_empty() || (is_method && among == Among::Tests) || (is_method && !is_test)) {
                let all = self.packages.find(paths::parent(&file.path), among, name, is_method).iter();
                found.extend(self.wrap(
                    all.filter(|other| other.source.outline.package == outline.package && *other.path() != file.path),
                ));
            }
        }
        found
    }

    fn wrap(&self, binders: impl Iterator<Item = &'a Binder<'a>>) -> Vec<Self> {
        binders.map(|binder| Self::new(self.packages, binder.source, binder.node)).collect()
    }

    /// The declaration that this binder is a name of, and which of its names it is.
    pub fn declaration(&self) -> Option<(Node<'a>, usize)> {
        let parent = self.node.parent()?;
        if parent.kind() == "expression_list" {
            return Some((parent.parent()?, parent.children().position(|name| name == self.node)?));
        }
        Some((parent, parent.fields("name").position(|name| name == self.node).unwrap_or(0)))
    }

    /// What this binder is first given: an argument, its own value, or the call that gives it among others.
    pub fn initial_value(&self) -> Option<Self> {
        let mut bindings = std::iter::successors(self.bound.as_deref(), |binding| binding.outer.as_deref());
        if let Some(binding) = bindings.find(|binding| binding.binder == self.node) {
            return Some(binding.value.clone());
        }
        let (declaration, position) = self.declaration()?;
        let values = match declaration.kind() {
            "short_var_declaration" | "assignment_statement" => declaration.field("right"),
            "var_spec" | "const_spec" => declaration.field("value"),
            "function_declaration" => return Some(self.at(declaration)),
            _ => None,
        };
        Some(self.at(items(values).nth(position).or_else(|| items(values).next())?))
    }

    pub fn is_reassigned(&self) -> bool {
        !self.source.outline.assignments(self.node).is_empty()
    }

    /// Follows names and the fields of literals for as long as they have one known value.
    pub fn resolved(&self) -> Self {
        self.resolved_within(limits::HELPER_DEPTH)
    }

    fn resolved_within(&self, steps: usize) -> Self {
        let Some(steps) = steps.checked_sub(1) else { return self.clone() };
        let next = match selection(self.node) {
            Some((operand, name)) => self.at(operand).resolved_within(steps / 2).member(name),
            None => self.binder().filter(|binder| !binder.is_reassigned()).and_then(|binder| binder.initial_value()),
        };
        next.map_or_else(|| self.clone(), |next| next.resolved_within(steps))
    }

    /// The `{…}` of `T{…}`, `&T{…}` or a row.
    pub fn literal(&self) -> Option<Node<'a>> {
        match self.node.kind() {
            "literal_value" => Some(self.node),
            "composite_literal" => self.node.field("body"),
            "unary_expression" => self.field("operand")?.literal(),
            _ => None,
        }
    }

    /// What this struct literal gives a field, by key or by position.
    pub fn member(&self, name: &str) -> Option<Self> {
        let literal = self.literal()?;
        if literal.child(0)?.kind() == "keyed_element" {
            let keyed = literal.children().find(|pair| pair.field("key").is_some_and(|key| key.text() == name))?;
            return self.at(keyed).field("value");
        }
        let written = literal.parent()?.field("type").or_else(|| element_type(literal))?;
        let fields = self.at(written).struct_fields()?.1;
        let position = fields.children().flat_map(|field| field.fields("name")).position(|own| own.text() == name)?;
        Some(self.at(literal.child(position)?))
    }

    pub fn parent(self) -> Option<Self> {
        Some(self.at(self.node.parent()?))
    }

    /// The functions of test code that this value may be: one for each build constraint.
    pub fn functions(&self, is_wide: bool) -> Vec<Self> {
        let value = self.resolved();
        if is_function(value.node) && value.source.outline.constraint.is_none() || value.node.kind() == "func_literal" {
            return vec![value];
        }
        let named = if is_function(value.node) { self } else { &value };
        let binders = match (selection(named.node), named.node.kind()) {
            (Some((operand, name)), _) if named.at(operand).import().is_none() => {
                let written = named.at(operand).written_type();
                written.and_then(|ty| ty.method_binders().find(|own| own.node.text() == name)).into_iter().collect()
            }
            (_, "index_expression" | "type_instantiation_expression" | "generic_type") => {
                named.node.child(0).map(|generic| named.at(generic).binders(is_wide)).unwrap_or_default()
            }
            _ => named.binders(is_wide),
        };
        let found: Vec<_> = binders.into_iter().filter_map(Self::parent).filter(|own| is_function(own.node)).collect();
        if found.is_empty() && is_function(value.node) { vec![value] } else { found }
    }

    /// The functions of test code that this call may run, with their parameters bound.
    pub fn callees(&self) -> Vec<Self> {
        // The grammar takes `f[T](x)` for a conversion.
        let Some(function) = self.field("function").or_else(|| self.field("type")) else { return vec![] };
        function.functions(self.passes_testing()).into_iter().map(|callee| callee.called_by(self)).collect()
    }

    /// What the function that this call runs returns at its end.
    pub fn returned(&self) -> Option<Self> {
        let callee = self.callees().into_iter().next()?;
        let last = statements(callee.node.field("body")?).last().filter(|last| last.kind() == "return_statement")?;
        Some(callee.at(items(last.child(0)).next()?))
    }
}
