//! Tells HAProxy to load its file, and learns the outcome from its console.

use std::time::Duration;

use capstan_door::Fault;
use jiff::{SignedDuration, Timestamp};

use crate::engine::{Container, Engine};

/// As HAProxy words it from 2.5 on, then before.
const LOADED: [&str; 2] = ["Loading success", "New worker #"];
const REFUSED: [&str; 2] = ["Loading failure", "in waitpid mode"];
/// About five seconds in all.
const PAUSES_MS: [u64; 8] = [20, 50, 100, 200, 400, 800, 1600, 2000];
const STARTING: SignedDuration = SignedDuration::from_secs(20);

pub enum Outcome {
    Loaded,
    Refused(String),
}

pub async fn reload(engine: &Engine, container: &Container) -> Result<Outcome, Fault> {
    // A signal is lost on an HAProxy that has not set its handlers yet.
    if let Some(started) = container
        .started
        .filter(|at| Timestamp::now().duration_since(*at) < STARTING)
    {
        await_outcome(engine, container, started).await?;
    }
    let since = lines(&engine.console(container, 1).await?)
        .last()
        .map(|(time, _)| time)
        .unwrap_or_default();
    engine.signal(container, "SIGHUP").await?;
    // A template can silence HAProxy, and the file has passed its check.
    Ok(await_outcome(engine, container, since)
        .await?
        .unwrap_or(Outcome::Loaded))
}

async fn await_outcome(
    engine: &Engine,
    container: &Container,
    since: Timestamp,
) -> Result<Option<Outcome>, Fault> {
    for pause in PAUSES_MS {
        tokio::time::sleep(Duration::from_millis(pause)).await;
        if let Some(outcome) = outcome(&engine.console(container, 100).await?, since) {
            return Ok(Some(outcome));
        }
    }
    Ok(None)
}

fn lines(console: &str) -> impl Iterator<Item = (Timestamp, &str)> {
    let split = console.lines().filter_map(|line| line.split_once(' '));
    split.filter_map(|(time, text)| Some((time.parse().ok()?, text)))
}

fn outcome(console: &str, since: Timestamp) -> Option<Outcome> {
    let news: Vec<_> = lines(console)
        .filter(|(time, _)| *time > since)
        .map(|(_, text)| text)
        .collect();
    let says = |phrases: [&str; 2]| {
        news.iter()
            .any(|line| phrases.iter().any(|phrase| line.contains(phrase)))
    };
    if says(REFUSED) {
        Some(Outcome::Refused(news.join("\n")))
    } else {
        says(LOADED).then_some(Outcome::Loaded)
    }
}
