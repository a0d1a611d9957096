use capstan_api::{Column, Definition, Kind, kind, object};

use super::{LaunchTemplate, LifecycleHook, SUBNET_TYPES};
use crate::machine::{Ignition, ResourceReference};
use crate::{GROUP, Tags, V1Beta1Condition, VERSIONS};

const SPOT_STRATEGIES: [&str; 4] = [
    "lowest-price",
    "capacity-optimized",
    "capacity-optimized-prioritized",
    "price-capacity-optimized",
];

kind! {
    /// An EC2 Auto Scaling group and its launch template.
    pub struct AwsMachinePool { spec: MachinePoolSpec, status: MachinePoolStatus }
    kind: Kind::namespaced(GROUP, "AWSMachinePool", "awsmachinepools", VERSIONS),
    define: define,
}

fn define(definition: Definition) -> Definition {
    let columns = vec![
        Column::READY,
        Column::new("Replicas", ".status.replicas").integer(),
        Column::new("MinSize", ".spec.minSize").integer(),
        Column::new("MaxSize", ".spec.maxSize").integer(),
        Column::new("LaunchTemplate ID", ".status.launchTemplateID"),
    ];
    definition
        .short_name("awsmp")
        .unserved("v1beta1")
        .hub(|it| it.columns = columns)
}

object! {
    pub struct MachinePoolSpec {
        required {
            /// The fewest instances.
            #[schemars(range(min = 0), extend("default" = 1))]
            pub min_size: i32,
            /// The most instances.
            #[schemars(range(min = 1), extend("default" = 1))]
            pub max_size: i32,
            /// How each instance is launched. A change replaces the instances.
            pub aws_launch_template: LaunchTemplate,
        }
        /// The group's ARN. The provider fills it in.
        #[serde(rename = "providerID")]
        pub provider_id: String,
        /// The instances' provider ids. The provider fills them in.
        #[serde(rename = "providerIDList")]
        pub provider_id_list: Vec<String>,
        /// The zones to launch in, if no subnets are given.
        pub availability_zones: Vec<String>,
        /// Which of the cluster's subnets in those zones are used. Defaults to all.
        #[schemars(extend("enum" = SUBNET_TYPES))]
        pub availability_zone_subnet_type: String,
        /// The subnets to launch in. Without subnets or zones, the cluster's private ones.
        pub subnets: Vec<ResourceReference>,
        /// Tags besides the cluster's. A change replaces the instances.
        pub additional_tags: Tags,
        /// Mixes instance types, and On-Demand with Spot instances.
        pub mixed_instances_policy: Option<MixedInstancesPolicy>,
        /// The pause between two scaling activities. Defaults to 5m.
        pub default_cool_down: String,
        /// How long a new instance takes to settle. Defaults to 5m.
        pub default_instance_warmup: String,
        /// How instances are replaced.
        pub refresh_preferences: Option<RefreshPreferences>,
        /// Whether Spot instances at risk of interruption are replaced ahead of it.
        pub capacity_rebalance: bool,
        /// The group's processes to suspend.
        pub suspend_processes: Option<SuspendProcesses>,
        /// How Ignition bootstrap data reaches the instances.
        pub ignition: Option<Ignition>,
        /// The group's lifecycle hooks. Any others are removed.
        pub lifecycle_hooks: Vec<LifecycleHook>,
    }

    pub struct MixedInstancesPolicy {
        /// The shares of On-Demand and Spot instances.
        pub instances_distribution: Option<InstancesDistribution>,
        /// Instance types to use instead of the template's, in order of priority.
        pub overrides: Vec<InstanceOverride>,
    }

    pub struct InstanceOverride {
        required {
            /// An EC2 instance type.
            pub instance_type: String,
        }
    }

    pub struct InstancesDistribution {
        /// How the types of On-Demand instances are chosen.
        #[schemars(extend("default" = "prioritized", "enum" = ["prioritized", "lowest-price"]))]
        pub on_demand_allocation_strategy: String,
        /// How the types of Spot instances are chosen.
        #[schemars(extend("default" = "lowest-price", "enum" = SPOT_STRATEGIES))]
        pub spot_allocation_strategy: String,
        /// How many instances are always On-Demand.
        #[schemars(extend("default" = 0))]
        pub on_demand_base_capacity: Option<i64>,
        /// The percentage of the rest that is On-Demand.
        #[schemars(extend("default" = 100))]
        pub on_demand_percentage_above_base_capacity: Option<i64>,
    }

    pub struct RefreshPreferences {
        /// Leaves running instances as they are when the template changes.
        pub disable: bool,
        /// The strategy of an instance refresh. Defaults to Rolling.
        pub strategy: String,
        /// Seconds that a new instance takes to settle.
        pub instance_warmup: Option<i64>,
        /// The percentage of the group that stays in service.
        pub min_healthy_percentage: Option<i64>,
        /// The percentage that the group may grow to meanwhile.
        #[schemars(range(min = 100, max = 200))]
        pub max_healthy_percentage: Option<i64>,
    }

    pub struct SuspendProcesses {
        /// Suspends every process that is not set to false.
        pub all: bool,
        /// Single processes.
        pub processes: Option<Processes>,
    }

    pub struct Processes {
        /// Adding instances.
        pub launch: Option<bool>,
        /// Removing instances.
        pub terminate: Option<bool>,
        /// Registering instances with load balancers.
        pub add_to_load_balancer: Option<bool>,
        /// Acting on CloudWatch alarms.
        pub alarm_notification: Option<bool>,
        /// Evening out the zones.
        pub az_rebalance: Option<bool>,
        /// Marking instances unhealthy.
        pub health_check: Option<bool>,
        /// Carrying out instance refreshes.
        pub instance_refresh: Option<bool>,
        /// Replacing unhealthy instances.
        pub replace_unhealthy: Option<bool>,
        /// Carrying out scheduled actions.
        pub scheduled_actions: Option<bool>,
    }

    pub struct MachinePoolStatus {
        /// Whether the group has been created.
        pub ready: bool,
        /// The number of instances.
        pub replicas: Option<i32>,
        /// The state of the pool.
        pub conditions: Vec<V1Beta1Condition>,
        /// The group's instances.
        pub instances: Vec<PoolInstance>,
        /// The launch template's id.
        #[serde(rename = "launchTemplateID")]
        pub launch_template_id: String,
        /// Its latest version.
        pub launch_template_version: String,
        /// The kind that stands for each instance, under the gate MachinePoolMachines.
        pub infrastructure_machine_kind: String,
        /// A failure that needs a change of the spec, for programs.
        pub failure_reason: String,
        /// The same, for people.
        pub failure_message: String,
        /// What Auto Scaling says of a group that is being deleted.
        pub asg_status: String,
    }

    pub struct PoolInstance {
        /// The instance's id.
        #[serde(rename = "instanceID")]
        pub instance_id: String,
        /// Its Kubernetes version, if known.
        pub version: String,
    }
}
