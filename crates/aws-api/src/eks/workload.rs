//! What is set inside an EKS cluster.

use capstan_api::object;
use capstan_api::types::Quantity;

object! {
    pub struct KubeProxy {
        /// Whether to remove it, for a CNI that does its work.
        #[schemars(extend("default" = false))]
        pub disable: bool,
    }

    pub struct VpcCni {
        /// Whether to remove it, to make way for another CNI.
        #[schemars(extend("default" = false))]
        pub disable: bool,
        /// Variables to set in its aws-node container.
        pub env: Vec<EnvVar>,
    }

    pub struct EnvVar {
        required {
            /// The variable's name.
            pub name: String,
        }
        /// Its value.
        pub value: String,
        /// Where its value comes from instead.
        pub value_from: Option<EnvVarSource>,
    }

    pub struct EnvVarSource {
        /// A key of a ConfigMap in kube-system.
        pub config_map_key_ref: Option<KeySelector>,
        /// A field of the Pod.
        pub field_ref: Option<FieldSelector>,
        /// A request or a limit of a container.
        pub resource_field_ref: Option<ResourceSelector>,
        /// A key of a Secret in kube-system.
        pub secret_key_ref: Option<KeySelector>,
    }

    #[schemars(extend("x-kubernetes-map-type" = "atomic"))]
    pub struct KeySelector {
        required {
            /// The key.
            pub key: String,
        }
        /// The object's name.
        #[schemars(extend("default" = ""))]
        pub name: String,
        /// Whether the Pod may start without it.
        pub optional: Option<bool>,
    }

    #[schemars(extend("x-kubernetes-map-type" = "atomic"))]
    pub struct FieldSelector {
        required {
            /// The field's path.
            pub field_path: String,
        }
        /// The version of the Pod's schema. Defaults to v1.
        pub api_version: String,
    }

    #[schemars(extend("x-kubernetes-map-type" = "atomic"))]
    pub struct ResourceSelector {
        required {
            /// Which one, such as `limits.cpu`.
            pub resource: String,
        }
        /// The container. Defaults to aws-node.
        pub container_name: String,
        /// The unit that the value is given in. Defaults to 1.
        pub divisor: Option<Quantity>,
    }
}
