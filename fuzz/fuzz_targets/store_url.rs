//! No store URL panics, and no refusal repeats the password.
#![no_main]

libfuzzer_sys::fuzz_target!(|url: &str| {
    let url = url.replacen("://", "://user:hunter2@", usize::from(url.len() % 2 == 0));
    if let Err(error) = handstamp::fuzzing::store_url(&url) {
        assert!(!error.to_string().contains("hunter2"));
    }
});
