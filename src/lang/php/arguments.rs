//! The arguments that make PHPUnit or Pest run chosen tests.

use std::collections::BTreeSet;

use super::PhpProject;
use crate::model::Test;
use crate::paths;

/// PCRE refuses a pattern that compiles to more than 64 KiB. Past this length all tests run instead.
const MAX_FILTER_BYTES: usize = 16_000;

impl PhpProject<'_> {
    pub(super) fn arguments(&self, runner: &str, tests: &[&Test]) -> Vec<String> {
        let files: BTreeSet<&str> = tests.iter().map(|test| &*test.file).collect();
        let config_of = |path: &&str| self.configs.collecting(path).next().map(|(config, _)| &config.path);
        let configs: BTreeSet<_> = files.iter().map(config_of).collect();
        let config = configs.first().copied().flatten().filter(|_| configs.len() == 1);
        let mut arguments = config.map_or(vec![], |path| vec!["--configuration".to_owned(), format!("./{path}")]);
        if runner == "pest" {
            arguments.extend(files.iter().map(|path| format!("./{path}")));
            return arguments;
        }
        let classes: BTreeSet<_> =
            tests.iter().filter_map(|test| test.suite_path.first()).map(|name| regex::escape(name)).collect();
        let filter = format!("/\\b(?:{})::/", Vec::from_iter(classes).join("|"));
        if filter.len() <= MAX_FILTER_BYTES {
            arguments.extend(["--filter".to_owned(), filter]);
        }
        // Before version 10 PHPUnit takes only one path.
        if config.is_none() {
            let holds_all = |path: &&str| files.iter().all(|file| paths::covers(path, file));
            let common = files.first().and_then(|first| paths::upward(first).find(holds_all));
            arguments.push(format!("./{}", common.unwrap_or_default()));
        }
        arguments
    }
}
