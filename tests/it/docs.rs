//! The manual against the program: its commands, flags and links exist, and no flag goes unmentioned.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::support::{Repo, stderr, stdout};

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let listed = ["docs", "docs/rules"].into_iter().flat_map(|folder| std::fs::read_dir(root.join(folder)).unwrap());
    let paths =
        listed.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|end| end == "md"));
    paths.chain([root.join("README.md")]).map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// Each command's `--help`.
fn helps() -> BTreeMap<String, String> {
    let folder = Repo::plain_folder();
    let top = stdout(&folder.run(&["--help"]));
    let listing = top.split("Commands:\n").nth(1).unwrap().split("\n\n").next().unwrap();
    let commands =
        listing.lines().filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next());
    commands
        .filter(|command| *command != "help")
        .map(|command| (command.to_owned(), stdout(&folder.run(&[command, "--help"]))))
        .collect()
}

fn flags(text: &str) -> Vec<&str> {
    text.split(|c: char| !c.is_ascii_lowercase() && c != '-')
        .filter(|word| word.len() > 2 && word.starts_with("--") && !word.starts_with("---"))
        .collect()
}

#[test]
fn every_help_has_an_example() {
    let helps = helps();
    assert!(helps.len() > 10);
    for (command, help) in helps {
        assert!(help.contains("Example"), "{command}");
    }
}

/// The arguments of each run of testdelta in some lines of shell, up to any pipe, redirection or comment.
fn command_lines(code: &str) -> Vec<Vec<String>> {
    let run = Regex::new(
        r#"(?m)(?:^|[|&($-]|npx|uvx|run:?|=\S+) *testdelta((?: +(?:[^\s|&;<>#()"']|"[^"]*"|'[^']*')+)*)(?:$|[ |&;)])"#,
    )
    .unwrap();
    let words = |found: regex::Captures<'_>| shlex::split(&found[1]).unwrap();
    run.captures_iter(&code.replace("\\\n", " ").replace("\\|", "|")).map(words).collect()
}

fn spans(text: &str) -> impl Iterator<Item = &str> {
    text.split("```")
        .step_by(2)
        .flat_map(|prose| prose.split("\n\n"))
        .flat_map(|paragraph| paragraph.split('`').skip(1).step_by(2))
}

#[test]
fn every_example_is_accepted() {
    let blocks = pages().into_iter().flat_map(|(_, text)| {
        let fenced = text.split("```").skip(1).step_by(2);
        fenced
            .filter(|block| ["sh", "console", "yaml"].iter().any(|kind| block.starts_with(kind)))
            .map(str::to_owned)
            .collect::<Vec<_>>()
    });
    let of_helps = helps().into_values().map(|help| help.split("Example").nth(1).unwrap().to_owned());
    let examples: Vec<_> = blocks.chain(of_helps).flat_map(|code| command_lines(&code)).collect();
    assert!(examples.len() > 50, "{examples:?}");

    // Every argument before `--help` is parsed, and nothing is run.
    let refusal =
        |words: &[String]| stderr(&Repo::plain_folder().command().args(words).arg("--help").output().unwrap());
    assert_ne!(refusal(&command_lines("git log | testdelta scan --format yaml")[0]), "");
    for words in examples {
        assert_eq!(refusal(&words), "", "{words:?}");
    }
}

#[test]
fn every_command_in_the_text_exists_with_its_flags() {
    let (helps, mut checked) = (helps(), 0);
    for (path, text) in pages() {
        for words in spans(&text).flat_map(command_lines) {
            let command = words
                .first()
                .filter(|word| word.chars().all(|c| c.is_ascii_lowercase()))
                .map_or("compare", String::as_str);
            let help = helps.get(command).unwrap_or_else(|| panic!("{path:?} names the command {command}"));
            for flag in flags(&words.join(" ")) {
                assert!(flags(help).contains(&flag), "{path:?} gives {command} the flag {flag}");
            }
            checked += 1;
        }
    }
    assert!(checked > 10, "{checked}");
}

#[test]
fn every_flag_in_a_table_of_flags_exists() {
    let (helps, mut checked) = (helps().into_values().collect::<String>(), 0);
    for (path, text) in pages() {
        let first_cells =
            text.lines().filter(|line| line.starts_with("| `-")).filter_map(|row| row.split(" | ").next());
        for flag in first_cells.flat_map(flags) {
            assert!(flags(&helps).contains(&flag), "{path:?} lists {flag}");
            checked += 1;
        }
    }
    assert!(checked > 20, "{checked}");
}

#[test]
fn every_flag_is_in_the_manual() {
    let manual: String = pages().into_iter().map(|(_, text)| text).collect();
    for (command, help) in helps() {
        let options = help
            .lines()
            .filter(|line| line.trim_start().starts_with('-'))
            .filter_map(|line| flags(line).first().copied());
        for flag in options.filter(|flag| *flag != "--help") {
            // The Action's inputs have its flags' names.
            let is_input = ["ci", "comment"].contains(&&*command) && manual.contains(&format!("`{}`", &flag[2..]));
            assert!(is_input || flags(&manual).contains(&flag), "{command} {flag}");
        }
    }
}

#[test]
fn every_link_leads_to_a_file_and_its_heading() {
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]*))?\)").unwrap();
    let anchor = |heading: &str| {
        heading.to_lowercase().replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && c != '-', "")
    };
    for (path, text) in pages() {
        for found in link.captures_iter(&text) {
            let target = if found[1].is_empty() { path.clone() } else { path.with_file_name(&found[1]) };
            assert!(target.exists(), "{path:?} links to {}", &found[1]);
            if let Some(wanted) = found.get(2) {
                let page = std::fs::read_to_string(target).unwrap();
                let mut headings = page.lines().filter_map(|line| line.strip_prefix('#')?.split_once(' '));
                assert!(
                    headings.any(|(_, heading)| anchor(heading) == wanted.as_str()),
                    "{path:?} links to {}",
                    &found[0]
                );
            }
        }
    }
}

#[test]
fn the_architecture_page_names_each_folder_after_all_that_it_imports() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = std::fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let table = page.split("## Folders").nth(1).unwrap().split("\n## ").next().unwrap();
    let listed: Vec<_> =
        table.lines().filter_map(|row| row.strip_prefix("| ")?.split(" | ").next()).flat_map(spans).collect();
    let import = Regex::new(r"crate::(\w+|\{[^}]*)").unwrap();
    let files =
        ignore::Walk::new(root.join("src")).map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file());
    for path in files.filter(|path| path.parent() != Some(&root.join("src"))) {
        let folder = path.strip_prefix(root.join("src")).unwrap().iter().next().unwrap();
        let rank = listed.iter().position(|name| *name == folder).unwrap_or_else(|| panic!("{folder:?} is not listed"));
        for found in import.captures_iter(&std::fs::read_to_string(&path).unwrap()) {
            let later = found[1].split(['{', ',', ' ']).find(|name| listed[rank + 1..].contains(name));
            assert_eq!(later, None, "{path:?}");
        }
    }
}
