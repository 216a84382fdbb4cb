//! Wrong arguments that the parser lets pass.

use std::fmt;

/// An argument is wrong. Unlike the parser's refusals, it does not repeat the argument.
#[derive(Debug)]
pub struct Misuse(String);

impl Misuse {
    pub fn of(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }
}

impl fmt::Display for Misuse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Misuse {}
