//! Periodic rotation, which only the middleware asks for.

use super::record::Record;
use super::{context, numbered, token};
use crate::account::check::check;
use crate::account::login::{Inherit, Login, login};
use crate::account::logout::logout;
use crate::account::renew::renew;
use crate::account::rotate::{Rotation, rotate};
use crate::account::{Decision, Fields};
use crate::error::{Error, Result};
use crate::reason::Reason;
use crate::settings::Settings;
use crate::time::Millis;

const PERIODIC: Rotation = Rotation::Periodic { every: 10_000, grace: 1000 };

struct OneSession(Record);

impl OneSession {
    fn start() -> Self {
        let (mut this, settings) = (Self(Record::default()), Settings::default());
        let mut command = Login::new("alice");
        command.settle(&settings).unwrap();
        let command = (&command, &token((0, 0)), &Inherit::Nothing);
        assert!(this.commit(login(Fields::absent(), command, &settings, &context(0)), 0));
        this
    }

    fn read(&self) -> Fields {
        self.0.session(numbered(0))
    }

    fn commit<T>(&mut self, decided: Result<Decision<T>>, now: Millis) -> bool {
        matches!(decided.unwrap(), Decision::Commit(plan, _) if self.0.commit(&plan, now))
    }

    fn rotate(&mut self, old: usize, new: usize, now: Millis) -> bool {
        let tokens = (&token((0, old)), &token((0, new)));
        self.commit(rotate(self.read(), tokens, PERIODIC, &context(now)), now)
    }

    fn reason(&self, generation: usize, now: Millis) -> Option<Reason> {
        check(self.read(), &token((0, generation)), now).err().map(|error| match error {
            Error::NoSession(none) => none.reason,
            error => panic!("{error}"),
        })
    }
}

#[test]
fn the_old_token_works_until_a_grace_after_the_new_ones_first_use() {
    let mut session = OneSession::start();
    assert!(!session.rotate(0, 1, 9999) && session.rotate(0, 1, 10_000));
    assert!(!session.rotate(0, 2, 10_001));
    assert_eq!(session.reason(0, 500_000), None);
    assert!(session.commit(renew(session.read(), &token((0, 1)), &context(15_000)), 15_000));
    assert_eq!(
        (session.reason(0, 15_999), session.reason(0, 16_000)),
        (None, Some(Reason::Stolen))
    );
    assert!(session.commit(logout(session.read(), &token((0, 0)), &context(16_000)), 16_000));
    assert_eq!(session.reason(1, 16_001), Some(Reason::Stolen));
}

#[test]
fn a_client_that_never_got_its_new_token_gets_another() {
    let mut session = OneSession::start();
    assert!(session.rotate(0, 1, 10_000) && session.rotate(0, 2, 20_000));
    let reasons = [0, 1, 2].map(|generation| session.reason(generation, 30_000));
    assert_eq!(reasons, [None, Some(Reason::Stolen), None]);
}
