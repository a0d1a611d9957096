//! What a provider says about itself.

use std::process::ExitCode;
use std::time::Duration;

use capstan_api::admission::Hooks;
use capstan_api::{Api, Kind, Registration};
use capstan_reconcile::{Controllers, Declaration};
use futures::FutureExt;
use futures::future::LocalBoxFuture;
use kube::Client;

use crate::exit::{self, Error, Verdict};
use crate::flags::{self, Config, FeatureGate, Flag, Invocation};
use crate::manifests::Rule;
use crate::{commands, serve};

/// An overflow ends the process, and pages that are never reached cost nothing.
const STACK: usize = 16 << 20;

type Job<T> = Box<dyn Fn(Config, Client) -> LocalBoxFuture<'static, T>>;
type Build<T> = Box<dyn Fn(&Config) -> T>;

pub(crate) struct Subcommand {
    pub name: &'static str,
    pub about: &'static str,
    pub run: Job<Result<(), String>>,
}

/// A provider's binary: its names, kinds, flags, webhooks and controllers.
#[must_use]
pub struct Manager {
    pub(crate) prefix: &'static str,
    pub(crate) name: &'static str,
    pub(crate) api: &'static Api,
    pub(crate) lease: String,
    pub(crate) service_account: String,
    pub(crate) role: &'static str,
    pub(crate) flags: Vec<Flag>,
    pub(crate) flag_defaults: Vec<(&'static str, &'static str)>,
    pub(crate) feature_gates: Vec<FeatureGate>,
    pub(crate) concurrency: Vec<(&'static str, Flag)>,
    pub(crate) registrations: Vec<Registration>,
    pub(crate) hooks: Build<Hooks>,
    controllers: Build<Result<Controllers, String>>,
    pub(crate) permits: Vec<Rule>,
    pub(crate) unsupported_kinds: Vec<(Kind, &'static str)>,
    pub(crate) subcommands: Vec<Subcommand>,
    pub(crate) leader_tasks: Vec<Job<()>>,
    pub(crate) migrates_crds: bool,
}

impl Manager {
    /// `prefix` names the binary, the namespace and the roles; `name` is clusterctl's name for
    /// the provider.
    pub fn new(prefix: &'static str, name: &'static str, api: &'static Api) -> Self {
        Self {
            prefix,
            name,
            api,
            lease: format!("controller-leader-election-{prefix}"),
            service_account: format!("{prefix}-manager"),
            role: "manager",
            flags: Vec::new(),
            flag_defaults: Vec::new(),
            feature_gates: Vec::new(),
            concurrency: Vec::new(),
            registrations: Vec::new(),
            hooks: Box::new(|_| Hooks::default().convert(|object, to| api.convert(object, to))),
            controllers: Box::new(|_| Ok(Controllers::default())),
            permits: Vec::new(),
            unsupported_kinds: Vec::new(),
            subcommands: Vec::new(),
            leader_tasks: Vec::new(),
            migrates_crds: false,
        }
    }

    /// The Go provider's Lease, so that the two never both lead.
    pub fn lease(mut self, name: &str) -> Self {
        self.lease = name.into();
        self
    }

    /// `<prefix>-manager` unless stated.
    pub fn service_account(mut self, name: &str) -> Self {
        self.service_account = name.into();
        self
    }

    /// Names the ClusterRole `<prefix>-capstan-role`, where the Go provider's `<prefix>-manager-role`
    /// or its binding has another shape. clusterctl would patch theirs rather than replace them.
    pub fn role_apart(mut self) -> Self {
        self.role = "capstan";
        self
    }

    /// Flags beside those that every manager has.
    pub fn flags(mut self, flags: &[Flag]) -> Self {
        self.flags.extend(flags);
        self
    }

    /// Another default for a flag that every manager has.
    pub fn flag_default(mut self, name: &'static str, value: &'static str) -> Self {
        self.flag_defaults.push((name, value));
        self
    }

    pub fn feature_gates(mut self, gates: &[FeatureGate]) -> Self {
        self.feature_gates.extend(gates);
        self
    }

    /// Adds `--<controller>-concurrency` for each name, with its default.
    pub fn concurrency(mut self, defaults: &[(&'static str, u32)]) -> Self {
        for &(controller, workers) in defaults {
            let name = format!("{controller}-concurrency").leak();
            let help = "Objects of this kind reconciled at once, for each cloud account.";
            self.concurrency
                .push((controller, Flag::number(name, workers, help)));
        }
        self
    }

    /// Adds one flag that sets the workers of each of these controllers.
    pub fn shared_concurrency(mut self, flag: Flag, controllers: &[&'static str]) -> Self {
        let pairs = controllers.iter().map(|controller| (*controller, flag));
        self.concurrency.extend(pairs);
        self
    }

    pub fn webhooks(
        mut self,
        registrations: Vec<Registration>,
        hooks: impl Fn(&Config) -> Hooks + 'static,
    ) -> Self {
        self.registrations = registrations;
        self.hooks = Box::new(hooks);
        self
    }

    /// An error from `list` is invalid configuration. It must start nothing and do no I/O, since
    /// RBAC is derived by calling it with every feature gate on.
    pub fn controllers(
        mut self,
        list: impl Fn(&Config) -> Result<Controllers, String> + 'static,
    ) -> Self {
        self.controllers = Box::new(list);
        self
    }

    /// A permission that no controller's declaration states.
    pub fn permits(mut self, group: &str, resources: &[&str], verbs: &[&'static str]) -> Self {
        let rules = resources.iter().map(|it| Rule::new(group, *it, verbs));
        self.permits.extend(rules);
        self
    }

    /// Kinds that the Go provider reconciles and this one does not. The manager logs the `cure`
    /// once if one is installed, and `doctor` and `plan` report its objects.
    pub fn unsupported_kinds(mut self, kinds: &[Kind], cure: &'static str) -> Self {
        let kinds = kinds.iter().map(|kind| (kind.clone(), cure));
        self.unsupported_kinds.extend(kinds);
        self
    }

    pub fn subcommand<F: Future<Output = Result<(), String>> + 'static>(
        mut self,
        name: &'static str,
        about: &'static str,
        run: impl Fn(Config, Client) -> F + 'static,
    ) -> Self {
        let run: Job<_> = Box::new(move |config, client| run(config, client).boxed_local());
        self.subcommands.push(Subcommand { name, about, run });
        self
    }

    /// Work that is no object's reconcile. It starts with each term as leader, and is dropped
    /// when the term ends.
    pub fn leader_task<F: Future<Output = ()> + 'static>(
        mut self,
        task: impl Fn(Config, Client) -> F + 'static,
    ) -> Self {
        self.leader_tasks.push(Box::new(move |config, client| {
            task(config, client).boxed_local()
        }));
        self
    }

    /// Has the leader rewrite stored objects when a CRD's storage version changes.
    pub fn migrates_crds(mut self) -> Self {
        self.migrates_crds = true;
        self
    }

    /// Reads the command line, and runs the manager or a subcommand.
    pub fn run(self) -> ExitCode {
        let outcome = flags::parse(&self, std::env::args_os())
            .unwrap_or_else(|usage| usage.exit())
            .execute(&self);
        exit::code(&self.program(), outcome)
    }

    pub(crate) fn program(&self) -> String {
        format!("{}-manager", self.prefix)
    }

    /// Where `manifests` installs the provider.
    pub(crate) fn home(&self) -> String {
        format!("{}-system", self.prefix)
    }

    pub(crate) fn list_controllers(&self, config: &Config) -> Result<Controllers, Error> {
        (self.controllers)(config).map_err(Error::Invalid)
    }

    pub(crate) fn declarations(&self, config: &Config) -> Result<Vec<Declaration>, Error> {
        Ok(self.list_controllers(config)?.declarations())
    }
}

impl Invocation {
    fn execute(self, manager: &Manager) -> Result<Verdict, Error> {
        let Self { command, config } = self;
        // Both TLS providers may be linked, and then rustls will not choose.
        let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
        let _telemetry = capstan_telemetry::start(capstan_telemetry::Settings {
            program: manager.program(),
            format: config.log_format(),
            verbosity: config.verbosity().or(command.is_none().then_some(0)),
        });
        // A second thread renews the Lease while the first is busy; more than eight buy nothing.
        let threads = std::thread::available_parallelism().map_or(2, |n| n.get().clamp(2, 8));
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(threads)
            .thread_stack_size(STACK)
            .enable_all()
            .build()
            .map_err(|error| Error::Failed(format!("cannot start threads: {error}")))?;
        let outcome = runtime.block_on(async {
            match command {
                None => serve::run(manager, &config).await,
                Some(command) => commands::run(manager, &config, command).await,
            }
        });
        // A name lookup that hangs must not hold up the exit.
        runtime.shutdown_timeout(Duration::from_millis(100));
        outcome
    }
}
