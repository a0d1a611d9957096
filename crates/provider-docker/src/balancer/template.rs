//! Renders a configuration from a Go template, with the values that the Go provider passes.

use std::collections::BTreeMap;
use std::net::IpAddr;

use capstan_door::Fault;
use capstan_gotemplate::{Functions, MissingKey, Template, functions};
use serde::{Deserialize, Serialize};
use serde_json::{Map, json};

pub const DEFAULT: &str = include_str!("default.cfg");
pub const API_SERVER_PORT: u16 = 6443;

/// By container name.
pub type Servers = BTreeMap<String, Server>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Server {
    pub address: IpAddr,
    pub weight: u8,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Values {
    pub port: u16,
    pub ipv6: bool,
    pub servers: Servers,
}

pub fn render(template: &str, values: &Values) -> Result<String, Fault> {
    let invalid = |problem, error| {
        Fault::rejected(
            "InvalidTemplate",
            format!("the HAProxy template {problem}: {error}"),
        )
    };
    let servers = values.servers.iter().map(|(name, server)| {
        (
            name.clone(),
            json!({"Address": server.address, "Weight": server.weight}),
        )
    });
    let data = json!({
        "FrontendControlPlanePort": values.port.to_string(),
        "BackendControlPlanePort": API_SERVER_PORT.to_string(),
        "BackendServers": servers.collect::<Map<_, _>>(),
        "IPv6": values.ipv6,
    });
    let template = Template::parse(template)
        .map_err(|error| invalid("does not parse", error))?
        .missing_key(MissingKey::Error);
    let functions = Functions::default().with("JoinHostPort", functions::join_host_port);
    let mut config = template
        .render(&data, &functions)
        .map_err(|error| invalid("cannot be rendered", error))?;
    // HAProxy takes a last line without its end for a truncated file.
    if !config.ends_with('\n') {
        config.push('\n');
    }
    Ok(config)
}
