//! What a name in a test stands for: types across their extensions, superclasses, and the tests' own functions.

use std::rc::Rc;

use super::SwiftProject;
use super::grammar::{Argument, name_of};
use super::outline::{Block, Outline};
use crate::lang::memo::Memo;
use crate::lang::parsed::{Located, Parsed};
use crate::syntax::Node;

/// The types that one type may inherit from.
const MAX_ANCESTORS: usize = 64;
/// How the name of a class from another package ends, if it descends from `XCTestCase`.
const TEST_CASE_ENDINGS: &[&str] = &["TestCase", "Tests", "Test", "TestBase", "TestSuite"];

pub type Source<'a> = Parsed<'a, Outline>;

/// A function, or the value of a constant, and the file that it is written in.
pub type Member<'a> = Located<'a, Outline>;

#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub source: Source<'a>,
    pub block: &'a Block,
}

#[derive(Default)]
pub struct Type<'a> {
    /// Its declaration first, if that is in the repository, then its extensions.
    pub parts: Vec<Part<'a>>,
    /// The parts of each superclass in turn.
    pub superclasses: Vec<Vec<Part<'a>>>,
    /// The extensions of its protocols, and of classes from outside the repository.
    mixins: Vec<Part<'a>>,
    pub is_test_case: bool,
}

/// The file that names a type, and the name.
type TypeName<'a> = (&'a str, Vec<String>);

pub struct Scope<'p, 'a> {
    project: &'p SwiftProject<'a>,
    types: Memo<TypeName<'a>, Rc<Type<'a>>>,
}

impl<'a> Source<'a> {
    pub fn parts(self) -> impl Iterator<Item = Part<'a>> {
        self.outline.blocks.iter().map(move |block| Part { source: self, block })
    }
}

impl<'a> Part<'a> {
    pub fn node(self) -> Node<'a> {
        self.source.node(self.block.node)
    }

    pub fn members(self, name: &str) -> impl Iterator<Item = Member<'a>> + use<'a> {
        self.block.members.get(name).into_iter().flatten().map(move |index| self.source.located(*index))
    }

    /// Whether what it inherits from first may be a class.
    fn may_have_superclass(self) -> bool {
        self.node().parts().any(|keyword| matches!(keyword.kind(), "class" | "typealias"))
    }
}

impl<'a> Type<'a> {
    pub fn declaration(&self) -> Option<Part<'a>> {
        self.parts.first().copied().filter(|part| !part.block.is_extension)
    }

    /// The members of this name in the nearest class that has any, passing over the first `skipped` classes.
    pub fn members(&self, name: &str, skipped: usize) -> Vec<Member<'a>> {
        let levels = [&self.parts].into_iter().chain(&self.superclasses).chain([&self.mixins]).skip(skipped);
        let mut found = levels.map(|parts| parts.iter().flat_map(|part| part.members(name)).collect::<Vec<_>>());
        found.find(|members| !members.is_empty()).unwrap_or_default()
    }

    /// The members of this name in it and in all that it inherits from, the nearest first.
    fn overloads(&self, name: &str) -> Vec<Member<'a>> {
        let parts = self.parts.iter().chain(self.superclasses.iter().flatten()).chain(&self.mixins);
        parts.flat_map(|part| part.members(name)).collect()
    }

    fn is_made_of(&self, block: &Block) -> bool {
        self.parts
            .iter()
            .chain(self.superclasses.iter().flatten())
            .chain(&self.mixins)
            .any(|part| std::ptr::eq(part.block, block))
    }
}

impl<'p, 'a> Scope<'p, 'a> {
    pub fn new(project: &'p SwiftProject<'a>) -> Self {
        Self { project, types: Memo::default() }
    }

    /// The type whose full name ends in `path`, as it is seen from a file.
    pub fn type_named(&self, from: Source<'a>, path: &[String]) -> Rc<Type<'a>> {
        self.types.get((&from.file.path, path.to_vec()), || Rc::new(self.with_ancestors(self.parts(from, path))))
    }

    fn parts(&self, from: Source<'a>, path: &[String]) -> Vec<Part<'a>> {
        let Some(name) = path.last() else { return vec![] };
        let module = |part: &Part<'a>| self.project.targets.module(part.source.path());
        let others = self.project.declaring(name, from).filter(|source| source.file.path != from.file.path);
        let parts: Vec<_> = [from]
            .into_iter()
            .chain(others)
            .flat_map(Source::parts)
            .filter(|part| part.block.path.ends_with(path))
            .collect();
        let declarations = parts.iter().filter(|part| !part.block.is_extension);
        let declaration = declarations.min_by_key(|part| part.block.path.len()).copied();
        let modules = [Some(self.project.targets.module(&from.file.path)), declaration.as_ref().map(module)];
        let extends = |part: &&Part<'a>| {
            part.block.is_extension
                && declaration.is_none_or(|declared| {
                    declared.block.path == part.block.path && modules.contains(&Some(module(part)))
                })
        };
        declaration.into_iter().chain(parts.iter().filter(extends).copied()).collect()
    }

    fn with_ancestors(&self, parts: Vec<Part<'a>>) -> Type<'a> {
        let mut found = Type { parts, ..Type::default() };
        let mut class = found.declaration();
        while let Some(subclass) = class.take().filter(|class| class.may_have_superclass())
            && let Some(name) = subclass.block.inherits.first()
            && found.superclasses.len() < MAX_ANCESTORS
        {
            let parts = self.parts(subclass.source, std::slice::from_ref(name));
            match parts.first().filter(|part| !part.block.is_extension && name != "XCTestCase") {
                Some(parent) if found.is_made_of(parent.block) || !parent.may_have_superclass() => {}
                Some(parent) => {
                    class = Some(*parent);
                    found.superclasses.push(parts);
                }
                None => found.is_test_case = TEST_CASE_ENDINGS.iter().any(|end| name.ends_with(end)),
            }
        }
        let mut waiting: Vec<_> = found.parts.iter().chain(found.superclasses.iter().flatten()).copied().collect();
        while let Some(part) = waiting.pop().filter(|_| found.mixins.len() < MAX_ANCESTORS) {
            let implied = part.block.inherits.iter().any(|name| name == "XCTestCase").then(|| "XCTest".to_owned());
            for name in part.block.inherits.iter().chain(&implied) {
                let fresh: Vec<_> = self
                    .parts(part.source, std::slice::from_ref(name))
                    .into_iter()
                    .filter(|part| !found.is_made_of(part.block))
                    .collect();
                waiting.extend(&fresh);
                found.mixins.extend(fresh);
            }
        }
        found
    }

    /// What `receiver.name`, or a bare `name`, may stand for at a node, in a test of the type `own`.
    pub fn members(&self, own: &Rc<Type<'a>>, at: Member<'a>, receiver: Option<&str>, name: &str) -> Vec<Member<'a>> {
        let block = at.source.outline.block_around(at.node);
        let written_in = || self.type_named(at.source, &block.path);
        let this = || if own.is_made_of(block) { own.clone() } else { written_in() };
        match receiver {
            Some("super") => written_in().members(name, 1),
            Some("self" | "Self") => this().overloads(name),
            Some(kind) if kind.starts_with(char::is_uppercase) => {
                self.type_named(at.source, &[kind.to_owned()]).overloads(name)
            }
            Some(_) => vec![],
            None => {
                let outer = (1..block.path.len()).rev().map(|length| self.type_named(at.source, &block.path[..length]));
                let mut members = [this()].into_iter().chain(outer).map(|kind| kind.overloads(name));
                members.find(|members| !members.is_empty()).unwrap_or_else(|| self.globals(at.source, name))
            }
        }
    }

    /// Those of the nearest file that has any.
    fn globals(&self, from: Source<'a>, name: &str) -> Vec<Member<'a>> {
        let sources = [from].into_iter().chain(self.project.declaring(name, from));
        let mut found =
            sources.map(|source| source.parts().take(1).flat_map(|file| file.members(name)).collect::<Vec<_>>());
        found.find(|members| !members.is_empty()).unwrap_or_default()
    }
}

pub struct Parameter<'t> {
    pub label: Option<&'t str>,
    pub name: &'t str,
    pub default: Option<Node<'t>>,
    pub is_closure: bool,
}

pub fn parameters(function: Node<'_>) -> Vec<Parameter<'_>> {
    let mut parameters: Vec<Parameter<'_>> = vec![];
    for part in function.children() {
        if let Some(name) = part.field("name").filter(|_| part.kind() == "parameter") {
            let label = Some(name_of(part.field("external_name").unwrap_or(name))).filter(|label| *label != "_");
            let is_closure = part.text().contains("->") && !part.text().contains("@autoclosure");
            parameters.push(Parameter { label, name: name_of(name), default: None, is_closure });
        } else if let Some(last) = parameters.last_mut().filter(|_| part.field_name() == "default_value") {
            last.default = Some(part);
        }
    }
    parameters
}

/// The first function whose labels fit these arguments, and the argument for each of its parameters.
pub fn overload<'a>(
    members: &[Member<'a>],
    arguments: &[Argument<'a>],
) -> Option<(Member<'a>, Vec<(&'a str, Node<'a>)>)> {
    let bound = |function: Node<'a>| {
        let (mut rest, mut pairs) = (arguments.iter().peekable(), vec![]);
        for parameter in parameters(function) {
            let is_trailing =
                |argument: &Argument<'a>| argument.label.is_none() && argument.value.kind() == "lambda_literal";
            let fits = |argument: &&Argument<'a>| match is_trailing(argument) {
                true => parameter.is_closure || parameter.default.is_none(),
                false => argument.label == parameter.label,
            };
            pairs.push((parameter.name, rest.next_if(fits).map(|argument| argument.value).or(parameter.default)?));
        }
        rest.next().is_none().then_some(pairs)
    };
    let functions =
        || members.iter().filter(|member| matches!(member.node.kind(), "function_declaration" | "init_declaration"));
    let is_variadic = |member: &&Member<'a>| {
        member.node.children().any(|part| part.kind() == "parameter" && part.text().ends_with("..."))
    };
    let fitting = functions().find_map(|member| Some((*member, bound(member.node)?)));
    fitting.or_else(|| functions().find(is_variadic).map(|member| (*member, vec![])))
}
