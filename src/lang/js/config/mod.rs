use super::modules::Modules;
use crate::model::FilePath;

pub struct Alias;

impl Alias {
    pub fn apply(&self, _importer: &str, _specifier: &str) -> Option<String> {
        None
    }
}

pub struct Configuration;

impl Configuration {
    pub fn read(_modules: &Modules<'_>) -> Self {
        Self
    }

    /// The config files and set-up files that apply to a test file.
    pub fn support_files(&self, _test_file: &str) -> Vec<FilePath> {
        vec![]
    }
}
