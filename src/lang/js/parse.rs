//! Parsing, and telling a broken file from valid syntax that the grammars lack.
//!
//! A file with errors goes to oxc, which knows the whole language. If oxc accepts it, each small
//! piece of oxc's tree is tried on the grammar alone. Those that fail are replaced by a plain name
//! of the same length, and the file is parsed again.

use oxc_ast::AstKind;
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, SourceType, Span};

use super::grammar::{JAVASCRIPT, TSX, TYPESCRIPT};
use crate::syntax::{Grammar, Refusal, Tree};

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
    let tree = Tree::parse(dialect.grammar(), text)?;
    if tree.errors().is_empty() {
        return Ok(tree);
    }
    let text = tree.text();
    match pieces_if_valid(dialect, text) {
        Some(pieces) => repair(dialect.grammar(), text, &pieces),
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

fn repair(grammar: &'static Grammar, text: &str, pieces: &[Piece]) -> Result<Tree, Refusal> {
    let mut stand_in = text.to_owned();
    let mut attempt = |are_statements: bool| {
        for piece in pieces.iter().filter(|piece| (piece.sort == Sort::Statement) == are_statements) {
            piece.replace_if_lacking(grammar, &mut stand_in);
        }
        Tree::parse_stand_in(grammar, &stand_in, text.to_owned())
    };
    let mut tree = attempt(false)?;
    if !tree.errors().is_empty() {
        tree = attempt(true)?;
        tree.forget_errors();
    }
    Ok(tree)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    Type,
    TypeParameters,
    /// Type arguments of a tagged template.
    TagArguments,
    JsxText,
    /// A member of a type that only a line break ends. It gets a semicolon.
    Member,
    /// A statement with no function in it, so that no test goes with it.
    Statement,
}

struct Piece {
    sort: Sort,
    span: Span,
}

impl Piece {
    fn replace_if_lacking(&self, grammar: &'static Grammar, text: &mut String) {
        let range = self.span.start as usize..self.span.end as usize;
        let Some(source) = text.get(range.clone()) else { return };
        if source.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte.is_ascii_whitespace()) {
            return;
        }
        let (before, after, filler) = match self.sort {
            Sort::Type => ("f<", ">()", "_"),
            Sort::TypeParameters => ("function f", "(){}", " "),
            Sort::TagArguments => ("f", "``", " "),
            Sort::JsxText => ("<a>", "</a>", "_"),
            // Without its `type` it re-exports the same names, which can then still be followed.
            Sort::Statement if source.starts_with("export type *") => {
                return text.replace_range(range.start.."export type".len() + range.start, "export     ");
            }
            Sort::Statement => ("", "", "_"),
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

    fn visit_ts_type(&mut self, it: &oxc_ast::ast::TSType<'a>) {
        let is_outermost = !self.is_in_type && !matches!(it, oxc_ast::ast::TSType::TSTypePredicate(_));
        let was_in_type = std::mem::replace(&mut self.is_in_type, true);
        oxc_ast_visit::walk::walk_ts_type(self, it);
        self.is_in_type = was_in_type;
        self.pieces.extend(is_outermost.then(|| Piece { sort: Sort::Type, span: it.span() }));
    }

    fn visit_ts_signature(&mut self, it: &oxc_ast::ast::TSSignature<'a>) {
        oxc_ast_visit::walk::walk_ts_signature(self, it);
        self.pieces.push(Piece { sort: Sort::Member, span: it.span() });
    }

    fn visit_ts_type_parameter_declaration(&mut self, it: &oxc_ast::ast::TSTypeParameterDeclaration<'a>) {
        self.pieces.extend((!self.is_in_type).then_some(Piece { sort: Sort::TypeParameters, span: it.span }));
    }

    fn visit_statement(&mut self, it: &oxc_ast::ast::Statement<'a>) {
        let functions = self.functions;
        oxc_ast_visit::walk::walk_statement(self, it);
        if self.functions == functions {
            self.pieces.push(Piece { sort: Sort::Statement, span: it.span() });
        }
    }
}
