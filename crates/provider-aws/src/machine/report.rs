//! An instance, in the words of the API.

use capstan_api::types::{AddressType, MachineAddress};
use capstan_aws::Aws;
use capstan_aws::compute::Ec2Instance;
use capstan_aws_api::machine::{Instance, InstanceMetadataOptions, PrivateDnsName};
use capstan_reconcile::Fault;

pub async fn addresses(aws: &Aws, instance: &Ec2Instance) -> Result<Vec<MachineAddress>, Fault> {
    let domains = match aws.dhcp_domains(&instance.vpc).await {
        // Older policies do not grant this, and the names that it adds are a convenience.
        Err(Fault::Rejected(_)) => Vec::new(),
        domains => domains?,
    };
    Ok(in_domains(instance, &domains))
}

/// A Node takes its name from DHCP's domain, and its certificate is checked against this list.
fn in_domains(instance: &Ec2Instance, domains: &[String]) -> Vec<MachineAddress> {
    let mut addresses = Vec::new();
    let mut add = |type_, address: &str| {
        let address = MachineAddress {
            type_,
            address: address.into(),
        };
        if !address.address.is_empty() && !addresses.contains(&address) {
            addresses.push(address);
        }
    };
    for interface in &instance.interfaces {
        add(AddressType::InternalDNS, &interface.private_name);
        if let Some((host, _)) = interface.private_name.split_once('.') {
            for domain in domains {
                add(AddressType::InternalDNS, &format!("{host}.{domain}"));
            }
        }
        add(AddressType::InternalIP, &interface.private_ip);
        add(AddressType::ExternalDNS, &interface.public_name);
        add(AddressType::ExternalIP, &interface.public_ip);
    }
    addresses
}

pub async fn instance(aws: &Aws, it: &Ec2Instance) -> Result<Instance, Fault> {
    let has_primary_ipv6 = it.interfaces.iter().any(|it| !it.primary_ipv6.is_empty());
    Ok(Instance {
        id: it.id.clone(),
        instance_state: it.state.clone(),
        type_: it.instance_type.clone(),
        subnet_id: it.subnet.clone(),
        image_id: it.image.clone(),
        ssh_key_name: it.key.clone(),
        security_group_ids: it.groups.clone(),
        iam_profile: it.profile.clone(),
        addresses: addresses(aws, it).await?,
        private_ip: it.private_ip.clone(),
        ipv6_address: it.ipv6.clone(),
        public_ip: it.public_ip.clone(),
        ena_support: it.ena_support,
        ebs_optimized: it.ebs_optimized,
        assign_primary_ipv6: if has_primary_ipv6 { "enabled" } else { "" }.into(),
        tags: it.tags.clone(),
        availability_zone: it.zone.clone(),
        volume_ids: it.volumes.clone(),
        instance_metadata_options: it.metadata.as_ref().map(|it| {
            // The schema would fill in what is left out, which would then differ on every run.
            let standard = InstanceMetadataOptions::standard();
            let or = |found: &String, standard| {
                if found.is_empty() {
                    standard
                } else {
                    found.clone()
                }
            };
            InstanceMetadataOptions {
                http_endpoint: or(&it.endpoint, standard.http_endpoint),
                http_protocol_ipv6: or(&it.ipv6, standard.http_protocol_ipv6),
                http_put_response_hop_limit: it.hop_limit.unwrap_or(1).into(),
                http_tokens: or(&it.tokens, standard.http_tokens),
                instance_metadata_tags: or(&it.tags, standard.instance_metadata_tags),
            }
        }),
        private_dns_name: it.names.as_ref().map(|it| PrivateDnsName {
            enable_resource_name_dns_aaaa_record: it.aaaa_record,
            enable_resource_name_dns_a_record: it.a_record,
            hostname_type: it.hostname_type.clone(),
        }),
        ..Instance::default()
    })
}

#[cfg(test)]
mod tests {
    use capstan_aws::compute::Attachment;

    use super::*;

    #[test]
    fn only_a_domain_of_the_users_adds_a_name() {
        let interface = Attachment {
            private_name: "ip-10-0-0-1.ec2.internal".into(),
            private_ip: "10.0.0.1".into(),
            ..Attachment::default()
        };
        let instance = Ec2Instance {
            interfaces: vec![interface],
            ..Ec2Instance::default()
        };
        let found = in_domains(&instance, &["ec2.internal".into(), "corp.example".into()]);
        let found: Vec<_> = found.iter().map(|it| it.address.as_str()).collect();
        assert_eq!(
            found,
            [
                "ip-10-0-0-1.ec2.internal",
                "ip-10-0-0-1.corp.example",
                "10.0.0.1"
            ]
        );
    }
}
