//! What a test checks: its names resolved for the assertion walker.

use super::PhpProject;
use super::classes::{Script, is_test_side};
use super::grammar::Call;
use super::lower::{Lowering, THIS};
use super::metadata::Metadata;
use super::pest::Chain;
use super::phpunit::{SET_UP, TEAR_DOWN};
use super::scope::{Function, Scope};
use super::vocabulary::{self, VOCABULARY};
use crate::lang::checks::{self, Definition, Dialect, Reading, Source, Vocabulary};
use crate::model::{Detail, FilePath, Origin, Shape, Test, Value};
use crate::syntax::Node;

impl<'a> PhpProject<'a> {
    pub(super) fn read(&self, test: &Test) -> Option<Detail> {
        let script = self.classes.script(&test.declaration.file).ok()?;
        let (node, file) = (script.node(test.declaration.node), script.file.path.clone());
        let (scope, code, hooks) = match Chain::of(node) {
            Some(chain) => {
                let scope = self.pest_scope(script, &self.pest_settings(script, &test.file));
                let blocks = node.ancestors().filter(|outer| matches!(outer.kind(), "compound_statement" | "program"));
                let hooks = blocks
                    .flat_map(|block| Chain::set_up_in(script, block))
                    .filter(|chain| matches!(chain.first.name, "beforeEach" | "afterEach"));
                let hooks: Vec<_> = hooks.filter_map(|hook| Some(script.at(hook.closure()?))).collect();
                (scope, Lowering(script).pest_test(&chain), hooks)
            }
            None => {
                let home = self.classes.script(&test.file).unwrap_or(script);
                let class = home
                    .classes()
                    .find(|class| test.suite_path.last().is_some_and(|name| name == class.declared.short_name()));
                let scope = self.scope(home, self.classes.lineage(class.or(script.class_around(node))));
                let hooks = SET_UP
                    .iter()
                    .chain(TEAR_DOWN)
                    .filter_map(|name| scope.lineage.method(name))
                    .map(Function::from)
                    .collect();
                let lead =
                    scope.lineage.method(node.field("name")?.text()).map_or(node.start(), |method| method.member.lead);
                let metadata = Metadata::of(script, node, lead, self.packages.majors(&test.file), Origin::Test);
                (scope, Lowering(script).method(node, metadata.expected_exception), hooks)
            }
        };
        let hooks = hooks.into_iter().map(lowered).collect();
        Some(checks::read(&scope, &self.classes.sources.options.discovery, Source { file, code }, hooks))
    }
}

fn lowered(function: Function<'_>) -> Source<'_> {
    Source { file: function.path().clone(), code: Lowering(function.source).lower(function.node) }
}

impl<'a> Scope<'_, 'a> {
    /// A class of the code under test, by the name that is written at a node.
    fn under_test(&self, script: Script<'a>, at: Node<'a>) -> Option<Definition<'a>> {
        let name = script.outline.qualify(at.text(), at.start());
        let class = self.classes.find(&name, script, |_| true).filter(|class| !is_test_side(class.script.path()))?;
        Some(Definition::project(&class.script.file.path, class.declared.short_name()))
    }
}

impl<'a> Dialect<'a> for Scope<'_, 'a> {
    fn vocabulary(&self) -> &'static Vocabulary {
        &VOCABULARY
    }

    fn resolve(&self, file: &FilePath, at: Node<'a>, path: &[&str]) -> Option<Definition<'a>> {
        let script = self.classes.script(file).ok()?;
        // A project's own copy of one of PHPUnit's assertions means the same.
        if VOCABULARY.assertions.find(&Value::name(*path.last()?)).is_some() {
            return None;
        }
        let helper = match *path {
            [name] if name.starts_with('$') => None,
            [name] => {
                return self
                    .global(script, name)
                    .map(lowered)
                    .map(Definition::Helper)
                    .or_else(|| self.under_test(script, at));
            }
            [receiver, name] => {
                let receiver = if receiver == THIS { THIS } else { at.text() };
                match at.parent()? {
                    outer if outer.kind() == "class_constant_access_expression" => {
                        self.value(script, at, receiver, name)
                    }
                    outer if outer.kind().contains("access") => None,
                    outer if Call::of(outer).is_some() || Chain::of(at).is_some() => {
                        self.method(script, at, receiver, name).map(Function::from)
                    }
                    _ => None,
                }
            }
            _ => None,
        };
        helper.map(lowered).map(Definition::Helper)
    }

    /// A method of an object of one of the tests' own classes, such as a page object.
    fn method(&self, file: &FilePath, receiver: &Value, name: &str) -> Option<Source<'a>> {
        let Shape::Call(class, _) = receiver.shape() else { return None };
        let (Shape::Name(class), script) = (class.shape(), self.classes.script(file).ok()?) else { return None };
        let at = script.outline.tree.last_statement()?;
        let class = self.class(script, class, at)?;
        // Those of a fake are the code under test's to call.
        let method =
            self.classes.lineage([class]).method(name).filter(|method| method.node().text().contains("assert"))?;
        Some(lowered(method.into()))
    }

    fn read(&self, value: &Value) -> Option<Reading> {
        vocabulary::read(value)
    }
}
