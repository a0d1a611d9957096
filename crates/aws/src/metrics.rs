//! The Go provider's `aws_api_*` series.

use std::sync::LazyLock;
use std::time::Duration;

use prometheus_client::metrics::{counter::Counter, family::Family, histogram::Histogram};

use crate::calls::{Caller, Operation};

type Labels = Vec<(&'static str, String)>;

struct Metrics {
    requests: Family<Labels, Counter>,
    durations: Family<Labels, Histogram>,
    retries: Family<Labels, Histogram>,
}

static METRICS: LazyLock<Metrics> = LazyLock::new(|| {
    let metrics = Metrics {
        requests: Family::default(),
        durations: Family::new_with_constructor(capstan_telemetry::duration_histogram),
        retries: Family::new_with_constructor(|| Histogram::new((0..=10).map(f64::from))),
    };
    capstan_telemetry::register(
        "aws_api_requests_total",
        "Requests to AWS",
        metrics.requests.clone(),
    );
    capstan_telemetry::register(
        "aws_api_request_duration_seconds",
        "Time that requests to AWS took",
        metrics.durations.clone(),
    );
    capstan_telemetry::register(
        "aws_api_call_retries",
        "Retries within a call to AWS, of which there are none",
        metrics.retries.clone(),
    );
    metrics
});

/// `status` is 0 where no reply came.
pub(crate) fn observe(caller: &Caller, call: Operation, status: u16, code: &str, took: Duration) {
    let mut labels = vec![
        ("controller", caller.controller.to_owned()),
        ("service", call.service.id.to_owned()),
        ("region", caller.region.clone()),
        ("operation", call.name.to_owned()),
    ];
    let metrics = &*METRICS;
    let seconds = took.as_secs_f64();
    metrics.durations.get_or_create(&labels).observe(seconds);
    metrics.retries.get_or_create(&labels).observe(0.0);
    let code = code.replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "");
    labels.extend([("status_code", status.to_string()), ("error_code", code)]);
    metrics.requests.get_or_create(&labels).inc();
}
