//! What JavaScript's assertion libraries call things.

use crate::lang::checks::Fixed::{Bool, Name, Null, Number, Undefined};
use crate::lang::checks::{Vocabulary, Word, Words, unranked, word};
use crate::model::Check::*;

const CALLS: &str = "mock.calls";
const CALL_COUNT: &str = "mock.calls.length";

pub static VOCABULARY: Vocabulary = Vocabulary {
    assertions: Words::new(FUNCTIONS),
    // `chains` reads these, because a link may change the subject.
    openers: "",
    links: Words::new(&[]),
    predicates: Words::new(
        const {
            &[
                word("includes has contains", Contains, "e"),
                word("startsWith", StartsWith, "e"),
                word("endsWith", EndsWith, "e"),
                word("test", Matches, "<s"),
                word("match", Matches, "e"),
                word("Array.isArray", Type, "s").expects(Name("Array")),
                word("Buffer.isBuffer", Type, "s").expects(Name("Buffer")),
                word("Object.is isDeepStrictEqual isEqual", Equal, "se"),
                word("Object.hasOwn", Equal, "sk"),
                word("hasOwnProperty", Equal, "k"),
                word("Boolean", Truthy, "s"),
            ]
        },
    ),
    matchers: Words::new(
        const {
            &[
                word("expect.any jasmine.any match.instanceOf", Type, "e"),
                word("expect.anything jasmine.anything match.any match.defined", Present, ""),
                word("objectContaining arrayContaining sinon.match", Includes, "e"),
                word("stringContaining", Contains, "e"),
                word("stringMatching", Matches, "r"),
                word("expect.closeTo", Near, "ep").expects(Number(0.005)),
                word("expect.toBeOneOf", OneOf, "e"),
                word("jasmine.truthy", Truthy, ""),
            ]
        },
    ),
};

/// Methods of `node:assert` and Chai's `assert`, whatever they are imported as.
pub static ASSERT: Words = Words::new(
    const {
        &[
            word("strict.equal strict.deepEqual strictEqual is", Equal, "se"),
            word("deepStrictEqual", Equal, "se").strict(true),
            word("equal", Alike, "se"),
            word("deepEqual", Equal, "se").strict(false),
            word("notEqual notStrictEqual notDeepEqual notDeepStrictEqual", Equal, "se").not(),
            word("ok isOk strict", Truthy, "s"),
            word("notOk isNotOk ifError", Truthy, "s").not(),
            word("isTrue", Equal, "s").expects(Bool(true)),
            word("isFalse", Equal, "s").expects(Bool(false)),
            word("isNotTrue", Equal, "s").expects(Bool(true)).not(),
            word("isNotFalse", Equal, "s").expects(Bool(false)).not(),
            word("isNull", Equal, "s").expects(Null),
            word("isUndefined", Equal, "s").expects(Undefined),
            word("exists isDefined isNotNull", Present, "s"),
            word("notExists", Present, "s").not(),
            word("match", Matches, "se"),
            word("doesNotMatch notMatch", Matches, "se").not(),
            word("include deepInclude", Contains, "se"),
            word("notInclude notDeepInclude", Contains, "se").not(),
            word("partialDeepStrictEqual includeMembers includeDeepMembers containSubset", Includes, "se"),
            word("sameMembers sameDeepMembers", Alike, "se"),
            word("oneOf", OneOf, "se"),
            word("lengthOf", Equal, "se").of("length"),
            word("isEmpty", Equal, "s").of("length").expects(Number(0.0)),
            word("isNotEmpty", Above, "s").of("length").expects(Number(0.0)),
            word("property", Equal, "sk"),
            word("notProperty", Equal, "sk").not(),
            word("propertyVal deepPropertyVal nestedPropertyVal", Equal, "ske"),
            word("isAbove", Above, "se"),
            word("isAtLeast", AtLeast, "se"),
            word("isBelow", Below, "se"),
            word("isAtMost", AtMost, "se"),
            word("closeTo approximately", Near, "set"),
            word("typeOf instanceOf instance type", Type, "se"),
            word("notTypeOf notInstanceOf", Type, "se").not(),
            word("isArray", Type, "s").expects(Name("Array")),
            word("isBoolean", Type, "s").expects(Name("Boolean")),
            word("isFunction", Type, "s").expects(Name("Function")),
            word("isNumber", Type, "s").expects(Name("Number")),
            word("isObject", Type, "s").expects(Name("Object")),
            word("isString", Type, "s").expects(Name("String")),
            word("throws throw", Throws, "s*"),
            word("rejects isRejected", Throws, "s*").awaited(),
            word("doesNotThrow", Throws, "s").not(),
            word("doesNotReject isFulfilled", Throws, "s").not().awaited(),
            word("snapshot fileSnapshot", Snapshot, "s"),
            word("fail unreachable", Fails, ""),
            word("called", Above, "s").of(CALL_COUNT).expects(Number(0.0)),
            word("notCalled", Equal, "s").of(CALL_COUNT).expects(Number(0.0)),
            word("calledOnce", Equal, "s").of(CALL_COUNT).expects(Number(1.0)),
            word("callCount", Equal, "se").of(CALL_COUNT),
            word("calledWith calledWithExactly calledOnceWithExactly", Contains, "s*").of(CALLS),
        ]
    },
);

/// Methods of a test's context in AVA, tap and tape, where they differ from those of `assert`.
pub static CONTEXT: Words = Words::new(
    const {
        &[
            word("equal equals", Equal, "se"),
            word("deepEqual deepEquals", Equal, "se"),
            word("strictSame", Equal, "se").strict(true),
            word("same", Equal, "se").strict(false),
            word("not notSame strictNotSame", Equal, "se").not(),
            word("true", Equal, "s").expects(Bool(true)),
            word("false", Equal, "s").expects(Bool(false)),
            word("truthy assert", Truthy, "s"),
            word("falsy error", Truthy, "s").not(),
            word("like has hasStrict", Includes, "se"),
            word("regex", Matches, "se"),
            word("notRegex", Matches, "se").not(),
            word("throwsAsync", Throws, "se").awaited(),
            word("rejects", Throws, "se"),
            word("notThrows resolves", Throws, "s").not(),
            word("notThrowsAsync", Throws, "s").not().awaited(),
            word("matchSnapshot", Snapshot, "s"),
            word("plan", Plan, "e"),
            // With no subject it cannot fail.
            word("pass", Present, "").not(),
        ]
    },
);

const FUNCTIONS: &[Word] = &[
    word("assert", Truthy, "s"),
    word("expect.assertions expect.hasAssertions", Plan, "e"),
    word("expect.fail expect.unreachable should.fail done.fail", Fails, ""),
    word("should.not.exist", Present, "s").not(),
    word("should.exist assertExists", Present, "s"),
    word("should.equal assertEquals assertStrictEquals", Equal, "se"),
    word("assertNotEquals", Equal, "se").not(),
    word("assertFalse", Truthy, "s").not(),
    word("assertStringIncludes", Contains, "se"),
    word("assertMatch", Matches, "se"),
    word("assertObjectMatch", Includes, "se"),
    word("assertInstanceOf", Type, "se"),
    word("assertThrows", Throws, "see"),
    word("assertRejects", Throws, "see").awaited(),
];

/// What is called at the end of a chain: Jest, Vitest, Jasmine, Playwright and jest-dom, then Chai and should.js.
pub static MATCHERS: Words = Words::new(
    const {
        &[
            word("toBe toEqualTypeOf", Equal, "e"),
            word("toStrictEqual", Equal, "e").strict(true),
            word("toEqual", Equal, "e").strict(false),
            word("toBeTrue", Equal, "").expects(Bool(true)),
            word("toBeFalse", Equal, "").expects(Bool(false)),
            word("toBeNull", Equal, "").expects(Null),
            word("toBeUndefined", Equal, "").expects(Undefined),
            word("toBeNaN", Equal, "").expects(Name("NaN")),
            word("toBeDefined", Equal, "").expects(Undefined).not(),
            word("toBeInTheDocument toBeAttached toExist", Present, ""),
            word("toBeTruthy", Truthy, ""),
            word("toBeFalsy", Truthy, "").not(),
            word("toMatchObject", Includes, "e"),
            word("toContain toContainEqual toInclude", Contains, "e"),
            word("toMatch", Matches, "e"),
            word("toStartWith startWith", StartsWith, "e"),
            word("toEndWith endWith", EndsWith, "e"),
            word("toBeOneOf oneOf equalOneOf", OneOf, "e"),
            word("toHaveLength toHaveSize toHaveCount lengthOf length size", Equal, "e").of("length"),
            word(
                "toHaveProperty toHaveAttribute toHaveCSS toHaveJSProperty property ownProperty attr prop css",
                Equal,
                "ke",
            ),
            word("toBeGreaterThan above gt greaterThan", Above, "e"),
            word("toBeGreaterThanOrEqual least gte greaterThanOrEqual aboveOrEqual", AtLeast, "e"),
            word("toBeLessThan below lt lessThan", Below, "e"),
            word("toBeLessThanOrEqual most lte lessThanOrEqual belowOrEqual", AtMost, "e"),
            word("toBeCloseTo", Near, "ep").expects(Number(0.005)),
            word("toBeInstanceOf toBeTypeOf instanceOf instanceof a an type", Type, "e"),
            word("toThrow toThrowError toThrowErrorMatchingInlineSnapshot throw throws Throw", Throws, "ee"),
            word("toThrowErrorMatchingSnapshot", Throws, "").expects(Name("snapshot")),
            word("toBeRejected toBeRejectedWith toBeRejectedWithError rejectedWith", Throws, "ee").awaited(),
            word("toBeResolved toPass", Throws, "").not().awaited(),
            word("toBeResolvedTo become fulfilledWith", Equal, "e").awaited(),
            word("toMatchSnapshot matchSnapshot", Snapshot, ""),
            word("toMatchInlineSnapshot", Snapshot, "ee"),
            word("toMatchFileSnapshot toHaveScreenshot", Snapshot, "").awaited(),
            word("toMatchAriaSnapshot", Snapshot, "e").of("aria").awaited(),
            word("toHaveBeenCalled toBeCalled", Above, "").of(CALL_COUNT).expects(Number(0.0)),
            word("toHaveBeenCalledOnce", Equal, "").of(CALL_COUNT).expects(Number(1.0)),
            word("toHaveBeenCalledTimes toBeCalledTimes callCount", Equal, "e").of(CALL_COUNT),
            word("toHaveBeenCalledWith toBeCalledWith toHaveBeenLastCalledWith lastCalledWith", Contains, "*")
                .of(CALLS),
            word("calledWith calledWithExactly", Contains, "*").of(CALLS),
            word("toHaveBeenNthCalledWith nthCalledWith", Contains, "_*").of(CALLS),
            word("toHaveBeenCalledExactlyOnceWith toHaveBeenCalledOnceWith calledOnceWith", Equal, "*").of(CALLS),
            word("toHaveText have.text", Equal, "e").of("text"),
            word("toContainText toHaveTextContent text", Contains, "e").of("text"),
            word("toHaveValue value", Equal, "e").of("value"),
            word("toHaveURL", Equal, "e").of("url"),
            word("toHaveTitle", Equal, "e").of("title"),
            word("toBeVisible", Truthy, "").of("visible"),
            word("toBeHidden", Truthy, "").of("visible").not(),
            word("toBeDisabled", Truthy, "").of("disabled"),
            word("toBeEnabled", Truthy, "").of("disabled").not(),
            word("toBeChecked", Truthy, "").of("checked"),
            word("equal equals eq eql eqls exactly deepEqual", Equal, "e"),
            word("include includes contain contains containEql string", Contains, "e"),
            word("include.members contain.members containSubset containDeep properties", Includes, "e"),
            word("members", Alike, "e"),
            word("match matches", Matches, "e"),
            word("closeTo approximately", Near, "et"),
            unranked("keys key", "*"),
            unranked("satisfy satisfies toSatisfy", "e"),
        ]
    },
);

/// What asserts by being read in Chai, and by being called in should.js.
pub static PROPERTIES: Words = Words::new(
    const {
        &[
            word("true True", Equal, "").expects(Bool(true)),
            word("false False", Equal, "").expects(Bool(false)),
            word("null", Equal, "").expects(Null),
            word("undefined", Equal, "").expects(Undefined),
            word("NaN", Equal, "").expects(Name("NaN")),
            word("ok", Truthy, ""),
            word("exist exists", Present, ""),
            word("empty", Equal, "").of("length").expects(Number(0.0)),
            word("Array", Type, "").expects(Name("Array")),
            word("Function", Type, "").expects(Name("Function")),
            word("Number", Type, "").expects(Name("Number")),
            word("Object", Type, "").expects(Name("Object")),
            word("String", Type, "").expects(Name("String")),
            word("rejected", Throws, "").awaited(),
            word("fulfilled", Throws, "").not().awaited(),
            word("called", Above, "").of(CALL_COUNT).expects(Number(0.0)),
            word("calledOnce", Equal, "").of(CALL_COUNT).expects(Number(1.0)),
            word("calledTwice", Equal, "").of(CALL_COUNT).expects(Number(2.0)),
            word("visible", Truthy, "").of("visible"),
            word("hidden", Truthy, "").of("visible").not(),
            word("disabled", Truthy, "").of("disabled"),
            word("enabled", Truthy, "").of("disabled").not(),
            word("checked", Truthy, "").of("checked"),
            unranked("extensible", ""),
            unranked("finite", ""),
            unranked("frozen", ""),
            unranked("sealed", ""),
        ]
    },
);

/// Playwright's matchers of a page or a locator, which retry and so must be awaited.
pub const RETRYING: &str = "toBeAttached toBeChecked toBeDisabled toBeEditable toBeEmpty toBeEnabled toBeFocused \
    toBeHidden toBeInViewport toBeOK toBeVisible toContainClass toContainText toHaveAccessibleDescription \
    toHaveAccessibleErrorMessage toHaveAccessibleName toHaveAttribute toHaveClass toHaveCount toHaveCSS toHaveId \
    toHaveJSProperty toHaveRole toHaveText toHaveTitle toHaveURL toHaveValue toHaveValues";

/// What Testing Library's queries look for: `getByRole`, `findAllByText`.
pub const QUERIES: &str = "AltText DisplayValue LabelText PlaceholderText Role TestId Text Title";
