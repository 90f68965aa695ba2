//! The tests that `t.Run` starts, and what they take from their parent.

use std::sync::Arc;

use super::body::{Route, Walk};
use super::nodes::{arguments, is_function};
use super::tables::{Rows, title};
use super::values::Expr;
use crate::lang::explicit_ids;
use crate::model::{Condition, Guard, Origin, Table, Test};
use crate::syntax::Node;

impl<'a> Walk<'a, '_> {
    pub fn subtests(&mut self, call: &Expr<'a>, route: &Route<'a>) {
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

    fn table(&mut self, rows: &Rows<'a>) -> Arc<Table> {
        self.tables.entry(rows.key()).or_insert_with(|| rows.table()).clone()
    }
}
