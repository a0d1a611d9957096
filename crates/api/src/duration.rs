//! Durations as Go spells them, such as `1h30m` or `1.5s`.

use std::time::Duration;

const SECOND: u128 = 1_000_000_000;

/// Reads what Go's `time.ParseDuration` reads, except for negative durations.
pub fn parse(text: &str) -> Result<Duration, String> {
    nanoseconds(text.strip_prefix('+').unwrap_or(text))
        .and_then(|total| i64::try_from(total).ok())
        .map(|total| Duration::from_nanos(total.unsigned_abs()))
        .ok_or_else(|| format!("{text:?} is not a duration; write one such as 90s, 5m or 1h30m"))
}

/// Writes what Go's `Duration.String` writes.
pub fn format(duration: Duration) -> String {
    let total = duration.as_nanos();
    let seconds = decimal(total % (60 * SECOND), SECOND);
    let minutes = duration.as_secs() / 60;
    match total {
        1..1_000 => format!("{total}ns"),
        1_000..1_000_000 => format!("{}µs", decimal(total, 1_000)),
        1_000_000..SECOND => format!("{}ms", decimal(total, 1_000_000)),
        _ if minutes == 0 => format!("{seconds}s"),
        _ if minutes < 60 => format!("{minutes}m{seconds}s"),
        _ => format!("{}h{}m{seconds}s", minutes / 60, minutes % 60),
    }
}

fn nanoseconds(mut text: &str) -> Option<u128> {
    if text == "0" {
        return Some(0);
    }
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut total = 0u128;
    loop {
        let (number, rest) = text.split_at(text.find(|c| !is_numeric(c))?);
        let (unit, rest) = rest.split_at(rest.find(is_numeric).unwrap_or(rest.len()));
        let unit = match unit {
            "ns" => 1,
            "us" | "\u{b5}s" | "\u{3bc}s" => 1_000,
            "ms" => 1_000_000,
            "s" => SECOND,
            "m" => 60 * SECOND,
            "h" => 3600 * SECOND,
            _ => return None,
        };
        let (digits, scale) = digits_and_scale(number)?;
        total = total.checked_add(digits.checked_mul(unit)? / scale)?;
        if rest.is_empty() {
            return Some(total);
        }
        text = rest;
    }
}

/// `1.25` as `(125, 100)`.
pub(crate) fn digits_and_scale(number: &str) -> Option<(u128, u128)> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let scale = 10u128.checked_pow(u32::try_from(fraction.len()).ok()?)?;
    Some((format!("{whole}{fraction}").parse().ok()?, scale))
}

fn decimal(value: u128, unit: u128) -> String {
    let width = unit.ilog10() as usize;
    let text = format!("{}.{:0width$}", value / unit, value % unit);
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_are_rewritten_as_go_does() {
        for (text, canonical) in [
            ("0", "0s"),
            ("300s", "5m0s"),
            ("+1.5h", "1h30m0s"),
            ("10s", "10s"),
            (".5s", "500ms"),
            ("1h2m3.04s", "1h2m3.04s"),
            ("1500ns", "1.5µs"),
            ("7ns", "7ns"),
        ] {
            assert_eq!(format(parse(text).unwrap()), canonical);
            assert_eq!(parse(canonical), parse(text));
        }
    }

    #[test]
    fn other_text_is_refused_with_the_cure() {
        for text in ["", "5", "m", ".s", "1d", "-5s", "1.2.3s", "5 m", "9999999h"] {
            assert!(parse(text).unwrap_err().contains("such as 90s"), "{text}");
        }
    }
}
