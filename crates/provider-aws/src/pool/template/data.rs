//! From a pool's spec to the content of a template's version.

use std::collections::{BTreeMap, BTreeSet};

use capstan_aws::scaling::{Disk, Market, TemplateData, TemplateVersion};
use capstan_aws_api::machine::Volume;
use capstan_aws_api::pool::LaunchTemplate;
use capstan_reconcile::Fault;

use super::{Blueprint, HASH_TAG};
use crate::machine::hardware::{self, narrow, unless_zero};
use crate::machine::image::{self, Lookup};
use crate::machine::placement;
use crate::marks;
use crate::names::{SECRET_TAG, sha256};

impl Blueprint<'_> {
    /// Also stores the bootstrap data, where it goes to the bucket.
    pub(super) async fn data(
        &self,
        latest: Option<&TemplateVersion>,
    ) -> Result<TemplateData, Fault> {
        let (spec, secret) = (self.spec, self.bootstrap.secret()?);
        let hash = sha256(secret.require("value")?);
        let image = self.image().await?;
        let secret_key = format!("{}/{}", self.proof.mark().namespace, secret.name());
        let mut instance_tags = marks::marked(self.tags(), self.proof);
        instance_tags.extend([
            (SECRET_TAG.into(), secret_key),
            (HASH_TAG.into(), hash.clone()),
        ]);
        let metadata = spec.instance_metadata_options.as_ref();
        let dns = spec.private_dns_name.clone().unwrap_or_default();
        Ok(TemplateData {
            instance_type: spec.instance_type.clone(),
            key_name: spec.ssh_key_name.clone().unwrap_or_default(),
            profile: spec.iam_instance_profile.clone(),
            security_groups: self.security_groups().await?,
            disks: self.disks(&image, latest.map(|it| &it.data)).await?,
            image,
            market: market(spec),
            metadata: metadata.map(hardware::metadata),
            dns: hardware::dns_names(&dns),
            reservation: spec.capacity_reservation_id.clone().unwrap_or_default(),
            reservation_preference: hardware::reservation_preference(
                &spec.capacity_reservation_preference,
            ),
            instance_tags,
            volume_tags: self.tags(),
            user_data: self.user_data(secret, &hash, latest).await?,
        })
    }

    pub(super) fn lookup(&self) -> Lookup {
        Lookup {
            format: self.spec.image_lookup_format.clone(),
            org: self.spec.image_lookup_org.clone(),
            base_os: self.spec.image_lookup_base_os.clone(),
        }
    }

    async fn image(&self) -> Result<String, Fault> {
        let (spec, lookup) = (self.spec, self.lookup());
        let (ami, version) = (&spec.ami, self.kubernetes_version);
        image::find(
            self.aws,
            self.site,
            ami,
            &lookup,
            &spec.instance_type,
            version,
        )
        .await
    }

    async fn security_groups(&self) -> Result<BTreeSet<String>, Fault> {
        let second = if self.site.is_eks {
            "node-eks-additional"
        } else {
            "lb"
        };
        let mut ids = BTreeSet::from([self.site.group("node")?, self.site.group(second)?]);
        ids.extend(placement::group_ids(self.aws, &self.spec.additional_security_groups).await?);
        Ok(ids)
    }

    async fn disks(
        &self,
        image: &str,
        latest: Option<&TemplateData>,
    ) -> Result<BTreeMap<String, Disk>, Fault> {
        let volumes = self.spec.non_root_volumes.iter();
        let mut disks: BTreeMap<_, _> = volumes
            .map(|it| (it.device_name.clone(), disk(it)))
            .collect();
        let Some(root) = &self.spec.root_volume else {
            return Ok(disks);
        };
        // An image's root device never changes, and the image may have been deregistered since.
        let known = latest
            .filter(|it| it.image == image)
            .and_then(|it| root_disk(it, self.spec));
        let device = match known.filter(|(_, found)| **found == disk(root)) {
            Some((device, _)) => device.clone(),
            None => self.root_device(image, root).await?,
        };
        disks.insert(device, disk(root));
        Ok(disks)
    }

    async fn root_device(&self, image: &str, root: &Volume) -> Result<String, Fault> {
        let found = image::require(self.aws, image).await?;
        if let Some(least) = found
            .root_size
            .filter(|least| root.size < i64::from(*least))
        {
            let message = format!(
                "spec.awsLaunchTemplate.rootVolume.size is {} GiB, but image {image} needs {least}",
                root.size
            );
            return Err(Fault::rejected("InvalidSpec", message));
        }
        Ok(found.root_device)
    }
}

/// The one disk of a version that is none of the spec's other volumes.
pub(super) fn root_disk<'a>(
    data: &'a TemplateData,
    spec: &LaunchTemplate,
) -> Option<(&'a String, &'a Disk)> {
    let others = &spec.non_root_volumes;
    let disks = data.disks.iter();
    let mut left = disks.filter(|(device, _)| others.iter().all(|it| it.device_name != **device));
    left.next()
        .filter(|_| left.next().is_none() && data.disks.len() == others.len() + 1)
}

fn market(spec: &LaunchTemplate) -> Market {
    match (spec.market_type.as_str(), &spec.spot_market_options) {
        ("CapacityBlock", _) => Market::CapacityBlock,
        ("Spot", options) | ("", options @ Some(_)) => Market::Spot {
            max_price: options.iter().flat_map(|it| it.max_price.clone()).collect(),
        },
        _ => Market::OnDemand,
    }
}

fn disk(volume: &Volume) -> Disk {
    let has_key = !volume.encryption_key.is_empty();
    Disk {
        size: Some(narrow(volume.size)),
        kind: volume.type_.clone(),
        iops: unless_zero(volume.iops),
        throughput: volume.throughput.map(narrow),
        encrypted: has_key.then_some(true).or(volume.encrypted),
        key: volume.encryption_key.clone(),
    }
}
