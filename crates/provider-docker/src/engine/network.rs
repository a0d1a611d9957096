//! The bridge network that all clusters share with kind.

use std::collections::HashMap;
use std::net::IpAddr;

use bollard::errors::Error;
use bollard::models::{Ipam, IpamConfig, NetworkCreateRequest, NetworkInspect};
use capstan_door::{Change, Fault};

use super::{Engine, faults};

pub const NETWORK: &str = "kind";
/// The unique local prefix that kind derives from the network's name.
const IPV6_SUBNET: &str = "fc00:f853:ccd:e793::/64";
const MTU: &str = "com.docker.network.driver.mtu";

/// Engines before version 25 would make two networks of one name.
static CREATING: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub enum IpFamily {
    V4,
    V6,
    Dual,
}

impl IpFamily {
    /// The family of a Cluster's `spec.clusterNetwork`.
    pub fn of(pods: &[String], services: &[String]) -> Result<Self, Fault> {
        match (
            Self::of_blocks("pods", pods)?,
            Self::of_blocks("services", services)?,
        ) {
            (None, None) => Ok(Self::V4),
            (Some(Self::Dual), _) => Ok(Self::Dual),
            (Some(family), None) | (None, Some(family)) => Ok(family),
            (Some(pods), Some(services)) if pods == services => Ok(pods),
            _ => Err(invalid("has pods and services of different IP families")),
        }
    }

    fn of_blocks(field: &str, blocks: &[String]) -> Result<Option<Self>, Fault> {
        let mut family = None;
        for block in blocks {
            let this = match block
                .trim()
                .split_once('/')
                .map(|(address, _)| address.parse())
            {
                Some(Ok(IpAddr::V4(_))) => Self::V4,
                Some(Ok(IpAddr::V6(_))) => Self::V6,
                _ => {
                    return Err(invalid(&format!(
                        "has {block:?} in {field}.cidrBlocks, which is not a CIDR block"
                    )));
                }
            };
            family = Some(if family.is_none_or(|known| known == this) {
                this
            } else {
                Self::Dual
            });
        }
        Ok(family)
    }
}

fn invalid(problem: &str) -> Fault {
    Fault::rejected(
        "InvalidClusterNetwork",
        format!("the Cluster's spec.clusterNetwork {problem}"),
    )
}

impl Engine {
    /// Creates the network if it is missing, and returns its subnets. It is never removed.
    pub(super) async fn ensure_network(&self, family: IpFamily) -> Result<Vec<String>, Fault> {
        let mut network = self.network(NETWORK).await?;
        if network.is_none() {
            let _turn = CREATING.lock().await;
            if self.network(NETWORK).await?.is_none() {
                self.create_network(family).await?;
            }
            network = self.network(NETWORK).await?;
        }
        let Some(network) = network else {
            return Ok(Vec::new());
        };
        if family != IpFamily::V4 && network.enable_ipv6 != Some(true) {
            let message = format!(
                "the cluster needs IPv6, which Docker network {NETWORK} lacks; remove the network to have it made again"
            );
            return Err(Fault::rejected("NetworkLacksIPv6", message));
        }
        let ranges = network
            .ipam
            .and_then(|ipam| ipam.config)
            .unwrap_or_default();
        Ok(ranges
            .into_iter()
            .filter_map(|range| range.subnet)
            .collect())
    }

    async fn network(&self, name: &str) -> Result<Option<NetworkInspect>, Fault> {
        let call = async {
            let reply = faults::unless(&[404], self.docker.inspect_network(name, None).await);
            reply.map_err(|error| self.fault(&format!("inspect network {name}"), error))
        };
        self.door.read("NetworkInspect", call).await
    }

    async fn create_network(&self, family: IpFamily) -> Result<(), Fault> {
        let mut options = HashMap::from([(
            "com.docker.network.bridge.enable_ip_masquerade".to_owned(),
            "true".to_owned(),
        )]);
        options.extend(
            self.network("bridge")
                .await?
                .and_then(|default| default.options?.remove_entry(MTU)),
        );
        let ipv4_only = NetworkCreateRequest {
            name: NETWORK.to_owned(),
            driver: Some("bridge".to_owned()),
            options: Some(options),
            ..Default::default()
        };
        let range = IpamConfig {
            subnet: Some(IPV6_SUBNET.to_owned()),
            ..Default::default()
        };
        let ipam = Some(Ipam {
            config: Some(vec![range]),
            ..Default::default()
        });
        let dual = NetworkCreateRequest {
            enable_ipv6: Some(true),
            ipam,
            ..ipv4_only.clone()
        };
        let call = async {
            let reply = match self.docker.create_network(dual).await {
                Err(error) if family == IpFamily::V4 && is_about_ipv6(&error) => {
                    self.docker.create_network(ipv4_only).await
                }
                reply => reply,
            };
            faults::unless(&[409], reply)
                .map(drop)
                .map_err(|error| self.fault(&format!("create network {NETWORK}"), error))
        };
        self.door
            .adjust(
                Change::create("NetworkCreate", format!("network {NETWORK}")),
                call,
            )
            .await
    }
}

fn is_about_ipv6(error: &Error) -> bool {
    let answer = error.to_string().to_lowercase();
    ["ipv6", "ip6tables", "overlaps"]
        .iter()
        .any(|word| answer.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn family(pods: &str, services: &str) -> Option<IpFamily> {
        let blocks = |text: &str| {
            text.split_whitespace()
                .map(String::from)
                .collect::<Vec<_>>()
        };
        IpFamily::of(&blocks(pods), &blocks(services)).ok()
    }

    #[test]
    fn the_family_follows_the_cluster_network() {
        assert_eq!(family("", ""), Some(IpFamily::V4));
        assert_eq!(family("", "fd00::/108"), Some(IpFamily::V6));
        assert_eq!(
            family("fd00::/48 10.0.0.0/8", "10.0.0.0/12"),
            Some(IpFamily::Dual)
        );
        assert_eq!(family("10.0.0.0/8", "fd00::/108"), None);
        assert_eq!(family("10.0.0.0", ""), None);
    }
}
