//! The command line, against a running server.

mod events;
mod explain;
mod finding;
mod kick;
mod kick_lists;
mod terminal;
mod views;
