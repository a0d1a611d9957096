//! Programs from conda-forge.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::{fingerprint, install_once, on_path, ready_made, run};

const KUBERNETES: &[&str] = &["kubernetes-server=1.34.3", "kubernetes-client=1.34.3"];
const ETCD: &[&str] = &["etcd=3.4.16"];

/// Installs packages such as `etcd=3.4.16` together, and returns the prefix that holds `bin`.
///
/// The prefix is moved after installation, which suits programs that do not embed its path.
pub fn conda(packages: &[&str]) -> Result<PathBuf> {
    let list = packages.join(", ");
    let first = list.split(['=', ',']).next().unwrap_or_default();
    let key = format!("{first}-{}", fingerprint(&list));
    let dir = install_once(&key, &format!("{list} from conda-forge"), |staging| {
        let installer = ["micromamba", "mamba", "conda"]
            .into_iter()
            .find_map(|name| ready_made(name).or_else(|| on_path(name)))
            .context(
                "none of micromamba, mamba and conda is on PATH: install one, \
                 or set CAPSTAN_TOOLS to a folder that holds the programs",
            )?;
        run(Command::new(installer)
            .args(["create", "--yes", "--quiet", "--override-channels"])
            .args(["--channel", "conda-forge", "--prefix"])
            .arg(staging.join("env"))
            .args(packages))
        .map(drop)
    })?;
    Ok(dir.join("env"))
}

/// The ready-made program `name`, else the one in `packages`, else the one on `$PATH`.
pub fn conda_program(name: &str, packages: &[&str]) -> Result<PathBuf> {
    if let Some(path) = ready_made(name) {
        return Ok(path);
    }
    let path = match conda(packages) {
        Ok(prefix) => prefix.join("bin").join(name),
        Err(error) => {
            let path = on_path(name).ok_or(error)?;
            super::say(&format!(
                "Using {}: conda-forge is not at hand",
                path.display()
            ));
            path
        }
    };
    ensure!(path.is_file(), "{packages:?} hold no program {name}");
    Ok(path)
}

/// One of `kube-apiserver`, `kube-controller-manager`, `kube-scheduler`, `kubelet`, `kubeadm`,
/// `kube-proxy` and `kubectl`.
pub fn kubernetes(name: &str) -> Result<PathBuf> {
    conda_program(name, KUBERNETES)
}

/// An etcd that suits a bare API server. It is too old for kubeadm.
pub fn etcd() -> Result<PathBuf> {
    conda_program("etcd", ETCD)
}
