use super::{Language, Project, Sources};
use crate::syntax::Grammar;

pub struct JavaScript;

impl Language for JavaScript {
    fn grammar(&self, _extension: &str) -> Option<&'static Grammar> {
        None
    }

    fn open<'a>(&self, _sources: Sources<'a>) -> Box<dyn Project + 'a> {
        unreachable!("no file has this language")
    }
}
