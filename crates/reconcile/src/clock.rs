//! Wall-clock time that never jumps, since back-offs are both stored and slept on.

use std::sync::LazyLock;
use std::time::Duration;

use jiff::Timestamp;
use tokio::time::Instant;

static START: LazyLock<(Timestamp, Instant)> = LazyLock::new(|| (Timestamp::now(), Instant::now()));

pub(crate) fn now() -> Timestamp {
    let (wall, monotonic) = *START;
    after(wall, monotonic.elapsed())
}

pub(crate) fn after(time: Timestamp, delay: Duration) -> Timestamp {
    time.checked_add(delay).unwrap_or(Timestamp::MAX)
}

/// Zero if `to` is not later than `from`.
pub(crate) fn between(from: Timestamp, to: Timestamp) -> Duration {
    Duration::try_from(to.duration_since(from)).unwrap_or_default()
}

/// The system's time as Kubernetes writes it.
pub(crate) fn rfc3339() -> String {
    format!("{:.0}", Timestamp::now())
}
