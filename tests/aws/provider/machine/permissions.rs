//! The simulator denies what `clusterawsadm` does not grant, but sees only the calls that tests
//! reach. This finds every call that the controllers outside ROSA could make, in the source.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use capstan_testbed::tools;
use capstan_tests_aws::Call;

/// The Rust below a folder, without ROSA's.
fn source(folder: &Path) -> Result<String> {
    let mut all = String::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() && !path.ends_with("rosa") {
            all += &source(&path)?;
        } else if path.extension().is_some_and(|it| it == "rs") {
            all += &fs::read_to_string(path)?;
        }
    }
    Ok(all)
}

/// The text of the functions of each name.
fn functions(source: &str) -> BTreeMap<&str, String> {
    let mut functions = BTreeMap::<_, String>::new();
    for text in source.split("fn ").skip(1) {
        let name = text.split(['(', '<']).next().unwrap_or_default();
        functions.entry(name).or_default().push_str(text);
    }
    functions
}

/// Each service, as the simulator names it, and action.
fn calls(text: &str) -> Result<Vec<(String, String)>> {
    let mut calls = Vec::new();
    for rest in text.split("Call::new(").skip(1) {
        let mut arguments = rest.split(',').map(str::trim);
        let service = match arguments.next().unwrap_or_default() {
            "EVENTBRIDGE" => "events".into(),
            "TAGGING" => "resourcegroupstaggingapi".into(),
            other => other.to_lowercase().replace('_', ""),
        };
        let action = arguments
            .next()
            .and_then(|it| it.strip_prefix('"')?.strip_suffix('"'));
        calls.push((
            service,
            action
                .context("write each call's action as a literal")?
                .into(),
        ));
    }
    Ok(calls)
}

#[test]
fn clusterawsadm_grants_every_action_that_can_be_sent_outside_rosa() -> Result<()> {
    let crates = tools::checkout().join("crates");
    let (client, mut reached) = (
        source(&crates.join("aws/src"))?,
        source(&crates.join("provider-aws/src"))?,
    );
    let mut functions = functions(&client);
    let mut sent = BTreeSet::new();
    let mut in_client = false;
    while !reached.is_empty() {
        reached.retain(|it| !it.is_whitespace());
        let is_called = |name: &&str, text: &mut String| {
            // The SDK's builders have methods that are named as the client's own calls are.
            let is_own_call = in_client && text.contains("-> Reply<");
            let ahead = if is_own_call {
                ["self.", "aws."]
            } else {
                [".", "::"]
            };
            ahead
                .iter()
                .any(|it| reached.contains(&format!("{it}{name}(")))
        };
        reached = functions
            .extract_if(.., is_called)
            .map(|(_, text)| text)
            .collect();
        sent.extend(calls(&reached)?);
        in_client = true;
    }
    let has = |action: &str| sent.iter().any(|it| it.1 == action);
    assert!(
        has("RunInstances") && has("CreateNodegroup") && has("AssumeRole") && !has("CreateStack")
    );
    sent.retain(|(service, action)| !Call::is_listed(service, action));
    assert_eq!(sent, BTreeSet::new());
    Ok(())
}
