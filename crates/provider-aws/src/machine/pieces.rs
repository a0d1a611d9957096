//! Bootstrap data in numbered entries of Secrets Manager or Parameter Store.
//!
//! The provider may not read their tags, so the name is the mark: it is shaped as the Go provider's
//! UUID, but is of version 8 and begins with a digest of the machine's namespace and name.

use aws_lc_rs::digest::{SHA256, digest};
use base64::prelude::{BASE64_STANDARD, Engine};
use capstan_api::ObjectMeta;
use capstan_aws::{Aws, Tags};
use capstan_aws_api::machine::AwsMachineSpec;
use capstan_reconcile::{Fault, Ownership, Proof};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::user_data;
use crate::meta;

/// `clusterawsadm` grants only names that begin so.
const SECRETS: &str = "aws.cluster.x-k8s.io/";
const PARAMETERS: &str = "/cluster.x-k8s.io/";
const SECRET_BYTES: usize = 48 * 1024;
/// In base64 this fits a standard parameter.
const PARAMETER_BYTES: usize = 3000;
/// More than the largest Kubernetes Secret needs.
const MOST_PIECES: i32 = 400;
/// Of a hyphenated UUID: its first three groups.
const STEM: usize = 19;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pieces {
    prefix: String,
    count: i32,
}

impl Pieces {
    /// Each version of the Secret gets other names, since an entry cannot be overwritten.
    pub fn new(
        machine: &ObjectMeta,
        secret: &ObjectMeta,
        in_parameters: bool,
        bytes: usize,
    ) -> Self {
        let owner = id(&format!(
            "{}/{}",
            machine.namespace.as_deref().unwrap_or_default(),
            meta::name(machine)
        ));
        let version = [&machine.uid, &secret.uid, &secret.resource_version];
        let version = id(&version
            .map(|it| it.as_deref().unwrap_or_default())
            .join("/"));
        let root = if in_parameters { PARAMETERS } else { SECRETS };
        let mut pieces = Self {
            prefix: root
                .chars()
                .chain(owner.chars().take(STEM))
                .chain(version.chars().skip(STEM))
                .collect(),
            count: 0,
        };
        pieces.count = i32::try_from(bytes.div_ceil(pieces.size())).unwrap_or(MOST_PIECES);
        pieces
    }

    pub fn in_spec(spec: &AwsMachineSpec) -> Option<Self> {
        let init = &spec.cloud_init;
        (!init.secret_prefix.is_empty()).then(|| Self {
            prefix: init.secret_prefix.clone(),
            count: init.secret_count,
        })
    }

    pub fn announce(&self, spec: &mut AwsMachineSpec) {
        spec.cloud_init.secret_prefix.clone_from(&self.prefix);
        spec.cloud_init.secret_count = self.count;
    }

    pub fn claim(&self) -> String {
        format!("secrets {}", self.prefix)
    }

    pub fn ownership(&self, proof: &Proof) -> Ownership {
        let mark = proof.mark();
        if self.is_named_for(&mark.namespace, &mark.name) {
            return Ownership::Ours;
        }
        let claim = self.is_gos_by_shape().then(|| self.claim());
        proof.owns(&self.claim(), None, claim.as_deref())
    }

    /// Makes way for a launch's own entries, where the spec already names these.
    pub async fn supersede(&self, aws: &Aws, proof: &Proof) -> Result<(), Fault> {
        if self.ownership(proof) != Ownership::Ours {
            let message = "cloudInit.secretPrefix is set by the provider, and this one is not this \
                           machine's; remove it and secretCount";
            return Err(Fault::rejected("InvalidSecretPrefix", message));
        }
        // Ours stay in the record. The Go provider's can be told only while the spec names them.
        match self.is_ours_by_shape() {
            true => Ok(()),
            false => self.delete(aws).await,
        }
    }

    /// Returns the user data that fetches them.
    pub async fn store(&self, aws: &Aws, packed: &[u8], tags: &Tags) -> Result<Vec<u8>, Fault> {
        let names = self.names();
        for (name, piece) in names.iter().zip(packed.chunks(self.size())) {
            match self.in_parameters() {
                true => {
                    aws.create_secret_parameter(name, &BASE64_STANDARD.encode(piece), tags)
                        .await?
                }
                false => aws.create_secret(name, piece, tags).await?,
            }
        }
        let store = if self.in_parameters() {
            "ssm"
        } else {
            "secretsmanager"
        };
        Ok(user_data::fetcher(aws.region(), store, &names))
    }

    pub async fn delete(&self, aws: &Aws) -> Result<(), Fault> {
        for name in self.names() {
            let deleted = match self.in_parameters() {
                true => aws.delete_parameter(&name).await,
                false => aws.delete_secret(&name).await,
            };
            match deleted {
                // The instance has just deleted it.
                Err(fault) if fault.why().message.contains("for deletion") => {}
                deleted => deleted?,
            }
        }
        Ok(())
    }

    fn names(&self) -> Vec<String> {
        let separator = if self.in_parameters() { '/' } else { '-' };
        let name = |index| format!("{}{separator}{index}", self.prefix);
        (0..self.count.min(MOST_PIECES)).map(name).collect()
    }

    fn in_parameters(&self) -> bool {
        self.prefix.starts_with('/')
    }

    fn size(&self) -> usize {
        if self.in_parameters() {
            PARAMETER_BYTES
        } else {
            SECRET_BYTES
        }
    }

    fn below_root(&self) -> Option<&str> {
        let mut roots = [SECRETS, PARAMETERS].into_iter();
        roots.find_map(|root| self.prefix.strip_prefix(root))
    }

    fn uuid(&self) -> Option<Uuid> {
        Uuid::try_parse(self.below_root()?).ok()
    }

    /// The spec can name any entry of the account, so no other name may be claimed.
    fn is_gos_by_shape(&self) -> bool {
        self.uuid().is_some() && !self.is_ours_by_shape()
    }

    fn is_ours_by_shape(&self) -> bool {
        self.uuid().is_some_and(|it| it.get_version_num() == 8)
    }

    fn is_named_for(&self, namespace: &str, name: &str) -> bool {
        let own = id(&format!("{namespace}/{name}"));
        self.below_root()
            .is_some_and(|rest| rest.len() == own.len() && rest.get(..STEM) == own.get(..STEM))
    }
}

fn id(text: &str) -> String {
    let digest = digest(&SHA256, text.as_bytes());
    let bytes = digest.as_ref().first_chunk().copied().unwrap_or_default();
    uuid::Builder::from_custom_bytes(bytes)
        .into_uuid()
        .to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn object(namespace: &str, version: &str) -> ObjectMeta {
        ObjectMeta {
            namespace: Some(namespace.into()),
            name: Some("web".into()),
            resource_version: Some(version.into()),
            ..ObjectMeta::default()
        }
    }

    #[test]
    fn a_name_says_whose_the_data_is() {
        let pieces = |version| Pieces::new(&object("a", ""), &object("a", version), true, 3001);
        assert_ne!(pieces("1"), pieces("2"));
        for pieces in [pieces("1"), pieces("2")] {
            assert!(pieces.is_named_for("a", "web") && pieces.is_ours_by_shape());
            assert!(!pieces.is_named_for("b", "web"));
            assert_eq!(
                pieces.names(),
                [0, 1].map(|it| format!("{}/{it}", pieces.prefix))
            );
        }
    }

    #[test]
    fn the_go_providers_entries_are_found_by_its_names() {
        let prefix = format!("{SECRETS}0f8fad5b-d9cb-469f-a165-70867728950e");
        let pieces = Pieces {
            prefix: prefix.clone(),
            count: i32::MAX,
        };
        assert!(pieces.is_gos_by_shape() && !pieces.is_ours_by_shape());
        assert_eq!(pieces.names()[1], format!("{prefix}-1"));
        assert_eq!(pieces.names().len(), 400);
    }

    #[test]
    fn no_other_name_passes_for_the_go_providers() {
        for prefix in [
            "prod/db",
            "/prod/0f8fad5b-d9cb-469f-a165-70867728950e",
            "aws.cluster.x-k8s.io/db",
        ] {
            let pieces = Pieces {
                prefix: prefix.into(),
                count: 1,
            };
            assert!(!pieces.is_gos_by_shape(), "{prefix}");
        }
    }
}
