use std::collections::BTreeMap;

use capstan_api::{Column, Definition, Kind, kind, object};

use crate::{GROUP, Tags, V1Beta1Condition, VERSIONS};

kind! {
    /// Says which Pods of an EKS cluster run on Fargate.
    pub struct AwsFargateProfile { spec: FargateProfileSpec, status: FargateProfileStatus }
    kind: Kind::namespaced(GROUP, "AWSFargateProfile", "awsfargateprofiles", VERSIONS),
    define: define,
}

fn define(definition: Definition) -> Definition {
    let columns = vec![
        Column::READY,
        Column::new("ProfileName", ".spec.profileName"),
        Column::new("FailureReason", ".status.failureReason"),
    ];
    definition
        .short_name("awsfp")
        .unserved("v1beta1")
        .hub(|it| it.columns = columns)
}

object! {
    pub struct FargateProfileSpec {
        required {
            /// The Cluster that it belongs to.
            #[schemars(length(min = 1))]
            pub cluster_name: String,
        }
        /// Its name in EKS. Defaults to one made of the namespace and this object's name.
        pub profile_name: String,
        /// The Pods' subnets. Defaults to the cluster's private ones.
        #[serde(rename = "subnetIDs")]
        pub subnet_ids: Vec<String>,
        /// Tags for the profile and its role. Nothing else can be changed.
        pub additional_tags: Tags,
        /// The Pod execution role. Under EKSEnableIAM it is made if it is missing.
        pub role_name: String,
        /// The path of a role that the provider makes.
        pub role_path: String,
        /// The ARN of the permissions boundary of a role that the provider makes.
        pub role_permissions_boundary: String,
        /// A Pod that matches any of these runs on Fargate.
        pub selectors: Vec<FargateSelector>,
    }

    pub struct FargateSelector {
        /// Labels that the Pod must have.
        pub labels: BTreeMap<String, String>,
        /// The Pod's namespace.
        pub namespace: String,
    }

    pub struct FargateProfileStatus {
        required {
            /// Whether the profile is active.
            #[schemars(extend("default" = false))]
            pub ready: bool,
        }
        /// A failure that needs a new profile, for programs.
        pub failure_reason: String,
        /// The same, for people.
        pub failure_message: String,
        /// The state of the profile.
        pub conditions: Vec<V1Beta1Condition>,
    }
}
