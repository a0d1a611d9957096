//! The manager itself: servers for as long as the process lives, and work while it leads.

mod access;
mod diagnostics;
mod listen;
mod servers;

use std::convert::Infallible;
use std::panic::AssertUnwindSafe;
use std::time::Duration;

use capstan_gate::{Availability, Kind};
use capstan_lease::{Elector, Leadership};
use capstan_migrate::{Migrator, Phases};
use capstan_reconcile::Runtime;
use futures::FutureExt;
use futures::future::join_all;
use kube::Client;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::client::{Connector, Writes};
use crate::exit::{Error, Verdict};
use crate::flags::common;
use crate::{Config, Manager};
use servers::Servers;

const MEMORY_SWEEP: Duration = Duration::from_secs(5);

pub(crate) async fn run(manager: &Manager, config: &Config) -> Result<Verdict, Error> {
    let mut signals = Signals::listen()?;
    // Everything that can refuse the configuration comes before the first request.
    let options = config.runtime_options(manager)?;
    let controllers = manager.list_controllers(config)?;
    let phases = Phases::skipping(&config.list(common::SKIP_MIGRATION)).map_err(Error::Invalid)?;
    let election = election(config)?;
    let policy = servers::tls_policy(config)?;
    let connector = Connector::new(manager, config).await?;
    announce(manager, config, &connector)?;
    let servers = Servers::start(manager, config, policy, &connector).await?;

    let elector = match election {
        Some(settings) => Some(
            Elector::start(connector.unpaced_client()?, settings)
                .map_err(|error| Error::Invalid(error.to_string()))?,
        ),
        None => None,
    };
    let leadership = elector
        .as_ref()
        .map_or_else(Leadership::always, Elector::leadership);
    let client = connector.client(Writes::WhileLeading(leadership.clone()))?;
    let runtime = Runtime::new(client.clone(), options, controllers);
    for (kind, cure) in &manager.unsupported_kinds {
        let served = runtime.gate().watch(kind);
        tokio::spawn(report_unsupported(kind.clone(), cure, served));
    }
    let migrator = migrator(manager, config, &client, &runtime, phases);

    let stop = CancellationToken::new();
    let work = async {
        let chores = chores(manager, config, &client, migrator.as_ref(), &leadership);
        tokio::join!(
            runtime.run(leadership.clone(), stop.clone()),
            stop.run_until_cancelled(chores),
        );
        if let Some(elector) = elector {
            elector.release().await;
        }
        // Only now, since our own last writes went through our own webhooks.
        tokio::join!(runtime.close(), servers.drain());
    };
    let impatience = async {
        signals.next().await;
        tracing::info!("Stopping");
        stop.cancel();
        signals.next().await;
    };
    tokio::select! {
        () = work => Ok(Verdict::Fine),
        never = return_memory() => match never {},
        () = impatience => Err(Error::Failed("stopped at once by a second signal".into())),
    }
}

/// The allocator returns free pages only while it is in use, which at rest it hardly is.
async fn return_memory() -> Infallible {
    loop {
        tokio::time::sleep(MEMORY_SWEEP).await;
        mimalloc::collect(true);
    }
}

fn election(config: &Config) -> Result<Option<capstan_lease::Settings>, Error> {
    if !config.boolean(common::LEADER_ELECT) {
        return Ok(None);
    }
    let namespace = config.lease_namespace().ok_or_else(|| {
        Error::Invalid(
            "outside a pod the Lease's namespace is unknown; set POD_NAMESPACE or \
             --leader-election-namespace, or give --leader-elect=false"
                .into(),
        )
    })?;
    let settings = capstan_lease::Settings {
        name: config.text(common::LEASE_NAME).into(),
        namespace: namespace.into(),
        identity: capstan_lease::identity(&config.replica_name()),
        lease_duration: config.duration(common::LEASE_DURATION),
        renew_deadline: config.duration(common::RENEW_DEADLINE),
        retry_period: config.duration(common::RETRY_PERIOD),
    };
    match settings.validate() {
        Ok(()) => Ok(Some(settings)),
        Err(error) => Err(Error::Invalid(error.to_string())),
    }
}

fn announce(manager: &Manager, config: &Config, connector: &Connector) -> Result<(), Error> {
    let version = env!("CARGO_PKG_VERSION");
    tracing::info!(
        version,
        server = connector.host(),
        namespace = config.optional(common::NAMESPACE),
        watch_filter = config.optional(common::WATCH_FILTER),
        "Starting {}",
        manager.program()
    );
    let build = Family::<[(&str, &str); 2], Gauge>::default();
    let labels = [("provider", manager.name), ("version", version)];
    build.get_or_create(&labels).set(1);
    capstan_telemetry::register("capstan_build_info", "Always one", build);

    for note in config.notes() {
        tracing::info!("{note}");
    }
    let declarations = manager.declarations(config)?;
    for served in manager.concurrency.chunk_by(|a, b| a.1.name == b.1.name) {
        let runs = |name: &str| declarations.iter().any(|it| it.name == name);
        if let Some((_, flag)) = served.first()
            && config.is_given(*flag)
            && !served.iter().any(|(controller, _)| runs(controller))
        {
            tracing::info!("--{} has no effect: no such controller runs", flag.name);
        }
    }
    Ok(())
}

async fn report_unsupported(kind: Kind, cure: &str, mut watch: watch::Receiver<Availability>) {
    let is_served = |now: &Availability| {
        matches!(
            now,
            Availability::Served { .. } | Availability::OtherVersions(_)
        )
    };
    if watch.wait_for(is_served).await.is_ok() {
        tracing::warn!("{kind} is installed, and is not reconciled: {cure}");
    }
}

fn migrator(
    manager: &Manager,
    config: &Config,
    client: &Client,
    runtime: &Runtime,
    phases: Phases,
) -> Option<Migrator> {
    // A migration must rewrite the objects of every namespace before it can be called done.
    (manager.migrates_crds && config.optional(common::NAMESPACE).is_none()).then(|| {
        let names = manager.api.crd_names();
        Migrator::new(client.clone(), runtime.gate(), names, phases)
    })
}

/// Runs the leader's tasks afresh in each term.
async fn chores(
    manager: &Manager,
    config: &Config,
    client: &Client,
    migrator: Option<&Migrator>,
    leadership: &Leadership,
) {
    loop {
        leadership.acquired().await;
        let lost = leadership.lost();
        let tasks = manager.leader_tasks.iter();
        let tasks = tasks
            .map(|task| task(config.clone(), client.clone()).boxed_local())
            .chain(migrator.map(|migrator| migrator.run().boxed_local()));
        // The panic hook has logged the cause, and the controllers are better off running.
        let all = join_all(tasks.map(|task| AssertUnwindSafe(task).catch_unwind()));
        tokio::select! {
            biased;
            () = lost => {}
            () = all.then(|_| std::future::pending()) => {}
        }
    }
}

struct Signals(Signal, Signal);

impl Signals {
    fn listen() -> Result<Self, Error> {
        let listen = |kind| {
            signal(kind).map_err(|error| Error::Failed(format!("cannot handle signals: {error}")))
        };
        Ok(Self(
            listen(SignalKind::terminate())?,
            listen(SignalKind::interrupt())?,
        ))
    }

    async fn next(&mut self) {
        tokio::select! {
            _ = self.0.recv() => {}
            _ = self.1.recv() => {}
        }
    }
}
