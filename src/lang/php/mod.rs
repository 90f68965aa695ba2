use super::{Language, Project, Sources};
use crate::syntax::Grammar;

pub struct Php;

impl Language for Php {
    fn grammar(&self, _extension: &str) -> Option<&'static Grammar> {
        None
    }

    fn open<'a>(&self, _sources: Sources<'a>) -> Box<dyn Project + 'a> {
        unreachable!("no file has this language")
    }
}
