//! Text on its way in from editors and spreadsheets, and on its way out to people.

use anyhow::{Result, bail};

/// UTF-8, or UTF-16 with a byte order mark.
pub fn decode(bytes: &[u8]) -> Result<String> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    let mut marks = [char::REPLACEMENT_CHARACTER].into_iter().filter(|_| malformed).chain(['\0']);
    if let Some((before, _)) = marks.find_map(|mark| text.split_once(mark)) {
        let line = before.split('\n').count();
        bail!("line {line}: is not UTF-8, nor UTF-16 with a byte order mark. Save it as UTF-8");
    }
    Ok(text.into_owned())
}

/// Without what editors and secret stores put around a key.
pub fn trim(text: &str) -> &str {
    text.trim_start_matches('\u{feff}').trim()
}

/// With an escape for each character that could hide, or make the text pass for another.
pub fn printable(text: &str) -> String {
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
