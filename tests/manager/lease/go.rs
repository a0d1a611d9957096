//! Beside client-go's elector, which every Go provider uses. kube-controller-manager runs it here,
//! since it takes any Lease name and namespace, and a Cluster API manager does not.

use std::time::Instant;

use anyhow::{Result, ensure};
use capstan_testbed::process::{Process, Spec};
use capstan_testbed::proxy::{Proxy, Request};
use capstan_testbed::tools;
use capstan_testbed::wait::until;

use crate::site::{BRISK, STEADY, Site, holder, leads};

/// Long enough for Go, which exits on losing its Lease, to keep it on a busy machine.
const GO_LEASE_SECONDS: u64 = 8;

fn start_go(site: &Site, url: &str) -> Result<Process> {
    let kubeconfig = site.plane.kubeconfig_for(url, site.plane.token())?;
    Spec::new(
        tools::kubernetes("kube-controller-manager")?,
        site.plane.dir().join("go-elector.log"),
    )
    .args([
        "--controllers=ttl",
        "--secure-port=0",
        "--leader-elect-renew-deadline=7s",
        "--leader-elect-retry-period=250ms",
    ])
    .arg(format!("--kubeconfig={}", kubeconfig.display()))
    .arg(format!("--leader-elect-resource-name={}", site.name))
    .arg(format!(
        "--leader-elect-resource-namespace={}",
        site.namespace
    ))
    .arg(format!("--leader-elect-lease-duration={GO_LEASE_SECONDS}s"))
    .spawn()
}

#[tokio::test]
async fn the_lease_passes_to_go_and_back_and_is_never_shared() -> Result<()> {
    let site = Site::new("go").await?;
    let ours = site.elector("ours", STEADY).await?;
    let term = leads(&ours).await?;
    // client-go sends its token only over TLS.
    let proxy = Proxy::tcp(site.plane.url(), Some(site.plane.pki()))?;
    let go = start_go(&site, proxy.url())?;
    let on_lease = |write| {
        proxy.count(|request: &Request| request.names("leases") && request.is_write() == write)
    };
    until("Go to try a few times", || on_lease(false) >= 4).await?;
    ensure!(
        term.is_held() && on_lease(true) == 0,
        "Go wrote to a Lease that we hold"
    );

    ours.release().await;
    site.plane
        .wait(site.lease(), "Go's", |lease| {
            !["", "ours"].contains(&holder(lease))
        })
        .await?;

    // Go's duration binds us, though ours is shorter.
    let ours = site.elector("ours-again", BRISK).await?;
    let (leadership, began) = (ours.leadership(), Instant::now());
    until("Go to outlast its own duration", || {
        leadership.is_held() || began.elapsed().as_secs() > GO_LEASE_SECONDS
    })
    .await?;
    go.ensure_running()?;
    ensure!(!leadership.is_held(), "we lead beside Go");

    go.kill();
    let killed = Instant::now();
    leads(&ours).await?;
    println!(
        "took Go's {GO_LEASE_SECONDS} s Lease {:?} after it died",
        killed.elapsed()
    );
    Ok(())
}
