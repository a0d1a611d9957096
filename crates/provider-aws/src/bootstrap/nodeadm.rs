//! A MIME document for nodeadm and cloud-init.

use capstan_api::admission::Refusal;
use capstan_aws_api::bootstrap::{Document, NodeadmConfig, NodeadmConfigSpec};
use serde_json::json;

use super::cloud_config::{Host, Sections, Yaml};
use super::mime::{self, Part};
use super::text::{flow, lines, quoted, scalar};
use super::{Bootstrap, Target};

impl Bootstrap for NodeadmConfig {
    const NEEDS_ENDPOINT: bool = true;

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
        let (commands, mut parts) = (&self.spec.pre_nodeadm_commands, Vec::new());
        if !commands.is_empty() {
            let strict = ["errexit", "pipefail", "nounset"].map(|it| format!("set -o {it}\n"));
            let script = format!("#!/bin/bash\n{}{}", strict.concat(), commands.join("\n"));
            parts.push(Part::script(script.replace("\r\n", "\n")));
            parts.push(Part::default());
        }
        parts.push(Part::node_config(node_config(&self.spec, target)));
        let Sections { files, others } = host;
        if !files.is_empty() || !others.is_empty() {
            parts.push(Part::cloud_config(format!("#cloud-config{files}{others}")));
        }
        mime::document(&parts)
    }

    fn published(&self) -> &str {
        &self.status.data_secret_name
    }

    fn observed(&self) -> i64 {
        self.status.observed_generation
    }

    fn publish(&mut self, secret: String) {
        self.status.data_secret_name = secret;
        self.status.initialization.data_secret_created = Some(true);
        self.status.observed_generation = self.metadata.generation.unwrap_or_default();
    }
}

fn node_config(spec: &NodeadmConfigSpec, target: &Target) -> String {
    let mut yaml = Yaml("---".into());
    yaml.text(0, "apiVersion", "node.eks.aws/v1alpha1");
    yaml.text(0, "kind", "NodeConfig");
    yaml.line(0, "spec:");
    yaml.line(2, "cluster:");
    yaml.text(4, "name", &target.name);
    yaml.text(4, "apiServerEndpoint", &target.endpoint.url);
    yaml.text(4, "certificateAuthority", &target.endpoint.authority);
    yaml.text(4, "cidr", &target.endpoint.service_cidr);
    if !spec.feature_gates.is_empty() {
        yaml.line(2, "featureGates:");
    }
    for (gate, enabled) in &spec.feature_gates {
        yaml.flag(4, &scalar(gate), Some(*enabled));
    }
    if let Some(kubelet) = spec
        .kubelet
        .as_ref()
        .filter(|it| **it != Default::default())
    {
        yaml.line(2, "kubelet:");
        document(&mut yaml, "config", kubelet.config.as_ref());
        if !kubelet.flags.is_empty() {
            yaml.line(4, "flags:");
        }
        for flag in &kubelet.flags {
            yaml.line(7, &format!("- {}", quoted(flag.trim())));
        }
    }
    if let Some(containerd) = spec
        .containerd
        .as_ref()
        .filter(|it| **it != Default::default())
    {
        yaml.line(2, "containerd:");
        if !containerd.config.is_empty() {
            yaml.line(4, &format!("config: {}", lines(&containerd.config, 6)));
        }
        document(
            &mut yaml,
            "baseRuntimeSpec",
            containerd.base_runtime_spec.as_ref(),
        );
    }
    yaml.0 + "\n"
}

fn document(yaml: &mut Yaml, key: &str, document: Option<&Document>) {
    if let Some(document) = document {
        yaml.line(4, &format!("{key}: {}", flow(&json!(document))));
    }
}
