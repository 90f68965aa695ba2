//! What XCTest, Swift Testing, Nimble and Point-Free's libraries call their checks.

use crate::lang::checks::{Fixed, Vocabulary, Word, Words, unranked, word};
use crate::model::Check::*;

/// Stands for `#expect(throws:)` and `#require(throws:)`, with the closure, then the type of the error and its case.
pub const THROWS: &str = "#throws";

pub static VOCABULARY: Vocabulary = Vocabulary {
    assertions: Words::new(ASSERTIONS),
    openers: "expect",
    links: Words::new(LINKS),
    predicates: Words::new(PREDICATES),
    matchers: Words::new(&[]),
};

static ASSERTIONS: &[Word] = &[
    word("#expect XCTAssert XCTAssertTrue", Truthy, "s").strict(true),
    word("#require", Truthy, "s"),
    word("XCTAssertFalse", Truthy, "s").strict(true).not(),
    word("XCTAssertEqual XCTAssertIdentical XCTAssertNoDifference expectNoDifference", Equal, "se"),
    word("XCTAssertNotEqual XCTAssertNotIdentical", Equal, "se").not(),
    word("XCTAssertEqualWithAccuracy", Near, "se"),
    word("XCTAssertNotEqualWithAccuracy", Near, "se").not(),
    word("XCTAssertNil", Equal, "s").expects(Fixed::Null),
    word("XCTAssertNotNil XCTUnwrap", Present, "s"),
    word("XCTAssertGreaterThan", Above, "se"),
    word("XCTAssertGreaterThanOrEqual", AtLeast, "se"),
    word("XCTAssertLessThan", Below, "se"),
    word("XCTAssertLessThanOrEqual", AtMost, "se"),
    word("XCTAssertThrowsError", Throws, "s"),
    word(THROWS, Throws, "see"),
    word("XCTAssertNoThrow", Throws, "s").not(),
    word("XCTFail Issue.record reportIssue", Fails, ""),
    unranked("waitForExpectations fulfillment", ""),
    unranked("confirmation", ""),
    word("assertSnapshot assertSnapshots", Snapshot, ""),
];

static LINKS: &[Word] = &[
    word("equal beIdenticalTo", Equal, "e"),
    word("beTrue beTruthy", Truthy, ""),
    word("beFalse beFalsy", Truthy, "").not(),
    word("beNil", Equal, "").expects(Fixed::Null),
    word("beEmpty", Equal, "").of("length").expects(Fixed::Number(0.0)),
    word("haveCount", Equal, "e").of("length"),
    word("beCloseTo", Near, "e"),
    word("beGreaterThan", Above, "e"),
    word("beGreaterThanOrEqualTo", AtLeast, "e"),
    word("beLessThan", Below, "e"),
    word("beLessThanOrEqualTo", AtMost, "e"),
    word("contain", Contains, "e"),
    word("beginWith", StartsWith, "e"),
    word("endWith", EndsWith, "e"),
    word("beAKindOf beAnInstanceOf", Type, "e"),
    word("throwError", Throws, "e"),
];

static PREDICATES: &[Word] = &[
    word("contains", Contains, "e"),
    word("hasPrefix", StartsWith, "e"),
    word("hasSuffix", EndsWith, "e"),
    word("elementsEqual isEqual", Equal, "e"),
    word("isEmpty", Equal, "").of("length").expects(Fixed::Number(0.0)),
];
