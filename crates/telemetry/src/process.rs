//! The `process_*` metrics that Prometheus clients publish. Those from `/proc` need Linux.

use std::fmt;
use std::time::{SystemTime, UNIX_EPOCH};

use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, EncodeMetric};
use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::metrics::gauge::ConstGauge;
use rustix::process::{Resource, getrlimit};
use tokio::runtime::Handle;

#[derive(Debug)]
pub(crate) struct Process {
    started: f64,
}

impl Process {
    pub(crate) fn new() -> Self {
        let now = SystemTime::now().duration_since(UNIX_EPOCH);
        Self {
            started: now.unwrap_or_default().as_secs_f64(),
        }
    }
}

impl Collector for Process {
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        let stat = std::fs::read_to_string("/proc/self/stat").unwrap_or_default();
        let field = |number| stat_field(&stat, number);
        let mut publish = |name, help, metric: &dyn EncodeMetric| {
            metric.encode(encoder.encode_descriptor(name, help, None, metric.metric_type())?)
        };
        if let (Some(user), Some(system)) = (field(14), field(15)) {
            let seconds = (user + system) / rustix::param::clock_ticks_per_second() as f64;
            let help = "User and system CPU time spent.";
            publish("process_cpu_seconds", help, &ConstCounter::new(seconds))?;
        }
        let resident = field(24).map(|pages| pages * rustix::param::page_size() as f64);
        let open = std::fs::read_dir("/proc/self/fd").map(|entries| entries.count() as f64);
        let limit = getrlimit(Resource::Nofile).current.map(|n| n as f64);
        let tasks = Handle::try_current().map(|it| it.metrics().num_alive_tasks() as f64);
        for (name, help, value) in [
            ("process_tasks", "Asynchronous tasks.", tasks.ok()),
            (
                "process_resident_memory_bytes",
                "Resident memory.",
                resident,
            ),
            ("process_virtual_memory_bytes", "Virtual memory.", field(23)),
            ("process_threads", "Threads.", field(20)),
            ("process_open_fds", "Open file descriptors.", open.ok()),
            ("process_max_fds", "Limit on file descriptors.", limit),
            (
                "process_start_time_seconds",
                "Unix time of the start.",
                Some(self.started),
            ),
        ] {
            if let Some(value) = value {
                publish(name, help, &ConstGauge::new(value))?;
            }
        }
        Ok(())
    }
}

/// Field `number` of `/proc/self/stat`, counted as in proc(5). Field 2, the name, may hold spaces.
fn stat_field(stat: &str, number: usize) -> Option<f64> {
    let (_, after_name) = stat.rsplit_once(')')?;
    let mut fields = after_name.split_whitespace();
    fields.nth(number.checked_sub(3)?)?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_are_counted_from_the_end_of_the_name() {
        assert_eq!(stat_field("7 (a) b c) S 1 9", 5), Some(9.0));
        assert_eq!(stat_field("", 14), None);
    }
}
