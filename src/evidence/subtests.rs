//! The assertions that stand in a test's subtests, which answer for them.

use super::Scanned;
use crate::model::{Detail, Place, Purpose, Test};

/// Marks them, so that what befalls one is told once, of the subtest.
pub fn mark(side: Scanned<'_>, test: &Test, detail: &mut Detail) {
    let tests = &side.inventory.tests;
    let later = &tests[tests.partition_point(|other| std::ptr::from_ref(other) <= std::ptr::from_ref(test))..];
    let inner = later.iter().take_while(|other| other.file == test.file && other.parent_tests > test.parent_tests);
    let extent = |subtest: &Test| {
        let function = subtest.function.as_ref()?;
        let span = side.tree(&function.file)?.node(function.node).span();
        let place = |line, column| Place { file: function.file.clone(), line, column };
        Some(place(span.line_start, span.column_start)..place(span.line_end, span.column_end))
    };
    let mut extents: Vec<_> = inner.filter_map(extent).collect();
    extents.sort_by(|a, b| a.start.cmp(&b.start));
    extents.dedup_by(|inner, outer| outer.contains(&inner.start));
    for assertion in &mut detail.assertions {
        let place = assertion.called_at.as_ref().unwrap_or(&assertion.place);
        let nearest = extents[..extents.partition_point(|extent| extent.start <= *place)].last();
        if nearest.is_some_and(|extent| extent.contains(place)) {
            assertion.purpose = Purpose::Subtest;
        }
    }
}
