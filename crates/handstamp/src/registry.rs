//! Values that exist only while someone uses them.

use std::collections::HashMap;
use std::hash::Hash;
use std::ops::Deref;
use std::sync::Arc;

use parking_lot::Mutex;

/// A map whose entries are made by the first caller and go with the last.
#[derive(Debug)]
pub(crate) struct Registry<K, V> {
    entries: Mutex<HashMap<K, (Arc<V>, usize)>>,
}

impl<K: Copy + Eq + Hash, V: Default> Registry<K, V> {
    pub(crate) fn new() -> Arc<Self> {
        Arc::new(Self { entries: Mutex::default() })
    }

    pub(crate) fn enter(self: &Arc<Self>, key: K) -> Entered<K, V> {
        let mut entries = self.entries.lock();
        let (value, users) = entries.entry(key).or_default();
        *users += 1;
        Entered { registry: self.clone(), key, value: value.clone(), is_first: *users == 1 }
    }

    pub(crate) fn get(&self, key: &K) -> Option<Arc<V>> {
        self.entries.lock().get(key).map(|(value, _)| value.clone())
    }

    pub(crate) fn len(&self) -> usize {
        self.entries.lock().len()
    }
}

#[derive(Debug)]
pub(crate) struct Entered<K: Eq + Hash, V> {
    registry: Arc<Registry<K, V>>,
    key: K,
    value: Arc<V>,
    /// Whether nobody else was using the entry.
    pub(crate) is_first: bool,
}

impl<K: Eq + Hash, V> Deref for Entered<K, V> {
    type Target = V;

    fn deref(&self) -> &V {
        &self.value
    }
}

impl<K: Eq + Hash, V> Drop for Entered<K, V> {
    fn drop(&mut self) {
        let mut entries = self.registry.entries.lock();
        match entries.get_mut(&self.key) {
            Some((_, users)) if *users > 1 => *users -= 1,
            _ => drop(entries.remove(&self.key)),
        }
    }
}
