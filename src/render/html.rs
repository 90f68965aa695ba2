//! The comment as a page of its own, to preview in a browser.

use pulldown_cmark::{Options, Parser};

use super::{MarkdownOptions, markdown};
use crate::model::Report;

const PAGE_START: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>testdelta</title>
<style>
:root { color-scheme: light dark; --line: #8884; --shade: #8882; }
body { margin: 16px; font: 14px/1.5 system-ui, sans-serif; }
main { max-width: 860px; margin: auto; padding: 4px 16px 12px; border: 1px solid var(--line); border-radius: 6px; }
code { padding: .15em .35em; border-radius: 6px; background: var(--shade); font: 85% ui-monospace, monospace; overflow-wrap: anywhere; }
table { margin: 12px 0; border-collapse: collapse; }
th, td { padding: 6px 12px; border: 1px solid var(--line); vertical-align: top; }
blockquote { margin: 12px 0; padding: 0 1em; border-left: 4px solid var(--line); }
summary { margin-top: 4px; cursor: pointer; }
a { color: light-dark(#0969da, #4493f8); text-decoration: none; }
</style>
<main>
"#;

pub fn html(report: &Report, options: MarkdownOptions<'_>) -> String {
    let mut page = PAGE_START.to_owned();
    pulldown_cmark::html::push_html(&mut page, Parser::new_ext(&markdown(report, options), Options::ENABLE_TABLES));
    page + "</main>\n</html>\n"
}
