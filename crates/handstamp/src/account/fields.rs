//! A record as the store hands it over: named byte strings.

use crate::text::SessionId;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Field {
    Account,
    Profile,
    /// A live session's head or, once it has ended, why.
    Session(SessionId),
    Data(SessionId),
    /// Any other name: the store's own notes, and the fields of records that are not accounts.
    Named(String),
}

impl Field {
    /// Only data fields begin with this letter, which lets a store leave them out of a read.
    pub(crate) const DATA_INITIAL: u8 = b'd';

    /// All that a check of one session needs.
    pub(crate) fn of_session(id: SessionId) -> [Self; 4] {
        [Self::Account, Self::Profile, Self::Session(id), Self::Data(id)]
    }

    pub(crate) fn parse(name: &[u8]) -> Self {
        let known = match name {
            b"account" => Some(Self::Account),
            b"profile" => Some(Self::Profile),
            [b's', b':', id @ ..] => SessionId::parse(id).map(Self::Session),
            [b'd', b':', id @ ..] => SessionId::parse(id).map(Self::Data),
            _ => None,
        };
        known.unwrap_or_else(|| Self::Named(String::from_utf8_lossy(name).into_owned()))
    }

    /// The name in two parts, to be joined.
    pub(crate) fn name(&self) -> [&[u8]; 2] {
        match self {
            Self::Account => [b"account", b""],
            Self::Profile => [b"profile", b""],
            Self::Session(id) => [b"s:", id.as_bytes()],
            Self::Data(id) => [b"d:", id.as_bytes()],
            Self::Named(name) => [name.as_bytes(), b""],
        }
    }
}

/// What one read found.
#[derive(Clone, Debug, Default)]
pub(crate) struct Fields {
    pub(crate) values: Vec<(Field, Vec<u8>)>,
    /// Whether every session's head is here, and not just one.
    pub(crate) all_heads: bool,
}

impl Fields {
    /// A record that does not exist.
    pub(crate) fn absent() -> Self {
        Self { values: Vec::new(), all_heads: true }
    }

    pub(crate) fn get(&self, field: &Field) -> Option<&[u8]> {
        let found = self.values.iter().find(|(name, _)| name == field);
        found.map(|(_, value)| value.as_slice())
    }

    pub(crate) fn take(&mut self, field: &Field) -> Option<Vec<u8>> {
        let at = self.values.iter().position(|(name, _)| name == field)?;
        Some(self.values.swap_remove(at).1)
    }

    /// Takes one session's head and data from another read, so that the two belong together.
    pub(crate) fn with_session(mut self, id: SessionId, mut read: Self) -> Self {
        for field in [Field::Session(id), Field::Data(id)] {
            self.take(&field);
            self.values.extend(read.take(&field).map(|value| (field, value)));
        }
        self
    }
}
