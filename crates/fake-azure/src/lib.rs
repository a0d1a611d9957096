//! A stand-in for Azure and for Azure Service Operator (ASO), for tests and the demo.
//!
//! [`Azure`] keeps the resources, issues Entra tokens and fronts each AKS cluster's API server.
//! [`Azure::operate`] plays ASO on a management cluster. For AKS, a namespace is a subscription of
//! its own. Self-managed clusters live in a [`Subscription`], which is also served over REST.

mod arm;
mod crds;
mod entra;
mod nodes;
mod operator;
mod rest;
mod webhooks;

use std::collections::BTreeMap;
use std::fs::File;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use capstan_testbed::pki::Pki;
use capstan_testbed::plane::Plane;
use capstan_webhook::{Certificate, Limits, Server, TlsPolicy};
use kube::config::{KubeConfigOptions, Kubeconfig};
use parking_lot::{Mutex, MutexGuard};
use serde_json::Value;
use tokio::runtime::Runtime;
use tokio_util::sync::CancellationToken;

pub use arm::{Arm, Operation, Refusal, Resource};
pub use entra::{Application, Entra, Proof};
pub use rest::{ArmError, Effect, Injection, Request, Subscription, When};

/// The running stand-in. It has its own runtime, so tests can share it through a static.
#[derive(Clone)]
pub struct Azure(Arc<Running>);

struct Running {
    shared: Arc<Shared>,
    runtime: Option<Runtime>,
}

struct Shared {
    url: String,
    pki: Pki,
    crds: Vec<Value>,
    arm: Mutex<Arm>,
    entra: Mutex<Entra>,
    subscriptions: Mutex<BTreeMap<String, Subscription>>,
    /// One line of JSON for each request to Resource Manager.
    log: Mutex<File>,
}

impl Shared {
    fn subscription(&self, id: &str) -> Option<Subscription> {
        let id = id.trim().to_lowercase();
        self.subscriptions.lock().get(&id).cloned()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

impl Azure {
    /// Listens on loopback. The Nodes of all AKS clusters are kept by the plane's API server, and
    /// each cluster sees only its own.
    pub async fn start(plane: &Plane) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let shared = Arc::new(Shared {
            url: format!("https://{}", listener.local_addr()?),
            pki: plane.pki().clone(),
            crds: tokio::task::spawn_blocking(crds::load).await??,
            arm: Mutex::default(),
            entra: Mutex::default(),
            subscriptions: Mutex::default(),
            log: Mutex::new(File::create(plane.dir().join("arm.log"))?),
        });
        let mut runtime = tokio::runtime::Builder::new_multi_thread();
        let runtime = Some(runtime.worker_threads(2).enable_all().build()?);
        let azure = Self(Arc::new(Running { shared, runtime }));
        let (shared, kubeconfig) = (azure.0.shared.clone(), plane.kubeconfig());
        let serve = async move {
            let client = client(kubeconfig).await?;
            let routes = (webhooks::hooks().into_router(Limits::default()))
                .merge(entra::routes(shared.clone()))
                .merge(rest::routes(shared.clone()))
                .merge(nodes::routes(shared.clone(), client.clone()));
            let server = Server {
                name: "fake-azure",
                certificate: Certificate::watch(shared.pki.certificate(), shared.pki.key()),
                policy: TlsPolicy::default(),
                limits: Limits::default(),
            };
            capstan_testbed::wait::until("the certificate", || server.certificate.is_loaded())
                .await?;
            let listener = tokio::net::TcpListener::from_std(listener)?;
            tokio::spawn(server.serve(listener, routes, CancellationToken::new()));
            tokio::spawn(nodes::keep(shared, client));
            Ok::<_, anyhow::Error>(())
        };
        azure.runtime()?.spawn(serve).await??;
        Ok(azure)
    }

    /// Plays ASO on a management cluster, for whichever of [`Self::crds`] it has at the time.
    pub async fn operate(&self, plane: &Plane) -> Result<()> {
        self.operate_at(plane.kubeconfig()).await
    }

    /// The same, on any API server that can reach [`Self::url`].
    pub async fn operate_at(&self, kubeconfig: PathBuf) -> Result<()> {
        let shared = self.0.shared.clone();
        let start = async move {
            let client = client(kubeconfig).await?;
            webhooks::register(&shared, &client).await?;
            tokio::spawn(operator::run(shared, client));
            Ok(())
        };
        self.runtime()?.spawn(start).await?
    }

    /// ASO's CRDs, converted by this stand-in.
    pub fn crds(&self) -> Vec<Value> {
        let Shared { url, pki, crds, .. } = &*self.0.shared;
        crds::converted_at(crds.clone(), url, pki)
    }

    /// The same kinds without their schemas, which are much quicker to install.
    pub fn schemaless_crds(&self) -> Vec<Value> {
        let Shared { url, pki, .. } = &*self.0.shared;
        crds::converted_at(crds::all_schemaless(), url, pki)
    }

    /// What a manager needs in its environment to reach this stand-in and nothing else.
    pub fn environment(&self) -> [(&'static str, String); 5] {
        let Shared { url, pki, .. } = &*self.0.shared;
        [
            ("AZURE_AUTHORITY_HOST", url.clone()),
            ("AZURE_RESOURCE_MANAGER_ENDPOINT", url.clone()),
            ("IDENTITY_ENDPOINT", format!("{url}{}", entra::MANAGED_PATH)),
            ("IDENTITY_HEADER", entra::MANAGED_HEADER.into()),
            (
                "SSL_CERT_FILE",
                pki.dir().join("ca.crt").display().to_string(),
            ),
        ]
    }

    /// Of Entra ID and of Resource Manager alike.
    pub fn url(&self) -> &str {
        &self.0.shared.url
    }

    /// An empty one, with a new id.
    pub fn open_subscription(&self) -> Subscription {
        let subscription = Subscription::new(uuid::Uuid::new_v4().to_string());
        let mut all = self.0.shared.subscriptions.lock();
        all.insert(subscription.id().into(), subscription.clone());
        subscription
    }

    pub fn subscription(&self, id: &str) -> Option<Subscription> {
        self.0.shared.subscription(id)
    }

    /// For the cluster that a subscription's machines join; see [`Subscription::set_node_version`].
    pub fn kubeconfig(&self, subscription: &Subscription) -> String {
        nodes::kubeconfig(&self.0.shared, subscription.id(), false)
    }

    /// The resources of AKS clusters.
    pub fn arm(&self) -> MutexGuard<'_, Arm> {
        self.0.shared.arm.lock()
    }

    pub fn entra(&self) -> MutexGuard<'_, Entra> {
        self.0.shared.entra.lock()
    }

    fn runtime(&self) -> Result<&Runtime> {
        self.0.runtime.as_ref().context("the stand-in has stopped")
    }
}

async fn client(kubeconfig: PathBuf) -> Result<kube::Client> {
    let kubeconfig = Kubeconfig::read_from(kubeconfig)?;
    let options = KubeConfigOptions::default();
    let mut config = kube::Config::from_custom_kubeconfig(kubeconfig, &options).await?;
    config.proxy_url = None;
    Ok(config.try_into()?)
}
