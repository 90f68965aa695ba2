//! The manual against the program: its commands, flags and links exist, and no flag goes unmentioned.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::support::{Repo, stdout};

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

#[test]
fn every_command_line_in_the_manual_exists() {
    let helps = helps();
    let line = Regex::new(r"(?m)(?:^|`|\$\()testdelta( [a-z]+)?( [^`|#\n)]*)?(?:$|[`|#)])").unwrap();
    let mut checked = 0;
    for (path, text) in pages() {
        let fenced = text.split("```").skip(1).step_by(2).filter(|block| block.starts_with("sh"));
        let spans = text.lines().flat_map(|line| line.split('`').skip(1).step_by(2));
        for found in fenced.chain(spans).flat_map(|code| line.captures_iter(code)) {
            let command = found.get(1).map_or("compare", |word| word.as_str().trim());
            let help = helps.get(command).unwrap_or_else(|| panic!("{path:?} names the command {command}"));
            for flag in flags(found.get(2).map_or("", |rest| rest.as_str())) {
                assert!(flags(help).contains(&flag), "{path:?} gives {command} the flag {flag}");
            }
            checked += 1;
        }
    }
    assert!(checked > 30, "{checked}");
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
            assert!(manual.contains(flag) || manual.contains(&format!("`{}`", &flag[2..])), "{command} {flag}");
        }
    }
}

#[test]
fn every_link_leads_to_a_file() {
    let link = Regex::new(r"\]\(([^):#]+)[#)]").unwrap();
    for (path, text) in pages() {
        for found in link.captures_iter(&text) {
            assert!(path.with_file_name(&found[1]).exists(), "{path:?} links to {}", &found[1]);
        }
    }
}
