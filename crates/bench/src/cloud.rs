//! What differs between providers: the simulator, and the objects of a cluster and a machine.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Result, bail};
use capstan_fake_aws::{Account, FakeAws, Kind, REGION};
use capstan_testbed::engine::Engine;
use capstan_testbed::images::Image;
use capstan_testbed::plane::{ManagerBuilder, text};
use capstan_testbed::proxy::Proxy;
use capstan_testbed::tools::Peer;
use capstan_testbed::vcsim::{PASSWORD, TEMPLATE, USER, Vcsim, Vm};
use clap::ValueEnum;
use futures::future::try_join_all;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::usage;

const API: &str = "infrastructure.cluster.x-k8s.io/v1beta2";
/// Each of vcsim's searches reads every VM, so beyond this it would be all that is measured.
const VMS_PER_VCENTER: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "camelCase")]
pub enum Provider {
    Vsphere,
    Aws,
    Docker,
    Azure,
}

impl Provider {
    pub fn manager(self) -> &'static str {
        match self {
            Self::Vsphere => "capv-manager",
            Self::Aws => "capa-manager",
            Self::Docker => "capd-manager",
            Self::Azure => "capz-manager",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Vsphere => "vSphere",
            Self::Aws => "AWS",
            Self::Docker => "Docker",
            Self::Azure => "Azure",
        }
    }

    pub fn peer(self) -> Result<Option<Peer>> {
        match self {
            Self::Vsphere => Peer::vsphere(),
            Self::Aws => Peer::aws().map(Some),
            Self::Docker | Self::Azure => Ok(None),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Case {
    pub provider: Provider,
    pub machines: usize,
}

impl FromStr for Case {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let form = "write a provider and a number of machines, as in vsphere:100";
        let (provider, machines) = text.trim().split_once(':').ok_or(form)?;
        match (Provider::from_str(provider, true)?, machines.parse()) {
            (Provider::Azure, Ok(1..)) => Err("Azure is measured only idle: write azure:0".into()),
            (provider, Ok(machines)) => Ok(Self { provider, machines }),
            (_, Err(_)) => Err(form.into()),
        }
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {} machines", self.provider.title(), self.machines)
    }
}

pub enum Cloud {
    Vsphere(Vec<Vcsim>),
    Aws {
        account: Account,
        _server: FakeAws,
    },
    Docker(Engine, Proxy),
    /// For a manager that is given no object.
    Absent,
}

pub struct Server {
    /// The end of its machine's `providerID`.
    pub id: String,
    pub description: String,
}

impl From<Vm> for Server {
    fn from(vm: Vm) -> Self {
        let disks: Vec<_> = vm.disks.iter().map(|disk| disk.gib).collect();
        let has_data = vm.extra_config.contains_key("guestinfo.userdata");
        let (on, cpus, mib, cards) = (vm.powered_on, vm.cpus, vm.memory_mib, vm.nics.len());
        Self {
            description: format!(
                "on: {on}, {cpus} CPUs, {mib} MiB, disks {disks:?}, {cards} cards, user data: {has_data}"
            ),
            id: vm.uuid,
        }
    }
}

impl Cloud {
    pub async fn start(Case { provider, machines }: Case) -> Result<Self> {
        Ok(match provider {
            Provider::Vsphere => {
                let count = machines.div_ceil(VMS_PER_VCENTER).max(1);
                Self::Vsphere(try_join_all((0..count).map(|_| Vcsim::start())).await?)
            }
            Provider::Aws => {
                let _server = FakeAws::start().await?;
                let account = _server.account().await?;
                Self::Aws { account, _server }
            }
            Provider::Docker => {
                let engine = Engine::for_tests().await?;
                Image::TinyNode.load(&engine).await?;
                Image::Haproxy.load(&engine).await?;
                let socket = engine.host().strip_prefix("unix://");
                let proxy = Proxy::unix(socket.context("the engine is not on a Unix socket")?)?;
                Self::Docker(engine, proxy)
            }
            Provider::Azure => Self::Absent,
        })
    }

    pub fn configure(&self, manager: ManagerBuilder) -> ManagerBuilder {
        match self {
            Self::Vsphere(_) | Self::Absent => manager,
            Self::Aws { account, .. } => (account.env().into_iter())
                .fold(manager, |manager, (name, value)| manager.env(name, value)),
            Self::Docker(_, proxy) => manager.env("DOCKER_HOST", proxy.url()),
        }
    }

    /// The infrastructure cluster, and the data of a Secret that it needs under its own name.
    pub fn cluster(&self, name: &str, index: usize) -> Result<(Value, Option<Value>)> {
        Ok(match self {
            Self::Vsphere(sims) => {
                let sim = sims.iter().cycle().nth(index).context("no vCenter")?;
                let spec = json!({
                    "server": sim.server(),
                    "thumbprint": sim.shown_thumbprint(),
                    "identityRef": {"kind": "Secret", "name": name},
                    "controlPlaneEndpoint": {"host": "127.0.0.1", "port": 1},
                });
                let login = json!({"username": USER, "password": PASSWORD});
                (object("VSphereCluster", name, spec), Some(login))
            }
            Self::Aws { .. } => {
                let spec = json!({
                    "region": REGION,
                    "sshKeyName": "",
                    "controlPlaneLoadBalancer": {"loadBalancerType": "nlb"},
                    "network": {"vpc": {"availabilityZoneUsageLimit": 2}},
                });
                (object("AWSCluster", name, spec), None)
            }
            Self::Docker(..) => {
                let image = Image::Haproxy.name().split_once("/haproxy:");
                let (repository, tag) = image.context("the image's name")?;
                let spec =
                    json!({"loadBalancer": {"imageRepository": repository, "imageTag": tag}});
                (object("DockerCluster", name, spec), None)
            }
            Self::Absent => bail!("this provider has no simulator here"),
        })
    }

    pub fn machine(&self, name: &str) -> Result<Value> {
        let (kind, spec) = match self {
            Self::Vsphere(_) => (
                "VSphereMachine",
                json!({
                    "datacenter": "DC0",
                    "datastore": "LocalDS_0",
                    "folder": "/DC0/vm",
                    "resourcePool": "/DC0/host/DC0_C0/Resources",
                    "template": TEMPLATE,
                    "cloneMode": "fullClone",
                    "numCPUs": 2,
                    "memoryMiB": 4096,
                    "diskGiB": 20,
                    "powerOffMode": "hard",
                    "network": {"devices": [{"networkName": "VM Network", "dhcp4": true}]},
                }),
            ),
            Self::Aws { .. } => (
                "AWSMachine",
                json!({
                    "instanceType": "t3.large",
                    "iamInstanceProfile": "nodes.cluster-api-provider-aws.sigs.k8s.io",
                    "cloudInit": {"insecureSkipSecretsManager": true},
                }),
            ),
            Self::Docker(..) => (
                "DockerMachine",
                json!({"customImage": Image::TinyNode.name()}),
            ),
            Self::Absent => bail!("this provider has no simulator here"),
        };
        Ok(object(kind, name, spec))
    }

    /// As counted in front of the simulator.
    pub async fn calls(&self) -> Result<usize> {
        Ok(match self {
            Self::Vsphere(sims) => {
                let counts = try_join_all(sims.iter().map(Vcsim::call_count)).await?;
                counts.into_iter().sum()
            }
            Self::Aws { account, .. } => account.calls().len(),
            Self::Docker(_, proxy) => proxy.count(|_| true),
            Self::Absent => 0,
        })
    }

    /// The simulator's processor time, where it has processes of its own.
    pub fn cpu(&self) -> Result<Option<f64>> {
        match self {
            Self::Vsphere(sims) => {
                let times = sims.iter().map(|sim| usage::cpu(sim.process()));
                times.sum::<Result<_>>().map(Some)
            }
            _ => Ok(None),
        }
    }

    /// Every server that was made for a machine. An engine is shared, so it is asked by cluster.
    pub async fn servers(&self, clusters: &[String]) -> Result<Vec<Server>> {
        let mut servers = Vec::new();
        match self {
            Self::Vsphere(sims) => {
                for sim in sims {
                    servers.extend(sim.vms().await?.into_iter().map(Server::from));
                }
            }
            Self::Aws { account, .. } => {
                let instances = account.all(Kind::Instance).await?;
                servers.extend(instances.iter().map(|it| Server {
                    id: text(it, "/InstanceId").into(),
                    description: [text(it, "/State/Name"), text(it, "/InstanceType")].join(", "),
                }));
            }
            Self::Docker(engine, _) => {
                for cluster in clusters {
                    let containers = engine.cluster_containers(cluster).await?.into_iter();
                    let nodes = containers.filter(|it| !it.name.ends_with("-lb"));
                    servers.extend(nodes.map(|it| Server {
                        id: it.name,
                        description: it.state,
                    }));
                }
            }
            Self::Absent => {}
        }
        Ok(servers)
    }
}

fn object(kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": API, "kind": kind, "metadata": {"name": name}, "spec": spec})
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_case_is_a_provider_and_a_size() {
        let case = "vSphere:100\n".parse::<Case>().map(|it| it.to_string());
        assert_eq!(case.as_deref(), Ok("vSphere, 100 machines"));
        for bad in ["vsphere", "vsphere:-1", "gcp:1", "azure:1"] {
            assert!(bad.parse::<Case>().is_err(), "{bad}");
        }
    }
}
