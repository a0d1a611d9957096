//! From nothing to a bootstrapped node. Each pass goes as far as it can from what it observes.

use std::net::IpAddr;
use std::time::Duration;

use capstan_api::{duration, meta};
use capstan_bootstrap::{Format, Plan};
use capstan_contract::owner_name;
use capstan_docker_api::{AddressType, DockerMachineBackend, MachineAddress};
use capstan_reconcile::{Fault, Pass, Progress, Saved};
use jiff::Timestamp;

use super::inputs::Inputs;
use super::stages::{BOOTSTRAP_FAILED, CONTAINER_DELETED, Stage, has_failed, is_bootstrapped};
use super::{PROVIDER_ID_PREFIX, ROLES, Record, workload_node};
use crate::balancer::{self, API_SERVER_PORT, Balancer};
use crate::engine::{Blueprint, Container, Engine, Mount, State};
use crate::kinds::MachineKind;
use crate::marks;
use crate::node::runner::{self, Status};
use crate::node::{self, NodeImage, Readiness, end_of, kubeadm};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);
/// The Go provider reads it to tell whether the balancer knows of the machine.
const WEIGHT_ANNOTATION: &str = "devmachine.infrastructure.cluster.x-k8s.io/weight";
const STOPPED_POLL: Duration = Duration::from_secs(15);

pub async fn converge<K: MachineKind>(
    pass: &Pass,
    engine: &Engine,
    workloads: &capstan_workload::Pool,
    saved: &Saved<Record>,
    object: &mut K,
    inputs: &Inputs,
) -> Result<Progress, Fault> {
    let backend = object.backend().unwrap_or_default();
    let mut start = Start {
        pass,
        engine,
        saved,
        inputs,
        backend,
        object,
        stage: Stage::Container,
    };
    let outcome = start.advance(workloads).await;
    start.stage.report(pass, start.object.status(), &outcome);
    outcome
}

struct Start<'a, K> {
    pass: &'a Pass,
    engine: &'a Engine,
    saved: &'a Saved<Record>,
    inputs: &'a Inputs,
    backend: DockerMachineBackend,
    object: &'a mut K,
    /// How far this pass has come.
    stage: Stage,
}

impl<K: MachineKind> Start<'_, K> {
    async fn advance(&mut self, workloads: &capstan_workload::Pool) -> Result<Progress, Fault> {
        let container = self.container().await?;
        if !container.is_running() {
            let message = format!("{container} is not running; start it, or delete the Machine");
            return Ok(Progress::pending("NotRunning", message, STOPPED_POLL));
        }
        let addresses = container
            .addresses(self.inputs.family)
            .ok_or_else(|| container.lacks_address())?;
        self.describe(&container, &addresses);

        if !is_bootstrapped(self.object.status()) {
            let progress = self.bootstrap(&container).await?;
            if progress != Progress::Done {
                return Ok(progress);
            }
        }
        self.provisioned(&container);
        self.stage = Stage::Node;
        let node = workload_node::Wanted {
            name: &container.name,
            provider_id: self.object.provider_id(),
            addresses: &addresses,
        };
        let namespace = &self.saved.proof.mark().namespace;
        match node
            .apply(
                self.pass,
                workloads,
                namespace,
                self.inputs,
                poll(&container),
            )
            .await
        {
            Err(Fault::Halted) => Err(Fault::Halted),
            // From here on the Node's health is for core to judge. We only look in case it is new.
            _ if Stage::Node.is_past(self.object.status()) => Ok(Progress::Done),
            outcome => outcome,
        }
    }

    /// The machine's container. It is made and started only until the machine is provisioned: a
    /// later one would be a blank node under a known name.
    async fn container(&mut self) -> Result<Container, Fault> {
        let Saved { record, proof, .. } = self.saved;
        let is_new = self.object.provider_id().is_empty();
        let container = match self.engine.container(&record.container).await? {
            Some(container) => {
                marks::judge(proof, &container, &record.cluster, &ROLES).require()?;
                container
            }
            None if is_new => self.create().await?,
            None => {
                let message = format!(
                    "container {} is gone; delete the Machine to have it replaced",
                    record.container
                );
                return Err(Fault::waiting(CONTAINER_DELETED, message));
            }
        };
        match container.state {
            State::Created if is_new => {
                self.engine.start(&container).await?;
                self.engine.refresh(&container).await
            }
            State::Exited(_) if is_new => {
                let console = self.engine.console(&container, 10).await?;
                self.engine.start(&container).await?;
                let message = format!(
                    "{container} stopped while booting and was started again; the Event has its last output"
                );
                Err(Fault::transient("ContainerExited", message).with_detail(end_of(&console, 600)))
            }
            _ => Ok(container),
        }
    }

    async fn create(&mut self) -> Result<Container, Fault> {
        let (Saved { record, proof, .. }, inputs) = (self.saved, self.inputs);
        self.refuse_if_leaving()?;
        let image = self.image()?;
        // Bad data is told at once, and costs no container.
        self.timeout()?;
        self.plan().await?;
        let neighbours = self
            .engine
            .containers(&[(marks::CLUSTER, &record.cluster)])
            .await?;
        marks::refuse_namesake(&neighbours, &proof.mark().namespace)?;

        let role = if inputs.control_plane {
            marks::CONTROL_PLANE
        } else {
            marks::WORKER
        };
        let mut labels = marks::labels(&record.cluster, role, proof.mark());
        let (pool_kind, pool_label) = K::POOL;
        labels.extend(
            owner_name(self.object.meta(), &pool_kind)
                .map(|pool| (pool_label.to_owned(), pool.to_owned())),
        );
        labels.extend(
            inputs
                .failure_domain
                .clone()
                .map(|domain| (marks::FAILURE_DOMAIN.to_owned(), domain)),
        );
        let mounts = self.backend.extra_mounts.iter().map(|mount| Mount {
            host_path: mount.host_path.clone(),
            container_path: mount.container_path.clone(),
            read_only: mount.read_only,
        });
        let mut blueprint = Blueprint {
            name: record.container.clone(),
            image: image.reference,
            labels,
            family: inputs.family,
            entrypoint: None,
            environment: Vec::new(),
            mounts: mounts.collect(),
            published: Vec::new(),
            private_cgroups: image.private_cgroups,
        };
        if inputs.control_plane {
            blueprint
                .environment
                .push("KUBECONFIG=/etc/kubernetes/admin.conf".to_owned());
            blueprint.published.push(("127.0.0.1", API_SERVER_PORT));
        }
        let container = self.engine.create(blueprint).await?;
        self.pass
            .event("ContainerCreated", format!("created {container}"));
        Ok(container)
    }

    fn describe(&mut self, container: &Container, addresses: &[IpAddr]) {
        let entry = |type_, address: String| MachineAddress { type_, address };
        let both = |address: &IpAddr| {
            [AddressType::InternalIP, AddressType::ExternalIP]
                .map(|type_| entry(type_, address.to_string()))
        };
        let status = self.object.outputs().1;
        status.addresses = vec![entry(AddressType::Hostname, container.name.clone())];
        status.addresses.extend(addresses.iter().flat_map(both));
        let domain = self
            .inputs
            .failure_domain
            .as_deref()
            .or(container.label(marks::FAILURE_DOMAIN));
        domain
            .unwrap_or_default()
            .clone_into(&mut status.failure_domain);
    }

    /// As upstream, a machine is provisioned when its bootstrap begins.
    fn provisioned(&mut self, container: &Container) {
        let provider_id = self.object.outputs().0;
        if provider_id.is_empty() {
            *provider_id = format!("{PROVIDER_ID_PREFIX}{}", container.name);
        }
        if self.inputs.balanced {
            self.object.note_balanced();
            let weight = if self.inputs.leaving { "0" } else { "100" };
            meta::annotate(self.object.meta_mut(), WEIGHT_ANNOTATION, weight);
        }
        self.pass.provisioned();
    }

    async fn bootstrap(&mut self, container: &Container) -> Result<Progress, Fault> {
        let pending =
            |reason, message: String| Ok(Progress::pending(reason, message, poll(container)));
        let status = match runner::status(self.engine, container).await? {
            Some(status) => status,
            None if self.inputs.has_joined => Status::Done,
            None => {
                self.refuse_if_leaving()?;
                if !self.is_served(container).await? {
                    return pending(
                        "WaitingForLoadBalancer",
                        format!("the load balancer does not send to {container} yet"),
                    );
                }
                self.stage = Stage::Boot;
                match node::readiness(self.engine, container).await? {
                    Readiness::Booting => {
                        return pending("NotReady", format!("{container} is booting"));
                    }
                    Readiness::Ready => self.launch(container).await?,
                    // The sign may be that of our own runner, which began after we looked.
                    Readiness::Bootstrapped => {
                        match runner::status(self.engine, container).await? {
                            Some(status) => status,
                            None if has_failed(self.object.status()) => {
                                Status::Failed(runner::Failure {
                                    summary: "bootstrap failed under the Go provider".to_owned(),
                                    detail: "see that provider's log".to_owned(),
                                })
                            }
                            None => Status::Done,
                        }
                    }
                }
            }
        };
        self.stage = Stage::Bootstrap;
        self.provisioned(container);
        match status {
            Status::Done => Ok(Progress::Done),
            Status::Running => pending(
                "Bootstrapping",
                "the bootstrap data is being run".to_owned(),
            ),
            Status::Failed(failure) => {
                let message = format!(
                    "{}; it is not run again, so delete the Machine",
                    failure.summary
                );
                Err(Fault::rejected(BOOTSTRAP_FAILED, message).with_detail(failure.detail))
            }
        }
    }

    /// kubeadm reaches its own API server through the balancer.
    async fn is_served(&self, node: &Container) -> Result<bool, Fault> {
        if !self.inputs.balanced {
            return Ok(true);
        }
        let found = self
            .engine
            .container(&balancer::container_name(&self.inputs.cluster))
            .await?;
        let Some(container) = found.filter(Container::is_running) else {
            return Ok(false);
        };
        Ok(
            Balancer::read(self.engine, &container, &self.saved.proof.mark().namespace)
                .await?
                .serves(node),
        )
    }

    async fn launch(&mut self, container: &Container) -> Result<Status, Fault> {
        self.stage = Stage::Images;
        if !Stage::Images.is_past(self.object.status()) {
            for image in &self.backend.pre_load_images {
                node::preload(self.engine, container, image.trim()).await?;
            }
        }
        self.stage = Stage::Bootstrap;
        let plan = self.plan().await?;
        let skipped = plan.skipped.join(", ");
        runner::start(self.engine, container, plan, self.timeout()?).await?;
        if !skipped.is_empty() {
            self.pass.event(
                "BootstrapSectionsSkipped",
                format!(
                    "these sections of the bootstrap data are not run in a container: {skipped}"
                ),
            );
        }
        Ok(Status::Running)
    }

    async fn plan(&self) -> Result<Plan, Fault> {
        let missing = || {
            Fault::waiting(
                "WaitingForBootstrapData",
                "the bootstrap Secret does not exist",
            )
        };
        let secret = self.inputs.bootstrap.clone().ok_or_else(missing)?;
        let (hostname, private_cgroups) = (
            self.saved.record.container.clone(),
            self.image()?.private_cgroups,
        );
        let read = move || {
            let invalid = |error| {
                Fault::rejected(
                    "InvalidBootstrapData",
                    format!(
                        "correct the bootstrap data in Secret {}: {error}",
                        secret.name()
                    ),
                )
            };
            let format =
                Format::named(secret.get("format").unwrap_or_default()).map_err(invalid)?;
            let mut plan = capstan_bootstrap::parse(secret.require("value")?, format, &hostname)
                .map_err(invalid)?;
            kubeadm::adapt(&mut plan, private_cgroups).map(|()| plan)
        };
        let read = tokio::task::spawn_blocking(read).await;
        read.map_err(|error| {
            Fault::transient("InternalError", "cannot read the bootstrap data").with_detail(error)
        })?
    }

    fn image(&self) -> Result<NodeImage, Fault> {
        NodeImage::choose(&self.backend.custom_image, &self.inputs.version)
    }

    fn timeout(&self) -> Result<Duration, Fault> {
        match self.backend.bootstrap_timeout.trim() {
            "" => Ok(DEFAULT_TIMEOUT),
            text => duration::parse(text).map_err(|error| {
                Fault::rejected("InvalidTimeout", format!("bootstrapTimeout: {error}"))
            }),
        }
    }

    fn refuse_if_leaving(&self) -> Result<(), Fault> {
        match self.inputs.leaving {
            true => Err(Fault::waiting("Deleting", "the Machine is being deleted")),
            false => Ok(()),
        }
    }
}

/// Often while the node is young, and seldom once it has kept us waiting.
fn poll(container: &Container) -> Duration {
    let age = container
        .started
        .map(|started| Timestamp::now().duration_since(started).unsigned_abs());
    (age.unwrap_or_default() / 20).clamp(Duration::from_millis(400), Duration::from_secs(30))
}
