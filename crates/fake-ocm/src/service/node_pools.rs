//! Node pools.

use serde_json::{Value, json};

use super::Service;
use super::store::{is_label, merged, parent};
use super::versions::number;
use crate::message::{Outcome, Reply, items, require, text};

const LEAVING: &str = "The node pool is being deleted";
const MOST_NODES: u64 = 500;
const MINUTES_IN_A_WEEK: f64 = 10_080.0;

/// Refused in a patch even when they are as they were.
const NEVER_PATCHED: [&str; 3] = [
    "/version",
    "/aws_node_pool/tags",
    "/aws_node_pool/additional_security_group_ids",
];
const FIXED: [&str; 5] = [
    "/id",
    "/subnet",
    "/availability_zone",
    "/image_type",
    "/aws_node_pool",
];

impl Service<'_> {
    pub(super) fn create_pool(&mut self, cluster: &Value, pools: &str, body: &Value) -> Outcome {
        let id = text(&body["id"]);
        require(
            is_label(id, 15),
            format!("Node pool id '{id}' must be a DNS label of at most 15 characters"),
        )?;
        require(
            self.org.get(&format!("{pools}/{id}")).is_err(),
            format!("Node pool with id '{id}' already exists"),
        )?;
        require(
            !text(&body["aws_node_pool"]["instance_type"]).is_empty(),
            "Attribute 'aws_node_pool.instance_type' is mandatory",
        )?;
        check_volume(&body["aws_node_pool"]["root_volume"]["size"])?;
        self.check_pool(cluster, body)?;
        if let Some(version) = body["version"]["id"].as_str() {
            let wanted = number(&self.hosted_version(version)?["raw_id"]);
            let control_plane = number(&cluster["version"]["raw_id"]);
            require(
                wanted <= control_plane && wanted.minor + 2 >= control_plane.minor,
                format!("Version {wanted} cannot join a control plane of version {control_plane}"),
            )?;
        }
        let path = self.add_pool(cluster, pools, body);
        self.unsettle(&path);
        self.show(201, &path)
    }

    pub(super) fn update_pool(&mut self, cluster: &Value, path: &str, patch: &Value) -> Outcome {
        let old = self.org.get(path)?.clone();
        require(!is_leaving(&old), LEAVING)?;
        let mut pool = merged(&old, patch);
        let sent = NEVER_PATCHED.iter().find(|at| patch.pointer(at).is_some());
        let changed = FIXED.iter().find(|at| pool.pointer(at) != old.pointer(at));
        if let Some(at) = sent.or(changed) {
            require(false, format!("Attribute '{at}' is not allowed"))?;
        }
        for (set, other) in [("replicas", "autoscaling"), ("autoscaling", "replicas")] {
            if patch.get(set).is_some() && patch.get(other).is_none() {
                pool[other] = Value::Null;
            }
        }
        self.check_pool(cluster, &pool)?;
        let resized = settled_size(&pool) != size(&old["status"]["current_replicas"]);
        self.org.replace(path, pool);
        if resized {
            self.unsettle(path);
        }
        self.show(200, path)
    }

    pub(super) fn delete_pool(&mut self, path: &str) -> Outcome {
        require(!is_leaving(self.org.get(path)?), LEAVING)?;
        let pools = self.org.children(parent(path));
        require(
            pools.iter().filter(|pool| !is_leaving(pool)).count() > 1,
            "The last node pool can not be deleted from a cluster.",
        )?;
        self.org.edit(path, |pool| {
            pool["status"]["state"] = json!({"value": "uninstalling"});
        });
        self.org.start(path);
        Ok(Reply::empty(204))
    }

    /// One in each zone: `workers`, or `workers-0` and so on.
    pub(super) fn add_default_pools(&mut self, path: &str, cluster: &Value) {
        let nodes = &cluster["nodes"];
        let zones = items(&nodes["availability_zones"]);
        let subnets = items(&cluster["aws"]["subnet_ids"]);
        let share = |total: u64| total.div_ceil(zones.len() as u64);
        for (index, zone) in zones.iter().enumerate() {
            // Only AWS knows which subnets are private; templates list each after its public one.
            let private = ((index + 1) * subnets.len() / zones.len()).saturating_sub(1);
            let mut pool = json!({
                "id": if zones.len() == 1 { "workers".into() } else { format!("workers-{index}") },
                "availability_zone": zone,
                "subnet": subnets.get(private),
                "aws_node_pool": {
                    "instance_type": nodes["compute_machine_type"]["id"],
                    "root_volume": nodes["compute_root_volume"]["aws"],
                },
            });
            match &nodes["autoscale_compute"] {
                Value::Null => {
                    pool["replicas"] = share(nodes["compute"].as_u64().unwrap_or(2)).into();
                }
                scaling => {
                    pool["autoscaling"] = json!({
                        "min_replica": share(size(&scaling["min_replicas"])),
                        "max_replica": share(size(&scaling["max_replicas"])),
                    });
                }
            }
            let path = self.add_pool(cluster, &format!("{path}/node_pools"), &pool);
            self.step_pool(&path);
        }
    }

    pub(super) fn step_pool(&mut self, path: &str) -> bool {
        if self.org.get(path).is_ok_and(is_leaving) {
            self.org.remove(path);
        }
        self.org.edit(path, |pool| {
            let current = settled_size(pool);
            pool["status"] = json!({"kind": "NodePoolStatus", "current_replicas": current});
        });
        false
    }

    fn unsettle(&mut self, path: &str) {
        self.org.edit(path, |pool| {
            pool["status"]["message"] = "WaitingForAvailableMachines".into();
        });
        self.org.start(path);
    }

    fn add_pool(&mut self, cluster: &Value, pools: &str, body: &Value) -> String {
        let id = text(&body["id"]);
        let siblings = self.org.children(pools);
        let beside = |pool: &&Value| {
            pool["subnet"] == body["subnet"]
                || pool["availability_zone"] == body["availability_zone"]
        };
        let place = siblings.iter().find(beside).or(siblings.first());
        let defaults = json!({
            "auto_repair": true,
            "availability_zone": place.map(|pool| &pool["availability_zone"]),
            "subnet": place.map(|pool| &pool["subnet"]),
            "aws_node_pool": {
                "kind": "AWSNodePool",
                "ec2_metadata_http_tokens": "optional",
                "instance_profile": format!("{}-worker", text(&cluster["name"])),
                "root_volume": {"size": 300},
            },
            "image_type": "Default",
            "management_upgrade": {"type": "Replace", "max_surge": "1", "max_unavailable": "0"},
            "node_drain_grace_period": {"value": 0, "unit": "minutes"},
            "status": {"kind": "NodePoolStatus", "current_replicas": 0},
            "version": {"id": cluster["version"]["id"]},
        });
        let mut pool = merged(&defaults, body);
        let mut tags = json!({
            "api.openshift.com/id": cluster["id"],
            "api.openshift.com/name": cluster["name"],
            "api.openshift.com/nodepool-ocm": id,
        });
        for more in [&cluster["aws"]["tags"], &body["aws_node_pool"]["tags"]] {
            if more.is_object() {
                tags = merged(&tags, more);
            }
        }
        pool["aws_node_pool"]["tags"] = tags;
        let path = self.org.add(pools, id, "NodePool", pool);
        self.refresh_versions();
        path
    }

    fn check_pool(&self, cluster: &Value, pool: &Value) -> Outcome<()> {
        let (replicas, scaling) = (&pool["replicas"], &pool["autoscaling"]);
        require(
            replicas.is_null() != scaling.is_null(),
            "Exactly one of 'replicas' and 'autoscaling' must be set",
        )?;
        let (least, most) = (&scaling["min_replica"], &scaling["max_replica"]);
        for count in [replicas, least, most] {
            require(
                count.is_null() || count.as_u64().is_some_and(|count| count <= MOST_NODES),
                format!("The number of compute nodes must be between 0 and {MOST_NODES}"),
            )?;
        }
        require(
            scaling.is_null() || size(least).max(1) <= size(most),
            "'max_replica' must be positive, and no less than 'min_replica'",
        )?;
        for taint in items(&pool["taints"]) {
            let effect = text(&taint["effect"]);
            require(
                ["NoSchedule", "PreferNoSchedule", "NoExecute"].contains(&effect),
                format!("Invalid taint effect '{effect}'"),
            )?;
        }
        let drain = pool["node_drain_grace_period"]["value"].as_f64();
        require(
            drain.is_none_or(|minutes| (0.0..=MINUTES_IN_A_WEEK).contains(&minutes)),
            "The node drain grace period must be between 0 and one week",
        )?;
        let cluster = text(&cluster["id"]);
        for name in items(&pool["tuning_configs"]).iter().map(text) {
            let config = format!("clusters/{cluster}/tuning_configs/{name}");
            require(
                self.org.get(&config).is_ok(),
                format!("Tuning config with name '{name}' does not exist for cluster '{cluster}'"),
            )?;
        }
        Ok(())
    }
}

pub(super) fn check_volume(gibibytes: &Value) -> Outcome<()> {
    require(
        gibibytes.is_null() || (75..=16_384).contains(&size(gibibytes)),
        "The root volume must have between 75 and 16384 GiB",
    )
}

fn is_leaving(pool: &Value) -> bool {
    pool["status"]["state"]["value"] == "uninstalling"
}

fn size(count: &Value) -> u64 {
    count.as_u64().unwrap_or_default()
}

/// An autoscaled pool keeps its size, as far as its bounds allow.
fn settled_size(pool: &Value) -> u64 {
    let scaling = &pool["autoscaling"];
    pool["replicas"].as_u64().unwrap_or_else(|| {
        size(&pool["status"]["current_replicas"])
            .max(size(&scaling["min_replica"]))
            .min(size(&scaling["max_replica"]))
    })
}
