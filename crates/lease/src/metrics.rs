use std::sync::LazyLock;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Metric;

type ByName<M> = Family<[(&'static str, String); 1], M>;

static LEADING: LazyLock<ByName<Gauge>> = LazyLock::new(|| {
    add(
        "leader_election_master_status",
        "1 while this process leads, else 0",
    )
});
static SLOW_PATH: LazyLock<ByName<Counter>> = LazyLock::new(|| {
    add(
        "leader_election_slowpath",
        "Renewals that had to read the Lease first",
    )
});

fn add<M: Metric + Clone + Default>(name: &str, help: &str) -> M {
    let metric = M::default();
    capstan_telemetry::register(name, help, metric.clone());
    metric
}

pub(crate) fn leading(lease: &str) -> Gauge {
    LEADING.get_or_create_owned(&[("name", lease.to_owned())])
}

pub(crate) fn slow_path(lease: &str) -> Counter {
    SLOW_PATH.get_or_create_owned(&[("name", lease.to_owned())])
}
