use std::{
    collections::HashMap,
    sync::{Arc, Weak},
    time::Duration,
};

use capstan_door::{Door, Fault};
use hyper_util::client::proxy::matcher::Matcher;
use kube::Client;
use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until};

use crate::{Workload, kubeconfig, secret_name};

const IDLE: Duration = Duration::from_secs(300);

/// One client for each workload cluster in use.
#[derive(Clone)]
pub struct Pool {
    per_second: u32,
    burst: u32,
    proxies: Arc<Matcher>,
    entries: Arc<Entries>,
}

/// By `namespace/cluster`.
type Entries = Mutex<HashMap<String, Entry>>;

struct Entry {
    kubeconfig: Vec<u8>,
    workload: Workload,
    used: Instant,
}

impl Pool {
    /// Each cluster gets `qps` calls a second, rounded up, in bursts of `burst`. As in client-go,
    /// a negative rate is no limit, and zero asks for the defaults. Connects to nothing.
    pub fn new(qps: f64, burst: u64) -> Self {
        let per_second = match qps {
            ..0.0 => u32::MAX,
            0.0 => 5,
            _ => qps.ceil() as u32,
        };
        let burst = if burst == 0 {
            10
        } else {
            burst.try_into().unwrap_or(u32::MAX)
        };
        Self {
            per_second,
            burst,
            proxies: Arc::new(Matcher::from_env()),
            entries: Arc::default(),
        }
    }

    /// Sends nothing. A changed `kubeconfig` replaces the cluster's client at once, and a client
    /// that nobody has asked for in five minutes is dropped. Must be called on a Tokio runtime.
    pub fn connect(
        &self,
        namespace: &str,
        cluster: &str,
        kubeconfig: &[u8],
    ) -> Result<Workload, Fault> {
        let name = format!("{namespace}/{cluster}");
        if let Some(entry) = self.entries.lock().get_mut(&name)
            && entry.kubeconfig == kubeconfig
        {
            entry.used = Instant::now();
            return Ok(entry.workload.clone());
        }
        let client = kubeconfig::client(kubeconfig, &self.proxies).map_err(|why| {
            let secret = secret_name(cluster);
            Fault::rejected(
                "InvalidKubeconfig",
                format!("correct the kubeconfig in Secret {namespace}/{secret}: {why}"),
            )
        })?;
        let workload = self.wrap(&name, client);
        let entry = Entry {
            kubeconfig: kubeconfig.to_vec(),
            workload: workload.clone(),
            used: Instant::now(),
        };
        if self.entries.lock().insert(name.clone(), entry).is_none() {
            tokio::spawn(drop_when_idle(Arc::downgrade(&self.entries), name));
        }
        Ok(workload)
    }

    pub(crate) fn wrap(&self, name: &str, client: Client) -> Workload {
        let door = Door::new("workload-cluster", name).with_budget(self.per_second, self.burst);
        Workload::new(name, client, &door)
    }
}

async fn drop_when_idle(entries: Weak<Entries>, name: String) {
    let still_wanted_until = || {
        let entries = entries.upgrade()?;
        let mut entries = entries.lock();
        let until = entries.get(&name)?.used + IDLE;
        if until <= Instant::now() {
            entries.remove(&name);
            return None;
        }
        Some(until)
    };
    while let Some(until) = still_wanted_until() {
        sleep_until(until).await;
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::sleep;

    use super::*;
    use crate::kubeconfig::tests::sample;

    #[tokio::test(start_paused = true)]
    async fn clients_are_shared_until_rotated_or_idle() {
        let pool = Pool::new(20.0, 30);
        let (old, new) = (sample().to_string(), sample().to_string());
        let connect =
            |namespace, text: &str| pool.connect(namespace, "demo", text.as_bytes()).unwrap();
        let first = connect("a", &old);
        assert!(first.is(&connect("a", &old)));
        assert!(!first.is(&connect("b", &old)));
        let rotated = connect("a", &new);
        assert!(!first.is(&rotated));

        sleep(IDLE * 2 / 3).await;
        connect("a", &new);
        sleep(IDLE * 2 / 3).await;
        assert_eq!(pool.entries.lock().keys().collect::<Vec<_>>(), ["a/demo"]);
        sleep(IDLE).await;
        assert!(pool.entries.lock().is_empty());
    }

    #[tokio::test]
    async fn a_bad_kubeconfig_names_its_secret() {
        let Err(Fault::Rejected(why)) = Pool::new(20.0, 30).connect("a", "demo", b"[") else {
            panic!("not rejected");
        };
        assert!(why.message.contains("Secret a/demo-kubeconfig"), "{why}");
    }
}
