use std::collections::BTreeMap;

use capstan_api::{Column, Definition, Kind, kind, object};

use super::{DiskSetup, File, Ntp, User};
use crate::{BOOTSTRAP_GROUP, V1Beta1Condition, VERSIONS};

kind! {
    /// How a node joins an EKS cluster through its AMI's bootstrap.sh.
    pub struct EksConfig { spec: EksConfigSpec, status: EksConfigStatus }
    kind: Kind::namespaced(BOOTSTRAP_GROUP, "EKSConfig", "eksconfigs", VERSIONS),
    define: define,
}

kind! {
    /// What each machine's EKSConfig is made from.
    pub struct EksConfigTemplate { spec: EksConfigTemplateSpec }
    kind: Kind::namespaced(BOOTSTRAP_GROUP, "EKSConfigTemplate", "eksconfigtemplates", VERSIONS),
    define: |it: Definition| it.short_name("eksct").unserved("v1beta1"),
}

fn define(definition: Definition) -> Definition {
    let secret = Column::new("DataSecretName", ".status.dataSecretName");
    definition
        .short_name("eksc")
        .unserved("v1beta1")
        .hub(|it| it.columns = vec![Column::READY, secret])
}

object! {
    pub struct EksConfigSpec {
        /// Flags for the kubelet, by name and without the dashes.
        pub kubelet_extra_args: BTreeMap<String, String>,
        /// The container runtime.
        pub container_runtime: String,
        /// The address of the cluster's DNS Service.
        #[serde(rename = "dnsClusterIP")]
        pub dns_cluster_ip: String,
        /// The content of Docker's daemon.json.
        pub docker_config_json: String,
        /// How often the script repeats a failed call to AWS.
        #[schemars(extend("format" = null))]
        pub api_retry_attempts: Option<i64>,
        /// Where the pause image comes from.
        pub pause_container: Option<PauseContainer>,
        /// Whether the number of Pods is limited to what the instance's interfaces can address.
        pub use_max_pods: Option<bool>,
        /// The range of the cluster's Services, which makes this an IPv6 node.
        #[serde(rename = "serviceIPV6Cidr")]
        pub service_ipv6_cidr: Option<String>,
        /// Shell commands to run before joining.
        pub pre_bootstrap_commands: Vec<String>,
        /// Shell commands to run after joining.
        pub post_bootstrap_commands: Vec<String>,
        /// A shell command that gets the arguments in place of /etc/eks/bootstrap.sh.
        #[serde(rename = "boostrapCommandOverride")]
        pub bootstrap_command_override: String,
        /// Files to write.
        pub files: Vec<File>,
        /// Partitions and file systems to make.
        pub disk_setup: Option<DiskSetup>,
        /// Lines for fstab, each as a list of its fields.
        pub mounts: Vec<Vec<String>>,
        /// Accounts to add.
        pub users: Vec<User>,
        /// How the clock is set.
        pub ntp: Option<Ntp>,
    }

    pub struct PauseContainer {
        required {
            /// The AWS account whose registry holds it.
            pub account_number: String,
            /// Its tag.
            pub version: String,
        }
    }

    pub struct EksConfigStatus {
        /// Whether the Secret holds the data.
        pub ready: bool,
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

    pub struct EksConfigTemplateSpec {
        required {
            /// The object to make.
            pub template: EksConfigTemplateResource,
        }
    }

    pub struct EksConfigTemplateResource {
        /// Its spec.
        pub spec: EksConfigSpec,
    }
}
