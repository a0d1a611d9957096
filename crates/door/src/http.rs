//! What protocol clients need in order to classify a failed HTTP exchange.

use std::error::Error;
use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;

/// The innermost cause, or the error itself if it has none.
pub fn root_cause(error: &(dyn Error + 'static)) -> String {
    let causes = std::iter::successors(error.source(), |&cause| cause.source());
    causes.last().unwrap_or(error).to_string()
}

/// Reads a `Retry-After` header, which is a number of seconds or a date.
pub fn retry_after(value: &str) -> Option<Duration> {
    pause_from(Timestamp::now(), value.trim())
}

fn pause_from(now: Timestamp, value: &str) -> Option<Duration> {
    if let Ok(seconds) = value.parse() {
        return Some(Duration::from_secs(seconds));
    }
    let until = DateTimeParser::new().parse_timestamp(value).ok()?;
    Some(until.duration_since(now).try_into().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let now = "2025-03-04T10:00:00Z".parse().unwrap();
        let seconds = |value| pause_from(now, value).map(|pause| pause.as_secs());
        assert_eq!(retry_after(" 17"), Some(Duration::from_secs(17)));
        assert_eq!(seconds("Tue, 04 Mar 2025 10:02:00 GMT"), Some(120));
        assert_eq!(seconds("Tue, 04 Mar 2025 09:00:00 GMT"), Some(0));
        assert_eq!(seconds("soon"), None);
    }
}
