//! The report as a pull-request comment.

use super::{escape, words};
use crate::model::{Entry, Finding, Level, Listing, Location, Report, Topic, counted, number, shown_name};
use crate::paths;

const TABLE_HEAD: &str = "| | Test | What happened |\n|---|---|---|\n";
/// Kept back for the lines that say what was cut, and for each fold's frame.
const FRAME_BYTES: usize = 1_500;
/// The frame of a list inside a row, with its count of what was cut.
const INNER_FRAME_BYTES: usize = 100;
const LISTED_IN_A_ROW: usize = 50;

#[derive(Clone, Copy)]
pub struct MarkdownOptions<'a> {
    /// The size that the text must fit. The headline, notices and counts are written whatever it is.
    pub max_bytes: usize,
    /// `https://github.com/OWNER/REPO`, from a trusted source. Without it, locations are not links.
    pub repository_url: Option<&'a str>,
    /// The caller's own Markdown, a paragraph each, shown under the headline.
    pub notices: &'a [String],
}

impl Default for MarkdownOptions<'_> {
    fn default() -> Self {
        Self { max_bytes: usize::MAX, repository_url: None, notices: &[] }
    }
}

/// Spends the room on findings first, then on their lists of tests, then on notes, then on the rest.
pub fn markdown(report: &Report, options: MarkdownOptions<'_>) -> String {
    let mut out = heading(report, options.notices);
    let room = options.max_bytes.saturating_sub(out.len() + FRAME_BYTES);
    let mut page = Page { report, repository_url: options.repository_url, room };
    let caveats = page.fitting(report.caveats.iter(), |_, caveat| format!("\n> Note: {}\n", escape::markdown(caveat)));
    out += &caveats.concat();

    let (notes, loud): (Vec<_>, Vec<_>) = report.findings.iter().partition(|finding| finding.level == Level::Note);
    if report.tally.needing_a_look() > 0 {
        out += &format!("\n{}", page.table(&loud, report.tally.needing_a_look()));
    }
    if report.tally.notes > 0 {
        out += &fold(&counted(report.tally.notes, "note"), &page.table(&notes, report.tally.notes));
    }
    for (topic, listing) in &report.changes {
        let body = match topic {
            Topic::Reached => "Their own text is as it was. `testdelta affected --why` lists them.\n".to_owned(),
            _ => page.list(listing),
        };
        // The line of totals already has the count of a list that got no room.
        if !body.is_empty() {
            out += &fold(&words::topic(*topic, listing.count), &body);
        }
    }
    out
}

fn heading(report: &Report, notices: &[String]) -> String {
    let [base, head] = [&report.base, &report.head].map(|version| escape::markdown(&words::version(version)));
    let at = if report.head.commit.is_some() { "at" } else { "in" };
    let mut out = format!("**{}** {at} {head}, against {base}\n\n{}\n", words::headline(report), words::totals(report));
    if let Some(login) = report.accepted_by.as_ref().filter(|_| report.tally.needing_a_look() > 0) {
        out += &format!("\n> Accepted by {}.\n", escape::code(login));
    }
    notices.iter().fold(out, |out, notice| out + "\n> " + notice + "\n")
}

fn fold(summary: &str, body: &str) -> String {
    format!("\n<details><summary>{summary}</summary>\n\n{body}\n</details>\n")
}

fn left_out(count: usize, shown: usize) -> Option<String> {
    (count > shown).then(|| format!("… and {} more", number(count - shown)))
}

struct Page<'a> {
    report: &'a Report,
    repository_url: Option<&'a str>,
    room: usize,
}

impl Page<'_> {
    fn spend(&mut self, bytes: usize) -> bool {
        self.room.checked_sub(bytes).map(|rest| self.room = rest).is_some()
    }

    /// The text of each item, up to the first that does not fit.
    fn fitting<T>(&mut self, items: impl Iterator<Item = T>, write: impl Fn(&Self, T) -> String) -> Vec<String> {
        items.map_while(|item| Some(write(self, item)).filter(|text| self.spend(text.len()))).collect()
    }

    fn table(&mut self, findings: &[&Finding], count: usize) -> String {
        const ROW_END: &str = " |\n";
        let rows = self.fitting(findings.iter(), |page, finding| page.row(finding) + ROW_END);
        let mut out = if rows.is_empty() { String::new() } else { TABLE_HEAD.to_owned() };
        for (row, finding) in rows.iter().zip(findings) {
            out += &row[..row.len() - ROW_END.len()];
            if finding.tests.count > 1 {
                out += &self.inner_list("Which tests", &finding.tests);
            }
            if finding.added.count > 0 {
                out += &self.inner_list(&words::topic(Topic::Added, finding.added.count), &finding.added);
            }
            out += ROW_END;
        }
        left_out(count, rows.len())
            .into_iter()
            .fold(out, |out, rest| out + "\n" + &rest + ". `testdelta compare --all` lists every finding.\n")
    }

    fn row(&self, finding: &Finding) -> String {
        let sign = match finding.level {
            Level::Note => "ℹ️",
            _ if self.report.accepted_by.is_some() => "☑️",
            Level::Warning => "⚠️",
            Level::Error => "❌",
        };
        let test = format!("{} {}", escape::markdown(&words::subject(finding)), self.location(&finding.location));
        format!(
            "| {sign} | {} | {}",
            escape::cell(test.trim_start()),
            escape::cell(&escape::markdown(&finding.message))
        )
    }

    fn inner_list(&mut self, summary: &str, listing: &Listing) -> String {
        if listing.entries.is_empty() || !self.spend(INNER_FRAME_BYTES) {
            return String::new();
        }
        let entries = listing.entries.iter().take(LISTED_IN_A_ROW);
        let lines = self.fitting(entries, |page, entry| escape::cell(&page.entry(entry)) + "<br>");
        let rest = left_out(listing.count, lines.len()).unwrap_or_default();
        format!("<details><summary>{summary}</summary>{}{rest}</details>", lines.concat())
    }

    fn list(&mut self, listing: &Listing) -> String {
        let lines = self.fitting(listing.entries.iter(), |page, entry| format!("- {}\n", page.entry(entry)));
        let rest = left_out(listing.count, lines.len()).filter(|_| !lines.is_empty());
        lines.concat() + &rest.map(|rest| format!("- {rest}\n")).unwrap_or_default()
    }

    fn entry(&self, entry: &Entry) -> String {
        let text = format!("{} {}", escape::code(&shown_name(&entry.name)), self.location(&entry.location));
        if entry.remark.is_empty() { text } else { format!("{text} · {}", escape::markdown(&entry.remark)) }
    }

    fn location(&self, Location { file, line, revision }: &Location) -> String {
        match self.repository_url.zip(self.report.version(*revision).commit.as_ref()) {
            Some((url, commit)) => {
                let label = escape::code(&format!("{}:{line}", paths::file_name(file)));
                format!("[{label}]({url}/blob/{}/{}#L{line})", escape::url_path(commit), escape::url_path(file))
            }
            None => escape::code(&format!("{file}:{line}")),
        }
    }
}
