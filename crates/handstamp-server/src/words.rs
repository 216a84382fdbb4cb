//! Amounts and names as people read them.

use std::time::Duration;

/// The two largest units, such as `29m 58s` or `6d 23h`.
pub fn span(span: Duration) -> String {
    match span.as_secs() {
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3600 => format!("{}m {}s", seconds / 60, seconds % 60),
        seconds @ ..86_400 => format!("{}h {}m", seconds / 3600, seconds / 60 % 60),
        seconds => format!("{}d {}h", seconds / 86_400, seconds / 3600 % 24),
    }
}

pub fn bytes(bytes: u64) -> String {
    match bytes.max(1).ilog2() / 10 {
        0 => format!("{bytes} B"),
        1 => format!("{:.1} KiB", bytes as f64 / 1024.0),
        2 => format!("{:.1} MiB", bytes as f64 / 1024_f64.powi(2)),
        _ => format!("{:.1} GiB", bytes as f64 / 1024_f64.powi(3)),
    }
}

/// `1 user`, `2 users`.
pub fn count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn percent(ratio: f64) -> String {
    format!("{:.1}%", 100.0 * ratio)
}

/// Whose a session is.
pub fn owner(user_id: Option<&str>) -> String {
    user_id.map_or("a guest".to_owned(), |id| format!("the user {id}"))
}
