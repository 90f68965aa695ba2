//! Tests that are written in a file but that loading it never declares.

use rustc_hash::FxHashSet;

use crate::lang::js::ast;
use crate::lang::js::eval::is_written_in_call;
use crate::lang::js::modules::Module;
use crate::model::{FilePath, Test, Uncollected};
use crate::syntax::Node;

pub fn find(module: Module<'_>, file: &FilePath, declared: &[Test]) -> Vec<Uncollected> {
    let own = declared.iter().filter(|test| test.declaration.file == *module.path());
    let seen: FxHashSet<u32> =
        own.flat_map(|test| test.function.iter().chain([&test.declaration])).map(|at| at.node).collect();
    let outside_tests =
        module.root().descendants_where(|node| !ast::is_function(node) || !seen.contains(&node.index()));
    let unreached = |call: Node<'_>| {
        let title = title_of(call, &["it", "test"]).filter(|_| !seen.contains(&call.index()))?;
        let function =
            ast::arguments(call).find(|argument| ast::is_function(*argument) && !seen.contains(&argument.index()))?;
        // At the top of a file or suite it would have been declared, had it been the runner's function.
        let is_helper = |outer: &Node<'_>| ast::is_function(*outer) && !is_written_in_call(*outer);
        let holder = call.ancestors().find(is_helper)?;
        let mut suite_path: Vec<_> =
            call.ancestors().filter_map(|outer| title_of(outer, &["describe", "context", "suite"])).collect();
        suite_path.reverse();
        let test = Test {
            file: file.clone(),
            suite_path,
            title,
            span: call.span(),
            body: Some(Node::body([function])),
            ..Test::default()
        };
        Some(Uncollected {
            test,
            reason: "nothing calls the function that declares it".into(),
            cause: Some(holder.place(file)),
        })
    };
    outside_tests.filter_map(unreached).collect()
}

/// The literal title of a plain call to one of these functions.
fn title_of(call: Node<'_>, functions: &[&str]) -> Option<String> {
    let is_declaration = call.kind() == "call_expression"
        && ast::callee(call) == Some(ast::root_of(call))
        && functions.contains(&ast::root_of(call).text());
    is_declaration.then(|| ast::arguments(call).next()?.string().map(String::from)).flatten()
}
