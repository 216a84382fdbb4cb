//! The library through its public API, on real stores.

mod behaviour;
mod embedded;
mod format;
mod manual;
mod nested_router;
mod on_redis;
mod support;
