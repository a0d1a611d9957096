//! The subcommands.

mod doctor;
mod inventory;
mod output;
mod plan;
mod release;

use std::time::Duration;

use clap::{Arg, ArgMatches};
use clap_complete::Shell;

use crate::client::{Connector, Writes};
use crate::exit::{Error, Verdict};
use crate::{Config, Manager, manifests};

const OUTPUT: &str = "output";
const STORAGE_VERSION: &str = "storage-version";
const SERVICE_ACCOUNT: &str = "service-account";
const SHELL: &str = "shell";
const PATIENCE: &str = "patience";

pub(crate) struct Command {
    action: Action,
    json: bool,
}

enum Action {
    Crds { storage_version: Option<String> },
    Manifests,
    Completions(Vec<u8>),
    Doctor { account: String, patience: Duration },
    Plan,
    Release,
    Providers(String),
}

impl Command {
    pub fn parsers(manager: &Manager) -> Vec<clap::Command> {
        let command = |name: &'static str, about: &'static str, plain: &'static str| {
            let output = Arg::new(OUTPUT).short('o').long(OUTPUT);
            let output = output.value_parser([plain, "json"]).ignore_case(true);
            clap::Command::new(name)
                .about(about)
                .arg(output.default_value(plain).help("The format."))
        };
        let option = |name: &'static str, value: &'static str, help: &'static str| {
            Arg::new(name).long(name).value_name(value).help(help)
        };
        let storage_version = option(
            STORAGE_VERSION,
            "VERSION",
            "Store this version where it is served. Beside Cluster API v1.10, give v1beta1.",
        );
        let account = option(
            SERVICE_ACCOUNT,
            "NAME",
            "The account that the manager runs as.",
        )
        .default_value(manager.service_account.clone());
        let patience = option(
            PATIENCE,
            "DURATION",
            "How long a wait or a deletion may last before it needs a person.",
        )
        .default_value("30m")
        .value_parser(capstan_api::duration::parse);
        let mut parsers = vec![
            command("crds", "Print the CRDs.", "yaml").arg(storage_version),
            command(
                "manifests",
                "Print the namespace, service account, roles and webhook configurations.",
                "yaml",
            ),
            command("doctor", "Say what waits, why, and what to do.", "table")
                .args([account, patience]),
            command(
                "plan",
                "Rehearse the controllers with no writes, and list what they would change.",
                "table",
            ),
            command(
                "release",
                "Remove Capstan's records and finalizers, to hand back to the Go provider.",
                "table",
            ),
            clap::Command::new("completions")
                .about("Print a shell's completion script.")
                .arg(
                    Arg::new(SHELL)
                        .required(true)
                        .ignore_case(true)
                        .value_parser(clap::value_parser!(Shell)),
                ),
        ];
        let own = manager.subcommands.iter();
        parsers.extend(own.map(|own| clap::Command::new(own.name).about(own.about)));
        parsers
    }

    pub fn chosen(parser: &mut clap::Command, matches: &ArgMatches) -> Option<Self> {
        let (name, matches) = matches.subcommand()?;
        let text = |id| matches.try_get_one::<String>(id).ok().flatten().cloned();
        let action = match name {
            "crds" => Action::Crds {
                storage_version: text(STORAGE_VERSION),
            },
            "manifests" => Action::Manifests,
            "completions" => {
                let (program, mut script) = (parser.get_name().to_owned(), Vec::new());
                clap_complete::generate(
                    *matches.get_one::<Shell>(SHELL)?,
                    parser,
                    program,
                    &mut script,
                );
                Action::Completions(script)
            }
            "doctor" => Action::Doctor {
                account: text(SERVICE_ACCOUNT).unwrap_or_default(),
                patience: matches.get_one(PATIENCE).copied().unwrap_or_default(),
            },
            "plan" => Action::Plan,
            "release" => Action::Release,
            name => Action::Providers(name.into()),
        };
        let json = text(OUTPUT).is_some_and(|format| format.eq_ignore_ascii_case("json"));
        Some(Self { action, json })
    }
}

pub(crate) async fn run(
    manager: &Manager,
    config: &Config,
    Command { action, json }: Command,
) -> Result<Verdict, Error> {
    config.check_scope()?;
    match action {
        Action::Crds { storage_version } => {
            output::objects(manifests::crds(manager, storage_version.as_deref())?, json)
        }
        Action::Manifests => {
            let declarations = manager.declarations(&config.with_every_gate_on())?;
            output::objects(manifests::manifests(manager, &declarations), json)
        }
        Action::Completions(script) => {
            output::print(&String::from_utf8_lossy(&script)).map(|()| Verdict::Fine)
        }
        Action::Doctor { account, patience } => output::report(
            &doctor::run(manager, config, &account, patience).await?,
            json,
        ),
        Action::Plan => output::report(&plan::run(manager, config).await?, json),
        Action::Release => output::report(&release::run(manager, config).await?, json),
        Action::Providers(name) => {
            let client = Connector::new(manager, config)
                .await?
                .client(Writes::Always)?;
            for own in manager.subcommands.iter().filter(|own| own.name == name) {
                let outcome = (own.run)(config.clone(), client.clone()).await;
                outcome.map_err(Error::Failed)?;
            }
            Ok(Verdict::Fine)
        }
    }
}
