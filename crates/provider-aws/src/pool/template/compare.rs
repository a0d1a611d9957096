//! Whether a template's latest version is still the one that is wanted. A false difference would
//! replace every machine, so each value is compared by what it means.

use std::collections::BTreeMap;

use capstan_aws::scaling::{Disk, Market, MetadataOptions, TemplateData};

use super::HASH_TAG;
use crate::names::SECRET_TAG;

/// What is not held against a version that the Go provider made, because it would not either.
#[derive(Clone, Copy, Default)]
pub struct Allowance {
    /// The fields that it does not compare, which may therefore be behind the spec.
    pub untracked: bool,
    /// It judges tags by an annotation.
    pub tags: bool,
}

/// The differences that make running instances outdated, by name.
pub fn outdating(
    found: &TemplateData,
    wanted: &TemplateData,
    allow: Allowance,
) -> Vec<&'static str> {
    let secret = |data: &TemplateData| data.instance_tags.get(SECRET_TAG).cloned();
    let is_block = |data: &TemplateData| data.market == Market::CapacityBlock;
    macro_rules! differs {
        ($meaning:expr) => {
            $meaning(found) != $meaning(wanted)
        };
    }
    let tracked = [
        ("image", found.image != wanted.image),
        ("instance type", found.instance_type != wanted.instance_type),
        ("SSH key", found.key_name != wanted.key_name),
        ("instance profile", differs!(profile)),
        (
            "security groups",
            found.security_groups != wanted.security_groups,
        ),
        ("Spot options", differs!(spot_price)),
        ("metadata options", differs!(metadata)),
        ("DNS options", differs!(dns)),
        (
            "capacity reservation",
            found.reservation != wanted.reservation,
        ),
        (
            "bootstrap Secret",
            secret(found).is_some() && differs!(secret),
        ),
        (
            "tags",
            !allow.tags && found.volume_tags != wanted.volume_tags,
        ),
    ];
    let untracked = [
        ("volumes", differs!(disks)),
        ("market type", differs!(is_block)),
        ("reservation preference", differs!(preference)),
        ("IPv6 metadata", differs!(has_ipv6_metadata)),
    ];
    let all = tracked
        .into_iter()
        .chain(untracked.into_iter().filter(|_| !allow.untracked));
    all.filter_map(|(name, differs)| differs.then_some(name))
        .collect()
}

/// Join tokens are renewed every few minutes. Only instances yet to come need the new one.
pub fn bootstrap_differs(found: &TemplateData, wanted: &TemplateData) -> bool {
    let hash = found.instance_tags.get(HASH_TAG);
    found.user_data != wanted.user_data
        || !found.instance_tags.contains_key(SECRET_TAG)
        || hash.is_some() && hash != wanted.instance_tags.get(HASH_TAG)
}

fn profile(data: &TemplateData) -> &str {
    data.profile.rsplit('/').next().unwrap_or_default()
}

/// AWS pads a price with zeros.
fn spot_price(data: &TemplateData) -> Option<String> {
    let Market::Spot { max_price } = &data.market else {
        return None;
    };
    Some(
        max_price
            .parse::<f64>()
            .map_or_else(|_| max_price.clone(), |it| it.to_string()),
    )
}

fn metadata(data: &TemplateData) -> Option<(bool, bool, bool, i32)> {
    let options = data
        .metadata
        .as_ref()
        .filter(|it| **it != MetadataOptions::default())?;
    Some((
        options.endpoint == "disabled",
        options.tokens == "required",
        options.tags == "enabled",
        options.hop_limit.unwrap_or(1),
    ))
}

fn has_ipv6_metadata(data: &TemplateData) -> bool {
    data.metadata
        .as_ref()
        .is_some_and(|it| it.ipv6 == "enabled")
}

fn dns(data: &TemplateData) -> (&str, bool, bool) {
    let (a, aaaa) = (data.dns.a_record, data.dns.aaaa_record);
    (&data.dns.hostname_type, a == Some(true), aaaa == Some(true))
}

fn preference(data: &TemplateData) -> &str {
    match data.reservation_preference.as_str() {
        "" => "open",
        preference => preference,
    }
}

fn disks(data: &TemplateData) -> BTreeMap<String, Disk> {
    let mut disks = data.disks.clone();
    for disk in disks.values_mut() {
        disk.encrypted = disk.encrypted.filter(|encrypted| *encrypted);
    }
    disks
}

#[cfg(test)]
mod tests {
    use super::*;

    type Edit = fn(&mut TemplateData);

    fn sample() -> TemplateData {
        TemplateData {
            profile: "nodes".into(),
            market: Market::Spot {
                max_price: "0.05".into(),
            },
            metadata: Some(MetadataOptions {
                tokens: "required".into(),
                ..Default::default()
            }),
            disks: [("/dev/sda1".into(), Disk::default())].into(),
            instance_tags: [
                (SECRET_TAG.into(), "a/b".into()),
                (HASH_TAG.into(), "1".into()),
            ]
            .into(),
            ..TemplateData::default()
        }
    }

    fn after(edit: Edit, allowance: Allowance) -> (String, bool) {
        let (mut found, wanted) = (sample(), sample());
        edit(&mut found);
        (
            outdating(&found, &wanted, allowance).join(", "),
            bootstrap_differs(&found, &wanted),
        )
    }

    #[test]
    fn what_aws_fills_in_or_respells_is_no_difference() {
        let respell: Edit = |it| {
            it.profile = "arn:aws:iam::1:instance-profile/team/nodes".into();
            it.market = Market::Spot {
                max_price: "0.050000".into(),
            };
            let metadata = it.metadata.as_mut().unwrap();
            (metadata.endpoint, metadata.ipv6) = ("enabled".into(), "disabled".into());
            metadata.hop_limit = Some(1);
            it.dns.a_record = Some(false);
            it.reservation_preference = "open".into();
            it.disks
                .values_mut()
                .for_each(|disk| disk.encrypted = Some(false));
            it.instance_tags
                .insert("capstan.dev/token".into(), "earlier".into());
        };
        assert_eq!(after(respell, Allowance::default()), (String::new(), false));
    }

    #[test]
    fn new_bootstrap_data_outdates_no_instance() {
        let edits: [Edit; 3] = [
            |it| it.user_data = b"old token".into(),
            |it| drop(it.instance_tags.insert(HASH_TAG.into(), "0".into())),
            |it| drop(it.instance_tags.remove(SECRET_TAG)),
        ];
        for edit in edits {
            assert_eq!(after(edit, Allowance::default()), (String::new(), true));
        }
    }

    #[test]
    fn each_real_difference_is_named_and_a_takeover_forgives_only_some() {
        let takeover = Allowance {
            untracked: true,
            tags: true,
        };
        let cases: [(&str, bool, Edit); 15] = [
            ("image", false, |it| it.image = "x".into()),
            ("instance type", false, |it| it.instance_type = "x".into()),
            ("SSH key", false, |it| it.key_name = "x".into()),
            ("instance profile", false, |it| it.profile = "x".into()),
            ("security groups", false, |it| {
                it.security_groups = ["x".into()].into()
            }),
            ("Spot options", false, |it| it.market = Market::OnDemand),
            ("metadata options", false, |it| it.metadata = None),
            ("DNS options", false, |it| it.dns.aaaa_record = Some(true)),
            ("capacity reservation", false, |it| {
                it.reservation = "x".into()
            }),
            ("bootstrap Secret", false, |it| {
                drop(it.instance_tags.insert(SECRET_TAG.into(), "a/c".into()))
            }),
            ("tags", true, |it| {
                it.volume_tags = [("a".into(), "b".into())].into()
            }),
            ("volumes", true, |it| it.disks.clear()),
            ("volumes", true, |it| {
                it.disks.values_mut().for_each(|disk| disk.size = Some(9))
            }),
            ("reservation preference", true, |it| {
                it.reservation_preference = "none".into()
            }),
            ("IPv6 metadata", true, |it| {
                it.metadata.as_mut().unwrap().ipv6 = "enabled".into()
            }),
        ];
        for (name, is_forgiven, edit) in cases {
            assert_eq!(after(edit, Allowance::default()).0, name);
            assert_eq!(after(edit, takeover).0.is_empty(), is_forgiven, "{name}");
        }
    }
}
