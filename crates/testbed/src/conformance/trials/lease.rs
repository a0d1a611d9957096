//! A leader whose lease runs out in the middle of a pass, while it awaits the cloud's reply.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::json;
use tokio::time::sleep;

use super::{Fixtures, Outcome, Point, QUIET, Run, play_with};
use crate::plane::Ref;
use crate::process::Signal;
use crate::proxy::{Action, Rule};

const LEASE: Duration = Duration::from_secs(4);
pub(super) const FLAGS: &[&str] = &[
    "--leader-elect=true",
    "--leader-elect-lease-duration=4s",
    "--leader-elect-renew-deadline=3s",
    "--leader-elect-retry-period=500ms",
];

#[derive(Clone, Copy, Debug)]
pub(in crate::conformance) enum Loss {
    /// By SIGSTOP.
    Frozen,
    /// From the API server, silently.
    CutOff,
    /// Only its requests for the Lease hang, so it could still write.
    Starved,
}

pub(super) async fn conduct<F: Fixtures>(
    run: &Run<'_, F>,
    loss: Loss,
    point: &Point,
) -> Result<Outcome> {
    let reply = point.arm(run, Action::HoldAfter);
    let (plane, home) = (
        &run.tenant.plane,
        &run.suite.site.provider.service_account().namespace,
    );
    let lease = Ref::new("coordination.k8s.io/v1", "Lease", home, &run.tenant.name);
    let sequel = async {
        // No process can take back a request that it has begun to send: let other passes end.
        sleep(QUIET).await;
        // Also when frozen: news of the successor would stop a manager that ignores its own clock.
        let renewals = run
            .api
            .add(Rule::when(|r| r.names("leases")), Action::HoldBefore);
        match loss {
            Loss::Frozen => run.manager.signal(Signal::STOP)?,
            Loss::CutOff => run.api.black_hole(),
            Loss::Starved => {}
        }
        sleep(LEASE + QUIET / 2).await;
        let successor = json!({"holderIdentity": "successor", "leaseDurationSeconds": 3600});
        plane.patch(&lease, json!({"spec": successor})).await?;

        let deposed = Instant::now();
        reply.lift();
        if let Loss::Frozen = loss {
            // The reply must be waiting in the socket, to compete with the timers on waking.
            sleep(QUIET / 4).await;
            run.manager.signal(Signal::CONT)?;
        }
        run.poke().await?;
        sleep(QUIET * 2).await;
        let calls = run.names_of_calls_since(deposed);
        ensure!(
            calls.is_empty(),
            "lease check: after its lease ran out the manager sent {calls:?}"
        );

        run.api.restore();
        renewals.lift();
        let released = json!({"holderIdentity": "", "leaseDurationSeconds": 1});
        plane
            .patch(&lease, json!({"spec": released}))
            .await
            .map(drop)
    };
    play_with(run, point.phase, &reply, sequel).await
}
