//! `--kube-api-qps` and `--kube-api-burst`.

use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::{Instant, sleep};

/// Keeps the arithmetic in range for a rate of next to nothing.
const SLOWEST: f64 = 0.001;

/// A token bucket. Callers are served in order, and one that gives up has cost nothing.
pub(super) struct Pace {
    qps: f64,
    burst: f64,
    /// The tokens, and when they were counted.
    bucket: Mutex<(f64, Instant)>,
}

impl Pace {
    /// `None` means no limit.
    pub fn new(qps: f64, burst: u32) -> Option<Self> {
        let burst = f64::from(burst.max(1));
        (qps > 0.0).then(|| Self {
            qps: qps.max(SLOWEST),
            burst,
            bucket: Mutex::new((burst, Instant::now())),
        })
    }

    pub async fn wait(&self) {
        let mut bucket = self.bucket.lock().await;
        let (left, counted) = *bucket;
        let tokens = || (left + counted.elapsed().as_secs_f64() * self.qps).min(self.burst);
        let missing = 1.0 - tokens();
        if missing > 0.0 {
            sleep(Duration::from_secs_f64(missing / self.qps)).await;
        }
        *bucket = (tokens() - 1.0, Instant::now());
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_burst_is_free_and_the_rest_keep_the_rate() {
        let (pace, start) = (Pace::new(10.0, 5).unwrap(), Instant::now());
        for _ in 0..5 {
            pace.wait().await;
        }
        assert_eq!(start.elapsed(), Duration::ZERO);
        for _ in 0..100 {
            assert!(pace.wait().now_or_never().is_none());
        }
        for _ in 0..20 {
            pace.wait().await;
        }
        assert!((2.0..2.1).contains(&start.elapsed().as_secs_f64()));
    }
}
