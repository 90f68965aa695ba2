//! The rows that a change adds to tables, which may be where a lost test or row went.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{Detail, Evidence, Removal, Table, Test, Words, share, word_set};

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
struct Host<'e> {
    test: &'e Test,
    body: Words<'e>,
    in_rows: Words<'e>,
}

struct Row<'e> {
    host: usize,
    text: &'e str,
    words: Words<'e>,
    is_taken: bool,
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
        for text in now.iter().flat_map(|table| &table.rows).filter(|row| !old.contains(row)) {
            let words = word_set([&**text]);
            for word in &words {
                self.by_word.entry(word).or_default().push(self.rows.len());
            }
            in_rows.extend(&words);
            self.texts.insert(text);
            self.rows.push(Row { host: self.hosts.len(), text, words, is_taken: false });
        }
        self.hosts.push(Host { test, body: words_in(test, detail), in_rows });
    }

    /// Whether a table gained this row, or one with most of its `words` that is not among `own_table`.
    pub fn took_over(&self, row: &str, words: &Words<'_>, own_table: &FxHashSet<&str>) -> bool {
        let is_like = |other: &Row<'_>| share(words, |word| other.words.contains(word)) >= VALUES_KEPT;
        let mut others = self.sharing(words).map(|index| &self.rows[index]).filter(|it| !own_table.contains(it.text));
        self.texts.contains(row) || words.len() >= EDITED_ROW_WORDS && others.any(is_like)
    }

    fn sharing(&self, words: &Words<'_>) -> impl Iterator<Item = usize> + use<> {
        let lists = words.iter().filter_map(|word| self.by_word.get(word));
        lists.flat_map(|rows| rows.iter().take(ROWS_PER_WORD)).copied().collect::<FxHashSet<_>>().into_iter()
    }

    /// The test whose new rows stand for a removed test. A row stands for one test only.
    pub fn take_for(&mut self, removal: &Removal<'_>) -> Option<&'e Test> {
        let Removal { test, detail, .. } = removal;
        let own_rows = || test.cases.tables.iter().flat_map(|table| &table.rows);
        let values = word_set(detail.literals.iter().chain(own_rows()).map(String::as_str));
        let (names, title) = (word_set(detail.names.iter().map(String::as_str)), word_set([&*test.title]));
        let all: Words<'_> = values.iter().chain(&names).chain(&title).copied().collect();
        let fit = |index: usize| {
            let row = Some(&self.rows[index]).filter(|row| !row.is_taken)?;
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
        row.is_taken = true;
        Some(self.hosts[row.host].test)
    }
}
