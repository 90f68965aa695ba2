//! Whatever a project or a forged report says stays text, and a comment always fits.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use pulldown_cmark::{Event, Options, Parser, Tag};

use super::{MarkdownOptions, TerminalOptions, markdown, terminal};
use crate::model::*;
use crate::wire::ReportFile;

const REPOSITORY: &str = "https://github.com/acme/shop";
const PIECES: [&str; 36] = [
    "`",
    "``",
    "|",
    "\\",
    "\\|",
    "\n",
    "\r",
    "\n\n",
    " ",
    "@team",
    "#1",
    "GH-1",
    "<b>",
    "</details>",
    "<!--",
    "[",
    "]",
    "](",
    ")",
    "![a](b)",
    "*",
    "_",
    "~~",
    "&amp;",
    "https://example.com",
    "www.example.com",
    "a@example.com",
    "::error::",
    "##[error]",
    "\u{1b}[2J",
    "\u{202e}",
    ":smile:",
    "$x$",
    "../",
    "word",
    "é",
];

fn hostile() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(&PIECES[..]), 0..7).prop_map(|pieces| pieces.concat())
}

fn report(rows: usize, [title, path, prose, code]: &[String; 4]) -> Report {
    let message = Message::new(prose).code(code).code(title).text(prose);
    let location = Location { file: path.as_str().into(), line: 1, revision: Revision::Head };
    let entry = Entry { id: Hash(0), name: vec![title.clone()], location: location.clone(), remark: message.clone() };
    let tests: Listing = [entry.clone(), entry].into_iter().collect();
    let finding = Finding {
        rule: "removed".into(),
        level: Level::Warning,
        name: vec![title.clone()],
        location,
        message: message.clone(),
        tests: tests.clone(),
        added: tests.clone(),
    };
    let version = Version { commit: Some("a".repeat(40)), label: message.clone() };
    Report {
        base: version.clone(),
        head: version,
        total: None,
        tally: Tally { warnings: rows, ..Tally::default() },
        findings: vec![finding; rows],
        changes: vec![(Topic::Added, tests)],
        caveats: vec![message],
        accepted_by: Some(title.clone()),
    }
}

fn comment(report: &Report, max_bytes: usize) -> String {
    markdown(report, MarkdownOptions { max_bytes, repository_url: Some(REPOSITORY), notices: &[] })
}

/// Everything that a parser sees but text and code.
fn structure(markdown: &str) -> Vec<String> {
    let shape = |event| match event {
        Event::Code(_) => None,
        Event::Text(text) => {
            let is_live =
                ["@", "#1", "GH-", "://", "www.", ":smile:", "$", "<", "&"].iter().any(|live| text.contains(live));
            is_live.then(|| format!("live text: {text}"))
        }
        Event::Start(Tag::Link { dest_url, .. }) => {
            let path = dest_url.strip_prefix(REPOSITORY).and_then(|rest| rest.strip_prefix("/blob/"));
            Some(format!("link stays in the repository: {}", path.is_some_and(|path| !path.contains("/../"))))
        }
        other => Some(format!("{other:?}")),
    };
    Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH).filter_map(shape).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_title_stays_text(texts in [hostile(), hostile(), hostile(), hostile()]) {
        let harmless = report(2, &["word"; 4].map(String::from));
        let report = report(2, &texts);
        let written = comment(&report, usize::MAX);
        prop_assert_eq!(structure(&written), structure(&comment(&harmless, usize::MAX)), "{}", written);
        for text in [written, terminal(&report, TerminalOptions { colour: false, all: true })] {
            prop_assert!(!text.contains("##[") && !text.contains(['\r', '\u{1b}', '\u{202e}']), "{}", text);
            prop_assert!(text.lines().all(|line| !line.trim_start().starts_with("::")), "{}", text);
        }
    }
}

#[test]
fn a_comment_fits_and_counts_what_it_cut() {
    let long = "é".repeat(2_000);
    for (rows, text) in [(1, "word"), (30, "word"), (3_000, "word"), (3_000, &long)] {
        let mut report = report(rows, &[text, text, "word", text].map(String::from));
        report.accepted_by = None;
        let file = serde_json::to_vec(&ReportFile::new(&report, None)).unwrap();
        let written = comment(&ReportFile::parse(&file).unwrap().into_report(), 60_000);
        let shown = written.matches("| ⚠️ |").count();
        assert!(written.len() <= 60_000 && shown > 0);
        assert!(shown == rows || written.contains(&format!("\n… and {} more. ", number(rows - shown))), "{written}");
    }
}
