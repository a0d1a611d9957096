//! Adapts kubeadm to a container, so that templates need not. What the user set is kept.

use capstan_bootstrap::{Plan, Step};
use capstan_door::Fault;
use serde_json::{Map, Value, json};

/// Where the kubeadm bootstrap provider puts its configuration, and the checks to skip with each.
const CONFIGURATIONS: [(&str, &str); 3] = [
    ("/run/kubeadm/kubeadm.yaml", CHECKS_THAT_FAIL),
    ("/run/kubeadm/kubeadm-join-config.yaml", CHECKS_THAT_FAIL),
    ("/etc/kubeadm.yml", "all"),
];
const CHECKS_THAT_FAIL: &str =
    "SystemVerification,Swap,FileContent--proc-sys-net-bridge-bridge-nf-call-iptables";
/// The kubelet sees the host's disk and swap, and must not act on them.
const KUBELET_FLAGS: [(&str, &str); 3] = [
    (
        "eviction-hard",
        "nodefs.available<0%,nodefs.inodesFree<0%,imagefs.available<0%",
    ),
    ("fail-swap-on", "false"),
    ("image-gc-high-threshold", "100"),
];
const PRIVATE_CGROUP_FLAGS: [(&str, &str); 2] = [
    ("cgroup-root", "/kubelet"),
    ("runtime-cgroups", "/system.slice/containerd.service"),
];

pub fn adapt(plan: &mut Plan, private_cgroups: bool) -> Result<(), Fault> {
    let mut configured = false;
    for step in &mut plan.steps {
        let Step::Write(file) = step else { continue };
        let Some((path, checks)) = CONFIGURATIONS
            .iter()
            .find(|(path, _)| *path == file.path && !file.append)
        else {
            continue;
        };
        let adapted = adapt_file(
            &String::from_utf8_lossy(&file.content),
            checks,
            private_cgroups,
        );
        file.content = adapted
            .map_err(|problem| {
                Fault::rejected(
                    "InvalidBootstrapData",
                    format!("{path} in the bootstrap data: {problem}"),
                )
            })?
            .into();
        configured = true;
    }
    if !configured {
        plan.steps.iter_mut().for_each(skip_checks_by_flag);
    }
    Ok(())
}

fn skip_checks_by_flag(step: &mut Step) {
    let flag = format!("--ignore-preflight-errors={CHECKS_THAT_FAIL}");
    let is_final =
        |text: &str| text.contains("--ignore-preflight-errors") || text.contains(" phase ");
    match step {
        Step::Shell(line) if !is_final(line) => {
            for command in ["kubeadm init", "kubeadm join"] {
                *line = line.replacen(command, &format!("{command} {flag}"), 1);
            }
        }
        Step::Exec(words) if !is_final(&words.join(" ")) => {
            if matches!(&words[..], [program, verb, ..] if program == "kubeadm" && (verb == "init" || verb == "join"))
            {
                words.push(flag);
            }
        }
        _ => {}
    }
}

fn adapt_file(text: &str, checks: &str, private_cgroups: bool) -> Result<String, String> {
    let mut adapted = String::new();
    let mut kinds = Vec::new();
    for document in documents(text) {
        let mut value =
            capstan_bootstrap::yaml_to_json(&document).map_err(|error| error.to_string())?;
        let kind = value
            .get("kind")
            .and_then(Value::as_str)
            .unwrap_or_default()
            .to_owned();
        adapted.push_str("---\n");
        if kind == "InitConfiguration" || kind == "JoinConfiguration" {
            adapt_registration(&mut value, checks, private_cgroups)
                .ok_or("nodeRegistration does not have kubeadm's shape")?;
            adapted.push_str(&to_yaml(&value)?);
        } else {
            adapted.push_str(&document);
        }
        kinds.push(kind);
    }
    let has = |kind: &str| kinds.iter().any(|known| known == kind);
    if has("InitConfiguration") && !has("KubeProxyConfiguration") {
        // The size of the connection table belongs to the host, and cannot be set from a container.
        let proxy = json!({"apiVersion": "kubeproxy.config.k8s.io/v1alpha1", "kind": "KubeProxyConfiguration", "conntrack": {"maxPerCore": 0}});
        adapted.extend(["---\n", &to_yaml(&proxy)?]);
    }
    Ok(adapted)
}

fn documents(text: &str) -> Vec<String> {
    let lines: Vec<_> = text.lines().collect();
    let has_content = |lines: &&[&str]| {
        lines
            .iter()
            .any(|line| !line.trim().is_empty() && !line.trim().starts_with('#'))
    };
    lines
        .split(|line| line.trim_end() == "---")
        .filter(has_content)
        .map(|lines| lines.join("\n") + "\n")
        .collect()
}

fn to_yaml(value: &Value) -> Result<String, String> {
    serde_saphyr::to_string(value).map_err(|_| "cannot be written back as YAML".to_owned())
}

fn adapt_registration(
    configuration: &mut Value,
    checks: &str,
    private_cgroups: bool,
) -> Option<()> {
    let version = configuration.get("apiVersion")?.as_str()?;
    let flags_are_a_map = version.ends_with("/v1beta2") || version.ends_with("/v1beta3");
    let registration = member(
        configuration.as_object_mut()?,
        "nodeRegistration",
        json!({}),
    )
    .as_object_mut()?;
    // A node that mounts the Docker socket has two runtimes, and kubeadm would not choose.
    member(
        registration,
        "criSocket",
        json!("unix:///var/run/containerd/containerd.sock"),
    );

    let ignored = member(registration, "ignorePreflightErrors", json!([])).as_array_mut()?;
    // kubeadm refuses `all` beside any other name.
    if checks == "all" {
        ignored.clear();
    }
    for check in checks.split(',') {
        if !ignored
            .iter()
            .filter_map(Value::as_str)
            .any(|known| known.eq_ignore_ascii_case("all") || known == check)
        {
            ignored.push(check.into());
        }
    }

    let flags = member(
        registration,
        "kubeletExtraArgs",
        if flags_are_a_map {
            json!({})
        } else {
            json!([])
        },
    );
    for (name, value) in KUBELET_FLAGS
        .iter()
        .chain(PRIVATE_CGROUP_FLAGS.iter().filter(|_| private_cgroups))
    {
        match flags {
            Value::Object(flags) => _ = member(flags, name, json!(value)),
            Value::Array(flags)
                if flags
                    .iter()
                    .any(|flag| flag.get("name").is_some_and(|known| known == name)) => {}
            Value::Array(flags) => flags.push(json!({"name": name, "value": value})),
            _ => return None,
        }
    }
    Some(())
}

fn member<'a>(object: &'a mut Map<String, Value>, key: &str, default: Value) -> &'a mut Value {
    let value = object.entry(key).or_insert(Value::Null);
    if value.is_null() {
        *value = default;
    }
    value
}

#[cfg(test)]
mod tests {
    use super::*;

    fn adapted(text: &str) -> Vec<Value> {
        let text = adapt_file(text, CHECKS_THAT_FAIL, true).unwrap();
        documents(&text)
            .iter()
            .map(|document| capstan_bootstrap::yaml_to_json(document).unwrap())
            .collect()
    }

    #[test]
    fn init_gets_defaults_and_keeps_the_users_values() {
        let documents = adapted(
            "---\nkind: ClusterConfiguration\n\n---\napiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\n\
             nodeRegistration: {taints: [], ignorePreflightErrors: [all], kubeletExtraArgs: [{name: cgroup-root, value: /}]}\n",
        );
        let registration = &documents[1]["nodeRegistration"];
        let flags = registration["kubeletExtraArgs"].as_array().unwrap();
        assert_eq!(
            (
                flags.len(),
                &flags[0]["value"],
                &flags[2]["value"],
                &flags[3]["value"]
            ),
            (5, &json!("/"), &json!("false"), &json!("100"))
        );
        assert_eq!(
            (
                &registration["ignorePreflightErrors"],
                &registration["taints"]
            ),
            (&json!(["all"]), &json!([]))
        );
        assert_eq!(documents[2]["conntrack"]["maxPerCore"], 0);
    }

    #[test]
    fn an_older_join_takes_its_flags_as_a_map() {
        let documents = adapted("apiVersion: kubeadm.k8s.io/v1beta3\nkind: JoinConfiguration\n");
        assert_eq!(documents.len(), 1);
        assert_eq!(
            documents[0]["nodeRegistration"]["kubeletExtraArgs"]["cgroup-root"],
            "/kubelet"
        );
        assert_eq!(
            documents[0]["nodeRegistration"]["ignorePreflightErrors"][1],
            "Swap"
        );
    }

    #[test]
    fn without_a_known_configuration_the_command_gets_the_flag() {
        let mut plan = Plan {
            steps: vec![
                Step::Shell("kubeadm join x".into()),
                Step::Shell("kubeadm init phase certs".into()),
            ],
            skipped: Vec::new(),
        };
        adapt(&mut plan, true).unwrap();
        assert_eq!(
            plan.steps[0],
            Step::Shell(format!(
                "kubeadm join --ignore-preflight-errors={CHECKS_THAT_FAIL} x"
            ))
        );
        assert_eq!(
            plan.steps[1],
            Step::Shell("kubeadm init phase certs".into())
        );
    }
}
