//! Conditions, read from expressions and from the branches around a node.

use super::Node;
use crate::model::Condition;

impl<'t> Node<'t> {
    /// This expression as a condition.
    pub fn condition(self) -> Condition {
        self.condition_with(&mut |_| None)
    }

    /// As `condition`; `known` may answer for any part of it, such as a constant's name.
    pub fn condition_with(self, known: &mut dyn FnMut(Self) -> Option<Condition>) -> Condition {
        self.logic(known).shown_as(self.print())
    }

    fn logic(self, known: &mut dyn FnMut(Self) -> Option<Condition>) -> Condition {
        if let Some(condition) = known(self) {
            return condition;
        }
        let equality = |left: Self, right: Self| Condition::equality(&left.print(), &right.print());
        match self.operation() {
            Some((Some(left), "||" | "or", right)) => left.logic(known).or(right.logic(known)),
            Some((Some(left), "&&" | "and", right)) => left.logic(known).and(right.logic(known)),
            Some((None, "!" | "not", operand)) => operand.logic(known).negated(),
            Some((Some(left), "==" | "===" | "is", right)) => equality(left, right),
            Some((Some(left), "!=" | "!==" | "is not", right)) => equality(left, right).negated(),
            Some((Some(left), operator @ ("<" | ">" | "<=" | ">="), right)) => {
                Condition::order(&left.print(), operator, &right.print())
            }
            _ => match self.text() {
                "true" | "True" | "TRUE" | "1" => Condition::constant(true),
                "false" | "False" | "FALSE" | "0" | "null" | "None" | "undefined" => Condition::constant(false),
                _ => Condition::term(self.print()),
            },
        }
    }

    /// What must hold for this node to run once `outer` runs, by the grammar's branches and by
    /// `&&` and `||`. `other` may answer for other constructs, given a node and its child on the way here.
    pub fn runs_if(self, outer: Self, other: &mut dyn FnMut(Self, Self) -> Option<Condition>) -> Condition {
        let mut all = Condition::constant(true);
        let mut child = self;
        while child != outer
            && let Some(parent) = child.parent()
        {
            if let Some(condition) = other(parent, child).or_else(|| parent.branch_to(child, &mut |_| None)) {
                all = condition.and(all);
            }
            child = parent;
        }
        all
    }

    /// What must hold for `child` to run, when this node chooses whether it does.
    pub fn branch_to(self, child: Self, known: &mut dyn FnMut(Self) -> Option<Condition>) -> Option<Condition> {
        if let Some(branch) = self.tree.grammar.rules.branches.iter().find(|branch| branch.kind == self.kind()) {
            let is_then = child.field_name() == branch.then;
            if !is_then && child.field_name() != branch.otherwise {
                return None;
            }
            let condition = self.field(branch.condition)?.condition_with(known);
            return Some(if is_then { condition } else { condition.negated() });
        }
        match self.operation()? {
            (Some(left), "&&" | "and", right) if right == child => Some(left.condition_with(known)),
            (Some(left), "||" | "or", right) if right == child => Some(left.condition_with(known).negated()),
            _ => None,
        }
    }
}
