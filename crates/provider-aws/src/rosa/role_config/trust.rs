//! Which OCM may supply IAM policies. It decides whom the roles trust and what they may do, so the
//! choice is the operator's and never a tenant's.

use capstan_ocm::{Credentials, Ocm};
use capstan_reconcile::Fault;
use url::{Host, Url};

/// The hosts that the operator trusts besides Red Hat's, on any port.
pub struct TrustedHosts(Vec<Host>);

impl TrustedHosts {
    pub fn parse(hosts: &[String]) -> Result<Self, String> {
        let parse = |text: &String| {
            let host = Host::parse(text).ok().filter(|_| !text.contains('*'));
            host.ok_or_else(|| format!("{text:?} is not a host; write one such as ocm.example.com"))
        };
        hosts.iter().map(parse).collect::<Result<_, _>>().map(Self)
    }

    pub fn require(&self, ocm: &Ocm, host: Option<&Host>) -> Result<(), Fault> {
        let is_remote = matches!(host, Some(Host::Domain(name)) if !name.ends_with("localhost"));
        if is_remote && ocm.is_red_hats_or_local() || host.is_some_and(|it| self.0.contains(it)) {
            return Ok(());
        }
        let message = "IAM policies are taken only from Red Hat's OCM; remove ocmApiUrl from the \
                       Secret, or have its host added to the manager's --trusted-ocm-hosts";
        Err(Fault::rejected("UntrustedOCM", message))
    }
}

/// The name of an account begins with the authority of its service.
pub fn host_of(credentials: &Credentials) -> Option<Host> {
    let account = credentials.account();
    let url = Url::parse(&format!("https://{}", account.split_once(' ')?.0)).ok()?;
    url.host().map(|host| host.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn only_red_hats_hosts_and_the_listed_ones_are_trusted() {
        let trusted = TrustedHosts::parse(&["OCM.example".into()]).unwrap();
        for (address, expected) in [
            ("https://api.openshift.com", true),
            ("https://api.stage.openshiftusgov.com/", true),
            ("https://ocm.example:8443", true),
            ("https://a.ocm.example", false),
            ("https://api.openshift.com.example", false),
            ("http://127.0.0.1:8000", false),
            ("http://[::1]:8000", false),
            ("http://localhost:8000", false),
        ] {
            let secret = [("ocmToken", "t"), ("ocmApiUrl", address)];
            let get = |key: &str| {
                secret
                    .iter()
                    .find(|it| it.0 == key)
                    .map(|it| it.1.as_bytes())
            };
            let credentials = Credentials::from_secret(get).unwrap().unwrap();
            // Connecting sends nothing.
            let ocm = Ocm::connect(&credentials).unwrap();
            let verdict = trusted.require(&ocm, host_of(&credentials).as_ref());
            assert_eq!(verdict.is_ok(), expected, "{address}");
        }
    }

    #[test]
    fn the_list_takes_only_hosts() {
        for text in ["https://ocm.example", "ocm.example:443", "*.example"] {
            assert!(TrustedHosts::parse(&[text.into()]).is_err(), "{text}");
        }
    }
}
