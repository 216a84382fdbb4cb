//! Compiles the code in the two framework guides. The HTTP suite is in `tests/http`.

#[cfg(doctest)]
#[doc = include_str!("../../../docs/axum.md")]
mod axum_guide {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/actix.md")]
mod actix_guide {}
