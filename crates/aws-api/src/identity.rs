use std::collections::BTreeMap;
use std::fmt;

use capstan_api::types::{LabelRequirement, LabelSelector};
use capstan_api::{Definition, Kind, kind, object};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{GROUP, VERSIONS};

/// The only name that an AWSClusterControllerIdentity may have.
pub const CONTROLLER_IDENTITY: &str = "default";
/// Has `clusterctl move` take an object and all that it owns.
pub const MOVE_HIERARCHY: &str = "clusterctl.cluster.x-k8s.io/move-hierarchy";

kind! {
    /// Says which namespaces may use the manager's own AWS credentials.
    pub struct AwsClusterControllerIdentity { spec: ControllerIdentitySpec }
    kind: identity("AWSClusterControllerIdentity", "awsclustercontrolleridentities"),
    define: |it| define(it, "awsci"),
}

kind! {
    /// An IAM role to assume, and the namespaces that may use it.
    pub struct AwsClusterRoleIdentity { spec: RoleIdentitySpec }
    kind: identity("AWSClusterRoleIdentity", "awsclusterroleidentities"),
    define: |it| define(it, "awsri"),
}

kind! {
    /// An access key, and the namespaces that may use it.
    pub struct AwsClusterStaticIdentity { spec: StaticIdentitySpec }
    kind: identity("AWSClusterStaticIdentity", "awsclusterstaticidentities"),
    define: |it| define(it, "awssi"),
}

const fn identity(kind: &'static str, plural: &'static str) -> Kind {
    Kind::cluster(GROUP, kind, plural, VERSIONS)
}

fn define(definition: Definition, short_name: &'static str) -> Definition {
    definition
        .short_name(short_name)
        .labelled(MOVE_HIERARCHY)
        .unserved("v1beta1")
}

object! {
    pub struct ControllerIdentitySpec {
        pub allowed_namespaces: Option<AllowedNamespaces>,
    }

    pub struct RoleIdentitySpec {
        required {
            /// The role to assume.
            #[serde(rename = "roleARN")]
            pub role_arn: String,
        }
        pub allowed_namespaces: Option<AllowedNamespaces>,
        /// How long each session lasts. Defaults to 900.
        #[schemars(range(min = 900, max = 43200))]
        pub duration_seconds: Option<i32>,
        /// The external id that the role's trust policy asks for.
        #[serde(rename = "externalID")]
        pub external_id: String,
        /// A JSON policy that narrows what each session may do.
        pub inline_policy: String,
        /// Managed policies that narrow what each session may do.
        #[serde(rename = "policyARNs")]
        pub policy_arns: Vec<String>,
        /// The name that sessions have in CloudTrail.
        pub session_name: String,
        /// The identity that assumes the role. It must allow the user's namespace too.
        pub source_identity_ref: Option<IdentityRef>,
    }

    pub struct StaticIdentitySpec {
        required {
            /// A Secret in the manager's namespace, with the keys AccessKeyID, SecretAccessKey and optionally SessionToken.
            pub secret_ref: String,
        }
        pub allowed_namespaces: Option<AllowedNamespaces>,
    }

    /// The namespaces that may use the identity: none if unset, all if `{}`, and otherwise those that the list or the selector names.
    #[schemars(extend("nullable" = true))]
    pub struct AllowedNamespaces {
        /// Namespaces by name.
        #[schemars(extend("nullable" = true))]
        pub list: Option<Vec<String>>,
        /// Namespaces by label. An empty selector adds none.
        pub selector: NamespaceSelector,
    }

    // Not a `LabelSelector`, which cannot tell `matchLabels: {}` (nobody) from `{}` (everybody).
    #[schemars(extend("x-kubernetes-map-type" = "atomic"))]
    pub struct NamespaceSelector {
        /// Labels that must all be present with these values.
        pub match_labels: Option<BTreeMap<String, String>>,
        /// Requirements that must all be met.
        #[schemars(extend("x-kubernetes-list-type" = "atomic"))]
        pub match_expressions: Option<Vec<LabelRequirement>>,
    }

    #[derive(Eq, Hash)]
    pub struct IdentityRef {
        required {
            /// The kind of the identity.
            pub kind: IdentityKind,
            /// The name of the identity.
            #[schemars(length(min = 1))]
            pub name: String,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum IdentityKind {
    #[default]
    #[serde(rename = "AWSClusterControllerIdentity")]
    Controller,
    #[serde(rename = "AWSClusterRoleIdentity")]
    Role,
    #[serde(rename = "AWSClusterStaticIdentity")]
    Static,
}

impl IdentityRef {
    /// The manager's own credentials.
    pub fn controller() -> Self {
        Self {
            kind: IdentityKind::Controller,
            name: CONTROLLER_IDENTITY.into(),
        }
    }
}

impl fmt::Display for IdentityRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "AWSCluster{:?}Identity {}", self.kind, self.name)
    }
}

impl AllowedNamespaces {
    /// Whether the namespace is allowed whatever its labels.
    pub fn names(&self, namespace: &str) -> bool {
        *self == Self::default() || self.list.iter().flatten().any(|it| it == namespace)
    }

    /// What further namespaces must match, if any can.
    pub fn label_selector(&self) -> Option<LabelSelector> {
        let selector = LabelSelector {
            match_labels: self.selector.match_labels.clone().unwrap_or_default(),
            match_expressions: self.selector.match_expressions.clone().unwrap_or_default(),
        };
        (selector != LabelSelector::default()).then_some(selector)
    }
}
