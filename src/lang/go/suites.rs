//! testify's suites: `suite.Run` makes a subtest of each method whose name starts with `Test`.

use super::body::{Route, Walk};
use super::nodes::arguments;
use super::values::Expr;
use crate::syntax::Node;

const HOOKS: [&str; 3] = ["SetupSuite", "SetupTest", "BeforeTest"];

impl<'a> Walk<'a, '_> {
    pub fn suite(&mut self, call: &Expr<'a>, route: &Route<'a>) {
        let methods = suite_type(call).map(|written| written.methods()).unwrap_or_default();
        let hooks: Vec<_> = methods.iter().filter(|method| HOOKS.contains(&name(method))).cloned().collect();
        for method in methods.iter().filter(|method| name(method).starts_with("Test")) {
            let mut route = route.clone();
            route.condition = route.condition.and(self.built_if(method, call));
            let mut test = self.child(name(method).to_owned(), method, &route);
            let is_here = test.declared_at.is_none();
            test.explicit_ids = crate::lang::explicit_ids::in_comments(&method.node.comments_above());
            self.add(test, Some(method.clone()), if is_here { method.node } else { route.site }, &hooks);
        }
    }
}

/// The type of what `suite.Run(t, …)` is given.
pub fn suite_type<'a>(call: &Expr<'a>) -> Option<Expr<'a>> {
    call.at(arguments(call.node).nth(1)?).written_type()
}

pub fn name<'a>(function: &Expr<'a>) -> &'a str {
    function.node.field("name").map_or("", Node::text)
}
