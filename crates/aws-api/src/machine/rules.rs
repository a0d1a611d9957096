//! Checks on the parts of an instance's description, for every kind that has them.

use std::net::IpAddr;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use capstan_api::admission::is_dns_subdomain;
use ipnet::IpNet;

use super::{ElasticIpPool, IGNITION_IN_USER_DATA, Ignition, ResourceReference, Volume};
use crate::Gates;
use crate::admission::rules::Rules;

impl Rules {
    pub fn ssh_key(&mut self, field: &str, name: Option<&str>) {
        let name = name.unwrap_or_default();
        let is_plain = name.chars().all(|c| c == ' ' || c.is_ascii_graphic());
        let message = "must be printable ASCII, with no space at either end";
        self.require(is_plain && name.trim() == name, field, message);
    }

    pub fn volume(&mut self, field: &str, volume: &Volume) {
        let needs_iops = ["io1", "io2"].contains(&volume.type_.as_str());
        let iops = format!("{field}.iops");
        self.require(
            !needs_iops || volume.iops != 0,
            &iops,
            "is required for io1 and io2",
        );
        if let Some(throughput) = volume.throughput {
            let field = format!("{field}.throughput");
            self.require(volume.type_ == "gp3", &field, "needs type gp3");
            self.require(throughput >= 0, &field, "must not be negative");
        }
    }

    pub fn extra_volumes(&mut self, field: &str, volumes: &[Volume]) {
        for (index, volume) in volumes.iter().enumerate() {
            let field = format!("{field}[{index}]");
            self.volume(&field, volume);
            let (is_named, field) = (!volume.device_name.is_empty(), field + ".deviceName");
            self.require(is_named, &field, "is required; write one such as /dev/sdb");
        }
    }

    pub fn references(&mut self, field: &str, references: &[ResourceReference]) {
        for (index, it) in references.iter().enumerate() {
            let has_both = it.id.is_some() && !it.filters.is_empty();
            let field = format!("{field}[{index}]");
            self.require(!has_both, &field, "takes id or filters, not both");
        }
    }

    pub fn elastic_ip_pool(&mut self, field: &str, pool: &ElasticIpPool) {
        let id = pool.public_ipv4_pool.as_deref();
        self.require(
            id.is_none() == pool.public_ipv4_pool_fallback_order.is_empty(),
            &format!("{field}.publicIpv4PoolFallbackOrder"),
            "must be set together with publicIpv4Pool",
        );
        self.require(
            id.is_none_or(|id| id.starts_with("ipv4pool-ec2-")),
            &format!("{field}.publicIpv4Pool"),
            "must begin with ipv4pool-ec2-",
        );
    }

    pub fn ignition(&mut self, field: &str, ignition: &Ignition, gates: Gates) {
        let gated = "needs the feature gate BootstrapFormatIgnition";
        self.require(gates.ignition, field, gated);
        let is_recent = !["", "2.3", "3.0"].contains(&ignition.version.as_str());
        let is_stored = ignition.storage_type != IGNITION_IN_USER_DATA;
        let parts = [
            ("proxy", ignition.proxy.is_some()),
            ("tls", ignition.tls.is_some()),
        ];
        for (part, _) in parts.into_iter().filter(|(_, is_set)| *is_set) {
            let field = format!("{field}.{part}");
            let inline =
                "needs storageType ClusterObjectStore; otherwise set it in the bootstrap data";
            self.require(is_stored, &field, inline);
            self.require(
                is_recent || !is_stored,
                &field,
                "needs version 3.1 or later",
            );
        }
        if let Some(proxy) = &ignition.proxy {
            for (name, url) in [
                ("httpProxy", &proxy.http_proxy),
                ("httpsProxy", &proxy.https_proxy),
            ] {
                let is_url = url.as_deref().is_none_or(is_proxy);
                let message = "must be a URL such as http://proxy:3128";
                self.require(is_url, &format!("{field}.proxy.{name}"), message);
            }
            for entry in &proxy.no_proxy {
                let message = format!("{entry:?} must be *, a domain, an address or a CIDR block");
                self.require(is_bypass(entry), &format!("{field}.proxy.noProxy"), message);
            }
        }
        let authorities = ignition
            .tls
            .iter()
            .flat_map(|it| &it.certificate_authorities);
        for (index, source) in authorities.enumerate() {
            self.require(
                is_authority(source),
                &format!("{field}.tls.certificateAuthorities[{index}]"),
                "must be an http, https, tftp, s3, arn or gs URL, or a data URL in base64",
            );
        }
    }
}

fn is_proxy(url: &str) -> bool {
    let parses = |url: &str| url::Url::parse(url).is_ok();
    url.is_empty() || parses(url) || (!url.contains("://") && parses(&format!("http://{url}")))
}

fn is_bypass(entry: &str) -> bool {
    let has_port = entry
        .rsplit_once(':')
        .is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    entry == "*"
        || has_port
        || entry.parse::<IpAddr>().is_ok()
        || entry.parse::<IpNet>().is_ok()
        || is_dns_subdomain(entry.strip_prefix('.').unwrap_or(entry))
}

fn is_authority(source: &str) -> bool {
    let (scheme, rest) = source.split_once(':').unwrap_or_default();
    match scheme.to_lowercase().as_str() {
        "data" => {
            (rest.split_once(',')).is_some_and(|(_, data)| BASE64_STANDARD.decode(data).is_ok())
        }
        scheme => ["http", "https", "tftp", "s3", "arn", "gs"].contains(&scheme),
    }
}
