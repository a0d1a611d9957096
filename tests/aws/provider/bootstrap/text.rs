//! What users write reaches the node as text, whatever it looks like.

use anyhow::Result;
use capstan_tests_aws::Bed;
use capstan_tests_aws::manifests::object;
use serde_json::{Value, json};

use super::reading::{Node, one_document, part};
use super::{EKS_NAME, data, of_machine, running_cluster};

/// Each would call a stub, make a file or break the YAML if it were taken for code.
const LINES: [&str; 6] = [
    "a'; note escaped; '",
    "$(note substituted) `note ticked` $HOME *",
    "\" > made; note \\",
    "key: value # comment",
    "{[- &é🦀",
    "no",
];
const CONTENT: &str = "  indented\r\n--//\nruncmd:\n  - note injected\n\n";

fn host(line: &str) -> Value {
    json!({
        "files": [{"path": line, "owner": line, "permissions": line, "content": CONTENT}],
        "users": [{"name": line, "gecos": line, "sudo": line, "sshAuthorizedKeys": [line]}],
        "ntp": {"servers": [line]},
        "mounts": [[line, line]],
        "diskSetup": {
            "partitions": [{"device": line, "layout": true}],
            "filesystems": [{"device": line, "filesystem": line, "label": line, "extraOpts": [line]}],
        },
    })
}

fn as_cloud_config(line: &str) -> Value {
    json!({
        "write_files": host(line)["files"],
        "users": [{"name": line, "gecos": line, "sudo": line, "ssh_authorized_keys": [line]}],
        "ntp": {"servers": [line]},
        "mounts": [[line, line]],
        "disk_setup": {line: {"layout": true}},
        "fs_setup": [{"device": line, "filesystem": line, "label": line, "extra_opts": [line]}],
    })
}

#[tokio::test]
async fn labels_taints_arguments_and_files_stay_text() -> Result<()> {
    let bed = Bed::new("boot-text").await?;
    let (cluster, node) = (running_cluster(&bed).await?, Node::new()?);
    for (index, line) in LINES.into_iter().enumerate() {
        let mut spec = host(line);
        spec["kubeletExtraArgs"] = json!({"node-labels": line, "register-with-taints": line});
        spec["containerRuntime"] = line.into();
        spec["dockerConfigJson"] = format!("{{\"a\": 1}}\n{line}").into();
        let config = object("EKSConfig", &format!("script-{index}"), spec);
        let data = data(&bed, &of_machine(&bed, &cluster, config).await?).await?;
        let mut read = one_document(&data)?;
        let call = [
            "bootstrap.sh",
            EKS_NAME,
            "--kubelet-extra-args",
            &format!("--node-labels={line} --register-with-taints={line}"),
            "--container-runtime",
            line,
            "--docker-config-json",
            &format!("{{\"a\": 1}}\n{line}"),
        ];
        assert_eq!(node.run_commands(&read)?, [call]);
        read.as_object_mut().unwrap().remove("runcmd");
        assert_eq!(read, as_cloud_config(line));
    }

    for (index, line) in LINES.into_iter().enumerate() {
        let mut spec = host(line);
        let kubelet = json!({"flags": [format!("--node-labels={line}")], "config": {line: [line]}});
        let containerd = json!({"config": format!("[plugins]\n{line}\n--//\n")});
        (spec["kubelet"], spec["containerd"]) = (kubelet.clone(), containerd.clone());
        spec["featureGates"] = json!({line: true});
        let word = if line.is_ascii() { "plain" } else { "é" };
        spec["preNodeadmCommands"] = json!([format!("note '{word}\n--//\n'")]);
        let config = object("NodeadmConfig", &format!("mime-{index}"), spec);
        let data = data(&bed, &of_machine(&bed, &cluster, config).await?).await?;
        assert!(data.is_ascii(), "{data}");
        let read = one_document(&part(&data, "application/node.eks.aws")?)?["spec"].take();
        assert_eq!(
            (&read["kubelet"], &read["containerd"]),
            (&kubelet, &containerd)
        );
        assert_eq!(read["featureGates"], json!({line: true}));
        assert_eq!(
            one_document(&part(&data, "text/cloud-config")?)?,
            as_cloud_config(line)
        );
        let calls = node.run("/bin/bash", &part(&data, "text/x-shellscript")?)?;
        assert_eq!(calls, [["note", &format!("{word}\n--//\n")]]);
    }

    let two_lines = json!({"kubelet": {"flags": ["--v=2\nExecStartPre=/bin/false"]}});
    let refused = of_machine(&bed, &cluster, object("NodeadmConfig", "lines", two_lines)).await?;
    bed.not_ready(&refused, "spec.kubelet.flags[0] must be one line")
        .await?;
    assert!(bed.plane.find(bed.secret("lines")).await?.is_none());
    Ok(())
}
