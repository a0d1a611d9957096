//! Creates containers the way kind's images expect.

use std::collections::HashMap;

use bollard::models::{
    ContainerCreateBody, DeviceMapping, HostConfig, HostConfigCgroupnsModeEnum, PortBinding,
    RestartPolicy, RestartPolicyNameEnum, SystemInfo,
};
use bollard::query_parameters::CreateContainerOptions;
use capstan_door::{Change, Fault};

use super::network::NETWORK;
use super::{Container, Engine, IpFamily, SLOW_CALL, container};

const MAX_HOSTNAME: usize = 64;
const MODULES: &str = "/lib/modules";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Mount {
    pub host_path: String,
    pub container_path: String,
    pub read_only: bool,
}

pub struct Blueprint {
    pub name: String,
    pub image: String,
    pub labels: HashMap<String, String>,
    pub family: IpFamily,
    pub entrypoint: Option<Vec<String>>,
    pub environment: Vec<String>,
    pub mounts: Vec<Mount>,
    /// A host address, and a container port that gets a free port on it.
    pub published: Vec<(&'static str, u16)>,
    pub private_cgroups: bool,
}

impl Engine {
    /// Creates the container, and its image and network where they are missing. Does not start it.
    pub async fn create(&self, blueprint: Blueprint) -> Result<Container, Fault> {
        let name = blueprint.name.clone();
        if name.len() > MAX_HOSTNAME || !container::is_valid_name(&name) {
            let message = format!(
                "{name:?} cannot be a container's host name, which has at most {MAX_HOSTNAME} characters; use shorter object names"
            );
            return Err(Fault::rejected("InvalidName", message));
        }
        let binds = binds(&blueprint.mounts)?;
        self.ensure_image(&blueprint.image).await?;
        let subnets = self.ensure_network(blueprint.family).await?;
        let proxy = proxy_environment(|name| std::env::var(name).ok(), &name, &subnets);
        let body = body(blueprint, binds, proxy, &self.info().await?);
        let options = CreateContainerOptions {
            name: Some(name.clone()),
            ..Default::default()
        };
        let call = async {
            let reply = self.docker.create_container(Some(options), body).await;
            reply.map_err(|error| self.fault(&format!("create container {name}"), error))
        };
        let created = self
            .door
            .within(SLOW_CALL)
            .change(
                Change::create("ContainerCreate", format!("container {name}")),
                call,
            )
            .await?;
        self.still(&name, &created.id).await
    }

    /// A fresh view of the same container, never of a namesake.
    pub async fn refresh(&self, container: &Container) -> Result<Container, Fault> {
        self.still(&container.name, &container.id).await
    }

    async fn still(&self, name: &str, id: &str) -> Result<Container, Fault> {
        let found = self
            .container(name)
            .await?
            .filter(|container| container.id == id);
        found.ok_or_else(|| {
            Fault::transient(
                "ContainerVanished",
                format!("container {name} was removed while in use"),
            )
        })
    }
}

/// Binds, unlike the engine's typed mounts, create a missing host directory, which templates rely on.
fn binds(mounts: &[Mount]) -> Result<Vec<String>, Fault> {
    let mut binds = Vec::new();
    for (index, mount) in mounts.iter().enumerate() {
        let (source, target) = (&mount.host_path, &mount.container_path);
        if source.is_empty()
            || !target.starts_with('/')
            || source.contains(':')
            || target.contains(':')
        {
            let message = format!(
                "extraMounts[{index}] needs a hostPath and an absolute containerPath, neither with a colon"
            );
            return Err(Fault::rejected("InvalidMount", message));
        }
        binds.push(format!(
            "{source}:{target}{}",
            if mount.read_only { ":ro" } else { "" }
        ));
    }
    if !mounts
        .iter()
        .any(|mount| mount.container_path.trim_end_matches('/') == MODULES)
    {
        binds.push(format!("{MODULES}:{MODULES}:ro"));
    }
    Ok(binds)
}

/// Hands the manager's proxy on to the node, exempting the cluster's own traffic.
fn proxy_environment(
    variable: impl Fn(&str) -> Option<String>,
    hostname: &str,
    subnets: &[String],
) -> Vec<String> {
    let get = |name: &str| {
        [name, &name.to_lowercase()]
            .into_iter()
            .filter_map(&variable)
            .find(|value| !value.is_empty())
    };
    let mut settings: Vec<_> = ["HTTP_PROXY", "HTTPS_PROXY"]
        .into_iter()
        .filter_map(|name| Some((name, get(name)?)))
        .collect();
    if !settings.is_empty() {
        let own = [hostname, ".svc", ".svc.cluster", ".svc.cluster.local"].map(String::from);
        let exempt: Vec<_> = subnets
            .iter()
            .cloned()
            .chain(get("NO_PROXY"))
            .chain(own)
            .collect();
        settings.push(("NO_PROXY", exempt.join(",")));
    }
    settings
        .iter()
        .flat_map(|(name, value)| {
            [
                format!("{name}={value}"),
                format!("{}={value}", name.to_lowercase()),
            ]
        })
        .collect()
}

fn body(
    blueprint: Blueprint,
    mut binds: Vec<String>,
    proxy: Vec<String>,
    info: &SystemInfo,
) -> ContainerCreateBody {
    let pairs = |pairs: &[(&str, &str)]| {
        pairs
            .iter()
            .map(|(key, value)| (key.to_string(), value.to_string()))
            .collect()
    };
    let secured_by = |option: &str| {
        info.security_options
            .iter()
            .flatten()
            .any(|line| line.split(',').any(|part| part == option))
    };
    // On these file systems the kubelet looks up the device behind its root.
    if matches!(info.driver.as_deref(), Some("btrfs" | "zfs")) {
        binds.push("/dev/mapper:/dev/mapper:ro".to_owned());
    }
    let fuse = DeviceMapping {
        path_on_host: Some("/dev/fuse".to_owned()),
        path_in_container: Some("/dev/fuse".to_owned()),
        cgroup_permissions: Some("rw".to_owned()),
    };
    let ports: HashMap<_, _> = blueprint
        .published
        .iter()
        .map(|(address, port)| {
            (
                format!("{port}/tcp"),
                Some(vec![PortBinding {
                    host_ip: Some(address.to_string()),
                    host_port: Some("0".to_owned()),
                }]),
            )
        })
        .collect();
    let ipv6 = [
        ("net.ipv6.conf.all.disable_ipv6", "0"),
        ("net.ipv6.conf.all.forwarding", "1"),
    ];
    ContainerCreateBody {
        hostname: Some(blueprint.name),
        image: Some(blueprint.image),
        labels: Some(blueprint.labels),
        entrypoint: blueprint.entrypoint,
        env: Some([blueprint.environment, proxy].concat()),
        tty: Some(true),
        volumes: Some(vec!["/var".to_owned()]),
        exposed_ports: Some(ports.keys().cloned().collect()),
        host_config: Some(HostConfig {
            privileged: Some(true),
            security_opt: Some(vec![
                "seccomp=unconfined".to_owned(),
                "apparmor=unconfined".to_owned(),
            ]),
            init: Some(false),
            network_mode: Some(NETWORK.to_owned()),
            port_bindings: Some(ports),
            binds: Some(binds),
            tmpfs: Some(pairs(&[("/run", ""), ("/tmp", "")])),
            restart_policy: Some(RestartPolicy {
                name: Some(RestartPolicyNameEnum::ON_FAILURE),
                maximum_retry_count: Some(1),
            }),
            cgroupns_mode: blueprint
                .private_cgroups
                .then_some(HostConfigCgroupnsModeEnum::PRIVATE),
            sysctls: (blueprint.family != IpFamily::V4).then(|| pairs(&ipv6)),
            userns_mode: secured_by("name=userns").then(|| "host".to_owned()),
            devices: secured_by("name=rootless").then(|| vec![fuse]),
            ..Default::default()
        }),
        ..Default::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mount_cannot_smuggle_options() {
        let mount = |target: &str| {
            [Mount {
                host_path: "/a".into(),
                container_path: target.into(),
                read_only: true,
            }]
        };
        assert_eq!(
            binds(&mount("/b")).unwrap(),
            ["/a:/b:ro", "/lib/modules:/lib/modules:ro"]
        );
        assert_eq!(binds(&mount("/lib/modules")).unwrap().len(), 1);
        assert!(binds(&mount("/b:rw")).is_err());
    }

    #[test]
    fn the_proxy_is_passed_on_with_the_cluster_exempt() {
        let subnets = ["10.0.0.0/16".to_owned()];
        assert!(proxy_environment(|_| None, "n", &subnets).is_empty());
        let environment = proxy_environment(
            |name| (name == "https_proxy").then(|| "http://p".into()),
            "n",
            &subnets,
        );
        assert_eq!(
            environment[..3],
            [
                "HTTPS_PROXY=http://p",
                "https_proxy=http://p",
                "NO_PROXY=10.0.0.0/16,n,.svc,.svc.cluster,.svc.cluster.local"
            ]
        );
    }
}
