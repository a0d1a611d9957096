//! The launch template of either kind of pool.

mod compare;
mod data;
mod overruled;
mod user_data;

use std::collections::BTreeSet;

use capstan_api::ObjectMeta;
use capstan_aws::scaling::{Effect, Template, TemplateData, TemplateVersion};
use capstan_aws::{Aws, Tags};
use capstan_aws_api::machine::{Ignition, Volume};
use capstan_aws_api::pool::LaunchTemplate;
use capstan_reconcile::{Fault, Ownership, Proof, Reader, SecretData, Unsupported, Why};
use serde::Serialize;
use serde_json::json;

use super::tags::{self, Retag};
use crate::machine::site::Site;
use crate::names::{SECRET_TAG, sha256};
use crate::{marks, meta, names};
use compare::Allowance;

pub const READY: &str = "LaunchTemplateReady";

/// On instances: the SHA-256 of the bootstrap data.
const HASH_TAG: &str = "sigs.k8s.io/cluster-api-provider-aws/bootstrap-data-hash";

/// A pool that exists still scales and reports its instances while this is awaited.
#[derive(Serialize)]
pub enum Bootstrap {
    Ready(SecretData),
    Awaited { reason: String, message: String },
}

impl Bootstrap {
    pub async fn read(reader: &Reader, secret: Option<&str>, is_new: bool) -> Result<Self, Fault> {
        match reader.bootstrap_data(secret).await {
            Ok(data) => Ok(Self::Ready(data)),
            Err(Fault::Waiting(why)) if !is_new && why.reason != "CacheSyncing" => {
                Ok(Self::Awaited {
                    reason: why.reason.into_owned(),
                    message: why.message,
                })
            }
            Err(fault) => Err(fault),
        }
    }

    fn secret(&self) -> Result<&SecretData, Fault> {
        match self {
            Self::Ready(data) => Ok(data),
            Self::Awaited { reason, message } => {
                Err(Fault::Waiting(Why::new(reason.clone(), message)))
            }
        }
    }
}

pub fn unsupported(spec: &LaunchTemplate, named: Option<&str>) -> Vec<Unsupported> {
    let fields = spec.unsupported(named).into_iter();
    fields
        .map(|(field, cure)| Unsupported::new(field, cure))
        .collect()
}

/// What a record remembers of the fields that the Go provider does not compare, from a takeover
/// until one of them is edited. `previous` is what it remembered before, if there was a record.
pub fn inheritance(spec: &LaunchTemplate, previous: Option<&str>, is_new: bool) -> String {
    let metadata = spec.instance_metadata_options.as_ref();
    let root = spec.root_volume.clone().map(|root| Volume {
        device_name: String::new(),
        ..root
    });
    let mut fields = json!([
        root,
        spec.non_root_volumes,
        spec.market_type,
        spec.capacity_reservation_preference,
        metadata.map(|it| &it.http_protocol_ipv6),
    ]);
    fields.sort_all_objects();
    let mut now = sha256(fields.to_string().as_bytes());
    now.truncate(16);
    match previous.map_or(!is_new, |before| before == now) {
        true => now,
        false => String::new(),
    }
}

/// The Go provider's templates name their bootstrap Secret, and so their namespace.
pub fn claims(kind: &str, object: &ObjectMeta, id: &str) -> Vec<String> {
    let namespace = object.namespace.as_deref().unwrap_or_default();
    let by_id = (!id.is_empty()).then(|| id.to_owned());
    let by_name = claim(kind, namespace, meta::name(object));
    by_id.into_iter().chain([by_name]).collect()
}

fn claim(kind: &str, namespace: &str, pool: &str) -> String {
    format!("launch template of {kind} {namespace}/{pool}")
}

/// A template that exists.
pub struct Found {
    pub template: Template,
    pub latest: TemplateVersion,
}

impl Found {
    pub async fn read(aws: &Aws, name: &str) -> Result<Option<Self>, Fault> {
        let Some(template) = aws.template(name).await? else {
            return Ok(None);
        };
        let latest = aws
            .latest_template_version(&template)
            .await?
            .ok_or_else(|| {
                let message =
                    format!("AWS does not show the versions of launch template {name} yet");
                Fault::transient("AWSNotReady", message)
            })?;
        Ok(Some(Self { template, latest }))
    }

    pub fn ownership(&self, proof: &Proof, kind: &str, cluster: &str) -> Ownership {
        let secret = self.latest.data.instance_tags.get(SECRET_TAG);
        let key = match secret.and_then(|secret| secret.split_once('/')) {
            Some((namespace, _)) => claim(kind, namespace, &proof.mark().name),
            None => self.template.id.clone(),
        };
        let claims = Vec::from_iter(names::is_owned(&self.template.tags, cluster).then_some(key));
        let resource = format!("launch template {}", self.template.name);
        marks::judge(proof, &resource, &self.template.tags, &claims)
    }

    /// Its stored bootstrap data goes first, since only the versions say where that is.
    pub async fn destroy(&self, aws: &Aws, bucket: &str) -> Result<(), Fault> {
        if !bucket.is_empty() {
            let versions = aws.template_versions(&self.template).await?;
            for hash in hashes(versions.iter().map(|it| &it.data)) {
                user_data::discard(aws, bucket, &self.template.name, hash).await?;
            }
        }
        aws.delete_template(&self.template).await
    }
}

/// All that a pool's template is made from.
pub struct Blueprint<'a> {
    pub aws: &'a Aws,
    pub proof: &'a Proof,
    pub site: &'a Site,
    pub name: &'a str,
    pub spec: &'a LaunchTemplate,
    pub ignition: Option<&'a Ignition>,
    pub kubernetes_version: Option<&'a str>,
    pub bootstrap: &'a Bootstrap,
    pub additional: &'a Tags,
    /// The additional tags as they were last applied.
    pub applied: &'a Tags,
    /// See [`inheritance`].
    pub is_inherited: bool,
}

/// A version that is due.
pub struct Revision {
    data: TemplateData,
    why: String,
    /// Whether more has changed than the content of the bootstrap data.
    pub outdates_instances: bool,
}

impl Blueprint<'_> {
    pub async fn create(&self) -> Result<Found, Fault> {
        let data = self.data(None).await?;
        let tags = marks::marked(self.tags(), self.proof);
        let template = self.aws.create_template(self.name, &tags, &data).await?;
        let latest = TemplateVersion {
            number: 1,
            is_default: true,
            is_native: true,
            created: None,
            data,
        };
        Ok(Found { template, latest })
    }

    pub async fn revision(&self, found: &Found) -> Result<Option<Revision>, Fault> {
        let (latest, data) = (&found.latest, self.data(Some(&found.latest)).await?);
        let allowance = Allowance {
            untracked: !latest.is_native && self.is_inherited,
            tags: !latest.is_native && self.applied == self.additional,
        };
        let mut differences = compare::outdating(&latest.data, &data, allowance);
        let outdates_instances = !differences.is_empty();
        if compare::bootstrap_differs(&latest.data, &data) {
            differences.push("bootstrap data");
        }
        Ok((!differences.is_empty()).then(|| Revision {
            data,
            why: differences.join(", "),
            outdates_instances,
        }))
    }

    /// Adds the version. Only the default, the one before it and the one `in_use` stay beside it.
    pub async fn revise(
        &self,
        found: &mut Found,
        revision: Revision,
        effect: Effect,
        in_use: Option<i64>,
    ) -> Result<(), Fault> {
        let Revision { data, why, .. } = revision;
        self.prune(found, &data, in_use).await?;
        // The same while a read still shows the version before, so a repeat makes no second one.
        let request = json!([found.template.id, found.latest.number, data]);
        let token = sha256(request.to_string().as_bytes());
        let adding = self
            .aws
            .add_template_version(&found.template, &data, &token, &why, effect);
        found.latest = TemplateVersion {
            number: adding.await?,
            is_default: false,
            is_native: true,
            created: None,
            data,
        };
        Ok(())
    }

    pub async fn retag(&self, found: &Found) -> Result<(), Fault> {
        let retag = Retag::new(&found.template.tags, &self.tags(), self.applied);
        if !retag.set.is_empty() {
            self.aws.create_tags(&found.template.id, &retag.set).await?;
        }
        self.aws
            .delete_tags(&found.template.id, &retag.remove)
            .await
    }

    fn tags(&self) -> Tags {
        tags::of_nodes(&self.site.kubernetes_cluster, self.name, self.additional)
    }

    async fn prune(
        &self,
        found: &Found,
        next: &TemplateData,
        in_use: Option<i64>,
    ) -> Result<(), Fault> {
        let versions = self.aws.template_versions(&found.template).await?;
        let (kept, old): (Vec<_>, Vec<_>) = versions.iter().partition(|it| {
            it.is_default || it.number >= found.latest.number || Some(it.number) == in_use
        });
        if let Some(bucket) = self.bucket() {
            let needed = hashes(kept.iter().map(|it| &it.data).chain([next]));
            for hash in hashes(old.iter().map(|it| &it.data)).difference(&needed) {
                user_data::discard(self.aws, &bucket.name, self.name, hash).await?;
            }
        }
        let numbers: Vec<_> = old.iter().map(|it| it.number).collect();
        self.aws.prune_template(&found.template, &numbers).await
    }
}

fn hashes<'a>(versions: impl Iterator<Item = &'a TemplateData>) -> BTreeSet<&'a String> {
    versions
        .filter_map(|data| data.instance_tags.get(HASH_TAG))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_inheritance_starts_at_a_takeover_and_ends_with_an_edit() {
        let mut spec = LaunchTemplate::default();
        assert_eq!(inheritance(&spec, None, true), "");
        assert_eq!(inheritance(&spec, Some(""), false), "");
        let first = inheritance(&spec, None, false);
        spec.instance_type = "m5.large".into();
        assert_eq!(inheritance(&spec, Some(&first), false), first);
        assert_eq!(first.len(), 16);
        spec.root_volume = Some(Default::default());
        assert_eq!(inheritance(&spec, Some(&first), false), "");
    }
}
