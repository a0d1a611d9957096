//! Waiting for conditions. Deadlines are generous: they only bound a test that is failing.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};

pub const PATIENCE: Duration = Duration::from_secs(120);

/// Paces a polling loop: `while !done() { ensure!(poll.again().await) }`.
pub struct Poll {
    began: Instant,
    patience: Duration,
}

impl Poll {
    pub fn new(patience: Duration) -> Self {
        let began = Instant::now();
        Self { began, patience }
    }

    /// Sleeps a little, longer as the wait goes on. Returns false once the time is up.
    pub async fn again(&mut self) -> bool {
        let waited = self.began.elapsed();
        let pause = (waited / 4).clamp(Duration::from_millis(25), Duration::from_millis(400));
        tokio::time::sleep(pause).await;
        waited < self.patience
    }
}

/// Waits until `holds`. `what` completes "timed out waiting for".
pub async fn until(what: &str, mut holds: impl FnMut() -> bool) -> Result<()> {
    let mut poll = Poll::new(PATIENCE);
    while !holds() {
        if !poll.again().await {
            bail!("timed out waiting for {what}");
        }
    }
    Ok(())
}

/// Repeats `attempt` until it succeeds, and returns its last error when the time is up.
pub async fn eventually<T, F>(what: &str, attempt: impl FnMut() -> F) -> Result<T>
where
    F: Future<Output = Result<T>>,
{
    within(PATIENCE, what, attempt).await
}

/// As [`eventually`], with another deadline.
pub async fn within<T, F>(
    patience: Duration,
    what: &str,
    mut attempt: impl FnMut() -> F,
) -> Result<T>
where
    F: Future<Output = Result<T>>,
{
    let mut poll = Poll::new(patience);
    loop {
        let error = match attempt().await {
            Ok(value) => return Ok(value),
            Err(error) => error,
        };
        if !poll.again().await {
            return Err(error.context(format!("timed out waiting for {what}")));
        }
    }
}
