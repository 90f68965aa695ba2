use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use regex::{Regex, RegexBuilder};

use super::output;
use super::progress::Spinner;
use crate::config::Policy;
use crate::model::{Inventory, ScanOptions, State, counted};
use crate::render::{self, Overview, escape};
use crate::scan::{Filter, Scan, Source};
use crate::wire::listing::{Listing, record_keys};

/// List the tests of one revision
#[derive(clap::Args)]
#[command(after_help = "Examples:
  testdelta scan
  testdelta scan --rev main --output base.json
  testdelta scan --state skip --without-reason --fields fullName,lineStart
  testdelta scan --explain src/cart.test.ts")]
pub struct Args {
    /// Read exactly the files that match, whatever the runner's configuration says
    globs: Vec<String>,
    /// A folder of the repository, or a plain folder
    #[arg(long, alias = "root", value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// The commit to read [default: the work tree]
    #[arg(long, value_name = "REV")]
    rev: Option<String>,
    /// Leave out the files that match
    #[arg(long, value_name = "GLOB")]
    ignore: Vec<String>,
    /// Do not work out which code each test reaches
    #[arg(long, conflicts_with = "related")]
    no_dependencies: bool,
    /// List each row of a literal table or loop as a test of its own
    #[arg(long)]
    expand_cases: bool,
    /// Say why a file is or is not read for tests
    #[arg(long, value_name = "FILE", conflicts_with_all = ["format", "fields", "pretty"])]
    explain: Option<String>,
    /// [default: terminal, or JSON with --pretty, --fields or an --output that ends in .json or .jsonl]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Indent JSON
    #[arg(long)]
    pretty: bool,
    /// Write only these keys of each test, and its id
    #[arg(long, value_name = "KEYS", value_delimiter = ',', value_parser = field)]
    fields: Vec<String>,
    /// Write to a file instead of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    filters: Filters,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Filters (a test must pass all; a repeated one takes any of its values)")]
struct Filters {
    /// Tests in this state
    #[arg(long, value_delimiter = ',', value_parser = state())]
    state: Vec<State>,
    /// Tests with this tag
    #[arg(long)]
    tag: Vec<String>,
    /// Tests of this runner
    #[arg(long, value_name = "RUNNER")]
    framework: Vec<String>,
    /// Tests whose full name matches, in any case
    #[arg(long, value_name = "REGEX", value_parser = pattern)]
    grep: Option<Regex>,
    /// Focused tests
    #[arg(long)]
    only: bool,
    /// Tests that are not active and give no reason
    #[arg(long)]
    without_reason: bool,
    /// Tests that run and check nothing, their helpers included
    #[arg(long)]
    without_assertions: bool,
    /// Tests that reach this file; `-` reads one path a line from standard input
    #[arg(long, value_name = "FILE")]
    related: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Terminal,
    Json,
    Jsonl,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let format = self.format()?;
        let source = Source::open(&self.repo, self.rev.as_deref())?;
        let options = self.options(&source, format)?;
        let file = self.output.as_deref();
        if let Some(path) = &self.explain {
            let text = source.scan(&options, |scan| explain(scan, &source.locate(path)))?;
            output::write(file, |out| out.write_all(text.as_bytes()))?;
            return Ok(ExitCode::SUCCESS);
        }

        let filter = self.filters.resolve(&source)?;
        let filters = filter.flags();
        let spinner = Spinner::start("Reading the tests");
        source.scan(&options, |scan| {
            let mut inventory = Inventory { repository: source.key(), ..scan.inventory() };
            filter.apply(scan, &mut inventory);
            let idle = if format == Format::Terminal { scan.lack_assertions(&inventory.tests) } else { vec![] };
            drop(spinner);
            let listing = Listing { inventory: &inventory, filters: &filters, fields: &self.fields };
            output::write(file, |out| match format {
                Format::Json => listing.write_json(out, self.pretty),
                Format::Jsonl => listing.write_lines(out),
                Format::Terminal => {
                    let without_assertions =
                        inventory.tests.iter().zip(idle).filter(|(_, is)| *is).map(|(test, _)| test);
                    let text = render::overview(&Overview {
                        inventory: &inventory,
                        without_assertions: without_assertions.collect(),
                        is_filtered: !filters.is_empty(),
                        colour: output::wants_colour(file),
                    });
                    out.write_all(&output::fitted(file, text))
                }
            })?;
            // Freeing the scan takes longer than writing it.
            std::process::exit(0)
        })
    }

    fn format(&self) -> anyhow::Result<Format> {
        let extension =
            self.output.as_deref().and_then(Path::extension).map(|end| end.to_string_lossy().to_lowercase());
        let extension = extension.as_deref();
        Ok(match (self.format, extension) {
            (Some(Format::Terminal), _) if !self.fields.is_empty() => bail!("--fields needs --format json or jsonl"),
            (Some(format), _) => format,
            (None, Some("jsonl")) => Format::Jsonl,
            _ if extension == Some("json") || self.pretty || !self.fields.is_empty() => Format::Json,
            _ => Format::Terminal,
        })
    }

    fn options(&self, source: &Source, format: Format) -> anyhow::Result<ScanOptions> {
        let is_about_dependencies = |field: &String| field.to_lowercase().contains("dependenc");
        let are_shown =
            format != Format::Terminal && (self.fields.is_empty() || self.fields.iter().any(is_about_dependencies));
        let mut discovery = Policy::of(&source.snapshot)?.discovery();
        discovery.ignore.extend(self.ignore.iter().map(|glob| source.locate(glob)));
        Ok(ScanOptions {
            dependencies: !self.no_dependencies && (are_shown || !self.filters.related.is_empty()),
            expand_cases: self.expand_cases,
            globs: self.globs.iter().map(|glob| source.locate(glob)).collect(),
            only_files: None,
            discovery,
        })
    }
}

impl Filters {
    fn resolve(&self, source: &Source) -> anyhow::Result<Filter> {
        let mut related = self.related.clone();
        if related.iter().any(|file| file == "-") {
            let piped = std::io::read_to_string(std::io::stdin()).context("could not read standard input")?;
            related.extend(piped.lines().map(str::to_owned));
        }
        related =
            related.iter().filter(|file| !matches!(file.as_str(), "" | "-")).map(|file| source.locate(file)).collect();
        related.sort();
        Ok(Filter {
            states: self.state.clone(),
            tags: self.tag.clone(),
            frameworks: self.framework.clone(),
            pattern: self.grep.clone(),
            only_focused: self.only,
            without_reason: self.without_reason,
            without_assertions: self.without_assertions,
            related: (!self.related.is_empty()).then_some(related),
        })
    }
}

fn explain(scan: &Scan<'_>, path: &str) -> anyhow::Result<String> {
    let Some(file) = scan.sources.snapshot.file(path) else {
        bail!("`{path}` is not a file of this revision. Files that git ignores and symbolic links are never read");
    };
    let selection = scan.select(file);
    let verdict = match selection.runner.as_deref() {
        None => "Not collected".to_owned(),
        Some("") => "Collected".to_owned(),
        Some(runner) => format!("Collected by {runner}"),
    };
    let mut lines = vec![path.to_owned(), format!("  {verdict}: {}", selection.reason)];
    lines.extend(selection.config.map(|place| format!("  Decided at {}:{}", place.file, place.line)));
    if selection.runner.is_some() {
        let found = scan.collect(file, &file.path);
        lines.push(format!("  It has {}", counted(found.tests.len(), "test")));
        lines
            .extend(found.uncollected.iter().map(|u| format!("  Not collected: {}: {}", u.test.full_name(), u.reason)));
        lines.extend(found.diagnostics.iter().map(|found| format!("  {}: {}", found.code, found.message)));
    }
    Ok(lines.iter().map(|line| escape::line(line) + "\n").collect())
}

fn state() -> impl TypedValueParser<Value = State> {
    PossibleValuesParser::new(State::ALL.map(State::name)).try_map(|name| State::named(&name).ok_or("unknown state"))
}

fn pattern(text: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(text).case_insensitive(true).build()
}

fn field(text: &str) -> Result<String, String> {
    let (key, keys) = (text.trim().to_owned(), record_keys());
    if keys.contains(&key) { Ok(key) } else { Err(format!("a test has no such key. It has {}", keys.join(", "))) }
}
