//! From a machine's spec to its instance.

use capstan_aws::compute::{Disk, Ec2Instance, Image, Launch, Market, MetadataOptions, Network};
use capstan_aws::{Aws, error_code};
use capstan_aws_api::machine::{
    AwsMachine, AwsMachineSpec, DedicatedHost, InstanceMetadataOptions, Volume,
};
use capstan_reconcile::Fault;

use super::hardware::{self, narrow, unless_zero};
use super::image::{self, Lookup};
use super::overruled;
use super::run::Run;
use super::site::{Site, Subnet};
use super::{host, placement};

/// The key pair of a cluster that names none.
pub const DEFAULT_KEY: &str = "default";
const NOT_SHOWN: &str = "InstanceNotReady";

/// Sends the request, which its client token makes safe to repeat.
pub async fn run(aws: &Aws, launch: &Launch) -> Result<Ec2Instance, Fault> {
    aws.run_instance(launch)
        .await
        .map_err(|fault| match error_code(&fault) {
            // An earlier request succeeded, and its AMI or user data has changed since.
            Some("IdempotentParameterMismatch" | "IdempotentInstanceTerminated") => {
                let message = format!(
                    "an instance was launched for {}, but EC2 does not show it",
                    launch.name
                );
                Fault::transient(NOT_SHOWN, message).with_detail(fault)
            }
            _ => fault,
        })
}

impl Run<'_> {
    pub async fn launch(&self, object: &mut AwsMachine) -> Result<Ec2Instance, Fault> {
        let (aws, site) = (self.aws, &self.inputs.site);
        let Some((inputs, delivery)) = self.inputs.launch.as_ref().zip(self.inputs.delivery())
        else {
            return Err(Fault::waiting(
                "WaitingForBootstrapData",
                "there is no bootstrap data",
            ));
        };
        // What can be refused comes before what must be cleaned up.
        let spec = object.spec.clone();
        let lookup = Lookup::new(
            &spec.image_lookup_format,
            &spec.image_lookup_org,
            &spec.image_lookup_base_os,
        );
        let version = inputs.version.as_deref();
        let ami = image::find(
            aws,
            site,
            &spec.ami,
            &lookup,
            spec.instance_type.trim(),
            version,
        )
        .await?;
        let image = image::require(aws, &ami).await?;
        let mut launch = from_spec(&spec, site, &image)?;
        let mut zone = inputs.zone.clone();
        if spec.network_interfaces.is_empty() || spec.dynamic_host_allocation.is_some() {
            let subnet = placement::subnet(aws, site, &spec, zone.as_deref()).await?;
            zone = Some(subnet.zone.clone());
            if spec.network_interfaces.is_empty() {
                launch.network =
                    new_interface(&spec, site, subnet, self.wanted_groups(&spec).await?.all())?;
            }
        }
        launch.name.clone_from(&self.proof.mark().name);
        launch.client_token = self.token().into();
        launch.tags = self.tags(&spec);
        launch.user_data = delivery
            .deliver(aws, self.proof, object, &launch.tags)
            .await?;
        if let Some((allocation, zone)) = spec.dynamic_host_allocation.as_ref().zip(zone) {
            let mut tags = self.additional_tags(&spec);
            tags.extend(allocation.tags.clone());
            let known = super::record::allocated_host(object);
            let host = host::provide(aws, self.proof, known, &launch.instance_type, &zone, tags);
            launch.host = self.machines.doubts.creating(self.token(), host).await?;
            object.status.dedicated_host = Some(DedicatedHost {
                id: launch.host.clone(),
            });
        }
        let instance = self
            .machines
            .doubts
            .creating(self.token(), run(aws, &launch))
            .await?;
        self.pass.event(
            "SuccessfulCreate",
            format!("launched instance {}", instance.id),
        );
        if let Some(root) = &spec.root_volume {
            overruled::root_device(self.pass, root, &image.id, &image.root_device);
        }
        if overruled::has_idle_family(site, &spec.ami, &lookup) {
            overruled::family(self.pass, &image.id);
        }
        Ok(instance)
    }
}

/// All of the request that needs no call.
fn from_spec(spec: &AwsMachineSpec, site: &Site, image: &Image) -> Result<Launch, Fault> {
    let given = |text: &Option<String>| text.as_deref().unwrap_or_default().trim().to_owned();
    let default_key = if site.is_external { "" } else { DEFAULT_KEY };
    let has_host = spec.host_id.is_some() || spec.dynamic_host_allocation.is_some();
    Ok(Launch {
        instance_type: spec.instance_type.trim().into(),
        image: image.id.clone(),
        key: (spec.ssh_key_name.as_deref().or(site.ssh_key.as_deref()))
            .unwrap_or(default_key)
            .into(),
        profile: spec.iam_instance_profile.trim().into(),
        network: Network::Lent(spec.network_interfaces.clone()),
        disks: disks(spec, image)?,
        market: market(spec),
        reservation: given(&spec.capacity_reservation_id),
        reservation_preference: hardware::reservation_preference(
            &spec.capacity_reservation_preference,
        ),
        tenancy: spec.tenancy.clone(),
        placement_group: spec.placement_group_name.clone(),
        partition: unless_zero(spec.placement_group_partition),
        host: given(&spec.host_id),
        affinity: Some(spec.host_affinity.clone())
            .filter(|_| has_host || spec.tenancy == "host")
            .unwrap_or_default(),
        sev_snp: match spec.cpu_options.confidential_compute.as_str() {
            "" => "",
            "Disabled" => "disabled",
            _ => "enabled",
        }
        .into(),
        nested_virtualization: spec.cpu_options.nested_virtualization.clone(),
        metadata: Some(metadata_options(spec)),
        names: spec.private_dns_name.as_ref().map(hardware::dns_names),
        ..Launch::default()
    })
}

pub fn metadata_options(spec: &AwsMachineSpec) -> MetadataOptions {
    let options = spec.instance_metadata_options.clone();
    hardware::metadata(&options.unwrap_or_else(InstanceMetadataOptions::standard))
}

fn new_interface(
    spec: &AwsMachineSpec,
    site: &Site,
    subnet: Subnet,
    groups: Vec<String>,
) -> Result<Network, Fault> {
    let primary_ipv6 = match spec.assign_primary_ipv6.as_str() {
        "enabled" if !subnet.is_ipv6 => {
            let message = format!(
                "assignPrimaryIPv6 is enabled, but subnet {} has no IPv6 block",
                subnet.id
            );
            return Err(Fault::rejected("InvalidSubnet", message));
        }
        "" => site.has_ipv6 && subnet.is_ipv6,
        setting => setting == "enabled",
    };
    Ok(Network::New {
        subnet: subnet.id,
        groups,
        interface_type: spec.network_interface_type.clone(),
        // An Elastic IP is attached later, and would replace this address.
        public_ip: spec
            .public_ip
            .map(|wanted| wanted && spec.elastic_ip_pool.is_none()),
        primary_ipv6,
    })
}

fn market(spec: &AwsMachineSpec) -> Market {
    let max_price = spec
        .spot_market_options
        .as_ref()
        .and_then(|it| it.max_price.as_deref());
    match spec.market_type.as_str() {
        "CapacityBlock" => Market::CapacityBlock,
        _ if spec.is_spot() => Market::Spot {
            max_price: max_price.unwrap_or_default().trim().into(),
        },
        _ => Market::OnDemand,
    }
}

fn disks(spec: &AwsMachineSpec, image: &Image) -> Result<Vec<Disk>, Fault> {
    if let Some((root, needed)) = spec.root_volume.as_ref().zip(image.root_size)
        && root.size < needed.into()
    {
        let message = format!(
            "rootVolume.size is {} GiB, but AMI {} needs {needed}",
            root.size, image.id
        );
        return Err(Fault::rejected("InvalidVolume", message));
    }
    let root = spec
        .root_volume
        .iter()
        .map(|it| disk(it, &image.root_device));
    let others = spec
        .non_root_volumes
        .iter()
        .map(|it| disk(it, &it.device_name));
    Ok(root.chain(others).collect())
}

fn disk(volume: &Volume, device: &str) -> Disk {
    let key = volume.encryption_key.trim();
    Disk {
        device: device.into(),
        size: narrow(volume.size),
        type_: volume.type_.clone(),
        iops: unless_zero(volume.iops),
        throughput: volume.throughput.map(narrow),
        encrypted: if key.is_empty() {
            volume.encrypted
        } else {
            Some(true)
        },
        key: key.into(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn request(spec: Value, site: &Site) -> Result<Launch, Fault> {
        let image = Image {
            root_device: "/dev/xvda".into(),
            root_size: Some(20),
            ..Image::default()
        };
        from_spec(&serde_json::from_value(spec).unwrap(), site, &image)
    }

    #[test]
    fn the_key_is_the_machines_then_the_clusters_then_the_default() {
        let key = |spec, ssh_key: Option<&str>, is_external| {
            let site = Site {
                ssh_key: ssh_key.map(Into::into),
                is_external,
                ..Site::default()
            };
            request(spec, &site).unwrap().key
        };
        assert_eq!(key(json!({"sshKeyName": ""}), Some("ops"), false), "");
        assert_eq!(key(json!({}), Some("ops"), false), "ops");
        assert_eq!(key(json!({}), None, false), "default");
        assert_eq!(key(json!({}), None, true), "");
    }

    #[test]
    fn a_root_volume_replaces_the_images_and_must_hold_it() {
        let root = |size| json!({"rootVolume": {"size": size, "encryptionKey": "k"}});
        let disks = request(root(20), &Site::default()).unwrap().disks;
        assert_eq!(
            (disks[0].device.as_str(), disks[0].encrypted),
            ("/dev/xvda", Some(true))
        );
        let why = request(root(19), &Site::default()).err().unwrap().why();
        assert!(
            why.message.contains("19 GiB") && why.message.ends_with("needs 20"),
            "{why}"
        );
    }
}
