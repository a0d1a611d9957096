//! Slows down before Resource Manager would throttle, which would also stop the cloud provider in
//! every workload cluster that shares the subscription.

use std::collections::HashMap;
use std::sync::LazyLock;
use std::time::Duration;

use azure_core::http::Method;
use parking_lot::Mutex;
use tokio::time::Instant;

use crate::wire::Reply;

const RESERVE: u64 = 10;
/// In which the smallest of a subscription's buckets gains as much as the reserve.
const REFILL: Duration = Duration::from_secs(1);

/// Until when each bucket of each subscription is spared, by all identities.
static SPARED: LazyLock<Mutex<HashMap<(String, &'static str), Instant>>> =
    LazyLock::new(Mutex::default);

fn bucket(method: Method) -> &'static str {
    match method {
        Method::Get => "reads",
        Method::Delete => "deletes",
        _ => "writes",
    }
}

pub(crate) async fn spare(subscription: &str, method: Method) {
    let key = (subscription.to_owned(), bucket(method));
    let until = SPARED.lock().get(&key).copied();
    if let Some(until) = until {
        tokio::time::sleep_until(until).await;
    }
}

pub(crate) fn note(subscription: &str, method: Method, reply: &Reply) {
    let (bucket, now) = (bucket(method), Instant::now());
    let left = |scope| {
        let header = format!("x-ms-ratelimit-remaining-subscription-{scope}{bucket}");
        reply.header(&header)?.parse::<u64>().ok()
    };
    // A service's own policies, as in `Microsoft.Compute/PutVMResource;11`. Some are very small.
    let policies = reply.headers.get_all("x-ms-ratelimit-remaining-resource");
    let mut policies = (policies.iter().flat_map(|it| it.to_str())).flat_map(|it| it.split(','));
    let is_low = ["", "global-"]
        .into_iter()
        .filter_map(left)
        .any(|left| left < RESERVE)
        || policies.any(|policy| policy.trim().ends_with(";0"));
    let mut spared = SPARED.lock();
    spared.retain(|_, until| *until > now);
    if is_low {
        spared.insert((subscription.into(), bucket), now + REFILL);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_low_bucket_slows_its_own_calls_only() {
        let waited = async |subscription, method| {
            let began = Instant::now();
            spare(subscription, method).await;
            began.elapsed()
        };
        let heard = |method, name, value| {
            note("a", method, &Reply::of(200, &[(name, value)], &().into()));
        };
        let writes = "x-ms-ratelimit-remaining-subscription-writes";
        heard(Method::Put, writes, "199");
        assert_eq!(waited("a", Method::Put).await, Duration::ZERO);
        heard(Method::Put, writes, "3");
        assert_eq!(waited("a", Method::Get).await, Duration::ZERO);
        assert_eq!(waited("b", Method::Put).await, Duration::ZERO);
        assert_eq!(waited("a", Method::Patch).await, REFILL);
        let policies = "Microsoft.Compute/GetSubscription;20,Microsoft.Compute/GetResource;0";
        heard(Method::Get, "x-ms-ratelimit-remaining-resource", policies);
        assert_eq!(waited("a", Method::Get).await, REFILL);
    }
}
