//! Parsing, and telling a broken file from valid syntax that the grammars lack.
//!
//! A file with errors goes to oxc, which knows the whole language. If oxc accepts it, each small
//! piece of oxc's tree is tried on the grammar alone. Those that fail are replaced by a plain name
//! of the same length, and the file is parsed again.

use oxc_ast::AstKind;
use oxc_ast::ast::{self, JSXAttribute, JSXAttributeValue};
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, SourceType, Span};

use super::grammar::{JAVASCRIPT, TSX, TYPESCRIPT};
use crate::syntax::{Grammar, Parser, Refusal, Tree};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    JavaScript,
    TypeScript,
    Tsx,
}

impl Dialect {
    pub fn of(extension: &str) -> Option<Self> {
        match extension {
            "js" | "jsx" | "mjs" | "cjs" => Some(Self::JavaScript),
            "ts" | "mts" | "cts" => Some(Self::TypeScript),
            "tsx" => Some(Self::Tsx),
            _ => None,
        }
    }

    pub fn grammar(self) -> &'static Grammar {
        match self {
            Self::JavaScript => &JAVASCRIPT,
            Self::TypeScript => &TYPESCRIPT,
            Self::Tsx => &TSX,
        }
    }

    fn source_type(self) -> SourceType {
        SourceType::unambiguous().with_typescript(self != Self::JavaScript).with_jsx(self != Self::TypeScript)
    }
}

pub fn parse(dialect: Dialect, text: String) -> Result<Tree, Refusal> {
    let mut parser = Parser::new(dialect.grammar());
    let tree = parser.parse(text)?;
    if tree.errors().is_empty() {
        return Ok(tree);
    }
    let text = tree.text();
    match pieces_if_valid(dialect, text) {
        Some(pieces) => repair(dialect.grammar(), parser, tree, pieces),
        // Type annotations in a JavaScript file are Flow's, which the TSX grammar nearly covers.
        None if dialect == Dialect::JavaScript => {
            let mut typed = parse(Dialect::Tsx, text.to_owned())?;
            if typed.comments().next().is_some_and(|(_, comment)| comment.contains("@flow")) {
                typed.forget_errors();
            }
            Ok(if typed.errors().is_empty() { typed } else { tree })
        }
        None => Ok(tree),
    }
}

/// Tries the likeliest and smallest pieces first, and stops once the grammar has no more complaints.
fn repair(
    grammar: &'static Grammar,
    mut parser: Parser,
    mut tree: Tree,
    mut pieces: Vec<Piece>,
) -> Result<Tree, Refusal> {
    let mut stand_in = tree.text().to_owned();
    for (size, is_near) in [(Size::Small, true), (Size::Small, false), (Size::Argument, true), (Size::Statement, false)]
    {
        let is_due = |piece: &mut Piece| {
            piece.sort.size() == size && (!is_near || tree.is_near_error(piece.span.start..piece.span.end))
        };
        let before = stand_in.clone();
        pieces.extract_if(.., is_due).for_each(|piece| piece.replace_if_lacking(grammar, &mut stand_in));
        if stand_in != before {
            tree = parser.parse_stand_in(&stand_in, tree.text().to_owned())?;
        }
        if tree.errors().is_empty() {
            break;
        }
    }
    tree.forget_errors();
    Ok(tree)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    Type,
    TypeParameters,
    /// Type arguments of a tagged template.
    TagArguments,
    /// Between tags, or between the quotes of an attribute.
    JsxText,
    /// Of a tag or an attribute, where the grammar refuses reserved words such as `class`.
    JsxName,
    /// A member of a type that only a line break ends. It gets a semicolon.
    Member,
    /// A statement with no function in it, so that no test goes with it.
    Statement,
    /// Likewise, and it spares the call around it, which may be an assertion.
    Argument,
}

/// How much is lost to the reader when a piece is replaced.
#[derive(PartialEq)]
enum Size {
    Small,
    Argument,
    Statement,
}

impl Sort {
    fn size(self) -> Size {
        match self {
            Self::Statement => Size::Statement,
            Self::Argument => Size::Argument,
            _ => Size::Small,
        }
    }
}

struct Piece {
    sort: Sort,
    span: Span,
}

impl Piece {
    fn replace_if_lacking(&self, grammar: &'static Grammar, text: &mut String) {
        let range = self.span.start as usize..self.span.end as usize;
        let Some(source) = text.get(range.clone()) else { return };
        if !matches!(self.sort, Sort::JsxName | Sort::Argument)
            && source.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte.is_ascii_whitespace())
        {
            return;
        }
        let (before, after, filler) = match self.sort {
            Sort::Type => ("f<", ">()", "_"),
            Sort::TypeParameters => ("function f", "(){}", " "),
            Sort::TagArguments => ("f", "``", " "),
            Sort::JsxText => ("<a>", "</a>", "_"),
            Sort::JsxName => ("<a ", "/>", "_"),
            // Without its `type` it re-exports the same names, which can then still be followed.
            Sort::Statement if source.starts_with("export type *") => {
                return text.replace_range(range.start.."export type".len() + range.start, "export     ");
            }
            Sort::Statement => ("", "", "_"),
            Sort::Argument => ("f(", ")", "_"),
            Sort::Member => {
                if !source.ends_with([';', ',']) && text[range.end..].starts_with(['\n', ' ']) {
                    text.replace_range(range.end..=range.end, ";");
                }
                return;
            }
        };
        if grammar.parse(&[before, source, after].concat()).is_ok_and(|tree| tree.root_node().has_error()) {
            let end = if self.sort == Sort::Statement { ";" } else { filler };
            text.replace_range(range.clone(), &(filler.repeat(range.len() - 1) + end));
        }
    }
}

fn pieces_if_valid(dialect: Dialect, text: &str) -> Option<Vec<Piece>> {
    let allocator = oxc_allocator::Allocator::default();
    let options = oxc_parser::ParseOptions { allow_return_outside_function: true, ..Default::default() };
    let parsed = oxc_parser::Parser::new(&allocator, text, dialect.source_type()).with_options(options).parse();
    if parsed.panicked || !parsed.diagnostics.is_empty() {
        return None;
    }
    let mut finder = Finder::default();
    finder.visit_program(&parsed.program);
    Some(finder.pieces)
}

#[derive(Default)]
struct Finder {
    pieces: Vec<Piece>,
    functions: usize,
    is_in_type: bool,
}

impl<'a> Visit<'a> for Finder {
    fn enter_node(&mut self, kind: AstKind<'a>) {
        match kind {
            AstKind::Function(_) | AstKind::ArrowFunctionExpression(_) => self.functions += 1,
            AstKind::JSXText(text) => self.pieces.push(Piece { sort: Sort::JsxText, span: text.span }),
            AstKind::JSXAttribute(JSXAttribute { value: Some(JSXAttributeValue::StringLiteral(value)), .. }) => {
                self.pieces.push(Piece { sort: Sort::JsxText, span: value.span.shrink(1) });
            }
            AstKind::JSXIdentifier(name) => self.pieces.push(Piece { sort: Sort::JsxName, span: name.span }),
            AstKind::TaggedTemplateExpression(tagged) => {
                self.pieces.extend(
                    tagged
                        .type_arguments
                        .as_ref()
                        .map(|arguments| Piece { sort: Sort::TagArguments, span: arguments.span }),
                );
            }
            _ => {}
        }
    }

    fn visit_ts_type(&mut self, it: &ast::TSType<'a>) {
        let is_outermost = !self.is_in_type && !matches!(it, ast::TSType::TSTypePredicate(_));
        let was_in_type = std::mem::replace(&mut self.is_in_type, true);
        walk::walk_ts_type(self, it);
        self.is_in_type = was_in_type;
        self.pieces.extend(is_outermost.then(|| Piece { sort: Sort::Type, span: it.span() }));
    }

    fn visit_ts_signature(&mut self, it: &ast::TSSignature<'a>) {
        walk::walk_ts_signature(self, it);
        self.pieces.push(Piece { sort: Sort::Member, span: it.span() });
    }

    fn visit_ts_type_parameter_declaration(&mut self, it: &ast::TSTypeParameterDeclaration<'a>) {
        self.pieces.extend((!self.is_in_type).then_some(Piece { sort: Sort::TypeParameters, span: it.span }));
    }

    fn visit_statement(&mut self, it: &ast::Statement<'a>) {
        self.unless_it_has_a_function(Sort::Statement, it.span(), |finder| walk::walk_statement(finder, it));
    }

    fn visit_argument(&mut self, it: &ast::Argument<'a>) {
        self.unless_it_has_a_function(Sort::Argument, it.span(), |finder| walk::walk_argument(finder, it));
    }
}

impl Finder {
    fn unless_it_has_a_function(&mut self, sort: Sort, span: Span, walk: impl FnOnce(&mut Self)) {
        let functions = self.functions;
        walk(self);
        self.pieces.extend((self.functions == functions).then_some(Piece { sort, span }));
    }
}
