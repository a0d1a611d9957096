//! `--kube-api-qps` and `--kube-api-burst`.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::{Instant, sleep};

/// Keeps the arithmetic in range for a rate of next to nothing.
const SLOWEST: f64 = 0.001;

/// The tokens, and when they were counted.
type Bucket = Arc<Mutex<(f64, Instant)>>;

/// A token bucket for each resource, which is what the flags mean to a Go provider. Callers are
/// served in order, and one that gives up has cost nothing.
pub(super) struct Pace {
    qps: f64,
    burst: f64,
    buckets: parking_lot::Mutex<HashMap<String, Bucket>>,
}

impl Pace {
    /// `None` means no limit.
    pub fn new(qps: f64, burst: u32) -> Option<Self> {
        let burst = f64::from(burst.max(1));
        (qps > 0.0).then(|| Self {
            qps: qps.max(SLOWEST),
            burst,
            buckets: Default::default(),
        })
    }

    pub async fn wait(&self, path: &str) {
        let full = || Arc::new(Mutex::new((self.burst, Instant::now())));
        let resource = resource(path);
        let bucket = Arc::clone(self.buckets.lock().entry(resource).or_insert_with(full));
        let mut bucket = bucket.lock().await;
        let (left, counted) = *bucket;
        let tokens = || (left + counted.elapsed().as_secs_f64() * self.qps).min(self.burst);
        let missing = 1.0 - tokens();
        if missing > 0.0 {
            sleep(Duration::from_secs_f64(missing / self.qps)).await;
        }
        *bucket = (tokens() - 1.0, Instant::now());
    }
}

/// As `plural.group`. Discovery counts as one resource.
fn resource(path: &str) -> String {
    let parts: Vec<_> = path.split('/').collect();
    let (group, rest) = match parts.as_slice() {
        ["", "api", _, rest @ ..] => ("", rest),
        ["", "apis", group, _, rest @ ..] => (*group, rest),
        _ => return String::new(),
    };
    match rest {
        ["namespaces", _, plural, ..] | [plural, ..] => format!("{plural}.{group}"),
        [] => String::new(),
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
            pace.wait("/api/v1/secrets").await;
        }
        assert_eq!(start.elapsed(), Duration::ZERO);
        for _ in 0..100 {
            assert!(pace.wait("/api/v1/secrets").now_or_never().is_none());
        }
        for _ in 0..20 {
            pace.wait("/api/v1/secrets").await;
        }
        assert!((2.0..2.1).contains(&start.elapsed().as_secs_f64()));
    }

    #[tokio::test(start_paused = true)]
    async fn each_resource_has_one_rate_in_all_namespaces_and_versions() {
        let pace = Pace::new(1.0, 1).unwrap();
        for (path, is_free) in [
            ("/apis/g/v1/namespaces/a/things/x", true),
            ("/apis/g/v2/namespaces/b/things/y/status", false),
            ("/apis/g/v1/things", false),
            ("/apis/h/v1/things", true),
            ("/api/v1/namespaces/a", true),
            ("/api/v1/namespaces/b", false),
            ("/api/v1/namespaces/a/secrets/x", true),
            ("/apis/g/v1", true),
            ("/apis", false),
        ] {
            assert_eq!(pace.wait(path).now_or_never().is_some(), is_free, "{path}");
        }
    }
}
