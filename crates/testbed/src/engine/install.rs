//! Docker Engine and what it runs, unpacked into the cache.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use anyhow::Result;

use crate::images::Debian;
use crate::tools::{checkout, fingerprint, install_once};

/// Debian 12's Docker asks for every capability under `--privileged`, even those it lacks.
const FROM_TRIXIE: &[&str] = &["containerd", "docker-cli", "docker.io"];
/// Debian 13's builds of these need a newer glibc than Debian 12 has.
const FROM_BOOKWORM: &[&str] = &[
    "busybox-static",
    "iptables",
    "libmnl0",
    "libnetfilter-conntrack3",
    "libnfnetlink0",
    "libnftnl11",
    "libxtables12",
    "runc",
    "tini",
];

/// Returns the folders that hold the programs, in the order to search them.
pub(super) fn programs() -> Result<Vec<PathBuf>> {
    let root = root()?;
    Ok(["wrappers", "usr/bin", "usr/sbin", "bin"]
        .map(|name| root.join(name))
        .into())
}

pub(super) fn root() -> Result<PathBuf> {
    let wrapper = checkout().join("hack/images/engine/iptables");
    let inputs = format!(
        "{FROM_TRIXIE:?} {FROM_BOOKWORM:?} {}",
        fs::read_to_string(&wrapper)?
    );
    let key = format!("docker-{}", fingerprint(inputs));
    install_once(&key, "Docker Engine from Debian's packages", |root| {
        Debian::trixie()?.unpack(FROM_TRIXIE, root)?;
        Debian::bookworm()?.unpack(FROM_BOOKWORM, root)?;
        fs::create_dir(root.join("wrappers"))?;
        fs::copy(&wrapper, root.join("wrappers/iptables"))?;
        Ok(symlink("iptables", root.join("wrappers/ip6tables"))?)
    })
}
