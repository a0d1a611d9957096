//! S3 is moto's. Requests are only named, for the log, the faults and the policy.

use anyhow::Result;
use axum::body::Body;
use axum::response::Response;
use http::{HeaderMap, Method, Uri};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use crate::error::{Answer, ApiError};
use crate::server::Request;
use crate::wire::Node;
use crate::{Account, Call};

const SUBRESOURCES: [(&str, &str); 6] = [
    ("policy", "Policy"),
    ("tagging", "Tagging"),
    ("lifecycle", "LifecycleConfiguration"),
    ("location", "Location"),
    ("acl", "Acl"),
    ("versioning", "Versioning"),
];
const NOT_RELAYED: [&str; 5] = [
    "authorization",
    "connection",
    "expect",
    "host",
    "transfer-encoding",
];

pub(crate) fn decode(method: &Method, uri: &Uri, headers: &HeaderMap, body: &[u8]) -> Call {
    let path = percent_decode_str(uri.path().trim_start_matches('/')).decode_utf8_lossy();
    let (bucket, key) = path.split_once('/').unwrap_or((&path, ""));
    let query = Node::from_form(uri.query().unwrap_or_default().as_bytes());
    let part = SUBRESOURCES.iter().find(|it| query.child(it.0).is_some());
    let verb = match method.as_str() {
        "GET" => "Get",
        "HEAD" => "Head",
        "PUT" => "Put",
        _ => "Delete",
    };
    let action = match (verb, key, part.map_or("", |it| it.1)) {
        _ if bucket.is_empty() => "ListBuckets".into(),
        _ if query.child("delete").is_some() => "DeleteObjects".into(),
        ("Get", "", "") => "ListObjectsV2".into(),
        ("Put", "", "") => "CreateBucket".into(),
        (_, "", part) => format!("{verb}Bucket{part}"),
        (_, _, part) => format!("{verb}Object{part}"),
    };
    let headers = headers.iter().filter(|it| it.0 != "authorization");
    let headers: Value = headers
        .map(|(name, value)| (name.as_str(), value.to_str().unwrap_or_default()))
        .collect();
    let params = json!({"Bucket": bucket, "Key": key, "Body": String::from_utf8_lossy(body), "Headers": headers});
    Call::new("s3", &action, params)
}

fn relayed(headers: &HeaderMap) -> HeaderMap {
    let kept = headers
        .iter()
        .filter(|it| !NOT_RELAYED.contains(&it.0.as_str()));
    kept.map(|(name, value)| (name.clone(), value.clone()))
        .collect()
}

impl Account {
    /// A request such as `GET /bucket/key`, as the user. Returns the body of the reply.
    pub async fn s3(&self, method: &str, path: &str, body: &str) -> Result<String> {
        let request = Request {
            method: method.parse()?,
            uri: path.parse()?,
            headers: HeaderMap::new(),
            body: body.to_owned().into(),
        };
        let body = self.relay_to_s3(&request).await?.into_body();
        Ok(String::from_utf8_lossy(&axum::body::to_bytes(body, usize::MAX).await?).into())
    }

    pub(crate) async fn relay_to_s3(&self, request: &Request) -> Answer<Response> {
        if !request.method.is_safe() {
            self.world().lock().await.changed.insert("s3".into());
        }
        let path = request.uri.path_and_query().map_or("/", |it| it.as_str());
        let outgoing = self
            .backend()
            .request(&self.place(), "s3", request.method.clone(), path);
        let outgoing = outgoing
            .headers(relayed(&request.headers))
            .body(request.body.clone());
        let reply = outgoing.send().await.map_err(ApiError::gap)?;
        let (status, headers) = (reply.status(), relayed(reply.headers()));
        let body = reply.bytes().await.map_err(ApiError::gap)?;
        if status.is_server_error() {
            return Err(ApiError::gap(format_args!(
                "moto failed at s3 {} {path}",
                request.method
            )));
        } else if status.is_client_error() {
            let error = Node::from_xml(&String::from_utf8_lossy(&body)).unwrap_or_default();
            let (code, message) = (error.find("Code"), error.find("Message"));
            let error = ApiError::new(code.unwrap_or("NotFound"), message.unwrap_or_default());
            return Err(error.status(status.as_u16()));
        }
        let mut response = Response::new(Body::from(body));
        (*response.status_mut(), *response.headers_mut()) = (status, headers);
        Ok(response)
    }
}
