//! Bootstrap data that waits in AWS, from before the launch until the Node has joined.

use capstan_aws::{Aws, Tags};
use capstan_aws_api::machine::{
    AwsMachine, AwsMachineSpec, IGNITION_IN_USER_DATA, PARAMETER_STORE,
};
use capstan_reconcile::{Fault, Ownership, Proof, SecretData};
use serde::{Deserialize, Serialize};

use super::controller::role;
use super::owner::{read_mark, write_mark};
use super::pieces::Pieces;
use super::record::{instance_id, merge};
use super::site::{Bucket, Site};
use super::{ignition, permission, title, user_data};
use crate::meta;

/// On a machine whose stash has been deleted.
const REMOVED: &str = "capstan.dev/bootstrap-data-removed";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Stash {
    /// One for each version of the bootstrap Secret that a launch was tried with.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    secrets: Vec<Pieces>,
    #[serde(skip_serializing_if = "Option::is_none")]
    object: Option<Object>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Object {
    bucket: String,
    key: String,
    #[serde(default)]
    best_effort: bool,
}

/// How the data reaches the instance.
enum Route {
    UserData,
    /// With the compressed data.
    Secrets(Pieces, Vec<u8>),
    Bucket,
}

/// A machine's bootstrap data, and where the machine stands.
pub struct Delivery<'a> {
    pub site: &'a Site,
    pub role: &'static str,
    pub data: &'a SecretData,
}

impl Stash {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// What a machine may have stored that has no record.
    pub fn presumed(object: &AwsMachine, site: &Site, role: &str, has_joined: bool) -> Self {
        let bucket = site.bucket.as_ref();
        let bucket = bucket
            .filter(|_| !has_joined && object.spec.ignition.is_some() && !is_inline(&object.spec));
        Self {
            secrets: Pieces::in_spec(&object.spec).into_iter().collect(),
            object: bucket.map(|bucket| Object::new(bucket, role, object)),
        }
    }

    /// This, and what `delivery` is about to store. Nothing, once all has been removed.
    pub fn next(
        &self,
        object: &AwsMachine,
        delivery: Option<&Delivery<'_>>,
    ) -> Result<Self, Fault> {
        if instance_id(&object.spec).is_some()
            && meta::annotation(&object.metadata, REMOVED).is_some()
        {
            return Ok(Self::default());
        }
        let mut next = self.clone();
        match delivery
            .map(|it| it.route(object).map(|route| (it, route)))
            .transpose()?
        {
            Some((_, Route::Secrets(pieces, _))) => {
                next.secrets = vec![pieces];
                merge(&mut next.secrets, &self.secrets);
            }
            Some((it, Route::Bucket)) => {
                next.object = Some(Object::new(it.bucket()?, it.role, object))
            }
            Some((_, Route::UserData)) | None => {}
        }
        Ok(next)
    }

    /// Says in the spec what is stored, so that the Go provider could remove it too.
    pub fn announce(&self, spec: &mut AwsMachineSpec) {
        if let Some(pieces) = self
            .secrets
            .last()
            .filter(|_| Pieces::in_spec(spec).is_none())
        {
            pieces.announce(spec);
        }
    }

    /// Deletes it, and notes that on the machine.
    pub async fn retire(
        &self,
        aws: &Aws,
        proof: &Proof,
        object: &mut AwsMachine,
    ) -> Result<(), Fault> {
        if !self.is_empty() {
            self.remove(aws, proof).await?;
            Pieces::default().announce(&mut object.spec);
            meta::annotate(&mut object.metadata, REMOVED, "");
        }
        Ok(())
    }

    pub async fn remove(&self, aws: &Aws, proof: &Proof) -> Result<(), Fault> {
        for pieces in &self.secrets {
            if pieces.ownership(proof).may_destroy()? {
                pieces.delete(aws).await?;
            }
        }
        let Some(object) = &self.object else {
            return Ok(());
        };
        match object.delete(aws, proof).await {
            Err(fault) if object.best_effort && permission::is_missing(&fault) => Ok(()),
            outcome => outcome,
        }
    }
}

impl Delivery<'_> {
    /// Stores the data, and returns the user data that leads to it.
    pub async fn deliver(
        &self,
        aws: &Aws,
        proof: &Proof,
        object: &mut AwsMachine,
        tags: &Tags,
    ) -> Result<Vec<u8>, Fault> {
        let value = self.data.require("value")?;
        meta::remove_annotation(&mut object.metadata, REMOVED);
        let data = match self.route(object)? {
            Route::UserData => value.to_vec(),
            Route::Secrets(pieces, packed) => {
                if let Some(earlier) = Pieces::in_spec(&object.spec) {
                    earlier.supersede(aws, proof).await?;
                }
                pieces.announce(&mut object.spec);
                pieces.store(aws, &packed, tags).await?
            }
            Route::Bucket => {
                let bucket = self.bucket()?;
                let stored = Object::new(bucket, self.role, object);
                stored.put(aws, proof, value).await?;
                let url = ignition::url(aws, bucket, &stored.key).await?;
                ignition::pointer(object.spec.ignition.as_ref(), &url)
            }
        };
        let compresses =
            object.spec.uncompressed_user_data == Some(false) && !self.is_ignition(&object.spec);
        let data = if compresses {
            user_data::gzip(&data)?
        } else {
            data
        };
        user_data::check_size(&data)?;
        Ok(data)
    }

    fn route(&self, object: &AwsMachine) -> Result<Route, Fault> {
        let (spec, value) = (&object.spec, self.data.require("value")?);
        if self.is_ignition(spec) {
            return Ok(if is_inline(spec) {
                Route::UserData
            } else {
                Route::Bucket
            });
        }
        if spec.cloud_init.insecure_skip_secrets_manager {
            return Ok(Route::UserData);
        }
        let packed = user_data::gzip(value)?;
        let in_parameters = spec.cloud_init.secure_secrets_backend == PARAMETER_STORE;
        let pieces = Pieces::new(
            &object.metadata,
            self.data.metadata(),
            in_parameters,
            packed.len(),
        );
        Ok(Route::Secrets(pieces, packed))
    }

    fn is_ignition(&self, spec: &AwsMachineSpec) -> bool {
        spec.ignition.is_some()
            || self
                .data
                .get("format")
                .is_some_and(|it| it.trim_ascii() == b"ignition")
    }

    fn bucket(&self) -> Result<&Bucket, Fault> {
        self.site.bucket.as_ref().ok_or_else(|| {
            let message = format!(
                "Ignition needs a bucket; set s3Bucket on the AWSCluster, or set \
                 ignition.storageType to {IGNITION_IN_USER_DATA}"
            );
            Fault::rejected("InvalidBucket", message)
        })
    }
}

fn is_inline(spec: &AwsMachineSpec) -> bool {
    spec.ignition
        .as_ref()
        .is_some_and(|it| it.storage_type == IGNITION_IN_USER_DATA)
}

impl Object {
    fn new(bucket: &Bucket, role: &str, machine: &AwsMachine) -> Self {
        Self {
            bucket: bucket.name.clone(),
            key: format!("{role}/{}", meta::name(&machine.metadata)),
            best_effort: bucket.best_effort,
        }
    }

    fn is_named_for(&self, machine: &str) -> bool {
        let keys = [true, false].map(|it| format!("{}/{machine}", role(it)));
        keys.contains(&self.key)
    }

    async fn ownership(&self, aws: &Aws, proof: &Proof) -> Result<Option<Ownership>, Fault> {
        let own = proof.mark();
        let claim = self
            .is_named_for(&own.name)
            .then(|| title::claim_by_name(&own.namespace, &own.name));
        let resource = format!("s3://{}/{}", self.bucket, self.key);
        let mark = aws.object_mark(&self.bucket, &self.key).await?;
        Ok(mark.map(|mark| proof.owns(&resource, read_mark(&mark).as_ref(), claim.as_deref())))
    }

    async fn put(&self, aws: &Aws, proof: &Proof, data: &[u8]) -> Result<(), Fault> {
        if let Some(ownership) = self.ownership(aws, proof).await? {
            ownership.require()?;
        }
        aws.put_object(&self.bucket, &self.key, data, &write_mark(proof.mark()))
            .await
    }

    async fn delete(&self, aws: &Aws, proof: &Proof) -> Result<(), Fault> {
        if let Some(ownership) = self.ownership(aws, proof).await?
            && ownership.may_destroy()?
        {
            aws.delete_object(&self.bucket, &self.key).await?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_roles_folder_holds_a_machines_data() {
        for (key, is_its) in [
            ("node/web", true),
            ("control-plane/web", true),
            ("backups/web", false),
            ("node/db", false),
        ] {
            let object = Object {
                bucket: "b".into(),
                key: key.into(),
                best_effort: false,
            };
            assert_eq!(object.is_named_for("web"), is_its, "{key}");
        }
    }
}
