//! The keys that a change removes.

/// No UTF-8 text holds this byte.
const END: u8 = 0xff;

/// Keys end to end in one buffer. No limit bounds how many a change may remove, and in a set a
/// short key would take many times its size.
#[derive(Default)]
pub(super) struct KeyList(Vec<u8>);

impl KeyList {
    pub(super) fn push(&mut self, key: &str) {
        self.0.extend(key.as_bytes());
        self.0.push(END);
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &str> {
        let keys = self.0.split_inclusive(|byte| *byte == END);
        keys.filter_map(|key| str::from_utf8(key.strip_suffix(&[END])?).ok())
    }
}

impl<K: AsRef<str>> FromIterator<K> for KeyList {
    fn from_iter<I: IntoIterator<Item = K>>(keys: I) -> Self {
        let mut list = Self::default();
        keys.into_iter().for_each(|key| list.push(key.as_ref()));
        list
    }
}
