//! Sorting the arguments of a declaration into title, options and function, in any runner's order.

use super::Api;
use super::body::{assertions_in, tiden_numbers};
use crate::lang::js::ast;
use crate::lang::js::eval::{Closure, List, Machine, Value, function_name, is_written_in_call, spelled};
use crate::lang::js::runners::{Role, Trait};
use crate::syntax::Node;

#[derive(Default)]
pub(super) struct Signature<'a> {
    pub title: Option<Title>,
    pub options: Vec<Value<'a>>,
    /// The function, or the expression that gives it when that cannot be followed.
    pub function: Option<Closure<'a>>,
    /// What was written for the function, when that is a call such as `withDb(async () => …)`.
    pub maker: Option<Closure<'a>>,
    /// The arguments after the function.
    pub rest: Vec<Value<'a>>,
}

#[derive(Clone, Default)]
pub(super) struct Title {
    pub text: String,
    pub is_dynamic: bool,
    pub explicit_ids: Vec<String>,
    /// Whether it is plainly text, and not perhaps a condition.
    pub is_text: bool,
}

impl Title {
    fn plain(text: &str) -> Self {
        Self { text: text.to_owned(), is_text: true, ..Self::default() }
    }
}

impl<'a> Machine<'_, 'a> {
    pub(super) fn signature(&mut self, api: &Api<'a>, arguments: &List<'a>, call: Closure<'a>) -> Signature<'a> {
        let mut signature = Signature::default();
        let takes_macros = api.runner.has(Trait::Macros);
        for (position, argument) in arguments.items.iter().enumerate() {
            let written =
                if let Value::Lazy(lazy) = argument { Closure { node: ast::bare(lazy.node), ..*lazy } } else { call };
            if signature.function.is_some() {
                signature.rest.push(argument.clone());
                continue;
            }
            if position == 0
                && let Some(title) = self.title_with_id(written)
            {
                signature.title = Some(title);
                continue;
            }
            let is_last = position + 1 == arguments.items.len();
            let inner = wrapped_function(written.node).filter(|_| position > 0);
            match inner.map_or_else(|| self.force(argument), |node| Value::Function(Closure { node, ..written })) {
                Value::Function(named)
                    if position == 0 && !is_last && !takes_macros && !ast::is_function(written.node) =>
                {
                    signature.title = function_name(named.node).map(Title::plain);
                }
                Value::Function(function) => {
                    signature.function = Some(function);
                    signature.maker = (written.node.kind() == "call_expression" && written != call).then_some(written);
                }
                options @ Value::Object(_) => {
                    let function = ["fn", "exec"]
                        .into_iter()
                        .map(|key| self.member(&options, key))
                        .find(|value| matches!(value, Value::Function(_)));
                    if let Some(Value::Function(function)) = function {
                        signature.function = Some(function);
                    }
                    signature.options.push(options);
                }
                value if position == 0 => signature.title = Some(self.title(&value, written)),
                Value::Number(_) | Value::Nothing | Value::Text(_) | Value::PartialText(_) => {
                    signature.rest.push(argument.clone())
                }
                options if !is_last && !takes_macros && self.has_function_after(&arguments.items[position + 1..]) => {
                    signature.options.push(options)
                }
                _ => signature.function = Some(written),
            }
        }
        if takes_macros {
            self.title_by_macro(&mut signature, call);
        } else if let Some(options) =
            signature.rest.first().map(|next| self.force(next)).filter(|next| matches!(next, Value::Object(_)))
        {
            signature.options.push(options);
        }
        if signature.title.is_none() {
            signature.title = self.title_by_name(api, &signature, call);
        }
        signature
    }

    fn has_function_after(&mut self, arguments: &[Value<'a>]) -> bool {
        arguments.iter().any(|argument| matches!(self.force(argument), Value::Function(_)))
    }

    pub(super) fn title(&mut self, value: &Value<'a>, written: Closure<'a>) -> Title {
        // A wrapper's parameter says less than the argument that it stands for.
        let source = std::iter::successors(Some(written), |inner| self.argument_behind(inner.node, inner.frame))
            .last()
            .unwrap_or(written);
        let (text, is_dynamic) = spelled(value, source.node);
        Title {
            text: text.to_string(),
            is_dynamic,
            explicit_ids: vec![],
            is_text: matches!(value, Value::Text(_) | Value::PartialText(_)),
        }
    }

    /// `tiden(42, 'title')` and `addTidenId('title', [42])`.
    fn title_with_id(&mut self, written: Closure<'a>) -> Option<Title> {
        let name = ast::callee(written.node)?.text();
        let mut arguments = ast::arguments(written.node);
        let (ids, title) = match (name, arguments.next()?, arguments.next()?) {
            ("tiden", ids, title) | ("addTidenId", title, ids) => (ids, title),
            _ => return None,
        };
        let value = self.value(title, written.frame);
        Some(Title {
            explicit_ids: tiden_numbers(ids).collect(),
            ..self.title(&value, Closure { node: title, ..written })
        })
    }

    /// AVA lets a macro make the title from the given one and the arguments.
    fn title_by_macro(&mut self, signature: &mut Signature<'a>, call: Closure<'a>) {
        let holder = signature.options.pop().or(signature.function.map(Value::Function));
        if let Some(Value::Function(make_title)) = holder.map(|holder| self.member(&holder, "title")) {
            let given = signature.title.as_ref().map_or(Value::Nothing, |title| match title.is_dynamic {
                true => Value::PartialText(title.text.as_str().into()),
                false => Value::text(&*title.text),
            });
            let arguments =
                List { items: [given].into_iter().chain(signature.rest.iter().cloned()).collect(), ..List::default() };
            let value = self.quietly(|machine| machine.enter(make_title, None, arguments, None));
            signature.title = Some(self.title(&value, call));
        }
        if let Some(title) = &mut signature.title {
            title.text = title.text.split_whitespace().collect::<Vec<_>>().join(" ");
        }
    }

    /// A `name` option, or else the function's own name.
    fn title_by_name(&mut self, api: &Api<'a>, signature: &Signature<'a>, call: Closure<'a>) -> Option<Title> {
        if let Some(Value::Object(options)) = signature.options.first()
            && let Some(name) = options.get("name")
        {
            let value = self.force(name);
            return Some(self.title(&value, if let Value::Lazy(written) = name { *written } else { call }));
        }
        let function = signature.function.filter(|_| api.role == Role::Test || api.runner.has(Trait::Subtests))?;
        Some(Title { is_text: false, ..Title::plain(function_name(function.node).unwrap_or("<anonymous>")) })
    }

    /// The caller's function, when `function` is a wrapper's own and only runs that one.
    pub(super) fn function_behind_wrapper(&mut self, function: Closure<'a>) -> Option<Closure<'a>> {
        if self.frames[function.frame].site.is_none() || assertions_in(function.node) > 0 {
            return None;
        }
        let names = function.node.descendants().filter(|node| node.kind() == "identifier");
        let mut passed =
            names.filter_map(|name| self.argument_behind(name, function.frame)).collect::<Vec<_>>().into_iter();
        passed.find_map(|argument| match self.value(argument.node, argument.frame) {
            Value::Function(inner) if is_written_in_call(inner.node) => Some(inner),
            _ => None,
        })
    }
}

/// The function in `wrap(async () => …)`.
fn wrapped_function(call: Node<'_>) -> Option<Node<'_>> {
    let arguments = || ast::arguments(call).map(ast::bare);
    (call.kind() == "call_expression")
        .then(|| {
            arguments()
                .filter(|argument| ast::is_function(*argument))
                .last()
                .or_else(|| arguments().find_map(wrapped_function))
        })
        .flatten()
}
