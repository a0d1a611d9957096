//! Each cloud's provider, from its pod and under its shipped role, with our own templates.

use std::time::Duration;

use anyhow::{Result, ensure};
use capstan_dev::release::{Contract, Provider};
use capstan_fake_aws::FakeAws;
use capstan_fake_azure::{Application, Azure, Proof};
use capstan_fake_ocm::FakeOcm;
use capstan_testbed::plane::{CoreVersion, Plane, Ref};
use capstan_testbed::vcsim::{TEMPLATE, Vcsim};
use serde_json::{Value, json};

use crate::management::{Management, NAMESPACE, scenario};
use crate::relay::Relay;

const TENANT: &str = "00000000-0000-4000-8000-000000000001";
const CLIENT: &str = "00000000-0000-4000-8000-000000000002";

/// Values for every variable of every template. A scenario overrides those of its simulator.
pub const VARIABLES: &[(&str, &str)] = &[
    ("ACCOUNT_ROLES_PREFIX", "acct"),
    ("ASO_CREDENTIAL_SECRET_NAME", "aso"),
    ("AWS_REGION", capstan_fake_aws::REGION),
    ("AZURE_CLIENT_ID_USER_ASSIGNED_IDENTITY", CLIENT),
    ("AZURE_LOCATION", "westeurope"),
    (
        "AZURE_SUBSCRIPTION_ID",
        "00000000-0000-4000-8000-000000000003",
    ),
    ("AZURE_TENANT_ID", TENANT),
    ("CI_RG", "shared"),
    ("CLUSTER_IDENTITY_NAME", "identity"),
    ("CONTROL_PLANE_ENDPOINT_IP", "127.0.0.1"),
    ("NAMESERVER", "192.0.2.53"),
    ("NODE_IPAM_POOL_API_GROUP", "ipam.example.com"),
    ("NODE_IPAM_POOL_KIND", "Pool"),
    ("NODE_IPAM_POOL_NAME", "nodes"),
    ("OPENSHIFT_VERSION", "4.17.1"),
    ("OPERATOR_ROLES_PREFIX", "oper"),
    ("VSPHERE_DATACENTER", "DC0"),
    ("VSPHERE_DATASTORE", "LocalDS_0"),
    ("VSPHERE_FOLDER", "vm"),
    ("VSPHERE_NETWORK", "VM Network"),
    ("VSPHERE_RESOURCE_POOL", "DC0_C0/Resources"),
    ("VSPHERE_SERVER", "127.0.0.1:1"),
    ("VSPHERE_SSH_AUTHORIZED_KEY", "ssh-ed25519 AAAA made-up"),
    ("VSPHERE_TEMPLATE", TEMPLATE),
    (
        "VSPHERE_TLS_THUMBPRINT",
        "AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB:AB",
    ),
];

fn secret(namespace: &str, name: &str, data: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"namespace": namespace, "name": name}, "stringData": data})
}

/// Simulated servers do not boot, so a cluster gets as far as its first control plane machine.
async fn first_server(management: &Management, name: &str, objects: &[Value]) -> Result<()> {
    management
        .steps
        .step(&format!("Creating the cluster {name}"));
    management.apply(objects).await?;
    management.servers(name, 1).await.map(drop)
}

pub async fn vsphere(management: &Management, sim: &Vcsim, flavour: &str) -> Result<()> {
    let own = [
        ("VSPHERE_SERVER", sim.server()),
        ("VSPHERE_TLS_THUMBPRINT", sim.sha1_thumbprint()),
    ];
    let name = format!("vsphere{flavour}");
    let objects = management
        .generate(
            Provider::Vsphere,
            &name,
            flavour,
            &[VARIABLES, &own].concat(),
        )
        .await?;
    first_server(management, &name, &objects).await?;
    ensure!(matches!(sim.vms().await?.as_slice(), [vm] if vm.powered_on));
    management.delete_cluster(&name).await?;
    ensure!(sim.vms().await?.is_empty(), "a VM is left");
    Ok(())
}

async fn aws(
    management: &Management,
    account: &capstan_fake_aws::Account,
    flavour: &str,
) -> Result<()> {
    let (name, before) = (format!("aws{flavour}"), account.inventory().await?);
    let objects = management
        .generate(Provider::Aws, &name, flavour, VARIABLES)
        .await?;
    first_server(management, &name, &objects).await?;
    ensure!(account.sent("RunInstances").len() > account.sent("TerminateInstances").len());
    management.delete_cluster(&name).await?;
    let after = account.inventory().await?;
    ensure!(after == before, "{after:?} is left");
    Ok(())
}

async fn rosa(
    management: &Management,
    ocm: &capstan_fake_ocm::Account,
    account: &capstan_testbed::moto::Account,
) -> Result<()> {
    management.steps.step("Creating a ROSA cluster");
    let objects = management
        .generate(Provider::Aws, "rosa", "rosa", VARIABLES)
        .await?;
    management
        .apply(&[secret(
            "capa-system",
            "rosa-creds-secret",
            json!(ocm.secret()),
        )])
        .await?;
    management.apply(&objects).await?;
    let control_plane = Ref::new(
        "controlplane.cluster.x-k8s.io/v1beta2",
        "ROSAControlPlane",
        NAMESPACE,
        "rosa-control-plane",
    );
    management
        .api
        .wait_condition(control_plane, "Ready", "True")
        .await?;
    ensure!(ocm.cluster("rosa").is_some_and(|it| it["state"] == "ready"));
    management.delete_cluster("rosa").await?;
    for object in objects
        .iter()
        .filter(|it| it["kind"] == "ROSANetwork" || it["kind"] == "ROSARoleConfig")
    {
        management.api.delete(object).await?;
        management.api.wait_gone(object).await?;
    }
    let left = [ocm.inventory(), account.inventory().await?].concat();
    ensure!(left.is_empty(), "{left:?} is left");
    Ok(())
}

async fn azure(management: &Management, fake: &Azure, flavour: &str) -> Result<()> {
    let (name, subscription) = (format!("azure{flavour}"), fake.open_subscription());
    subscription.grant(CLIENT);
    let location = json!({"location": "westeurope"});
    let identity = subscription.resource_id(
        "shared",
        "Microsoft.ManagedIdentity/userAssignedIdentities",
        "cloud-provider-user-identity",
    );
    for id in [subscription.group_id("shared"), identity] {
        subscription
            .put(&id, location.clone())
            .map_err(|error| anyhow::anyhow!("{error:?}"))?;
    }
    let before = subscription.inventory();
    let own = [
        ("AZURE_SUBSCRIPTION_ID", subscription.id()),
        ("CLUSTER_IDENTITY_TYPE", "ServicePrincipal"),
        ("CLUSTER_IDENTITY_NAME", &name),
    ];
    let mut objects = management
        .generate(Provider::Azure, &name, flavour, &[VARIABLES, &own].concat())
        .await?;
    for identity in objects
        .iter_mut()
        .filter(|it| it["kind"] == "AzureClusterIdentity")
    {
        identity["spec"]["clientSecret"] = json!({"namespace": NAMESPACE, "name": "client"});
    }
    objects.insert(
        0,
        secret(NAMESPACE, "client", json!({"clientSecret": "made-up"})),
    );
    first_server(management, &name, &objects).await?;
    ensure!(subscription.all("Microsoft.Compute/virtualMachines").len() == 1);
    management.delete_cluster(&name).await?;
    ensure!(
        subscription.inventory() == before,
        "{:?} is left",
        subscription.inventory()
    );
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "run by `make e2e`"]
async fn each_cloud_creates_and_deletes_a_cluster() -> Result<()> {
    scenario(CoreVersion::V1_14, async |management| {
        // The stand-in for Azure keeps its Nodes in a plane of its own.
        let (sim, fake_aws, plane) =
            tokio::try_join!(Vcsim::start(), FakeAws::start(), Plane::builder().start())?;
        let (account, fake_azure) = (fake_aws.account().await?, Azure::start(&plane).await?);
        let application = Application {
            tenant: TENANT.into(),
            proof: Proof::Secret("made-up".into()),
            lifetime: Duration::from_secs(3600),
        };
        fake_azure.entra().register(CLIENT, application);
        let relay = Relay::start(
            management,
            &[sim.server(), fake_aws.url(), fake_azure.url()],
        )
        .await?;
        let (new, old) = (Contract::V1Beta2.version()?, Contract::V1Beta1.version()?);
        relay.join(management, Provider::Vsphere, &new, &[], &[])?;
        relay.join(
            management,
            Provider::Aws,
            &old,
            &account.env(),
            &["--wait-infra-period=1s"],
        )?;
        relay.join(
            management,
            Provider::Azure,
            &old,
            &fake_azure.environment(),
            &[],
        )?;
        management
            .init(&[Provider::Aws, Provider::Azure, Provider::Vsphere])
            .await?;
        relay.join_node(management).await?;
        management
            .api
            .apply_crds(&fake_azure.schemaless_crds())
            .await?;
        fake_azure.operate_at(management.kind.kubeconfig()).await?;
        for flavour in ["", "topology"] {
            tokio::try_join!(
                vsphere(management, &sim, flavour),
                aws(management, &account, flavour),
                azure(management, &fake_azure, flavour)
            )?;
        }
        were_never_forbidden(
            management,
            &[Provider::Aws, Provider::Azure, Provider::Vsphere],
        )
        .await
    })
    .await
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "run by `make e2e`"]
async fn rosa_creates_and_deletes_a_cluster() -> Result<()> {
    scenario(CoreVersion::V1_14, async |management| {
        let (moto, ocm) = (
            capstan_testbed::moto::Moto::start().await?,
            FakeOcm::start()?,
        );
        let (account, relay) = (
            moto.account().await?,
            Relay::start(management, &[moto.url(), ocm.url()]).await?,
        );
        relay.join(
            management,
            Provider::Aws,
            &Contract::V1Beta1.version()?,
            &account.env(),
            &["--wait-infra-period=1s"],
        )?;
        management.init(&[Provider::Aws]).await?;
        rosa(management, &ocm.account("e2e"), &account).await?;
        were_never_forbidden(management, &[Provider::Aws]).await
    })
    .await
}

pub async fn were_never_forbidden(management: &Management, providers: &[Provider]) -> Result<()> {
    for provider in providers {
        let log = management.log(*provider).await?;
        let refusal = log
            .lines()
            .find(|line| line.to_lowercase().contains("forbidden"));
        ensure!(refusal.is_none(), "{refusal:?}");
    }
    management.pods_are_steady().await
}
