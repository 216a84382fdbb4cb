//! No stored record makes a rule panic. The input has a line for each field's value.
#![no_main]

libfuzzer_sys::fuzz_target!(|record: &[u8]| handstamp::fuzzing::record(record));
