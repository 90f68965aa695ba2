//! The rows that a change adds to tables, which may be where a lost test or row went.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::checks::may_stand_for;
use super::mentions::Mentions;
use crate::model::{Claim, Detail, Evidence, Removal, Table, Test, Words, share, word_set};

/// How many of the rows that have a word are looked at.
const ROWS_PER_WORD: usize = 32;
/// The share of a test's own values that a table must hold for the test to count as folded into it.
const VALUES_KEPT: f32 = 0.75;
/// A row with fewer words cannot be recognised once it is both moved and edited.
const EDITED_ROW_WORDS: usize = 6;
/// The share of a test's names that the table's test must use too.
const NAMES_KEPT: f32 = 0.4;

/// The tables that declare a test, then those that its body checks row by row.
pub fn tables<'t>(test: &'t Test, detail: Option<&'t Detail>) -> Vec<&'t Table> {
    let mut tables: Vec<&Table> = test.cases.tables.iter().map(|table| &**table).collect();
    let checked = detail.filter(|detail| detail.assertions.iter().any(|assertion| assertion.is_repeated));
    for table in checked.iter().flat_map(|detail| &detail.tables) {
        if !test.cases.tables.iter().any(|declaring| declaring.place == table.place) {
            tables.push(table);
        }
    }
    tables
}

/// Every word of a test: its title, names and literals.
pub fn words_in<'t>(test: &'t Test, detail: &'t Detail) -> Words<'t> {
    word_set(detail.names.iter().chain(&detail.literals).chain([&test.title]).map(String::as_str))
}

/// The keys and whatever else all rows have, which tell no row from another.
pub fn common_words(rows: &[String]) -> Words<'_> {
    let sets = rows.iter().map(|row| word_set([&**row]));
    sets.reduce(|a, b| &a & &b).filter(|_| rows.len() > 1).unwrap_or_default()
}

#[derive(Default)]
pub struct NewRows<'e> {
    hosts: Vec<Host<'e>>,
    rows: Vec<Row<'e>>,
    texts: FxHashSet<&'e str>,
    by_word: FxHashMap<&'e str, Vec<usize>>,
}

/// A test that gained rows.
pub struct Host<'e> {
    pub test: &'e Test,
    body: Words<'e>,
    in_rows: Words<'e>,
    detail: &'e Detail,
    mentions: OnceCell<Mentions<'e>>,
}

struct Row<'e> {
    host: usize,
    text: &'e str,
    words: Words<'e>,
    /// How many more removed tests it can stand for: one for each case that it is part of.
    room: u64,
}

impl Host<'_> {
    pub fn has_word(&self, word: &str) -> bool {
        self.in_rows.contains(word) || self.has_in_code(word)
    }

    fn has_in_code(&self, word: &str) -> bool {
        self.body.contains(word) || self.mentions.get_or_init(|| Mentions::in_test(self.detail)).has(word)
    }
}

impl<'e> NewRows<'e> {
    pub fn of(evidence: &'e Evidence<'e>) -> Self {
        let mut new = Self::default();
        for pair in &evidence.pairs {
            if let Some([before, after]) = pair.details.as_deref() {
                new.add(pair.after, after, &tables(pair.before, Some(before)));
            }
        }
        for addition in &evidence.added {
            if let Some(detail) = &addition.detail {
                new.add(addition.test, detail, &[]);
            }
        }
        new
    }

    fn add(&mut self, test: &'e Test, detail: &'e Detail, old: &[&Table]) {
        let now = tables(test, Some(detail));
        if now.iter().map(|table| &table.rows).eq(old.iter().map(|table| &table.rows)) || !test.can_run() {
            return;
        }
        let old: FxHashSet<_> = old.iter().flat_map(|table| &table.rows).collect();
        let mut in_rows = Words::default();
        let room = |table: &Table| (test.cases.count.unwrap_or(0) / table.rows.len() as u64).max(1);
        let rows = now.iter().flat_map(|table| table.rows.iter().map(move |row| (row, room(table))));
        for (text, room) in rows.filter(|(row, _)| !old.contains(row)) {
            let words = word_set([&**text]);
            for word in &words {
                self.by_word.entry(word).or_default().push(self.rows.len());
            }
            in_rows.extend(&words);
            self.texts.insert(text);
            self.rows.push(Row { host: self.hosts.len(), text, words, room });
        }
        self.hosts.push(Host { test, body: words_in(test, detail), in_rows, detail, mentions: OnceCell::new() });
    }

    /// Whether a table gained this row, or one with most of its `words` that is not among `own_table`.
    pub fn took_over(&self, row: &str, words: &Words<'_>, own_table: &FxHashSet<&str>) -> bool {
        let is_like = |other: &Row<'_>| share(words, |word| other.words.contains(word)) >= VALUES_KEPT;
        let mut others = self.sharing(words).map(|index| &self.rows[index]).filter(|it| !own_table.contains(it.text));
        self.texts.contains(row) || words.len() >= EDITED_ROW_WORDS && others.any(is_like)
    }

    /// The test that has all that an assertion was about, between its code and one of its new rows.
    pub fn host_of(&self, claim: &Claim) -> Option<&Host<'e>> {
        let said = Mentions::in_claim(claim);
        let words: Words<'_> = said.words().collect();
        let fits = |index: &usize| {
            let row = &self.rows[*index];
            let host = &self.hosts[row.host];
            let is_kept = |word: &str| row.words.contains(word) || host.has_in_code(word);
            let is_its_row = words.iter().any(|word| row.words.contains(word) && !host.has_in_code(word))
                || row.words.is_subset(&words);
            is_its_row
                && said.values.iter().all(|word| is_kept(word))
                && share(&said.names, is_kept) >= VALUES_KEPT
                && host.detail.assertions.iter().any(|new| may_stand_for(claim, new))
        };
        self.sharing(&words).filter(fits).min().map(|index| &self.hosts[self.rows[index].host])
    }

    fn sharing(&self, words: &Words<'_>) -> impl Iterator<Item = usize> + use<> {
        let lists = words.iter().filter_map(|word| self.by_word.get(word));
        lists.flat_map(|rows| rows.iter().take(ROWS_PER_WORD)).copied().collect::<FxHashSet<_>>().into_iter()
    }

    /// The test whose new rows stand for a removed test.
    pub fn take_for(&mut self, removal: &Removal<'_>) -> Option<&'e Test> {
        let Removal { test, detail, .. } = removal;
        let own_rows = || test.cases.tables.iter().flat_map(|table| &table.rows);
        let values = word_set(detail.literals.iter().chain(own_rows()).map(String::as_str));
        let (names, title) = (word_set(detail.names.iter().map(String::as_str)), word_set([&*test.title]));
        let all: Words<'_> = values.iter().chain(&names).chain(&title).copied().collect();
        let fit = |index: usize| {
            let row = Some(&self.rows[index]).filter(|row| row.room > 0)?;
            let host = &self.hosts[row.host];
            let is_kept = |word: &str| host.body.contains(word) || host.in_rows.contains(word);
            let is_in_row = |word: &str| row.words.contains(word);
            // What set the test apart from its like is what the shared body no longer has.
            let own: Words<'_> = values.iter().filter(|word| !host.body.contains(*word)).copied().collect();
            let is_named = title.len() > 1 && share(&title, is_in_row) == 1.0;
            let has_values = match own.is_empty() {
                true => share(&row.words, |word| values.contains(word) || names.contains(word)) >= 0.5,
                false => share(&own, is_kept) >= VALUES_KEPT && own.iter().any(|word| is_in_row(word)),
            };
            let fits = (is_named || has_values) && share(&names, is_kept) >= NAMES_KEPT;
            fits.then(|| (is_named, share(&row.words, |word| all.contains(word)), index))
        };
        let best = self.sharing(&all).filter_map(fit).max_by(|a, b| a.partial_cmp(b).expect("shares are numbers"));
        let row = &mut self.rows[best?.2];
        row.room -= 1;
        Some(self.hosts[row.host].test)
    }
}
