//! A store of one record, which honours guards and expiry.

use std::collections::BTreeMap;

use crate::account::{Expiry, Field, Fields, Plan};
use crate::text::SessionId;
use crate::time::Millis;

#[derive(Debug, Default)]
pub(super) struct Record {
    pub(super) values: BTreeMap<Field, Vec<u8>>,
    pub(super) expires: Option<Millis>,
}

impl Record {
    pub(super) fn session(&self, id: SessionId) -> Fields {
        self.read(|field| Field::of_session(id).contains(field), false)
    }

    pub(super) fn heads(&self) -> Fields {
        self.read(|field| !matches!(field, Field::Data(_)), true)
    }

    /// Gives whether the plan was applied.
    pub(super) fn commit(&mut self, plan: &Plan, now: Millis) -> bool {
        let holds = |(field, value): &(Field, Vec<u8>)| {
            self.values.get(field).map_or(value.is_empty(), |found| found == value)
        };
        if plan.creates && !self.values.is_empty()
            || plan.void_at.is_some_and(|at| now >= at)
            || !plan.guards.iter().all(holds)
        {
            return false;
        }
        for (field, value) in &plan.writes {
            match value {
                Some(value) => self.values.insert(field.clone(), value.clone()),
                None => self.values.remove(field),
            };
        }
        self.expires = match plan.expiry {
            Expiry::At(at) => Some(at),
            Expiry::NotBefore(at) => self.expires.map(|current| current.max(at)),
            Expiry::Never => None,
        };
        true
    }

    fn read(&self, wanted: impl Fn(&Field) -> bool, all_heads: bool) -> Fields {
        let values = self.values.clone().into_iter().filter(|(field, _)| wanted(field));
        Fields { values: values.collect(), all_heads }
    }
}
