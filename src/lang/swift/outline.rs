//! The types, extensions and functions that one file declares.

use rustc_hash::FxHashMap;

use super::directives::Regions;
use super::grammar::{name_of, type_path};
use super::lexer::Tokens;
use super::stand_in;
use crate::limits;
use crate::syntax::{Node, Refusal, Tree};

pub struct Outline {
    pub tree: Tree,
    pub regions: Regions,
    /// In source order. The first stands for the file itself.
    pub blocks: Vec<Block>,
}

/// The declaration of a type, one of its extensions, or the file.
#[derive(Default)]
pub struct Block {
    pub node: u32,
    /// The type's name, after those of the types around it.
    pub path: Vec<String>,
    pub is_extension: bool,
    /// The superclass and protocols, or what a type alias stands for.
    pub inherits: Vec<String>,
    pub functions: Vec<u32>,
    /// Functions, `init`, and the values of constants and computed properties.
    pub members: FxHashMap<String, Vec<u32>>,
}

impl AsRef<Tree> for Outline {
    fn as_ref(&self) -> &Tree {
        &self.tree
    }
}

impl Outline {
    pub fn of(text: String) -> Result<Self, Refusal> {
        let tokens = Tokens::of(&text);
        let (tree, mut blocks) = (stand_in::parse(&text, &tokens)?, vec![]);
        Block::default().read(Some(tree.root()), &mut blocks);
        if blocks.iter().any(|block| block.path.len() > limits::TYPE_DEPTH) {
            return Err(format!("its types nest deeper than the limit of {} levels", limits::TYPE_DEPTH));
        }
        Ok(Self { regions: Regions::of(&tokens), tree, blocks })
    }

    /// The innermost block that a node lies in.
    pub fn block_around(&self, node: Node<'_>) -> &Block {
        let rank = |outer: Node<'_>| self.blocks.binary_search_by_key(&outer.index(), |block| block.node).ok();
        &self.blocks[node.ancestors().find_map(rank).unwrap_or_default()]
    }

    pub fn imports(&self) -> impl Iterator<Item = &str> {
        let imports = self.tree.root().children().filter(|node| node.kind() == "import_declaration");
        imports.filter_map(|import| Some(import.child_of_kind("identifier")?.child(0)?.text()))
    }
}

impl Block {
    fn read(self, body: Option<Node<'_>>, blocks: &mut Vec<Self>) {
        let rank = blocks.len();
        blocks.push(self);
        for member in body.into_iter().flat_map(Node::children) {
            let (block, name) = (&mut blocks[rank], member.field("name"));
            let mut add =
                |name: &str, node: Node<'_>| block.members.entry(name.to_owned()).or_default().push(node.index());
            match (member.kind(), name) {
                ("function_declaration", Some(name)) => {
                    add(name_of(name), member);
                    block.functions.push(member.index());
                }
                ("init_declaration", _) => add("init", member),
                ("property_declaration", Some(name)) => {
                    let is_constant =
                        member.child_of_kind("value_binding_pattern").is_some_and(|word| word.text() == "let");
                    let value = member.field("value").filter(|_| is_constant).or(member.field("computed_value"));
                    value.into_iter().for_each(|value| add(name_of(name), value));
                }
                ("class_declaration" | "protocol_declaration" | "typealias_declaration", Some(name)) => {
                    let inherited = member
                        .children()
                        .filter_map(|part| part.field("inherits_from"))
                        .chain(member.fields("name").skip(1))
                        .chain(member.field("value"));
                    let inner = Self {
                        node: member.index(),
                        path: block
                            .path
                            .iter()
                            .cloned()
                            .chain(type_path(name).into_iter().map(str::to_owned))
                            .collect(),
                        is_extension: member.child_of_kind("extension").is_some(),
                        inherits: inherited.filter_map(|kind| type_path(kind).pop()).map(str::to_owned).collect(),
                        ..Self::default()
                    };
                    inner.read(member.field("body"), blocks);
                }
                _ => {}
            }
        }
    }
}
