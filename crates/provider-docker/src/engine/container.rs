use std::collections::HashMap;
use std::fmt;
use std::net::IpAddr;

use bollard::models::{ContainerInspectResponse, ContainerSummary, EndpointSettings};
use capstan_door::Fault;
use jiff::Timestamp;

use super::network::{IpFamily, NETWORK};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// Never started.
    Created,
    Running,
    /// Paused, restarting or being removed.
    Suspended,
    /// With its exit code, which a list does not tell.
    Exited(i64),
}

/// A container as the engine showed it. Changes go by `id`, so a namesake is never hit.
#[derive(Clone, Debug)]
pub struct Container {
    pub id: String,
    pub name: String,
    pub labels: HashMap<String, String>,
    pub state: State,
    /// Not known in a list.
    pub started: Option<Timestamp>,
    ipv4: Option<IpAddr>,
    ipv6: Option<IpAddr>,
}

impl Container {
    pub fn label(&self, key: &str) -> Option<&str> {
        self.labels.get(key).map(String::as_str)
    }

    pub fn is_running(&self) -> bool {
        self.state == State::Running
    }

    /// One address for each protocol of the family, IPv4 first, or `None` when one is missing.
    pub fn addresses(&self, family: IpFamily) -> Option<Vec<IpAddr>> {
        match family {
            IpFamily::V4 => Some(vec![self.ipv4?]),
            IpFamily::V6 => Some(vec![self.ipv6?]),
            IpFamily::Dual => Some(vec![self.ipv4?, self.ipv6?]),
        }
    }

    /// The address that the balancer uses, and is reached at.
    pub fn address(&self, family: IpFamily) -> Option<IpAddr> {
        if family == IpFamily::V6 {
            self.ipv6
        } else {
            self.ipv4
        }
    }

    pub fn lacks_address(&self) -> Fault {
        Fault::transient(
            "NoAddress",
            format!("{self} has no address of the cluster's IP family in Docker network {NETWORK}"),
        )
    }

    pub fn all_addresses(&self) -> impl Iterator<Item = IpAddr> {
        self.ipv4.into_iter().chain(self.ipv6)
    }
}

impl fmt::Display for Container {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "container {}", self.name)
    }
}

/// Names reach request paths, and a record is anybody's to edit.
pub fn is_valid_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c))
}

fn state(status: Option<impl ToString>, exit_code: Option<i64>) -> State {
    match status.map(|status| status.to_string()).as_deref() {
        Some("created") => State::Created,
        Some("running") => State::Running,
        Some("exited" | "dead") => State::Exited(exit_code.unwrap_or_default()),
        _ => State::Suspended,
    }
}

fn addresses(
    networks: Option<HashMap<String, EndpointSettings>>,
) -> (Option<IpAddr>, Option<IpAddr>) {
    let endpoint = networks
        .and_then(|mut networks| networks.remove(NETWORK))
        .unwrap_or_default();
    let parse = |address: Option<String>| address?.parse().ok();
    (
        parse(endpoint.ip_address),
        parse(endpoint.global_ipv6_address),
    )
}

impl From<ContainerInspectResponse> for Container {
    fn from(reply: ContainerInspectResponse) -> Self {
        let (ipv4, ipv6) = addresses(
            reply
                .network_settings
                .and_then(|settings| settings.networks),
        );
        let (config, status) = (
            reply.config.unwrap_or_default(),
            reply.state.unwrap_or_default(),
        );
        Self {
            id: reply.id.unwrap_or_default(),
            name: reply
                .name
                .unwrap_or_default()
                .trim_start_matches('/')
                .to_owned(),
            labels: config.labels.unwrap_or_default(),
            state: state(status.status, status.exit_code),
            started: status.started_at.and_then(|time| time.parse().ok()),
            ipv4,
            ipv6,
        }
    }
}

impl From<ContainerSummary> for Container {
    fn from(reply: ContainerSummary) -> Self {
        let (ipv4, ipv6) = addresses(
            reply
                .network_settings
                .and_then(|settings| settings.networks),
        );
        let names = reply.names.unwrap_or_default();
        Self {
            id: reply.id.unwrap_or_default(),
            name: names
                .first()
                .map_or("", |name| name.trim_start_matches('/'))
                .to_owned(),
            labels: reply.labels.unwrap_or_default(),
            state: state(reply.state, None),
            started: None,
            ipv4,
            ipv6,
        }
    }
}
