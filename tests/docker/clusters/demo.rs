//! `capstan-dev` as the Makefile runs it, with a cache of its own that shares the real one's tools.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result, ensure};
use capstan_testbed::engine::{CLUSTER_LABEL, Engine, OwnEngine};
use capstan_testbed::images::Image;
use capstan_testbed::process::scratch_dir;
use capstan_testbed::tools::{self, run, say};

use crate::ONE_AT_A_TIME;

/// `None` where no engine of our own can be started.
fn cache() -> Result<Option<PathBuf>> {
    if let Err(reason) = OwnEngine::check() {
        say(&format!("Skipped: {reason}"));
        return Ok(None);
    }
    let cache = scratch_dir("demo")?;
    std::os::unix::fs::symlink(tools::cache_dir()?.join("tools"), cache.join("tools"))?;
    Ok(Some(cache))
}

fn printed(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stderr[..], &output.stdout].concat()).into_owned()
}

/// The command lines of live processes that mention a folder.
fn processes_in(folder: &Path) -> Result<Vec<String>> {
    let processes = fs::read_dir("/proc")?.flatten();
    let lines = processes.filter_map(|entry| fs::read_to_string(entry.path().join("cmdline")).ok());
    Ok(lines
        .filter(|line| line.contains(&*folder.to_string_lossy()))
        .collect())
}

#[test]
fn exec_isolates_its_command_and_stops_only_an_engine_that_it_started() -> Result<()> {
    let Some(cache) = cache()? else { return Ok(()) };
    let dev = tools::manager("capstan-dev")?;
    // The inner exec finds the engine running, and has to leave it for the lines after it.
    let script = r#"
        "$0" exec -- true
        "$1" run --detach --name left-running "$2"
        "$1" pause left-running
        echo "host $DOCKER_HOST"
        echo "default routes $(awk '$2 == "00000000"' /proc/net/route | wc -l)"
        exit 7"#;
    let output = Command::new(&dev)
        .args(["exec", "--", "sh", "-ec", script])
        .args([&dev, &Engine::client_program()?])
        .arg(Image::TinyNode.name())
        .env("CAPSTAN_CACHE", &cache)
        .env("CAPSTAN_ENGINE", "own")
        .output()?;
    let printed = printed(&output);
    assert_eq!(output.status.code(), Some(7), "{printed}");
    assert!(printed.contains("default routes 0"), "{printed}");

    let socket = printed
        .lines()
        .find_map(|line| line.strip_prefix("host unix://"));
    assert!(!Path::new(socket.context("no DOCKER_HOST")?).exists());
    assert!(!cache.join("engines/test").exists());
    assert_eq!(processes_in(&cache)?, [""; 0]);
    Ok(())
}

#[tokio::test]
async fn the_demo_can_be_repeated_and_leaves_the_users_engine_as_it_was() -> Result<()> {
    let Some(cache) = cache()? else { return Ok(()) };
    let _turn = ONE_AT_A_TIME.lock().await;
    // To the demo this is the user's engine. It has no route to a registry.
    let users = OwnEngine::named("demo-test")?;
    users.stop().await?;
    let (engine, _) = users.start().await?;
    let dev = |task: &str| -> Result<String> {
        let output = engine
            .command(tools::manager("capstan-dev")?)
            .args([task, "docker"])
            .env("CAPSTAN_CACHE", &cache)
            .env("CAPSTAN_ENGINE", "user")
            .output()?;
        ensure!(output.status.success(), "{task}: {}", printed(&output));
        Ok(printed(&output))
    };
    let outcome = up_and_down(&engine, &cache, dev).await;
    let cleaned = dev("demo-down");
    users.stop().await?;
    outcome.and(cleaned.map(drop))
}

async fn up_and_down(
    engine: &Engine,
    cache: &Path,
    dev: impl Fn(&str) -> Result<String>,
) -> Result<()> {
    Image::TinyNode.load(engine).await?;
    let docker =
        |arguments: &[&str]| run(engine.command(Engine::client_program()?).args(arguments));
    let label = format!("--label={CLUSTER_LABEL}=demo");
    docker(&[
        "run",
        "--detach",
        "--volume=/var",
        &label,
        Image::TinyNode.name(),
    ])?;
    let inventory = || {
        let kinds = ["container", "image", "network", "volume"];
        kinds
            .iter()
            .map(|kind| {
                // Images of the same age are listed in any order.
                let ids = docker(&[kind, "ls", "--quiet"])?;
                Ok(ids.lines().map(str::to_owned).collect())
            })
            .collect::<Result<Vec<BTreeSet<_>>>>()
    };
    let before = inventory()?;

    let first = dev("demo")?;
    ensure!(first.contains("2 Nodes are Ready"), "{first}");
    let pod = first.lines().find(|line| line.contains("Hello from"));
    ensure!(
        pod.is_some_and(|line| line.contains("-workers-")),
        "{first}"
    );
    let nodes = run(engine
        .command(cache.join("demo/docker/kubectl"))
        .args(["get", "nodes", "-o", "name"]))?;
    ensure!(nodes.lines().count() == 2, "{nodes}");

    let built = inventory()?;
    dev("demo")?;
    let again = inventory()?;
    ensure!(again == built, "{built:?} became {again:?}");

    let down = dev("demo-down")?;
    ensure!(!down.contains("removed directly"), "{down}");
    let after = inventory()?;
    ensure!(after == before, "{before:?} became {after:?}");
    ensure!(!cache.join("demo/docker").exists() && processes_in(cache)?.is_empty());
    ensure!(dev("demo-down")?.contains("There is no demo"));
    Ok(())
}
