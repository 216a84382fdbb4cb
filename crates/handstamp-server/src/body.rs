//! A request's body, within a size and a time.

use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use tokio::time::timeout;

#[derive(Debug, thiserror::Error)]
pub enum Unread {
    #[error("a request's body is at most {0} bytes")]
    TooLarge(usize),
    #[error("the body did not arrive within client_timeout")]
    Late,
    #[error("the body is incomplete: {0}")]
    Incomplete(axum::BoxError),
}

/// One that is announced as too large is refused unread.
pub async fn read(body: Body, max_bytes: usize, patience: Duration) -> Result<Bytes, Unread> {
    if body.size_hint().lower() > max_bytes as u64 {
        return Err(Unread::TooLarge(max_bytes));
    }
    match timeout(patience, Limited::new(body, max_bytes).collect()).await {
        Ok(Ok(collected)) => Ok(collected.to_bytes()),
        Ok(Err(error)) if error.is::<LengthLimitError>() => Err(Unread::TooLarge(max_bytes)),
        Ok(Err(error)) => Err(Unread::Incomplete(error)),
        Err(_) => Err(Unread::Late),
    }
}
