//! No settings file makes the server's reader or the library's checks panic.
#![no_main]

#[allow(dead_code)]
#[path = "../../crates/handstamp-server/src/loose.rs"]
mod loose;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(table) = text.parse::<toml::Table>() else { return };
    let settings = loose::read(table.clone()).unwrap_or_default();
    let _ = handstamp::fuzzing::settings(&settings, &loose::read(table).unwrap_or_default());
});
