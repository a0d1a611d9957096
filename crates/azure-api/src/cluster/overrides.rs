//! Settings for the workload cluster's cloud provider.

use capstan_api::object;
use capstan_api::types::Quantity;

object! {
    pub struct CloudProviderConfigOverrides {
        /// Limits on the cloud provider's requests to Azure.
        pub rate_limits: Vec<RateLimit>,
        /// How the cloud provider retries.
        pub back_offs: BackOffs,
    }

    pub struct RateLimit {
        required {
            /// The requests that are limited.
            #[schemars(extend("enum" = [
                "defaultRateLimit", "routeRateLimit", "subnetsRateLimit", "interfaceRateLimit",
                "routeTableRateLimit", "loadBalancerRateLimit", "publicIPAddressRateLimit",
                "securityGroupRateLimit", "virtualMachineRateLimit", "storageAccountRateLimit",
                "diskRateLimit", "snapshotRateLimit", "virtualMachineScaleSetRateLimit",
                "virtualMachineSizesRateLimit", "availabilitySetRateLimit",
            ]))]
            pub name: String,
        }
        /// The limit.
        pub config: RateLimitConfig,
    }

    pub struct RateLimitConfig {
        /// Whether the limit applies.
        pub cloud_provider_rate_limit: bool,
        /// Reads each second.
        #[serde(rename = "cloudProviderRateLimitQPS")]
        pub cloud_provider_rate_limit_qps: Option<Quantity>,
        /// The largest burst of reads.
        #[schemars(transform = no_format)]
        pub cloud_provider_rate_limit_bucket: i64,
        /// Writes each second.
        #[serde(rename = "cloudProviderRateLimitQPSWrite")]
        pub cloud_provider_rate_limit_qps_write: Option<Quantity>,
        /// The largest burst of writes.
        #[schemars(transform = no_format)]
        pub cloud_provider_rate_limit_bucket_write: i64,
    }

    pub struct BackOffs {
        /// Whether failed requests are retried.
        pub cloud_provider_backoff: bool,
        /// How often.
        #[schemars(transform = no_format)]
        pub cloud_provider_backoff_retries: i64,
        /// The factor by which the delay grows.
        pub cloud_provider_backoff_exponent: Option<Quantity>,
        /// The first delay, in seconds.
        #[schemars(transform = no_format)]
        pub cloud_provider_backoff_duration: i64,
        /// The share of the delay that is random.
        pub cloud_provider_backoff_jitter: Option<Quantity>,
    }
}

/// Go's `int` is published without a width.
fn no_format(schema: &mut schemars::Schema) {
    schema.remove("format");
}
