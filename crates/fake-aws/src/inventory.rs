//! What an account holds, beyond what it began with.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::account::to_the_end;
use crate::json::Json;
use crate::kinds::is_live;
use crate::wire::Node;
use crate::world::is_seeded_role;
use crate::{Account, Kind, tags};

impl Account {
    /// The live resources of a kind, each with its `Tags`. The default VPC and what is in it are
    /// left out, as are the roles of `clusterawsadm`.
    pub async fn all(&self, kind: Kind) -> Result<Vec<Value>> {
        let mut all = self.listed(kind).await?;
        if kind.facts().service == "ec2" {
            let vpcs = self.listed(Kind::Vpc).await?;
            let default = vpcs.iter().find(|it| it["IsDefault"] == true);
            let is_given = matches!(
                kind,
                Kind::Vpc | Kind::Subnet | Kind::RouteTable | Kind::SecurityGroup
            );
            all.retain(|it| !is_given || default.is_none_or(|vpc| it["VpcId"] != vpc["VpcId"]));
        }
        all.retain(|it| is_live(it) && !(kind == Kind::Role && is_seeded_role(kind.id(it))));
        Ok(all)
    }

    /// Fails unless there is exactly one.
    pub async fn one(&self, kind: Kind) -> Result<Value> {
        let mut all = self.all(kind).await?;
        let ids: Vec<_> = all.iter().map(|it| kind.id(it)).collect();
        ensure!(ids.len() == 1, "there is not one {kind:?} but {ids:?}");
        Ok(all.remove(0))
    }

    /// By id, name or `Name` tag. One that has ended is found too, while AWS lists it.
    pub async fn get(&self, kind: Kind, id_or_name: &str) -> Result<Value> {
        let is_meant = |it: &Value| {
            kind.is_called(it, id_or_name)
                || tags(it).get("Name").is_some_and(|it| it == id_or_name)
        };
        let meant = self.listed(kind).await?.into_iter().filter(is_meant);
        meant
            .max_by_key(is_live)
            .with_context(|| format!("there is no {kind:?} {id_or_name}"))
    }

    /// Every resource that was not there from the start, with its kind.
    pub async fn resources(&self) -> Result<Vec<(Kind, Value)>> {
        let mut resources = Vec::new();
        for kind in Kind::ALL.iter().copied() {
            let is_given = matches!(kind, Kind::Image | Kind::Zone | Kind::KeyPair);
            if !is_given && self.has_used(kind.facts().service).await {
                resources.extend(self.all(kind).await?.into_iter().map(|it| (kind, it)));
            }
        }
        Ok(resources)
    }

    /// A sorted line for each resource, with its tags. It is empty for a new account.
    pub async fn inventory(&self) -> Result<Vec<String>> {
        let line = |(kind, it): &(Kind, Value)| format!("{kind:?} {} {:?}", kind.id(it), tags(it));
        let mut lines: Vec<_> = self.resources().await?.iter().map(line).collect();
        lines.extend(self.eks().inventory());
        lines.sort();
        Ok(lines)
    }

    /// moto need not load a service only to say that it is empty.
    pub(crate) async fn has_used(&self, service: &str) -> bool {
        self.world().lock().await.changed.contains(service)
    }

    async fn listed(&self, kind: Kind) -> Result<Vec<Value>> {
        let facts = kind.facts();
        if kind == Kind::Bucket {
            return self.buckets().await;
        } else if !facts.missing.is_empty() {
            let world = self.world();
            let list = async move {
                let mut world = world.lock().await;
                Box::pin(world.settle()).await?;
                Box::pin(world.list(kind)).await
            };
            return Ok(to_the_end(list).await?);
        }
        let params = match kind {
            Kind::Secret => json!({"IncludePlannedDeletion": true}),
            Kind::Parameter => json!({"MaxResults": 50}),
            _ => json!({}),
        };
        let list = || self.call(facts.service, facts.action, params.clone());
        let mut all = Vec::new();
        for item in list().await?[facts.list].list() {
            match self.with_details(kind, item).await {
                Ok(item) => all.push(item),
                // A manager has deleted it since it was listed.
                Err(_) if !list().await?[facts.list].list().contains(item) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(all)
    }

    /// These services' lists leave the tags out.
    async fn with_details(&self, kind: Kind, item: &Value) -> Result<Value> {
        Ok(match kind {
            Kind::Queue => json!({"QueueUrl": item, "QueueName": item.str().rsplit('/').next()}),
            Kind::Role => self
                .call("iam", "GetRole", item.only(&["RoleName"]))
                .await?["Role"]
                .take(),
            Kind::OidcProvider => {
                let params = json!({"OpenIDConnectProviderArn": item["Arn"]});
                item.with(&self.call("iam", "GetOpenIDConnectProvider", params).await?)
            }
            Kind::Parameter => {
                let params = json!({"ResourceType": "Parameter", "ResourceId": item["Name"]});
                item.with(&json!({"Tags": self.call("ssm", "ListTagsForResource", params).await?["TagList"]}))
            }
            _ => item.clone(),
        })
    }

    pub(crate) async fn buckets(&self) -> Result<Vec<Value>> {
        let list =
            Node::from_xml(&self.s3("GET", "/", "").await?).context("the list of buckets")?;
        let mut buckets = Vec::new();
        for bucket in list.child("Buckets").iter().flat_map(|it| &it.children) {
            let name = bucket.find("Name").unwrap_or_default();
            // A bucket without tags answers with an error.
            let tagging = self
                .s3("GET", &format!("/{name}?tagging"), "")
                .await
                .unwrap_or_default();
            let tagging = Node::from_xml(&tagging).unwrap_or_default();
            let tags = tagging
                .child("TagSet")
                .into_iter()
                .flat_map(|it| &it.children);
            let tags: Value = tags
                .map(|it| json!({"Key": it.find("Key"), "Value": it.find("Value")}))
                .collect();
            buckets.push(json!({"Name": name, "Tags": tags}));
        }
        Ok(buckets)
    }
}
