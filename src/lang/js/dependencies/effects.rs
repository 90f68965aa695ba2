//! What code does when it runs, as opposed to what it declares.

use super::pieces::OnLoad;
use crate::lang::js::ast;
use crate::lang::js::modules::{Module, Modules, Target};
use crate::lang::js::outline::Outline;
use crate::model::is_among;
use crate::syntax::Node;

/// Built-in functions that only make a value, and call none of their arguments.
const PURE: &str = "Map Set WeakMap WeakSet WeakRef Symbol Symbol.for RegExp Date Error TypeError RangeError Array \
    ArrayBuffer Uint8Array Uint16Array Uint32Array Int32Array Float64Array TextEncoder TextDecoder URL BigInt Number \
    String Boolean parseInt parseFloat Object.freeze Object.create Object.keys Object.values Object.entries \
    Object.fromEntries Array.isArray JSON.stringify Promise.resolve Intl.NumberFormat Intl.DateTimeFormat \
    Intl.Collator Math.pow Math.max Math.min Math.floor Math.ceil Math.round Math.abs Math.sqrt vi.fn jest.fn";
const HOOKS: &str = "beforeEach afterEach beforeAll afterAll before after aroundEach aroundAll setup teardown \
    suiteSetup suiteTeardown";
/// How many calls are looked into before one is taken to do anything.
const MAX_CALLS: usize = 16;

/// `code` and all below it that runs when it does: not the insides of functions, nor fields of instances.
pub fn evaluated(code: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let is_deferred = |node: Node<'_>| match node.kind() {
        "field_definition" | "public_field_definition" => node.child_of_kind("static").is_none(),
        _ => ast::is_function(node),
    };
    let count = if is_deferred(code) { 1 } else { usize::MAX };
    code.descendants_where(move |node| !is_deferred(node)).take(count)
}

/// What evaluating `code` does to anything outside it.
pub fn of(outline: &Outline, code: Node<'_>) -> OnLoad {
    let is_own = |target: Node<'_>| {
        target.kind() == "identifier" && outline.scopes.binder(target).is_some_and(|binder| code.contains(binder))
    };
    let mut callees = vec![];
    for node in evaluated(code) {
        match node.kind() {
            "call_expression" | "new_expression" if ast::required(node).is_none() => {
                callees.extend(ast::callee(node).map(Node::index));
            }
            "assignment_expression" | "augmented_assignment_expression" | "update_expression"
                if node.child(0).is_some_and(is_own) => {}
            "assignment_expression"
            | "augmented_assignment_expression"
            | "update_expression"
            | "delete"
            | "await"
            | "throw"
            | "decorator"
            | "class_static_block" => return OnLoad::Anything,
            "class_body" if has_decorated_member(node) => return OnLoad::Anything,
            _ => {}
        }
    }
    if callees.is_empty() { OnLoad::Nothing } else { OnLoad::Calls(callees) }
}

pub fn has_decorated_member(body: Node<'_>) -> bool {
    body.descendants_where(|node| node.kind() != "statement_block").any(|node| node.kind() == "decorator")
}

/// The project's functions that run when `callees` are called, provided that none has an effect or
/// calls its arguments. `None` when one may.
pub fn harmless_calls<'a>(
    modules: &Modules<'a>,
    module: Module<'a>,
    callees: &[u32],
) -> Option<Vec<(Module<'a>, Node<'a>)>> {
    let mut waiting: Vec<_> = callees.iter().map(|&callee| (module, callee)).collect();
    let mut functions = vec![];
    while let Some((module, callee)) = waiting.pop() {
        match modules.target(module, module.node(callee)) {
            Target::Outside { specifier, path }
                if matches!(&*specifier, "" | "vitest" | "@jest/globals") && is_among(PURE, &path.join(".")) => {}
            Target::Node(_, function) if functions.iter().any(|(_, known)| *known == function) => {}
            Target::Node(module, function) if ast::is_function(function) && functions.len() < MAX_CALLS => {
                functions.push((module, function));
                for part in function.field("parameters").into_iter().chain(function.field("body")) {
                    match of(module.outline, part) {
                        OnLoad::Nothing => {}
                        OnLoad::Calls(callees) => waiting.extend(callees.into_iter().map(|callee| (module, callee))),
                        OnLoad::Anything => return None,
                    }
                }
            }
            _ => return None,
        }
    }
    Some(functions)
}

/// The last name in what a call calls: `f` in `f()` and in `a.b.f()`.
pub fn called_name(call: Node<'_>) -> Option<&str> {
    let callee = ast::callee(call).filter(|_| call.kind() == "call_expression")?;
    Some(callee.field("property").unwrap_or(callee).text())
}

/// Whether running `code` adds a hook to the suite around it.
pub fn adds_hook(code: Node<'_>) -> bool {
    let is_looped = |function: Node<'_>| {
        function.ancestors().nth(1).and_then(called_name).is_some_and(|name| matches!(name, "forEach" | "map"))
    };
    let mut run = code.descendants_where(|node| !ast::is_function(node) || is_looped(node));
    run.any(|node| node.kind() == "call_expression" && called_name(node).is_some_and(|name| is_among(HOOKS, name)))
}
