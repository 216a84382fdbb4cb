use std::collections::HashSet;
use std::process::Command;
use std::time::Duration;

use testkit::{Process, free_port, wait_until};

use crate::TIMEOUT;

fn shell(script: &str) -> Process {
    Process::spawn(Command::new("sh").args(["-c", script]))
}

#[test]
fn terminate_lets_even_a_frozen_process_exit_by_itself() {
    let process = shell("trap 'echo bye >&2; exit 7' TERM; echo up; while :; do sleep 0.02; done");
    wait_until("the trap", TIMEOUT, || process.output() == "up\n");
    process.freeze();
    assert_eq!(process.terminate().code(), Some(7));
    assert_eq!(process.output(), "up\nbye\n");
}

#[test]
#[should_panic(expected = "bad flag")]
fn a_process_that_dies_before_listening_shows_its_output() {
    shell("echo bad flag; exit 1").wait_for_port(free_port());
}

#[test]
#[should_panic(expected = "waiting for: the impossible")]
fn a_wait_that_times_out_says_for_what() {
    wait_until("the impossible", Duration::from_millis(5), || false);
}

#[test]
fn no_port_is_given_out_twice() {
    let ports: HashSet<_> = (0..400).map(|_| free_port()).collect();
    assert_eq!(ports.len(), 400);
}
