//! From a managed pool's spec to what EKS is asked for.

use capstan_aws::node_groups::{
    NewNodeGroup, NodeConfig, NodeGroup, NodeSizes, NodeTaint, NodeUpgrade, SshAccess, Unavailable,
};
use capstan_aws_api::eks::Minor;
use capstan_aws_api::pool::{ManagedPoolSpec, RemoteAccess};
use capstan_reconcile::Fault;

use super::Inputs;
use crate::machine::site::Site;
use crate::pool::replicas::Replicas;
use crate::pool::subnets;

/// What EKS gives a node group that names no sizes.
const DEFAULT_SIZES: NodeSizes = NodeSizes {
    min: 1,
    max: 2,
    desired: 2,
};

/// Leaves the role, the template and the tags to the caller.
pub fn new_group(spec: &ManagedPoolSpec, inputs: &Inputs) -> Result<NewNodeGroup, Fault> {
    let site = &inputs.parent.site;
    let mut subnets = spec.subnet_ids.clone();
    if subnets.is_empty() {
        let (zones, kind) = (
            &spec.availability_zones,
            &spec.availability_zone_subnet_type,
        );
        subnets.extend(subnets::of_cluster(
            &site.subnets,
            zones,
            &inputs.failure_domains,
            kind,
        )?);
    }
    let mut new = NewNodeGroup {
        subnets,
        instance_type: spec.instance_type.clone(),
        capacity_type: match spec.capacity_type.as_str() {
            "spot" => "SPOT".into(),
            _ => "ON_DEMAND".into(),
        },
        disk_size: spec.disk_size,
        ssh: spec
            .remote_access
            .as_ref()
            .map(|it| ssh(it, site))
            .transpose()?,
        config: config(spec, inputs.replicas, None)?,
        ..NewNodeGroup::default()
    };
    // Our templates always name an image, and EKS then refuses these two.
    if spec.aws_launch_template.is_none() {
        new.ami_type.clone_from(&spec.ami_type);
        new.release.clone_from(&spec.ami_version);
    }
    Ok(new)
}

/// No sources would open the port to everyone, so the cluster's own group is always among them.
fn ssh(access: &RemoteAccess, site: &Site) -> Result<SshAccess, Fault> {
    let mut sources = Vec::new();
    if !access.public {
        sources.clone_from(&access.source_security_groups);
        sources.push(site.group("cluster")?);
        sources.extend(
            site.has_bastion
                .then(|| site.group("bastion"))
                .transpose()?,
        );
    }
    let key_name = access.ssh_key_name.as_ref().or(site.ssh_key.as_ref());
    Ok(SshAccess {
        key_name: key_name.cloned().unwrap_or_default(),
        sources,
    })
}

pub fn config(
    spec: &ManagedPoolSpec,
    replicas: Replicas,
    found: Option<&NodeConfig>,
) -> Result<NodeConfig, Fault> {
    let taints = spec.taints.iter().map(|it| NodeTaint {
        key: it.key.clone(),
        value: it.value.clone(),
        effect: it.effect.to_uppercase().replace('-', "_"),
    });
    let unavailable = spec.update_config.as_ref().and_then(|it| {
        let percentage = it.max_unavailable_percentage.map(Unavailable::Percentage);
        percentage.or(it.max_unavailable.map(Unavailable::Count))
    });
    Ok(NodeConfig {
        labels: spec.labels.clone(),
        taints: taints.collect(),
        sizes: sizes(spec, replicas, found.map(|it| it.sizes))?,
        unavailable: unavailable
            .or(found.map(|it| it.unavailable))
            .unwrap_or_default(),
        repair: spec.node_repair_config.as_ref().and_then(|it| it.enabled) == Some(true),
    })
}

/// A bound that the spec leaves open stays as it is, until it is in the way.
fn sizes(
    spec: &ManagedPoolSpec,
    replicas: Replicas,
    found: Option<NodeSizes>,
) -> Result<NodeSizes, Fault> {
    let given = spec.scaling.clone().unwrap_or_default();
    let (least, most) = (
        given.min_size.unwrap_or(0),
        given.max_size.unwrap_or(i32::MAX),
    );
    let desired = replicas.within(least, most, found.map(|it| it.desired))?;
    let before = found.unwrap_or(DEFAULT_SIZES);
    Ok(NodeSizes {
        min: given.min_size.unwrap_or(before.min.min(desired)),
        max: given.max_size.unwrap_or(before.max.max(desired)),
        desired,
    })
}

/// The next step for a node group that runs EKS's own images: one minor version at a time, never
/// ahead of the control plane, and never back.
pub fn image_upgrade(
    found: &NodeGroup,
    version: Option<&str>,
    release: &str,
    control_plane: &str,
) -> Result<Option<NodeUpgrade>, Fault> {
    let Some(current) = Minor::parse(&found.version) else {
        return Ok(None);
    };
    let goal = match version {
        None => current,
        Some(text) => Minor::parse(text).ok_or_else(|| {
            let message = format!("the MachinePool's version {text:?} is not one such as v1.33.0");
            Fault::rejected("InvalidVersion", message)
        })?,
    };
    let next = goal.clamp(current, current.next());
    if next > current && Minor::parse(control_plane).is_some_and(|it| it < next) {
        let message = format!("the nodes go to {next} once the control plane runs that version");
        return Err(Fault::waiting("WaitingForEKSControlPlane", message));
    }
    // A release belongs to one version, so it comes with the last step.
    let release = if next < goal { "" } else { release };
    let is_due = next > current || (!release.is_empty() && release != found.release);
    Ok(is_due.then(|| NodeUpgrade::Image {
        version: next.to_string(),
        release: release.into(),
    }))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn open_bounds_make_room_and_given_ones_hold() {
        let sized = |scaling, count, is_autoscaled, found| {
            let spec = serde_json::from_value(json!({"scaling": scaling})).unwrap();
            let sizes = sizes(
                &spec,
                Replicas {
                    count,
                    is_autoscaled,
                },
                found,
            );
            sizes.ok().map(|it| (it.min, it.desired, it.max))
        };
        let found = Some(NodeSizes {
            min: 2,
            max: 9,
            desired: 7,
        });
        assert_eq!(sized(json!(null), 0, false, None), Some((0, 0, 2)));
        assert_eq!(sized(json!(null), 5, false, None), Some((1, 5, 5)));
        assert_eq!(sized(json!(null), 3, false, found), Some((2, 3, 9)));
        assert_eq!(sized(json!({"maxSize": 4}), 5, false, found), None);
        assert_eq!(
            sized(json!({"maxSize": 4}), 1, true, found),
            Some((2, 4, 4))
        );
        assert_eq!(sized(json!({"minSize": 3}), 1, true, None), Some((3, 3, 3)));
    }

    #[test]
    fn upgrades_go_one_minor_at_a_time_behind_the_control_plane() {
        let found = NodeGroup {
            version: "1.31".into(),
            release: "r1".into(),
            ..NodeGroup::default()
        };
        let step = |version, release, control_plane| match image_upgrade(
            &found,
            version,
            release,
            control_plane,
        ) {
            Ok(Some(NodeUpgrade::Image { version, release })) => format!("{version} {release}"),
            Ok(_) => "none".into(),
            Err(fault) => fault.class().into(),
        };
        assert_eq!(step(None, "", "1.33"), "none");
        assert_eq!(step(Some("v1.31.9"), "r1", "1.33"), "none");
        assert_eq!(step(Some("v1.30.0"), "", "1.33"), "none");
        assert_eq!(step(None, "r2", "1.33"), "1.31 r2");
        assert_eq!(step(Some("v1.33.0"), "r3", "1.33"), "1.32 ");
        assert_eq!(step(Some("v1.32.0"), "r3", "1.33"), "1.32 r3");
        assert_eq!(step(Some("v1.32.0"), "", "1.31"), "waiting");
        assert_eq!(step(Some("latest"), "", "1.31"), "rejected");
    }
}
