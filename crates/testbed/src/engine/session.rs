//! Runs one command with an engine at hand.

use std::ffi::OsString;
use std::process::ExitStatus;

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, kill_process};
use tokio::signal::unix::{SignalKind, signal};

use super::{Choice, Engine, OwnEngine};
use crate::images::Image;
use crate::tools::say;

/// The name of the engine that tests use.
pub const TEST_ENGINE: &str = "test";

/// Runs a command where [`Engine::for_tests`] works, with the load balancer and the tiny node
/// loaded. An engine that was started for the command is stopped after it.
pub async fn exec(
    choice: Choice,
    program: &OsString,
    arguments: &[OsString],
) -> Result<ExitStatus> {
    match (choice, OwnEngine::check()) {
        (Choice::User, _) => return run(&Engine::users().await?, program, arguments).await,
        (Choice::Auto, Err(reason)) => {
            let engine = Engine::users()
                .await
                .with_context(|| format!("{reason:#}"))?;
            say(&format!(
                "Using the engine at {}, since {reason:#}",
                engine.host()
            ));
            return run(&engine, program, arguments).await;
        }
        _ => {}
    }
    let own = OwnEngine::named(TEST_ENGINE)?;
    let users = own.lock_file("users")?;
    users.lock_shared()?;
    let (engine, started) = own.start().await?;
    let status = run(&engine, program, arguments).await;
    if started {
        users.unlock()?;
        if users.try_lock().is_err() {
            say("Waiting for other commands that use the engine");
            users.lock()?;
        }
        own.stop().await?;
    }
    status
}

async fn run(engine: &Engine, program: &OsString, arguments: &[OsString]) -> Result<ExitStatus> {
    // From here on a signal ends only the command, so that the engine still gets stopped.
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    for image in [Image::Haproxy, Image::TinyNode] {
        image.load(engine).await?;
    }
    let mut command = tokio::process::Command::from(engine.command(program));
    let child = command.args(arguments).spawn();
    let mut child = child.with_context(|| format!("starting {}", program.display()))?;
    loop {
        let signal = tokio::select! {
            status = child.wait() => return Ok(status?),
            _ = interrupt.recv() => Signal::INT,
            _ = terminate.recv() => Signal::TERM,
        };
        if let Some(pid) = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)) {
            kill_process(pid, signal)?;
        }
    }
}
