//! Controller and queue metrics, under controller-runtime's names where it has them.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, LazyLock, Weak};
use std::time::Duration;

use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, EncodeMetric};
use prometheus_client::metrics::MetricType;
use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::Histogram;

use crate::annotations::FaultClass;
use crate::gating::{self, GateState};
use crate::shared::{ControllerState, Shared};
use crate::sources::{DELETING, PHASE_INDEX};

type Labels = Vec<(&'static str, String)>;
type Counters = Family<Labels, Counter>;
type Histograms = Family<Labels, Histogram>;

const RESULTS: [&str; 4] = ["success", "error", "requeue", "requeue_after"];

struct Metrics {
    reconciles: Counters,
    errors: Counters,
    terminal_errors: Counters,
    panics: Counters,
    timeouts: Counters,
    retries: Counters,
    reconcile_time: Histograms,
    queue_time: Histograms,
    work_time: Histograms,
}

static METRICS: LazyLock<Metrics> = LazyLock::new(|| {
    use capstan_telemetry::register;
    let counters = |name: &str, help: &str| {
        let family = Counters::default();
        register(name, help, family.clone());
        family
    };
    let histograms = |name: &str, help: &str| {
        let family = Histograms::new_with_constructor(capstan_telemetry::duration_histogram);
        register(name, help, family.clone());
        family
    };
    let metrics = Metrics {
        reconciles: counters("controller_runtime_reconcile", "Reconciles by result"),
        errors: counters(
            "controller_runtime_reconcile_errors",
            "Reconciles that failed",
        ),
        terminal_errors: counters(
            "controller_runtime_terminal_reconcile_errors",
            "Always zero: every failure is retried",
        ),
        panics: counters(
            "controller_runtime_reconcile_panics",
            "Reconciles that panicked",
        ),
        timeouts: counters(
            "controller_runtime_reconcile_timeouts",
            "Reconciles that timed out",
        ),
        retries: counters("workqueue_retries", "Reconciles that asked to be run again"),
        reconcile_time: histograms(
            "controller_runtime_reconcile_time_seconds",
            "Time per reconcile",
        ),
        queue_time: histograms(
            "workqueue_queue_duration_seconds",
            "Time spent in the queue",
        ),
        work_time: histograms("workqueue_work_duration_seconds", "Time per queue item"),
    };
    // Cluster API's dashboards query the same figures under these names.
    register(
        "capi_reconcile",
        "Reconciles by result",
        metrics.reconciles.clone(),
    );
    register(
        "capi_reconcile_time_seconds",
        "Time per reconcile",
        metrics.reconcile_time.clone(),
    );
    metrics
});

fn controller_labels(name: &str) -> Labels {
    vec![("controller", name.into())]
}

fn queue_labels(name: &str) -> Labels {
    vec![("name", name.into()), ("controller", name.into())]
}

fn with(mut labels: Labels, name: &'static str, value: &str) -> Labels {
    labels.push((name, value.into()));
    labels
}

pub(crate) fn observe(name: &str, result: &'static str, waited: Duration, took: Duration) {
    let (metrics, controller, queue) = (&*METRICS, controller_labels(name), queue_labels(name));
    metrics
        .reconcile_time
        .get_or_create(&controller)
        .observe(took.as_secs_f64());
    metrics
        .work_time
        .get_or_create(&queue)
        .observe(took.as_secs_f64());
    metrics
        .queue_time
        .get_or_create(&queue)
        .observe(waited.as_secs_f64());
    if result == "error" {
        metrics.errors.get_or_create(&controller).inc();
    }
    if matches!(result, "error" | "requeue") {
        metrics.retries.get_or_create(&queue).inc();
    }
    metrics
        .reconciles
        .get_or_create(&with(controller, "result", result))
        .inc();
}

pub(crate) fn count_panic(name: &str) {
    METRICS.panics.get_or_create(&controller_labels(name)).inc();
}

pub(crate) fn count_timeout(name: &str) {
    METRICS
        .timeouts
        .get_or_create(&controller_labels(name))
        .inc();
}

/// Starts every series at zero, so that a rate over the first failure is not lost.
pub(crate) fn publish(shared: &Arc<Shared>) {
    let metrics = &*METRICS;
    for controller in &shared.controllers {
        let name = &controller.declaration.name;
        let (controller, queue) = (controller_labels(name), queue_labels(name));
        for result in RESULTS {
            drop(
                metrics
                    .reconciles
                    .get_or_create(&with(controller.clone(), "result", result)),
            );
        }
        for family in [
            &metrics.errors,
            &metrics.terminal_errors,
            &metrics.panics,
            &metrics.timeouts,
        ] {
            drop(family.get_or_create(&controller));
        }
        drop(metrics.retries.get_or_create(&queue));
        drop(metrics.reconcile_time.get_or_create(&controller));
        drop(metrics.queue_time.get_or_create(&queue));
        drop(metrics.work_time.get_or_create(&queue));
    }
    capstan_telemetry::register_collector(Box::new(Levels(Arc::downgrade(shared))));
}

/// The figures that are read off the queues and caches at each scrape.
#[derive(Debug)]
struct Levels(Weak<Shared>);

#[derive(Default)]
struct Gauges(BTreeMap<(&'static str, &'static str), Vec<(Labels, f64)>>);

impl Gauges {
    fn add(&mut self, name: &'static str, help: &'static str, labels: Labels, value: f64) {
        self.0
            .entry((name, help))
            .or_default()
            .push((labels, value));
    }

    fn add_queue(&mut self, controller: &ControllerState) {
        let name = &controller.declaration.name;
        let load = controller.queue.load();
        for (priority, depth) in [("0", load.changes), ("-100", load.routine)] {
            let labels = with(queue_labels(name), "priority", priority);
            self.add(
                "workqueue_depth",
                "Objects ready to run",
                labels,
                depth as f64,
            );
        }
        let running = || load.running.iter().map(Duration::as_secs_f64);
        self.add(
            "workqueue_unfinished_work_seconds",
            "Time spent so far on the running reconciles",
            queue_labels(name),
            running().fold(0.0, |sum, each| sum + each),
        );
        self.add(
            "workqueue_longest_running_processor_seconds",
            "Age of the oldest running reconcile",
            queue_labels(name),
            running().fold(0.0, f64::max),
        );
        self.add(
            "controller_runtime_active_workers",
            "Running reconciles",
            controller_labels(name),
            load.running.len() as f64,
        );
        self.add(
            "controller_runtime_max_concurrent_reconciles",
            "Workers for each cloud account",
            controller_labels(name),
            controller.queue.workers as f64,
        );
    }

    fn add_objects(&mut self, shared: &Shared, controller: &ControllerState) {
        let labels = || controller_labels(&controller.declaration.name);
        let now = jiff::Timestamp::now();
        let finalizer = controller.declaration.finalizer.unwrap_or_default();
        let source = &shared.sources[controller.source];
        let deleting = source
            .indexed_keys(PHASE_INDEX, DELETING)
            .unwrap_or_default();
        let deletions = deleting
            .iter()
            .filter_map(|key| source.get(key).ok()?)
            .filter(|object| object.has_finalizer(finalizer) && shared.selects(object.metadata()))
            .filter_map(|object| object.metadata().deletion_timestamp.clone());
        self.add(
            "capstan_oldest_deletion_age_seconds",
            "Age of the oldest deletion that our finalizer holds",
            labels(),
            deletions
                .map(|at| now.duration_since(at.0).as_secs_f64())
                .fold(0.0, f64::max),
        );
        self.add(
            "capstan_objects_undecodable",
            "Objects that cannot be read, and are skipped",
            labels(),
            source.undecodable().len() as f64,
        );

        let memories = controller.memories.lock();
        for class in FaultClass::ALL {
            let holds = memories.values().filter_map(|memory| memory.retry.hold());
            let count = holds
                .filter(|hold| shared.is_leading() && hold.stored.class == class)
                .count();
            let labels = with(labels(), "class", class.as_str());
            self.add(
                "capstan_objects_in_backoff",
                "Objects in back-off",
                labels,
                count as f64,
            );
        }
        let mut waits = BTreeMap::<&str, f64>::new();
        for why in memories
            .values()
            .filter_map(|memory| memory.waiting.as_ref())
        {
            // Only the provider's own words, since a service's would be unbounded.
            let reason = match &why.reason {
                std::borrow::Cow::Borrowed(reason) => reason,
                std::borrow::Cow::Owned(_) => "Other",
            };
            *waits.entry(reason).or_default() += 1.0;
        }
        for (reason, count) in waits {
            let labels = with(labels(), "reason", reason);
            self.add(
                "capstan_objects_waiting",
                "Objects that wait, by reason",
                labels,
                count,
            );
        }
    }

    fn add_gate(&mut self, shared: &Shared, controller: &ControllerState) {
        let state = gating::state(shared, controller);
        for name in GateState::NAMES {
            self.add(
                "capstan_controller_state",
                "One for the state that the controller is in",
                with(
                    controller_labels(&controller.declaration.name),
                    "state",
                    name,
                ),
                f64::from(u8::from(state.name() == name)),
            );
        }
    }
}

impl Collector for Levels {
    fn encode(&self, mut encoder: DescriptorEncoder<'_>) -> fmt::Result {
        let Some(shared) = self.0.upgrade() else {
            return Ok(());
        };
        let mut gauges = Gauges::default();
        for controller in &shared.controllers {
            gauges.add_queue(controller);
            gauges.add_objects(&shared, controller);
            gauges.add_gate(&shared, controller);
        }
        for missing in shared
            .sources
            .iter()
            .filter_map(|source| source.state().err())
        {
            let labels = vec![
                ("kind", missing.kind.to_string()),
                ("reason", missing.reason().into()),
            ];
            gauges.add(
                "capstan_kind_unavailable",
                "Kinds that cannot be read now",
                labels,
                1.0,
            );
        }
        for ((name, help), series) in &gauges.0 {
            let mut metric = encoder.encode_descriptor(name, help, None, MetricType::Gauge)?;
            for (labels, value) in series {
                ConstGauge::new(*value).encode(metric.encode_family(labels)?)?;
            }
        }
        let help = "Objects added to the queue";
        let mut adds =
            encoder.encode_descriptor("workqueue_adds", help, None, MetricType::Counter)?;
        for controller in &shared.controllers {
            let labels = queue_labels(&controller.declaration.name);
            ConstCounter::new(controller.queue.load().added)
                .encode(adds.encode_family(&labels)?)?;
        }
        Ok(())
    }
}
