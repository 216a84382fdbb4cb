//! No neighbour in the `Cookie` header hides our cookie, and no header makes a visit panic.
#![no_main]

use std::sync::LazyLock;

use handstamp::inspect::tokens_in;
use handstamp::web::Request;
use handstamp::{Sessions, Token, Web};
use tokio::runtime::{Builder, Runtime};

const TOKEN: &str = "hs1_AAAAAAAAAAAAAAAAAAAAAABBBBBBBBBBBBBBBBCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCC";
const HEADERS: [&str; 7] =
    ["cookie", "authorization", "origin", "host", "sec-fetch-site", "accept", "x-forwarded-for"];

static WEB: LazyLock<(Web, Runtime)> = LazyLock::new(|| {
    let runtime = Builder::new_current_thread().enable_time().build().unwrap();
    (runtime.block_on(Sessions::open("fuzz", "memory:")).unwrap().into(), runtime)
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (web, runtime) = &*WEB;
    let header = [input, b"; __Host-session=", TOKEN.as_bytes(), b"; ", input].concat();
    assert!(tokens_in(web, &header).contains(&Some(Token::parse(TOKEN).unwrap())));

    let headers = HEADERS.into_iter().cycle().zip(input.split(|byte| *byte == b'\n'));
    let request = Request::new("POST", "/", None, headers);
    let refusal = runtime.block_on(web.visit(&request).user(false)).unwrap_err();
    assert!(matches!(web.refuse(&request, &refusal).status, 401 | 403));
});
