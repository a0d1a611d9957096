use std::time::Duration;

use capstan_api::Api;

use super::common::*;
use crate::{Config, FeatureGate, Flag, Manager};

static NO_KINDS: Api = Api {
    contracts: &[],
    definitions: &[],
};
const POOLS: FeatureGate = FeatureGate::on("Pools");
const TOPOLOGY: FeatureGate = FeatureGate::off("Topology");
const FILE: Flag = Flag::text("file", "/etc/a", "A file.");

fn manager() -> Manager {
    Manager::new("capx", "x", &NO_KINDS)
        .flags(&[FILE, Flag::duration("timer", "1s", "").unused("no timer")])
        .feature_gates(&[POOLS, TOPOLOGY, FeatureGate::locked("Core")])
        .concurrency(&[("thing", 7)])
}

fn parse_with(manager: &Manager, args: &[&str]) -> Result<Config, String> {
    let args = ["capx-manager"].iter().chain(args);
    let parsed = super::parse(manager, args).map_err(|error| error.to_string())?;
    Ok(parsed.config)
}

fn parse(args: &[&str]) -> Result<Config, String> {
    parse_with(&manager(), args)
}

#[test]
fn values_are_read_in_each_of_gos_spellings() {
    for level in [
        &["-v=2"][..],
        &["-v2"],
        &["-v", "2"],
        &["--v", "2"],
        &["--v=2"],
    ] {
        assert_eq!(parse(level).unwrap().verbosity(), Some(2), "{level:?}");
    }
    for (flag, expected) in [
        ("--leader-elect", true),
        ("--leader-elect=T", true),
        ("--leader_elect=1", true),
        ("--leader-elect=False", false),
    ] {
        assert_eq!(parse(&[flag]).unwrap().boolean(LEADER_ELECT), expected);
    }
    let config = parse(&[
        "--sync-period",
        "1h30m",
        "--file=a_b",
        "--webhook-port",
        "-1",
    ])
    .unwrap();
    assert_eq!(config.duration(SYNC_PERIOD), Duration::from_secs(5400));
    assert_eq!(config.text(FILE), "a_b");
    assert_eq!(config.address(HEALTH_ADDRESS), Some(("", 9440)));
    let config = parse(&["--health-addr=[::1]:80", "--diagnostics-address=0"]).unwrap();
    assert_eq!(config.address(HEALTH_ADDRESS), Some(("::1", 80)));
    assert_eq!(config.address(DIAGNOSTICS_ADDRESS), None);
}

#[test]
fn a_repeated_flag_is_replaced_and_a_list_extended() {
    let suites = "--tls-cipher-suites";
    let config = parse(&["--file=a", "--file=b", suites, "a, b", suites, "c"]).unwrap();
    assert_eq!(config.text(FILE), "b");
    assert_eq!(config.list(TLS_SUITES), ["a", "b", "c"]);
}

#[test]
fn gates_take_spaces_and_repetition() {
    let gates = |args| parse(args).map(|it| (it.enabled(POOLS), it.enabled(TOPOLOGY)));
    assert_eq!(gates(&[]), Ok((true, false)));
    let both = ["--feature-gates=Pools=false, Topology = true,"];
    assert_eq!(gates(&both), Ok((false, true)));
    let twice = [
        "--feature-gates=Pools=false",
        "--feature-gates",
        "Topology=1",
    ];
    assert_eq!(gates(&twice), Ok((false, true)));

    let config = parse(&["--feature-gates=Pools=false"]).unwrap();
    assert!(config.with_every_gate_on().enabled(POOLS));
    let guessed = config.with_unset_gates_on();
    assert!(!guessed.enabled(POOLS) && guessed.enabled(TOPOLOGY));
}

#[test]
fn each_refusal_has_its_cure() {
    for (arg, cure) in [
        ("--leader-elct", "--leader-elect"),
        ("--leader-elect=yes", "true or false"),
        ("--sync-period=10", "such as 90s"),
        ("--timer=soon", "such as 90s"),
        ("--thing-concurrency=-1", "whole number"),
        ("--kube-api-qps=NaN", "requests a second"),
        ("--webhook-port=70000", "65535"),
        ("--health-addr=9440", "such as :8443"),
        ("--logging-format=xml", "text or json"),
        ("--feature-gates=Pool=true", "choose from Pools"),
        ("--feature-gates=Pools", "Pools=true or Pools=false"),
        ("--feature-gates=Core=false", "always on"),
    ] {
        let error = parse(&[arg]).unwrap_err();
        assert!(error.contains(cure), "{arg}: {error}");
    }
}

#[test]
fn only_what_was_given_and_is_unused_gets_a_note() {
    assert!(parse(&["--file=a"]).unwrap().notes().is_empty());
    let args = ["--timer=2s", "--timer=3s", "--feature-gates=AllBeta=true"];
    let notes = parse(&args).unwrap().notes();
    assert_eq!(notes.len(), 2, "{notes:?}");
    assert_eq!(notes[0], "--timer has no effect: no timer");
}

#[test]
fn a_provider_sets_defaults_that_flags_override() {
    let manager = manager().lease("own").flag_default("leader-elect", "true");
    let config = parse_with(&manager, &[]).unwrap();
    assert!(config.boolean(LEADER_ELECT));
    assert_eq!(config.text(LEASE_NAME), "own");
    let workers = |config: Config| config.runtime_options(&manager).unwrap().concurrency["thing"];
    assert_eq!(workers(config), 7);
    let config = parse_with(&manager, &["--thing-concurrency=0"]).unwrap();
    assert_eq!(workers(config), 1);
}

#[test]
fn flags_stand_before_or_after_a_command() {
    for args in [["--namespace=a", "doctor"], ["doctor", "--namespace=a"]] {
        assert_eq!(parse(&args).unwrap().text(NAMESPACE), "a");
    }
}
