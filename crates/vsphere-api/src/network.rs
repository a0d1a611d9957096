use capstan_api::object;

const DNS_SUBDOMAIN: &str = r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$";
const KIND: &str = "^[a-zA-Z]([-a-zA-Z0-9]*[a-zA-Z0-9])?$";

object! {
    pub struct Network {
        required {
            /// The network cards, in order.
            #[schemars(length(max = 128))]
            #[schemars(extend("x-kubernetes-list-type" = "atomic"))]
            pub devices: Vec<NetworkDevice>,
        }
        /// Static routes for the whole machine.
        #[schemars(length(max = 512))]
        #[schemars(extend("x-kubernetes-list-type" = "atomic"))]
        pub routes: Vec<Route>,
    }

    /// The settings of a network card that a failure domain can override.
    pub struct NetworkConfiguration {
        required {
            /// The name or inventory path of the network.
            #[schemars(length(min = 1, max = 2048))]
            pub network_name: String,
        }
        /// Whether to get an IPv4 address by DHCP.
        pub dhcp4: Option<bool>,
        /// Whether to get an IPv6 address by DHCP.
        pub dhcp6: Option<bool>,
        /// Changes to the guest's DHCPv4 behaviour.
        pub dhcp4_overrides: Option<DhcpOverrides>,
        /// Changes to the guest's DHCPv6 behaviour.
        pub dhcp6_overrides: Option<DhcpOverrides>,
        /// The addresses of DNS servers.
        #[schemars(length(max = 128), inner(length(min = 1, max = 64)))]
        #[schemars(extend("x-kubernetes-list-type" = "atomic"))]
        pub nameservers: Vec<String>,
        /// DNS search domains.
        #[schemars(length(max = 128), inner(length(min = 1, max = 1024)))]
        #[schemars(extend("x-kubernetes-list-type" = "atomic"))]
        pub search_domains: Vec<String>,
        /// IPAM pools, from each of which one address is claimed.
        #[schemars(length(max = 128))]
        #[schemars(extend("x-kubernetes-list-type" = "atomic"))]
        pub addresses_from_pools: Vec<PoolReference>,
    }

    pub struct NetworkDevice {
        #[serde(flatten)]
        pub configuration: NetworkConfiguration,
        /// The name of the interface in the guest.
        #[schemars(length(min = 1, max = 1024))]
        pub device_name: String,
        /// Static addresses, in CIDR notation.
        #[schemars(length(max = 128), inner(length(min = 1, max = 39)))]
        #[schemars(extend("x-kubernetes-list-type" = "atomic"))]
        pub ip_addrs: Vec<String>,
        /// The IPv4 gateway.
        #[schemars(length(min = 1, max = 64))]
        pub gateway4: String,
        /// The IPv6 gateway.
        #[schemars(length(min = 1, max = 64))]
        pub gateway6: String,
        /// The MAC address. Defaults to one that vCenter picks.
        #[schemars(length(min = 1, max = 23))]
        pub mac_addr: String,
        /// The maximum transmission unit, in bytes.
        pub mtu: Option<i64>,
        /// Static routes through this card.
        #[schemars(length(max = 512))]
        #[schemars(extend("x-kubernetes-list-type" = "atomic"))]
        pub routes: Vec<Route>,
        /// Do not wait for this card to get an address.
        #[serde(rename = "skipIPAllocation")]
        pub skip_ip_allocation: Option<bool>,
    }

    /// Each field is netplan's dhcp-overrides setting of the same name.
    pub struct DhcpOverrides {
        /// The host name to send to the server.
        #[schemars(length(max = 1024))]
        pub hostname: Option<String>,
        /// The metric of the routes received.
        #[schemars(range(min = 0))]
        pub route_metric: Option<i32>,
        /// Whether to send the host name to the server.
        pub send_hostname: Option<bool>,
        /// Whether to use the DNS servers received.
        #[serde(rename = "useDNS")]
        pub use_dns: Option<bool>,
        /// Whether to use the domain received: true, false or route.
        #[schemars(length(max = 128))]
        pub use_domains: Option<String>,
        /// Whether to use the host name received.
        pub use_hostname: Option<bool>,
        /// Whether to use the MTU received.
        #[serde(rename = "useMTU")]
        pub use_mtu: Option<bool>,
        /// Whether to use the NTP servers received.
        #[serde(rename = "useNTP")]
        pub use_ntp: Option<bool>,
        /// Whether to use the routes received.
        #[schemars(length(max = 128))]
        pub use_routes: Option<String>,
    }

    pub struct PoolReference {
        required {
            /// The API group of the pool.
            #[schemars(length(min = 1, max = 253), pattern(DNS_SUBDOMAIN))]
            pub api_group: String,
            /// The kind of the pool.
            #[schemars(length(min = 1, max = 63), pattern(KIND))]
            pub kind: String,
            /// The name of the pool.
            #[schemars(length(min = 1, max = 253), pattern(DNS_SUBDOMAIN))]
            pub name: String,
        }
    }

    pub struct Route {
        required {
            /// The destination.
            #[schemars(length(min = 1, max = 39))]
            pub to: String,
            /// The gateway.
            #[schemars(length(min = 1, max = 39))]
            pub via: String,
            /// The cost; the lowest wins.
            #[schemars(range(min = 0))]
            pub metric: i32,
        }
    }

    pub struct NetworkStatus {
        required {
            /// The card's MAC address.
            #[schemars(length(min = 1, max = 17))]
            pub mac_addr: String,
        }
        /// Whether the card is connected.
        pub connected: Option<bool>,
        /// The addresses that the guest reports.
        #[schemars(length(max = 128), inner(length(min = 1, max = 39)))]
        #[schemars(extend("x-kubernetes-list-type" = "atomic"))]
        pub ip_addrs: Vec<String>,
        /// The network that the card is on.
        #[schemars(length(min = 1, max = 1024))]
        pub network_name: String,
    }
}
