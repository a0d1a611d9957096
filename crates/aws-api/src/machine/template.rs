use std::collections::BTreeMap;

use capstan_api::types::Quantity;
use capstan_api::{Definition, Kind, kind, object};

use super::AwsMachineSpec;
use crate::{GROUP, V1Beta1Condition, VERSIONS};

kind! {
    /// What AWSMachines are made from.
    pub struct AwsMachineTemplate { spec: AwsMachineTemplateSpec, status: AwsMachineTemplateStatus }
    kind: Kind::namespaced(GROUP, "AWSMachineTemplate", "awsmachinetemplates", VERSIONS),
    define: |it: Definition| it.short_name("awsmt").unserved("v1beta1"),
}

object! {
    pub struct AwsMachineTemplateSpec {
        required {
            /// The machine to make.
            pub template: AwsMachineTemplateResource,
        }
    }

    pub struct AwsMachineTemplateResource {
        required {
            /// Its spec, which cannot be changed.
            pub spec: AwsMachineSpec,
        }
        pub metadata: TemplateMetadata,
    }

    /// Metadata for the objects made from a template.
    pub struct TemplateMetadata {
        /// Labels to set.
        pub labels: BTreeMap<String, String>,
        /// Annotations to set.
        pub annotations: BTreeMap<String, String>,
    }

    pub struct AwsMachineTemplateStatus {
        /// The resources of one machine, for scaling from zero.
        pub capacity: BTreeMap<String, Quantity>,
        pub node_info: Option<NodeInfo>,
        /// Whether the capacity could be found.
        pub conditions: Vec<V1Beta1Condition>,
    }

    /// What a Node would report, for scaling from zero.
    pub struct NodeInfo {
        /// Processor architecture, as Go names it.
        #[schemars(extend("enum" = ["amd64", "arm64"]))]
        pub architecture: String,
        /// Operating system, as Go names it.
        #[schemars(extend("enum" = ["linux", "windows"]))]
        pub operating_system: String,
    }
}
