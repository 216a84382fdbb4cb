//! JSON that stays text, so that numbers keep every digit and members their order.

use std::{io, iter};

use serde::Deserialize;
use serde_json::ser::{Formatter, PrettyFormatter};
use serde_json::value::RawValue;

/// As deep as a session's data goes. It bounds the recursion whatever the store holds.
const INDENTED_LEVELS: usize = 65;

/// An array's items, or an object's keys and values in turn. The JSON is known to be valid, so
/// each comes after one bracket, comma or colon, and only the end fails to parse.
pub fn parts(json: &RawValue) -> impl Iterator<Item = &RawValue> {
    let mut rest = json.get();
    iter::from_fn(move || {
        rest = rest.trim_ascii_start().get(1..)?.trim_ascii_start();
        let part = <&RawValue>::deserialize(&mut serde_json::Deserializer::from_str(rest)).ok()?;
        rest = rest.get(part.get().len()..)?;
        Some(part)
    })
}

/// Changes only the white space.
pub fn indented(json: &RawValue) -> Option<String> {
    let mut text = Vec::new();
    indent(json, INDENTED_LEVELS, &mut PrettyFormatter::new(), &mut text).ok()?;
    String::from_utf8(text).ok()
}

fn indent(
    json: &RawValue,
    levels: usize,
    style: &mut PrettyFormatter<'_>,
    text: &mut Vec<u8>,
) -> io::Result<()> {
    let mut parts = parts(json).enumerate();
    match json.get().as_bytes() {
        [b'[', ..] if levels > 0 => {
            style.begin_array(text)?;
            for (n, item) in parts {
                style.begin_array_value(text, n == 0)?;
                indent(item, levels - 1, style, text)?;
                style.end_array_value(text)?;
            }
            style.end_array(text)
        }
        [b'{', ..] if levels > 0 => {
            style.begin_object(text)?;
            while let Some(((n, key), (_, value))) = parts.next().zip(parts.next()) {
                style.begin_object_key(text, n == 0)?;
                style.write_raw_fragment(text, key.get())?;
                style.begin_object_value(text)?;
                indent(value, levels - 1, style, text)?;
                style.end_object_value(text)?;
            }
            style.end_object(text)
        }
        _ => style.write_raw_fragment(text, json.get()),
    }
}
