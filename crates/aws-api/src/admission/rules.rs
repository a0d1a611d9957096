//! Checks that several kinds share.

use capstan_api::admission::{Refusal, Verdict};

use crate::{Autoscaling, Tags};

const MOST_TAGS: usize = 50;

#[derive(Default)]
pub(crate) struct Rules(Vec<Refusal>);

impl Rules {
    pub fn require(&mut self, holds: bool, field: &str, message: impl Into<String>) {
        if !holds {
            self.0.push(Refusal::new(field, message));
        }
    }

    pub fn version(&mut self, field: &str, version: &str) {
        let lower = version.trim().to_lowercase();
        let bare = lower.trim_start_matches("openshift-");
        let bare = bare.trim_start_matches('v');
        let cure = match semver::Version::parse(bare) {
            Ok(_) => format!("write {bare}"),
            Err(_) => "write one such as 4.17.1".into(),
        };
        let message = format!("{version:?} is not a semantic version; {cure}");
        self.require(semver::Version::parse(version).is_ok(), field, message);
    }

    pub fn autoscaling(&mut self, field: &str, bounds: Option<&Autoscaling>) {
        let ordered = bounds.is_none_or(|it| it.min_replicas <= it.max_replicas);
        self.require(ordered, field, "minReplicas must not exceed maxReplicas");
    }

    /// `reserved` is the number of tags that the provider adds.
    pub fn tags(&mut self, field: &str, tags: &Tags, reserved: usize) {
        let most = MOST_TAGS - reserved;
        self.require(tags.len() <= most, field, format!("at most {most} fit"));
        let is_plain = |text: &str| {
            text.chars()
                .all(|c| c.is_ascii_alphanumeric() || " _.:/=+-@".contains(c))
        };
        for (key, value) in tags {
            let mut require =
                |holds, rule| self.require(holds, field, format!("tag {key:?} {rule}"));
            require(
                (1..=128).contains(&key.len()),
                "needs a key of 1 to 128 characters",
            );
            require(
                value.len() <= 256,
                "needs a value of at most 256 characters",
            );
            require(
                !key.to_lowercase().starts_with("aws:"),
                "starts with aws:, which AWS reserves",
            );
            require(
                is_plain(key) && is_plain(value),
                "may hold only letters, digits, spaces and _ . : / = + - @",
            );
        }
    }

    pub fn refusals(self) -> Vec<Refusal> {
        self.0
    }

    pub fn verdict(self) -> Verdict {
        self.0.into()
    }
}

/// The resource part of an ARN of that service, such as `role/admin`.
pub(crate) fn arn_resource<'a>(arn: &'a str, service: &str) -> Option<&'a str> {
    let parts: Vec<_> = arn.splitn(6, ':').collect();
    match parts.as_slice() {
        ["arn", partition, found, _, account, resource]
            if partition.starts_with("aws") && *found == service && !account.is_empty() =>
        {
            Some(resource)
        }
        _ => None,
    }
}
