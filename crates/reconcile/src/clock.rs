//! Wall-clock time that never jumps, since back-offs are both stored and slept on.

use std::sync::LazyLock;
use std::time::Duration;

use jiff::Timestamp;
use tokio::time::Instant;

static START: LazyLock<(Timestamp, Instant)> = LazyLock::new(|| (Timestamp::now(), Instant::now()));

/// `CAPSTAN_CLOCK=<factor>@<Unix seconds>` has back-offs pass that many times faster from that
/// moment on, so that a test can replay half an hour across restarts. Release builds ignore it.
static HASTE: LazyLock<Option<(u32, Timestamp)>> = LazyLock::new(|| {
    let text = std::env::var("CAPSTAN_CLOCK")
        .ok()
        .filter(|_| cfg!(debug_assertions))?;
    let (factor, from) = text.split_once('@')?;
    let from = Timestamp::from_second(from.parse().ok()?).ok()?;
    Some((factor.parse::<u32>().ok()?.max(1), from))
});

pub(crate) fn now() -> Timestamp {
    let (wall, monotonic) = *START;
    let real = after(wall, monotonic.elapsed());
    HASTE.map_or(real, |(factor, from)| {
        after(from, between(from, real).saturating_mul(factor))
    })
}

/// How long to sleep until [`now`] reaches `time`.
pub(crate) fn until(time: Timestamp) -> Duration {
    between(now(), time) / HASTE.map_or(1, |(factor, _)| factor)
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
