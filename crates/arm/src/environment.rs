//! The clouds, and where their services are.

use capstan_door::Fault;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Environment {
    /// As `azure.json` spells it.
    pub name: &'static str,
    /// Neither this nor the next ends in a slash.
    pub authority: String,
    pub resource_manager: String,
    /// What tokens for Resource Manager are issued for.
    pub audience: String,
    /// Under which public addresses get their names.
    pub dns_suffix: &'static str,
    /// A certificate authority in PEM, trusted in place of the system's.
    pub trusted: Option<Vec<u8>>,
}

pub(crate) const AUTHORITY_HOST: &str = "AZURE_AUTHORITY_HOST";

impl Environment {
    /// A cloud by name, with the endpoints that the process's variables set.
    pub fn named(name: &str) -> Result<Self, Fault> {
        let mut environment = Self::standard(name)?;
        for (name, field) in [
            (AUTHORITY_HOST, &mut environment.authority),
            (
                "AZURE_RESOURCE_MANAGER_ENDPOINT",
                &mut environment.resource_manager,
            ),
            ("AZURE_RESOURCE_MANAGER_AUDIENCE", &mut environment.audience),
        ] {
            if let Some(value) = variable(name) {
                *field = value.trim_end_matches('/').into();
            }
        }
        Ok(environment)
    }

    fn standard(name: &str) -> Result<Self, Fault> {
        let (name, authority, resource_manager, audience, dns_suffix) = match &*name
            .trim()
            .to_lowercase()
        {
            "" | "azurepubliccloud" | "public" => (
                "AzurePublicCloud",
                "login.microsoftonline.com",
                "management.azure.com",
                "management.core.windows.net",
                "cloudapp.azure.com",
            ),
            "azureusgovernmentcloud" | "usgovernment" => (
                "AzureUSGovernmentCloud",
                "login.microsoftonline.us",
                "management.usgovcloudapi.net",
                "management.core.usgovcloudapi.net",
                "cloudapp.usgovcloudapi.net",
            ),
            "azurechinacloud" | "china" => (
                "AzureChinaCloud",
                "login.chinacloudapi.cn",
                "management.chinacloudapi.cn",
                "management.core.chinacloudapi.cn",
                "cloudapp.chinacloudapi.cn",
            ),
            _ => {
                let message = format!(
                    "{name:?} is not a cloud; use AzurePublicCloud, AzureUSGovernmentCloud or AzureChinaCloud"
                );
                return Err(Fault::rejected("InvalidEnvironment", message));
            }
        };
        Ok(Self {
            name,
            authority: format!("https://{authority}"),
            resource_manager: format!("https://{resource_manager}"),
            audience: format!("https://{audience}"),
            dns_suffix,
            trusted: None,
        })
    }
}

/// A variable of the process, unless it is blank.
pub(crate) fn variable(name: &str) -> Option<String> {
    let value = std::env::var(name).ok()?;
    Some(value.trim().to_owned()).filter(|it| !it.is_empty())
}

/// A location's name from its display name: `West Europe` is `westeurope`.
pub fn location(typed: &str) -> String {
    typed.split_whitespace().collect::<String>().to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_cloud_has_its_own_hosts() {
        let host = |name| Environment::standard(name).map(|it| it.resource_manager);
        assert_eq!(host("").unwrap(), "https://management.azure.com");
        assert!(host("azurechinacloud\n").unwrap().ends_with(".cn"));
        assert!(host("usgovernment").unwrap().contains("usgov"));
        let refused = host("AzureGermanCloud").unwrap_err();
        assert!(refused.why().message.contains("AzureChinaCloud"));
    }

    #[test]
    fn a_display_name_is_a_location() {
        assert_eq!(location("West Europe\n"), "westeurope");
    }
}
