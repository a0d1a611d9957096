//! A create that the cloud keeps refusing, under everything that could cut a back-off short.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use parking_lot::Mutex;
use tokio::time::sleep;

use super::{Fixtures, Outcome, Point, Run, play_with};
use crate::conformance::{BACKOFF, annotation};
use crate::proxy::Action;
use crate::wait::eventually;

#[derive(Clone, Copy, Debug)]
pub(in crate::conformance) enum Refusal {
    Rejected,
    Transient,
}

impl Refusal {
    /// Attempt `n`, counting from 0, may come `2^n - 1` first delays after the first.
    /// A slow machine only makes attempts later, so this bound holds under any load.
    fn check(self, attempts: &[Instant]) -> Result<()> {
        let first_delay = match self {
            Self::Rejected => Duration::from_secs(60),
            Self::Transient => Duration::from_secs(1),
        };
        let Some(first) = attempts.first() else {
            return Ok(());
        };
        let times: Vec<Duration> = attempts.iter().map(|attempt| *attempt - *first).collect();
        let earliest = (0..6).map(|n| first_delay.mul_f64(0.9) * (2_u32.pow(n) - 1));
        let kept = times
            .iter()
            .zip(earliest)
            .all(|(time, earliest)| *time >= earliest);
        ensure!(kept, "back-off: a {self:?} create was sent at {times:.1?}");
        Ok(())
    }
}

pub(super) async fn conduct<F: Fixtures>(
    run: &Run<'_, F>,
    refusal: Refusal,
    point: &Point,
) -> Result<Outcome> {
    let attempts = Arc::new(Mutex::new(Vec::new()));
    let noted = attempts.clone();
    let refuse = Action::answer(move |request| {
        noted.lock().push(request.received);
        let mut reply = match refusal {
            Refusal::Rejected => F::rejection(request),
            Refusal::Transient => F::failure(500, request),
        };
        // Text that differs each time is what turned a refusal into a hot loop.
        let id = format!("injected fault {:08x}", fastrand::u32(..));
        reply.body = String::from_utf8_lossy(&reply.body)
            .replace("injected fault", &id)
            .into();
        reply
    });
    let rule = run
        .tenant
        .cloud
        .add(point.rule(run).after(point.nth - 1), refuse);
    let check = || refusal.check(&attempts.lock());
    let pester = || async {
        for _ in 0..4 {
            run.poke().await?;
            sleep(Duration::from_millis(500)).await;
            check()?;
        }
        anyhow::Ok(())
    };
    let sequel = async {
        pester().await?;
        run.api.expire_watches();
        pester().await?;
        eventually("the back-off to be stored", || async {
            let objects = run.objects().await?;
            ensure!(
                objects
                    .iter()
                    .any(|object| annotation(object, BACKOFF).is_some()),
                "no object has {BACKOFF}"
            );
            Ok(())
        })
        .await?;
        for _ in 0..3 {
            run.manager.restart().await?;
            pester().await?;
        }
        if let Refusal::Rejected = refusal {
            run.at_rest().await?;
        }
        check()?;
        rule.lift();
        run.wake().await
    };
    play_with(run, point.phase, &rule, sequel).await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn attempts_may_be_late_but_never_early() {
        let start = Instant::now();
        let at = |seconds: &[u64]| {
            Vec::from_iter(seconds.iter().map(|s| start + Duration::from_secs(*s)))
        };
        assert!(Refusal::Transient.check(&at(&[0, 1, 5, 7])).is_ok());
        assert!(Refusal::Transient.check(&at(&[0, 1, 2])).is_err());
        assert!(Refusal::Rejected.check(&at(&[0, 30])).is_err());
    }
}
