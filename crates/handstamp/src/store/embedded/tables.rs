//! The file's layout: a row for each field, so that a check's cost does not depend on the
//! account's other sessions.

use std::ops::Range;

use redb::{ReadableTable, TableDefinition};

use crate::account::{Field, Fields};
use crate::store::{Key, Scope};

pub(super) const FORMAT: u64 = 1;
/// Holds `format`.
pub(super) const ABOUT: TableDefinition<'_, &str, u64> = TableDefinition::new("about");
/// A record's prefix and a field's name, to the value. The prefix alone leads to the record's
/// expiry, as a big-endian `i64`.
pub(super) const ROWS: TableDefinition<'_, &[u8], &[u8]> = TableDefinition::new("rows");
/// A rising number to an event's JSON.
pub(super) const EVENTS: TableDefinition<'_, u64, &[u8]> = TableDefinition::new("events");

pub(super) const ACCOUNT: u8 = b'a';
pub(super) const PREFIX_LEN: usize = 23;

/// One letter for the kind of record, and its id.
pub(super) fn prefix(key: Key) -> Vec<u8> {
    let (kind, id) = match &key {
        Key::Account(id) => (ACCOUNT, id.as_bytes()),
        Key::Attempts(id) => (b't', id.as_bytes()),
        Key::Status => (b's', &[b'-'; PREFIX_LEN - 1][..]),
    };
    [&[kind], id].concat()
}

pub(super) fn row(prefix: &[u8], field: &Field) -> Vec<u8> {
    let [kind, id] = field.name();
    [prefix, kind, id].concat()
}

/// Every row that begins with `prefix`.
pub(super) fn span(prefix: &[u8]) -> Range<Vec<u8>> {
    prefix.to_vec()..[prefix, &[u8::MAX]].concat()
}

/// Reads without a look at the expiry: all that an expired record holds is dead by its own times.
pub(super) fn read(
    rows: &impl ReadableTable<&'static [u8], &'static [u8]>,
    key: Key,
    scope: Scope,
) -> Result<Fields, redb::Error> {
    let prefix = prefix(key);
    let mut fields = Fields { values: Vec::new(), all_heads: matches!(scope, Scope::Heads) };
    if let Scope::Session(id) = scope {
        for field in Field::of_session(id) {
            let value = rows.get(row(&prefix, &field).as_slice())?;
            fields.values.extend(value.map(|value| (field, value.value().to_vec())));
        }
        return Ok(fields);
    }
    let Range { start, end } = span(&prefix);
    for found in rows.range(start.as_slice()..end.as_slice())? {
        let (row, value) = found?;
        let name = row.value().get(PREFIX_LEN..).unwrap_or_default();
        if name.first().is_some_and(|initial| *initial != Field::DATA_INITIAL) {
            fields.values.push((Field::parse(name), value.value().to_vec()));
        }
    }
    Ok(fields)
}
