use std::borrow::Cow;
use std::collections::BTreeMap;

use capstan_api::{Definition, Kind, kind, object};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{DiskSetup, File, Ntp, User};
use crate::{BOOTSTRAP_GROUP, V1Beta1Condition, VERSIONS};

kind! {
    /// How a node joins an EKS cluster through nodeadm.
    pub struct NodeadmConfig { spec: NodeadmConfigSpec, status: NodeadmConfigStatus }
    kind: Kind::namespaced(BOOTSTRAP_GROUP, "NodeadmConfig", "nodeadmconfigs", VERSIONS),
    define: |it: Definition| it.uncategorised(),
}

kind! {
    /// What each machine's NodeadmConfig is made from.
    pub struct NodeadmConfigTemplate { spec: NodeadmConfigTemplateSpec }
    kind: Kind::namespaced(BOOTSTRAP_GROUP, "NodeadmConfigTemplate", "nodeadmconfigtemplates", VERSIONS),
    define: |it: Definition| it.short_name("nodeadmct"),
}

object! {
    pub struct NodeadmConfigSpec {
        /// Settings of the kubelet.
        pub kubelet: Option<Kubelet>,
        /// Settings of containerd.
        pub containerd: Option<Containerd>,
        /// nodeadm's feature gates.
        pub feature_gates: BTreeMap<String, bool>,
        /// Shell commands to run before the kubelet starts.
        pub pre_nodeadm_commands: Vec<String>,
        /// Files to write.
        pub files: Vec<File>,
        /// Accounts to add.
        pub users: Vec<User>,
        /// How the clock is set.
        pub ntp: Option<Ntp>,
        /// Partitions and file systems to make.
        pub disk_setup: Option<DiskSetup>,
        /// Lines for fstab, each as a list of its fields.
        pub mounts: Vec<Vec<String>>,
    }

    pub struct Kubelet {
        /// A KubeletConfiguration, laid over nodeadm's own.
        pub config: Option<Document>,
        /// Flags, with their dashes.
        pub flags: Vec<String>,
    }

    pub struct Containerd {
        /// TOML, laid over nodeadm's own.
        pub config: String,
        /// An OCI runtime specification, laid over nodeadm's own.
        pub base_runtime_spec: Option<Document>,
    }

    pub struct NodeadmConfigStatus {
        /// Whether the Secret holds the data.
        pub ready: bool,
        /// Milestones, which never go back.
        pub initialization: NodeadmInitialization,
        /// The Secret's name.
        pub data_secret_name: String,
        /// A word for a failure that needs a person.
        pub failure_reason: String,
        /// A description of that failure.
        pub failure_message: String,
        /// The generation that was last acted on.
        pub observed_generation: i64,
        /// The state of the object.
        pub conditions: Vec<V1Beta1Condition>,
    }

    pub struct NodeadmInitialization {
        /// True once there is a Secret.
        pub data_secret_created: Option<bool>,
    }

    pub struct NodeadmConfigTemplateSpec {
        required {
            /// The object to make.
            pub template: NodeadmConfigTemplateResource,
        }
    }

    pub struct NodeadmConfigTemplateResource {
        /// Its spec.
        #[schemars(extend("nullable" = true))]
        pub spec: Option<NodeadmConfigSpec>,
    }
}

/// An object of another program's, passed on as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Document(pub Map<String, Value>);

impl JsonSchema for Document {
    fn schema_name() -> Cow<'static, str> {
        "Document".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "object", "x-kubernetes-preserve-unknown-fields": true})
    }
}
