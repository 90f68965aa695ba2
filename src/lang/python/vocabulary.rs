//! What pytest, unittest, mock and the common array libraries call their assertions.

use super::nodes::Shapes;
use crate::lang::checks::{Fixed, Vocabulary, Word, Words, unranked, word};
use crate::model::Check::*;
use crate::syntax::Node;

/// Whether a node is an assertion by its look alone.
pub fn is_assertion(node: Node<'_>) -> bool {
    match node.kind() {
        "assert_statement" => true,
        "call" => {
            let name = node.callee().last_name();
            name.starts_with("assert") || matches!(name, "raises" | "warns" | "deprecated_call" | "fail")
        }
        _ => false,
    }
}

pub static VOCABULARY: Vocabulary = Vocabulary {
    assertions: Words::new(ASSERTIONS),
    openers: "",
    links: Words::new(&[]),
    predicates: Words::new(PREDICATES),
    matchers: Words::new(MATCHERS),
};

const ASSERTIONS: &[Word] = &[
    word(
        "assertEqual assertEquals assertIs assertListEqual assertTupleEqual assertDictEqual assertSetEqual \
             assertSequenceEqual assertMultiLineEqual assert_equal assert_array_equal assert_frame_equal \
             assert_series_equal assert_index_equal",
        Equal,
        "se",
    ),
    word("assertNotEqual assertNotEquals assertIsNot", Equal, "se").not(),
    word("assertCountEqual assertItemsEqual", Alike, "se"),
    word("assertTrue assert_", Truthy, "s"),
    word("assertFalse", Truthy, "s").not(),
    word("assertIsNone", Equal, "s").expects(Fixed::Null),
    word("assertIsNotNone", Equal, "s").expects(Fixed::Null).not(),
    word("assertIn", Contains, "es"),
    word("assertNotIn", Contains, "es").not(),
    word("assertContains", Contains, "se"),
    word("assertNotContains", Contains, "se").not(),
    word("assertDictContainsSubset", Includes, "es"),
    word("assertIsInstance", Type, "se"),
    word("assertNotIsInstance", Type, "se").not(),
    word("assertGreater", Above, "se"),
    word("assertGreaterEqual", AtLeast, "se"),
    word("assertLess assert_array_less", Below, "se"),
    word("assertLessEqual", AtMost, "se"),
    word("assertAlmostEqual assertAlmostEquals assert_almost_equal assert_array_almost_equal", Near, "sep"),
    word("assertNotAlmostEqual", Near, "sep").not(),
    word("assert_allclose assert_close", Near, "sett"),
    word("assertRegex assertRegexpMatches", Matches, "sr"),
    word("assertNotRegex", Matches, "sr").not(),
    word("assertStartsWith", StartsWith, "se"),
    word("assertNotStartsWith", StartsWith, "se").not(),
    word("assertEndsWith", EndsWith, "se"),
    word("assertNotEndsWith", EndsWith, "se").not(),
    word("pytest.raises pytest.warns assertRaises assertWarns assert_raises assert_warns", Throws, "es"),
    word("assertRaisesRegex assertRaisesRegexp assertWarnsRegex assert_raises_regex", Throws, "ers"),
    word("assertRaisesMessage assertWarnsMessage", Throws, "ees"),
    word("pytest.deprecated_call", Throws, "s").expects(Fixed::Name("DeprecationWarning")),
    word("pytest.RaisesGroup pytest.RaisesExc", Throws, "*"),
    word("pytest.fail self.fail", Fails, ""),
    unranked("assertLogs", ""),
    unranked("assertNoLogs", ""),
    unranked("fnmatch_lines", "e"),
    unranked("fnmatch_lines_random", "e"),
    unranked("re_match_lines", "e"),
    unranked("no_fnmatch_line", "e"),
    unranked("no_re_match_line", "e"),
];

const PREDICATES: &[Word] = &[
    word("isinstance", Type, "se"),
    word("startswith", StartsWith, "e"),
    word("endswith", EndsWith, "e"),
    word("re.search", Matches, "rs"),
    word("issuperset", Includes, "e"),
    word("issubset", Includes, "<s"),
    word("array_equal", Equal, "se"),
    word("isclose allclose", Near, "sett"),
    word("bool", Truthy, "s"),
    word("builtins.all", Equal, "s").expects(Fixed::Name("every")),
    word("builtins.any", Contains, "s").expects(Fixed::Name("some")),
];

const MATCHERS: &[Word] = &[word("approx", Near, "ett"), word("mock.ANY", Present, "")];
