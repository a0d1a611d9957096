//! The Resource Groups Tagging API, over EC2, load balancers and buckets.

use serde_json::{Value, json};

use crate::backend::{Place, model};
use crate::error::{Answer, ApiError};
use crate::json::Json;
use crate::kinds::is_live;
use crate::world::Viewer;
use crate::{Account, Kind, tags};

const SERVICE: &str = "resourcegroupstaggingapi";
const ACTION: &str = "GetResources";

fn arn(place: &Place, kind: Kind, id: &str) -> String {
    match kind {
        Kind::Bucket => format!("arn:aws:s3:::{id}"),
        Kind::Balancer | Kind::TargetGroup => id.into(),
        Kind::ClassicBalancer => place.arn("elasticloadbalancing", &format!("loadbalancer/{id}")),
        _ => place.arn("ec2", &format!("{}/{id}", kind.facts().resource_type)),
    }
}

impl Account {
    pub(crate) async fn tagged(&self, viewer: Viewer, params: &Value) -> Answer {
        model(SERVICE)?.check(ACTION, params)?;
        let (types, arns) = (
            params["ResourceTypeFilters"].strs(),
            params["ResourceARNList"].strs(),
        );
        let mut found = Vec::new();
        for kind in Kind::ALL.iter().copied() {
            let (service, resource_type) = match kind.facts().service {
                "s3" => ("s3", "bucket"),
                "elb" | "elbv2" => ("elasticloadbalancing", kind.facts().resource_type),
                "ec2" if kind != Kind::Image => ("ec2", kind.facts().resource_type),
                _ => continue,
            };
            let is_type = |it: &&str| *it == service || *it == format!("{service}:{resource_type}");
            let is_in_service = |arn: &&str| arn.split(':').nth(2) == Some(service);
            let is_asked = (types.is_empty() || types.iter().any(is_type))
                && (arns.is_empty() || arns.iter().any(is_in_service));
            if !is_asked || !self.has_used(kind.facts().service).await {
                continue;
            }
            let all = match kind {
                Kind::Bucket => self.buckets().await.map_err(ApiError::gap)?,
                _ => self.world().lock().await.list(kind).await?,
            };
            for resource in all.iter().filter(|it| is_live(it)) {
                let (arn, tags) = (arn(&self.place(), kind, kind.id(resource)), tags(resource));
                let passes = |filter: &Value| {
                    let values = filter["Values"].strs();
                    tags.get(filter["Key"].str())
                        .is_some_and(|it| values.is_empty() || values.contains(&it.as_str()))
                };
                let is_asked = arns.is_empty() || arns.contains(&arn.as_str());
                if is_asked && !tags.is_empty() && params["TagFilters"].list().iter().all(passes) {
                    found.push(json!({"ResourceARN": arn, "Tags": resource["Tags"]}));
                }
            }
        }
        let reply = json!({"ResourceTagMappingList": found, "PaginationToken": ""});
        let world = self.world();
        let mut world = world.lock().await;
        if let Some(page) = world.pages.resume(SERVICE, ACTION, params)? {
            return Ok(page);
        }
        match viewer {
            Viewer::Owner => Ok(reply),
            Viewer::Manager => world.pages.first(SERVICE, ACTION, params, reply),
        }
    }
}
