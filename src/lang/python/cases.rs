//! A test's tables, as one record or as a record for each of pytest's cases.

use std::rc::Rc;

use super::names::Names;
use super::tables::Parameters;

use crate::lang::expansion;
use crate::limits;
use crate::model::{Guard, State, Test};

impl<'a> Names<'a> {
    pub fn with_cases(&self, mut test: Test, tables: &[Rc<Parameters<'a>>]) -> Vec<Test> {
        test.cases = expansion::cases(tables.iter().map(|it| it.is_whole.then(|| it.table.clone())));
        test.cases.tables =
            tables.iter().filter(|it| it.is_whole || !it.table.rows.is_empty()).map(|it| it.table.clone()).collect();
        test.guards.extend(tables.iter().filter_map(|table| guard_of_all_rows(table)));
        let wants_cases = self.project.sources.options.expand_cases
            && test.cases.count.is_some_and(|count| (1..=limits::TESTS_IN_FILE as u64).contains(&count));
        let ids: Option<Vec<_>> = wants_cases.then(|| tables.iter().map(|it| self.row_ids(it)).collect()).flatten();
        let Some(ids) = ids else {
            let guards = tables
                .iter()
                .flat_map(|it| it.guards.iter().map(|(row, guard)| (it.table.rows[*row].clone(), guard.clone())));
            test.cases.row_guards = guards.collect();
            return vec![test];
        };
        // The id starts with the innermost table, which changes most slowly.
        let mut cases = vec![];
        expansion::add(&mut cases, test, true, |case, mut rest| {
            let mut parts = vec![];
            for (table, ids) in tables.iter().zip(&ids) {
                let row = rest % ids.len();
                rest /= ids.len();
                parts.insert(0, ids[row].as_str());
                let first = table.guards.partition_point(|guard| guard.0 < row);
                case.guards
                    .extend(table.guards[first..].iter().take_while(|guard| guard.0 == row).map(|it| it.1.clone()));
            }
            case.title += &format!("[{}]", parts.join("-"));
        });
        cases
    }
}

/// A test is skipped when each of its rows is, and so when it has none.
fn guard_of_all_rows(parameters: &Parameters<'_>) -> Option<Guard> {
    let skipped = parameters.guards.iter().filter(|(_, guard)| guard.state == State::Skip && guard.condition.is_none());
    let mut rows: Vec<_> = skipped.clone().map(|(row, _)| row).collect();
    rows.dedup();
    let empty = || Guard {
        reason: Some("got empty parameter set".to_owned()),
        ..Guard::new(State::Skip, parameters.table.place.clone())
    };
    (parameters.is_whole && rows.len() == parameters.table.rows.len())
        .then(|| skipped.map(|(_, guard)| guard.clone()).next().unwrap_or_else(empty))
}
