//! What a test's function does to the test, itself or through helpers: skips, subtests and tables.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::conditions::runs_if;
use super::outline::{arguments, is_function, method_call, statements};
use super::packages::Packages;
use super::tables::{Rows, title};
use super::values::Expr;
use super::vocabulary::{Call, classify, is_check};
use crate::lang::explicit_ids;
use crate::limits;
use crate::model::{Condition, Guard, Origin, State, Table, Test};
use crate::syntax::Node;

/// How many conditional `return`s of one function are taken into the conditions of what follows them.
const EXITS: usize = 4;

pub struct Walk<'a, 'p> {
    pub packages: &'a Packages<'p>,
    pub tests: Vec<Test>,
    /// Counts down with each function that is entered.
    pub budget: usize,
    steering: FxHashMap<(&'a str, u32), bool>,
    tables: FxHashMap<(&'a str, u32), Arc<Table>>,
    entered: Vec<Node<'a>>,
}

/// How the walk came to a function.
#[derive(Clone)]
pub struct Route<'a> {
    /// The index of the test that is running.
    pub test: usize,
    pub condition: Condition,
    /// The loops around the way here, with their rows where those are written out.
    loops: Vec<Option<Rows<'a>>>,
    /// The last call in the collected file.
    pub site: Node<'a>,
    pub origin: Origin,
}

impl<'a> Route<'a> {
    pub fn to(test: usize, site: Node<'a>) -> Self {
        Self { test, condition: Condition::constant(true), loops: vec![], site, origin: Origin::Test }
    }
}

impl<'a, 'p> Walk<'a, 'p> {
    pub fn new(packages: &'a Packages<'p>) -> Self {
        let (tests, steering, tables, entered) = Default::default();
        Self { packages, tests, budget: limits::TESTS_IN_FILE, steering, tables, entered }
    }

    /// Adds a test and all that it declares. `hooks` run before its function.
    pub fn add(&mut self, mut test: Test, function: Option<Expr<'a>>, site: Node<'a>, hooks: &[Expr<'a>]) {
        let route = Route::to(self.tests.len(), site);
        if let Some(function) = &function {
            describe_function(&mut test, function);
        }
        self.tests.push(test);
        for hook in hooks {
            self.enter(hook, &Route { origin: Origin::Suite, ..route.clone() });
        }
        if let Some(function) = &function {
            self.enter(function, &route);
        }
    }

    fn enter(&mut self, function: &Expr<'a>, route: &Route<'a>) {
        let Some(body) = function.node.field("body") else { return };
        self.budget = self.budget.saturating_sub(1);
        if self.budget == 0 || self.entered.len() > 2 * limits::HELPER_DEPTH || self.entered.contains(&body) {
            return;
        }
        self.entered.push(body);
        let is_own = self.tests[route.test].function == Some(function.node.handle(function.source.path()));
        let mut exits: Vec<(Node<'a>, Condition)> = vec![];
        let (mut checks, mut checks_of_results) = (0, 0);
        let mut followed = FxHashSet::default();
        let mut passed = body;
        for node in body.descendants() {
            if passed != body && passed.contains(node) {
                continue;
            }
            let here = || function.at(node);
            match node.kind() {
                "func_literal" if !runs_in_place(node) || followed.contains(&node.parent().map(Node::index)) => {
                    passed = node
                }
                "return_statement" | "continue_statement" if exits.len() < EXITS => {
                    let Some((scope, condition)) = exit(&here(), body) else { continue };
                    if is_own && scope == function.node && condition.is_always() && checks_of_results == 0 {
                        self.note_early_return(&here(), body, route);
                    } else {
                        exits.push((scope, condition.negated()));
                    }
                }
                "call_expression" => {
                    let call = here();
                    let kind = classify(&call);
                    if let Call::Failure | Call::Assertion(..) = kind {
                        checks += 1;
                        checks_of_results += u32::from(checks_of_results > 0 || !only_checks_error(node));
                    } else if self.call(&call, kind, || route.on_to(&call, body, &exits)) {
                        followed.insert(node.field("arguments").map(Node::index));
                    }
                }
                _ => {}
            }
        }
        if is_own {
            self.tests[route.test].expect_count = Some(checks);
        }
        self.entered.pop();
    }

    /// Whether the call was followed, and with it the functions among its arguments.
    fn call(&mut self, call: &Expr<'a>, kind: Call<'_>, route: impl Fn() -> Route<'a>) -> bool {
        match kind {
            Call::Skip => self.skip(call, &route()),
            Call::Subtest => self.subtests(call, &route()),
            Call::Suite => self.suite(call, &route()),
            _ if call.node.field("function").is_some_and(|function| function.kind() == "func_literal") => return false,
            _ => {
                let mut helpers = call.callees();
                helpers.retain(|helper| helper.node.kind() == "func_literal" || self.steers(helper));
                for helper in &helpers {
                    let mut route = route();
                    route.condition = route.condition.and(self.built_if(helper, call));
                    self.enter(helper, &route);
                }
                return !helpers.is_empty();
            }
        }
        true
    }

    /// The build constraint of `code`, where that of `user` does not settle it.
    pub fn built_if(&self, code: &Expr<'_>, user: &Expr<'_>) -> Condition {
        let [needed, given] =
            [code, user].map(|expr| self.packages.constraint(expr.source.outline, expr.source.path()));
        needed.beyond(&given)
    }

    /// Whether a helper, or one that it calls, skips or starts subtests.
    fn steers(&mut self, helper: &Expr<'a>) -> bool {
        let key = |function: &Expr<'a>| (&*function.source.file.path, function.node.index());
        let (mut waiting, mut seen) =
            (vec![Expr::new(helper.packages, helper.source, helper.node)], FxHashSet::default());
        let mut steers = false;
        while !steers && let Some(function) = waiting.pop() {
            if let Some(known) = self.steering.get(&key(&function)) {
                steers = *known;
            } else if seen.insert(key(&function)) {
                for call in calls(&function) {
                    match classify(&call) {
                        Call::Skip | Call::Subtest | Call::Suite => steers = true,
                        Call::Other => {
                            waiting.extend(call.callees().iter().map(|f| Expr::new(f.packages, f.source, f.node)))
                        }
                        _ => {}
                    }
                }
            }
        }
        if !steers {
            self.steering.extend(seen.into_iter().map(|function| (function, false)));
        }
        self.steering.insert(key(helper), steers);
        steers
    }

    fn skip(&mut self, call: &Expr<'a>, route: &Route<'a>) {
        // In a fuzz target a conditional skip only passes over one input.
        let in_fuzz_target =
            || call.node.ancestors().any(|outer| method_call(outer).is_some_and(|(_, name)| name == "Fuzz"));
        if !route.condition.is_always() && in_fuzz_target() {
            return;
        }
        let reason = arguments(call.node).next().and_then(|first| call.at(first).resolved().node.string());
        let guard =
            Guard { reason: reason.map(Into::into), origin: route.origin, ..Guard::new(State::Skip, call.place()) };
        self.tests[route.test].guards.extend(guard.only_if(route.condition.clone()));
    }

    fn note_early_return(&mut self, statement: &Expr<'a>, body: Node<'a>, route: &Route<'a>) {
        if statements(body).last().is_some_and(|last| last.start() > statement.node.start()) {
            let reason = Some("returns before its assertions".to_owned());
            self.tests[route.test].guards.push(Guard { reason, ..Guard::new(State::Skip, statement.place()) });
        }
    }

    fn table(&mut self, rows: &Rows<'a>) -> Arc<Table> {
        self.tables.entry(rows.key()).or_insert_with(|| rows.table()).clone()
    }

    fn subtests(&mut self, call: &Expr<'a>, route: &Route<'a>) {
        let own_loops = route.loops.iter().map(|rows| rows.as_ref().filter(|rows| rows.is_complete));
        let count = own_loops.clone().try_fold(1_usize, |count, rows| count.checked_mul(rows?.rows().count()));
        let expands = self.packages.sources.options.expand_cases && !route.loops.is_empty();
        if !expands || count.is_none_or(|count| count > self.budget) {
            return self.subtest(call, route, count, None);
        }
        let mut turns = vec![call.clone()];
        for rows in own_loops.flatten() {
            turns = turns.iter().flat_map(|turn| rows.rows().map(|row| rows.bind(turn.clone(), row))).collect();
        }
        for (index, turn) in turns.iter().enumerate() {
            self.subtest(turn, route, count, Some(index as u64));
        }
    }

    fn subtest(&mut self, call: &Expr<'a>, route: &Route<'a>, count: Option<usize>, index: Option<u64>) {
        let mut given = arguments(call.node).map(|argument| call.at(argument));
        let Some((name, value)) = given.next().zip(given.next()) else { return };
        let mut test = self.child(title(&name), call, route);
        test.has_dynamic_title = test.title.contains("${");
        if !route.loops.is_empty() {
            let outer = if test.cases.is_in_loop { test.cases.count } else { Some(1) };
            test.cases.count = outer.zip(count).and_then(|(outer, count)| outer.checked_mul(count as u64));
            test.cases.is_in_loop = true;
            test.cases.index = index;
            test.cases.tables = route.loops.iter().flatten().map(|rows| self.table(rows)).collect();
        }
        let function = value.functions(true).into_iter().next().or_else(|| {
            let made = value.resolved().returned()?.resolved();
            is_function(made.node).then_some(made)
        });
        let is_written_here = function.as_ref().is_some_and(|function| call.node.contains(function.node));
        let at = self.tests.len();
        self.add(test, function.clone(), route.site, &[]);
        if !is_written_here {
            // What a shared function is given tells its subtests apart.
            let shared = function.and_then(|function| function.node.field("body"));
            let passed = Some(value.node).filter(|node| node.kind() == "call_expression" || shared.is_none());
            let of_helper = route.site.field("arguments").filter(|_| route.site != call.node && shared.is_none());
            self.tests[at].body = Some(Node::body(passed.into_iter().chain(of_helper).chain(shared)));
        }
    }

    /// A test that runs inside the one that `route` is in.
    pub fn child(&self, title: String, declaration: &Expr<'a>, route: &Route<'a>) -> Test {
        let parent = &self.tests[route.test];
        let is_here = declaration.source.file.path == parent.declaration.file;
        let shown =
            if is_here && declaration.node.kind() == "method_declaration" { declaration.node } else { route.site };
        let inherited = |guard: &Guard| Guard { origin: guard.origin.max(Origin::Suite), ..guard.clone() };
        let declared_if = Condition::all(parent.declared_if.iter().chain([&route.condition]).cloned());
        Test {
            runner: parent.runner.clone(),
            file: parent.file.clone(),
            package: parent.package.clone(),
            suite_path: [&parent.suite_path[..], std::slice::from_ref(&parent.title)].concat(),
            parent_tests: parent.parent_tests + 1,
            title,
            span: shown.span(),
            declared_at: (shown != declaration.node).then(|| declaration.place()),
            guards: parent.guards.iter().map(inherited).collect(),
            declared_if: declared_if.unless_always(),
            // A table is reported once, at the test that ranges over it.
            cases: crate::model::Cases { tables: vec![], ..parent.cases.clone() },
            explicit_ids: explicit_ids::in_comments(&shown.comments_above()),
            declaration: shown.handle(&parent.declaration.file),
            ..Test::default()
        }
    }
}

impl<'a> Route<'a> {
    /// This route, continued through a function's `body` as far as `call`.
    fn on_to(&self, call: &Expr<'a>, body: Node<'a>, exits: &[(Node<'a>, Condition)]) -> Self {
        let mut route = self.clone();
        let passed = exits.iter().filter(|(scope, _)| scope.contains(call.node)).map(|(_, stays)| stays.clone());
        route.condition = passed.fold(route.condition, Condition::and).and(runs_if(call, body));
        let loops =
            call.node.ancestors().take_while(|outer| *outer != body).filter(|outer| outer.kind() == "for_statement");
        let loops: Vec<_> = loops.map(|outer| Rows::of(&call.at(outer.child_of_kind("range_clause")?))).collect();
        route.loops.extend(loops.into_iter().rev());
        // A helper that is written elsewhere leaves the site at its call.
        if std::ptr::eq(call.node.tree(), self.site.tree()) && self.site.contains(call.node) {
            route.site = call.node;
        }
        route
    }
}

fn describe_function(test: &mut Test, function: &Expr<'_>) {
    let body = function.node.field("body");
    test.body = Some(Node::body(body));
    test.has_empty_body = body.is_none_or(|body| statements(body).next().is_none());
    test.function = Some(function.node.handle(function.source.path()));
}

pub fn calls<'a>(within: &Expr<'a>) -> impl Iterator<Item = Expr<'a>> {
    within.node.descendants().filter(|node| node.kind() == "call_expression").map(|node| within.at(node))
}

/// Whether a function literal is called where it stands or handed to a call, and not just stored.
fn runs_in_place(literal: Node<'_>) -> bool {
    literal.parent().is_some_and(|parent| matches!(parent.kind(), "argument_list" | "call_expression"))
}

/// What a `return` or `continue` leaves, and when, unless it only follows a failed check.
fn exit<'a>(statement: &Expr<'a>, body: Node<'a>) -> Option<(Node<'a>, Condition)> {
    let is_return = statement.node.kind() == "return_statement";
    let is_left = |outer: &Node<'_>| is_function(*outer) || !is_return && outer.kind() == "for_statement";
    let scope = statement.node.ancestors().find(is_left)?;
    let between = || statement.node.ancestors().take_while(|outer| *outer != scope);
    if between().any(|outer| outer.kind() == "for_statement") || is_return && !scope.contains(body) {
        return None;
    }
    let branch = between().find(|outer| matches!(outer.kind(), "if_statement") || outer.kind().ends_with("_case"));
    let ends_anyway = |call: Expr<'_>| is_check(&call) || classify(&call) == Call::Skip;
    if branch.is_some_and(|branch| calls(&statement.at(branch)).any(ends_anyway)) {
        return None;
    }
    Some((scope, runs_if(statement, scope)))
}

/// Whether a check only makes sure that the test's set-up worked.
fn only_checks_error(call: Node<'_>) -> bool {
    let guard = call.ancestors().take(4).find_map(|outer| outer.field("condition"));
    method_call(call).is_some_and(|(_, name)| name.starts_with("NoError"))
        || guard.is_some_and(|condition| condition.print() == "err != nil")
}
