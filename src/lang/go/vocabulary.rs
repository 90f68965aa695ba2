//! What testify, gotest.tools, Gomega and the standard library call their checks.

use crate::lang::checks::{Fixed, Vocabulary, Word, Words, unranked, word};
use crate::model::Check;

/// The lowering puts every library's assertions under `assert`, without their `t`.
const ASSERTIONS: &[Word] = &[
    word("assert.Fail assert.FailNow", Check::Fails, ""),
    word("assert.Equal assert.EqualValues assert.Exactly assert.Same assert.Eq", Check::Equal, "es"),
    word("assert.JSONEq assert.YAMLEq assert.EqualExportedValues", Check::Equal, "es"),
    word("assert.DeepEqual assert.EqualError assert.ErrorIs", Check::Equal, "se"),
    word("assert.NotEqual assert.NotEqualValues assert.NotSame", Check::Equal, "es").not(),
    word("assert.NotErrorIs", Check::Equal, "se").not(),
    word("assert.ElementsMatch", Check::Alike, "es"),
    word("assert.True assert.Assert assert.Check assert.Condition", Check::Truthy, "s").strict(true),
    word("assert.False", Check::Truthy, "s").strict(true).not(),
    word("assert.Nil assert.NoError assert.NilError assert.NoErr", Check::Equal, "s").expects(Fixed::Null),
    word("assert.NotNil assert.Error", Check::Present, "s"),
    word("assert.Len", Check::Equal, "se").of("length"),
    word("assert.Empty", Check::Equal, "s").of("length").expects(Fixed::Number(0.0)),
    word("assert.NotEmpty", Check::Above, "s").of("length").expects(Fixed::Number(0.0)),
    word("assert.Zero", Check::Equal, "s").expects(Fixed::Number(0.0)),
    word("assert.NotZero", Check::Equal, "s").expects(Fixed::Number(0.0)).not(),
    word("assert.Contains assert.ErrorContains", Check::Contains, "se"),
    word("assert.NotContains", Check::Contains, "se").not(),
    word("assert.Subset", Check::Includes, "se"),
    word("assert.NotSubset", Check::Includes, "se").not(),
    word("assert.Regexp", Check::Matches, "rs"),
    word("assert.NotRegexp", Check::Matches, "rs").not(),
    word("assert.InDelta assert.InEpsilon assert.InDeltaSlice assert.WithinDuration", Check::Near, "est"),
    word("assert.Greater", Check::Above, "se"),
    word("assert.GreaterOrEqual", Check::AtLeast, "se"),
    word("assert.Less", Check::Below, "se"),
    word("assert.LessOrEqual", Check::AtMost, "se"),
    word("assert.Positive", Check::Above, "s").expects(Fixed::Number(0.0)),
    word("assert.Negative", Check::Below, "s").expects(Fixed::Number(0.0)),
    word("assert.IsType assert.Implements", Check::Type, "es"),
    word("assert.ErrorAs", Check::Type, "se"),
    word("assert.Panics", Check::Throws, "s"),
    word("assert.PanicsWithValue assert.PanicsWithError", Check::Throws, "es"),
    word("assert.NotPanics", Check::Throws, "s").not(),
    unranked("assert.Eventually assert.EventuallyWithT", "s"),
    unranked("assert.Never", "s"),
    unranked("assert.FileExists", "s"),
    unranked("assert.NoFileExists", "s"),
    unranked("assert.AssertExpectations", "s"),
    unranked("assert.AssertCalled", "sk*"),
    unranked("assert.AssertNotCalled", "sk*").not(),
    word("assert.AssertNumberOfCalls", Check::Equal, "ske"),
];

const LINKS: &[Word] = &[word("To Should", Check::Equal, "e"), word("ToNot NotTo ShouldNot", Check::Equal, "e").not()];

const PREDICATES: &[Word] = &[
    word("reflect.DeepEqual bytes.Equal slices.Equal maps.Equal cmp.Equal proto.Equal errors.Is", Check::Equal, "se"),
    word("strings.EqualFold bytes.EqualFold", Check::Alike, "se"),
    word("strings.Contains bytes.Contains slices.Contains", Check::Contains, "se"),
    word("strings.HasPrefix bytes.HasPrefix", Check::StartsWith, "se"),
    word("strings.HasSuffix bytes.HasSuffix", Check::EndsWith, "se"),
    word("errors.As", Check::Type, "se"),
    word("Equal", Check::Equal, "e"),
];

const MATCHERS: &[Word] = &[
    word("gomega.Equal", Check::Equal, "e"),
    word("gomega.ContainSubstring gomega.ContainElement", Check::Contains, "e"),
    word("gomega.HaveOccurred", Check::Present, ""),
    word("gomega.BeNil gomega.Succeed", Check::Present, "").not(),
    word("mock.Anything", Check::Present, ""),
];

pub static VOCABULARY: Vocabulary = Vocabulary {
    assertions: Words::new(ASSERTIONS),
    openers: "Expect Ω",
    links: Words::new(LINKS),
    predicates: Words::new(PREDICATES),
    matchers: Words::new(MATCHERS),
};
