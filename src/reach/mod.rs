//! Which code each test reaches.

use crate::model::Test;
use crate::scan::Scan;

pub fn add_dependencies(_scan: &Scan<'_>, _tests: &mut [Test]) {}
