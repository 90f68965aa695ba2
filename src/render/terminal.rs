//! The report for a terminal.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use super::{escape, words};
use crate::model::{
    Entry, Finding, Level, Listing, Location, Message, Phrase, Report, Revision, Topic, number, shown_name,
};

/// How many tests of one list are shown.
const LISTED: usize = 10;
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const CODE: Style = AnsiColor::Cyan.on_default();

#[derive(Clone, Copy)]
pub struct TerminalOptions {
    pub colour: bool,
    /// Show every test of each list.
    pub all: bool,
}

pub fn terminal(report: &Report, options: TerminalOptions) -> String {
    let mut page = Page { out: String::new(), options };
    let [base, head] = [&report.base, &report.head].map(|version| page.message(&words::version(version)));
    let at = if report.head.commit.is_some() { "at" } else { "in" };
    page.line(format!("{} {at} {head}, against {base}", page.paint(BOLD, &words::headline(report))));
    page.line(words::totals(report));
    for caveat in &report.caveats {
        page.line(format!("\nNote: {}", page.message(caveat)));
    }
    report.findings.iter().for_each(|finding| page.finding(finding));
    for (topic, listing) in &report.changes {
        let advice = if *topic == Topic::Reached { " (`testdelta affected` lists them)" } else { "" };
        page.line(format!("\n{}{}", page.paint(BOLD, &words::topic(*topic, listing.count)), page.paint(DIM, advice)));
        page.list(listing, "  ·");
    }
    if let Some(finding) = report.findings.first().filter(|finding| finding.level > Level::Note) {
        let advice = format!("`testdelta explain {}` says what a rule means and what to do.", finding.rule);
        page.line(format!("\n{}", page.paint(DIM, &advice)));
    }
    page.out
}

struct Page {
    out: String,
    options: TerminalOptions,
}

impl Page {
    fn line(&mut self, text: String) {
        let _ = writeln!(self.out, "{text}");
    }

    fn paint(&self, style: Style, text: &str) -> String {
        if self.options.colour && !text.is_empty() { format!("{style}{text}{style:#}") } else { text.to_owned() }
    }

    fn message(&self, message: &Message) -> String {
        let phrase = |phrase: &Phrase| match phrase {
            Phrase::Text(text) => escape::line(text),
            Phrase::Code(code) => self.paint(CODE, &format!("`{}`", shown(code))),
        };
        message.0.iter().map(phrase).collect()
    }

    fn location(&self, Location { file, line, revision }: &Location) -> String {
        let side = if *revision == Revision::Base { " (base)" } else { "" };
        self.paint(DIM, &format!("{}:{line}{side}", escape::line(file)))
    }

    fn finding(&mut self, finding: &Finding) {
        let colour = match finding.level {
            Level::Error => AnsiColor::Red,
            Level::Warning => AnsiColor::Yellow,
            Level::Note => AnsiColor::Blue,
        };
        let label = self.paint(colour.on_default().bold(), &format!("{}[{}]", finding.level.word(), finding.rule));
        let parts = [label, self.message(&words::subject(finding)), self.location(&finding.location)];
        self.line(format!("\n{}", Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(" ")));
        self.line(format!("  {}", self.message(&finding.message)));
        if finding.tests.count > 1 {
            self.list(&finding.tests, if finding.added.count > 0 { "    -" } else { "    ·" });
        }
        self.list(&finding.added, "    +");
    }

    fn list(&mut self, listing: &Listing, bullet: &str) {
        let shown_count = if self.options.all { usize::MAX } else { LISTED }.min(listing.entries.len());
        for Entry { name, location, remark, .. } in &listing.entries[..shown_count] {
            let gap = if remark.is_empty() { "" } else { "  " };
            self.line(format!(
                "{bullet} {}  {}{gap}{}",
                shown(&shown_name(name)),
                self.location(location),
                self.message(remark)
            ));
        }
        if listing.entries.len() > shown_count {
            let rest = format!("{bullet} … and {} more (--all shows them)", number(listing.count - shown_count));
            self.line(self.paint(DIM, &rest));
        }
    }
}

fn shown(text: &str) -> String {
    escape::line(&escape::cut(text, escape::SHOWN_CHARS))
}
