//! Our cluster templates, rewritten for Cluster API v1.10.
//!
//! A template is not YAML until its variables are filled in, so this works on lines. It relies on
//! ours having each reference and each argument on one line.

use super::Provider;

const INFRASTRUCTURE: &str = "infrastructure.cluster.x-k8s.io";

/// `None` for a ClusterClass or a cluster of one, whose shapes differ too much.
pub(super) fn convert(template: &str, provider: Provider) -> Option<String> {
    if template.contains("kind: ClusterClass") || template.contains("classRef:") {
        return None;
    }
    // AWS serves its own kinds at v1beta2 only, whatever core does.
    let version = |group: &str, kind: &str| {
        let is_own = group == INFRASTRUCTURE || kind.starts_with("AWS") || kind.starts_with("ROSA");
        if is_own && provider == Provider::Aws {
            "v1beta2"
        } else {
            "v1beta1"
        }
    };
    let flat = template.replace("  machineTemplate:\n    spec:\n  ", "  machineTemplate:\n");
    let (mut lines, mut converted, mut in_arguments) =
        (flat.lines().peekable(), String::new(), false);
    while let Some(line) = lines.next() {
        let argument = line.split_once("- {name: ").filter(|_| in_arguments);
        let argument = argument.and_then(|(indent, rest)| {
            Some((indent, rest.strip_suffix('}')?.split_once(", value: ")?))
        });
        let group = line
            .strip_prefix("apiVersion: ")
            .and_then(|it| it.strip_suffix("/v1beta2"));
        let reference = line
            .split_once("{apiGroup: ")
            .and_then(|(start, rest)| Some((start, rest.split_once(", kind: ")?)));
        in_arguments = line.ends_with("xtraArgs:")
            || argument.is_some()
            || in_arguments && line.trim_start().starts_with('#');
        converted += &if let Some((indent, (name, value))) = argument {
            format!("{indent}{name}: {value}")
        } else if let Some(group) = group {
            let kind = lines
                .peek()
                .and_then(|it| it.strip_prefix("kind: "))
                .unwrap_or_default();
            format!("apiVersion: {group}/{}", version(group, kind))
        } else if let Some((start, (group, rest))) = reference {
            format!(
                "{start}{{apiVersion: {group}/{}, kind: {rest}",
                version(group, rest)
            )
        } else {
            line.into()
        };
        converted.push('\n');
    }
    Some(converted)
}
