//! A list of user ids, as an editor or a spreadsheet saves it.
//!
//! A misread id leaves its user logged in, so whatever could mean two things is refused.

use std::fs;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use handstamp::inspect::validate_user_id;

use crate::text;

const SEPARATORS: [char; 3] = [',', ';', '\t'];
const SPREADSHEET_ERRORS: [&str; 6] = ["#N/A", "#REF!", "#VALUE!", "#NAME?", "#NUM!", "#DIV/0!"];

/// `-` is standard input.
pub fn read(path: &Path) -> Result<Vec<String>> {
    let (name, bytes) = if path == "-" {
        let mut bytes = Vec::new();
        ("standard input".to_owned(), io::stdin().read_to_end(&mut bytes).map(|_| bytes))
    } else {
        (path.display().to_string(), fs::read(path))
    };
    let ids = bytes.map_err(Into::into).and_then(|bytes| parse(&text::decode(&bytes)?));
    ids.with_context(|| format!("nobody was kicked: {name}"))
}

fn parse(text: &str) -> Result<Vec<String>> {
    let (mut ids, mut column) = (Vec::new(), None);
    for (number, line) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
        // Excel's note of its separator.
        if number == 1 && line.strip_prefix("sep=").is_some_and(|rest| rest.len() == 1) {
            continue;
        }
        ids.extend(id_in(line, &mut column).with_context(|| format!("line {number}"))?);
    }
    ensure!(!ids.is_empty(), "holds no id");
    Ok(ids)
}

/// `column` is the one in which earlier lines had their id. The others must be empty.
fn id_in(line: &str, column: &mut Option<usize>) -> Result<Option<String>> {
    let mut quoted = false;
    let cells = line.split(|c| {
        quoted ^= c == '"';
        !quoted && SEPARATORS.contains(&c)
    });
    let cells = cells.map(unquote).collect::<Result<Vec<_>>>()?;
    let mut filled = cells.into_iter().enumerate().filter(|(_, cell)| !cell.trim().is_empty());
    let Some((at, id)) = filled.next() else { return Ok(None) };
    let is_alone = filled.next().is_none() && *column.get_or_insert(at) == at;
    // With a decimal comma, a number reads as two columns.
    let whole = if is_alone { &id } else { line.trim() };
    ensure!(
        !(is_reformatted_number(whole) && (is_alone || whole.contains(['e', 'E']))),
        "{whole} looks like a number that a spreadsheet has reformatted, and may have lost digits. \
         Format the column as text and export it again. If that is the id, give it as an argument"
    );
    ensure!(
        is_alone,
        "has several columns. Keep only that of the ids, and put double quotes around an id that \
         holds a comma or a semicolon"
    );
    ensure!(!SPREADSHEET_ERRORS.contains(&id.as_str()), "{id} is a spreadsheet's error, not an id");
    validate_user_id(&id)?;
    Ok(Some(id))
}

/// Spaces around an id count only within quotes. `="007"` is how exports keep leading zeros.
fn unquote(cell: &str) -> Result<String> {
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    if !cell.contains('"') {
        return Ok(cell.to_owned());
    }
    let inner = cell.trim_start_matches('=').strip_prefix('"').and_then(|it| it.strip_suffix('"'));
    let Some(inner) = inner.filter(|inner| !inner.replace("\"\"", "").contains('"')) else {
        bail!("has a stray double quote. Write an id that holds one as in CSV: \"a\"\"b\"");
    };
    let id = inner.replace("\"\"", "\"");
    if id.starts_with("=\"") { unquote(&id) } else { Ok(id) }
}

/// `1.23E+15`, `42.00` or `1,234,567`.
fn is_reformatted_number(text: &str) -> bool {
    let digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let decimal = |text: &str| text.splitn(2, ['.', ',']).all(digits);
    if let Some((mantissa, exponent)) = text.split_once(['e', 'E']) {
        // With neither a sign nor a point, it is an id in hexadecimal.
        let is_marked = exponent.starts_with('+') || !digits(mantissa);
        return is_marked && decimal(mantissa) && digits(exponent.trim_start_matches('+'));
    }
    let zeros = |(_, fraction): (&str, &str)| fraction.bytes().all(|byte| byte == b'0');
    let groups: Vec<&str> = text.split([',', '\'', '\u{a0}', '\u{202f}']).collect();
    let is_grouped = matches!(groups.as_slice(), [first, rest @ ..] if !rest.is_empty()
        && first.len() <= 3 && digits(first) && rest.iter().all(|it| it.len() == 3 && digits(it)));
    is_grouped || decimal(text) && text.split_once(['.', ',']).is_some_and(zeros)
}
