//! Whatever reads as a token is spelled the same when it is written again.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    if let Some(token) = handstamp::Token::parse(text) {
        assert_eq!(token.reveal().as_bytes(), text);
    }
});
