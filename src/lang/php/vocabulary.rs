//! What PHPUnit, Pest, Mockery and Laravel call their checks. PHPUnit takes the expected value first.

use crate::lang::checks::{Fixed, Reading, Vocabulary, Word, Words, callee_and_arguments, unranked, word};
use crate::model::Check::{self, *};
use crate::model::{Claim, Shape, Value};

pub static VOCABULARY: Vocabulary = Vocabulary {
    assertions: Words::new(ASSERTIONS),
    openers: "expect",
    links: Words::new(EXPECTATIONS),
    predicates: Words::new(PREDICATES),
    matchers: Words::new(CONSTRAINTS),
};

/// Stands for `toHaveKey` and `toHaveProperty` when they are given a value too.
pub const KEY_WITH_VALUE: &str = "toHaveKeyWithValue";

const ZERO: Fixed = Fixed::Number(0.0);

const fn of_type(names: &'static str, roles: &'static str, name: &'static str) -> Word {
    word(names, Type, roles).expects(Fixed::Name(name))
}

static ASSERTIONS: &[Word] = &[
    word("assertSame assertArraysAreIdentical assertObjectEquals", Equal, "es"),
    word("assertNotSame assertObjectNotEquals", Equal, "es").not(),
    word("assertEquals assertEqualsCanonicalizing assertEqualsIgnoringCase assertArraysAreEqual", Alike, "es"),
    word("assertJsonStringEqualsJsonString assertXmlStringEqualsXmlString", Alike, "es"),
    word("assertNotEquals assertNotEqualsCanonicalizing assertNotEqualsIgnoringCase", Alike, "es").not(),
    word("assertEqualsWithDelta", Near, "est"),
    word("assertNotEqualsWithDelta", Near, "est").not(),
    word("assertTrue", Truthy, "s").strict(true),
    word("assertNotFalse assert", Truthy, "s"),
    word("assertFalse", Truthy, "s").strict(true).not(),
    word("assertNotTrue", Truthy, "s").not(),
    word("assertNull", Equal, "s").expects(Fixed::Null),
    word("assertNotNull", Present, "s"),
    word("assertCount", Equal, "es").of("length"),
    word("assertNotCount", Equal, "es").of("length").not(),
    word("assertEmpty", Equal, "s").of("length").expects(ZERO),
    word("assertNotEmpty", Equal, "s").of("length").expects(ZERO).not(),
    word("assertGreaterThan", Above, "es"),
    word("assertGreaterThanOrEqual", AtLeast, "es"),
    word("assertLessThan", Below, "es"),
    word("assertLessThanOrEqual", AtMost, "es"),
    word("assertContains assertContainsEquals assertStringContainsString", Contains, "es"),
    word("assertStringContainsStringIgnoringCase assertStringContainsStringIgnoringLineEndings", Contains, "es"),
    word("assertNotContains assertNotContainsEquals assertStringNotContainsString", Contains, "es").not(),
    word("assertStringNotContainsStringIgnoringCase", Contains, "es").not(),
    word("assertStringStartsWith", StartsWith, "es"),
    word("assertStringStartsNotWith", StartsWith, "es").not(),
    word("assertStringEndsWith", EndsWith, "es"),
    word("assertStringEndsNotWith", EndsWith, "es").not(),
    word("assertMatchesRegularExpression assertRegExp", Matches, "rs"),
    word("assertDoesNotMatchRegularExpression assertNotRegExp", Matches, "rs").not(),
    word("assertStringMatchesFormat", Matches, "rs"),
    word("assertArraySubset", Includes, "es"),
    word("assertInstanceOf assertInternalType", Type, "es"),
    word("assertNotInstanceOf assertNotInternalType", Type, "es").not(),
    of_type("assertIsArray", "s", "array"),
    of_type("assertIsBool", "s", "bool"),
    of_type("assertIsCallable", "s", "callable"),
    of_type("assertIsFloat", "s", "float"),
    of_type("assertIsInt", "s", "int"),
    of_type("assertIsIterable", "s", "iterable"),
    of_type("assertIsNumeric", "s", "numeric"),
    of_type("assertIsObject", "s", "object"),
    of_type("assertIsResource", "s", "resource"),
    of_type("assertIsString", "s", "string"),
    unranked("assertFileExists", "s"),
    unranked("assertFileExists assertFileDoesNotExist assertFileNotExists", "s").not(),
    unranked("assertDirectoryExists", "s"),
    unranked("assertDirectoryExists assertDirectoryDoesNotExist assertDirectoryNotExists", "s").not(),
    unranked("assertStringEqualsFile assertJsonStringEqualsJsonFile assertFileEquals", "es"),
    unranked("assertSameSize", "es"),
    unranked("assertContainsOnlyInstancesOf assertContainsOnly", "es"),
    word("assertThat", Equal, "se"),
    word("assertMatchesSnapshot assertMatchesJsonSnapshot assertMatchesTextSnapshot", Snapshot, "s"),
    word("expectException expectExceptionObject setExpectedException", Throws, "e"),
    word("expectExceptionMessage expectExceptionMessageIsOrContains", Contains, "e").of("exception.message"),
    word("expectExceptionMessageIs", Equal, "e").of("exception.message"),
    word("expectExceptionMessageMatches expectExceptionMessageRegExp", Matches, "r").of("exception.message"),
    word("expectExceptionCode", Equal, "e").of("exception.code"),
    word("expectOutputString", Equal, "e").of("output"),
    word("expectOutputRegex", Matches, "r").of("output"),
    word("assertArrayHasKey assertObjectHasProperty assertObjectHasAttribute", Present, "ks"),
    word("assertArrayNotHasKey assertObjectNotHasProperty assertObjectNotHasAttribute", Present, "ks").not(),
    word("$this.fail Assert.fail TestCase.fail", Fails, ""),
];

static EXPECTATIONS: &[Word] = &[
    word("toBe", Equal, "e"),
    word("toEqual toEqualCanonicalizing", Alike, "e"),
    word("toEqualWithDelta", Near, "et"),
    word("toBeTrue", Truthy, "").strict(true),
    word("toBeTruthy", Truthy, ""),
    word("toBeFalse", Truthy, "").strict(true).not(),
    word("toBeFalsy", Truthy, "").not(),
    word("toBeNull", Equal, "").expects(Fixed::Null),
    word("toBeEmpty", Equal, "").of("length").expects(ZERO),
    word("toHaveCount toHaveLength", Equal, "e").of("length"),
    word("toBeGreaterThan", Above, "e"),
    word("toBeGreaterThanOrEqual", AtLeast, "e"),
    word("toBeLessThan", Below, "e"),
    word("toBeLessThanOrEqual", AtMost, "e"),
    word("toContain toContainEqual", Contains, "*"),
    word("toStartWith", StartsWith, "e"),
    word("toEndWith", EndsWith, "e"),
    word("toMatch", Matches, "r"),
    word("toMatchArray toMatchObject", Includes, "e"),
    word("toBeIn", OneOf, "e"),
    word("toBeInstanceOf", Type, "e"),
    of_type("toBeArray", "", "array"),
    of_type("toBeBool", "", "bool"),
    of_type("toBeCallable", "", "callable"),
    of_type("toBeFloat", "", "float"),
    of_type("toBeInt", "", "int"),
    of_type("toBeIterable", "", "iterable"),
    of_type("toBeNumeric", "", "numeric"),
    of_type("toBeObject", "", "object"),
    of_type("toBeResource", "", "resource"),
    of_type("toBeString", "", "string"),
    word("toHaveKey toHaveProperty", Present, "k"),
    word(KEY_WITH_VALUE, Alike, "ke"),
    word("toThrow", Throws, "ee"),
    word("toMatchSnapshot", Snapshot, ""),
    unranked("sequence", "*"),
];

static PREDICATES: &[Word] = &[
    word("str_contains", Contains, "se"),
    word("in_array", Contains, "es"),
    word("str_starts_with", StartsWith, "se"),
    word("str_ends_with", EndsWith, "se"),
    word("preg_match", Matches, "rs"),
    word("isset", Present, "s"),
    word("is_null", Equal, "s").expects(Fixed::Null),
    word("empty", Equal, "s").of("length").expects(ZERO),
    word("is_a", Type, "se"),
    of_type("is_array", "s", "array"),
    of_type("is_bool", "s", "bool"),
    of_type("is_callable", "s", "callable"),
    of_type("is_float", "s", "float"),
    of_type("is_int", "s", "int"),
    of_type("is_object", "s", "object"),
    of_type("is_resource", "s", "resource"),
    of_type("is_string", "s", "string"),
    unranked("assertFileExists file_exists", "s"),
    word("array_key_exists key_exists", Present, "ks"),
];

static CONSTRAINTS: &[Word] = &[
    word("$this.identicalTo", Equal, "e"),
    word("$this.equalTo", Alike, "e"),
    word("$this.greaterThan", Above, "e"),
    word("$this.lessThan", Below, "e"),
    word("$this.stringContains", Contains, "e"),
    word("$this.stringStartsWith", StartsWith, "e"),
    word("$this.isInstanceOf $this.isType Mockery.type", Type, "e"),
    word("$this.anything Mockery.any", Present, ""),
];

/// How often a mock must be called: the word, what it says of the number of calls, and that number if it has no argument.
const TIMES: &[(&str, Check, f64)] = &[
    ("never", Equal, 0.0),
    ("once", Equal, 1.0),
    ("twice", Equal, 2.0),
    ("exactly", Equal, 0.0),
    ("times", Equal, 0.0),
    ("atLeastOnce", AtLeast, 1.0),
    ("atLeast", AtLeast, 1.0),
    ("atMost", AtMost, 1.0),
];

/// Laravel's checks of a response's status.
const STATUSES: &[(&str, f64)] = &[
    ("assertOk", 200.0),
    ("assertCreated", 201.0),
    ("assertNoContent", 204.0),
    ("assertUnauthorized", 401.0),
    ("assertForbidden", 403.0),
    ("assertNotFound", 404.0),
    ("assertUnprocessable", 422.0),
];

/// What a call claims, where no table can say.
pub fn read(call: &Value) -> Option<Reading> {
    let Shape::Call(callee, arguments) = call.shape() else { return None };
    let name = callee.last_word()?;
    let claims = match name {
        "expectNotToPerformAssertions" | "shouldReceive" | "shouldIgnoreMissing" => vec![],
        // PHP's own is mostly there to tell an analyser a type.
        "assert" if callee.receiver().is_none() => {
            return Some(Reading::query([VOCABULARY.assertions.read(call)?.1]));
        }
        _ => vec![mock(callee, arguments).or_else(|| fluent(callee, arguments))?],
    };
    Some(Reading::of(claims))
}

/// `$mock->expects($this->once())->method('a')->with(1)` and `$mock->shouldReceive('a')->once()`.
fn mock(callee: &Value, arguments: &[Value]) -> Option<Claim> {
    let name = callee.last_word()?;
    let link = |wanted: &str| {
        let mut links = callee.chain().filter(|link| matches!(link.shape(), Shape::Call(..))).map(callee_and_arguments);
        links.find(|(function, _)| function.last_word() == Some(wanted))
    };
    let calls = |method: Value, word: &str, given: &[Value]| {
        let (_, check, number) = TIMES.iter().find(|times| times.0 == word)?;
        Some(Claim::new(
            method.field("calls"),
            check.clone(),
            [given.first().cloned().unwrap_or(Value::number(*number))],
        ))
    };
    let method_of = |mock: &Value, method: &[Value]| Some(mock.receiver()?.field(method.first()?.as_text()?));
    if let Some((receives, method)) = link("shouldReceive") {
        return calls(method_of(receives, method)?, name, arguments);
    }
    match name {
        "method" => {
            let (expects, times) = link("expects")?;
            let (times, given) = callee_and_arguments(times.first()?);
            calls(method_of(expects, arguments)?, times.last_word()?, given)
        }
        "with" => {
            let (chosen, method) = link("method")?;
            let subject = method_of(link("expects").map_or(chosen, |(expects, _)| expects), method)?;
            Some(Claim::new(subject.field("arguments"), Equal, [Value::new(Shape::List(arguments.to_vec()))]))
        }
        _ => None,
    }
}

/// A check that is a method of its subject: `$response->assertOk()`, or `$item->toBe(1)` in a closure of Pest's.
fn fluent(callee: &Value, arguments: &[Value]) -> Option<Claim> {
    let (name, receiver) = (callee.last_word()?, callee.receiver()?);
    let is_check = |link: &Value| {
        link.last_word().is_some_and(|word| word.starts_with("assert") || VOCABULARY.links.find(link).is_some())
    };
    let subject = callee.chain().filter(|link| is_check(link)).last()?.receiver()?;
    let is_runner = matches!(receiver.shape(), Shape::Name(name) if name == "$this" || !name.starts_with('$'));
    if is_runner || !is_check(callee) || callee.chain().any(|link| link.last_word() == Some("expect")) {
        return None;
    }
    let status = STATUSES.iter().find(|(known, _)| *known == name).map(|(_, code)| Value::number(*code));
    match (VOCABULARY.links.find(callee), status.or(arguments.first().filter(|_| name == "assertStatus").cloned())) {
        (Some(word), _) if subject.last_word() == Some("not") => {
            Some(word.claim(subject.receiver(), arguments).negated_if(true))
        }
        (Some(word), _) => Some(word.claim(Some(subject), arguments)),
        (_, Some(status)) => Some(Claim::new(subject.field("status"), Equal, [status])),
        _ if VOCABULARY.assertions.find(callee).is_some() => None,
        _ => Some(Claim::new(subject.clone(), Other(name.to_owned()), arguments.to_vec())),
    }
}
