//! All that the commands print. Users' text stays text: nothing in it reaches a terminal as a
//! control, a line break or a change of direction.

use std::fmt;
use std::io::{self, ErrorKind, Write};
use std::time::Duration;

use anyhow::{Context, Result};
use comfy_table::{Table, presets};
use handstamp::Timestamp;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Standard output has no reader any more, as after `| head`.
#[derive(Debug)]
pub struct PipeClosed;

impl fmt::Display for PipeClosed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("standard output is closed")
    }
}

impl std::error::Error for PipeClosed {}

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

fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unsafe(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown
}

/// The same JSON value, on one line.
pub fn printable_json(json: &str) -> String {
    let mut shown = String::with_capacity(json.len());
    for c in json.chars() {
        match c {
            // JSON has these only between its tokens, and the others only in its strings.
            '\n' | '\r' | '\t' => shown.push(' '),
            c if is_unsafe(c) => shown += &format!("\\u{:04x}", u32::from(c)),
            c => shown.push(c),
        }
    }
    shown
}

/// Controls, line and paragraph separators, marks of direction, and spaces of no width.
fn is_unsafe(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}')
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}')
}
