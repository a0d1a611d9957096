//! Calls to moto, in JSON.

use std::collections::HashMap;
use std::sync::OnceLock;

use anyhow::Result;
use capstan_testbed::moto::Moto;
use capstan_testbed::wait::PATIENCE;
use http::Method;
use serde_json::Value;

use crate::error::{Answer, ApiError};
use crate::json::Json;
use crate::wire::{Model, Node, Protocol, Side};

/// As botocore names them. S3 and EKS have no description here.
const SERVICES: [&str; 11] = [
    "ec2",
    "autoscaling",
    "elb",
    "elbv2",
    "events",
    "iam",
    "resourcegroupstaggingapi",
    "secretsmanager",
    "sqs",
    "ssm",
    "sts",
];

static MODELS: OnceLock<HashMap<&str, Model>> = OnceLock::new();

pub(crate) fn model(service: &str) -> Answer<&'static Model> {
    let model = MODELS.get().and_then(|models| models.get(service));
    model.ok_or_else(|| ApiError::gap(format_args!("the service {service}")))
}

/// An account and a region.
#[derive(Clone)]
pub(crate) struct Place {
    pub account: String,
    pub region: String,
}

impl Place {
    pub fn arn(&self, service: &str, resource: &str) -> String {
        format!(
            "arn:aws:{service}:{}:{}:{resource}",
            self.region, self.account
        )
    }
}

pub(crate) struct Backend {
    moto: Moto,
    http: reqwest::Client,
}

impl Backend {
    pub async fn start() -> Result<Self> {
        let moto = Moto::cold().await?;
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]);
        // Callers have runtimes of their own, which a pooled connection would not outlive.
        let http = http.timeout(PATIENCE).pool_max_idle_per_host(0).build()?;
        if MODELS.get().is_none() {
            let mut models = HashMap::new();
            for service in SERVICES {
                let reply = http.get(format!("{}/_models/{service}", moto.url())).send();
                models.insert(service, reply.await?.error_for_status()?.json().await?);
            }
            MODELS.get_or_init(|| models);
        }
        Ok(Self { moto, http })
    }

    pub fn request(
        &self,
        place: &Place,
        signed_for: &str,
        method: Method,
        path: &str,
    ) -> reqwest::RequestBuilder {
        // moto routes by the scope of the signature, and checks nothing else of it.
        let scope = format!("none/20260101/{}/{signed_for}/aws4_request", place.region);
        let signature =
            format!("AWS4-HMAC-SHA256 Credential={scope}, SignedHeaders=host, Signature=0");
        let request = self
            .http
            .request(method, format!("{}{path}", self.moto.url()));
        request
            .header("authorization", signature)
            .header("x-moto-account-id", &place.account)
    }

    pub async fn call(&self, place: &Place, service: &str, action: &str, params: &Value) -> Answer {
        let model = model(service)?;
        let (metadata, operation) = (&model.metadata, model.operation(action)?);
        let request = self.request(place, &metadata.endpoint_prefix, Method::POST, "/");
        let request = if metadata.protocol == Protocol::Json {
            let content_type = format!("application/x-amz-json-{}", metadata.json_version);
            let request = request.header(
                "x-amz-target",
                format!("{}.{action}", metadata.target_prefix),
            );
            request
                .header("content-type", content_type)
                .body(params.to_string())
        } else {
            let mut form = vec![
                ("Action".into(), action.into()),
                ("Version".into(), metadata.api_version.clone()),
            ];
            let tree = model.encode(Side::Request, &operation.input.shape, String::new(), params);
            tree.write_form("", &mut form);
            request.form(&form)
        };
        let reply = request.send().await.map_err(ApiError::gap)?;
        let status = reply.status().as_u16();
        let body = reply.text().await.map_err(ApiError::gap)?;
        let failed = || {
            ApiError::gap(format_args!(
                "moto failed at {service} {action} {params}; see moto.log"
            ))
        };
        if status >= 500 {
            return Err(failed());
        }
        if metadata.protocol == Protocol::Json {
            let body = serde_json::from_str::<Value>(&body).unwrap_or_default();
            if status < 300 {
                return Ok(body.or(serde_json::Map::new()));
            }
            let code = body["__type"].str().rsplit('#').next().unwrap_or_default();
            let message = body["message"].or(body["Message"].clone());
            return Err(ApiError::new(code, message.str()).status(status));
        }
        let tree = Node::from_xml(&body).ok_or_else(failed)?;
        if status >= 300 {
            let (code, message) = (tree.find("Code").ok_or_else(failed)?, tree.find("Message"));
            return Err(ApiError::new(code, message.unwrap_or_default()).status(status));
        }
        let result = tree.child(&format!("{action}Result")).unwrap_or(&tree);
        Ok(model.decode(Side::Reply, &operation.output.shape, result))
    }
}
