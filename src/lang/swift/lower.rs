//! Swift's syntax as the code that the assertion walker follows.

use std::iter::Peekable;

use super::expression::{Clause, Expression, Operand, is_compound};
use super::flow::{case_label, guard};
use super::grammar::{Call, arguments, is_directive, is_masked, name_of};
use super::outline::Outline;
use super::scope::parameters;
use crate::lang::checks::{Catch, Code, Pattern};
use crate::model::{Shape, State};
use crate::syntax::Node;

#[derive(Clone, Copy)]
pub struct Lowering<'t>(pub &'t Outline);

impl<'t> Lowering<'t> {
    pub fn lower(self, node: Node<'t>) -> Code<'t> {
        if is_masked(node) {
            return masked(node);
        }
        if let Some(text) = node.string() {
            return Code::text(text);
        }
        let expression = is_compound(node).then(|| Expression::of(node));
        if let Some(expression) = expression.filter(|expression| expression.as_node() != Some(node)) {
            return self.expression(&expression);
        }
        let all = |field| node.fields(field).map(|part| self.lower(part));
        match node.kind() {
            "simple_identifier" | "self_expression" | "super_expression" => Code::Name(name_of(node).to_owned(), node),
            "nil_literal" => Code::literal(Shape::Null),
            "boolean_literal" => Code::boolean(node.text() == "true"),
            "integer_literal" | "real_literal" | "hex_literal" | "oct_literal" | "bin_literal" => {
                Code::number(node.text())
            }
            "line_string_literal" | "multi_line_string_literal" => {
                Code::operation("template", node.children().map(|part| self.lower(part)))
            }
            "line_str_text" | "multi_line_str_text" | "str_escaped_char" => Code::text(node.print()),
            "interpolated_expression" | "directly_assignable_expression" => self.optional(node.children().last()),
            "array_literal" => Code::List(all("element").collect(), node),
            "tuple_expression" => Code::List(all("value").collect(), node),
            "dictionary_literal" => {
                let keys = node.fields("key").map(Node::key);
                Code::Record(keys.zip(all("value")).collect(), node)
            }
            "user_type" | "availability_condition" | "key_path_expression" => Code::opaque(node.print()),
            "macro_invocation" => {
                self.call(Code::Name(Call::of(node).map_or("", |call| call.name).to_owned(), node), node)
            }
            "constructor_expression" => self.call(self.optional(node.field("constructed_type")), node),
            "ternary_expression" => {
                let part = |field| self.optional(node.field(field));
                Code::branch(
                    part("condition"),
                    part("if_true"),
                    part("if_false"),
                    node.field("condition").unwrap_or(node),
                )
            }
            "lambda_literal" => self.closure(node),
            "computed_property" => self.lower_block(node),
            "function_declaration" | "init_declaration" => self.function(node),
            _ => self.statement(node),
        }
    }

    pub fn optional(self, node: Option<Node<'t>>) -> Code<'t> {
        node.map_or(Code::NOTHING, |node| self.lower(node))
    }

    fn lower_block(self, owner: Node<'t>) -> Code<'t> {
        self.optional(owner.child_of_kind("statements"))
    }

    fn statement(self, node: Node<'t>) -> Code<'t> {
        match node.kind() {
            "statements" => self.compiled(&mut node.children().peekable(), false),
            "assignment" => {
                let (target, value) = (self.optional(node.field("target")), self.optional(node.field("result")));
                match node.field("operator").map_or("", |operator| operator.text().trim_end_matches('=')) {
                    _ if node.field("target").is_some_and(|target| target.text() == "_") => value,
                    "" => Code::assign(target, value),
                    operator => Code::update(target, operator, [value]),
                }
            }
            "if_statement" => Code::Block(self.branches(node)),
            "switch_statement" => self.switch(node),
            "for_statement" => {
                let (item, body) = (node.field("item").map_or(Pattern::Ignored, pattern), self.lower_block(node));
                let filter = node.child_of_kind("where_clause").and_then(|clause| clause.child(1));
                let body = filter
                    .into_iter()
                    .fold(body, |body, filter| Code::branch(self.lower(filter), body, Code::NOTHING, filter));
                Code::repeat(item, self.optional(node.field("collection")), body)
            }
            "while_statement" | "repeat_while_statement" => {
                let (mut bindings, condition) = self.clauses(node);
                bindings.push(Code::repeat(Pattern::Ignored, condition, self.lower_block(node)));
                Code::Block(bindings)
            }
            "do_statement" => self.attempt(node),
            "control_transfer_statement" => self.transfer(node),
            _ => Code::other(node, |part| self.lower(part)),
        }
    }

    /// The statements of a block, or those up to the next directive of the `#if` that they stand in.
    fn compiled(self, statements: &mut Peekable<impl Iterator<Item = Node<'t>>>, is_under_if: bool) -> Code<'t> {
        let mut codes = vec![];
        let opens = |statement: Node<'t>| is_directive(statement) && statement.text().starts_with("#if");
        while let Some(statement) = statements.next_if(|next| !is_under_if || !is_directive(*next) || opens(*next)) {
            match statement.kind() {
                _ if let Some(tried) = ignores_error_of(statement) => {
                    codes.push(Code::ignoring_errors(self.lower(tried), false))
                }
                "guard_statement" => codes.extend(self.branches(statement)),
                "property_declaration" => codes.extend(self.bindings(statement)),
                "function_declaration" => {
                    let name = statement.field("name").map_or(Pattern::Ignored, pattern);
                    codes.push(Code::bind(name, self.function(statement)));
                }
                _ if opens(statement) => codes.push(self.directive(statement, statements)),
                _ => codes.push(self.lower(statement)),
            }
        }
        Code::Block(codes)
    }

    /// An `#if`, `#elseif` or `#else`, with all that follows it up to the `#endif`.
    fn directive(self, directive: Node<'t>, statements: &mut Peekable<impl Iterator<Item = Node<'t>>>) -> Code<'t> {
        let Some(region) = self.0.regions.around(directive.end(), directive.start()).next() else {
            return Code::NOTHING;
        };
        let then = self.compiled(statements, true);
        let otherwise = statements.next().map_or(Code::NOTHING, |next| self.directive(next, statements));
        let holds = match &region.condition {
            _ if directive.text() == "#else" => return then,
            known if known.is_always() || known.is_never() => Code::boolean(known.is_always()),
            condition => Code::opaque(condition.text.clone()),
        };
        Code::branch(holds, then, otherwise, directive)
    }

    fn bindings(self, declaration: Node<'t>) -> Vec<Code<'t>> {
        let is_constant = declaration.child_of_kind("value_binding_pattern").is_some_and(|word| word.text() == "let");
        let (mut name, mut bindings) = (Pattern::Ignored, vec![]);
        for part in declaration.children() {
            match part.field_name() {
                "name" => name = pattern(part),
                "value" | "computed_value" => {
                    // A `var` may be changed in place or through `&`, with no assignment to see.
                    let value = self.lower(part);
                    let is_literal = matches!(value, Code::Literal(_) | Code::List(..) | Code::Record(..));
                    let value = if is_literal && !is_constant { Code::operation("variable", [value]) } else { value };
                    bindings.push(Code::bind(name.clone(), value));
                }
                _ => {}
            }
        }
        bindings
    }

    /// The names that a statement's conditions bind, and those conditions as one.
    fn clauses(self, statement: Node<'t>) -> (Vec<Code<'t>>, Code<'t>) {
        let mut bindings = vec![];
        let conditions = Clause::all_of(statement).into_iter().map(|clause| match clause {
            Clause::Holds(condition) => self.lower(condition),
            Clause::Matches(pattern, value) => Code::operation("==", [self.lower(value), Code::opaque(pattern)]),
            Clause::Unwraps(name, value) => {
                bindings.extend(value.map(|value| Code::hold(name_of(name), self.lower(value))));
                Code::operation("!=", [Code::Name(name_of(name).to_owned(), name), Code::literal(Shape::Null)])
            }
        });
        let condition = conditions.reduce(|all, next| Code::operation("&&", [all, next])).unwrap_or(Code::NOTHING);
        (bindings, condition)
    }

    /// An `if` or a `guard`, after the names that it binds.
    fn branches(self, statement: Node<'t>) -> Vec<Code<'t>> {
        let (mut codes, condition) = self.clauses(statement);
        let then = statement.parts().take_while(|part| part.kind() != "else").find(|part| part.kind() == "statements");
        let otherwise = statement.parts().skip_while(|part| part.kind() != "else").nth(1);
        let shown = statement
            .children()
            .filter(|part| matches!(part.field_name(), "condition" | "bound_identifier"))
            .last()
            .unwrap_or(statement);
        // A helper for both libraries makes the same check in either branch.
        let is_for_both =
            otherwise.is_some() && statement.fields("condition").any(|part| part.text().starts_with("Test.current"));
        codes.push(match is_for_both {
            true => self.optional(otherwise),
            false => Code::branch(condition, self.optional(then), self.optional(otherwise), shown),
        });
        codes
    }

    /// The last entry is what is left when no other matches, as a `switch` covers every value.
    fn switch(self, statement: Node<'t>) -> Code<'t> {
        let Some(subject) = statement.field("expr") else { return Code::NOTHING };
        let entries: Vec<_> = statement.children().filter(|part| part.kind() == "switch_entry").collect();
        let Some((last, others)) = entries.split_last() else { return Code::NOTHING };
        let arms = others.iter().map(|entry| {
            let matches =
                Code::operation("==", [Code::Name(subject.print(), statement), Code::opaque(case_label(*entry))]);
            (matches, self.lower_block(*entry), entry.child(0).unwrap_or(*entry))
        });
        let choice = Code::choice(arms, self.lower_block(*last));
        Code::Block(vec![Code::hold(subject.print(), self.lower(subject)), choice])
    }

    fn attempt(self, statement: Node<'t>) -> Code<'t> {
        let body = statement.child_of_kind("statements");
        let fails =
            |call: Call<'t>| matches!(call.name, "XCTFail" | "record") || call.node.text() == "#expect(Bool(false))";
        // A failed assertion throws nothing, but an error before it keeps it from running.
        let skips_assertions = body
            .is_some_and(|body| body.text().contains("try ") && !body.descendants().filter_map(Call::of).any(fails));
        let catches = statement.children().filter(|part| part.kind() == "catch_block").map(|block| {
            let error = block.field("error");
            let name = error.and_then(|error| error.descendants().find(|part| part.field_name() == "bound_identifier"));
            let kind = error
                .filter(|error| error.child_of_kind("value_binding_pattern").is_none())
                .map(|error| error.field("name").unwrap_or(error));
            Catch {
                error: Pattern::Name(name.map_or("error", name_of).to_owned()),
                types: kind.map(|kind| Code::opaque(super::expression::pattern(kind.text()))).into_iter().collect(),
                catches_failures: skips_assertions && kind.is_none(),
                body: self.lower_block(block),
            }
        });
        Code::Try(Box::new(self.optional(body)), catches.collect())
    }

    fn transfer(self, statement: Node<'t>) -> Code<'t> {
        let value = statement.children().last().filter(|value| value.kind() != "throw_keyword");
        let leaves_loop = || {
            let mut outer = statement.ancestors().map(Node::kind);
            outer.find(|kind| {
                matches!(*kind, "switch_entry" | "for_statement" | "while_statement" | "repeat_while_statement")
            }) != Some("switch_entry")
        };
        match statement.parts().next().map_or("", Node::text) {
            // A skip is a guard of the test, and says nothing of its assertions.
            "throw" if value.and_then(Call::of).and_then(guard).is_some_and(|(state, _)| state == State::Skip) => {
                Code::NOTHING
            }
            "throw" => Code::throw(self.optional(value), statement),
            "return" => Code::returning(self.optional(value)),
            "continue" => Code::Leave,
            "break" if leaves_loop() => Code::Leave,
            _ => Code::NOTHING,
        }
    }

    pub fn closure(self, closure: Node<'t>) -> Code<'t> {
        let declared = closure
            .field("type")
            .into_iter()
            .flat_map(Node::descendants)
            .filter(|node| node.kind() == "lambda_parameter");
        let mut names: Vec<_> = declared.filter_map(|parameter| parameter.field("name")).map(pattern).collect();
        if names.is_empty() {
            names = ["$0", "$1"].map(|name| Pattern::Name(name.to_owned())).into();
        }
        Code::function(names, self.lower_block(closure), false)
    }

    /// Arguments without a label come by position, then a trailing closure, and the rest by their label.
    pub fn function(self, function: Node<'t>) -> Code<'t> {
        let mut parameters = parameters(function);
        parameters
            .sort_by_key(|parameter| (parameter.label.is_some(), parameter.label.is_some() && !parameter.is_closure));
        let patterns = parameters.iter().map(|parameter| {
            let name = Pattern::Name(parameter.label.unwrap_or(parameter.name).to_owned());
            name.or(parameter.default.map(|default| self.lower(default)))
        });
        let renamed = parameters.iter().filter_map(|parameter| {
            let label = Code::Name(parameter.label.filter(|label| *label != parameter.name)?.to_owned(), function);
            Some(Code::hold(parameter.name, label))
        });
        let body = function.field("body").map_or(Code::NOTHING, |body| self.lower_block(body));
        Code::function(patterns.collect(), Code::Block(renamed.chain([body]).collect()), false)
    }

    fn expression(self, expression: &Expression<'t>) -> Code<'t> {
        match expression {
            Expression::Operand(operand) => self.operand(operand),
            Expression::Prefix("&", operand) | Expression::Infix(operand, "as" | "as!", _) => self.expression(operand),
            Expression::Prefix(operator, operand) => Code::operation(operator, [self.expression(operand)]),
            Expression::Infix(left, operator, right) => {
                let operator = match *operator {
                    "is" => "instanceof",
                    "===" => "==",
                    "!==" => "!=",
                    "~=" => "matches",
                    "..." => "through",
                    other => other,
                };
                Code::operation(operator, [self.expression(left), self.expression(right)])
            }
        }
    }

    fn operand(self, operand: &Operand<'t>) -> Code<'t> {
        let base = if operand.is_implicit {
            Code::opaque(format!(".{}", name_of(operand.base)))
        } else {
            self.lower(operand.base)
        };
        operand.suffixes.iter().fold(base, |head, node| match (node.kind(), node.parts().last()) {
            ("navigation_expression", Some(suffix)) => match suffix.field("suffix").map(|name| (name_of(name), name)) {
                Some(("self", _)) | None => head,
                Some((name, at)) if matches!(&head, Code::Name(receiver, _) if receiver == "self") => {
                    Code::Name(name.to_owned(), at)
                }
                Some((name, _)) => head.field(name, *node),
            },
            ("call_expression", Some(suffix)) if suffix.text().starts_with('[') => {
                let keys = arguments(suffix).into_iter().map(|key| self.lower(key.value));
                keys.fold(head, Code::index)
            }
            ("call_expression", _) => self.call(head, *node),
            _ => head,
        })
    }
}

/// The expression of a statement that is `try? …`, `_ = try? …` or `let _ = try? …`.
fn ignores_error_of(statement: Node<'_>) -> Option<Node<'_>> {
    let is_dropped = statement.field("target").or(statement.field("name")).is_some_and(|target| target.text() == "_");
    let value = if is_dropped { statement.field("result").or(statement.field("value"))? } else { statement };
    value.text().starts_with("try?").then_some(value)
}

/// A statement that could not be parsed counts as one assertion if it has any.
fn masked(node: Node<'_>) -> Code<'_> {
    match ["XCTAssert", "#expect", "#require"].iter().any(|name| node.text().contains(name)) {
        true => Code::Name("assert".to_owned(), node).call(vec![Code::opaque(node.print())], node),
        false => Code::NOTHING,
    }
}

fn pattern(node: Node<'_>) -> Pattern<'_> {
    let parts: Vec<_> = node.children().filter(|part| matches!(part.kind(), "pattern" | "simple_identifier")).collect();
    match (node.kind(), &parts[..]) {
        ("simple_identifier", _) => Pattern::Name(name_of(node).to_owned()),
        (_, [only]) => pattern(*only),
        _ => Pattern::List(parts.into_iter().map(pattern).collect()),
    }
}
