//! What a JavaScript test checks.

use super::JsProject;
use crate::model::{Detail, FilePath, Test};

pub fn detail(_project: &JsProject<'_>, _test: &Test) -> Detail {
    Detail::default()
}

pub fn helper_users(_project: &JsProject<'_>, _changed: &[FilePath]) -> Vec<FilePath> {
    vec![]
}
