//! Go's syntax as the neutral `Code` from which assertions are read.

use super::calls::{Call, classify};
use super::nodes::{arguments, items, method_call, parameters, selection, statements};
use super::values::Expr;
use crate::lang::checks::{Code, Pattern};
use crate::model::Shape;
use crate::syntax::Node;

/// Conversions, which change nothing that a check is about.
const CONVERSIONS: [&str; 16] = [
    "any", "byte", "float32", "float64", "int", "int8", "int16", "int32", "int64", "rune", "string", "uint", "uint8",
    "uint16", "uint32", "uint64",
];

/// Lowers the nodes of one file.
pub struct Lower<'a>(pub Expr<'a>);

impl<'a> Lower<'a> {
    pub fn code(&self, node: Node<'a>) -> Code<'a> {
        let field = |name| self.optional(node.field(name));
        match node.kind() {
            "identifier" => Code::name(node),
            "nil" => Code::literal(Shape::Null),
            "true" | "false" => Code::boolean(node.kind() == "true"),
            "int_literal" | "float_literal" => Code::number(node.text()),
            "interpreted_string_literal" | "raw_string_literal" => Code::text(node.string().unwrap_or_default()),
            "selector_expression" => field("operand").field(node.field("field").map_or("", Node::text), node),
            "index_expression" => Code::index(field("operand"), field("index")),
            "call_expression" => self.call(node),
            "type_conversion_expression" if !self.0.at(node).callees().is_empty() => {
                Code::Name(node.text().split('[').next().unwrap_or("").to_owned(), node.field("type").unwrap_or(node))
                    .call(vec![field("operand")], node)
            }
            "type_conversion_expression" | "type_assertion_expression" => field("operand"),
            "unary_expression" | "binary_expression" => self.operation(node),
            "variadic_argument" => Code::operation("...", [self.optional(node.child(0))]),
            "composite_literal" => field("body"),
            "literal_value" => self.literal(node),
            "func_literal" | "function_declaration" | "method_declaration" => self.function(node),
            "block" => self.block(statements(node), vec![]),
            "expression_statement" | "go_statement" | "defer_statement" => self.optional(node.child(0)),
            "labeled_statement" => self.optional(node.child(1)),
            "if_statement" => self.block(node.field("initializer"), vec![self.branch(node)]),
            "expression_switch_statement" | "type_switch_statement" | "select_statement" => {
                self.block(node.field("initializer"), vec![self.cases(node)])
            }
            "for_statement" => self.repeat(node),
            "return_statement" => {
                // Of several results the first stands for all.
                let mut results: Vec<_> = items(node.child(0)).map(|result| self.code(result)).collect();
                results.reverse();
                Code::returning(Code::Block(results))
            }
            "break_statement" if !breaks_loop(node) => Code::NOTHING,
            "break_statement" | "continue_statement" => Code::Leave,
            "inc_statement" | "dec_statement" => Code::update(self.optional(node.child(0)), node.kind(), []),
            "type_declaration" => Code::NOTHING,
            kind if kind.ends_with("_type") => Code::opaque(node.print()),
            _ => Code::other(node, |child| self.code(child)),
        }
    }

    fn optional(&self, node: Option<Node<'a>>) -> Code<'a> {
        node.map_or(Code::NOTHING, |node| self.code(node))
    }

    /// A method takes its receiver first.
    fn function(&self, node: Node<'a>) -> Code<'a> {
        let receiver = node.field("receiver").and_then(|list| list.child(0)).map(|only| only.field("name"));
        let parameter = |name: Option<Node<'a>>| match name.and_then(Node::parent).map(Node::kind) {
            Some("variadic_parameter_declaration") => Pattern::Rest(Box::new(pattern(name))),
            _ => pattern(name),
        };
        let patterns = receiver.into_iter().chain(parameters(node)).map(parameter).collect();
        Code::function(patterns, self.optional(node.field("body")), false)
    }

    fn block(&self, statements: impl IntoIterator<Item = Node<'a>>, rest: Vec<Code<'a>>) -> Code<'a> {
        let mut all = vec![];
        for statement in statements {
            match statement.kind() {
                "short_var_declaration" | "assignment_statement" | "receive_statement" => {
                    self.assignment(
                        statement,
                        items(statement.field("left")).collect(),
                        statement.field("right"),
                        &mut all,
                    );
                }
                "var_declaration" | "const_declaration" => {
                    let specs = statement.descendants_where(|node| node.kind() == "var_spec_list");
                    for spec in specs.filter(|node| node.kind().ends_with("_spec")) {
                        self.assignment(spec, spec.fields("name").collect(), spec.field("value"), &mut all);
                    }
                }
                _ => all.push(self.code(statement)),
            }
        }
        all.extend(rest);
        Code::Block(all)
    }

    /// Of a call's results the first stands for the call, and an error for its field `error`, so that
    /// a function may gain a result without changing what its tests check.
    fn assignment(&self, node: Node<'a>, targets: Vec<Node<'a>>, values: Option<Node<'a>>, out: &mut Vec<Code<'a>>) {
        let values: Vec<_> = items(values).collect();
        // An error comes last, so that is what a last `_` drops.
        let is_error = |target: Node<'a>| match target.text() {
            "_" => targets.last() == Some(&target),
            name => name.starts_with("err") || name.ends_with("Err"),
        };
        let is_shared = match values[..] {
            [value] => targets.len() != 1 || value.kind() == "call_expression" && is_error(targets[0]),
            _ => false,
        };
        if is_shared {
            out.push(Code::hold("_", self.code(values[0])));
        }
        for (position, &target) in targets.iter().enumerate() {
            let result = Code::Name("_".into(), target);
            let value = match values.get(position) {
                _ if is_shared && is_error(target) => result.field("error", target),
                _ if is_shared && position == 0 => result,
                _ if is_shared => result.field(&position.to_string(), target),
                Some(value) => self.code(*value),
                None => Code::operation("zero", [Code::text(target.text())]),
            };
            out.push(match node.field("operator").map(Node::text) {
                None => Code::bind(pattern(Some(target)), value),
                _ if target.text() == "_" => Code::bind(Pattern::Ignored, value),
                Some("=") => Code::assign(self.code(target), value),
                Some(operator) => Code::update(self.code(target), operator.trim_end_matches('='), [value]),
            });
        }
    }

    fn operation(&self, node: Node<'a>) -> Code<'a> {
        match node.operation() {
            Some((None, "&" | "*", operand)) => self.code(operand),
            Some((Some(left), operator @ ("==" | "!="), right))
                if right.text() == "\"\"" && is_diff(self.0.at(left).resolved().node) =>
            {
                if operator == "!=" {
                    self.code(left)
                } else {
                    Code::operation("!", [self.code(left)])
                }
            }
            _ => Code::operator(node, |side| self.code(side)),
        }
    }

    fn literal(&self, node: Node<'a>) -> Code<'a> {
        if node.child(0).is_none_or(|first| first.kind() != "keyed_element") {
            return Code::List(node.children().map(|item| self.code(item)).collect(), node);
        }
        let entry = |pair: Node<'a>| Some((pair.field("key")?.key(), self.optional(pair.field("value"))));
        Code::Record(node.children().filter_map(entry).collect(), node)
    }

    fn call(&self, node: Node<'a>) -> Code<'a> {
        let (call, Some(function)) = (self.0.at(node), node.field("function")) else { return Code::NOTHING };
        let given = |skipped| arguments(node).skip(skipped).map(|argument| self.code(argument)).collect::<Vec<_>>();

        match (classify(&call), selection(function), arguments(node).count()) {
            (Call::Failure, ..) => Code::assertion("Fail").call(vec![], node),
            (Call::Assertion(name, skipped), receiver, _) => {
                let name = name.strip_suffix('f').filter(|_| !name.ends_with("Of")).unwrap_or(name);
                let mock = receiver
                    .filter(|_| name.starts_with("Assert") && name != "Assert")
                    .map(|(mock, _)| self.code(mock));
                Code::assertion(name).call(mock.into_iter().chain(given(skipped)).collect(), node)
            }
            (Call::Skip, ..) => Code::NOTHING,
            (_, None, 1) if function.text() == "panic" => Code::throw(Code::Block(given(0)), node),
            (_, None, 1) if CONVERSIONS.contains(&function.text()) => self.optional(arguments(node).next()),
            // An error and its message are one subject.
            (_, Some((error, "Error")), 0) => self.code(error),
            (_, _, 2..) if is_diff(node) => Code::operation("!=", given(0).into_iter().take(2).rev()),
            (Call::Other, Some((receiver, name)), _) if self.is_helper_method(&call) => {
                Code::Name(name.to_owned(), function).call([vec![self.code(receiver)], given(0)].concat(), node)
            }
            _ => self.code(function).call(given(0), node),
        }
    }

    /// Whether this calls a method of the tests, under a name that no variable hides.
    fn is_helper_method(&self, call: &Expr<'a>) -> bool {
        let name = call.node.field("function").and_then(|function| function.field("field"));
        name.is_some_and(|name| self.0.source.outline.local(name).is_none())
            && call.callees().first().is_some_and(|callee| callee.node.kind() == "method_declaration")
    }

    fn branch(&self, node: Node<'a>) -> Code<'a> {
        let Some(condition) = node.field("condition") else { return Code::NOTHING };
        let (then, otherwise) = (self.optional(node.field("consequence")), self.optional(node.field("alternative")));
        // After `if !assert.NoError(…) { return }` the test goes on as if there were no `if`.
        let is_assertion = |node: Node<'a>| matches!(classify(&self.0.at(node)), Call::Assertion(..));
        match condition.operation() {
            Some((None, "!", operand)) if is_assertion(operand) => Code::Block(vec![self.code(operand), otherwise]),
            _ if is_assertion(condition) => Code::Block(vec![self.code(condition), then]),
            _ => Code::branch(self.code(condition), then, otherwise, condition),
        }
    }

    fn cases(&self, node: Node<'a>) -> Code<'a> {
        let default =
            node.child_of_kind("default_case").map_or(Code::NOTHING, |case| self.block(statements(case), vec![]));
        let cases = node.children().filter(|case| case.kind().ends_with("_case") && case.kind() != "default_case");
        let option = |value: Node<'a>| match (node.field("value"), node.kind()) {
            (Some(subject), "type_switch_statement") => {
                Code::operation("instanceof", [self.code(subject), Code::opaque(value.print())])
            }
            (Some(subject), _) => Code::operation("==", [self.code(subject), self.code(value)]),
            // How long a `select` waits is no part of what it checks.
            (None, "select_statement") if value.text().contains("time.After") => Code::opaque("timeout"),
            (None, _) => {
                self.code(value.field("right").filter(|_| value.kind() == "receive_statement").unwrap_or(value))
            }
        };
        let arm = |case: Node<'a>| {
            let heads =
                || case.children().filter(|head| head.kind() != "statement_list").flat_map(|head| items(Some(head)));
            let condition =
                heads().take(crate::limits::HELPER_DEPTH).map(option).reduce(|a, b| Code::operation("||", [a, b]));
            let received = case.field("communication").filter(|head| head.field("left").is_some());
            let then = self.block(received.into_iter().chain(statements(case)), vec![]);
            (condition.unwrap_or(Code::NOTHING), then, heads().next().unwrap_or(case))
        };
        Code::choice(cases.map(arm), default)
    }

    fn repeat(&self, node: Node<'a>) -> Code<'a> {
        let body = self.optional(node.field("body"));
        let head = node.child(0).filter(|head| head.kind() != "block");
        let Some(clause) = head.filter(|head| head.kind() == "range_clause") else {
            let clause = head.filter(|head| head.kind() == "for_clause");
            let update = clause.and_then(|clause| clause.field("update"));
            let condition = self.optional(clause.map_or(head, |clause| clause.field("condition")));
            let turns = Code::repeat(Pattern::List(vec![]), condition, self.block(update, vec![body]));
            return self.block(clause.and_then(|clause| clause.field("initializer")), vec![turns]);
        };
        let mut names = items(clause.field("left"));
        let (key, value) = (names.next(), names.next());
        let key = Code::bind(pattern(key), Code::operation("key", []));
        Code::repeat(
            value.map_or(Pattern::List(vec![]), |value| pattern(Some(value))),
            self.optional(clause.field("right")),
            Code::Block(vec![key, body]),
        )
    }
}

fn pattern<'a>(name: Option<Node<'_>>) -> Pattern<'a> {
    name.filter(|name| name.text() != "_").map_or(Pattern::Ignored, |name| Pattern::Name(name.text().to_owned()))
}

/// `cmp.Diff(want, got)`, which is empty when the two are equal.
fn is_diff(call: Node<'_>) -> bool {
    method_call(call).is_some_and(|(package, name)| package.text() == "cmp" && name == "Diff")
}

fn breaks_loop(statement: Node<'_>) -> bool {
    let left = statement.ancestors().find(|outer| outer.kind() == "for_statement" || outer.kind().ends_with("_case"));
    statement.child(0).is_some() || left.is_some_and(|left| left.kind() == "for_statement")
}
