//! Files as editors and spreadsheets save them.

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
