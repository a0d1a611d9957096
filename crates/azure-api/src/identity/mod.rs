//! AzureClusterIdentity.

use std::collections::BTreeMap;

use capstan_api::admission::{Refusal, Request, Verdict, immutable};
use capstan_api::types::{LabelSelector, V1Beta1Condition};
use capstan_api::{Admission, Column, Definition, Kind, kind, object};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Gates;

kind! {
    /// A way to log in to Azure, and the namespaces whose clusters may use it.
    pub struct AzureClusterIdentity { spec: IdentitySpec, status: IdentityStatus }
    kind: Kind::namespaced(crate::GROUP, "AzureClusterIdentity", "azureclusteridentities", crate::VERSIONS),
    define: |it: Definition| {
        it.hub(|version| version.columns = vec![Column::new("Type", ".spec.type"), Column::AGE])
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum IdentityType {
    #[default]
    ServicePrincipal,
    UserAssignedMSI,
    ManualServicePrincipal,
    ServicePrincipalCertificate,
    WorkloadIdentity,
    UserAssignedIdentityCredential,
}

object! {
    pub struct IdentitySpec {
        required {
            /// How to log in. ManualServicePrincipal is an older name for ServicePrincipal.
            #[serde(rename = "type")]
            pub type_: IdentityType,
            /// The id of the application or managed identity.
            #[serde(rename = "clientID")]
            pub client_id: String,
            /// The Entra tenant.
            #[serde(rename = "tenantID")]
            pub tenant_id: String,
        }
        /// Deprecated: the managed identity's resource id. The client id chooses the identity.
        #[serde(rename = "resourceID")]
        pub resource_id: String,
        /// The Secret that holds a service principal's password or certificate.
        pub client_secret: SecretReference,
        /// A certificate file in the manager's container, used in place of the Secret.
        pub cert_path: String,
        /// The credentials file of a UserAssignedIdentityCredential, in the manager's container.
        pub user_assigned_identity_credentials_path: String,
        /// That file's cloud: public, usgovernment or china. If unset, the cluster's.
        pub user_assigned_identity_credentials_cloud_type: String,
        /// Whose clusters may use the identity: nobody's if unset, and everybody's if empty.
        pub allowed_namespaces: Option<AllowedNamespaces>,
    }

    #[schemars(extend("x-kubernetes-map-type" = "atomic"))]
    pub struct SecretReference {
        /// The Secret's name.
        pub name: String,
        /// The Secret's namespace, if it is not the identity's.
        pub namespace: String,
    }

    pub struct AllowedNamespaces {
        /// Namespaces by name. An empty list names none.
        pub list: Option<Vec<String>>,
        /// Further namespaces, by label. An empty selector chooses none.
        pub selector: Option<LabelSelector>,
    }

    pub struct IdentityStatus {
        /// The identity's state.
        pub conditions: Vec<V1Beta1Condition>,
    }
}

impl AllowedNamespaces {
    /// Whether the namespace is let in whatever its labels.
    pub fn names(&self, namespace: &str) -> bool {
        *self == Self::default() || self.list.iter().flatten().any(|it| it == namespace)
    }

    pub fn has_selector(&self) -> bool {
        (self.selector.as_ref()).is_some_and(|it| *it != LabelSelector::default())
    }

    /// A malformed selector is an error, and lets nothing in.
    pub fn selects(&self, labels: &BTreeMap<String, String>) -> Result<bool, String> {
        match &self.selector {
            Some(selector) if self.has_selector() => selector.matches(labels),
            _ => Ok(false),
        }
    }
}

impl IdentitySpec {
    /// Whether logging in takes the Secret that `clientSecret` names.
    pub fn uses_secret(&self) -> bool {
        match self.type_ {
            IdentityType::ServicePrincipal | IdentityType::ManualServicePrincipal => true,
            IdentityType::ServicePrincipalCertificate => self.cert_path.is_empty(),
            _ => false,
        }
    }
}

pub(crate) fn admit(admission: Admission, _gates: Gates) -> Admission {
    admission.validates::<AzureClusterIdentity>(check, change)
}

fn check(identity: &AzureClusterIdentity) -> Verdict {
    let (spec, mut verdict) = (&identity.spec, Verdict::default());
    let mut refuse = |field: &str, message: &str| {
        let refusal = Refusal::new(format!("spec.{field}"), message);
        verdict.refusals.push(refusal);
    };
    if spec.type_ == IdentityType::UserAssignedIdentityCredential {
        if spec.user_assigned_identity_credentials_path.is_empty() {
            let cure = "is required for this type; name the credentials file";
            refuse("userAssignedIdentityCredentialsPath", cure);
        }
    } else {
        let only = "is only for the type UserAssignedIdentityCredential; remove it";
        if !spec.user_assigned_identity_credentials_path.is_empty() {
            refuse("userAssignedIdentityCredentialsPath", only);
        }
        if !spec
            .user_assigned_identity_credentials_cloud_type
            .is_empty()
        {
            refuse("userAssignedIdentityCredentialsCloudType", only);
        }
    }
    if !spec.resource_id.is_empty() {
        refuse(
            "resourceID",
            "has no effect, since clientID chooses the identity; remove it",
        );
    }
    if !spec.cert_path.is_empty() && spec.type_ != IdentityType::ServicePrincipalCertificate {
        refuse(
            "certPath",
            "is only for the type ServicePrincipalCertificate; remove it",
        );
    }
    if spec.uses_secret() && spec.client_secret.name.is_empty() {
        refuse(
            "clientSecret.name",
            "is required for this type; name the Secret that holds the credential",
        );
    }
    if let Some(allowed) = &spec.allowed_namespaces
        && let Err(message) = allowed.selects(&BTreeMap::new())
    {
        refuse("allowedNamespaces.selector", &message);
    }
    verdict
}

fn change(_: &Request, old: &AzureClusterIdentity, new: &AzureClusterIdentity) -> Vec<Refusal> {
    immutable("spec.type", &old.spec.type_, &new.spec.type_)
}
