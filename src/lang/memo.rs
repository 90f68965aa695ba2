//! Results that are worked out once for each key, on one thread.

use std::cell::RefCell;
use std::hash::Hash;

use rustc_hash::FxHashMap;

pub struct Memo<K, V>(RefCell<FxHashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Eq + Hash + Clone, V: Clone + Default> Memo<K, V> {
    /// A key that is asked for while it is being worked out has the default value, which ends cycles.
    pub fn get(&self, key: K, work: impl FnOnce() -> V) -> V {
        if let Some(known) = self.0.borrow().get(&key) {
            return known.clone();
        }
        self.0.borrow_mut().insert(key.clone(), V::default());
        let value = work();
        self.0.borrow_mut().insert(key, value.clone());
        value
    }
}
