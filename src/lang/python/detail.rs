//! What a Python test's names mean to the assertion walker.

use std::rc::Rc;

use super::classes::Class;
use super::fixtures::Fixtures;
use super::lower::{function, lower};
use super::names::{Code, Names, Reach, Value as Meaning};
use super::nodes::Shapes;
use super::record::{CLASS_HOOKS, MODULE_HOOKS};
use super::vocabulary::VOCABULARY;
use crate::lang::checks::{self, Definition, Dialect, Reading, Source, Vocabulary, callee_and_arguments};
use crate::model::{Check, Claim, Detail, FilePath, Shape, Test, Value};
use crate::syntax::Node;

const TEARDOWN_HOOKS: [&str; 3] = ["tearDown", "asyncTearDown", "teardown_method"];

struct Python<'n, 'a> {
    names: &'n Names<'a>,
    class: Option<Rc<Class<'a>>>,
    fixtures: Rc<Fixtures<'a>>,
}

pub fn detail<'a>(names: &Names<'a>, test: &Test) -> Option<Detail> {
    let handle = test.function.as_ref()?;
    let home = names.project.open_path(&handle.file)?;
    let (body, module) = (home.at(home.outline.tree.node(handle.node)), names.project.open_path(&test.file)?);
    let mut python = Python { names, class: None, fixtures: names.module_fixtures(module) };
    for name in &test.suite_path {
        let sites = python.class.as_ref().map_or_else(|| names.global(module, name, Reach::Tests), |it| it.sites(name));
        python.class = names.of_sites(sites, Reach::Project).code().and_then(|class| names.class(class));
        if let Some(class) = &python.class {
            python.fixtures = names.class_fixtures(class, &python.fixtures);
        }
    }
    let fixtures = python.fixtures.closure(body.node.required_parameters().map(str::to_owned), &[]);
    let mut hooks = names.hooks(module, None, &MODULE_HOOKS);
    hooks.extend(
        python
            .class
            .iter()
            .flat_map(|class| names.hooks(module, Some(class), &[&CLASS_HOOKS[..], &TEARDOWN_HOOKS].concat())),
    );
    hooks.extend(fixtures.iter().map(|fixture| fixture.function));
    let discovery = &names.project.sources.options.discovery;
    let mut detail = checks::read(&python, discovery, source(body), hooks.into_iter().map(source).collect());
    detail.is_partial |= names.is_exhausted() || !home.outline.tree.errors().is_empty();
    Some(detail)
}

fn source(code: Code<'_>) -> Source<'_> {
    let is_function = code.node.kind() == "function_definition";
    Source { file: code.path.clone(), code: if is_function { function(code.node) } else { lower(code.node) } }
}

impl<'a> Python<'_, 'a> {
    /// The class of `self` at a node: the test's own, unless the node is in another.
    fn class_at(&self, at: Code<'a>) -> Option<Rc<Class<'a>>> {
        let own = self.class.clone().filter(|class| class.lineage.iter().any(|base| base.node.contains(at.node)));
        let enclosing = || at.node.ancestors().find_map(|outer| self.names.class(at.at(outer)));
        own.or_else(enclosing).or_else(|| self.class.clone())
    }

    /// A method, or an attribute of the class that no method sets.
    fn of_self(&self, at: Code<'a>, name: &str) -> Option<Meaning<'a>> {
        let class = self.class_at(at)?;
        let meaning = self.names.of_sites(class.sites(name), Reach::Tests);
        let is_set =
            |base: &Code<'a>| ["self", "cls"].iter().any(|it| base.node.text().contains(&format!("{it}.{name} =")));
        let is_constant = meaning.code().is_some_and(|code| code.node.kind() != "function_definition");
        (!is_constant || !class.lineage.iter().any(is_set)).then_some(meaning)
    }

    /// The one expression that a fixture returns or yields.
    fn fixture_value(&self, name: &str) -> Option<Code<'a>> {
        let function = self.fixtures.named(name).next()?.function;
        let mut results =
            function.node.own_nodes().filter(|it| it.is_named() && matches!(it.kind(), "return_statement" | "yield"));
        let value = results.next().filter(|_| results.next().is_none())?.child(0)?;
        self.names.resolve(function.at(value), Reach::Tests).code()
    }

    fn is_parameter(at: Node<'_>) -> bool {
        at.scope().required_parameters().any(|parameter| parameter == at.text())
    }

    fn definition(&self, meaning: Meaning<'a>) -> Option<Definition<'a>> {
        match meaning {
            Meaning::Code(code) if code.node.kind() == "class_definition" => None,
            Meaning::Code(code) if code.node.decorators().any(|it| it.last_name().ends_with("property")) => None,
            Meaning::Code(code) => Some(Definition::Helper(source(code))),
            Meaning::Export(file, name) => Some(Definition::project(&file.path, name)),
            Meaning::Module(stem) => Some(Definition::project(&self.names.project.modules.file(stem)?.path, "")),
            // Told apart from the methods of arrays and queries.
            Meaning::External(name) if name == "all" || name == "any" => {
                Some(Definition::Package(format!("builtins.{name}")))
            }
            Meaning::External(name) if name.contains('.') => Some(Definition::Package(name)),
            _ => None,
        }
    }
}

impl<'a> Dialect<'a> for Python<'_, 'a> {
    fn vocabulary(&self) -> &'static Vocabulary {
        &VOCABULARY
    }

    fn resolve(&self, file: &FilePath, at: Node<'a>, path: &[&str]) -> Option<Definition<'a>> {
        let at = self.names.project.open_path(file)?.at(at);
        let meaning = match path {
            ["self" | "cls", name] => self.of_self(at, name)?,
            ["self" | "cls", ..] => return None,
            // A fixture that hands over a function is a helper; any other value is the test's subject.
            [name] if Self::is_parameter(at.node) => Meaning::Code(
                self.fixture_value(name).filter(|it| matches!(it.node.kind(), "function_definition" | "lambda"))?,
            ),
            _ => {
                let outer = at.node.ancestors().zip(&path[1..]).take_while(|(outer, name)| outer.last_name() == **name);
                let whole = std::iter::once(at.node).chain(outer.map(|(outer, _)| outer)).nth(path.len() - 1)?;
                self.names.resolve(at.at(whole), Reach::for_name(path.last()?))
            }
        };
        self.definition(meaning)
    }

    fn method(&self, file: &FilePath, receiver: &Value, name: &str) -> Option<Source<'a>> {
        let module = self.names.project.open_path(file)?;
        let (maker, _) = callee_and_arguments(receiver);
        let Shape::Name(word) = maker.shape() else { return None };
        let sites = if word == "super" {
            let class = self.class.as_ref()?;
            class.sites_above(*class.sites(name).first()?, name)
        } else {
            let class = match self.fixture_value(word) {
                Some(value) => self.names.resolve(value.at(value.node.callee()), Reach::Tests),
                None => self.names.of_sites(self.names.global(module, word, Reach::Tests), Reach::Tests),
            };
            self.names.class(class.code()?)?.sites(name)
        };
        self.names.of_sites(sites, Reach::Tests).of_kind("function_definition").map(source)
    }

    fn read(&self, value: &Value) -> Option<Reading> {
        let Shape::Call(callee, arguments) = value.shape() else { return None };
        let (receiver, method) = (callee.receiver()?, callee.last_word()?);
        let claims = match (method, receiver.operands("thrown"), arguments.first()) {
            ("match", Some(_), Some(pattern)) => {
                let pattern =
                    pattern.as_text().map_or(pattern.clone(), |text| Value::new(Shape::Pattern(text.to_owned())));
                vec![Claim::new(
                    Value::new(Shape::Call(Value::name("str"), vec![receiver.field("value")])),
                    Check::Matches,
                    [pattern],
                )]
            }
            _ => mock_claims(receiver, method, arguments)?,
        };
        Some(Reading::of(claims))
    }
}

/// What a mock's assertion says of its count of calls and of their arguments.
fn mock_claims(mock: &Value, method: &str, arguments: &[Value]) -> Option<Vec<Claim>> {
    let method = method.strip_prefix("assert_")?;
    let kind = if method.contains("await") { "await" } else { "call" };
    let count = |check, times| {
        Claim::new(mock.field(format!("{kind}_args_list")).field("length"), check, [Value::number(times)])
    };
    let call = || Value::new(Shape::List(arguments.to_vec()));
    let calls = |check, expected| Claim::new(mock.field(format!("{kind}_args")), check, [expected]);
    Some(match method.replace("await", "call").as_str() {
        "called" => vec![count(Check::Above, 0.0)],
        "not_called" => vec![count(Check::Equal, 0.0)],
        "called_once" => vec![count(Check::Equal, 1.0)],
        "called_with" => vec![count(Check::Above, 0.0), calls(Check::Equal, call())],
        "called_once_with" => vec![count(Check::Equal, 1.0), calls(Check::Equal, call())],
        "any_call" => vec![count(Check::Above, 0.0), calls(Check::Contains, call())],
        "has_calls" => vec![count(Check::Above, 0.0), calls(Check::Includes, arguments.first()?.clone())],
        _ => return None,
    })
}
