//! A Lease of one's own on the shared API server.

use std::time::Duration;

use anyhow::{Result, ensure};
use capstan_lease::{Elector, Leadership, Settings};
use capstan_testbed::plane::{Plane, Ref, text};
use capstan_testbed::wait::PATIENCE;
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};

pub const LEASES: &str = "coordination.k8s.io/v1";

#[derive(Clone, Copy)]
pub struct Times {
    pub lease: Duration,
    pub renew: Duration,
    pub retry: Duration,
}

/// Lets a Lease run out within a test.
pub const BRISK: Times = Times {
    lease: Duration::from_secs(3),
    renew: Duration::from_secs(2),
    retry: Duration::from_millis(250),
};
/// Renews often and never runs out.
pub const STEADY: Times = Times {
    retry: BRISK.retry,
    ..NEVER
};
/// No timer fires within a test, so only the watch can cause a second attempt.
pub const NEVER: Times = Times {
    lease: Duration::from_hours(3),
    renew: Duration::from_hours(2),
    retry: Duration::from_hours(1),
};

pub struct Site {
    pub plane: &'static Plane,
    pub namespace: String,
    pub name: String,
}

impl Site {
    pub async fn new(name: &str) -> Result<Self> {
        let plane = crate::bed::shared_plane().await?;
        Ok(Self {
            plane,
            namespace: plane.namespace(name).await?,
            name: name.into(),
        })
    }

    pub fn lease(&self) -> Ref {
        Ref::new(LEASES, "Lease", &self.namespace, &self.name)
    }

    pub async fn create(&self, spec: Value) -> Result<Value> {
        let metadata = json!({"name": self.name, "namespace": self.namespace});
        self.plane
            .create(
                &json!({"apiVersion": LEASES, "kind": "Lease", "metadata": metadata, "spec": spec}),
            )
            .await
    }

    pub async fn holder(&self) -> Result<String> {
        Ok(holder(&self.plane.get(self.lease()).await?).to_owned())
    }

    pub fn settings(&self, identity: &str, times: Times) -> Settings {
        Settings {
            name: self.name.clone(),
            namespace: self.namespace.clone(),
            identity: identity.into(),
            lease_duration: times.lease,
            renew_deadline: times.renew,
            retry_period: times.retry,
        }
    }

    pub async fn client(&self, url: &str) -> Result<kube::Client> {
        let mut config = self.plane.config_for(url, self.plane.token()).await?;
        config.default_retry = false;
        Ok(config.try_into()?)
    }

    pub async fn elector(&self, identity: &str, times: Times) -> Result<Elector> {
        self.elector_through(self.plane.url(), identity, times)
            .await
    }

    pub async fn elector_through(
        &self,
        url: &str,
        identity: &str,
        times: Times,
    ) -> Result<Elector> {
        Ok(Elector::start(
            self.client(url).await?,
            self.settings(identity, times),
        )?)
    }
}

pub fn holder(lease: &Value) -> &str {
    text(lease, "/spec/holderIdentity")
}

/// The time on a clock that is `skew` seconds off, as a Lease writes it.
pub fn wall_clock(skew: i64) -> String {
    format!(
        "{:.6}",
        jiff::Timestamp::now() + jiff::SignedDuration::from_secs(skew)
    )
}

/// Waits for `elector` to lead, and returns that term.
pub async fn leads(elector: &Elector) -> Result<Leadership> {
    let leadership = elector.leadership();
    timeout(PATIENCE, leadership.acquired()).await?;
    Ok(leadership.this_term())
}

/// Runs `scenario`, and fails if `a` and `b` are ever seen to lead together.
pub async fn never_both<T>(
    a: &Leadership,
    b: &Leadership,
    scenario: impl Future<Output = Result<T>>,
) -> Result<T> {
    let check = || {
        // One term of `a`, held before and after, proves an overlap however slowly this runs.
        let a = a.this_term();
        ensure!(!(a.is_held() && b.is_held() && a.is_held()), "two leaders");
        Ok(())
    };
    let mut scenario = std::pin::pin!(scenario);
    loop {
        tokio::select! {
            outcome = &mut scenario => return check().and(outcome),
            () = sleep(Duration::from_millis(5)) => check()?,
        }
    }
}
