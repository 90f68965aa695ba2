//! The namespaces, classes and functions that one file declares.

use rustc_hash::FxHashMap;

use super::grammar::{GRAMMAR, is_function, short_name};
use crate::syntax::{Node, Refusal, Tree};

pub struct Outline {
    pub tree: Tree,
    pub classes: Vec<Class>,
    /// Functions and constants outside classes, by their short name.
    pub globals: FxHashMap<String, u32>,
    /// In source order. The first stands for the code outside any namespace.
    namespaces: Vec<Namespace>,
    /// The paths in its `require` and `include` statements.
    pub loads: Vec<u32>,
    /// By block, Pest's calls that declare no test. Each test asks for them.
    pub set_up: elsa::sync::FrozenMap<u32, Vec<u32>>,
}

#[derive(Default)]
struct Namespace {
    start: u32,
    name: String,
    /// Classes and namespaces by their alias, in lower case.
    imports: FxHashMap<String, String>,
}

/// A class, trait, interface or enum.
#[derive(Default)]
pub struct Class {
    pub node: u32,
    /// Where the comments that belong to it may start.
    pub lead: u32,
    /// With its namespace, as are those of its parent and traits.
    pub name: String,
    pub parent: Option<String>,
    pub traits: Vec<String>,
    pub adaptations: Vec<Adaptation>,
    pub methods: Vec<Member>,
    /// The rank of each method in `methods`.
    pub method_names: FxHashMap<String, usize>,
    /// The values of constants, and of properties with their `$`.
    pub values: FxHashMap<String, u32>,
}

#[derive(Clone, Copy)]
pub struct Member {
    pub node: u32,
    /// Where the comments that belong to it may start.
    pub lead: u32,
}

/// A line in the braces after `use SomeTrait`.
pub struct Adaptation {
    /// The short name of the trait, where one is given.
    pub owner: Option<String>,
    pub method: String,
    pub alias: Option<String>,
    pub is_public: Option<bool>,
    /// The traits whose method of this name gives way.
    pub instead_of: Vec<String>,
}

impl AsRef<Tree> for Outline {
    fn as_ref(&self) -> &Tree {
        &self.tree
    }
}

impl Outline {
    pub fn of(text: String) -> Result<Self, Refusal> {
        let mut tree = Tree::parse(&GRAMMAR, text)?;
        // The grammar lacks PHP 8.5's cast.
        if !tree.errors().is_empty() && tree.text().contains("(void)") {
            tree = Tree::parse_stand_in(&GRAMMAR, &tree.text().replace("(void)", "(bool)"), tree.text().to_owned())?;
        }
        let (mut classes, mut globals, mut namespaces) = (vec![], FxHashMap::default(), vec![Namespace::default()]);
        let mut lead = 0;
        let holds_declarations = |node: Node<'_>| {
            !is_function(node) && !node.kind().ends_with("declaration") && node.kind() != "expression_statement"
        };
        for node in tree.root().descendants_where(holds_declarations) {
            let name = || node.field("name").map_or("", Node::text).to_owned();
            let namespace = namespaces.last_mut().expect("the first is never taken out");
            match node.kind() {
                "namespace_definition" => {
                    namespaces.push(Namespace { start: node.start(), name: name(), ..Namespace::default() });
                }
                "namespace_use_declaration" => namespace.import(node),
                "class_declaration" | "trait_declaration" | "interface_declaration" | "enum_declaration" => {
                    classes.push(Class::of(node, lead, namespace));
                }
                "function_definition" => drop(globals.insert(name(), node.index())),
                "const_declaration" => globals.extend(values(node)),
                _ => {}
            }
            lead = if holds_declarations(node) { node.start() } else { node.end() };
        }
        let statements = tree.root().children().filter_map(|statement| statement.child(0));
        let loads = statements.filter(|node| node.kind().starts_with("require") || node.kind().starts_with("include"));
        let loads = loads.filter_map(|load| Some(load.child(0)?.index())).collect();
        Ok(Self { loads, set_up: Default::default(), tree, classes, globals, namespaces })
    }

    /// The full name of the class that `name` stands for at a byte of the file.
    pub fn qualify(&self, name: &str, at: u32) -> String {
        self.namespaces[self.namespaces.partition_point(|namespace| namespace.start <= at) - 1].qualify(name)
    }

    /// The class that a node lies in.
    pub fn class_around(&self, node: Node<'_>) -> Option<&Class> {
        let before = &self.classes[..self.classes.partition_point(|class| class.node <= node.index())];
        before.last().filter(|class| self.tree.node(class.node).contains(node))
    }
}

impl Namespace {
    fn import(&mut self, declaration: Node<'_>) {
        let group = declaration.field("body");
        let prefix =
            declaration.child_of_kind("namespace_name").map_or(String::new(), |name| format!("{}\\", name.text()));
        let is_class = |clause: &Node<'_>| clause.field("type").or(declaration.field("type")).is_none();
        for clause in group.unwrap_or(declaration).children().filter(is_class) {
            let Some(name) = clause.child(0).map(|name| name.text().trim_start_matches('\\')) else { continue };
            let alias = clause.field("alias").map_or(short_name(name), Node::text);
            self.imports.insert(alias.to_ascii_lowercase(), format!("{}{name}", prefix.trim_start_matches('\\')));
        }
    }

    fn qualify(&self, name: &str) -> String {
        if let Some(full) = name.strip_prefix('\\') {
            return full.to_owned();
        }
        let (first, rest) = name.split_at(name.find('\\').unwrap_or(name.len()));
        match self.imports.get(&first.to_ascii_lowercase()) {
            Some(imported) => format!("{imported}{rest}"),
            None => self.within(name.strip_prefix("namespace\\").unwrap_or(name)),
        }
    }

    fn within(&self, name: &str) -> String {
        if self.name.is_empty() { name.to_owned() } else { format!("{}\\{name}", self.name) }
    }
}

impl Class {
    fn of(node: Node<'_>, lead: u32, namespace: &Namespace) -> Self {
        let qualified = |name: Node<'_>| namespace.qualify(name.text());
        let mut class = Self {
            node: node.index(),
            lead,
            name: namespace.within(node.field("name").map_or("", Node::text)),
            parent: node.child_of_kind("base_clause").and_then(|base| base.child(0)).map(qualified),
            ..Self::default()
        };
        let Some(body) = node.field("body") else { return class };
        let mut lead = body.start();
        for member in body.children() {
            match (member.kind(), member.field("name")) {
                ("method_declaration", Some(name)) => {
                    class.method_names.insert(name.text().to_owned(), class.methods.len());
                    class.methods.push(Member { node: member.index(), lead });
                }
                ("use_declaration", _) => {
                    class.traits.extend(member.children().filter(|name| name.kind() != "use_list").map(qualified));
                    let lines = member.child_of_kind("use_list").into_iter().flat_map(Node::children);
                    class.adaptations.extend(lines.filter_map(|line| Adaptation::of(line, namespace)));
                }
                _ => class.values.extend(values(member)),
            }
            lead = member.end();
        }
        class
    }

    pub fn short_name(&self) -> &str {
        short_name(&self.name)
    }
}

impl Adaptation {
    fn of(line: Node<'_>, namespace: &Namespace) -> Option<Self> {
        let short = |name: Node<'_>| short_name(&namespace.qualify(name.text())).to_owned();
        let subject = line.child(0)?;
        let names = || line.children().skip(1).filter(|part| part.kind() != "visibility_modifier");
        let is_alias = line.kind() == "use_as_clause";
        Some(Self {
            owner: subject.child(0).map(short),
            method: subject.child(1).unwrap_or(subject).text().to_owned(),
            alias: names().next().filter(|_| is_alias).map(|alias| alias.text().to_owned()),
            is_public: line.child_of_kind("visibility_modifier").map(|modifier| modifier.text() == "public"),
            instead_of: names().filter(|_| !is_alias).map(short).collect(),
        })
    }
}

/// The names that a declaration of constants or properties gives a value.
fn values(declaration: Node<'_>) -> impl Iterator<Item = (String, u32)> {
    let elements = declaration.children().filter(|element| element.kind().ends_with("_element"));
    elements.filter_map(|element| Some((element.child(0)?.text().to_owned(), element.child(1)?.index())))
}
