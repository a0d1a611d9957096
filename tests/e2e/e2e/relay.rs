//! Lets pods reach simulators at the loopback addresses that their certificates and replies name.
//!
//! An HAProxy beside the manager sends each port to the bridge of the engine, where this process
//! passes it on to its own loopback.

use std::fs;
use std::net::{IpAddr, Ipv4Addr};
use std::process::Command;

use anyhow::{Context, Result};
use capstan_dev::release::Provider;
use capstan_testbed::images::Image;
use capstan_testbed::tools::{kubernetes, run};
use serde_json::{Value, json};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;

use crate::management::Management;

pub struct Relay {
    configuration: String,
    _listeners: JoinSet<()>,
}

impl Relay {
    /// Each address ends in its port.
    pub async fn start(management: &Management, addresses: &[&str]) -> Result<Self> {
        let route = management
            .engine
            .exec(
                &management.kind.node(),
                &["ip", "-4", "route", "show", "default"],
            )
            .await?;
        let bridge: IpAddr = route
            .split_whitespace()
            .nth(2)
            .context("the node has no default route")?
            .parse()?;
        let mut configuration = "global\n  maxconn 200\ndefaults\n  timeout connect 30s\n  timeout client 1h\n  timeout server 1h\n".to_owned();
        let mut listeners = JoinSet::new();
        for address in addresses {
            let port: u16 = address.rsplit(':').next().unwrap_or_default().parse()?;
            let listener = TcpListener::bind((bridge, 0)).await?;
            configuration += &format!(
                "listen {port}\n  bind 127.0.0.1:{port}\n  server simulator {}\n",
                listener.local_addr()?
            );
            listeners.spawn(pass_on(listener, port));
        }
        let archive = management.repository.dir().join("haproxy.tar");
        Image::Haproxy.save(&archive)?;
        management.kind.load(&archive).await?;
        Ok(Self {
            configuration,
            _listeners: listeners,
        })
    }

    fn parts(&self, namespace: &str, authority: &str) -> [Value; 3] {
        let data = json!({"haproxy.cfg": self.configuration, "ca.crt": authority});
        let mount = json!({"name": "relay", "mountPath": "/usr/local/etc/haproxy"});
        [
            json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"namespace": namespace, "name": "relay"}, "data": data}),
            json!({"name": "relay", "image": Image::Haproxy.name(), "securityContext": {"runAsUser": 65532}, "volumeMounts": [mount]}),
            json!({"name": "relay", "configMap": {"name": "relay"}}),
        ]
    }

    /// Edits a package, so that its manager never runs without these endpoints. `SSL_CERT_FILE`
    /// among the variables names a file on this machine.
    pub fn join(
        &self,
        management: &Management,
        provider: Provider,
        version: &str,
        variables: &[(&str, String)],
        flags: &[&str],
    ) -> Result<()> {
        let (mut authority, mut env) = (String::new(), Vec::new());
        for (name, value) in variables {
            let is_authority = *name == "SSL_CERT_FILE";
            if is_authority {
                authority = fs::read_to_string(value)?;
            }
            env.push(
                json!({"name": name, "value": if is_authority { "/relay/ca.crt" } else { value }}),
            );
        }
        let (prefix, components) = (provider.prefix(), management.components(provider, version));
        let namespace = format!("{prefix}-system");
        let [config_map, sidecar, volume] = self.parts(&namespace, &authority);
        let manager = json!({"name": "manager", "env": env, "volumeMounts": [{"name": "relay", "mountPath": "/relay"}]});
        let patch = json!({
            "apiVersion": "apps/v1", "kind": "Deployment",
            "metadata": {"namespace": namespace, "name": format!("{prefix}-controller-manager")},
            "spec": {"template": {"spec": {"containers": [manager, sidecar], "volumes": [volume]}}},
        });
        let mut patches = vec![json!({"patch": patch.to_string()})];
        for flag in flags {
            let add = json!([{"op": "add", "path": "/spec/template/spec/containers/0/args/-", "value": flag}]);
            patches.push(json!({"target": {"kind": "Deployment"}, "patch": add.to_string()}));
        }
        let folder = tempfile::tempdir()?;
        fs::copy(&components, folder.path().join("components.yaml"))?;
        fs::write(folder.path().join("relay.yaml"), config_map.to_string())?;
        let kustomization =
            json!({"resources": ["components.yaml", "relay.yaml"], "patches": patches});
        fs::write(
            folder.path().join("kustomization.yaml"),
            kustomization.to_string(),
        )?;
        let edited = run(Command::new(kubernetes("kubectl")?)
            .arg("kustomize")
            .arg(folder.path()))?;
        Ok(fs::write(components, edited)?)
    }

    /// For the API server, which calls the webhooks of the stand-in for ASO.
    pub async fn join_node(&self, management: &Management) -> Result<()> {
        let [config_map, container, volume] = self.parts("default", "");
        let spec = json!({"hostNetwork": true, "containers": [container], "volumes": [volume]});
        let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": "default", "name": "relay"}, "spec": spec});
        management.apply(&[config_map, pod.clone()]).await?;
        management
            .api
            .wait_condition(&pod, "Ready", "True")
            .await
            .map(drop)
    }
}

async fn pass_on(listener: TcpListener, port: u16) {
    while let Ok((mut pod, _)) = listener.accept().await {
        tokio::spawn(async move {
            let mut simulator = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await?;
            tokio::io::copy_bidirectional(&mut pod, &mut simulator).await
        });
    }
}
