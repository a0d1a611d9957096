//! The load balancer, and the node that only pretends.

use std::process::Command;

use anyhow::Result;
use serde_json::json;

use super::archive::{Built, Layer};
use super::{Debian, Image, SEARCH_PATH};
use crate::tools::run;

const RECIPE: &str = include_str!("small.rs");

pub(super) fn busybox() -> Result<Layer> {
    Layer::build("busybox", RECIPE, |root| {
        root.merge_usr()?;
        root.folders(&["etc", "root", "run", "tmp", "var"])?;
        Debian::bookworm()?.unpack(&["busybox-static"], root.path())?;
        std::fs::write(
            root.path().join("etc/passwd"),
            "root:x:0:0::/root:/bin/sh\n",
        )?;
        std::fs::write(root.path().join("etc/group"), "root:x:0:\n")?;
        let applets = run(Command::new(root.path().join("bin/busybox")).arg("--list"))?;
        let mut applets = applets.lines().filter(|name| *name != "busybox");
        applets.try_for_each(|name| root.link(&format!("usr/bin/{name}"), "busybox"))
    })
}

pub(super) fn tiny_node() -> Result<Built> {
    let stand_ins = Layer::build("stand-ins", RECIPE, |root| {
        for name in ["crictl", "ctr", "kubeadm", "kubectl", "systemctl"] {
            root.link(&format!("usr/local/bin/{name}"), "record")?;
        }
        root.link("usr/bin/bash", "/usr/local/bin/bash")
    })?;
    Ok(Built {
        tag: Image::TinyNode.name().into(),
        layers: vec![busybox()?, Layer::files("tiny-node")?, stand_ins],
        settings: json!({"Entrypoint": ["/usr/local/bin/entrypoint"], "Env": [SEARCH_PATH]}),
    })
}

/// Like the stock image it has no shell, so that the provider cannot come to rely on one.
pub(super) fn haproxy() -> Result<Built> {
    let programs = Layer::build("haproxy", RECIPE, |root| {
        root.merge_usr()?;
        let packages = ["haproxy", "busybox-static"];
        Debian::bookworm()?.unpack_with_dependencies(&packages, root.path())?;
        for name in ["cp", "kill", "mkdir"] {
            root.link(&format!("usr/bin/{name}"), "busybox")?;
        }
        Ok(())
    })?;
    Ok(Built {
        tag: Image::Haproxy.name().into(),
        layers: vec![programs, Layer::files("haproxy")?],
        settings: json!({
            "Entrypoint": ["haproxy", "-W", "-db", "-f", "/usr/local/etc/haproxy/haproxy.cfg"],
            "Env": [SEARCH_PATH],
            "StopSignal": "SIGUSR1",
        }),
    })
}
