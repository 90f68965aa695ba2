//! What the assertion macros and the standard library call their checks.

use crate::lang::checks::{Fixed, Vocabulary, Word, Words, unranked, word};
use crate::model::Check;

/// The lowering puts each macro with `assert` in its name under `assert`.
const ASSERTIONS: &[Word] = &[
    word("assert.assert_eq assert.assert_str_eq assert.assert_json_eq assert.assert_ready_eq", Check::Equal, "se"),
    word("assert.assert_ok_eq assert.assert_some_eq assert.assert_err_eq", Check::Equal, "se"),
    word("assert.assert_ne", Check::Equal, "se").not(),
    word("assert.assert_lt", Check::Below, "se"),
    word("assert.assert_le", Check::AtMost, "se"),
    word("assert.assert_gt", Check::Above, "se"),
    word("assert.assert_ge", Check::AtLeast, "se"),
    word("assert.assert_ok", Check::Type, "s").expects(Fixed::Name("Ok")),
    word("assert.assert_err", Check::Type, "s").expects(Fixed::Name("Ok")).not(),
    word("assert.assert_some", Check::Present, "s"),
    word("assert.assert_none", Check::Equal, "s").expects(Fixed::Null),
    word(
        "assert.assert_approx_eq assert.assert_relative_eq assert.assert_abs_diff_eq assert.assert_ulps_eq",
        Check::Near,
        "set",
    ),
    word("assert.snapshot", Check::Snapshot, "se"),
    word("assert.should_panic", Check::Throws, "e"),
    // assert_cmd and expect-test.
    unranked("assert.success", ""),
    unranked("assert.failure", "").not(),
    word("assert_eq assert_debug_eq", Check::Equal, "<s"),
];

const PREDICATES: &[Word] = &[
    word("is_some", Check::Present, ""),
    word("is_none", Check::Equal, "").expects(Fixed::Null),
    word("is_ok", Check::Type, "").expects(Fixed::Name("Ok")),
    word("is_err", Check::Type, "").expects(Fixed::Name("Ok")).not(),
    word("is_empty", Check::Equal, "").of("length").expects(Fixed::Number(0.0)),
    word("contains contains_key", Check::Contains, "e"),
    word("starts_with", Check::StartsWith, "e"),
    word("ends_with", Check::EndsWith, "e"),
    word("eq", Check::Equal, "e"),
    word("is_match", Check::Matches, "<s"),
    word("assert.fits", Check::Includes, "se"),
    word("assert.fits_exactly", Check::Includes, "se").strict(true),
    unranked("assert.holds", "se"),
];

const MATCHERS: &[Word] = &[word("assert.ok", Check::Type, "").expects(Fixed::Name("Ok"))];

pub static VOCABULARY: Vocabulary = Vocabulary {
    assertions: Words::new(ASSERTIONS),
    openers: "",
    links: Words::new(&[]),
    predicates: Words::new(PREDICATES),
    matchers: Words::new(MATCHERS),
};
