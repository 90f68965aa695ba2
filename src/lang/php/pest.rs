//! Pest's tests: calls of `test` and `it`, with what is chained to them.

use std::sync::Arc;

use super::classes::{Class, Script};
use super::flow::is_assertion;
use super::grammar::{Call, is_function, template};
use super::rows::{Listed, Rows, name_case};
use super::scope::Scope;
use super::{Collector, PhpProject, conditions, record};
use crate::lang::exits::Exits;
use crate::lang::{expansion, explicit_ids};
use crate::model::{Condition, Focus, Guard, Origin, Place, Setting, Silences, State, Suite, Test, is_among};
use crate::paths;
use crate::syntax::Node;

const SET_UP_FUNCTIONS: &[&str] = &["uses", "pest", "dataset", "beforeEach", "afterEach"];
const TEST_FUNCTIONS: &[&str] = &["test", "it", "todo", "arch"];

/// The methods that skip, and the conditions of which any is enough.
const SKIPS: &[(&str, &[&str])] = &[
    ("skipOnWindows", &[WINDOWS]),
    ("skipOnMac", &[MAC]),
    ("skipOnLinux", &[LINUX]),
    ("onlyOnWindows", &[MAC, LINUX]),
    ("onlyOnMac", &[WINDOWS, LINUX]),
    ("onlyOnLinux", &[WINDOWS, MAC]),
    ("skipOnCi", &["on CI"]),
    ("skipOnCI", &["on CI"]),
    ("skipLocally", &["outside CI"]),
];
const WINDOWS: &str = "'Windows' == PHP_OS_FAMILY";
const MAC: &str = "'Darwin' == PHP_OS_FAMILY";
const LINUX: &str = "'Linux' == PHP_OS_FAMILY";

/// The methods that say something about a test. Any other is a step of a higher-order test.
const MODIFIERS: &str = "after assignee covers coversClass coversFunction coversNothing coversTrait depends done \
    fails flaky group issue note only pr references repeat see skip skipOnPhp throws throwsIf throwsNoExceptions \
    throwsUnless ticket todo wip with";

/// A call of a function, and the calls on its result in their order.
pub struct Chain<'a> {
    pub first: Call<'a>,
    pub links: Vec<Call<'a>>,
    pub node: Node<'a>,
}

impl<'a> Chain<'a> {
    pub fn of(node: Node<'a>) -> Option<Self> {
        let is_link = |node: &Node<'a>| node.kind().starts_with("member_");
        let nodes = std::iter::successors(Some(node), |node| Some(*node).filter(is_link)?.field("object"));
        let mut nodes: Vec<_> = nodes.collect();
        let first = Call::of(nodes.pop()?).filter(|call| call.receiver.is_none())?;
        Some(Self { first, links: nodes.into_iter().rev().filter_map(Call::of).collect(), node })
    }

    /// Those that are statements of a file or of a `describe`, whatever branches or loops they stand in.
    pub fn all_in(block: Node<'a>) -> impl Iterator<Item = Self> {
        let is_statement = |node: &Node<'a>| node.kind() == "expression_statement";
        let enters =
            move |node: Node<'a>| !is_statement(&node) && !is_function(node) && !node.kind().ends_with("declaration");
        let statements =
            block.descendants_where(enters).filter(is_statement).filter_map(|statement| statement.child(0));
        statements.chain([block]).filter_map(Self::of)
    }

    /// Those of `all_in` that declare no test or suite.
    pub fn set_up_in(script: Script<'a>, block: Node<'a>) -> impl Iterator<Item = Self> {
        let known = &script.outline.set_up;
        let found = known.get(&block.index()).unwrap_or_else(|| {
            let chains = Self::all_in(block).filter(|chain| SET_UP_FUNCTIONS.contains(&chain.first.name));
            known.insert(block.index(), chains.map(|chain| chain.node.index()).collect())
        });
        found.iter().filter_map(move |index| Self::of(script.node(*index)))
    }

    pub fn closure(&self) -> Option<Node<'a>> {
        self.first.arguments().find(|argument| is_function(*argument))
    }

    pub fn called(&self, name: &str) -> impl Iterator<Item = Call<'a>> {
        self.links.iter().copied().filter(move |link| link.name == name)
    }

    /// The links that are the body of a higher-order test.
    pub fn steps(&self) -> impl Iterator<Item = Call<'a>> {
        self.links.iter().copied().filter(|link| !is_modifier(link.name))
    }
}

pub fn is_modifier(name: &str) -> bool {
    is_among(MODIFIERS, name) || SKIPS.iter().any(|(known, _)| *known == name)
}

/// What a file, a `describe` or a test's own chain says of each test in it.
#[derive(Default, Clone)]
struct Marks {
    path: Vec<String>,
    guards: Vec<Guard>,
    groups: Vec<String>,
    focus: Option<Focus>,
    datasets: Vec<Option<Listed>>,
    retries: Option<Setting>,
}

impl<'a> PhpProject<'a> {
    /// The calls of `uses` and `pest` that apply to a file: its own, and those of `Pest.php` that name it.
    pub(super) fn pest_settings(&self, script: Script<'a>, path: &str) -> Vec<(Script<'a>, Chain<'a>)> {
        let settings = |script: Script<'a>| {
            let chains =
                Chain::set_up_in(script, script.root()).filter(|chain| matches!(chain.first.name, "uses" | "pest"));
            chains.map(move |chain| (script, chain))
        };
        let applies = |(owner, chain): &(Script<'a>, Chain<'a>)| {
            let folder = paths::parent(&owner.file.path);
            let mut targets = chain.called("in").flat_map(Call::arguments).peekable();
            (targets.peek().is_none() && chain.first.name == "pest")
                || targets.any(|target| {
                    let glob = paths::join(folder, &template(target).replace("${__DIR__}", ""));
                    glob.is_empty() || paths::glob_covers(&glob, path)
                })
        };
        let boot = self.pest_file(path).and_then(|file| self.classes.script(&file.path).ok());
        boot.into_iter().flat_map(settings).filter(applies).chain(settings(script)).collect()
    }

    /// What `$this` is in a file's closures.
    pub(super) fn pest_scope(&self, script: Script<'a>, settings: &[(Script<'a>, Chain<'a>)]) -> Scope<'_, 'a> {
        let bases = |(owner, chain): &(Script<'a>, Chain<'a>)| -> Vec<Class<'a>> {
            let arguments = [chain.first].into_iter().chain(chain.links.iter().copied()).flat_map(Call::arguments);
            let names = arguments
                .filter_map(|class| Some(owner.outline.qualify(class.text().strip_suffix("::class")?, class.start())));
            names.filter_map(|name| self.classes.find_base(&name, *owner)).collect()
        };
        self.scope(script, self.classes.lineage(settings.iter().flat_map(bases)))
    }

    /// The rows that `dataset('name', …)` gives in this file, or in one that shares them with it.
    fn dataset(&self, script: Script<'a>, name: &str) -> Option<(Script<'a>, Node<'a>)> {
        let declared_in = |script: Script<'a>| {
            let mut calls = Chain::set_up_in(script, script.root()).filter(|chain| chain.first.name == "dataset");
            let call =
                calls.find(|chain| chain.first.arguments().next().and_then(Node::string).as_deref() == Some(name))?;
            Some((script, call.first.arguments().nth(1)?))
        };
        let snapshot = self.classes.sources.snapshot;
        let shared = paths::ancestors(script.path()).flat_map(|folder| {
            let single = ["Datasets.php", "Pest.php"].map(|name| snapshot.file(&paths::join(folder, name)));
            single.into_iter().flatten().chain(snapshot.below(&paths::join(folder, "Datasets")))
        });
        [script].into_iter().chain(self.classes.scripts(shared)).find_map(declared_in)
    }
}

impl<'a> Collector<'_, 'a> {
    pub(super) fn pest_calls(&mut self) {
        let root = self.script.root();
        if !Chain::all_in(root).any(|chain| self.declares_test(&chain) || self.declares_suite(&chain)) {
            return;
        }
        let settings = self.project.pest_settings(self.script, self.path);
        let scope = self.project.pest_scope(self.script, &settings);
        let (mut exits, mut marks) = (Exits::new(&scope), Marks::default());
        marks.guards.extend(scope.lineage.method("setUp").iter().flat_map(|hook| exits.of_hook((*hook).into())));
        for (script, chain) in &settings {
            self.mark(&mut marks, *script, chain, &scope, Origin::File);
            let hooks = chain.called("beforeEach").chain(chain.called("beforeAll")).flat_map(Call::arguments);
            marks.guards.extend(hooks.flat_map(|node| exits.of_hook(script.at(node))));
        }
        self.block(root, marks, &scope, &mut exits);
    }

    fn declares_test(&self, chain: &Chain<'a>) -> bool {
        let own = &self.project.classes.sources.options.discovery.test_functions;
        let name = chain.first.name;
        (TEST_FUNCTIONS.contains(&name) && !self.script.outline.globals.contains_key(name)
            || own.iter().any(|own| own == name))
            && (chain.first.arguments().next().is_some() || name == "arch")
    }

    fn declares_suite(&self, chain: &Chain<'a>) -> bool {
        let own = &self.project.classes.sources.options.discovery.suite_functions;
        chain.first.name == "describe" || own.iter().any(|own| own == chain.first.name)
    }

    fn block(&mut self, block: Node<'a>, mut marks: Marks, scope: &Scope<'_, 'a>, exits: &mut Exits<&Scope<'_, 'a>>) {
        let script = self.script;
        for hook in Chain::all_in(block).filter(|chain| matches!(chain.first.name, "beforeEach" | "beforeAll")) {
            self.mark(&mut marks, script, &hook, scope, Origin::Suite);
            marks.guards.extend(hook.closure().into_iter().flat_map(|node| exits.of_hook(script.at(node))));
        }
        for chain in Chain::all_in(block) {
            if self.declares_test(&chain) {
                self.test(&chain, marks.clone(), scope, exits);
            } else if let Some(body) =
                chain.closure().filter(|_| self.declares_suite(&chain)).and_then(|closure| closure.field("body"))
            {
                let mut inner = marks.clone();
                inner.path.extend(chain.first.arguments().next().map(template));
                self.mark(&mut inner, script, &chain, scope, Origin::Suite);
                self.found.suites.push(Suite {
                    file: self.path.clone(),
                    path: inner.path.clone(),
                    span: chain.node.span(),
                    guards: inner.guards[marks.guards.len()..].to_vec(),
                    is_only: inner.focus != marks.focus,
                    tags: inner.groups[marks.groups.len()..].to_vec(),
                    ..Suite::default()
                });
                self.block(body, inner, scope, exits);
            }
        }
    }

    fn mark(&self, marks: &mut Marks, script: Script<'a>, chain: &Chain<'a>, scope: &Scope<'_, 'a>, origin: Origin) {
        for link in &chain.links {
            let place = link.node.field("name").unwrap_or(link.node).place(script.path());
            match link.name {
                "only" => marks.focus = Some(Focus { place, silences: Silences::Run }),
                "group" => marks.groups.extend(link.arguments().map(template)),
                "with" => marks.datasets.extend(link.arguments().map(|source| self.dataset(script, source, scope))),
                "flaky" => {
                    let tries = link.arguments().next().and_then(|tries| tries.text().parse::<u64>().ok());
                    marks.retries = Some(Setting { value: tries.unwrap_or(3).saturating_sub(1), origin });
                }
                _ => marks.guards.extend(guard(*link, place).map(|guard| Guard { origin, ..guard })),
            }
        }
    }

    fn dataset(&self, script: Script<'a>, source: Node<'a>, scope: &Scope<'_, 'a>) -> Option<Listed> {
        let (script, source) = match source.string() {
            Some(name) => self.project.dataset(script, &name)?,
            None => (script, source),
        };
        let mut rows = Rows::new(scope);
        rows.of_expression(script, source)?;
        rows.finish()
    }

    fn test(&mut self, chain: &Chain<'a>, mut marks: Marks, scope: &Scope<'_, 'a>, exits: &mut Exits<&Scope<'_, 'a>>) {
        let (script, node) = (self.script, chain.node);
        self.mark(&mut marks, script, chain, scope, Origin::Test);
        let function = chain.closure().map(|node| script.at(node));
        let reading = function.map(|function| exits.of_test(function)).unwrap_or_default();
        let mut test = function.map(record).unwrap_or_default();
        if chain.steps().next().is_some() {
            let words =
                chain.steps().flat_map(|step| [step.node.field("name"), step.node.field("arguments")]).flatten();
            test.body = Some(Node::body(chain.first.arguments().skip(1).chain(words)));
        } else if chain.first.arguments().nth(1).is_none() || chain.first.name == "todo" {
            marks.guards.push(Guard::new(State::Todo, node.place(script.path())));
        }
        let loops: Vec<_> = node
            .ancestors()
            .filter(|outer| matches!(outer.kind(), "foreach_statement" | "for_statement" | "while_statement"))
            .collect();
        let looped = loops
            .iter()
            .rev()
            .map(|outer| self.dataset(script, outer.child(0).filter(|_| outer.kind() == "foreach_statement")?, scope));
        let tables = looped.chain(marks.datasets.iter().cloned()).map(|listed| listed.map(|(table, _)| table));
        let title = chain.first.arguments().next().filter(|title| !is_function(*title));
        let expects = chain.links.iter().filter(|link| link.name.starts_with("throws") || is_assertion(**link)).count();
        test = Test {
            runner: Arc::from("pest"),
            suite_path: marks.path,
            title: title.map_or_else(|| node.print(), template),
            has_dynamic_title: title.is_some_and(|title| title.string().is_none() && template(title).contains("${")),
            span: node.span(),
            guards: [marks.guards, reading.guards].concat(),
            declared_if: conditions::runs_if(node, node.tree().root(), |_| true).unless_always(),
            focus: marks.focus,
            tags: marks.groups,
            retries: marks.retries,
            expect_count: Some(reading.assertions + expects as u32),
            cases: expansion::cases(tables),
            explicit_ids: explicit_ids::in_comments(&node.comments_above()),
            declaration: node.handle(script.path()),
            ..test
        };
        (test.cases.is_parameterized, test.cases.is_in_loop) = (!marks.datasets.is_empty(), !loops.is_empty());
        let keys = if let ([Some((_, keys))], []) = (&marks.datasets[..], &loops[..]) { &keys[..] } else { &[] };
        let test = self.finish(test);
        expansion::add(&mut self.found.tests, test, self.expands, |case, rank| {
            name_case(case, keys.get(rank).and_then(Option::as_deref), rank)
        });
    }
}

fn guard(link: Call<'_>, place: Place) -> Option<Guard> {
    let (first, second) = (link.arguments().next(), link.arguments().nth(1));
    let is_message = |node: Node<'_>| {
        node.kind().contains("string") || node.operation().is_some_and(|(_, operator, _)| operator == ".")
    };
    let always = Condition::constant(true);
    let (state, condition, reason) = match (link.name, first) {
        ("todo", _) => (State::Todo, always, first.map(template)),
        ("fails", _) => (State::ExpectedToFail, always, first.map(template)),
        ("skip", Some(condition)) if !is_message(condition) => {
            (State::Skip, conditions::condition(answer(condition)), second.map(template))
        }
        ("skip", _) => (State::Skip, always, first.map(template)),
        ("skipOnPhp", Some(version)) => (State::Skip, Condition::term(format!("PHP {}", template(version))), None),
        _ => {
            let terms = SKIPS.iter().find(|(name, _)| *name == link.name)?.1.iter();
            (State::Skip, Condition::any(terms.map(|term| Condition::term(*term))), None)
        }
    };
    Guard { reason, ..Guard::new(state, place) }.only_if(condition)
}

/// What a closure returns, when it does nothing else. Any other expression is its own answer.
fn answer(node: Node<'_>) -> Node<'_> {
    let returned = || match (node.kind(), node.field("body")?) {
        ("arrow_function", body) => Some(body),
        (_, body) => body.child(0).filter(|first| first.kind() == "return_statement")?.child(0),
    };
    returned().unwrap_or(node)
}
