//! A walk through a test's function and its helpers, which knows the conditions and loops on the way to each call.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::{Call, calls, classify};
use super::conditions::runs_if;
use super::exits::{exit, only_checks_error};
use super::nodes::statements;
use super::packages::Packages;
use super::tables::Rows;
use super::values::Expr;
use crate::limits;
use crate::model::{Condition, Origin, Table, Test};
use crate::syntax::Node;

/// How many conditional `return`s of one function are taken into the conditions of what follows them.
const EXITS: usize = 4;

pub struct Walk<'a, 'p> {
    pub packages: &'a Packages<'p>,
    pub tests: Vec<Test>,
    /// Counts down with each function that is entered.
    pub budget: usize,
    steering: FxHashMap<(&'a str, u32), bool>,
    pub tables: FxHashMap<(&'a str, u32), Arc<Table>>,
    entered: Vec<Node<'a>>,
}

/// How the walk came to a function.
#[derive(Clone)]
pub struct Route<'a> {
    /// The index of the test that is running.
    pub test: usize,
    pub condition: Condition,
    /// The loops around the way here, with their rows where those are written out.
    pub loops: Vec<Option<Rows<'a>>>,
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

/// Whether a function literal is called where it stands or handed to a call, and not just stored.
fn runs_in_place(literal: Node<'_>) -> bool {
    literal.parent().is_some_and(|parent| matches!(parent.kind(), "argument_list" | "call_expression"))
}
