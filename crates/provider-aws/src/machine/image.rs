//! Which AMI an instance boots.

use capstan_aws::Aws;
use capstan_aws::compute::{Filter, Image, InstanceType};
use capstan_aws_api::machine::AmiReference;
use capstan_gotemplate::{Functions, MissingKey, Template};
use capstan_reconcile::Fault;
use serde::Serialize;
use serde_json::json;

use super::site::Site;

const INVALID: &str = "InvalidImage";
/// The Cluster API project's account.
const DEFAULT_ORG: &str = "819546954734";
const DEFAULT_BASE_OS: &str = "ubuntu-24.04";
const DEFAULT_FORMAT: &str = "capa-ami-{{.BaseOS}}-?{{.K8sVersion}}-*";
pub const ARM: &str = "arm64";
pub const X86: &str = "x86_64";

/// How an AMI is found by its name. What is empty is left to the cluster, then to a default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Lookup {
    pub format: String,
    pub org: String,
    pub base_os: String,
}

impl Lookup {
    pub fn new(format: &str, org: &str, base_os: &str) -> Self {
        Self {
            format: format.trim().into(),
            org: org.trim().into(),
            base_os: base_os.trim().into(),
        }
    }

    #[must_use]
    pub fn or(&self, other: &Self) -> Self {
        let first = |own: &String, other: &String| if own.is_empty() { other } else { own }.clone();
        Self {
            format: first(&self.format, &other.format),
            org: first(&self.org, &other.org),
            base_os: first(&self.base_os, &other.base_os),
        }
    }

    fn name(&self, version: &str) -> Result<String, Fault> {
        let data = json!({"BaseOS": self.base_os, "K8sVersion": version.trim_start_matches('v')});
        let template = Template::parse(&self.format).map(|it| it.missing_key(MissingKey::Error));
        let name = template.and_then(|it| it.render(&data, &Functions::default()));
        name.map_err(|error| {
            let message = format!("imageLookupFormat: {error}; it may use .BaseOS and .K8sVersion");
            Fault::rejected(INVALID, message)
        })
    }
}

/// The id of the AMI that these settings lead to now. `version` is Kubernetes'.
pub async fn find(
    aws: &Aws,
    site: &Site,
    ami: &AmiReference,
    lookup: &Lookup,
    instance_type: &str,
    version: Option<&str>,
) -> Result<String, Fault> {
    if let Some(id) = given_id(ami) {
        return Ok(id.into());
    }
    let version = version.map(str::trim).ok_or_else(|| {
        let message =
            "no AMI can be looked up without a Kubernetes version; set one, or set ami.id";
        Fault::rejected(INVALID, message)
    })?;
    let architecture = match instance_type {
        // A launch template may leave the type to its group.
        "" => X86,
        name => architecture(name, &aws.instance_type(name).await?)?,
    };
    if !takes_amazons(site, ami, lookup) {
        let lookup = lookup.or(&site.lookup);
        return Ok(by_name(aws, &lookup, architecture, version).await?.id);
    }
    let parameter = eks_parameter(&ami.eks_lookup_type, architecture, version);
    aws.public_parameter(&parameter).await?.ok_or_else(|| {
        let message =
            format!("Amazon publishes no AMI at {parameter}; set ami.eksLookupType or ami.id");
        Fault::rejected(INVALID, message)
    })
}

/// Whether the AMI is one of Amazon's for EKS, among which `eksLookupType` chooses.
pub fn takes_amazons(site: &Site, ami: &AmiReference, lookup: &Lookup) -> bool {
    site.is_eks && given_id(ami).is_none() && lookup.or(&site.lookup) == Lookup::default()
}

pub fn given_id(ami: &AmiReference) -> Option<&str> {
    ami.id.as_deref().map(str::trim).filter(|id| !id.is_empty())
}

pub async fn require(aws: &Aws, id: &str) -> Result<Image, Fault> {
    aws.image(id).await?.ok_or_else(|| {
        let message = format!(
            "AMI {id} does not exist in {}, or is not shared with this account",
            aws.region()
        );
        Fault::rejected(INVALID, message)
    })
}

/// The newest AMI of that name. `version` may hold wildcards.
pub async fn by_name(
    aws: &Aws,
    lookup: &Lookup,
    architecture: &str,
    version: &str,
) -> Result<Image, Fault> {
    let lookup = lookup.or(&Lookup::new(DEFAULT_FORMAT, DEFAULT_ORG, DEFAULT_BASE_OS));
    newest(
        aws,
        &lookup.org,
        architecture,
        Filter::new("name", &lookup.name(version)?),
    )
    .await
}

pub async fn newest(
    aws: &Aws,
    owner: &str,
    architecture: &str,
    wanted: Filter,
) -> Result<Image, Fault> {
    let message = format!(
        "account {owner} has no {architecture} AMI in {} with the {} {:?}; name an AMI by its id",
        aws.region(),
        wanted.name,
        wanted.values.concat(),
    );
    let filters = [
        Filter::new("owner-id", owner),
        Filter::new("architecture", architecture),
        Filter::new("state", "available"),
        Filter::new("virtualization-type", "hvm"),
        wanted,
    ];
    let found = aws.newest_image(&filters).await?;
    found.ok_or_else(|| Fault::rejected(INVALID, message))
}

pub fn architecture(name: &str, instance_type: &InstanceType) -> Result<&'static str, Fault> {
    let runs = |wanted: &&str| instance_type.architectures.iter().any(|it| it == wanted);
    [X86, ARM].into_iter().find(runs).ok_or_else(|| {
        let message = format!("instance type {name} runs neither {X86} nor {ARM} images");
        Fault::rejected("InvalidInstanceType", message)
    })
}

fn eks_parameter(lookup_type: &str, architecture: &str, version: &str) -> String {
    let minor: Vec<_> = version.trim_start_matches('v').split('.').take(2).collect();
    let family = match (lookup_type, architecture) {
        ("AmazonLinux2023", _) => format!("amazon-linux-2023/{architecture}/standard"),
        ("AmazonLinux2023GPU", _) => format!("amazon-linux-2023/{architecture}/nvidia"),
        ("AmazonLinuxGPU", _) => "amazon-linux-2-gpu".into(),
        (_, ARM) => "amazon-linux-2-arm64".into(),
        _ => "amazon-linux-2".into(),
    };
    format!(
        "/aws/service/eks/optimized-ami/{}/{family}/recommended/image_id",
        minor.join(".")
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_comes_from_the_machine_then_the_cluster() {
        let cluster = Lookup::new(DEFAULT_FORMAT, "", "flatcar");
        let name = |own: Lookup| own.or(&cluster).name("v1.33.2");
        assert_eq!(
            name(Lookup::default()).unwrap(),
            "capa-ami-flatcar-?1.33.2-*"
        );
        assert_eq!(
            name(Lookup::new("{{ .BaseOS }}-x\n", "", "rhel")).unwrap(),
            "rhel-x"
        );
        let wrong = name(Lookup::new("{{.Arch}}", "", "")).unwrap_err();
        assert!(wrong.why().message.starts_with("imageLookupFormat: "));
    }

    #[test]
    fn each_eks_family_has_its_parameter() {
        for (lookup_type, architecture, family) in [
            ("", X86, "amazon-linux-2"),
            ("AmazonLinux", ARM, "amazon-linux-2-arm64"),
            ("AmazonLinuxGPU", X86, "amazon-linux-2-gpu"),
            ("AmazonLinux2023", ARM, "amazon-linux-2023/arm64/standard"),
            ("AmazonLinux2023GPU", X86, "amazon-linux-2023/x86_64/nvidia"),
        ] {
            assert_eq!(
                eks_parameter(lookup_type, architecture, "v1.32.4"),
                format!("/aws/service/eks/optimized-ami/1.32/{family}/recommended/image_id")
            );
        }
    }
}
