//! The items of a list, as far as they are written out.

use super::names::{Code, Names, Reach, Value, extends};
use super::nodes::{Shapes, is_sequence};
use crate::limits;

/// Calls that give back the items of their one argument.
const COPIES: [&str; 7] = ["list", "tuple", "set", "frozenset", "sorted", "reversed", "iter"];

#[derive(Default)]
pub struct Items<'a> {
    /// A dictionary's entries are its `pair` nodes.
    pub known: Vec<Code<'a>>,
    /// The parts that are computed, each of which may stand for any number of items.
    pub computed: Vec<Code<'a>>,
    /// Some of the known items are only added under a condition or in a loop.
    pub varies: bool,
}

impl<'a> Names<'a> {
    pub fn items(&self, list: Code<'a>) -> Items<'a> {
        let mut items = Items::default();
        self.add_items(list, &mut items);
        items
    }

    /// The items of the list that these sites build up.
    pub fn items_at(&self, sites: &[Code<'a>]) -> Items<'a> {
        let mut items = Items::default();
        sites.iter().for_each(|site| self.add_site(*site, &mut items));
        items
    }

    /// The strings of a list, or the one string that stands in its place.
    pub fn strings(&self, items: &Items<'a>) -> Vec<String> {
        let all = items.known.iter().chain(&items.computed);
        all.filter_map(|item| Some(self.literal(*item).node.string()?.into_owned())).collect()
    }

    fn add_items(&self, list: Code<'a>, items: &mut Items<'a>) {
        let added = self.follow(list, || match self.value(list) {
            _ if items.known.len() + items.computed.len() > limits::TESTS_IN_FILE => None,
            Value::Code(code) => self.add_written(code, items),
            Value::Several(sites) => {
                sites.iter().for_each(|site| self.add_site(*site, items));
                Some(())
            }
            _ => None,
        });
        if added.is_none() {
            items.computed.push(list);
        }
    }

    fn add_written(&self, list: Code<'a>, items: &mut Items<'a>) -> Option<()> {
        let (node, callee) = (list.node, list.node.callee());
        match node.kind() {
            kind if matches!(kind, "dictionary" | "argument_list") || is_sequence(node) => {
                for item in node.children() {
                    match item.kind() {
                        "list_splat" | "dictionary_splat" => self.add_items(list.at(item.child(0)?), items),
                        _ => items.known.push(list.at(item)),
                    }
                }
            }
            "binary_operator" => {
                let (left, "+", right) = node.operation()? else { return None };
                [left?, right].into_iter().for_each(|side| self.add_items(list.at(side), items));
            }
            "conditional_expression" => {
                items.varies = true;
                [node.child(0)?, node.child(2)?].into_iter().for_each(|side| self.add_items(list.at(side), items));
            }
            "call" if COPIES.contains(&callee.text()) => self.add_items(list.at(node.positional().next()?), items),
            "call" if matches!(callee.last_name(), "items" | "keys" | "values") => {
                self.add_items(list.at(callee.field("object")?), items);
            }
            _ => return None,
        }
        Some(())
    }

    fn add_site(&self, site: Code<'a>, items: &mut Items<'a>) {
        items.varies |= site.node.block().parent().is_some_and(|owner| owner != site.node.scope());
        let Some(parent) = site.node.parent().filter(|_| extends(site.node)) else {
            return match site.assigned().or_else(|| self.of_site(site, Reach::Project).code()) {
                Some(list) => self.add_items(list, items),
                None => items.computed.push(site),
            };
        };
        match parent.field("right").or_else(|| parent.parent()?.positional().next()) {
            Some(item) if parent.last_name() == "append" => items.known.push(site.at(item)),
            Some(more) => self.add_items(site.at(more), items),
            None => {}
        }
    }
}
