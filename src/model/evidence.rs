//! All that the rules may know of a change.

use rustc_hash::FxHashMap;

use super::{Cases, Condition, Declared, Detail, Diagnostic, FilePath, Guard, Inventory, Place, Runs, State, Test};

pub struct Evidence<'a> {
    pub base: &'a Inventory,
    pub head: &'a Inventory,
    /// Every matched test, changed or not.
    pub pairs: Vec<Pair<'a>>,
    pub removed: Vec<Removal<'a>>,
    pub added: Vec<Addition<'a>>,
    /// The base's tests that may or may not be in a file that the head cannot read.
    pub unknown: &'a [&'a Test],
    /// The files that the change added, edited or deleted. Sorted.
    pub changed_files: &'a [FilePath],
    /// The errors of files that could be read before.
    pub newly_unreadable: Vec<&'a Diagnostic>,
    pub policy_edit: Option<&'a PolicyEdit>,
    /// A skip whose reason matches is only a note.
    pub accepted_skip_reason: Option<&'a regex::Regex>,
    /// The results of a run of the head, when they were given.
    pub runs: Option<&'a Runs<'a>>,
}

pub struct Pair<'a> {
    pub before: &'a Test,
    pub after: &'a Test,
    /// Before and after. Read only when the test's file, or a helper that it may use, changed.
    pub details: Option<Box<[Detail; 2]>>,
    /// The comment above a guard that the test gained.
    pub comment: Option<String>,
    /// Set when only an id or link that this same change declares holds two unlike tests together.
    pub unproven: Option<&'a Declared>,
}

pub struct Addition<'a> {
    pub test: &'a Test,
    /// Read only when a removed test or row may have ended up here.
    pub detail: Option<Detail>,
}

pub struct Removal<'a> {
    pub test: &'a Test,
    pub detail: Detail,
    /// The outermost folder, or else the file, that was deleted with it.
    pub deleted_path: Option<&'a str>,
    pub fate: Fate<'a>,
}

/// What the head's source shows of a removed test.
pub enum Fate<'a> {
    Deleted,
    /// This file, export or name, which it used, went too.
    WentWith(String),
    /// This identical test still runs.
    Duplicate(&'a Test),
    CommentedOut(Place),
    NotCollected {
        place: Place,
        reason: String,
        cause: Option<Place>,
        /// Only its folder said that it ever ran.
        is_doubtful: bool,
    },
}

pub enum PolicyEdit {
    Added,
    Edited,
    Deleted,
    Broken { line: u32, why: String },
}

impl Evidence<'_> {
    /// The pairs whose checks are worth comparing, with the detail before and after: those that ran
    /// and that this change did not turn off.
    pub fn detailed(&self) -> impl Iterator<Item = (&Pair<'_>, &Detail, &Detail)> {
        self.pairs.iter().filter_map(|pair| {
            let [before, after] = pair.details.as_deref()?;
            pair.still_runs().then_some((pair, before, after))
        })
    }
}

impl<'a> Removal<'a> {
    /// The path whose removals are one cause.
    pub fn scope(&self) -> &'a str {
        self.deleted_path.unwrap_or(&self.test.file)
    }
}

impl<'a> Pair<'a> {
    /// Whether the test ran, and runs wherever it did.
    pub fn still_runs(&self) -> bool {
        self.before.can_run() && !self.is_turned_off()
    }

    /// Whether the test no longer runs somewhere that it did.
    pub fn is_turned_off(&self) -> bool {
        let may_be_off = !self.after.guards.is_empty() || self.after.declared_if.is_some();
        may_be_off && !self.after.off_when().implies(&self.before.off_when())
    }

    /// The outermost skip that applies somewhere that the test ran, an unconditional one first.
    pub fn new_skip(&self) -> Option<&'a Guard> {
        self.new_guard(Guard::stops, self.before.off_when())
    }

    /// The same for a mark that the test is expected to fail.
    pub fn new_expected_failure(&self) -> Option<&'a Guard> {
        self.new_guard(|guard| !guard.stops(), self.before.when(|_| true).or(self.before.off_when()))
    }

    /// A row of its table that ran and has gained a skip, or else a mark that it is expected to fail.
    pub fn new_row_guard(&self, stops: bool) -> Option<&'a (String, Guard)> {
        let mut guards = self.after.cases.row_guards.iter().filter(|(_, guard)| guard.stops() == stops).peekable();
        guards.peek().filter(|_| self.still_runs())?;
        let rows = self.before.cases.tables.iter().flat_map(|table| &table.rows);
        let known = self.before.off_when().or(self.before.when(|_| !stops));
        let mut excused: FxHashMap<_, _> = rows.map(|row| (row, known.clone())).collect();
        for (row, guard) in self.before.cases.row_guards.iter().filter(|(_, guard)| guard.stops() || !stops) {
            excused.entry(row).and_modify(|known| *known = known.clone().or(guard.applies()));
        }
        guards.find(|(row, guard)| excused.get(row).is_some_and(|known| !guard.applies().implies(known)))
    }

    fn new_guard(&self, is_wanted: impl Fn(&Guard) -> bool, known: Condition) -> Option<&'a Guard> {
        let new = self.after.guards.iter().filter(|guard| is_wanted(guard) && !guard.applies().implies(&known));
        new.min_by_key(|guard| guard.condition.is_some())
    }
}

impl Guard {
    /// Whether it keeps the test from running, where an expected failure still runs.
    pub fn stops(&self) -> bool {
        self.state.is_off() || self.state == State::NotLoaded
    }
}

impl Test {
    /// When the test is skipped or not declared.
    pub fn off_when(&self) -> Condition {
        self.declared_if.iter().map(Condition::negated).fold(self.when(Guard::stops), Condition::or)
    }

    /// Whether it runs anywhere.
    pub fn can_run(&self) -> bool {
        !self.off_when().is_always()
    }

    fn when(&self, is_wanted: impl Fn(&Guard) -> bool) -> Condition {
        let guards = self.guards.iter().filter(|guard| is_wanted(guard));
        Condition::any(guards.map(Guard::applies))
    }
}

impl Cases {
    /// Whether the test is declared for rows that are only known at run time.
    pub fn are_unread(&self) -> bool {
        self.count.is_none() && (self.is_parameterized || self.is_in_loop)
    }
}
