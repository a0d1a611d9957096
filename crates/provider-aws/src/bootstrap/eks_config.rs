//! A cloud-config that runs the AMI's bootstrap.sh.

use capstan_api::admission::Refusal;
use capstan_aws_api::bootstrap::{EksConfig, EksConfigSpec};

use super::cloud_config::{Host, Sections, Yaml};
use super::text::{quoted, quoted_word, scalar, word};
use super::{Bootstrap, Target};

const SCRIPT: &str = "/etc/eks/bootstrap.sh";

impl Bootstrap for EksConfig {
    const NEEDS_ENDPOINT: bool = false;

    fn refusals(&self) -> Vec<Refusal> {
        self.spec.refusals("spec")
    }

    fn host(&self) -> Host<'_> {
        let spec = &self.spec;
        Host {
            files: &spec.files,
            ntp: spec.ntp.as_ref(),
            users: &spec.users,
            disk_setup: spec.disk_setup.as_ref(),
            mounts: &spec.mounts,
        }
    }

    fn render(&self, target: &Target, host: &Sections) -> String {
        let spec = &self.spec;
        let before = spec.pre_bootstrap_commands.iter().map(|it| quoted(it));
        let after = spec.post_bootstrap_commands.iter().map(|it| quoted(it));
        let mut commands = Yaml::default();
        for command in before.chain([scalar(&join(spec, target))]).chain(after) {
            commands.line(2, &format!("- {command}"));
        }
        let Sections { files, others } = host;
        format!("#cloud-config{files}\nruncmd:{}{others}\n", commands.0)
    }

    fn published(&self) -> &str {
        &self.status.data_secret_name
    }

    fn observed(&self) -> i64 {
        self.status.observed_generation
    }

    fn publish(&mut self, secret: String) {
        self.status.data_secret_name = secret;
        self.status.observed_generation = self.metadata.generation.unwrap_or_default();
    }
}

/// The command line. Only the override is shell code; all else is an argument.
fn join(spec: &EksConfigSpec, target: &Target) -> String {
    let program = Some(spec.bootstrap_command_override.trim()).filter(|it| !it.is_empty());
    let mut line = format!("{} {}", program.unwrap_or(SCRIPT), word(&target.name));
    if !spec.kubelet_extra_args.is_empty() {
        let flag = |(name, value): (&String, &String)| {
            format!("--{}={}", name.trim().trim_start_matches('-'), value.trim())
        };
        let flags: Vec<_> = spec.kubelet_extra_args.iter().map(flag).collect();
        line += &format!(" --kubelet-extra-args {}", quoted_word(&flags.join(" ")));
    }
    let ipv6 = spec
        .service_ipv6_cidr
        .as_ref()
        .or(target.ipv6_cidr.as_ref());
    let ipv6 = ipv6.map_or("", String::as_str);
    let pause = spec.pause_container.clone().unwrap_or_default();
    let max_pods = spec.use_max_pods.map(|it| it.to_string());
    let attempts = spec.api_retry_attempts.map(|it| it.to_string());
    let options: [(&str, &str); 9] = [
        ("container-runtime", &spec.container_runtime),
        ("ip-family", if ipv6.is_empty() { "" } else { "ipv6" }),
        ("service-ipv6-cidr", ipv6),
        ("use-max-pods", &max_pods.unwrap_or_default()),
        ("aws-api-retry-attempts", &attempts.unwrap_or_default()),
        ("pause-container-account", &pause.account_number),
        ("pause-container-version", &pause.version),
        ("dns-cluster-ip", &spec.dns_cluster_ip),
        ("docker-config-json", &spec.docker_config_json),
    ];
    for (name, value) in options.map(|(name, value)| (name, value.trim())) {
        if !value.is_empty() {
            line += &format!(" --{name} {}", word(value));
        }
    }
    line
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn plain_settings_keep_the_bytes_that_launch_templates_hold() {
        let config: EksConfig = serde_json::from_value(json!({"spec": {
            "kubeletExtraArgs": {"node-labels": "tier=web", "max-pods": "20"},
            "useMaxPods": false,
            "preBootstrapCommands": ["date"],
            "files": [{"path": "/etc/motd", "permissions": "0644", "content": "hi\n"}],
            "mounts": [["data", "/data", "xfs", "defaults", "0"]],
        }}))
        .unwrap();
        let target = Target {
            name: "team_web".into(),
            ..Target::default()
        };
        let host = config.host().sections(&|_| Ok(Vec::new())).unwrap();
        let lines = [
            "#cloud-config",
            "write_files:",
            "  - path: /etc/motd",
            "    permissions: '0644'",
            "    content: |",
            "      hi",
            "      ",
            "runcmd:",
            "  - \"date\"",
            "  - /etc/eks/bootstrap.sh team_web \
             --kubelet-extra-args '--max-pods=20 --node-labels=tier=web' --use-max-pods false",
            "mounts:",
            "  -",
            "    - data",
            "    - /data",
            "    - xfs",
            "    - defaults",
            "    - 0\n",
        ];
        assert_eq!(config.render(&target, &host), lines.join("\n"));
    }
}
