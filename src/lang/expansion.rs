//! A test's tables, as one record or as a record for each case.

use std::sync::Arc;

use crate::limits;
use crate::model::{Cases, Table, Test};

/// The cases of a test that runs for each combination of rows. `None` is a table that is not written out.
pub fn cases(tables: impl IntoIterator<Item = Option<Arc<Table>>>) -> Cases {
    let tables: Vec<_> = tables.into_iter().collect();
    let count = tables.iter().try_fold(1_u64, |count, table| count.checked_mul(table.as_ref()?.rows.len() as u64));
    let is_parameterized = !tables.is_empty();
    let tables = tables.into_iter().flatten().collect();
    Cases { is_parameterized, count: count.filter(|_| is_parameterized), tables, ..Cases::default() }
}

/// Adds a test, or when cases are expanded one for each, which `describe` completes from the case's rank.
pub fn add(tests: &mut Vec<Test>, mut test: Test, expands: bool, describe: impl Fn(&mut Test, usize)) {
    let room = limits::TESTS_IN_FILE.saturating_sub(tests.len()) as u64;
    let Some(count) = test.cases.count.filter(|count| expands && (1..=room).contains(count)) else {
        return tests.push(test);
    };
    test.cases.count = Some(1);
    tests.extend((0..count).map(|rank| {
        let mut case = test.clone();
        case.cases.index = Some(rank);
        describe(&mut case, rank as usize);
        case
    }));
}
