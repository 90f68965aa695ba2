//! What a JavaScript test checks.

mod chains;
mod helpers;
mod lower;
mod names;
mod queries;
mod snapshots;
mod words;

use rustc_hash::FxHashMap;

pub use self::helpers::helper_users;
use self::lower::lower;
use self::names::Names;
use super::modules::{Module, Modules};
use super::{JsProject, ast};
use crate::lang::checks::{self, Code, Definition, Dialect, Reading, Source, Vocabulary};
use crate::model::{Detail, FilePath, Test, Value, is_among};
use crate::syntax::Node;

const HOOKS: &str = "after afterAll afterEach always before beforeAll beforeEach";

pub fn detail(project: &JsProject<'_>, test: &Test) -> Detail {
    let modules = &project.modules;
    let Some((module, function)) = test.function.as_ref().and_then(|handle| modules.find(handle)) else {
        return Detail::default();
    };
    let context = ast::parameters(function).next().map_or("", |parameter| ast::parameter_pattern(parameter).text());
    let dialect =
        JavaScript { names: Names::new(modules, test), context, is_playwright: &*test.runner == "playwright" };
    let code = if ast::is_function(function) { lower::function(function) } else { lower(function) };
    let declaration = modules.find(&test.declaration);
    let hooks = declaration.map_or(vec![], |(module, declaration)| hooks(modules, module, declaration));
    let source = Source { file: module.path().clone(), code: with_macro_arguments(code, test, declaration) };
    let parts = [source].into_iter().chain(handed_to_macro(test, declaration)).collect();
    let mut detail = checks::read_parts(&dialect, &modules.sources.options.discovery, parts, hooks);
    // A statement that the grammar lacks shows as one name.
    detail.is_partial |= detail.names.iter().any(|name| name.contains('(') && name.contains("expect"));
    detail.snapshots.extend(snapshots::stored(modules.sources, test, &detail));
    detail
}

/// AVA's `test(title, macro, a, b)` calls `macro(t, a, b)`.
fn with_macro_arguments<'a>(function: Code<'a>, test: &Test, declaration: Option<(Module<'a>, Node<'a>)>) -> Code<'a> {
    let (Code::Function(body), Some((module, call)), "ava") = (&function, declaration, &*test.runner) else {
        return function;
    };
    // Names are resolved in the macro's file, so those of another file stay as they are written.
    let argument = |node: Node<'a>| match lower(node) {
        code if is_near(test, module) || matches!(code, Code::Literal(_)) => code,
        Code::Function(_) => Code::opaque("function".to_owned()),
        _ => Code::opaque(node.print()),
    };
    let arguments = body.parameters.iter().skip(1).cloned().zip(ast::arguments(call).skip(2).map(argument));
    let binds = arguments.map(|(parameter, value)| Code::bind(parameter, value));
    Code::function(vec![], Code::Block(binds.chain([body.body.clone()]).collect()), body.is_async)
}

/// The functions that a test hands to a macro of another file, as in `test(title, withServer, async t => …)`.
fn handed_to_macro<'a>(test: &Test, declaration: Option<(Module<'a>, Node<'a>)>) -> Vec<Source<'a>> {
    let is_far_macro = |(module, _): &(Module<'a>, _)| &*test.runner == "ava" && !is_near(test, *module);
    let Some((module, call)) = declaration.filter(is_far_macro) else { return vec![] };
    let functions = ast::arguments(call).skip(1).filter(|node| ast::is_function(*node));
    functions.map(|node| Source { file: module.path().clone(), code: lower::function(node) }).collect()
}

fn is_near(test: &Test, module: Module<'_>) -> bool {
    test.function.as_ref().is_some_and(|handle| handle.file == *module.path())
}

/// By the block that declares them.
struct Hooks(FxHashMap<u32, Vec<u32>>);

/// The functions of the hooks that run around a test.
fn hooks<'a>(modules: &Modules<'a>, module: Module<'a>, declaration: Node<'a>) -> Vec<Source<'a>> {
    let Hooks(by_block) = modules.sources.derived(module.file, 0, || {
        let mut by_block = FxHashMap::<u32, Vec<u32>>::default();
        for call in module.root().descendants().filter(|node| node.kind() == "call_expression") {
            let name = ast::callee(call).map(|callee| callee.field("property").unwrap_or(callee).text());
            if name.is_some_and(|name| is_among(HOOKS, name))
                && let Some(block) = call.ancestors().nth(1)
            {
                let functions =
                    ast::arguments(call).filter(|node| ast::is_function(*node) || node.kind() == "identifier");
                by_block.entry(block.index()).or_default().extend(functions.map(Node::index));
            }
        }
        Hooks(by_block)
    });
    let functions = declaration.ancestors().filter_map(|block| by_block.get(&block.index())).flatten();
    functions.map(|index| Source { file: module.path().clone(), code: lower(module.node(*index)) }).collect()
}

struct JavaScript<'m, 'a> {
    names: Names<'m, 'a>,
    /// The name of the test's first parameter: its context, or its `done`.
    context: &'a str,
    is_playwright: bool,
}

impl<'a> Dialect<'a> for JavaScript<'_, 'a> {
    fn vocabulary(&self) -> &'static Vocabulary {
        &words::VOCABULARY
    }

    fn resolve(&self, file: &FilePath, at: Node<'a>, path: &[&str]) -> Option<Definition<'a>> {
        self.names.resolve(file, at, path)
    }

    fn method(&self, file: &FilePath, receiver: &Value, name: &str) -> Option<Source<'a>> {
        self.names.method(file, receiver, name)
    }

    fn has_truthy_values(&self) -> bool {
        true
    }

    fn read(&self, value: &Value) -> Option<Reading> {
        queries::supertest(value)
            .or_else(|| chains::read(value, self.is_playwright))
            .or_else(|| queries::method(value, self.context))
            .or_else(|| queries::query(value).filter(|_| !self.is_playwright))
    }
}
