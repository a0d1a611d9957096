//! Requests to an API server, each with a deadline and a size limit.
//!
//! kube's own readers have neither, and log a reply that they cannot parse, Secrets included.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value};

use bytes::Bytes;
use http::{Request, header::ACCEPT};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use kube::{Client, client::Body, core::Status};

/// The most that one object may take as JSON. The API server accepts 3 MiB; escapes add to that.
pub const OBJECT_LIMIT: usize = 16 << 20;
const STATUS_LIMIT: usize = 1 << 20;
pub(crate) const JSON: &str = "application/json";

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The server said no. `code` is always set.
    #[error("{0}")]
    Refused(Box<Status>),
    #[error(transparent)]
    Transport(kube::Error),
    #[error("no answer in time")]
    TimedOut,
    #[error("the reply is too large")]
    TooLarge,
    #[error("the reply is not what an API server sends")]
    Malformed,
}

impl Failure {
    pub fn code(&self) -> Option<u16> {
        match self {
            Self::Refused(status) => Some(status.code),
            _ => None,
        }
    }

    /// Whether the server said that the object `name` does not exist. A path that is not served
    /// gives a 404 too, but one that names no object.
    pub fn is_missing(&self, name: &str) -> bool {
        matches!(self, Self::Refused(status)
            if status.code == 404 && status.details.as_ref().is_some_and(|d| d.name == name))
    }
}

/// Reads `path` as JSON.
pub async fn get(client: &Client, path: &str, deadline: Duration) -> Result<Bytes, Failure> {
    send(client, request("get", path, JSON)?, OBJECT_LIMIT, deadline).await
}

/// Sends `request` and reads a successful reply of at most `limit` bytes.
pub async fn send(
    client: &Client,
    request: Request<Vec<u8>>,
    limit: usize,
    deadline: Duration,
) -> Result<Bytes, Failure> {
    within(deadline, async {
        read(open(client, request).await?, limit).await
    })
    .await
}

pub(crate) async fn within<T>(
    deadline: Duration,
    work: impl Future<Output = Result<T, Failure>>,
) -> Result<T, Failure> {
    tokio::time::timeout(deadline, work)
        .await
        .unwrap_or(Err(Failure::TimedOut))
}

pub(crate) fn request(
    verb: &'static str,
    path: &str,
    accept: &'static str,
) -> Result<Request<Vec<u8>>, Failure> {
    Request::get(path)
        .header(ACCEPT, accept)
        // kube names the request's span after this.
        .extension(verb)
        .body(Vec::new())
        .map_err(|error| Failure::Transport(kube::Error::HttpError(error)))
}

pub(crate) async fn open(client: &Client, request: Request<Vec<u8>>) -> Result<Body, Failure> {
    let response = client
        .send(request.map(Body::from))
        .await
        .map_err(Failure::Transport)?;
    let code = response.status();
    if code.is_success() {
        return Ok(response.into_body());
    }
    let body = read(response.into_body(), STATUS_LIMIT)
        .await
        .unwrap_or_default();
    let status = serde_json::from_slice(&body)
        .unwrap_or_else(|_| Status::failure(code.canonical_reason().unwrap_or_default(), ""));
    Err(Failure::Refused(status.with_code(code.as_u16()).boxed()))
}

async fn read(body: Body, limit: usize) -> Result<Bytes, Failure> {
    match Limited::new(body, limit).collect().await {
        Ok(collected) => Ok(collected.to_bytes()),
        Err(error) if error.is::<LengthLimitError>() => Err(Failure::TooLarge),
        Err(error) => Err(Failure::Transport(kube::Error::Service(error))),
    }
}

/// Parses an object without its managed fields, which are most of it and which nothing here reads.
pub fn object(text: &[u8]) -> serde_json::Result<Value> {
    let parse = |fields: Fields<'_>| -> serde_json::Result<Map<_, _>> {
        let parse = |(name, raw): (String, &RawValue)| Ok((name, serde_json::from_str(raw.get())?));
        fields.into_iter().map(parse).collect()
    };
    let (fields, metadata) = split(text)?;
    let mut object = parse(fields)?;
    if let Some(metadata) = metadata {
        object.insert("metadata".into(), parse(metadata)?.into());
    }
    Ok(object.into())
}

/// As [`object`], but as JSON. Every value keeps its text, so that no number is rounded.
pub fn object_text(text: &[u8]) -> serde_json::Result<Vec<u8>> {
    let (mut fields, metadata) = split(text)?;
    let metadata = metadata.as_ref().map(to_raw_value).transpose()?;
    fields.extend(metadata.as_deref().map(|it| ("metadata".into(), it)));
    serde_json::to_vec(&fields)
}

type Fields<'a> = BTreeMap<String, &'a RawValue>;

/// An object's fields, and apart from them those of its metadata that are worth keeping.
fn split(text: &[u8]) -> serde_json::Result<(Fields<'_>, Option<Fields<'_>>)> {
    let mut fields: Fields<'_> = serde_json::from_slice(text)?;
    let Some(metadata) = fields.remove("metadata") else {
        return Ok((fields, None));
    };
    let mut metadata: Fields<'_> = serde_json::from_str(metadata.get())?;
    metadata.remove("managedFields");
    Ok((fields, Some(metadata)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_objects_text_loses_its_managed_fields_and_no_digit() {
        let text = br#"{"metadata":{"managedFields":[],"name":"a"},"spec":{"managedFields":0.10000000000000000001}}"#;
        let kept = br#"{"metadata":{"name":"a"},"spec":{"managedFields":0.10000000000000000001}}"#;
        assert_eq!(object_text(text).unwrap(), kept);
    }
}
