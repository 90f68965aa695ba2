//! The calls and statements by which running Python code skips a test.

use std::rc::Rc;

use super::classes::Class;
use super::conditions::cannot_import;
use super::names::{Code, Names};
use super::nodes::{Shapes, is_definition};
use super::vocabulary::is_assertion;
use crate::lang::exits::{Effect, Exits, Flow};
use crate::model::{Condition, FilePath, Guard, Origin, State};
use crate::syntax::Node;

/// Exceptions that skip the test which raises them.
const SKIP_ERRORS: [&str; 3] = ["SkipTest", "Skipped", "skip.Exception"];

/// Statements whose block may not run, or not to its end.
const UNSURE: [&str; 4] = ["for_statement", "while_statement", "try_statement", "with_statement"];

pub struct Python<'n, 'a> {
    names: &'n Names<'a>,
    /// The class of `self`.
    class: Option<Rc<Class<'a>>>,
}

pub type Stops<'n, 'a> = Exits<Python<'n, 'a>>;

impl<'a> Names<'a> {
    pub fn stops(&self, class: Option<Rc<Class<'a>>>) -> Stops<'_, 'a> {
        Exits::new(Python { names: self, class })
    }
}

/// The skips of functions, or of statements of a module, that run before a test.
pub fn of_hooks<'a>(
    stops: &mut Stops<'_, 'a>,
    hooks: impl IntoIterator<Item = Code<'a>>,
    origin: Origin,
) -> Vec<Guard> {
    hooks.into_iter().flat_map(|hook| stops.of_hook(hook)).map(|guard| Guard { origin, ..guard }).collect()
}

/// The statements that may skip a module as it is imported.
pub fn top_level(module: Code<'_>) -> impl Iterator<Item = Code<'_>> {
    let runs = |statement: &Node<'_>| !is_definition(statement.field("definition").unwrap_or(*statement));
    module.node.children().filter(runs).map(move |statement| module.at(statement))
}

impl<'a> Flow<'a> for Python<'_, 'a> {
    type Function = Code<'a>;

    fn code(&self, function: Code<'a>) -> Option<(&FilePath, Node<'a>)> {
        let body = function.node.field("body").filter(|_| self.is_function(function.node));
        Some((function.path, body.unwrap_or(function.node)))
    }

    fn effect(&self, function: Code<'a>, node: Node<'a>) -> Option<Effect<'a, Code<'a>>> {
        let effect = match node.kind() {
            "return_statement" | "continue_statement" => return Some(Effect::Returns),
            "assert_statement" | "call" if is_assertion(node) => return Some(Effect::Asserts),
            "call" => self.of_call(function.at(node))?,
            "raise_statement" => {
                let error = node.child(0).filter(|error| is_skip_error(error.callee()))?;
                Effect::Guards(State::Skip, Condition::constant(true), self.names.reason(function.at(error), 0))
            }
            _ => return None,
        };
        let mut outer = node.ancestors().take_while(|outer| *outer != function.node);
        (!outer.any(|outer| self.is_function(outer) || catches_skips(outer))).then_some(effect)
    }

    fn runs_if(&self, function: Code<'a>, node: Node<'a>, block: Node<'a>) -> Condition {
        let is_exit = matches!(node.kind(), "return_statement" | "continue_statement");
        let mut outer = node.ancestors().take_while(|outer| is_exit && block.contains(*outer));
        let unsure = outer.find(|outer| UNSURE.contains(&outer.kind()));
        let left =
            unsure.map(|it| Condition::term(format!("`{}` is left early", it.kind().trim_end_matches("_statement"))));
        left.into_iter().fold(self.names.runs_if(function.at(node)), Condition::and)
    }

    fn is_function(&self, node: Node<'a>) -> bool {
        matches!(node.kind(), "function_definition" | "lambda")
    }
}

impl<'a> Python<'_, 'a> {
    fn of_call(&self, code: Code<'a>) -> Option<Effect<'a, Code<'a>>> {
        let (names, call) = (self.names, code.node);
        let always = |state| Some(Effect::Guards(state, Condition::constant(true), names.reason(code, 0)));
        match call.callee().last_name() {
            "skipTest" => return always(State::Skip),
            "applymarker" | "add_marker" => {
                let marks = names.marks_in(code.at(call.positional().next()?));
                let guard = names.follow(code, || names.guards_of(&marks, Origin::Test).pop())?;
                return Some(Effect::Guards(guard.state, guard.applies(), guard.reason));
            }
            _ => {}
        }
        let callee = names.callee(code, self.class.as_deref());
        match callee.external() {
            "pytest.skip" => always(State::Skip),
            "pytest.xfail" => always(State::ExpectedToFail),
            "pytest.importorskip" => {
                let module = call.argument(0, "modname")?.print();
                let missing = Condition::term(cannot_import(&module));
                let old = call.argument(1, "minversion").map(|least| format!("{module} is below {}", least.print()));
                let condition = old.into_iter().map(Condition::term).fold(missing, Condition::or);
                Some(Effect::Guards(State::Skip, condition, names.reason(code, 2)))
            }
            _ => {
                callee.of_kind("function_definition").map(|helper| Effect::Calls(helper, arguments(call, helper.node)))
            }
        }
    }
}

/// What a call gives each of a function's parameters. A default counts only where it is a constant.
fn arguments<'a>(call: Node<'a>, function: Node<'a>) -> Vec<(&'a str, Node<'a>)> {
    let parameters = function.field("parameters").into_iter().flat_map(Node::children);
    let parameters = parameters.filter(|parameter| !matches!(parameter.text(), "self" | "cls" | "/"));
    let is_spread = call.arguments().any(|argument| argument.kind().ends_with("_splat"));
    let given = |(position, parameter): (usize, Node<'a>)| {
        let name = parameter.child(0).unwrap_or(parameter).text();
        let default = parameter.field("value").filter(|value| matches!(value.kind(), "true" | "false" | "none"));
        Some((name, call.argument(position, name).or(default)?))
    };
    parameters.take_while(|it| !is_spread && !it.text().starts_with('*')).enumerate().filter_map(given).collect()
}

fn is_skip_error(error: Node<'_>) -> bool {
    let is_whole = |rest: &str| rest.is_empty() || rest.ends_with('.');
    SKIP_ERRORS.iter().any(|name| error.text().strip_suffix(name).is_some_and(is_whole))
}

/// Whether skips in this block are themselves under test, by `pytest.raises(SkipTest)` or an `except`.
fn catches_skips(block: Node<'_>) -> bool {
    let owner = block.parent().filter(|it| matches!(it.kind(), "with_statement" | "try_statement"));
    let clauses = owner.filter(|_| block.field_name() == "body").into_iter().flat_map(Node::children);
    clauses.filter(|clause| matches!(clause.kind(), "with_clause" | "except_clause")).any(|clause| {
        let mut named = clause.descendants_where(|inner| inner.kind() != "block");
        named.any(|error| is_skip_error(error) || error.text().ends_with("xfail.Exception"))
    })
}
