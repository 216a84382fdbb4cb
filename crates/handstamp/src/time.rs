//! Time as records hold it.

use std::time::Duration;

use jiff::Timestamp;

/// Milliseconds: a span, or a moment on the store's clock since the Unix epoch.
pub(crate) type Millis = i64;

pub(crate) const MINUTE: Millis = 60_000;

pub(crate) fn millis(span: Duration) -> Millis {
    Millis::try_from(span.as_millis()).unwrap_or(Millis::MAX)
}

/// A negative span is zero.
pub(crate) fn duration(span: Millis) -> Duration {
    Duration::from_millis(u64::try_from(span).unwrap_or(0))
}

pub(crate) fn timestamp(moment: Millis) -> Timestamp {
    Timestamp::from_millisecond(moment).unwrap_or(Timestamp::MAX)
}
