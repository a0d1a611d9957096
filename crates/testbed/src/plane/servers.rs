//! The command lines of etcd, kube-apiserver and kube-controller-manager.

use std::path::Path;

use anyhow::Result;

use super::audit;
use super::state::State;
use crate::pki::Pki;
use crate::process::{Port, Process};
use crate::tools;

/// Trades memory for processor time in Go programs.
pub(super) const GOGC: (&str, &str) = ("GOGC", "200");

/// Sockets in the plane's private folder, named as etcd insists. TLS would cost ten seconds of
/// processor time at each start, since the API server connects once for each resource.
const ETCD_SOCKET: &str = "etcd:1";
const ETCD_PEER_SOCKET: &str = "etcd:2";

pub(super) fn flag(name: &str, path: impl AsRef<Path>) -> String {
    format!("--{name}={}", path.as_ref().display())
}

pub(super) fn etcd(state: &State) -> Result<Process> {
    for name in [ETCD_SOCKET, ETCD_PEER_SOCKET] {
        // A killed etcd leaves its sockets, and the next one would refuse to start.
        if !state.is_running("etcd") {
            let _ = std::fs::remove_file(state.dir.join(name));
        }
    }
    let (client, peer) = (
        format!("unix://{ETCD_SOCKET}"),
        format!("unix://{ETCD_PEER_SOCKET}"),
    );
    (state.spec("etcd", tools::etcd()?))
        .current_dir(&state.dir)
        .args(["--unsafe-no-fsync", "--logger=zap", "--log-level=warn"])
        .args(["--heartbeat-interval=50", "--election-timeout=250"])
        .arg("--experimental-watch-progress-notify-interval=5s")
        .arg(flag("data-dir", state.dir.join("etcd")))
        .arg(format!("--listen-client-urls={client}"))
        .arg(format!("--advertise-client-urls={client}"))
        .arg(format!("--listen-peer-urls={peer}"))
        .arg(format!("--initial-advertise-peer-urls={peer}"))
        .arg(format!("--initial-cluster=default={peer}"))
        .spawn()
}

pub(super) fn api_server(
    state: &State,
    pki: &Pki,
    token: &str,
    port: &Port,
    extra: &[String],
) -> Result<Process> {
    let tokens = state.write(
        "tokens.csv",
        format!("{token},admin,admin,system:masters\n"),
    )?;
    let policy = state.write("audit-policy.json", audit::policy().to_string())?;
    (state.spec("kube-apiserver", tools::kubernetes("kube-apiserver")?))
        .current_dir(&state.dir)
        .env(GOGC.0, GOGC.1)
        .args([
            "--bind-address=127.0.0.1",
            // A network namespace may have no other address, nor a default route.
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--service-cluster-ip-range=10.0.0.0/24",
            "--authorization-mode=RBAC",
            "--disable-admission-plugins=ServiceAccount",
            "--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
            "--enable-priority-and-fairness=false",
            "--profiling=false",
            "--service-account-issuer=https://kubernetes.default.svc",
            "--shutdown-watch-termination-grace-period=1s",
            "--audit-log-maxsize=4096",
        ])
        .args([
            format!("--secure-port={port}"),
            format!("--etcd-servers=unix://{ETCD_SOCKET}"),
            flag("tls-cert-file", pki.certificate()),
            flag("tls-private-key-file", pki.key()),
            flag("service-account-key-file", pki.certificate()),
            flag("service-account-signing-key-file", pki.key()),
            flag("token-auth-file", tokens),
            flag("audit-policy-file", policy),
            flag("audit-log-path", state.dir.join("audit.log")),
        ])
        .args(extra)
        .spawn()
}

pub(super) fn controller_manager(state: &State, kubeconfig: &Path) -> Result<Process> {
    let name = "kube-controller-manager";
    (state.spec(name, tools::kubernetes(name)?))
        .env(GOGC.0, GOGC.1)
        .args([
            "--controllers=garbagecollector,namespace,clusterrole-aggregation",
            "--leader-elect=false",
            "--secure-port=0",
            "--kube-api-qps=200",
            "--kube-api-burst=400",
        ])
        .arg(flag("kubeconfig", kubeconfig))
        .spawn()
}
