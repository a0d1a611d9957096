use std::sync::LazyLock;
use std::time::Instant;

use axum::http::StatusCode;
use capstan_telemetry::{duration_histogram, register};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Metric;

type Labels<const N: usize> = [(&'static str, String); N];

pub(crate) struct Metrics {
    requests: Family<Labels<2>, Counter>,
    latency: Family<Labels<1>, Histogram, fn() -> Histogram>,
    in_flight: Family<Labels<1>, Gauge>,
    handshake_failures: Family<[(&'static str, &'static str); 2], Counter>,
    pub admission_panics: Counter,
    pub conversion_panics: Counter,
    pub certificate_reads: Counter,
    pub certificate_errors: Counter,
}

pub(crate) static METRICS: LazyLock<Metrics> = LazyLock::new(|| Metrics {
    requests: add(
        "controller_runtime_webhook_requests",
        "Webhook requests by HTTP status",
        Family::default(),
    ),
    latency: add(
        "controller_runtime_webhook_latency_seconds",
        "Time taken to answer a webhook request",
        Family::<_, _, fn() -> Histogram>::new_with_constructor(duration_histogram),
    ),
    in_flight: add(
        "controller_runtime_webhook_requests_in_flight",
        "Webhook requests being answered",
        Family::default(),
    ),
    handshake_failures: add(
        "capstan_tls_handshake_failures",
        "Connections that ended before their TLS handshake did",
        Family::default(),
    ),
    admission_panics: add(
        "controller_runtime_webhook_panics",
        "Admission hooks that panicked",
        Counter::default(),
    ),
    conversion_panics: add(
        "controller_runtime_conversion_webhook_panics",
        "Conversions that panicked",
        Counter::default(),
    ),
    certificate_reads: add(
        "certwatcher_read_certificate",
        "Reads that found the certificate files changed",
        Counter::default(),
    ),
    certificate_errors: add(
        "certwatcher_read_certificate_errors",
        "Such reads that found no usable certificate",
        Counter::default(),
    ),
});

fn add<M: Metric + Clone>(name: &str, help: &str, metric: M) -> M {
    register(name, help, metric.clone());
    metric
}

fn requests(path: &str, status: StatusCode) -> Counter {
    let labels = [
        ("webhook", path.to_owned()),
        ("code", status.as_str().to_owned()),
    ];
    METRICS.requests.get_or_create_owned(&labels)
}

/// Makes a webhook's series exist at zero, so that a rate shows its first request.
pub(crate) fn declare_webhook(path: &str) {
    requests(path, StatusCode::OK);
    requests(path, StatusCode::INTERNAL_SERVER_ERROR);
    METRICS
        .in_flight
        .get_or_create_owned(&[("webhook", path.to_owned())]);
}

pub(crate) fn handshake_failed(server: &'static str, reason: &'static str) {
    METRICS
        .handshake_failures
        .get_or_create(&[("server", server), ("reason", reason)])
        .inc();
}

/// One webhook request, recorded when dropped, so that abandoned requests count too.
pub(crate) struct Call {
    webhook: Labels<1>,
    began: Instant,
    pub status: StatusCode,
}

impl Call {
    pub fn begin(path: &str) -> Self {
        let webhook = [("webhook", path.to_owned())];
        METRICS.in_flight.get_or_create(&webhook).inc();
        Self {
            webhook,
            began: Instant::now(),
            status: StatusCode::REQUEST_TIMEOUT,
        }
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        let [(_, path)] = &self.webhook;
        requests(path, self.status).inc();
        METRICS
            .latency
            .get_or_create(&self.webhook)
            .observe(self.began.elapsed().as_secs_f64());
        METRICS.in_flight.get_or_create(&self.webhook).dec();
    }
}
