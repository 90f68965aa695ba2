//! Judgements by spelling, for code that cannot be read and for deciding what is worth reading.

use std::rc::Rc;

use super::Api;
use super::body::assertions_in;
use crate::lang::js::ast;
use crate::lang::js::eval::{Closure, FrameId, List, Machine, Value};
use crate::lang::js::runners::{self, GLOBALS, Role};
use crate::lang::js::scopes::Declaration;
use crate::model::Silences;
use crate::snapshot::File;
use crate::syntax::Node;

/// Words in the name of a function that may declare tests.
const DECLARING_WORDS: [&str; 8] = ["test", "describe", "suite", "spec", "behave", "should", "cases", "scenario"];
/// The calls inside a test that may change its state or settings, or declare a part of it.
const NOTABLE_CALLS: [&str; 19] = [
    "skip",
    "fixme",
    "fail",
    "todo",
    "only",
    "pending",
    "step",
    "test",
    "it",
    "describe",
    "suite",
    "timeout",
    "setTimeout",
    "retries",
    "annotate",
    "info",
    "ignore",
    "retryTimes",
    "setConfig",
];
/// Words in the name of a helper that may skip the test that calls it.
const SKIPPING_WORDS: [&str; 5] = ["skip", "require", "assume", "needs", "fixme"];

fn has_word(name: &str, words: &[&str]) -> bool {
    words.iter().any(|word| name.as_bytes().windows(word.len()).any(|part| part.eq_ignore_ascii_case(word.as_bytes())))
}

/// Whether a file's path says that it is there for the tests.
pub fn is_test_code(path: &str) -> bool {
    has_word(path, &["test", "spec", "e2e", "fixture", "cypress"])
}

/// Whether `name` is `word`, or starts with it as in `itOnLinux`.
fn starts_with_word(name: &str, word: &str) -> bool {
    name.strip_prefix(word).is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_lowercase()))
}

impl<'a> Machine<'_, 'a> {
    /// What `test` or `describe` means when it comes from somewhere that cannot be read.
    pub fn guess_by_name(&self, name: &str) -> Option<Value<'a>> {
        matches!(name, "test" | "it" | "describe").then(|| self.runner_global(name)).flatten()
    }

    /// What an unreadable function is, when its name and its arguments both say so.
    pub fn guess_by_call(&mut self, arguments: &List<'a>, call: Closure<'a>) -> Option<Rc<Api<'a>>> {
        let [Value::Lazy(title), .., Value::Lazy(last)] = arguments.items[..] else { return None };
        let callee = ast::callee(call.node)?;
        let name = ast::root_of(callee);
        let function = ast::arguments(call.node).find(|argument| ast::is_function(*argument)).unwrap_or(last.node);
        if !ast::is_function(function)
            || ast::member(callee).is_some_and(|(_, member)| !matches!(&*member, "skip" | "only"))
        {
            return None;
        }
        let role = match name.text() {
            name if starts_with_word(name, "describe") || name.ends_with("Describe") => Role::Suite,
            name if (starts_with_word(name, "it") || starts_with_word(name, "test") || name.ends_with("Test"))
                && assertions_in(function) > 0 =>
            {
                Role::Test
            }
            _ => return None,
        };
        let is_titled = matches!(self.value(title.node, title.frame), Value::Text(_) | Value::PartialText(_));
        let api = Rc::new(Api::new(self.registry.as_ref().filter(|_| is_titled)?.runner, role));
        match ast::member(callee).map(|(_, modifier)| api.clone().member(&modifier)) {
            Some(Value::Api(modified)) => Some(modified),
            _ => Some(api),
        }
    }

    /// Whether code has a call that may be a runner's or a helper's that declares tests.
    pub fn may_declare(&self, node: Node<'a>, frame: FrameId) -> bool {
        let module = self.frames[frame].module;
        let discovery = &self.modules.sources.options.discovery;
        node.descendants().filter(|inner| inner.kind() == "call_expression").any(|call| {
            let name = ast::root_of(call);
            let member = ast::callee(call).and_then(ast::member).map(|(_, member)| member);
            let is_named = |names: &[String]| names.iter().any(|own| own == name.text());
            runners::find(GLOBALS, name.text()).is_some() && !matches!(name.text(), "expect" | "vi" | "jest")
                || member.is_some_and(|member| matches!(&*member, "test" | "step" | "skip" | "fixme"))
                || name.kind() == "identifier" && (has_word(name.text(), &DECLARING_WORDS) || starts_with_word(name.text(), "it"))
                || is_named(&discovery.test_functions)
                || is_named(&discovery.suite_functions)
                // A wrapper may hand its callback on to something that cannot be read.
                || ast::callee(call) == Some(name) && self.frames[frame].site.is_some() && matches!(module.declaration(name), Some(Declaration::Parameter { .. }))
        })
    }

    /// Whether a helper has tests of its own at the left margin, which is cheaper to see than to parse.
    /// A runner that loads all files into one process would register them only once.
    pub fn declares_on_load(&self, file: &File) -> bool {
        struct DeclaresOnLoad(bool);
        let starts_test = |line: &str| ["test(", "it(", "describe("].iter().any(|start| line.starts_with(start));
        let look = |text: String| Ok(DeclaresOnLoad(text.lines().any(starts_test)));
        self.registry.as_ref().is_some_and(|registry| registry.runner.focus == Silences::File)
            && is_test_code(&file.path)
            && self.modules.sources.outline(file, 0, look).is_ok_and(|found| found.0)
    }

    /// Whether a function of another file is worth following, which the code under test is not.
    pub fn may_lead_to_tests(&mut self, function: Closure<'a>, arguments: &List<'a>) -> bool {
        let module = self.frames[function.frame].module;
        let is_passed_code = |argument: &Value<'a>| match argument {
            Value::Lazy(lazy) => ast::is_function(lazy.node) && self.may_declare(lazy.node, lazy.frame),
            other => matches!(other, Value::Api(_)),
        };
        is_test_code(module.path())
            || arguments.items.iter().any(is_passed_code)
            || self.may_declare(function.node, function.frame)
    }

    /// The calls in a test, a hook or their helper that could matter, in source order.
    pub fn notable_calls(&self, function: Closure<'a>, has_context: bool) -> Rc<[u32]> {
        let contexts: Vec<_> =
            ast::parameters(function.node).map(|parameter| ast::parameter_pattern(parameter).text()).collect();
        let takes_context = |call| {
            has_context
                && ast::arguments(call).any(|argument| argument.kind() == "this" || contexts.contains(&argument.text()))
        };
        let is_notable = |call: &Node<'a>| match ast::callee(*call) {
            Some(callee) if let Some((object, name)) = ast::member(callee) => {
                NOTABLE_CALLS.contains(&&*name) || name == "push" && object.text().ends_with("annotations")
            }
            Some(callee) => {
                let name = callee.text();
                let is_local = || {
                    matches!(
                        self.frames[function.frame].module.declaration(callee),
                        Some(Declaration::Named(_) | Declaration::Variable { .. })
                    )
                };
                callee.kind() == "identifier"
                    && !matches!(name, "require" | "setTimeout")
                    && (NOTABLE_CALLS.contains(&name)
                        || has_word(name, &SKIPPING_WORDS)
                        || takes_context(*call) && (has_word(name, &DECLARING_WORDS) || is_local()))
            }
            None => false,
        };
        function
            .node
            .descendants()
            .filter(|node| node.kind() == "call_expression")
            .filter(is_notable)
            .map(Node::index)
            .collect()
    }
}
