//! The settings that an instance and a launch template share, as EC2 takes them.

use capstan_aws::compute::{MetadataOptions, NameOptions};
use capstan_aws_api::machine::{CapacityPreference, InstanceMetadataOptions, PrivateDnsName};

pub fn metadata(options: &InstanceMetadataOptions) -> MetadataOptions {
    MetadataOptions {
        endpoint: options.http_endpoint.clone(),
        tokens: options.http_tokens.clone(),
        hop_limit: unless_zero(options.http_put_response_hop_limit),
        ipv6: options.http_protocol_ipv6.clone(),
        tags: options.instance_metadata_tags.clone(),
    }
}

pub fn dns_names(names: &PrivateDnsName) -> NameOptions {
    NameOptions {
        hostname_type: names.hostname_type.clone(),
        a_record: names.enable_resource_name_dns_a_record,
        aaaa_record: names.enable_resource_name_dns_aaaa_record,
    }
}

pub fn reservation_preference(preference: &CapacityPreference) -> String {
    match preference.0.as_str() {
        "CapacityReservationsOnly" => "capacity-reservations-only".into(),
        other => other.to_lowercase(),
    }
}

/// The API's numbers are wider than AWS's, which refuses the nearest one by name.
pub fn narrow(number: i64) -> i32 {
    i32::try_from(number).unwrap_or(if number < 0 { i32::MIN } else { i32::MAX })
}

pub fn unless_zero(number: i64) -> Option<i32> {
    (number != 0).then(|| narrow(number))
}
