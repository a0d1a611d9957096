use std::sync::LazyLock;
use std::time::Duration;

use prometheus_client::metrics::{counter::Counter, family::Family, histogram::Histogram};

type Labels<const N: usize> = [(&'static str, &'static str); N];

static CALLS: LazyLock<Family<Labels<3>, Counter>> = LazyLock::new(|| {
    let calls = Family::default();
    capstan_telemetry::register(
        "capstan_cloud_calls",
        "Cloud calls by service, operation and result",
        calls.clone(),
    );
    calls
});

static DURATIONS: LazyLock<Family<Labels<2>, Histogram>> = LazyLock::new(|| {
    let durations: Family<_, Histogram> =
        Family::new_with_constructor(capstan_telemetry::duration_histogram);
    capstan_telemetry::register(
        "capstan_cloud_call_duration_seconds",
        "Time that cloud calls took",
        durations.clone(),
    );
    durations
});

pub(crate) fn observe(
    service: &'static str,
    operation: &'static str,
    result: &'static str,
    took: Duration,
) {
    let (service, operation) = (("service", service), ("operation", operation));
    CALLS
        .get_or_create(&[service, operation, ("result", result)])
        .inc();
    DURATIONS
        .get_or_create(&[service, operation])
        .observe(took.as_secs_f64());
}
