//! A cluster is its load balancer, kept in step with the control plane's containers.

use std::marker::PhantomData;
use std::time::Duration;

use capstan_api::{Watched, meta};
use capstan_contract::names::POOL_NAME_LABEL;
use capstan_contract::{Machine, owner_name};
use capstan_docker_api::{DevMachine, DockerMachine, LoadBalancer, MachineAddress};
use capstan_reconcile::{
    Access, Condition, Declaration, Fault, Infrastructure, Ownership, Pass, Progress, Proof,
    Reader, Role, Saved, Truth, Unsupported, Why, Writer,
};
use k8s_openapi::api::core::v1::ConfigMap;
use serde::{Deserialize, Serialize};

use super::machine::{self, Machines};
use crate::balancer::{self, API_SERVER_PORT, Balancer, Server, Servers, Values};
use crate::engine::{Container, Engine, IpFamily, State};
use crate::kinds::{ClusterKind, MachineKind, refuse_in_memory};
use crate::marks;
use crate::node::end_of;

const FINALIZER: &str = "dockercluster.infrastructure.cluster.x-k8s.io";
const AVAILABLE: &str = "LoadBalancerAvailable";
/// No Kubernetes object changes when somebody starts a container.
const ENGINE_POLL: Duration = Duration::from_secs(15);

#[derive(Default)]
pub struct Clusters<K>(PhantomData<K>);

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    /// Empty if nothing can have been made.
    cluster: String,
    /// Whether the endpoint's host was left to us, and so has to stay the balancer's address.
    chose_host: bool,
}

#[derive(Serialize)]
pub struct Inputs {
    cluster: String,
    leaving: bool,
    family: IpFamily,
    template: Template,
    members: Vec<Member>,
}

#[derive(Serialize)]
enum Template {
    Default,
    Custom(String),
    NoConfigMap(String),
    NoValue(String),
}

/// A machine that is, or may be, of the control plane.
#[derive(Serialize)]
struct Member {
    container: String,
    proof: Proof,
    leaving: bool,
    /// The engine is asked for the address; this only brings a pass when it changes.
    reported: Vec<MachineAddress>,
}

impl<K: ClusterKind> Infrastructure for Clusters<K> {
    type Object = K;
    type Inputs = Inputs;
    type Cloud = Engine;
    type Record = Record;

    fn declare(&self) -> Declaration {
        Declaration::new::<K>(Role::Cluster)
            .finalizer(FINALIZER)
            .progress_condition(AVAILABLE, Some(AVAILABLE))
            .uses::<Machine>()
            .uses::<DockerMachine>()
            .uses::<DevMachine>()
            .fetches::<ConfigMap>()
    }

    fn unsupported(&self, object: &K) -> Vec<Unsupported> {
        refuse_in_memory(object.backend().is_none(), "spec")
    }

    async fn inputs(&self, reader: &Reader, object: &K) -> Result<Inputs, Fault> {
        let cluster = reader.cluster()?;
        let name = meta::name(&cluster.metadata);
        let mut members = members::<DockerMachine>(reader, name)?;
        members.extend(self::members::<DevMachine>(reader, name)?);
        Ok(Inputs {
            cluster: name.to_owned(),
            leaving: meta::is_deleting(&cluster.metadata),
            family: IpFamily::of(&cluster.network.pod_cidrs, &cluster.network.service_cidrs)?,
            template: Template::read(reader, &object.backend().unwrap_or_default().load_balancer)
                .await?,
            members,
        })
    }

    fn record(
        &self,
        object: &K,
        inputs: &Inputs,
        previous: Option<&Record>,
    ) -> Result<Record, Fault> {
        // The owner can be edited, and the balancer keeps its name.
        let made = previous.filter(|record| !Self::is_empty(record));
        Ok(Record {
            cluster: made
                .map_or(&inputs.cluster, |record| &record.cluster)
                .clone(),
            chose_host: object.endpoint().host.is_empty()
                || previous.is_some_and(|record| record.chose_host),
        })
    }

    async fn recover(&self, _: &Reader, object: &K) -> Result<Record, Fault> {
        match cluster_name(object) {
            None if object.backend().is_some() && !object.endpoint().host.is_empty() => {
                Err(machine::unknown_cluster())
            }
            name => Ok(Record {
                cluster: name.unwrap_or_default().to_owned(),
                chose_host: false,
            }),
        }
    }

    async fn credentials(&self, _: &Access<'_>, _: &Record) -> Result<(), Fault> {
        Ok(())
    }

    fn is_empty(record: &Record) -> bool {
        record.cluster.is_empty()
    }

    fn claims(object: &K) -> Vec<String> {
        cluster_name(object)
            .map(balancer::container_name)
            .into_iter()
            .collect()
    }

    async fn converge(
        &self,
        pass: &Pass,
        engine: &Engine,
        saved: &Saved<Record>,
        object: &mut K,
        inputs: &Inputs,
    ) -> Result<Progress, Fault> {
        if saved.record.cluster != inputs.cluster {
            let message = format!(
                "the load balancer was made for Cluster {}, and cannot serve {}; restore the owner reference, or delete this object",
                saved.record.cluster, inputs.cluster
            );
            return Err(Fault::rejected("ClusterChanged", message));
        }
        let backend = object.backend().unwrap_or_default();
        let namespace = &saved.proof.mark().namespace;
        let (endpoint, status) = object.outputs();
        status.failure_domains = backend.failure_domains;
        let port = *endpoint.port.get_or_insert(API_SERVER_PORT.into());
        let port = u16::try_from(port).ok().filter(|port| *port > 0);
        let port = port.ok_or_else(|| {
            Fault::rejected(
                "InvalidEndpoint",
                "spec.controlPlaneEndpoint.port must be from 1 to 65535",
            )
        })?;

        let _turn = balancer::turn(&inputs.cluster).await;
        let containers = engine
            .containers(&[(marks::CLUSTER, &inputs.cluster)])
            .await?;
        let values = Values {
            port,
            ipv6: inputs.family == IpFamily::V6,
            servers: servers(pass, inputs, namespace, &containers),
        };
        let container = match engine
            .container(&balancer::container_name(&inputs.cluster))
            .await?
        {
            Some(container) => {
                ownership(engine, &saved.proof, &container, &inputs.cluster)
                    .await?
                    .require()?;
                container
            }
            None if inputs.leaving => {
                return Err(Fault::waiting(
                    "Deleting",
                    "the load balancer is gone, and the Cluster is being deleted",
                ));
            }
            None => {
                marks::refuse_namesake(&containers, namespace)?;
                let image = balancer::image(
                    &backend.load_balancer.image_repository,
                    &backend.load_balancer.image_tag,
                );
                let labels = marks::labels(&inputs.cluster, marks::BALANCER, saved.proof.mark());
                let container = engine
                    .create(balancer::blueprint(
                        &inputs.cluster,
                        image,
                        labels,
                        inputs.family,
                        port,
                    ))
                    .await?;
                pass.event("ContainerCreated", format!("created {container}"));
                container
            }
        };
        let container = run(engine, container, namespace, &values).await?;
        let address = container
            .address(inputs.family)
            .ok_or_else(|| container.lacks_address())?
            .to_string();
        if endpoint.host.is_empty() {
            endpoint.host.clone_from(&address);
        }
        Balancer::read(engine, &container, namespace)
            .await?
            .configure(inputs.template.text(), values)
            .await?;

        if saved.record.chose_host && endpoint.host != address {
            let message = format!(
                "the cluster is reached at {0}, but Docker has given {container} the address {address}; free {0} and restart the container",
                endpoint.host
            );
            return Ok(Progress::pending("AddressChanged", message, ENGINE_POLL));
        }
        pass.condition(Condition::new(AVAILABLE, Truth::True, "Available"));
        Ok(Progress::Done)
    }

    async fn destroy(
        &self,
        _: &Writer,
        engine: &Engine,
        saved: &Saved<Record>,
    ) -> Result<Progress, Fault> {
        let cluster = &saved.record.cluster;
        let _turn = balancer::turn(cluster).await;
        if let Some(container) = engine.container(&balancer::container_name(cluster)).await?
            && ownership(engine, &saved.proof, &container, cluster)
                .await?
                .may_destroy()?
        {
            engine.remove(&container).await?;
        }
        Ok(Progress::Done)
    }
}

fn cluster_name(object: &impl ClusterKind) -> Option<&str> {
    object.backend()?;
    capstan_contract::cluster_name(object.meta())
}

impl Template {
    /// A missing template is no reason to stop here: the servers must still be kept in step.
    async fn read(reader: &Reader, balancer: &LoadBalancer) -> Result<Self, Fault> {
        let reference = balancer.custom_haproxy_config_template_ref.as_ref();
        let Some(name) = reference
            .map(|to| to.name.trim())
            .filter(|name| !name.is_empty())
        else {
            return Ok(Self::Default);
        };
        let Some(config_map) = reader.fetch::<ConfigMap>(name).await? else {
            return Ok(Self::NoConfigMap(name.to_owned()));
        };
        Ok(
            match config_map.data.as_ref().and_then(|data| data.get("value")) {
                Some(text) if text.trim().is_empty() => Self::Default,
                Some(text) => Self::Custom(text.clone()),
                None => Self::NoValue(name.to_owned()),
            },
        )
    }

    fn text(&self) -> Result<Option<&str>, Fault> {
        match self {
            Self::Default => Ok(None),
            Self::Custom(text) => Ok(Some(text)),
            Self::NoConfigMap(name) => Err(Fault::waiting(
                "WaitingForTemplate",
                format!(
                    "ConfigMap {name} with the HAProxy template does not exist; the balancer keeps its last good settings"
                ),
            )),
            Self::NoValue(name) => Err(Fault::rejected(
                "InvalidTemplate",
                format!("ConfigMap {name} needs the HAProxy template under the key \"value\""),
            )),
        }
    }
}

fn members<M: MachineKind>(reader: &Reader, cluster: &str) -> Result<Vec<Member>, Fault> {
    let mut members = Vec::new();
    for object in reader.in_cluster::<M>(cluster)? {
        if meta::label(object.meta(), POOL_NAME_LABEL).is_some() {
            continue;
        }
        let owner = owner_name(object.meta(), &Machine::KIND);
        let machine = owner
            .map(|name| reader.surviving::<Machine>(name))
            .transpose()?
            .flatten();
        if machine
            .as_ref()
            .is_none_or(|machine| machine.is_control_plane())
            && let Some(proof) = reader.proof::<Machines<M>>(&object)?
        {
            members.push(Member {
                container: machine::container_name(&*object, cluster),
                proof,
                leaving: machine.is_some_and(|machine| meta::is_deleting(&machine.metadata)),
                reported: object.status().addresses.clone(),
            });
        }
    }
    Ok(members)
}

/// A node that we made is served on its labels alone, so that a restore which brings the objects
/// back one by one cuts no API server off.
fn servers(pass: &Pass, inputs: &Inputs, namespace: &str, containers: &[Container]) -> Servers {
    let mut servers = Servers::new();
    for container in containers {
        let roles = [marks::CONTROL_PLANE];
        let member = inputs
            .members
            .iter()
            .find(|member| member.container == container.name);
        let is_ours = match marks::mark(container) {
            Some(mark) => {
                mark.namespace == namespace && marks::fits(container, &inputs.cluster, &roles)
            }
            // A dispute over who may change a node is no reason to cut it off.
            None => member.is_some_and(|member| {
                let ownership = marks::judge(&member.proof, container, &inputs.cluster, &roles);
                !matches!(ownership, Ownership::Foreign(_))
            }),
        };
        match container.address(inputs.family) {
            _ if !is_ours => {}
            Some(address) => {
                let weight = if member.is_some_and(|member| member.leaving) {
                    0
                } else {
                    100
                };
                servers.insert(container.name.clone(), Server { address, weight });
            }
            None => pass.recheck_after(ENGINE_POLL),
        }
    }
    // The last API server is needed until the end, to drain its own Node.
    if servers.values().all(|server| server.weight == 0) {
        servers.values_mut().for_each(|server| server.weight = 100);
    }
    servers
}

async fn ownership(
    engine: &Engine,
    proof: &Proof,
    container: &Container,
    cluster: &str,
) -> Result<Ownership, Fault> {
    let ownership = marks::judge(proof, container, cluster, &[marks::BALANCER]);
    if ownership != Ownership::Ours || marks::mark(container).is_some() {
        return Ok(ownership);
    }
    // A manager that watches one namespace cannot see the rival itself.
    let namespace = &proof.mark().namespace;
    Ok(
        match Balancer::read(engine, container, namespace)
            .await?
            .claimed_by()
        {
            Some(other) if other != namespace => Ownership::Foreign(Why::new(
                "NameClash",
                format!(
                    "{container} belongs to {other}/{cluster}; clusters on one engine need different names"
                ),
            )),
            _ => Ownership::Ours,
        },
    )
}

/// Starts the balancer unless it runs.
async fn run(
    engine: &Engine,
    mut container: Container,
    namespace: &str,
    values: &Values,
) -> Result<Container, Fault> {
    // Only a running HAProxy can check a template, so one that could not start gets the default.
    if matches!(
        container.state,
        State::Created | State::Exited(balancer::CANNOT_START)
    ) {
        Balancer::prepare(engine, &container, namespace, values.clone()).await?;
    }
    if matches!(container.state, State::Created | State::Exited(_)) {
        engine.start(&container).await?;
        container = engine.refresh(&container).await?;
    }
    if container.is_running() {
        return Ok(container);
    }
    let message = format!(
        "the load balancer, {container}, is paused or does not stay running; the Event has its last output"
    );
    Err(Fault::transient("NotAvailable", message)
        .with_detail(end_of(&engine.console(&container, 10).await?, 600)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_first_record_format_opens_whole() {
        assert!(crate::controllers::opens_whole::<super::Record>(
            include_str!("../../samples/cluster-1.json")
        ));
    }
}
