//! Wrong arguments that the parser lets pass.

/// An argument is wrong. Unlike the parser's refusals, it does not repeat the argument.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Misuse(String);

impl Misuse {
    pub fn of(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }
}
