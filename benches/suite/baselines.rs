//! The floors that ratios are taken against. Each runs as a process of its own, as testdelta does,
//! with the same allocator and the same cores.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use rayon::prelude::*;

use crate::measure::command;

const FLAG: &str = "--baseline";

/// The command that does one baseline's work.
pub fn baseline(folder: &Path, args: &[&str]) -> Result<Command> {
    Ok(command(std::env::current_exe()?, folder, &[&[FLAG], args].concat()))
}

pub fn run_if_asked() -> Option<Result<()>> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    Some(match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [FLAG, "parse", list] => parse(list),
        [FLAG, "json", ref files @ ..] => files.iter().try_for_each(|file| validate_json(file)),
        [FLAG, "xml", file] => parse_xml(file),
        [FLAG, "library"] => library_scan(),
        _ => return None,
    })
}

pub fn grammar(path: &str) -> Option<tree_sitter::Language> {
    let grammar = match path.rsplit_once('.')?.1 {
        "js" | "jsx" | "mjs" | "cjs" => tree_sitter_javascript::LANGUAGE,
        "ts" | "mts" | "cts" => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        "tsx" => tree_sitter_typescript::LANGUAGE_TSX,
        "go" => tree_sitter_go::LANGUAGE,
        "py" => tree_sitter_python::LANGUAGE,
        "php" => tree_sitter_php::LANGUAGE_PHP,
        "swift" => tree_sitter_swift::LANGUAGE,
        "rs" => tree_sitter_rust::LANGUAGE,
        _ => return None,
    };
    Some(grammar.into())
}

/// The bare parse: reads each `REVISION:PATH` of a list from git, parses it, and drops the tree.
fn parse(list: &str) -> Result<()> {
    // SAFETY: no other thread has started. testdelta sets the same.
    unsafe { git2::opts::strict_hash_verification(false) };
    let list = std::fs::read_to_string(list)?;
    let names: Vec<&str> = list.lines().collect();
    let next = std::sync::atomic::AtomicUsize::new(0);
    let work = |_| -> Result<()> {
        let (repository, mut parser) = (git2::Repository::discover(".")?, tree_sitter::Parser::new());
        while let Some(name) = names.get(next.fetch_add(1, std::sync::atomic::Ordering::Relaxed)) {
            // A partial clone lacks some blobs, for testdelta too.
            let Ok(blob) = repository.revparse_single(name).and_then(|object| object.peel_to_blob()) else { continue };
            parser.set_language(&grammar(name).context("no grammar")?)?;
            std::hint::black_box(parser.parse(blob.content(), None));
        }
        Ok(())
    };
    (0..rayon::current_num_threads()).into_par_iter().try_for_each(work)
}

fn validate_json(file: &str) -> Result<()> {
    serde_json::from_str::<serde::de::IgnoredAny>(&std::fs::read_to_string(file)?)?;
    Ok(())
}

fn parse_xml(file: &str) -> Result<()> {
    let text = std::fs::read_to_string(file)?;
    let mut reader = quick_xml::Reader::from_str(&text);
    loop {
        match reader.read_event()? {
            quick_xml::events::Event::Eof => return Ok(()),
            quick_xml::events::Event::Start(tag) | quick_xml::events::Event::Empty(tag) => {
                std::hint::black_box(tag.attributes().collect::<Result<Vec<_>, _>>()?);
            }
            _ => {}
        }
    }
}

fn library_scan() -> Result<()> {
    let mut options = testdelta::ScanOptions::default();
    (options.revision, options.no_dependencies) = (Some("HEAD".into()), true);
    std::hint::black_box(testdelta::scan(".", &options)?);
    Ok(())
}
