use anyhow::Result;
use capstan_testbed::process::Port;
use capstan_testbed::wait::eventually;

use crate::bed::{Bed, shared_provider};
use crate::command::{finish, offline};

const EVERY_PROVIDER: &str = "--leader-elect --leader-elect-lease-duration=1m \
    --leader-elect-renew-deadline 40s --leader-elect-retry-period=5s --namespace=a \
    --watch-filter=b --profiler-address=localhost:6060 --sync-period=1h30m --webhook-port=9443 \
    --webhook-cert-dir=/certs --health-addr=:9440 --diagnostics-address=:8443 \
    --insecure-diagnostics=false --tls-min-version=VersionTLS13 \
    --tls-cipher-suites=TLS_AES_128_GCM_SHA256 --kubeconfig=/k -v=2 --v 2 --vmodule=a=4 \
    --logging-format=json --log-flush-frequency=5s --logtostderr --log_dir=/l \
    --leader-election-id=shard";
const DOCKER_AND_VSPHERE: &str = "--kube-api-qps=20.5 --kube-api-burst=30 \
    --clustercache-concurrency=10 --clustercache-client-qps=5 --clustercache-client-burst=10 \
    --webhook-cert-name=a.crt --webhook-key-name=a.key --contention-profiling \
    --skip-crd-migration-phases=CleanupManagedFields";

/// Flags are read in the same way before a command as without one.
async fn accepts(binary: &str, flags: &[&str], concurrency: &str, gates: &str) -> Result<()> {
    let flags = flags.iter().flat_map(|flags| flags.split_whitespace());
    let concurrency = concurrency.split_whitespace();
    let gates: Vec<_> = gates.split_whitespace().collect();
    let args: Vec<_> = flags
        .map(String::from)
        .chain(concurrency.map(|name| format!("--{name}-concurrency=3")))
        .chain([format!("--feature-gates={}", gates.join(", "))])
        .chain(["manifests".into()])
        .collect();
    let ended = offline(binary, &Vec::from_iter(args.iter().map(String::as_str))).await?;
    assert_eq!(ended.code, 0, "{}", ended.stderr);
    Ok(())
}

#[tokio::test]
async fn docker_takes_all_of_upstreams() -> Result<()> {
    accepts(
        "capd-manager",
        &[EVERY_PROVIDER, DOCKER_AND_VSPHERE],
        "dockermachine devmachinepool dockercluster dockermachinetemplate dockermachinepool \
         devcluster devmachine devmachinetemplate",
        "MachinePool=true PriorityQueue=true ReconcilerRateLimiting=true ClusterTopology=false",
    )
    .await
}

#[tokio::test]
async fn vsphere_takes_all_of_upstreams() -> Result<()> {
    let own = "--pod-name=p --credentials-file=/c --network-provider= \
        --vm-operator-api-version=v1alpha5";
    accepts(
        "capv-manager",
        &[EVERY_PROVIDER, DOCKER_AND_VSPHERE, own],
        "vspherecluster vspheremachine vspheremachinetemplate vspherevm vsphereclusteridentity \
         vspheredeploymentzone providerserviceaccount servicediscovery virtualmachinegroup",
        "PriorityQueue=true ReconcilerRateLimiting=true MultiNetworks=false \
         NodeAntiAffinity=false NamespaceScopedZones=false NodeAutoPlacement=false",
    )
    .await
}

#[tokio::test]
async fn azure_takes_all_of_upstreams() -> Result<()> {
    let own = "--debouncing-timer=10s --reconcile-timeout=90m --service-reconcile-timeout=12s \
        --api-call-timeout=2s --reconciler-requeue=15s --enable-tracing \
        --leader-election-namespace=n --bootstrap-config-gvk= --disable-controllers-or-webhooks=";
    accepts(
        "capz-manager",
        &[EVERY_PROVIDER, own],
        "azurecluster azuremachine azuremachinepool azuremachinepoolmachine",
        "MachinePool=true ASOAPI=true AKS=true AKSResourceHealth=false EdgeZone=false \
         APIServerILB=false SkipMachinePoolModelReconciliation=false",
    )
    .await
}

#[tokio::test]
async fn aws_takes_all_of_upstreams() -> Result<()> {
    let own = "--wait-infra-period=1m --max-wait-managed-resources=30m \
        --leader-elect-namespace=n --service-endpoints= --disable-controllers=";
    accepts(
        "capa-manager",
        &[EVERY_PROVIDER, own],
        "awscluster awsmachine instance-state",
        "EKS=true AutoControllerIdentityCreator=true ExternalResourceGC=true \
         TagUnmanagedNetworkResources=true ROSA=false MachinePool=false MachinePoolMachines=false \
         EKSEnableIAM=false EKSAllowAddRoles=false EKSFargate=false \
         EventBridgeInstanceState=false BootstrapFormatIgnition=false AlternativeGCStrategy=false",
    )
    .await
}

#[tokio::test]
async fn a_bad_configuration_ends_the_start_with_the_cure() -> Result<()> {
    for (args, cure) in [
        ("--leader-elct", "--leader-elect"),
        ("--sync-period=1d", "1h30m"),
        ("--feature-gates=MachinePools=true", "from MachinePool,"),
        ("--tls-min-version=1.2", "VersionTLS12"),
        ("--skip-crd-migration-phases=Some", "CleanupManagedFields"),
        ("--namespace=a,b", "give one name"),
        ("--watch-filter=shard=a", "only the value"),
        (
            "--leader-elect --manager-namespace=a --leader-elect-lease-duration=5s",
            "must be more than --leader-elect-renew-deadline",
        ),
        ("", "--kubeconfig or KUBECONFIG"),
        ("crds --storage-version=v9", "v1beta1"),
    ] {
        let ended = offline("capd-manager", &Vec::from_iter(args.split_whitespace())).await?;
        assert_eq!(ended.code, 2, "{args}: {ended:?}");
        assert!(ended.stderr.contains(cure), "{args}: {ended:?}");
    }
    Ok(())
}

#[tokio::test]
async fn a_broken_kubeconfig_is_not_quoted() -> Result<()> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, "users:\n- name: a\n  user: {token: [hunter2}\n")?;
    let flag = format!("--kubeconfig={}", file.path().display());
    let ended = offline("capd-manager", &[&flag]).await?;
    assert_eq!(ended.code, 2, "{ended:?}");
    assert!(!ended.stderr.contains("hunter2"), "{ended:?}");
    Ok(())
}

#[tokio::test]
async fn a_port_in_use_is_named() -> Result<()> {
    let taken = std::net::TcpListener::bind("127.0.0.1:0")?;
    let flag = format!("--health-addr={}", taken.local_addr()?);
    let args = [&flag, "--webhook-port=0", "--diagnostics-address=0"];
    let ended = finish(&mut shared_provider().await?.command(&args)).await?;
    assert_eq!(ended.code, 2, "{ended:?}");
    assert!(ended.stderr.contains("--health-addr: cannot listen"));
    Ok(())
}

#[tokio::test]
async fn version_and_help_need_no_cluster() -> Result<()> {
    let version = offline("capd-manager", &["--version"]).await?;
    let expected = format!("capd-manager {}\n", env!("CARGO_PKG_VERSION"));
    assert_eq!((version.code, version.stdout), (0, expected));
    let help = offline("capd-manager", &["--help"]).await?.stdout;
    for expected in ["doctor", "--watch-filter", "ClusterTopology=false"] {
        assert!(help.contains(expected), "{help}");
    }
    Ok(())
}

#[tokio::test]
async fn what_has_no_meaning_is_said_once_and_the_manager_works() -> Result<()> {
    let bed = Bed::new("unused").await?;
    let args = [
        "--profiler-address=localhost:6060",
        "--feature-gates=MachinePool=false, PriorityQueue=true",
        "--dockermachinepool-concurrency=3",
        "--dockercluster-concurrency=7",
        "--sync-period=0",
    ];
    let replica = bed.replica_with(|manager, _| manager.args(args)).await?;
    bed.cluster("a").await?;
    let log = replica.manager.log();
    for unused in ["--profiler-address", "PriorityQueue", "pool-concurrency"] {
        let said = log.matches(&format!("{unused} has no effect")).count();
        assert_eq!(said, 1, "{log}");
    }
    assert_eq!(log.matches("has no effect").count(), 3, "{log}");
    let metrics = replica.manager.metrics().await?;
    let workers = |controller| {
        let name = "controller_runtime_max_concurrent_reconciles";
        metrics.sum(name, &[("controller", controller)])
    };
    assert_eq!(workers("dockercluster"), Some(7.0));
    assert_eq!(workers("dockermachinepool"), None);
    Ok(())
}

#[tokio::test]
async fn an_api_server_that_is_not_there_does_not_end_the_start() -> Result<()> {
    let closed = Port::free()?;
    let manager = shared_provider().await?.manager().leader_elect();
    let manager = manager.through(&format!("https://127.0.0.1:{closed}"));
    let manager = manager.start().await?;
    eventually("failed requests", || async {
        let metrics = manager.metrics().await?;
        let failed = metrics.sum("rest_client_requests_total", &[("code", "<error>")]);
        anyhow::ensure!(failed > Some(50.0), "{failed:?}");
        Ok(())
    })
    .await?;
    assert!(manager.probe("/readyz").await?.is_success());
    assert!(manager.terminate().await?.success());
    Ok(())
}
