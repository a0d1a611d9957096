//! Every field of the two kinds and of their templates.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use capstan_testbed::fields::Ledger;
use capstan_tests_aws::manifests::object;
use capstan_tests_aws::{Bed, Site, merged};
use serde_json::{Value, json};

use super::reading::{Node, one_document, part};
use super::{EKS_NAME, data, of_machine, running_cluster};

const BINARY: &[u8] = b"\xff\x00binary";

/// Makes a configuration with every field that the kinds share, and returns it with its data.
async fn rich(bed: &Bed, kind: &str, own: Value) -> Result<(Value, String)> {
    let cluster = running_cluster(bed).await?;
    let stored = json!({"blob": BASE64_STANDARD.encode(BINARY), "hash": BASE64_STANDARD.encode("$6$kept\n")});
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "stored"}, "data": stored});
    bed.apply(secret).await?;
    let from = |key| json!({"secret": {"name": "stored", "key": key}});
    let host = json!({
        "files": [
            {"path": "/etc/a", "owner": "ops:ops", "permissions": "0640", "encoding": "base64",
             "append": true, "content": "YQ==\n"},
            {"path": "/etc/b", "contentFrom": from("blob")},
        ],
        "users": [
            {"name": "ops", "gecos": "Operations", "groups": "wheel, adm", "homeDir": "/srv/ops",
             "inactive": true, "shell": "/bin/zsh", "passwd": "$6$given", "primaryGroup": "staff",
             "lockPassword": false, "sudo": "ALL=(ALL) NOPASSWD:ALL", "sshAuthorizedKeys": ["ssh-ed25519 AAAA"]},
            {"name": "deploy", "passwdFrom": from("hash")},
        ],
        "ntp": {"enabled": false, "servers": ["time.example"]},
        "mounts": [["LABEL=data", "/data"]],
        "diskSetup": {
            "partitions": [{"device": "/dev/sdb", "layout": true, "overwrite": false, "tableType": "gpt"}],
            "filesystems": [{"device": "/dev/sdb", "filesystem": "xfs", "label": "data", "partition": "auto",
                             "overwrite": true, "extraOpts": ["-m", "0"]}],
        },
    });
    let config = of_machine(bed, &cluster, object(kind, "rich", merged(host, own))).await?;
    let data = data(bed, &config).await?;
    Ok((config, data))
}

fn host_fields(ledger: &mut Ledger, config: &Value, read: &Value) {
    let (files, users, disk) = (
        &read["write_files"],
        &read["users"],
        &read["disk_setup"]["/dev/sdb"],
    );
    let blob = format!("{}\n", BASE64_STANDARD.encode(BINARY));
    let same = [
        ("files[].path", "write_files[].path"),
        ("files[].owner", "write_files[].owner"),
        ("files[].permissions", "write_files[].permissions"),
        ("files[].append", "write_files[].append"),
        ("users[].name", "users[].name"),
        ("users[].gecos", "users[].gecos"),
        ("users[].groups", "users[].groups"),
        ("users[].homeDir", "users[].homedir"),
        ("users[].inactive", "users[].inactive"),
        ("users[].shell", "users[].shell"),
        ("users[].primaryGroup", "users[].primary_group"),
        ("users[].lockPassword", "users[].lock_passwd"),
        ("users[].sudo", "users[].sudo"),
        ("users[].sshAuthorizedKeys", "users[].ssh_authorized_keys"),
        ("ntp.enabled", "ntp.enabled"),
        ("ntp.servers", "ntp.servers"),
        ("mounts", "mounts"),
        ("diskSetup.partitions[].layout", "disk_setup[].layout"),
        ("diskSetup.partitions[].overwrite", "disk_setup[].overwrite"),
        (
            "diskSetup.partitions[].tableType",
            "disk_setup[].table_type",
        ),
        ("diskSetup.filesystems[].device", "fs_setup[].device"),
        (
            "diskSetup.filesystems[].filesystem",
            "fs_setup[].filesystem",
        ),
        ("diskSetup.filesystems[].label", "fs_setup[].label"),
        ("diskSetup.filesystems[].partition", "fs_setup[].partition"),
        ("diskSetup.filesystems[].overwrite", "fs_setup[].overwrite"),
        ("diskSetup.filesystems[].extraOpts", "fs_setup[].extra_opts"),
    ];
    ledger
        .of(config)
        .mapped(read, &same)
        .equals("files[].content", [&files[0]["content"]])
        .equals("files[].encoding", [&files[0]["encoding"]])
        .shown(
            "files[].contentFrom",
            files[1]["content"] == blob && files[1]["encoding"] == "base64",
        )
        .equals("users[].passwd", [&users[0]["passwd"]])
        .shown("users[].passwdFrom", users[1]["passwd"] == "$6$kept")
        .shown("diskSetup.partitions[].device", disk.is_object());
}

#[tokio::test]
async fn every_field_of_eksconfig() -> Result<()> {
    let bed = Bed::new("boot-fields").await?;
    let own = json!({
        "kubeletExtraArgs": {"max-pods": "20"},
        "containerRuntime": "containerd",
        "dnsClusterIP": "10.100.0.53",
        "dockerConfigJson": "{\"debug\": true}",
        "apiRetryAttempts": 7,
        "pauseContainer": {"accountNumber": "012345678901", "version": "3.9"},
        "useMaxPods": false,
        "serviceIPV6Cidr": "fd00::/108",
        "preBootstrapCommands": ["note before"],
        "postBootstrapCommands": ["note after"],
        "boostrapCommandOverride": "note joining",
    });
    let (config, data) = rich(&bed, "EKSConfig", own).await?;
    let read = one_document(&data)?;
    let calls = Node::new()?.run_commands(&read)?;
    let flags = calls[1][3..]
        .chunks(2)
        .map(|it| (it[0].trim_start_matches('-'), it[1].as_str()));
    let flags: Value = flags.collect();
    let mut ledger = Ledger::new(bed.provider.crds(), "EKSConfig")?;
    host_fields(&mut ledger, &config, &read);
    let same = [
        ("containerRuntime", "container-runtime"),
        ("dnsClusterIP", "dns-cluster-ip"),
        ("dockerConfigJson", "docker-config-json"),
        ("apiRetryAttempts", "aws-api-retry-attempts"),
        ("pauseContainer.accountNumber", "pause-container-account"),
        ("pauseContainer.version", "pause-container-version"),
        ("useMaxPods", "use-max-pods"),
        ("serviceIPV6Cidr", "service-ipv6-cidr"),
    ];
    assert_eq!(flags["ip-family"], "ipv6");
    ledger
        .of(&config)
        .mapped(&flags, &same)
        .shown(
            "kubeletExtraArgs",
            flags["kubelet-extra-args"] == "--max-pods=20",
        )
        .shown("preBootstrapCommands", calls[0] == ["note", "before"])
        .shown(
            "boostrapCommandOverride",
            calls[1][..3] == ["note", "joining", EKS_NAME],
        )
        .shown("postBootstrapCommands", calls[2] == ["note", "after"]);
    ledger.finish()
}

#[tokio::test]
async fn every_field_of_nodeadmconfig() -> Result<()> {
    let bed = Bed::new("nodeadm-fields").await?;
    let own = json!({
        "kubelet": {"flags": ["--v=4"], "config": {"maxPods": 20, "evictionHard": {"memory.available": "5%"}}},
        "containerd": {"config": "[plugins]\n  a = \"b\"\n", "baseRuntimeSpec": {"process": {"rlimits": []}}},
        "featureGates": {"InstanceIdNodeName": true},
        "preNodeadmCommands": ["note before"],
    });
    let (config, data) = rich(&bed, "NodeadmConfig", own).await?;
    let mut ledger = Ledger::new(bed.provider.crds(), "NodeadmConfig")?;
    host_fields(
        &mut ledger,
        &config,
        &one_document(&part(&data, "text/cloud-config")?)?,
    );
    let read = one_document(&part(&data, "application/node.eks.aws")?)?;
    let calls = Node::new()?.run("/bin/bash", &part(&data, "text/x-shellscript")?)?;
    ledger
        .of(&config)
        .mapped(
            &read["spec"],
            &["kubelet", "containerd", "featureGates"].map(|it| (it, it)),
        )
        .shown("preNodeadmCommands", calls == [["note", "before"]]);
    ledger.finish()
}

#[tokio::test]
async fn every_field_of_eksconfigtemplate() -> Result<()> {
    let crds = Site::shared().await?.provider.crds();
    Ledger::of_template(crds, "EKSConfigTemplate", "EKSConfig")?.finish()
}

#[tokio::test]
async fn every_field_of_nodeadmconfigtemplate() -> Result<()> {
    let crds = Site::shared().await?.provider.crds();
    Ledger::of_template(crds, "NodeadmConfigTemplate", "NodeadmConfig")?.finish()
}
