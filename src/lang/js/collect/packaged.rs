//! Well-known packages that declare a suite from a table: jest-in-case and ESLint's `RuleTester`.

use super::Api;
use super::registry::Scope;
use super::signature::{Signature, Title};
use crate::lang::js::ast;
use crate::lang::js::eval::{Closure, List, Machine, Object, Value};
use crate::lang::js::runners::Role;
use crate::model::Origin;

impl<'a> Machine<'_, 'a> {
    /// `cases(title, function, rows)`. The rows are objects with a `name`, or one object whose keys are the names.
    pub(super) fn declare_cases(&mut self, api: &Api<'a>, arguments: &List<'a>, call: Closure<'a>) {
        let mut signature = self.signature(api, arguments, call);
        signature.options.clear();
        let given = signature.rest.pop().unwrap_or(Value::Unknown);
        let rows = |machine: &mut Self| match machine.force(&given) {
            Value::Object(rows) if !rows.is_open => Value::list(
                rows.entries.iter().map(|(name, _)| Object::default().with("name", Value::Text(name.clone()))),
            ),
            rows => rows,
        };
        let title = signature.title.take().map(|title| title.text);
        self.in_suite(title, call, |machine| machine.declare_rows(&signature, &rows, call));
    }

    /// `tester.run(title, rule, { valid, invalid })`. Says whether the call was one.
    pub fn declare_rule_tests(&mut self, arguments: &List<'a>, call: Closure<'a>) -> bool {
        let [title, _, groups] = &arguments.items[..] else { return false };
        if ast::callee(call.node).and_then(ast::member).is_none_or(|(_, method)| method != "run") {
            return false;
        }
        let Value::Object(groups) = self.force(groups) else { return false };
        let (Some(valid), Some(invalid)) = (groups.get("valid"), groups.get("invalid")) else { return false };
        let title = self.force(title);
        let title = self.title(&title, Closure { node: ast::arguments(call.node).next().unwrap_or(call.node), ..call });
        // The tester is the tests' function, and the call that names it stands for its body.
        let function = ast::callee(call.node).map(|node| Closure { node, ..call });
        let signature = Signature { function, ..Signature::default() };
        self.in_suite(Some(title.text), call, |machine| {
            for (name, rows) in [("valid", valid), ("invalid", invalid)] {
                if !matches!(machine.force(rows), Value::List(rows) if rows.items.is_empty() && !rows.is_open) {
                    machine.in_suite(Some(name.into()), call, |machine| {
                        machine.declare_rows(&signature, &|machine| machine.force(rows), call)
                    });
                }
            }
        });
        true
    }

    fn in_suite(&mut self, title: Option<String>, call: Closure<'a>, declare: impl FnOnce(&mut Self)) {
        let span = self.frames[call.frame].site.unwrap_or(call.node).span();
        let suite = Scope::new(Origin::Suite, title, span, self.registry().runner, self.conditions.len());
        let outer = self.registry().open(suite);
        declare(self);
        self.registry().current = outer;
    }

    fn declare_rows(&mut self, signature: &Signature<'a>, rows: &dyn Fn(&mut Self) -> Value<'a>, call: Closure<'a>) {
        let api = Api::new(self.registry().runner, Role::Test);
        self.for_each_case(call, true, rows, &mut |machine, row| {
            let name = row.and_then(|(_, row)| {
                [machine.member(&row, "name"), machine.member(&row, "code"), machine.force(&row)]
                    .iter()
                    .find_map(Value::as_text)
            });
            let title = Title {
                is_dynamic: name.is_none(),
                text: name.as_deref().unwrap_or("${name}").into(),
                ..Title::default()
            };
            machine.declare_one(&api, signature, Some(title), Some((vec![], true)), call);
        });
    }
}
