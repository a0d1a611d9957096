use std::collections::BTreeMap;

use capstan_api::{Column, Definition, Kind, kind, object};

use crate::{DNS_LABEL, GROUP, IntOrString, Tags, V1Beta1Condition, VERSIONS, fixed};

const LABEL_VALUE: &str = "^(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])?$";
const COUNT_OR_PERCENTAGE: &str = "^((100|[0-9]{1,2})%|[0-9]+)$";

kind! {
    /// A node pool of a ROSA cluster.
    pub struct RosaMachinePool { spec: RosaMachinePoolSpec, status: RosaMachinePoolStatus }
    kind: Kind::namespaced(GROUP, "ROSAMachinePool", "rosamachinepools", VERSIONS),
    define: define,
}

fn define(definition: Definition) -> Definition {
    let replicas = Column::new("Replicas", ".status.replicas").integer();
    definition
        .short_name("rosamp")
        .hub(|it| it.columns = vec![Column::READY, replicas])
}

object! {
    pub struct RosaMachinePoolSpec {
        required {
            /// The pool's name in OCM.
            #[schemars(length(max = 15), pattern(DNS_LABEL))]
            #[schemars(extend("x-kubernetes-validations" = [fixed("nodepoolName")]))]
            pub node_pool_name: String,
            /// The EC2 instance type.
            pub instance_type: String,
        }
        /// The OpenShift version. Defaults to the control plane's; raising it upgrades the nodes.
        pub version: String,
        /// The zone of the nodes.
        pub availability_zone: String,
        /// The id of the nodes' private subnet.
        #[schemars(extend("x-kubernetes-validations" = [fixed("subnet")]))]
        pub subnet: String,
        /// Labels for the Nodes.
        pub labels: BTreeMap<String, String>,
        /// Taints for the Nodes.
        pub taints: Vec<Taint>,
        /// Tags for the instances. They cannot be changed.
        pub additional_tags: Tags,
        /// Whether unhealthy nodes are replaced.
        #[schemars(extend("default" = true))]
        pub auto_repair: Option<bool>,
        /// The sort of image that the nodes boot.
        #[schemars(extend("enum" = ["Windows", "Default"]))]
        pub image_type: String,
        /// Bounds for the cluster's autoscaler, which then decides the number of nodes.
        pub autoscaling: Option<Autoscaling>,
        /// The names of tuning configurations that exist in OCM.
        pub tuning_configs: Vec<String>,
        /// Ids of further security groups for the instances. They cannot be changed.
        pub additional_security_groups: Vec<String>,
        /// The size of each node's root disk, in GiB.
        #[schemars(range(min = 75, max = 16384), extend("format" = null))]
        pub volume_size: Option<i64>,
        /// The nodes' provider ids. The provider fills them in.
        #[serde(rename = "providerIDList")]
        pub provider_id_list: Vec<String>,
        /// How long disruption budgets may hold up a drain, at most a week. 0s waits without end.
        pub node_drain_grace_period: String,
        /// How nodes are replaced.
        pub update_config: Option<UpdateConfig>,
        /// The EC2 capacity reservation to launch into.
        #[serde(rename = "capacityReservationID")]
        pub capacity_reservation_id: String,
    }

    pub struct Autoscaling {
        /// The fewest nodes.
        #[schemars(range(min = 0), extend("format" = null))]
        pub min_replicas: i64,
        /// The most nodes.
        #[schemars(range(min = 1), extend("format" = null))]
        pub max_replicas: i64,
    }

    pub struct Taint {
        required {
            /// The taint's key.
            pub key: String,
            /// What it does to Pods that do not tolerate it.
            #[schemars(extend("enum" = ["NoSchedule", "PreferNoSchedule", "NoExecute"]))]
            pub effect: String,
        }
        /// The taint's value.
        #[schemars(pattern(LABEL_VALUE))]
        pub value: String,
    }

    pub struct UpdateConfig {
        /// Replaces a few nodes at a time.
        pub rolling_update: Option<RollingUpdate>,
    }

    pub struct RollingUpdate {
        /// How many nodes may be missing, as a number or a percentage.
        #[schemars(extend("default" = 0, "pattern" = COUNT_OR_PERCENTAGE))]
        pub max_unavailable: Option<IntOrString>,
        /// How many extra nodes there may be, as a number or a percentage.
        #[schemars(extend("default" = 1, "pattern" = COUNT_OR_PERCENTAGE))]
        pub max_surge: Option<IntOrString>,
    }

    pub struct RosaMachinePoolStatus {
        required {
            /// Whether the nodes have joined the cluster.
            #[schemars(extend("default" = false))]
            pub ready: bool,
        }
        /// The number of nodes.
        pub replicas: Option<i32>,
        /// The state of the pool.
        pub conditions: Vec<V1Beta1Condition>,
        /// A failure that needs a change of the spec.
        pub failure_message: String,
        /// The pool's id in OCM.
        pub id: String,
        /// The versions that it can be upgraded to.
        pub available_upgrades: Vec<String>,
    }
}
