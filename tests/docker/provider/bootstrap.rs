//! Bootstrap data as it runs in a container, and as it fails.

use std::io::Write;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use capstan_testbed::plane::{MachineSpec, condition};
use capstan_testbed::wait::eventually;
use flate2::{Compression, write::GzEncoder};
use serde_json::json;

use crate::bed::{Bed, balancer, booting, control_plane, name};

const KUBEADM: &str = "## template: jinja
#cloud-config
write_files:
-   path: /run/kubeadm/kubeadm-join-config.yaml
    permissions: '0640'
    content: |
      ---
      apiVersion: kubeadm.k8s.io/v1beta4
      kind: JoinConfiguration
      nodeRegistration:
        name: '{{ ds.meta_data.local_hostname }}'
runcmd:
  - kubeadm join --config /run/kubeadm/kubeadm-join-config.yaml && echo success > /run/cluster-api/bootstrap-success.complete
users:
  - name: someone
";

/// The shapes that RKE2's and k3s's bootstrap providers use.
const RKE2: &str = r#"#cloud-config
runcmd:
  - 'echo string >> /order'
  - [sh, -c, 'printf "%s\n" "$1" >> /order', sh, '$(list) *']
write_files:
  - {path: /etc/rancher/rke2/config.yaml, encoding: base64, content: b25lCg==, permissions: 0600, owner: '12:34'}
  - {path: /etc/rancher/rke2/config.yaml, encoding: gzip+base64, append: true, permissions: 0600, content: H4sIAAAAAAACAyspz+cCAHQIF5YEAAAA}
  - {path: "/odd/$(touch x); 'a b'", content: "`id` $HOME"}
bootcmd:
  - echo boot >> /order
"#;

#[tokio::test]
async fn each_kind_of_bootstrap_data_runs() -> Result<()> {
    let bed = Bed::new("data").await?;
    let cluster = bed.cluster(json!({})).await?;
    let windows = format!("\u{feff}{}", KUBEADM.replace('\n', "\r\n"));
    let kubeadm = bed
        .begin_machine(&cluster, "kubeadm", json!({}), &booting(&windows))
        .await?;
    let rke2 = bed
        .begin_machine(&cluster, "rke2", json!({}), &booting(RKE2))
        .await?;
    let config = json!({
        "ignition": {"version": "2.3.0"},
        "storage": {"files": [{"path": "/etc/kubeadm.sh", "mode": 448, "contents": {"source": "data:,echo%20hi%0A"}}]},
        "systemd": {"units": [{"name": "kubeadm.service", "enabled": true, "contents": "[Unit]\n"}]},
    });
    let spec = MachineSpec {
        format: "ignition".into(),
        ..booting(&config.to_string())
    };
    let ignition = bed
        .begin_machine(&cluster, "ignition", json!({}), &spec)
        .await?;
    let run = async |machine, line| bed.engine.exec(name(machine), &["sh", "-c", line]).await;

    bed.ready(&kubeadm).await?;
    let written = run(&kubeadm, "cat /run/kubeadm/* /run/cluster-api/* /calls.log").await?;
    for expected in [
        &format!("name: {}", name(&kubeadm)),
        "fail-swap-on",
        "SystemVerification",
        "success\nstarted\n",
        "kubeadm join --config",
    ] {
        assert!(written.contains(expected), "{expected} in {written}");
    }
    bed.event(&kubeadm, "users").await?;

    bed.ready(&rke2).await?;
    assert_eq!(run(&rke2, "cat /order").await?, "boot\nstring\n$(list) *\n");
    assert_eq!(
        run(&rke2, "cd /etc/rancher/rke2; stat -c '%a %u:%g' *; cat *").await?,
        "600 12:34\none\ntwo\n"
    );
    assert_eq!(
        run(&rke2, "ls /odd; cat /odd/*").await?,
        "$(touch x); 'a b'\n`id` $HOME"
    );

    bed.ready(&ignition).await?;
    assert_eq!(
        run(
            &ignition,
            "/etc/kubeadm.sh; cat /etc/systemd/system/kubeadm.service"
        )
        .await?,
        "hi\n[Unit]\n"
    );
    assert!(
        run(&ignition, "cat /calls.log")
            .await?
            .ends_with("systemctl daemon-reload\nsystemctl enable --now -- kubeadm.service\n")
    );
    Ok(())
}

#[tokio::test]
async fn a_failure_shows_its_command_and_output_and_is_not_run_again() -> Result<()> {
    let bed = Bed::new("failure").await?;
    let cluster = bed.cluster(json!({})).await?;
    let data = "runcmd:\n- echo ran >> /count\n- seq 5000; echo refused abcdef.0123456789abcdef >&2; exit 7\n- touch /after\n";
    let machine = bed
        .begin_machine(&cluster, "a", json!({}), &booting(data))
        .await?;
    let slow = bed
        .begin_machine(
            &cluster,
            "b",
            json!({"bootstrapTimeout": "2s"}),
            &booting("runcmd: ['sleep 999; true']"),
        )
        .await?;

    let failed = bed.not_ready(&machine, "step 2 exited with code 7").await?;
    assert_eq!(condition(&failed, "BootstrapCompleted")["reason"], "Failed");
    let event = bed.event(&machine, "seq 5000").await?;
    assert!(event.contains("5000\nrefused [redacted]"), "{event}");
    assert!(!format!("{event}{failed}{}", bed.manager.log()).contains("0123456789abcdef"));
    bed.not_ready(&slow, "bootstrapTimeout").await?;
    let ended = ["sh", "-c", "! ps | grep 'sleep 99[9]'"];
    eventually("the step's child to end", || {
        bed.engine.exec(name(&slow), &ended)
    })
    .await?;

    // As after a move: the status and the back-off are gone, and only the container knows.
    bed.manager.kill();
    bed.plane
        .patch_status(&machine.infrastructure, json!({"conditions": null}))
        .await?;
    bed.core
        .secret(
            name(&cluster),
            &format!("{}-bootstrap", name(&machine)),
            &[("value", "runcmd: ['echo again >> /count']")],
        )
        .await?;
    bed.manager.restart().await?;
    bed.not_ready(&machine, "step 2 exited with code 7").await?;
    assert_eq!(
        bed.engine
            .exec(
                name(&machine),
                &["sh", "-c", "cat /count; test ! -e /after"]
            )
            .await?,
        "ran\n"
    );
    Ok(())
}

#[tokio::test]
async fn bad_data_is_named_until_it_is_put_right() -> Result<()> {
    let bed = Bed::new("bad-data").await?;
    let cluster = bed.cluster(json!({})).await?;
    let machine = bed
        .begin_machine(&cluster, "a", json!({}), &booting("runcmd: [\"s3cret"))
        .await?;
    let secret = format!("{}-bootstrap", name(&machine));
    bed.not_ready(&machine, "not valid YAML").await?;

    let aliases: String = (1..30)
        .map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1))
        .collect();
    let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(&vec![0; 1 << 20])?;
    let zeros = format!(
        "- {{path: /z, encoding: gz+b64, content: {}}}\n",
        BASE64_STANDARD.encode(packer.finish()?)
    )
    .repeat(17);
    for (data, words) in [
        (format!("write_files:\n{zeros}"), "expands past 16 MiB"),
        (format!("a: {}", "[".repeat(200_000)), "YAML"),
        (
            "write_files: [{path: /a, encoding: b64, content: s3cret!}]".to_owned(),
            "write_files[0].content",
        ),
        (format!("a0: &a0 s3cret\n{aliases}"), "alias"),
    ] {
        bed.core
            .secret(name(&cluster), &secret, &[("value", &data)])
            .await?;
        let refused = bed.not_ready(&machine, words).await?;
        assert!(!refused.to_string().contains("s3cret"));
    }
    bed.core
        .secret(
            name(&cluster),
            &secret,
            &[("value", "runcmd: [touch /good]")],
        )
        .await?;
    bed.ready(&machine).await?;
    bed.engine.read_file(name(&machine), "/good").await?;
    assert!(!bed.manager.log().contains("s3cret"));
    Ok(())
}

#[tokio::test]
async fn bootstrap_goes_on_while_the_manager_is_dead() -> Result<()> {
    let bed = Bed::new("outlive").await?;
    let cluster = bed.cluster(json!({})).await?;
    let data = "runcmd:\n- echo one >> /count\n- until [ -e /go ]; do sleep 0.1; done\n- echo two >> /count; touch /end\n";
    let machine = bed
        .begin_machine(&cluster, "a", json!({}), &booting(data))
        .await?;
    let exists = async |path| eventually(path, || bed.engine.read_file(name(&machine), path)).await;
    exists("/count").await?;
    bed.manager.kill();
    bed.engine.exec(name(&machine), &["touch", "/go"]).await?;
    exists("/end").await?;
    bed.manager.restart().await?;
    bed.ready(&machine).await?;
    assert_eq!(exists("/count").await?, "one\ntwo\n");
    Ok(())
}

#[tokio::test]
async fn a_runner_that_begins_late_is_not_taken_for_a_finished_one() -> Result<()> {
    // Leaves a runner's traces between the manager's look at the status and its probe.
    const SHELL: &str = r#"#!/bin/busybox sh
case "$*" in *capd.bootstrap.started*)
    mkdir -p /var/lib/capstan /run/cluster-api
    echo 'failed 1 7 0' >/var/lib/capstan/status
    echo started >/run/cluster-api/capd.bootstrap.started
esac
exec /bin/busybox sh "$@"
"#;
    let bed = Bed::new("late").await?;
    let cluster = bed.cluster(json!({})).await?;
    let (docker, balancer) = (bed.engine.docker(), balancer(&cluster));
    docker.pause_container(&balancer).await?;
    let machine = bed
        .begin_machine(&cluster, "a", json!({}), &control_plane())
        .await?;
    bed.not_ready(&machine, "does not send to").await?;
    let install = r#"echo "$0" >/bin/new && chmod +x /bin/new && mv /bin/new /bin/sh"#;
    bed.engine
        .exec(name(&machine), &["sh", "-c", install, SHELL])
        .await?;
    docker.unpause_container(&balancer).await?;
    bed.not_ready(&machine, "step 1 exited with code 7")
        .await
        .map(drop)
}
