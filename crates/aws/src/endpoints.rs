//! `--service-endpoints`.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use url::Url;

use crate::calls::Service;

static INSTALLED: OnceLock<Endpoints> = OnceLock::new();

/// Addresses that replace AWS's own, and take precedence over `AWS_ENDPOINT_URL`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Endpoints(BTreeMap<String, Vec<Endpoint>>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Endpoint {
    pub signing_region: String,
    pub url: String,
}

impl Endpoints {
    /// Reads `REGION:SERVICE=URL,SERVICE=URL;REGION:...`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut endpoints = Self::default();
        for group in text.split(';').map(str::trim).filter(|it| !it.is_empty()) {
            let malformed = || format!("write {group:?} as REGION:SERVICE=URL,SERVICE=URL");
            let (region, pairs) = group.split_once(':').ok_or_else(malformed)?;
            let region = region.trim();
            for pair in pairs.split(',') {
                let (service, url) = pair.split_once('=').ok_or_else(malformed)?;
                let (service, url) = (service.trim().to_lowercase(), url.trim());
                if region.is_empty() || region.contains('=') || service.is_empty() {
                    return Err(malformed());
                }
                if !Url::parse(url).is_ok_and(|it| ["http", "https"].contains(&it.scheme())) {
                    return Err(format!("{url:?} must begin with https:// or http://"));
                }
                let known = endpoints.0.entry(service.clone()).or_default();
                if known.iter().any(|it| it.signing_region == region) {
                    return Err(format!("{service} is given twice for {region}"));
                }
                known.push(Endpoint {
                    signing_region: region.into(),
                    url: url.trim_end_matches('/').into(),
                });
            }
        }
        Ok(endpoints)
    }

    /// Applies them to every connection of this process. Only the first call counts.
    pub fn install(self) {
        INSTALLED.get_or_init(|| self);
    }

    pub(crate) fn installed(service: Service, region: &str) -> Option<&'static Endpoint> {
        INSTALLED.get()?.of(service, region)
    }

    fn of(&self, service: Service, region: &str) -> Option<&Endpoint> {
        let names = service.endpoint_names();
        names.iter().find_map(|name| self.find(name, region))
    }

    /// The Go provider sends every region's calls to the last address given. One that was given
    /// for this very region is surely the one meant.
    fn find(&self, service: &str, region: &str) -> Option<&Endpoint> {
        let known = self.0.get(service)?;
        let exact = known.iter().find(|it| it.signing_region == region);
        exact.or(known.last())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_region_gets_its_own_address_or_else_the_last() {
        let text = "a-1:ec2=https://a:1/, STS=http://s;b-1:EC2=https://b\n";
        let endpoints = Endpoints::parse(text).unwrap();
        let url = |service, region| endpoints.find(service, region).map(|it| it.url.as_str());
        assert_eq!(url("ec2", "a-1"), Some("https://a:1"));
        assert_eq!(url("ec2", "c-1"), Some("https://b"));
        assert_eq!(url("sts", "b-1"), Some("http://s"));
        assert_eq!(url("iam", "a-1"), None);
    }

    #[test]
    fn a_service_goes_by_either_of_the_go_providers_names() {
        use crate::calls::{ELB, ELBV2, EVENTBRIDGE, TAGGING};
        let url = |text, service| {
            let endpoints = Endpoints::parse(text).unwrap();
            endpoints.of(service, "a-1").map(|it| it.url.clone())
        };
        let old = "a-1:elasticloadbalancing=http://l,tagging=http://t,events=http://e";
        let new = "a-1:Elastic Load Balancing v2=http://v,EventBridge=http://e";
        assert_eq!(url(old, ELBV2).unwrap(), "http://l");
        assert_eq!(url(old, TAGGING).unwrap(), "http://t");
        assert_eq!(url(old, EVENTBRIDGE), url(new, EVENTBRIDGE));
        assert_eq!(url(new, ELBV2).unwrap(), "http://v");
        assert_eq!(url(new, ELB), None);
    }

    #[test]
    fn mistakes_are_refused_with_the_cure() {
        for (text, cure) in [
            ("ec2=https://a", "REGION:SERVICE=URL"),
            ("a-1:ec2", "REGION:SERVICE=URL"),
            ("a-1:ec2=host:443", "https://"),
            ("a-1:ec2=http://a,ec2=http://b", "twice"),
        ] {
            assert!(Endpoints::parse(text).unwrap_err().contains(cure), "{text}");
        }
    }
}
