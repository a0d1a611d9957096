use std::collections::BTreeMap;

use capstan_api::object;

use super::IngressRule;
use crate::Tags;

pub const INTERNAL: &str = "internal";
pub const INTERNET_FACING: &str = "internet-facing";

const NAME: &str = "^[A-Za-z0-9]([A-Za-z0-9]{0,31}|[-A-Za-z0-9]{0,30}[A-Za-z0-9])$";

object! {
    pub struct LoadBalancerSpec {
        /// Its name, unique in the region. An existing one in the VPC is used and never changed.
        #[schemars(length(max = 32), pattern(NAME))]
        pub name: Option<String>,
        /// Whether it is reached from the internet or only from the VPC.
        #[schemars(extend("default" = INTERNET_FACING, "enum" = [INTERNET_FACING, INTERNAL]))]
        pub scheme: String,
        /// Lets each of its nodes send to every zone.
        pub cross_zone_load_balancing: bool,
        /// Its subnets, by id. Defaults to one of the cluster's in each zone.
        pub subnets: Vec<String>,
        /// How the API servers are checked. Defaults to TCP; HTTP and HTTPS ask for /readyz.
        #[schemars(extend("enum" = ["TCP", "SSL", "HTTP", "HTTPS", "TLS", "UDP"]))]
        pub health_check_protocol: Option<String>,
        /// The timing of those checks.
        pub health_check: Option<HealthTiming>,
        /// More security groups for it, by id.
        pub additional_security_groups: Vec<String>,
        /// More ports to pass to the control plane, on a network load balancer.
        #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["port"]))]
        pub additional_listeners: Vec<ListenerSpec>,
        /// Who may connect. Defaults to everybody.
        pub ingress_rules: Vec<IngressRule>,
        /// Its type. `alb` and `elb` need the name of an existing one. With `disabled`, set
        /// `controlPlaneEndpoint` yourself.
        #[schemars(extend("default" = "classic", "enum" = ["classic", "elb", "alb", "nlb", "disabled"]))]
        pub load_balancer_type: String,
        /// Keeps machines' hosts files as they are, which they always are.
        pub disable_hosts_rewrite: bool,
        /// Has a network load balancer pass on clients' addresses.
        #[serde(rename = "preserveClientIP")]
        pub preserve_client_ip: bool,
        /// The family by which the API servers are reached. Defaults to IPv6 where all have it.
        #[serde(rename = "targetGroupIPType")]
        #[schemars(extend("enum" = ["ipv4", "ipv6"]))]
        pub target_group_ip_type: Option<String>,
    }

    pub struct HealthTiming {
        /// Seconds between checks. Defaults to 10.
        #[schemars(range(min = 5, max = 300))]
        pub interval_seconds: Option<i64>,
        /// Seconds after which a check fails. Defaults to 5.
        #[schemars(range(min = 2, max = 120))]
        pub timeout_seconds: Option<i64>,
        /// Passes in a row that make a target healthy. Defaults to 5.
        #[schemars(range(min = 2, max = 10))]
        pub threshold_count: Option<i64>,
        /// Failures in a row that make it unhealthy. Defaults to 3.
        #[schemars(range(min = 2, max = 10))]
        pub unhealthy_threshold_count: Option<i64>,
    }

    pub struct ListenerSpec {
        required {
            /// The port, on the load balancer and on the machines.
            #[schemars(range(min = 1, max = 65535))]
            pub port: i64,
        }
        /// The protocol.
        #[schemars(extend("default" = "TCP", "enum" = ["TCP"]))]
        pub protocol: String,
        /// How the machines are checked.
        pub health_check: Option<ListenerHealthCheck>,
        /// The family by which the machines are reached.
        #[serde(rename = "targetGroupIPType")]
        #[schemars(extend("enum" = ["ipv4", "ipv6"]))]
        pub target_group_ip_type: Option<String>,
    }

    pub struct ListenerHealthCheck {
        /// The protocol. Defaults to the listener's.
        #[schemars(extend("enum" = ["TCP", "HTTP", "HTTPS"]))]
        pub protocol: Option<String>,
        /// The port. Defaults to the listener's.
        pub port: Option<String>,
        /// The path, for HTTP and HTTPS.
        pub path: Option<String>,
        /// Seconds between checks. Defaults to 10.
        #[schemars(range(min = 5, max = 300))]
        pub interval_seconds: Option<i64>,
        /// Seconds after which a check fails. Defaults to 5.
        #[schemars(range(min = 2, max = 120))]
        pub timeout_seconds: Option<i64>,
        /// Passes in a row that make a target healthy. Defaults to 5.
        #[schemars(range(min = 2, max = 10))]
        pub threshold_count: Option<i64>,
        /// Failures in a row that make it unhealthy. Defaults to 3.
        #[schemars(range(min = 2, max = 10))]
        pub unhealthy_threshold_count: Option<i64>,
    }

    pub struct LoadBalancer {
        /// Its ARN. A classic load balancer has none.
        pub arn: String,
        /// Its name.
        pub name: String,
        /// Its host name.
        pub dns_name: String,
        /// Whether it is reached from the internet or only from the VPC.
        pub scheme: String,
        /// The zones that it serves.
        pub availability_zones: Vec<String>,
        /// Its subnets.
        pub subnet_ids: Vec<String>,
        /// Its security groups.
        pub security_group_ids: Vec<String>,
        /// A classic load balancer's listeners.
        pub listeners: Vec<ClassicListener>,
        /// A classic load balancer's health check.
        pub health_checks: Option<ClassicHealthCheck>,
        /// A classic load balancer's attributes.
        pub attributes: ClassicAttributes,
        /// Its tags.
        pub tags: Tags,
        /// Another load balancer's listeners.
        pub elb_listeners: Vec<Listener>,
        /// Another load balancer's attributes.
        pub elb_attributes: BTreeMap<String, String>,
        /// Its type.
        #[schemars(extend("enum" = ["classic", "elb", "alb", "nlb"]))]
        pub load_balancer_type: String,
        /// The families of its addresses.
        #[serde(rename = "loadBalancerIPAddressType")]
        #[schemars(extend("enum" = ["ipv4", "dualstack", "dualstack-without-public-ipv4"]))]
        pub load_balancer_ip_address_type: String,
    }

    pub struct ClassicListener {
        required {
            /// The protocol that clients use.
            pub protocol: String,
            /// The port that clients use.
            pub port: i64,
            /// The protocol to the machines.
            pub instance_protocol: String,
            /// The port on the machines.
            pub instance_port: i64,
        }
    }

    pub struct ClassicHealthCheck {
        required {
            /// The protocol, port and path.
            pub target: String,
            /// Nanoseconds between checks.
            pub interval: i64,
            /// Nanoseconds after which a check fails.
            pub timeout: i64,
            /// Passes in a row that make a target healthy.
            pub healthy_threshold: i64,
            /// Failures in a row that make it unhealthy.
            pub unhealthy_threshold: i64,
        }
    }

    pub struct ClassicAttributes {
        /// Nanoseconds after which an idle connection is closed.
        pub idle_timeout: i64,
        /// Whether each node sends to every zone.
        pub cross_zone_load_balancing: bool,
    }

    pub struct Listener {
        required {
            /// The protocol that clients use.
            pub protocol: String,
            /// The port that clients use.
            pub port: i64,
            /// Where it sends them.
            pub target_group: TargetGroup,
        }
    }

    pub struct TargetGroup {
        required {
            /// Its name.
            #[schemars(length(max = 32))]
            pub name: String,
            /// The port on the machines.
            pub port: i64,
            /// The protocol to the machines.
            #[schemars(extend("enum" = ["tcp", "tls", "udp", "TCP", "TLS", "UDP"]))]
            pub protocol: String,
            /// Its VPC.
            pub vpc_id: String,
        }
        /// How the machines are checked.
        pub target_group_health_check: Option<TargetHealthCheck>,
        /// The family by which the machines are reached.
        pub ip_type: String,
    }

    pub struct TargetHealthCheck {
        /// The protocol.
        pub protocol: Option<String>,
        /// The path, for HTTP and HTTPS.
        pub path: Option<String>,
        /// The port.
        pub port: Option<String>,
        /// Seconds between checks.
        pub interval_seconds: Option<i64>,
        /// Seconds after which a check fails.
        pub timeout_seconds: Option<i64>,
        /// Passes in a row that make a target healthy.
        pub threshold_count: Option<i64>,
        /// Failures in a row that make it unhealthy.
        pub unhealthy_threshold_count: Option<i64>,
    }
}

impl LoadBalancerSpec {
    pub fn is_classic(&self) -> bool {
        matches!(self.load_balancer_type.as_str(), "" | "classic")
    }

    pub fn is_network(&self) -> bool {
        self.load_balancer_type == "nlb"
    }

    pub fn is_disabled(&self) -> bool {
        self.load_balancer_type == "disabled"
    }

    pub fn is_internal(&self) -> bool {
        self.scheme == INTERNAL
    }
}
