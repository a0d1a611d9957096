//! Target groups, their targets, and listeners.

use serde_json::{Value, json};

use super::balancers::check_name;
use super::{World, tags};
use crate::Kind;
use crate::error::{Answer, require};
use crate::json::Json;

impl World {
    pub(super) async fn targets(&mut self, action: &str, params: &Value) -> Answer {
        let group = params["TargetGroupArn"].str();
        match action {
            "CreateTargetGroup" => return self.create_target_group(params).await,
            "CreateListener" => return self.create_listener(params).await,
            "DeleteTargetGroup" if self.find(Kind::TargetGroup, group).await?.is_none() => {
                return Ok(json!({}));
            }
            "RegisterTargets" => {
                let needs_ipv6 =
                    self.need(Kind::TargetGroup, group).await?["IpAddressType"] == "ipv6";
                for id in params["Targets"]
                    .each("Id")
                    .into_iter()
                    .filter(|it| it.starts_with("i-"))
                {
                    let instance = self.find(Kind::Instance, id).await?.unwrap_or_default();
                    require!(
                        instance["State"]["Name"] == "running",
                        "InvalidTarget",
                        "The following targets are not in a running state and cannot be registered: '{id}'"
                    );
                    let has_ipv6 = instance["NetworkInterfaces"][0]["Ipv6Addresses"][0]["IsPrimaryIpv6"]
                        == true;
                    require!(
                        has_ipv6 || !needs_ipv6,
                        "InvalidTarget",
                        "The following targets do not have a primary IPv6 address: '{id}'"
                    );
                }
            }
            "DeregisterTargets" => {
                // A target that is not registered is no error.
                let health = self
                    .read(
                        "elbv2",
                        "DescribeTargetHealth",
                        &params.only(&["TargetGroupArn"]),
                    )
                    .await?;
                let is_registered = |target: &&Value| {
                    health["TargetHealthDescriptions"]
                        .list()
                        .iter()
                        .any(|it| it["Target"]["Id"] == target["Id"])
                };
                let registered: Value = params["Targets"]
                    .list()
                    .iter()
                    .filter(is_registered)
                    .cloned()
                    .collect();
                return self
                    .moto(
                        "elbv2",
                        action,
                        &params.with(&json!({"Targets": registered})),
                    )
                    .await;
            }
            _ => {}
        }
        self.moto("elbv2", action, params).await
    }

    async fn create_target_group(&mut self, params: &Value) -> Answer {
        let (name, settings) = (params["Name"].str(), params.without(&["Tags"]));
        check_name(name)?;
        if let Some(present) = self.find(Kind::TargetGroup, name).await? {
            require!(
                present["Settings"] == settings,
                "DuplicateTargetGroupName",
                "A target group with the same name '{name}' exists, but with different settings"
            );
            return Ok(json!({"TargetGroups": [present]}));
        }
        let is_plain = params["HealthCheckProtocol"].or(params["Protocol"].clone()) == "TCP";
        require!(
            !is_plain || params["HealthCheckPath"].is_null(),
            "ValidationError",
            "Health check paths are not supported for TCP health checks"
        );
        let tags = tags::checked(params, "ValidationError")?;
        let reply = self.moto("elbv2", "CreateTargetGroup", &settings).await?;
        let arn = Kind::TargetGroup.id(&reply["TargetGroups"][0]);
        self.register(Kind::TargetGroup, arn, tags);
        self.amend(arn, json!({"Settings": settings}));
        Ok(reply)
    }

    async fn create_listener(&mut self, params: &Value) -> Answer {
        let (tags, settings) = (
            tags::checked(params, "ValidationError")?,
            params.without(&["Tags"]),
        );
        let listeners = self.listeners(params["LoadBalancerArn"].str()).await?;
        if let Some(present) = listeners.iter().find(|it| it["Port"] == params["Port"]) {
            let is_same = self.amendment(present["ListenerArn"].str())["Settings"] == settings;
            require!(
                is_same,
                "DuplicateListener",
                "A listener already exists on this port for this load balancer"
            );
            return Ok(json!({"Listeners": [present]}));
        }
        for group in params["DefaultActions"]
            .each("TargetGroupArn")
            .into_iter()
            .filter(|it| !it.is_empty())
        {
            let users = self.need(Kind::TargetGroup, group).await?["LoadBalancerArns"].take();
            let is_free = users
                .list()
                .iter()
                .all(|it| *it == params["LoadBalancerArn"]);
            require!(
                is_free,
                "TargetGroupAssociationLimit",
                "The target group {group} cannot be associated with more than one load balancer"
            );
        }
        let reply = self.moto("elbv2", "CreateListener", &settings).await?;
        let arn = reply["Listeners"][0]["ListenerArn"].str();
        self.tags.insert(arn.into(), tags);
        self.amend(arn, json!({"Settings": settings}));
        Ok(reply)
    }

    async fn listeners(&mut self, balancer: &str) -> Answer<Vec<Value>> {
        let reply = self
            .read(
                "elbv2",
                "DescribeListeners",
                &json!({"LoadBalancerArn": balancer}),
            )
            .await?;
        Ok(reply["Listeners"].list().to_vec())
    }

    /// moto goes on naming a balancer whose listener has gone.
    pub(super) async fn link_target_groups(&mut self, groups: &mut [Value]) -> Answer<()> {
        let mut listeners = Vec::new();
        for balancer in self.plain_list(Kind::Balancer).await? {
            listeners.extend(self.listeners(Kind::Balancer.id(&balancer)).await?);
        }
        for group in groups {
            let arn = Kind::TargetGroup.id(group);
            let user = listeners
                .iter()
                .find(|it| it["DefaultActions"].to_string().contains(arn));
            group["LoadBalancerArns"] = user
                .iter()
                .map(|it| it["LoadBalancerArn"].clone())
                .collect();
        }
        Ok(())
    }
}
