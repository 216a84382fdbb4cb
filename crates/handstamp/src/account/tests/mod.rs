//! The rules against a simple model, with commits that are decided on stale reads and land late.

mod model;
mod periodic;
mod record;
mod world;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use self::model::{Command, Ticket};
use self::world::World;
use super::Context;
use crate::settings::Limit;
use crate::text::{AccountId, SessionId, Text};
use crate::time::{MINUTE, Millis};
use crate::token::Token;

#[derive(Clone, Copy, Debug)]
enum Step {
    /// Reads, and goes through so many of the two later stages: deciding and committing.
    Call(Command, usize),
    Advance(usize),
    Pass(Millis),
}

fn numbered<const N: usize>(number: usize) -> Text<N> {
    Text::parse(format!("{number:0N$}").as_bytes()).unwrap()
}

fn token((session, generation): Ticket) -> Token {
    let (account, id): (_, SessionId) = (AccountId::of("alice"), numbered(session));
    Token::parse(format!("{}{account}{id}{session:016}{generation:016}", Token::TAG)).unwrap()
}

/// No two decisions share a moment, so it can stand for the dice and the version.
fn context(now: Millis) -> Context {
    Context {
        now,
        version: numbered(now as usize % 99_999_989),
        dice: (now % 7) as f64 / 7.0,
        actor: None,
    }
}

fn command() -> impl Strategy<Value = Command> {
    let ticket = || (0..3_usize, prop_oneof![5 => Just(0), 1 => Just(1)]);
    let span = || prop_oneof![3 => 1000..6000_i64, 1 => MINUTE..90 * MINUTE];
    let limit =
        prop_oneof![(1..5_usize).prop_map(Limit::evict), (1..5_usize).prop_map(Limit::refuse)];
    let login = (0..2_u8, prop::option::weighted(0.8, span()), span(), limit, any::<bool>());
    prop_oneof![
        8 => login.prop_map(|(device, idle, lifetime, limit, per_device)| {
            Command::Login { device, idle, lifetime: 3 * lifetime, limit, per_device }
        }),
        6 => ticket().prop_map(Command::Renew),
        6 => ticket().prop_map(Command::Increment),
        3 => ticket().prop_map(Command::Rotate),
        2 => ticket().prop_map(Command::Logout),
        2 => prop::option::of(0..2_u8).prop_map(|device| Command::Kick { device }),
        1 => prop::option::weighted(0.8, span()).prop_map(Command::Ban),
        2 => Just(Command::Unban),
        3 => Just(Command::Tidy),
    ]
}

fn interleaved() -> impl Strategy<Value = Vec<Step>> {
    let step = prop_oneof![
        20 => (command(), 0..3_usize).prop_map(|(command, stages)| Step::Call(command, stages)),
        16 => (0..8_usize).prop_map(Step::Advance),
        10 => (0..2500_i64).prop_map(Step::Pass),
        1 => (0..45 * MINUTE).prop_map(Step::Pass),
    ];
    prop::collection::vec(step, 1..100)
}

/// Each call has a whole other call, and some time, between its read and its decision.
fn overtaken() -> impl Strategy<Value = Vec<Step>> {
    let steps = (command(), command(), 0..1500_i64, 0..1500_i64).prop_map(|(slow, quick, a, b)| {
        let (read, finish) = (Step::Call(slow, 0), Step::Advance(0));
        [read, Step::Pass(a), Step::Call(quick, 2), Step::Pass(b), finish, finish]
    });
    prop::collection::vec(steps, 1..15).prop_map(|steps| steps.concat())
}

fn run(steps: Vec<Step>) {
    let mut world = World::default();
    for step in steps {
        match step {
            Step::Call(command, stages) => {
                let call = world.begin(command);
                call.and_then(|call| (0..stages).try_fold(call, |call, _| world.advance(call)));
            }
            Step::Advance(which) => drop(world.advance(which)),
            Step::Pass(span) => world.pass(span),
        }
        world.compare();
    }
}

fn config(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(config(800))]

    #[test]
    fn overtaken_calls_follow_the_model(steps in overtaken()) {
        run(steps);
    }

    #[test]
    fn interleaved_calls_follow_the_model(steps in interleaved()) {
        run(steps);
    }
}
