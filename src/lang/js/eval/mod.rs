//! Works out what declarations and configuration mean, by following the code on paper.
//!
//! Values are lazy, so only what a test's declaration needs is ever looked at, and nothing has
//! state: a variable's value is its initialiser with the assignments above it applied.

mod builtins;
mod calls;
mod expressions;
mod names;
mod statements;
mod value;

use std::rc::Rc;

pub use builtins::ROOT;
pub use calls::is_written_in_call;
pub use expressions::{function_name, spelled};
use rustc_hash::FxHashMap;
pub use value::{Closure, List, Object, Value};

use super::collect::Registry;
use super::collect::is_test_code;
use super::modules::{Module, Modules};
use super::parse::Dialect;
use super::resolver::Resolved;
use crate::model::{Condition, Place};
use crate::paths;
use crate::syntax::Node;

/// How deep evaluation may nest, through names, calls and operands together.
const MAX_DEPTH: u32 = 1_000;
/// The evaluation steps that one file may take, beside a share for each of its bytes.
const BASE_STEPS: u64 = 2_000_000;

/// The steps that one value may take before it is called unknown.
const VALUE_STEPS: u64 = 200_000;

pub type FrameId = usize;

/// One run of a module, a function or a loop's body.
pub struct Frame<'a> {
    pub module: Module<'a>,
    /// The program, function or loop.
    scope: Node<'a>,
    parent: Option<FrameId>,
    /// The list of arguments, or a loop's element.
    input: Value<'a>,
    this: Option<Value<'a>>,
    /// The call in the test file through which this code is reached, when it is a helper's.
    pub site: Option<Node<'a>>,
    /// By binder and by the last change that has been applied.
    values: FxHashMap<(u32, u32), Value<'a>>,
    /// Inside a test or hook: the only calls worth following, in source order.
    notable: Option<Rc<[u32]>>,
}

pub struct Machine<'m, 'a> {
    pub modules: &'m Modules<'a>,
    pub frames: Vec<Frame<'a>>,
    module_frames: FxHashMap<&'a str, FrameId>,
    /// The files that the runner loads before the test file.
    set_up: Vec<Module<'a>>,
    /// What has been declared. `None` while reading configuration.
    pub registry: Option<Registry<'a>>,
    /// False while only a value is wanted, when nothing is declared.
    is_running: bool,
    /// What must hold for the running code to be reached, outermost first.
    pub conditions: Vec<Condition>,
    depth: u32,
    /// The functions being followed, outermost first.
    stack: Vec<Node<'a>>,
    steps_left: u64,
    /// The value that is being worked out is given up when `steps_left` falls to this.
    value_floor: u64,
    /// Set when a limit cut the declarations short.
    pub gave_up: Option<&'static str>,
    /// The imported files of test code that could not be read at all.
    unread: Vec<&'a str>,
}

impl<'m, 'a> Machine<'m, 'a> {
    pub fn new(modules: &'m Modules<'a>, registry: Option<Registry<'a>>) -> Self {
        let (frames, module_frames, conditions, stack) = Default::default();
        Self {
            modules,
            frames,
            module_frames,
            set_up: vec![],
            registry,
            is_running: false,
            conditions,
            depth: 0,
            stack,
            steps_left: BASE_STEPS,
            value_floor: 0,
            gave_up: None,
            unread: vec![],
        }
    }

    /// Follows a test file from top to bottom.
    pub fn run(&mut self, module: Module<'a>, set_up: Vec<Module<'a>>) {
        self.set_up = set_up;
        self.steps_left += 4 * module.outline.tree.text().len() as u64;
        self.is_running = true;
        self.run_module(module);
    }

    fn run_module(&mut self, module: Module<'a>) {
        let frame = self.module_frame(module);
        self.block(module.root().children(), frame);
    }

    pub fn module_frame(&mut self, module: Module<'a>) -> FrameId {
        if let Some(frame) = self.module_frames.get(&**module.path()) {
            return *frame;
        }
        let (this, site, values, notable) = Default::default();
        self.frames.push(Frame {
            module,
            scope: module.root(),
            parent: None,
            input: Value::Unknown,
            this,
            site,
            values,
            notable,
        });
        self.module_frames.insert(module.path(), self.frames.len() - 1);
        self.frames.len() - 1
    }

    fn push_frame(&mut self, scope: Node<'a>, parent: FrameId, input: Value<'a>) -> FrameId {
        let Frame { module, site, ref notable, .. } = self.frames[parent];
        let notable = notable.clone();
        self.frames.push(Frame {
            module,
            scope,
            parent: Some(parent),
            input,
            this: None,
            site,
            values: FxHashMap::default(),
            notable,
        });
        self.frames.len() - 1
    }

    /// The other files that were followed for declarations, or for a runner's function, and are broken.
    pub fn broken_helpers(&self) -> std::collections::BTreeSet<&'a str> {
        let is_helper = |frame: &&Frame<'a>| {
            frame.module.path() != self.frames[0].module.path() && is_test_code(frame.module.path())
        };
        let frames = self.frames.iter().filter(is_helper).filter(|frame| frame.module.is_broken());
        frames.map(|frame| &**frame.module.path()).chain(self.unread.iter().copied()).collect()
    }

    /// For an import that gave no module.
    fn note_if_unread(&mut self, importer: Module<'a>, specifier: &str) {
        if let Resolved::File(file) = self.modules.resolve(importer.path(), specifier)
            && Dialect::of(paths::extension(&file.path)).is_some()
            && is_test_code(&file.path)
        {
            self.unread.push(&file.path);
        }
    }

    pub fn place(&self, node: Node<'a>, frame: FrameId) -> Place {
        node.place(self.frames[frame].module.path())
    }

    /// Runs `work` one level deeper, unless a limit has been reached.
    fn step<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.steps_left == 0 {
            self.gave_up = Some("its helpers and tables expand past the limit on work for one file");
            return None;
        }
        if self.depth >= MAX_DEPTH || !self.is_running && self.steps_left <= self.value_floor {
            self.gave_up =
                self.gave_up.or(self.is_running.then_some("its suites and helpers nest deeper than the limit"));
            return None;
        }
        self.steps_left -= 1;
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        Some(result)
    }

    /// Charges for building something of this size, so that doubling values cannot exhaust memory.
    pub fn afford(&mut self, size: usize) -> bool {
        let floor = if self.is_running { 0 } else { self.value_floor.min(self.steps_left) };
        self.steps_left = self.steps_left.saturating_sub(size as u64 / 4).max(floor);
        self.steps_left > floor
    }

    /// Runs `work` for its value alone.
    pub fn quietly<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let was_running = std::mem::replace(&mut self.is_running, false);
        if was_running {
            self.value_floor = self.steps_left.saturating_sub(VALUE_STEPS);
        }
        let result = work(self);
        self.is_running = was_running;
        result
    }

    /// Runs `work` as code that is reached only when `condition` holds.
    fn under<T>(&mut self, condition: Condition, work: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.conditions.len();
        self.conditions.extend(condition.unless_always());
        let result = work(self);
        self.conditions.truncate(depth);
        result
    }
}
