//! Clusters: what a create must hold, what OCM fills in, and the states they pass through.

use serde_json::{Value, json};

use super::store::{is_label, merged};
use super::{Service, sts, versions};
use crate::message::{Outcome, Refusal, Reply, items, new_id, now, require, text};

const REQUIRED: [&str; 10] = [
    "/region/id",
    "/properties/rosa_creator_arn",
    "/aws/account_id",
    "/aws/billing_account_id",
    "/aws/subnet_ids/0",
    "/aws/sts/role_arn",
    "/aws/sts/support_role_arn",
    "/aws/sts/instance_iam_roles/worker_role_arn",
    "/aws/sts/oidc_config/id",
    "/product/id",
];

const CHANGEABLE: [&str; 14] = [
    "/additional_trust_bundle",
    "/api/listening",
    "/auto_node",
    "/aws/additional_allowed_principals",
    "/aws/audit_log",
    "/aws/auto_node",
    "/aws/billing_account_id",
    "/channel",
    "/disable_user_workload_monitoring",
    "/expiration_timestamp",
    "/properties",
    "/proxy",
    "/registry_config",
    "/version/channel_group",
];

impl Service<'_> {
    pub(super) fn create_cluster(&mut self, body: &Value) -> Outcome {
        let name = text(&body["name"]);
        require(
            is_label(name, 54),
            format!("Cluster name '{name}' must be a DNS label of at most 54 characters"),
        )?;
        let prefix = body["domain_prefix"].as_str();
        require(
            prefix.is_none_or(|prefix| is_label(prefix, 15)),
            "Domain prefix must be a DNS label of at most 15 characters",
        )?;
        self.check_version(body)?;
        for pointer in REQUIRED {
            let present = body.pointer(pointer).is_some_and(|v| !text(v).is_empty());
            require(present, format!("Attribute '{pointer}' is mandatory"))?;
        }
        require(
            body["hypershift"]["enabled"] == true,
            "The fake serves only hosted control planes",
        )?;
        sts::check_operator_roles(&body["aws"]["sts"]["operator_iam_roles"])?;
        let oidc = text(&body["aws"]["sts"]["oidc_config"]["id"]);
        require(
            !self.org.deleted_oidc_configs.contains(oidc),
            format!("OIDC config '{oidc}' not found"),
        )?;
        require(
            body["fips"] != true || body["etcd_encryption"] == true,
            "FIPS mode requires etcd encryption",
        )?;
        check_nodes(&body["nodes"])?;
        check_registries(body)?;
        for forwarder in forwarders(body) {
            super::log_forwarders::check(forwarder)?;
        }
        let clusters = self.org.children("clusters");
        require(
            clusters.iter().all(|cluster| cluster["name"] != name),
            format!("Duplicate cluster name. There is already a cluster with the name '{name}'"),
        )?;
        let path = self.add_cluster(body);
        self.org.start(&path);
        self.show(201, &path)
    }

    pub fn seed_cluster(&mut self, body: &Value) -> Value {
        let path = self.add_cluster(body);
        self.finish_install(&path);
        self.org.get(&path).cloned().unwrap_or_default()
    }

    pub(super) fn update_cluster(&mut self, path: &str, patch: &Value) -> Outcome {
        let cluster = self.org.get(path)?;
        require(
            cluster["state"] != "uninstalling",
            "Cluster is being uninstalled",
        )?;
        check_changeable(patch, "")?;
        let mut cluster = merged(cluster, patch);
        check_registries(&cluster)?;
        let version = &cluster["version"];
        let group = channel_group(patch).unwrap_or(text(&version["channel_group"]));
        let id = versions::id(text(&version["raw_id"]), group);
        let version = self.hosted_version(&id)?.clone();
        if patch["channel"].is_string() {
            check_channel(&patch["channel"], &version)?;
        } else if patch["version"].is_object() {
            cluster["channel"] = version["available_channels"][0].clone();
        }
        cluster["version"] = version;
        self.org.replace(path, cluster);
        self.refresh_versions();
        self.show(200, path)
    }

    pub(super) fn delete_cluster(&mut self, path: &str) -> Outcome {
        let cluster = self.org.get(path)?;
        require(
            cluster["delete_protection"]["enabled"] != true,
            "Delete-protection has been activated on this cluster and it cannot be deleted",
        )?;
        require(
            cluster["state"] != "uninstalling",
            "Cluster is already being uninstalled",
        )?;
        self.set_state(path, "uninstalling");
        self.org.start(path);
        Ok(Reply::empty(204))
    }

    /// Says whether another state follows.
    pub(super) fn step_cluster(&mut self, path: &str, cluster: &Value) -> bool {
        match text(&cluster["state"]) {
            "validating" => {
                self.set_state(path, "installing");
                return true;
            }
            "installing" => self.finish_install(path),
            "uninstalling" => self.org.remove(path),
            _ => {}
        }
        false
    }

    pub(super) fn hosted_version(&self, id: &str) -> Outcome<&Value> {
        let version = self.catalogue.find(id);
        version
            .filter(|version| version["hosted_control_plane_enabled"] == true)
            .ok_or_else(|| Refusal::new(400, format!("Version '{id}' doesn't exist")))
    }

    fn check_version(&self, body: &Value) -> Outcome<()> {
        let id = body["version"]["id"].as_str().unwrap_or(versions::DEFAULT);
        let version = self.hosted_version(id)?;
        require(
            body["channel"].is_null() || body["version"]["channel_group"].is_null(),
            "A channel and a channel group cannot both be set",
        )?;
        let group = channel_group(body).unwrap_or("stable");
        require(
            version["channel_group"] == group,
            format!("Version '{id}' is not in channel group '{group}'"),
        )?;
        check_channel(&body["channel"], version)
    }

    fn add_cluster(&mut self, body: &Value) -> String {
        let (id, name) = (new_id(), text(&body["name"]));
        let version = body["version"]["id"].as_str().unwrap_or(versions::DEFAULT);
        let version = self.catalogue.find(version).cloned().unwrap_or_default();
        let oidc = body["aws"]["sts"]["oidc_config"]["id"].as_str();
        let region = body["region"]["id"].as_str().unwrap_or("us-east-1");
        let defaults = json!({
            "api": {"listening": "external"},
            "aws": {
                "ec2_metadata_http_tokens": "optional",
                "private_link": false,
                "sts": {
                    "enabled": true,
                    "managed_policies": true,
                    "oidc_endpoint_url": sts::issuer_url(oidc.unwrap_or(&id)),
                },
                "tags": {"red-hat-clustertype": "rosa", "red-hat-managed": "true"},
            },
            "billing_model": "marketplace-aws",
            "ccs": {"enabled": true},
            "channel": version["available_channels"][0],
            "cloud_provider": {"id": "aws"},
            "creation_timestamp": now(),
            "delete_protection": {"enabled": false},
            "domain_prefix": if name.len() <= 15 { name } else { "generated" },
            "external_auth_config": {"enabled": false},
            "external_id": uuid::Uuid::new_v4().to_string(),
            "hypershift": {"enabled": true},
            "network": {
                "type": "OVNKubernetes",
                "machine_cidr": "10.0.0.0/16",
                "pod_cidr": "10.128.0.0/14",
                "service_cidr": "172.30.0.0/16",
                "host_prefix": 23,
            },
            "nodes": {
                "availability_zones": [format!("{region}a")],
                "compute_machine_type": {"id": "m5.xlarge"},
                "compute_root_volume": {"aws": {"size": 300}},
            },
            "product": {"id": "rosa"},
            "region": {"id": region},
            "registry_config": {"platform_allowlist": {"id": "default"}},
        });
        let mut cluster = merged(&defaults, body);
        cluster["aws"]["tags"] = merged(&defaults["aws"]["tags"], &cluster["aws"]["tags"]);
        cluster["version"] = version;
        cluster["control_plane"] = Value::Null;
        cluster["ingresses"] = Value::Null;
        let path = self.org.add("clusters", &id, "Cluster", cluster);
        self.set_state(&path, "validating");
        for forwarder in forwarders(body) {
            self.add_forwarder(&format!("{path}/control_plane/log_forwarders"), forwarder);
        }
        path
    }

    fn finish_install(&mut self, path: &str) {
        self.set_state(path, "ready");
        self.org.edit(path, |cluster| {
            let prefix = text(&cluster["domain_prefix"]);
            cluster["console"]["url"] = format!("https://console.{prefix}.rosa.invalid").into();
            cluster["api"]["url"] = self.url.into();
        });
        if let Ok(cluster) = self.org.get(path).cloned() {
            self.add_default_pools(path, &cluster);
        }
    }

    fn set_state(&mut self, path: &str, state: &str) {
        self.org.edit(path, |cluster| {
            cluster["state"] = state.into();
            cluster["status"] = json!({"kind": "ClusterStatus", "state": state});
            if state == "installing" {
                cluster["status"]["description"] = "Installing the control plane".into();
            }
        });
    }
}

fn forwarders(cluster: &Value) -> &[Value] {
    items(&cluster["control_plane"]["log_forwarders"]["items"])
}

fn channel_group(body: &Value) -> Option<&str> {
    let of_channel = text(&body["channel"]).split_once('-');
    let of_channel = of_channel.map(|(group, _)| group);
    of_channel.or(body["version"]["channel_group"].as_str())
}

fn check_channel(channel: &Value, version: &Value) -> Outcome<()> {
    require(
        channel.is_null() || items(&version["available_channels"]).contains(channel),
        format!("Channel {channel} is not available for {}", version["id"]),
    )
}

fn check_nodes(nodes: &Value) -> Outcome<()> {
    let zones = items(&nodes["availability_zones"]).len().max(1) as u64;
    let scaling = &nodes["autoscale_compute"];
    require(
        nodes["compute"].is_null() || scaling.is_null(),
        "Compute nodes and autoscaling cannot both be set",
    )?;
    let (least, most) = (&scaling["min_replicas"], &scaling["max_replicas"]);
    require(
        least.as_u64() <= most.as_u64(),
        "The most replicas cannot be fewer than the least",
    )?;
    for count in [&nodes["compute"], least, most] {
        let fits = |count: u64| count >= 2 && count.is_multiple_of(zones);
        require(
            count.as_u64().is_none_or(fits),
            "Hosted clusters need at least 2 compute nodes, and the same number in each zone",
        )?;
    }
    super::node_pools::check_volume(&nodes["compute_root_volume"]["aws"]["size"])
}

fn check_registries(cluster: &Value) -> Outcome<()> {
    let sources = &cluster["registry_config"]["registry_sources"];
    let unset = |name: &str| items(&sources[name]).is_empty();
    require(
        unset("allowed_registries") || unset("blocked_registries"),
        "Allowed registries and blocked registries are mutually exclusive",
    )
}

fn check_changeable(patch: &Value, at: &str) -> Outcome<()> {
    match patch {
        _ if CHANGEABLE.contains(&at) => Ok(()),
        Value::Object(fields) => fields
            .iter()
            .try_for_each(|(name, field)| check_changeable(field, &format!("{at}/{name}"))),
        _ => require(false, format!("Attribute '{at}' is not allowed")),
    }
}
