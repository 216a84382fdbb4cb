//! All that the commands print. Users' text stays text: nothing in it reaches a terminal as a
//! control, a line break or a change of direction.

use std::io::{self, ErrorKind, Write};
use std::time::Duration;

use anyhow::{Context, Result};
use comfy_table::{Table, presets};
use handstamp::Timestamp;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::text::{printable, printable_json};

/// Standard output has no reader any more, as after `| head`.
#[derive(Debug, thiserror::Error)]
#[error("standard output is closed")]
pub struct PipeClosed;

/// For text that holds nothing of users', or is escaped already.
pub fn trusted(text: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Err(PipeClosed.into()),
        written => written.context("cannot write to standard output"),
    }
}

pub fn line(text: &str) -> Result<()> {
    trusted(&(printable(text) + "\n"))
}

/// A line on standard error. If that fails, there is nobody left to tell.
pub fn note(text: &str) {
    let _ = writeln!(io::stderr(), "{}", printable(text));
}

pub fn json(json: &str) -> Result<()> {
    trusted(&(printable_json(json) + "\n"))
}

pub fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Result<()> {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header);
    table.add_rows(rows.into_iter().map(|row| Vec::from_iter(row.iter().map(|it| printable(it)))));
    for column in table.column_iter_mut() {
        column.set_padding((0, 2));
    }
    trusted(&(table.trim_fmt() + "\n"))
}

/// A table's cell for what may be absent.
pub fn or_dash(text: Option<impl ToString>) -> String {
    text.map_or_else(|| "-".to_owned(), |text| text.to_string())
}

pub fn time(at: Timestamp) -> String {
    format!("{at:.0}")
}

/// Drawn on standard error if that is a terminal, and gone when it is dropped.
pub fn progress(template: &str, length: usize) -> Result<ProgressBar> {
    let bar = ProgressBar::new(length as u64).with_style(ProgressStyle::with_template(template)?);
    bar.enable_steady_tick(Duration::from_millis(100));
    Ok(bar.with_finish(ProgressFinish::AndClear))
}
