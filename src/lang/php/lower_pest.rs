//! Pest's chains as the assertion walker follows them.

use super::grammar::Call;
use super::lower::{Lowering, THIS, member_name, throwing};
use super::pest::{Chain, is_modifier};
use super::vocabulary::KEY_WITH_VALUE;
use crate::lang::checks::Code;
use crate::syntax::Node;

impl<'t> Lowering<'t> {
    /// A chain of Pest's expectations, as one `expect(subject)->matcher()` for each matcher in it.
    pub fn expectations(self, node: Node<'t>) -> Option<Code<'t>> {
        let links = std::iter::successors(Some(node), |link| link.field("object"));
        let mut links: Vec<_> = links.collect();
        let first = links.iter().rposition(|link| Call::of(*link).is_some_and(|call| call.name == "expect"))?;
        links.truncate(first + 1);
        let (mut codes, mut is_negated) = (vec![], false);
        let (mut whole, mut subject) = (Code::NOTHING, Code::NOTHING);
        for link in links.into_iter().rev() {
            let call = Call::of(link);
            match (
                call.map_or_else(|| member_name(link), |call| call.name),
                call.and_then(|call| call.arguments().next()),
            ) {
                ("expect" | "and", Some(value)) => {
                    codes.push(Code::hold(value.print(), self.lower(value)));
                    whole = Code::Name(value.print(), value);
                    subject = whole.clone();
                }
                ("not", _) => is_negated = true,
                (name, _) if is_modifier(name) => {}
                (name @ ("each" | "json"), None) => {
                    whole = Code::operation(name, [subject]);
                    subject = whole.clone();
                }
                (name, _) if call.is_some() && is_matcher(name) => {
                    let opened = Code::Name("expect".to_owned(), link)
                        .call(vec![std::mem::replace(&mut subject, whole.clone())], link);
                    let opened = if std::mem::take(&mut is_negated) { opened.field("not", link) } else { opened };
                    let has_value = matches!(name, "toHaveKey" | "toHaveProperty")
                        && call.is_some_and(|call| call.arguments().count() > 1);
                    codes.push(self.call(opened.field(if has_value { KEY_WITH_VALUE } else { name }, link), link));
                }
                (name, _) if call.is_some() => subject = self.call(subject.field(name, link), link),
                (name, _) => subject = subject.field(name, link),
            }
        }
        (codes.len() > 1).then_some(Code::Block(codes))
    }

    /// A test of Pest's: its closure, the steps that are chained to it, and what it must throw.
    pub fn pest_test(self, chain: &Chain<'t>) -> Code<'t> {
        let this = || Code::Name(THIS.to_owned(), chain.node);
        let steps = chain.steps().take_while(|step| step.name != "expect");
        let steps = steps.fold(this(), |receiver, step| self.call(receiver.field(step.name, step.node), step.node));
        let closure = chain.closure().and_then(|closure| closure.field("body"));
        let body =
            Code::Block(vec![steps, self.expectations(chain.node).unwrap_or(Code::NOTHING), self.optional(closure)]);
        let body = chain.called("throws").fold(body, |body, throws| {
            let mut given = throws.arguments().peekable();
            let class = given.next_if(|first| first.string().is_none()).filter(|class| !self.is_any_error(*class));
            let expect = |name, value: Option<Node<'t>>| {
                this()
                    .field(name, throws.node)
                    .call(value.map(|value| self.lower(value)).into_iter().collect(), throws.node)
            };
            let message = given.next().map(|message| expect("expectExceptionMessage", Some(message)));
            throwing(expect("expectException", class), Code::Block(message.into_iter().chain([body]).collect()))
        });
        Code::function(vec![], body, false)
    }
}

/// Whether a link after `expect` checks its subject. Any other reads from it, as `toArray` does.
fn is_matcher(name: &str) -> bool {
    let is_conversion = ["toArray", "toString", "toJson"].contains(&name) || name.starts_with("toDate");
    let is_check = name.strip_prefix("to").is_some_and(|rest| rest.starts_with(char::is_uppercase)) && !is_conversion;
    is_check || ["each", "match", "scoped", "sequence", "unless", "when"].contains(&name)
}
