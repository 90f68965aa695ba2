//! The arguments of `@Test` and `@Suite`: traits, and the tables after `arguments:`.

use std::rc::Rc;
use std::sync::Arc;

use super::expression::{Expression, condition};
use super::grammar::{Call, answer, arguments, attributes, name_of};
use super::scope::{Member, Scope, Type, overload};
use crate::limits;
use crate::model::{Annotation, Condition, Guard, Origin, Setting, State, Table};
use crate::syntax::Node;

/// The types whose extensions hold a project's own traits.
const TRAIT_TYPES: &[&str] = &["Trait", "TestTrait", "SuiteTrait", "ConditionTrait"];

#[derive(Default, Clone)]
pub struct Traits {
    pub guards: Vec<Guard>,
    pub tags: Vec<String>,
    pub annotations: Vec<Annotation>,
    pub timeout: Option<Setting>,
}

impl Traits {
    /// Adds those of a function or a type, written in its attribute of this name.
    pub fn add<'a>(&mut self, scope: &Scope<'_, 'a>, declaration: Member<'a>, attribute: &str, origin: Origin) {
        let guard = |node: Node<'a>, condition: Condition, reason| {
            Guard { reason, origin, ..Guard::new(State::Skip, node.place(declaration.source.path())) }
                .only_if(condition)
        };
        for available in attributes(declaration.node, "available") {
            self.guards.extend(unavailability(available).and_then(|condition| guard(available, condition, None)));
        }
        let given = attributes(declaration.node, attribute).flat_map(arguments);
        for node in given.take_while(|argument| argument.label.is_none()).map(|argument| argument.value) {
            match Call::of(node).map(|call| (call.name, call)) {
                Some(("tags", call)) => self.tags.extend(call.arguments().iter().map(|tag| tag_name(tag.value))),
                Some(("timeLimit", call)) => self.limit(call, origin),
                Some(("bug", call)) => self.annotations.push(Annotation {
                    kind: "bug".into(),
                    description: call.message(),
                    line: node.line(),
                }),
                _ => {
                    let calls = Call::of(node).into_iter().chain(own_trait(scope, declaration.at(node)));
                    self.guards.extend(calls.filter_map(|call| guard(node, disabled_if(call)?, call.message())));
                }
            }
        }
    }

    /// The shortest limit applies.
    fn limit(&mut self, call: Call<'_>, origin: Origin) {
        let minutes = || Call::of(call.arguments().first()?.value)?.argument_as_number();
        let limit = minutes().map(|minutes| Setting { value: minutes.saturating_mul(60_000), origin });
        self.timeout = limit.into_iter().chain(self.timeout).min_by_key(|limit| limit.value);
    }
}

impl Call<'_> {
    fn argument_as_number(self) -> Option<u64> {
        self.arguments().first()?.value.print().parse().ok()
    }
}

fn tag_name(tag: Node<'_>) -> String {
    tag.print().trim_start_matches("Tag.").trim_start_matches('.').to_owned()
}

fn disabled_if(call: Call<'_>) -> Option<Condition> {
    let closure =
        || call.arguments().into_iter().map(|argument| argument.value).find(|value| value.kind() == "lambda_literal");
    let given = || call.argument("if").or_else(closure).map(condition);
    match call.name {
        "disabled" => Some(Condition::all(given())),
        "enabled" => Some(given()?.negated()),
        _ => None,
    }
}

/// The calls in a trait that the project defines, such as `.requiresNetwork`.
fn own_trait<'a>(scope: &Scope<'_, 'a>, used: Member<'a>) -> Vec<Call<'a>> {
    let call = Call::of(used.node);
    let Some(name) = call.map(|call| call.name).or(used.node.field("target").map(name_of)) else { return vec![] };
    if matches!(name, "disabled" | "enabled" | "serialized") {
        return vec![];
    }
    let kinds = TRAIT_TYPES.iter().map(|kind| scope.type_named(used.source, &[(*kind).to_owned()]));
    let members: Vec<_> = kinds.flat_map(|kind| kind.members(name, 0)).collect();
    let defined =
        call.and_then(|call| overload(&members, &call.arguments())).map(|found| found.0).or(members.first().copied());
    // One that chooses between traits by an `if` cannot be read.
    let only = defined.map(|member| member.node.field("body").unwrap_or(member.node)).map(answer);
    only.and_then(Call::of).into_iter().collect()
}

/// When `@available(…, unavailable)` keeps a declaration from running.
fn unavailability(attribute: Node<'_>) -> Option<Condition> {
    attribute.children().find(|word| word.text() == "unavailable")?;
    let platform = attribute.child(1).filter(|first| first.text() != "unavailable");
    Some(platform.map_or(Condition::constant(true), |platform| Condition::term(format!("os({})", platform.text()))))
}

/// A table for each collection after `arguments:`, or `None` for one that is not written out.
pub fn tables<'a>(scope: &Scope<'_, 'a>, own: &Rc<Type<'a>>, test: Member<'a>) -> Vec<Option<Arc<Table>>> {
    let given =
        attributes(test.node, "Test").flat_map(arguments).skip_while(|argument| argument.label != Some("arguments"));
    given.map(|argument| table(scope, own, test.at(argument.value), &mut 0).map(Arc::new)).collect()
}

fn table<'a>(scope: &Scope<'_, 'a>, own: &Rc<Type<'a>>, at: Member<'a>, steps: &mut usize) -> Option<Table> {
    *steps += 1;
    if *steps > 4 * limits::HELPER_DEPTH {
        return None;
    }
    let node = answer(at.node);
    let mut follow = |node: Node<'a>| table(scope, own, at.at(node), steps);
    let (receiver, name) = match (node.kind(), Call::of(node)) {
        ("array_literal" | "dictionary_literal", _) => {
            let mut keys = node.fields("key").map(|key| format!("{}: ", key.print()));
            let values = node.children().filter(|child| child.field_name() != "key");
            let rows = values.map(|value| keys.next().unwrap_or_default() + &value.print()).collect();
            return Some(Table { place: node.place(at.source.path()), rows });
        }
        ("as_expression", _) => return follow(node.field("expr")?),
        ("additive_expression", _) => {
            let Expression::Infix(_, "+", _) = Expression::of(node) else { return None };
            let (first, second) = (follow(node.field("lhs")?)?, follow(node.field("rhs")?)?);
            return Some(Table { rows: [first.rows, second.rows].concat(), ..first });
        }
        (_, Some(call)) if call.name == "zip" => {
            let [first, second] = call.arguments()[..] else { return None };
            let (first, second) = (follow(first.value)?, follow(second.value)?);
            let rows = first.rows.iter().zip(second.rows).map(|(a, b)| format!("({a}, {b})")).collect();
            return Some(Table { rows, ..first });
        }
        (_, Some(call)) => (call.receiver, call.name),
        ("simple_identifier", _) => (None, name_of(node)),
        ("navigation_expression", _) => (node.field("target"), name_of(node.field("suffix")?.field("suffix")?)),
        _ => return None,
    };
    let member = *scope.members(own, at.at(node), receiver.map(Node::text), name).first()?;
    table(scope, own, member.at(member.node.field("body").unwrap_or(member.node)), steps)
}
