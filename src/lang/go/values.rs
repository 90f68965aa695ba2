//! What an expression stands for: the declaration of a name, the function that a call runs, a value's type.

use std::rc::Rc;

use super::grammar::element_type;
use super::outline::{
    Names, arguments, is_function, items, parameters, receiver_type, selection, statements, type_name,
};
use super::packages::{Binder, Packages, Source, is_test_file};
use crate::model::Place;
use crate::syntax::Node;
use crate::{limits, paths};

/// The types through which a test reports, behind a pointer and as interfaces.
const TESTING_STRUCTS: [&str; 5] = ["T", "B", "F", "C", "CollectT"];
const TESTING_INTERFACES: [&str; 5] = ["TB", "TestingT", "TestingTB", "testingT", "testingTB"];
/// The fields in which fixtures keep theirs.
const TESTING_FIELDS: [&str; 4] = ["t", "T", "tb", "TB"];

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
    fn binders(&self, is_wide: bool) -> Vec<Self> {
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

    fn top_level(&self, name: &str, is_method: bool, is_wide: bool) -> Vec<Self> {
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

    /// For a written type or the binder of one: where its struct is declared, and the list of fields.
    fn struct_fields(&self) -> Option<(Self, Node<'a>)> {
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

    fn method_binders(&self) -> impl Iterator<Item = Self> {
        let types = self.with_embedded().into_iter().filter_map(|written| written.declared_type());
        types.flat_map(|binder| binder.top_level(binder.node.text(), true, false))
    }

    fn parent(self) -> Option<Self> {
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
