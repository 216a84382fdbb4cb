//! Compiles the Rust code in the manual. The HTTP suite is in `tests/http`.

#[cfg(doctest)]
#[doc = include_str!("../../../docs/axum.md")]
mod axum_guide {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/actix.md")]
mod actix_guide {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/settings.md")]
mod settings {}

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
mod readme {}
