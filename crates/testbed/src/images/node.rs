//! A real Kubernetes node: systemd, containerd, the kubelet, and the images that kubeadm wants.

use std::fs::{self, File};
use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::archive::{self, Built, Layer, Root};
use super::{
    COREDNS_TAG, Debian, ETCD_TAG, Image, KUBERNETES_VERSION, POD_IMAGE, REPOSITORY, SEARCH_PATH,
    small,
};
use crate::tools::{conda, conda_program, kubernetes};

const RECIPE: &str = include_str!("node.rs");

const PACKAGES: &[&str] = &[
    "base-files",
    "bash",
    "coreutils",
    "dash",
    "findutils",
    "grep",
    "hostname",
    "iproute2",
    "iptables",
    "libc-bin",
    "mawk",
    "mount",
    "procps",
    "runc",
    "sed",
    "systemd",
    "util-linux",
];

pub(super) fn node() -> Result<Built> {
    Ok(Built {
        tag: Image::Node.name().into(),
        layers: vec![
            system()?,
            programs()?,
            inner_images()?,
            Layer::files("node")?,
        ],
        settings: json!({
            "Entrypoint": ["/usr/local/bin/entrypoint"],
            "Env": [SEARCH_PATH, "container=docker"],
            "StopSignal": "SIGRTMIN+3",
        }),
    })
}

fn system() -> Result<Layer> {
    Layer::build("node-system", RECIPE, |root| {
        root.merge_usr()?;
        Debian::bookworm()?.unpack_with_dependencies(PACKAGES, root.path())?;
        link_iptables(root)?;
        root.link("usr/bin/awk", "mawk")?;
        fs::remove_dir(root.path().join("var/run"))?;
        root.link("var/run", "/run")?;
        root.folders(&["etc/cni/net.d", "etc/kubernetes/manifests"])?;
        disable_stock_units(&root.path().join("usr/lib/systemd"))?;
        root.link(
            "etc/systemd/system/default.target",
            "/usr/lib/systemd/system/multi-user.target",
        )?;
        for unit in ["containerd", "import-images", "kubelet"] {
            let path = format!("etc/systemd/system/multi-user.target.wants/{unit}.service");
            root.link(&path, &format!("../{unit}.service"))?;
        }
        Ok(())
    })
}

/// Several stock units would change the host from a privileged container, and none is needed.
fn disable_stock_units(systemd: &Path) -> Result<()> {
    fs::remove_dir_all(systemd.join("system-generators"))?;
    for entry in fs::read_dir(systemd.join("system"))? {
        let path = entry?.path();
        if path
            .extension()
            .is_some_and(|extension| extension == "wants")
        {
            fs::remove_dir_all(path)?;
        }
    }
    Ok(())
}

fn link_iptables(root: &Root) -> Result<()> {
    for family in ["iptables", "ip6tables"] {
        for suffix in ["", "-restore", "-save"] {
            root.link(&format!("usr/sbin/{family}{suffix}"), "xtables-nft-multi")?;
        }
    }
    Ok(())
}

fn programs() -> Result<Layer> {
    Layer::build(
        "node-programs",
        [RECIPE, KUBERNETES_VERSION].concat(),
        |root| {
            let unpacked = tempfile::tempdir_in(root.path())?;
            Debian::trixie()?.unpack(&["containerd"], unpacked.path())?;
            for name in ["containerd", "containerd-shim-runc-v2", "ctr"] {
                let path = format!("usr/bin/{name}");
                root.copy(&unpacked.path().join(&path), &path)?;
            }
            for name in ["kubeadm", "kubectl", "kubelet"] {
                root.copy(&kubernetes(name)?, &format!("usr/bin/{name}"))?;
            }
            let plugins = conda(&["cni-plugins=1.3.0"])?.join("lib/cni");
            for name in ["host-local", "loopback", "ptp"] {
                root.copy(&plugins.join(name), &format!("opt/cni/bin/{name}"))?;
            }
            Ok(())
        },
    )
}

/// The archive that a node imports into its containerd when it first boots.
fn inner_images() -> Result<Layer> {
    let busybox = small::busybox()?;
    let libraries = Layer::build("libraries", RECIPE, |root| {
        root.merge_usr()?;
        Debian::bookworm()?.unpack_with_dependencies(&["iptables"], root.path())?;
        link_iptables(root)
    })?;
    let image = |tag: String, own: Vec<Layer>, entrypoint: &[&str]| Built {
        tag,
        layers: [vec![busybox.clone()], own].concat(),
        settings: json!({"Entrypoint": entrypoint, "Env": [SEARCH_PATH]}),
    };

    let mut images = vec![
        image(POD_IMAGE.into(), vec![], &[]),
        image(
            format!("{REPOSITORY}/pause:3.10.1"),
            vec![],
            &["sleep", "2147483647"],
        ),
        image(
            format!("{REPOSITORY}/etcd:{ETCD_TAG}"),
            vec![libraries.clone(), etcd()?],
            &[],
        ),
        image(
            format!("{REPOSITORY}/coredns:{COREDNS_TAG}"),
            vec![libraries.clone(), coredns()?, Layer::files("coredns")?],
            &["/usr/local/bin/entrypoint"],
        ),
    ];
    for name in [
        "kube-apiserver",
        "kube-controller-manager",
        "kube-proxy",
        "kube-scheduler",
    ] {
        let program = Layer::build(name, KUBERNETES_VERSION, |root| {
            root.copy(&kubernetes(name)?, &format!("usr/local/bin/{name}"))
        })?;
        let tag = format!("{REPOSITORY}/{name}:{KUBERNETES_VERSION}");
        images.push(image(tag, vec![libraries.clone(), program], &[]));
    }

    let inputs = images.iter().map(|image| Ok(image.id()? + &image.tag));
    Layer::build("node-images", inputs.collect::<Result<String>>()?, |root| {
        root.folders(&["opt"])?;
        archive::write(&images, File::create(root.path().join("opt/images.tar"))?)
    })
}

/// conda-forge's etcd is too old for kubeadm.
fn etcd() -> Result<Layer> {
    Layer::build("etcd", ETCD_TAG, |root| {
        let unpacked = tempfile::tempdir_in(root.path())?;
        Debian::trixie()?.unpack(&["etcd-server"], unpacked.path())?;
        root.copy(&unpacked.path().join("usr/bin/etcd"), "usr/local/bin/etcd")
    })
}

fn coredns() -> Result<Layer> {
    Layer::build("coredns", COREDNS_TAG, |root| {
        let package = format!("coredns={}", COREDNS_TAG.trim_start_matches('v'));
        root.copy(
            &conda_program("coredns", &[&package])?,
            "usr/local/bin/coredns",
        )
    })
}
