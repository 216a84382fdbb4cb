//! A test writes its handler's body as a closure, and the request names it in a header.

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use handstamp::{Result, Session};
use parking_lot::Mutex;
use serde::Serialize;

pub const HEADER: &str = "x-script";

type Script = Box<dyn FnOnce(Session) -> BoxFuture<'static, Result<String>> + Send>;

static SCRIPTS: Mutex<Vec<Option<Script>>> = Mutex::new(Vec::new());

/// Gives the header's value. The response's body is the script's result as JSON.
pub fn register<T: Serialize, F: Future<Output = Result<T>> + Send>(
    script: impl FnOnce(Session) -> F + Send + 'static,
) -> String {
    let mut scripts = SCRIPTS.lock();
    scripts.push(Some(Box::new(|session| {
        async move { Ok(serde_json::to_string(&script(session).await?)?) }.boxed()
    })));
    (scripts.len() - 1).to_string()
}

pub async fn run(header: &[u8], session: Session) -> Result<String> {
    let index: usize = str::from_utf8(header).unwrap().parse().unwrap();
    let script = SCRIPTS.lock()[index].take().expect("a script runs once");
    script(session).await
}
