//! Which account each tenant works in, and what in it is the tenant's.

use anyhow::Result;
use capstan_fake_aws::{Account, Kind, images, tags};
use capstan_testbed::conformance::Resource;
use capstan_testbed::plane::text;
use serde_json::{Value, json};

#[derive(Clone)]
pub struct Tenancy {
    pub name: String,
    pub aws: Account,
    /// Whether other tenants use the account.
    pub is_shared: bool,
    /// The ids of what the account held before the tenant's manager began.
    pub given: Vec<String>,
    pub decoys: Vec<String>,
}

/// What AWS makes along with something else, and removes with it.
fn is_implied(kind: Kind, resource: &Value) -> bool {
    match kind {
        Kind::NetworkInterface => resource["Status"] == "in-use",
        Kind::Volume => resource["State"] == "in-use",
        Kind::SecurityGroup => {
            let name = text(resource, "/GroupName");
            name == "default" || name.starts_with("eks-cluster-sg-")
        }
        Kind::LaunchTemplate => text(resource, "/LaunchTemplateName").starts_with("eks-"),
        Kind::RouteTable => resource["Associations"][0]["Main"] == true,
        _ => false,
    }
}

fn resource(kind: Kind, mut described: Value) -> Resource {
    // Other tenants' instances may share the subnet.
    described["AvailableIpAddressCount"] = Value::Null;
    let label = match kind {
        // These are named at random.
        Kind::Secret
        | Kind::TargetGroup
        | Kind::LaunchTemplate
        | Kind::AutoScalingGroup
        | Kind::Role
        | Kind::Balancer => None,
        _ => tags(&described).remove("Name"),
    };
    Resource {
        name: format!("{kind:?} {}", label.unwrap_or_default()),
        id: kind.id(&described).into(),
        state: described.to_string(),
    }
}

impl Tenancy {
    /// In a shared account, whatever names the tenant. In its own, also whatever is new.
    pub async fn inventory(&self) -> Result<Vec<Resource>> {
        let mut resources = self.aws.resources().await?;
        resources.retain(|(kind, it)| {
            let id = kind.id(it).to_owned();
            let is_new = !self.is_shared && !self.given.contains(&id);
            let is_named = id.contains(&self.name) || it["Tags"].to_string().contains(&self.name);
            (is_new || is_named) && !is_implied(*kind, it) && !self.decoys.contains(&id)
        });
        let mut all: Vec<_> = resources
            .into_iter()
            .map(|(kind, it)| resource(kind, it))
            .collect();
        let in_eks = self
            .aws
            .eks()
            .inventory()
            .into_iter()
            .filter(|line| line.contains(&self.name));
        all.extend(in_eks.map(|line| {
            let mut words = line.split(' ').map(String::from);
            let (name, id) = (
                words.next().unwrap_or_default(),
                words.next().unwrap_or_default(),
            );
            Resource {
                name,
                id,
                state: line,
            }
        }));
        Ok(all)
    }

    /// A VPC and an instance as a cluster of the same name in another namespace would have them,
    /// and a VPC that has only the name.
    pub async fn plant_decoys(&mut self) -> Result<()> {
        let name = &self.name;
        let twin = |resource_type: &str, label: String, object: &str| {
            let tags = [
                ("Name".into(), label.as_str()),
                (
                    format!("sigs.k8s.io/cluster-api-provider-aws/cluster/{name}"),
                    "owned",
                ),
                (format!("kubernetes.io/cluster/{name}"), "owned"),
                ("capstan.dev/namespace".into(), "elsewhere"),
                ("capstan.dev/name".into(), object),
                (
                    "capstan.dev/token".into(),
                    "0123456789abcdef0123456789abcdef",
                ),
            ];
            let tags = tags.map(|(key, value): (String, &str)| json!({"Key": key, "Value": value}));
            json!([{"ResourceType": resource_type, "Tags": tags}])
        };
        let (vpc, machine) = (format!("{name}-vpc"), format!("{name}-machine"));
        let namesake = json!([{"ResourceType": "vpc", "Tags": [{"Key": "Name", "Value": vpc}]}]);
        let mut ids = Vec::new();
        for tags in [twin("vpc", vpc, name), namesake] {
            let params = json!({"CidrBlock": "10.0.0.0/16", "TagSpecifications": tags});
            ids.push(
                text(
                    &self.aws.call("ec2", "CreateVpc", params).await?,
                    "/Vpc/VpcId",
                )
                .into(),
            );
        }
        let tags = twin("instance", machine.clone(), &machine);
        let params = json!({"ImageId": images::X86, "MinCount": 1, "MaxCount": 1, "TagSpecifications": tags});
        ids.push(
            text(
                &self.aws.call("ec2", "RunInstances", params).await?,
                "/Instances/0/InstanceId",
            )
            .into(),
        );
        self.decoys = ids;
        Ok(())
    }

    pub async fn decoys(&self) -> Result<Vec<Resource>> {
        let mut found = Vec::new();
        for kind in [Kind::Vpc, Kind::Instance] {
            let all = self.aws.all(kind).await?.into_iter();
            found.extend(
                all.map(|it| resource(kind, it))
                    .filter(|it| self.decoys.contains(&it.id)),
            );
        }
        Ok(found)
    }
}
