//! Following a test's code as it would run, without running it.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::constants::settle;
use super::scopes::Scope;
use super::{Code, Dialect, Function, Source};
use crate::limits;
use crate::model::{Check, Claim, Detail, Discovery, FilePath, Place, Premise, Purpose, Shape, Value};
use crate::syntax::Node;

/// What a test checks and uses. `test` and each hook are a function, or a name or call that gives one.
pub fn read<'t>(dialect: &dyn Dialect<'t>, discovery: &Discovery, test: Source<'t>, hooks: Vec<Source<'t>>) -> Detail {
    read_parts(dialect, discovery, vec![test], hooks)
}

/// The same for a test whose own code is in several files. It has at least one part.
pub fn read_parts<'t>(
    dialect: &dyn Dialect<'t>,
    discovery: &Discovery,
    parts: Vec<Source<'t>>,
    hooks: Vec<Source<'t>>,
) -> Detail {
    let mut walker = Walker::new(dialect, discovery, parts[0].file.clone());
    parts.iter().for_each(|part| walker.note_words(&part.code));
    parts.into_iter().for_each(|part| walker.run(part));
    walker.context.purpose = Purpose::Hook;
    let tables = walker.detail.tables.len();
    hooks.into_iter().for_each(|hook| walker.run(hook));
    let is_cut_short = walker.deep_calls > limits::DEEP_CALLS_IN_TEST || walker.progress > limits::EXPRESSIONS_IN_TEST;
    let mut detail = walker.detail;
    if is_cut_short {
        keep_the_start(&mut detail);
    }
    detail.tables.truncate(tables);
    detail.uses.sort();
    detail.uses.dedup();
    detail
}

/// Every test of a file may call the helper that multiplies, and all of them are in memory at once.
fn keep_the_start(detail: &mut Detail) {
    const KEPT: usize = 200;
    let mut in_helpers = 0;
    detail.assertions.retain(|assertion| {
        in_helpers += usize::from(assertion.helper.is_some());
        assertion.helper.is_none() || in_helpers <= KEPT
    });
    detail.assertions.shrink_to_fit();
    detail.steps.truncate(KEPT);
    detail.steps.shrink_to_fit();
}

pub(super) struct Walker<'a, 't> {
    pub dialect: &'a dyn Dialect<'t>,
    pub discovery: &'a Discovery,
    pub detail: Detail,
    pub frame: Frame,
    pub context: Context,
    pub premises: Vec<Premise>,
    pub scopes: Vec<Scope>,
    pub closures: Vec<Closure<'t>>,
    /// The functions that have been entered and not left.
    pub running: Vec<Rc<Function<'t>>>,
    /// The most assignments that any function makes to a variable of this name.
    pub assignments: FxHashMap<String, u32>,
    /// What the dialect said of a path at one place.
    pub definitions: FxHashMap<(FilePath, u32, String), Option<Value>>,
    /// The ids of the names that stand for code under test.
    pub project_names: FxHashSet<u64>,
    /// Where each literal list or record was written, by its id.
    pub literals: FxHashMap<u64, (FilePath, Node<'t>)>,
    /// The assertions whose promise has been neither awaited nor dropped yet.
    pub pending: Vec<usize>,
    /// The expressions read so far, which also numbers the branches.
    pub progress: usize,
    /// The calls so far from helpers that a helper called.
    pub deep_calls: usize,
    depth: usize,
}

/// One run of a function.
pub(super) struct Frame {
    pub file: FilePath,
    pub scope: usize,
    pub outermost_scope: usize,
    pub flow: Flow,
    pub results: Vec<Value>,
    /// The pending assertions that it hands to its caller.
    pub promised: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flow {
    Runs,
    /// By `break` or `continue`.
    Left,
    Returned,
    Threw,
}

/// What the code around an assertion makes of it.
#[derive(Clone)]
pub(super) struct Context {
    pub purpose: Purpose,
    /// The outermost call of a helper, and the helper's name.
    pub helper: Option<(Place, String)>,
    pub is_repeated: bool,
    pub is_in_callback: bool,
    pub is_unreachable: bool,
}

pub(super) struct Closure<'t> {
    pub function: Rc<Function<'t>>,
    pub file: FilePath,
    pub scope: usize,
    pub has_run: bool,
    /// The test itself passes it to a helper.
    pub is_in_test: bool,
}

impl Frame {
    fn new(file: FilePath, scope: usize) -> Self {
        Self { file, scope, outermost_scope: scope, flow: Flow::Runs, results: vec![], promised: vec![] }
    }
}

impl<'a, 't> Walker<'a, 't> {
    fn new(dialect: &'a dyn Dialect<'t>, discovery: &'a Discovery, file: FilePath) -> Self {
        let purpose = Purpose::Deliberate;
        Self {
            dialect,
            discovery,
            detail: Detail::default(),
            frame: Frame::new(file, 0),
            context: Context {
                purpose,
                helper: None,
                is_repeated: false,
                is_in_callback: false,
                is_unreachable: false,
            },
            premises: vec![],
            scopes: vec![Scope::default()],
            closures: vec![],
            running: vec![],
            assignments: FxHashMap::default(),
            definitions: FxHashMap::default(),
            project_names: FxHashSet::default(),
            literals: FxHashMap::default(),
            pending: vec![],
            progress: 0,
            deep_calls: 0,
            depth: 0,
        }
    }

    /// A test's own parameters stay unbound, so that the dialect may resolve them as fixtures.
    fn run(&mut self, source: Source<'t>) {
        self.count_assignments(&source.code);
        self.in_frame(source.file, None, |walker| match &source.code {
            Code::Function(function) => walker.statement(&function.body),
            other => {
                let value = walker.statement(other);
                walker.hand_over(&value)
            }
        });
        self.pending.clear();
    }

    fn note_words(&mut self, code: &Code<'t>) {
        let Detail { names, literals, .. } = &mut self.detail;
        code.visit(&mut |part| match part {
            Code::Name(name, _) | Code::Field(_, name, _) => names.push(name.clone()),
            Code::Record(fields, _) => names.extend(fields.iter().map(|field| field.0.clone())),
            Code::Call(_, _, named, _) => names.extend(named.iter().map(|argument| argument.0.clone())),
            Code::Literal(value) => match value.shape() {
                Shape::Text(text) => literals.push(text.clone()),
                Shape::Number(number) => literals.push(number.to_string()),
                _ => {}
            },
            _ => {}
        });
        for words in [names, literals] {
            words.sort();
            words.dedup();
        }
    }

    /// Runs `walk` as a function of `file` that sees the variables of `outer`.
    pub(super) fn in_frame(
        &mut self,
        file: FilePath,
        outer: Option<usize>,
        walk: impl FnOnce(&mut Self) -> Value,
    ) -> (Value, Frame) {
        let frame = Frame::new(file, self.new_scope(outer));
        let (caller, premises) = (std::mem::replace(&mut self.frame, frame), self.premises.len());
        let value = walk(self);
        self.premises.truncate(premises);
        (value, std::mem::replace(&mut self.frame, caller))
    }

    /// Runs `walk` in a changed context.
    pub(super) fn within<T>(&mut self, change: impl FnOnce(&mut Context), walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.context.clone();
        change(&mut self.context);
        let result = walk(self);
        self.context = outer;
        result
    }

    pub(super) fn value(&mut self, code: &Code<'t>) -> Value {
        self.evaluate(code, true)
    }

    /// `is_used` is false where the result is dropped, or only returned.
    pub(super) fn evaluate(&mut self, code: &Code<'t>, is_used: bool) -> Value {
        self.progress += 1;
        if self.progress > limits::EXPRESSIONS_IN_TEST || self.depth > limits::NESTING {
            self.detail.is_partial = true;
            return Value::name("");
        }
        self.depth += 1;
        let value = self.construct(code, is_used);
        self.depth -= 1;
        value
    }

    fn construct(&mut self, code: &Code<'t>, is_used: bool) -> Value {
        match code {
            Code::Literal(value) => value.clone(),
            Code::Name(name, at) => self.name(name, *at),
            Code::Field(.., at) => {
                let value = self.member(code);
                if let Some(reading) = self.dialect.read(&value) {
                    self.record_reading(reading, *at, is_used);
                }
                value
            }
            Code::Index(holder, key) => {
                let (holder, key) = (self.value(holder), self.value(key));
                match settle(&key).shape() {
                    Shape::Text(name) => field_of(&holder, name),
                    Shape::Number(index) => field_of(&holder, &index.to_string()),
                    _ => Value::operation("[]", [holder, key]),
                }
            }
            Code::Call(callee, arguments, named, at) => self.call(callee, arguments, named, *at, is_used),
            Code::List(items, at) => {
                let items = self.values(items);
                self.literal(Shape::List(items), *at)
            }
            Code::Record(fields, at) => {
                let fields = self.fields(fields);
                self.literal(Shape::Record(fields), *at)
            }
            Code::Operation(operator, parts) if operator == "finally" => self.each_regardless(parts),
            Code::Operation(operator, operands) => Value::operation(operator, self.values(operands)),
            Code::Function(function) => {
                let (function, file, scope) = (function.clone(), self.frame.file.clone(), self.frame.scope);
                self.closures.push(Closure { function, file, scope, has_run: false, is_in_test: false });
                Value::new(Shape::Function(self.closures.len() - 1))
            }
            Code::Await(promise) => self.waiting_for(|walker| walker.evaluate(promise, is_used)),
            Code::Block(statements) => self.block(statements),
            Code::Bind(pattern, value) => {
                let value = self.waiting_for(|walker| walker.value(value));
                self.bind(pattern, value.clone(), true);
                value
            }
            Code::Assign(target, value) => {
                let value = self.waiting_for(|walker| walker.value(value));
                self.assign(target, value.clone());
                value
            }
            Code::If(condition, then, otherwise, at) => self.branch(condition, [then, otherwise], *at, is_used),
            Code::Loop(item, over, body) => self.repeat(item, over, body),
            Code::Try(body, catches) => self.attempt(body, catches),
            Code::With(context, pattern, body) => self.with(context, pattern, body),
            Code::Return(result) => self.give_back(result),
            Code::Leave => self.stop(Flow::Left),
            Code::Assert(condition, at) => {
                let condition = self.value(condition);
                let claim = Claim::new(self.hand_over(&condition), Check::Truthy, []);
                self.record(claim, *at, Purpose::Deliberate);
                condition
            }
            Code::Throw(error, at) => self.throw(error, *at),
        }
    }

    /// The value of a name or field, without asking whether it asserts.
    pub(super) fn member(&mut self, code: &Code<'t>) -> Value {
        match code {
            Code::Field(receiver, name, _) => {
                self.outside_path(code).unwrap_or_else(|| field_of(&self.value(receiver), name))
            }
            _ => self.value(code),
        }
    }

    pub(super) fn values(&mut self, codes: &[Code<'t>]) -> Vec<Value> {
        codes.iter().map(|code| self.value(code)).collect()
    }

    pub(super) fn fields(&mut self, fields: &[(String, Code<'t>)]) -> Vec<(String, Value)> {
        fields.iter().map(|(key, code)| (key.clone(), self.value(code))).collect()
    }

    fn literal(&mut self, shape: Shape, at: Node<'t>) -> Value {
        let value = Value::new(shape);
        self.literals.insert(value.id(), (self.frame.file.clone(), at));
        value
    }

    /// Runs `walk`, and takes the promises that it makes as waited for.
    pub(super) fn waiting_for<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let pending = self.pending.len();
        let result = walk(self);
        self.pending.truncate(pending);
        result
    }
}

/// A literal in a record may be overwritten, but a function or an object in it stays the same one.
fn field_of(holder: &Value, name: &str) -> Value {
    let field = holder.field(name);
    match holder.entry(name) {
        Some(entry) if !entry.is_literal() || entry.has_function() => entry.clone().spelled_as(&field),
        _ => field,
    }
}
