//! A collected function as a test, with all that its classes, module and configuration pass down.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use super::classes::Class;
use super::fixtures::Fixtures;
use super::flow::{Stops, of_hooks, top_level};
use super::guards::for_marks;
use super::marks::{Kind, Mark};
use super::members::Member;
use super::names::{Code, Names};
use super::nodes::Shapes;
use super::tables::Parameters;
use crate::lang::memo::Memo;

use crate::lang::explicit_ids;
use crate::limits;
use crate::model::{Body, Condition, Guard, Origin, Setting, Suite, Test};
use crate::syntax::Node;

pub const MODULE_HOOKS: [&str; 3] = ["setUpModule", "setup_module", "setup_function"];
pub const CLASS_HOOKS: [&str; 5] = ["setUpClass", "setup_class", "setUp", "asyncSetUp", "setup_method"];
/// Hooks of a plugin that are handed each test.
const PLUGIN_HOOKS: [&str; 3] = ["pytest_collection_modifyitems", "pytest_runtest_setup", "pytest_runtest_call"];

/// A module or class, with what it and those around it pass down.
#[derive(Clone)]
pub struct Group<'n, 'a> {
    pub class: Option<Rc<Class<'a>>>,
    pub is_test_case: bool,
    path: Vec<String>,
    /// The statement of the test file that declares it or brings it in.
    anchor: Node<'a>,
    marks: Vec<(Mark<'a>, Origin)>,
    guards: Vec<Guard>,
    /// How many of `guards` come from further out.
    outer_guards: usize,
    declared_if: Condition,
    fixtures: Rc<Fixtures<'a>>,
    stops: Rc<RefCell<Stops<'n, 'a>>>,
}

pub struct Recorder<'n, 'a> {
    names: &'n Names<'a>,
    module: Code<'a>,
    runner: Arc<str>,
    plugin_guards: Vec<Guard>,
    bodies: Memo<Code<'a>, (Body, Vec<String>)>,
    tables: Memo<Code<'a>, Option<Rc<Parameters<'a>>>>,
}

impl<'n, 'a> Recorder<'n, 'a> {
    pub fn new(names: &'n Names<'a>, module: Code<'a>, runner: &str) -> Self {
        let hooks = names.plugins(module.path).into_iter().flat_map(|plugin| names.hooks(plugin, None, &PLUGIN_HOOKS));
        let plugin_guards = of_hooks(&mut names.stops(None), hooks, Origin::Config);
        Self { names, module, runner: runner.into(), plugin_guards, bodies: Memo::default(), tables: Memo::default() }
    }

    pub fn module_group(&self) -> Group<'n, 'a> {
        let (names, module) = (self.names, self.module);
        let marks = names.marks(module);
        let mut stops = names.stops(None);
        let mut guards =
            of_hooks(&mut stops, names.plugins(module.path).into_iter().flat_map(top_level), Origin::Config);
        guards.extend(names.guards_of(&marks, Origin::File));
        guards.extend(of_hooks(
            &mut stops,
            top_level(module).chain(names.hooks(module, None, &MODULE_HOOKS[..2])),
            Origin::File,
        ));
        Group {
            class: None,
            is_test_case: false,
            path: vec![],
            anchor: module.node,
            marks: marks.into_iter().map(|mark| (mark, Origin::File)).collect(),
            guards,
            outer_guards: 0,
            declared_if: names.project.collected_if(module.path),
            fixtures: names.module_fixtures(module),
            stops: Rc::new(stops.into()),
        }
    }

    pub fn class_group(
        &self,
        member: &Member<'a>,
        class: &Rc<Class<'a>>,
        is_test_case: bool,
        outer: &Group<'n, 'a>,
    ) -> Group<'n, 'a> {
        let names = self.names;
        let marks: Vec<_> = class.lineage.iter().rev().flat_map(|base| names.marks(*base)).collect();
        let mut group = Group {
            class: Some(class.clone()),
            is_test_case,
            anchor: self.anchor(member, outer),
            outer_guards: outer.guards.len(),
            declared_if: self.declared_if(member, outer),
            fixtures: names.class_fixtures(class, &outer.fixtures),
            stops: Rc::new(names.stops(Some(class.clone())).into()),
            ..outer.clone()
        };
        group.path.push(member.name().to_owned());
        group.guards.extend(names.guards_of(&marks, Origin::Suite));
        let hooks = names.hooks(self.module, Some(class), &CLASS_HOOKS);
        group.guards.extend(of_hooks(&mut group.stops.borrow_mut(), hooks, Origin::Suite));
        group.marks.extend(marks.into_iter().map(|mark| (mark, Origin::Suite)));
        group
    }

    pub fn suite(&self, group: &Group<'n, 'a>) -> Suite {
        let own = group.marks.iter().filter(|(_, origin)| *origin == Origin::Suite);
        Suite {
            file: self.module.path.clone(),
            path: group.path.clone(),
            span: group.anchor.span(),
            guards: group.guards[group.outer_guards..].to_vec(),
            tags: self.tags(own.map(|(mark, _)| mark)),
            ..Suite::default()
        }
    }

    fn anchor(&self, member: &Member<'a>, outer: &Group<'n, 'a>) -> Node<'a> {
        let site = member.star.unwrap_or(member.site);
        site.node
            .parent()
            .filter(|_| site.path == self.module.path)
            .map_or(outer.anchor, |parent| if member.star.is_some() { site.node } else { parent.declaration() })
    }

    fn declared_if(&self, member: &Member<'a>, outer: &Group<'n, 'a>) -> Condition {
        let sites = member.star.into_iter().chain([member.site]);
        sites.map(|site| self.names.runs_if(site)).fold(outer.declared_if.clone(), Condition::and)
    }

    /// A function's decorators, after those that are applied to it by a call.
    pub fn marks(&self, member: &Member<'a>, function: Code<'a>) -> Vec<Mark<'a>> {
        let scope = member.site.node.scope();
        let sites = member.site.outline.sites(scope, member.name()).rev().take(limits::HELPER_DEPTH);
        let calls = sites.take_while(|site| site.index() >= member.site.node.index()).filter_map(|site| {
            let value = member.site.at(site).assigned().filter(|value| value.node.kind() == "call")?;
            Some(value.at(value.node.callee()))
        });
        calls.flat_map(|mark| self.names.marks_in(mark)).chain(self.names.marks(function)).collect()
    }

    /// What is known of a declaration whether or not it is collected.
    pub fn declared(&self, member: &Member<'a>, function: Code<'a>, group: &Group<'n, 'a>) -> Test {
        let (body, explicit_ids) = self.bodies.get(function, || read_body(function.node));
        let (anchor, declaration) = (self.anchor(member, group), function.node.declaration());
        let is_idle = |statement: Node<'_>| matches!(statement.text(), "pass" | "...");
        Test {
            runner: self.runner.clone(),
            file: self.module.path.clone(),
            suite_path: group.path.clone(),
            title: member.name().to_owned(),
            span: anchor.span(),
            declared_at: (anchor != declaration).then(|| declaration.place(function.path)),
            body: Some(body),
            has_empty_body: function.node.kind() != "lambda" && function.node.statements().all(is_idle),
            declared_if: self.declared_if(member, group).unless_always(),

            explicit_ids,
            declaration: declaration.handle(function.path),
            function: Some(function.node.handle(function.path)),
            ..Test::default()
        }
    }

    /// The test, or each of its cases when those are asked for, and the names of its marks.
    pub fn complete(
        &self,
        mut test: Test,
        function: Code<'a>,
        own: &[Mark<'a>],
        group: &Group<'n, 'a>,
    ) -> (Vec<Test>, Vec<String>) {
        let (names, stops) = (self.names, &mut *group.stops.borrow_mut());
        let settings = names.project.settings(self.module.path);
        let inherited = group.marks.iter().map(|(mark, origin)| (mark, *origin));
        let with_origins = inherited.chain(own.iter().map(|mark| (mark, Origin::Test)));
        let marks = with_origins.clone().map(|(mark, _)| mark);
        let mark_names: Vec<_> = marks.clone().filter_map(|mark| mark.name.clone()).collect();
        let mut tables: Vec<_> = marks.clone().filter_map(|mark| self.table(mark)).collect();

        let direct = marks.clone().filter(|mark| mark.argument(2, "indirect").is_none());
        let supplied: Vec<_> = direct.filter_map(|mark| self.table(mark)).flat_map(|it| it.names.clone()).collect();
        let used = marks.clone().filter(|mark| mark.kind == Kind::UseFixtures).flat_map(|mark| self.strings(mark));
        let parameters = function.node.required_parameters().filter(|_| !group.is_test_case).map(str::to_owned);
        let fixtures =
            group.fixtures.closure(settings.usefixtures.iter().cloned().chain(used).chain(parameters), &supplied);

        test.guards.extend(self.plugin_guards.iter().filter_map(|guard| for_marks(guard, &mark_names, true)));
        test.guards.extend_from_slice(&group.guards);
        if group.class.is_none() {
            test.guards.extend(of_hooks(stops, names.hooks(self.module, None, &MODULE_HOOKS[2..]), Origin::File));
        }
        test.guards.extend(names.guards_of(own, Origin::Test));
        for fixture in fixtures.iter().rev() {
            let picks_tests =
                fixture.is_automatic && fixture.function.node.required_parameters().any(|it| it == "request");
            let guards =
                of_hooks(stops, [fixture.function], if fixture.is_automatic { Origin::File } else { Origin::Test });
            test.guards.extend(guards.iter().filter_map(|guard| for_marks(guard, &mark_names, picks_tests)));
            if !tables.iter().any(|table| table.names.contains(&fixture.name)) {
                tables.extend(self.tables.get(fixture.function, || names.fixture_parameters(fixture).map(Rc::new)));
            }
        }
        let reading = stops.of_test(function);
        test.guards.extend(reading.guards);
        test.expect_count = Some(reading.assertions);

        test.tags = self.tags(marks.clone());
        test.explicit_ids
            .extend(own.iter().filter(|mark| mark.kind == Kind::Id).flat_map(|mark| ids_in(mark.code.node)));
        let setting = |kind, keywords: &[&str], default: Option<f64>, scale: f64| {
            let marked = with_origins.clone().rfind(|(mark, _)| mark.kind == kind).and_then(|(mark, origin)| {
                let given = keywords.iter().find_map(|keyword| mark.argument(0, keyword));
                Some((given.map_or(Some(1.0), |given| names.literal(given).node.print().parse().ok())?, origin))
            });
            let (value, origin) = marked.or(default.map(|value| (value, Origin::Config)))?;
            Some(Setting { value: (value * scale) as u64, origin })
        };
        test.timeout = setting(Kind::Timeout, &["timeout"], settings.timeout_seconds, 1000.0);
        test.retries = setting(Kind::Retries, &["reruns", "max_runs", "retries"], settings.reruns, 1.0);
        if marks.clone().any(|mark| matches!(mark.kind, Kind::Expand | Kind::ExpandArguments)) {
            test.title.push_str("_${row}");
            test.has_dynamic_title = true;
        }
        (names.with_cases(test, &tables), mark_names)
    }

    fn table(&self, mark: &Mark<'a>) -> Option<Rc<Parameters<'a>>> {
        matches!(mark.kind, Kind::Parametrize | Kind::Expand | Kind::ExpandArguments).then_some(())?;
        self.tables.get(mark.code, || self.names.parameters(mark).map(Rc::new))
    }

    fn strings(&self, mark: &Mark<'a>) -> Vec<String> {
        mark.positional().filter_map(|name| Some(self.names.literal(name).node.string()?.into_owned())).collect()
    }

    fn tags<'m>(&self, marks: impl Iterator<Item = &'m Mark<'a>>) -> Vec<String>
    where
        'a: 'm,
    {
        let mut tags = vec![];
        for mark in marks {
            let own = match mark.kind {
                Kind::Tag => mark.name.iter().cloned().collect(),
                Kind::Tags => self.strings(mark),
                _ => vec![],
            };
            let new: Vec<_> = own.into_iter().filter(|tag| !tags.contains(tag)).collect();
            tags.extend(new);
        }
        tags
    }
}

/// A function's body and its explicit ids.
fn read_body(function: Node<'_>) -> (Body, Vec<String>) {
    let comments = [function.declaration(), function].map(Node::comments_above).concat();
    let mut ids = explicit_ids::in_comments(&comments);
    let id_statements: Vec<_> = function.statements().filter(|it| it.text().starts_with("tiden.id(")).collect();
    ids.extend(id_statements.iter().filter_map(|statement| statement.child(0)).flat_map(ids_in));
    // `self` is left out, so that a function and a method can have one body.
    let parameters = function.field("parameters").into_iter().flat_map(Node::children);
    let parameters = parameters.filter(|parameter| !matches!(parameter.text(), "self" | "cls"));
    let parts = function.child_of_kind("async").into_iter().chain(parameters);
    let parts = parts.chain(function.field("return_type")).chain(function.field("body"));
    let body = Node::body_where(parts, |node| !id_statements.contains(&node));
    (body, ids)
}

fn ids_in(call: Node<'_>) -> impl Iterator<Item = String> {
    call.descendants().filter(|node| node.kind() == "integer").map(|number| explicit_ids::tiden(number.text()))
}
