//! Decorators and `pytestmark`, followed through aliases and the project's own decorators.

use super::names::{Code, Names, Reach, Value};
use super::nodes::Shapes;
use crate::model::{Condition, is_among};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Skip,
    SkipIf,
    SkipUnless,
    /// Skips under a condition that only the library can work out.
    SkipsSometimes,
    Xfail,
    Parametrize,
    /// Makes a test of each row of its first argument, with the row's name after an underscore.
    Expand,
    /// The same for a test of each argument.
    ExpandArguments,
    UseFixtures,
    Timeout,
    Retries,
    Fixture,
    /// Leaves something that is not collected as a function.
    NoTest,
    IsTest,
    /// Gives a class a constructor.
    Constructor,
    Id,
    /// Any other of pytest's marks.
    Tag,
    /// Its arguments are tags.
    Tags,
    /// One of the project's functions that runs around the test.
    Wrapper,
    Plain,
}

const MARK: &str = "pytest.mark.";

/// Dotted names, separated by spaces.
const DECORATORS: &[(&str, Kind)] = &[
    ("pytest.mark.skip unittest.skip unittest.case.skip", Kind::Skip),
    ("pytest.mark.skipif unittest.skipIf unittest.case.skipIf", Kind::SkipIf),
    ("unittest.skipUnless unittest.case.skipUnless", Kind::SkipUnless),
    (
        "django.test.skipIfDBFeature django.test.skipUnlessDBFeature django.test.skipUnlessAnyDBFeature",
        Kind::SkipsSometimes,
    ),
    ("pytest.mark.xfail unittest.expectedFailure unittest.case.expectedFailure", Kind::Xfail),
    ("pytest.mark.parametrize", Kind::Parametrize),
    ("parameterized.parameterized.expand ddt.idata", Kind::Expand),
    ("ddt.data absl.testing.parameterized.named_parameters", Kind::ExpandArguments),
    ("pytest.mark.usefixtures", Kind::UseFixtures),
    ("pytest.mark.timeout", Kind::Timeout),
    ("pytest.mark.flaky flaky.flaky", Kind::Retries),
    ("pytest.fixture pytest.yield_fixture pytest_asyncio.fixture pytest_cases.fixture", Kind::Fixture),
    ("property functools.cached_property nose.tools.nottest click.command click.group", Kind::NoTest),
    ("nose.tools.istest", Kind::IsTest),
    ("dataclasses.dataclass attr.s attr.define attrs.define attrs.frozen", Kind::Constructor),
    ("tiden.id tiden.pytest.tiden.id", Kind::Id),
    ("django.test.tag", Kind::Tags),
    ("pytest.mark.filterwarnings", Kind::Plain),
];

#[derive(Clone)]
pub struct Mark<'a> {
    pub kind: Kind,
    /// The name under which pytest knows it, if it is one of pytest's marks.
    pub name: Option<String>,
    /// The call that holds its arguments; for a wrapper, the function.
    pub code: Code<'a>,
    /// Where it is applied.
    pub site: Code<'a>,
    pub when: Condition,
    /// The call of the project's function that made it, whose arguments its own may depend on.
    pub made_by: Option<Code<'a>>,
}

impl<'a> Mark<'a> {
    fn at(site: Code<'a>) -> Self {
        Self { kind: Kind::Plain, name: None, code: site, site, when: Condition::constant(true), made_by: None }
    }

    fn only_if(&self, condition: Condition) -> Self {
        Self { when: self.when.clone().and(condition), ..self.clone() }
    }

    pub fn argument(&self, position: usize, name: &str) -> Option<Code<'a>> {
        self.code.node.argument(position, name).map(|argument| self.code.at(argument))
    }

    pub fn positional(&self) -> impl Iterator<Item = Code<'a>> {
        self.code.node.positional().map(|argument| self.code.at(argument))
    }
}

pub fn has(marks: &[Mark<'_>], kind: Kind) -> bool {
    marks.iter().any(|mark| mark.kind == kind)
}

impl<'a> Names<'a> {
    /// The marks of a function, class or module, outermost first.
    pub fn marks(&self, owner: Code<'a>) -> Vec<Mark<'a>> {
        let mut marks = vec![];
        for decorator in owner.node.decorators().filter(|_| owner.node.kind() != "module") {
            self.add_marks(owner.at(decorator), &Mark::at(owner.at(decorator)), &mut marks);
        }
        let sites = match owner.node.kind() {
            "module" => self.global(owner, "pytestmark", Reach::Tests),
            "class_definition" => super::names::live_sites(owner, "pytestmark", None),
            _ => vec![],
        };
        for site in sites {
            self.add_listed(&[site], &Mark::at(site), &mut marks);
        }
        marks
    }

    /// The marks that an expression gives: one, or a list of them.
    pub fn marks_in(&self, expression: Code<'a>) -> Vec<Mark<'a>> {
        let (items, mut marks) = (self.items(expression), vec![]);
        for item in items.known.into_iter().chain(items.computed) {
            let chosen = item.node.ancestors().next().filter(|parent| parent.kind() == "conditional_expression");
            let when = chosen.and_then(|parent| self.branch(item.at(parent), item.node));
            self.add_marks(item, &Mark::at(item).only_if(Condition::all(when)), &mut marks);
        }
        marks
    }

    fn add_listed(&self, sites: &[Code<'a>], draft: &Mark<'a>, marks: &mut Vec<Mark<'a>>) {
        for site in sites {
            let items = self.items_at(&[*site]);
            for item in items.known.into_iter().chain(items.computed) {
                let when =
                    if item.node.block() == site.node.block() { self.runs_if(item) } else { self.runs_if(*site) };
                self.add_marks(item, &draft.only_if(when), marks);
            }
        }
    }

    fn add_marks(&self, expression: Code<'a>, draft: &Mark<'a>, marks: &mut Vec<Mark<'a>>) {
        self.follow(expression, || {
            match self.value(expression) {
                Value::External(name) => marks.extend(named(&name, draft)),
                Value::Several(sites) => self.add_listed(&sites, draft, marks),
                Value::Code(code) => self.add_written_marks(code, draft, marks)?,
                _ => {}
            }
            Some(())
        });
    }

    fn add_written_marks(&self, code: Code<'a>, draft: &Mark<'a>, marks: &mut Vec<Mark<'a>>) -> Option<()> {
        let node = code.node;
        match node.kind() {
            // Of `skipif(condition)(test)`, the inner call holds the arguments.
            "call" => {
                let callee = node.callee();
                let callee = callee.field("object").filter(|_| callee.last_name() == "with_args").unwrap_or(callee);
                self.add_marks(code.at(callee), &Mark { code, ..draft.clone() }, marks);
            }
            "conditional_expression" => {
                for side in [node.child(0)?, node.child(2)?] {
                    self.add_marks(code.at(side), &draft.only_if(self.branch(code, side)?), marks);
                }
            }
            "function_definition" => {
                let made_by = draft.made_by.or(draft.code.node.arguments().next().map(|_| draft.code));
                marks.push(Mark { kind: Kind::Wrapper, code, made_by, ..draft.clone() });
                for result in node.own_nodes().filter(|own| own.kind() == "return_statement") {
                    let Some(value) = result.child(0).map(|value| code.at(value)) else { continue };
                    let draft = Mark { code: value, made_by, ..draft.only_if(self.returns_if(code.at(result))) };
                    self.add_marks(value, &draft, marks);
                }
            }
            _ => {}
        }
        Some(())
    }
}

fn named<'a>(dotted: &str, draft: &Mark<'a>) -> Option<Mark<'a>> {
    let name = dotted.strip_prefix(MARK);
    let known = DECORATORS.iter().find(|(names, _)| is_among(names, dotted));
    let kind = known.map(|known| known.1).or(name.map(|_| Kind::Tag))?;
    Some(Mark { kind, name: name.map(str::to_owned), ..draft.clone() })
}
