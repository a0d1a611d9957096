//! One endpoint for every service and account. The signature's scope says which is meant.

use std::io;
use std::net::TcpListener;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{DefaultBodyLimit, State};
use axum::response::Response;
use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Method, StatusCode, Uri};
use serde_json::{Value, json};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::backend::model;
use crate::error::{Answer, ApiError};
use crate::faults::Fault;
use crate::json::Json;
use crate::wire::{Node, Protocol, Side};
use crate::{Call, Caller, Cloud, eks, s3};

const LARGEST_REQUEST: usize = 16 << 20;
const CLASSIC_BALANCERS: &str = "2012-06-01";

pub(crate) struct Request {
    pub method: Method,
    pub uri: Uri,
    pub headers: HeaderMap,
    pub body: Bytes,
}

/// On a thread of its own, since each test's runtime ends with the test.
pub(crate) fn spawn(listener: TcpListener, cloud: Arc<Cloud>) -> io::Result<DropGuard> {
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let router = axum::Router::new().fallback(receive).with_state(cloud);
    let router = router.layer(DefaultBodyLimit::max(LARGEST_REQUEST));
    let serve = async { axum::serve(tokio::net::TcpListener::from_std(listener)?, router).await };
    let stop = CancellationToken::new();
    let serve = stop.clone().run_until_cancelled_owned(serve);
    let thread = std::thread::Builder::new().stack_size(16 << 20);
    thread.spawn(move || runtime.block_on(serve))?;
    Ok(stop.drop_guard())
}

async fn receive(
    State(cloud): State<Arc<Cloud>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let request = Request {
        method,
        uri,
        headers,
        body,
    };
    // The work goes on if the client leaves, as it does at AWS.
    let reply = tokio::spawn(answer(cloud, request)).await.ok().flatten();
    reply.unwrap_or_else(|| {
        let broken = futures::stream::iter([Err::<Bytes, _>(io::Error::other("lost"))]);
        Response::new(Body::from_stream(broken))
    })
}

/// The access key, region and service of a signature.
fn scope(uri: &Uri, headers: &HeaderMap) -> Option<[String; 3]> {
    let signed = headers.get("authorization").and_then(|it| it.to_str().ok());
    let signed = signed.and_then(|it| Some(it.split_once("Credential=")?.1.to_owned()));
    let query = Node::from_form(uri.query().unwrap_or_default().as_bytes());
    let credential = signed.or(query.find("X-Amz-Credential").map(Into::into))?;
    let mut parts = credential.split('/').map(String::from);
    Some([parts.next()?, parts.nth(1)?, parts.next()?])
}

/// What a signed request asks for. A simulator must have been started in this process.
pub fn decode(method: &Method, uri: &Uri, headers: &HeaderMap, body: &[u8]) -> Option<Call> {
    let [_, _, signed_for] = scope(uri, headers)?;
    let json = || {
        serde_json::from_slice::<Value>(body)
            .unwrap_or_default()
            .or(json!({}))
    };
    let call = |service: &str, action: &str, params| Some(Call::new(service, action, params));
    match signed_for.as_str() {
        "s3" => return Some(s3::decode(method, uri, headers, body)),
        "eks" => {
            let params = json().with(&json!({"path": uri.path()}));
            return call("eks", eks::operation(method.as_str(), uri.path())?, params);
        }
        _ => {}
    }
    if let Some(target) = headers.get("x-amz-target") {
        let service = signed_for.replace("tagging", "resourcegroupstaggingapi");
        return call(&service, target.to_str().ok()?.rsplit('.').next()?, json());
    }
    let query = uri.query().unwrap_or_default().as_bytes();
    let form = Node::from_form(if body.is_empty() { query } else { body });
    let (action, version) = (&form.child("Action")?.text, &form.child("Version")?.text);
    let service = match signed_for.as_str() {
        "elasticloadbalancing" if version == CLASSIC_BALANCERS => "elb",
        "elasticloadbalancing" => "elbv2",
        other => other,
    };
    let params = model(service).and_then(|model| {
        Ok(model.decode(Side::Request, &model.operation(action)?.input.shape, &form))
    });
    call(service, action, params.unwrap_or_default())
}

/// `None` for a reply that is lost.
async fn answer(cloud: Arc<Cloud>, request: Request) -> Option<Response> {
    let Request {
        method,
        uri,
        headers,
        body,
    } = &request;
    let (Some([key, region, _]), Some(call)) =
        (scope(uri, headers), decode(method, uri, headers, body))
    else {
        let error = ApiError::new(
            "MissingAuthenticationToken",
            "The request is unsigned or unknown",
        );
        return Some(failure("sts", &error.status(403)).map(Body::from));
    };
    let Some(mut caller) = cloud.callers.lock().get(&key).cloned() else {
        let code = if call.service == "ec2" {
            "AuthFailure"
        } else {
            "InvalidClientTokenId"
        };
        let error = ApiError::new(code, "The access key is unknown").status(403);
        return Some(failure(&call.service, &error).map(Body::from));
    };
    caller.account = caller.account.in_region(&region);
    let (entry, injected) = caller.account.log(&call);
    let refusal = match &injected {
        Some(injected) => injected.before(&call, &caller.arn).await,
        None => Ok(()),
    };
    let outcome = match refusal.and_then(|()| caller.account.authorise(&call, &caller.arn)) {
        Ok(()) => Box::pin(perform(&cloud, &caller, &call, &request)).await,
        Err(error) => Err(error),
    };
    caller
        .account
        .conclude(entry, outcome.as_ref().map(|it| &it.0));
    if let Some(injected) = injected {
        injected.after().await;
        if matches!(injected.fault(), Fault::LoseReply) {
            return None;
        }
    }
    Some(outcome.map_or_else(
        |error| failure(&call.service, &error).map(Body::from),
        |it| it.1,
    ))
}

async fn perform(
    cloud: &Cloud,
    caller: &Caller,
    call: &Call,
    request: &Request,
) -> Answer<(Value, Response)> {
    let reply = match call.service.as_str() {
        "s3" => return Ok((Value::Null, caller.account.relay_to_s3(request).await?)),
        "eks" => {
            let (account, method) = (&caller.account, request.method.as_str());
            let path = request.uri.path_and_query().map_or("/", |it| it.as_str());
            account
                .eks()
                .handle(method, path, &request.body, account)
                .await?
        }
        "sts" => cloud.sts(caller, call).await?,
        _ => caller.account.serve(call).await?,
    };
    let response = success(call, &reply)?.map(Body::from);
    Ok((reply, response))
}

fn success(call: &Call, reply: &Value) -> Answer<Response<String>> {
    let model = model(&call.service).ok();
    let Some(model) = model.filter(|it| it.metadata.protocol != Protocol::Json) else {
        return Ok(response(200, "application/json", reply.to_string()));
    };
    let (action, mut xml) = (&call.action, String::new());
    let shape = &model.operation(action)?.output.shape;
    let result = model.encode(Side::Reply, shape, format!("{action}Result"), reply);
    let mut root = Node::named(format!("{action}Response"));
    root.children = match model.metadata.protocol {
        Protocol::Ec2 => result.children,
        _ => vec![result],
    };
    root.write_xml(&mut xml);
    Ok(response(200, "text/xml", xml))
}

/// An error in the protocol of that service.
pub fn failure(service: &str, error: &ApiError) -> Response<String> {
    let (code, message) = (
        &error.code,
        quick_xml::escape::escape(error.message.as_str()),
    );
    let inner = format!("<Error><Code>{code}</Code><Message>{message}</Message></Error>");
    let xml = match model(service).map(|it| it.metadata.protocol) {
        Ok(Protocol::Ec2) => format!("<Response><Errors>{inner}</Errors></Response>"),
        Ok(Protocol::Query) => format!("<ErrorResponse>{inner}</ErrorResponse>"),
        Err(_) if service == "s3" => inner,
        _ => {
            let body = json!({"__type": code, "message": error.message}).to_string();
            let mut reply = response(error.status, "application/json", body);
            let mut header = |name, value: &str| {
                reply.headers_mut().extend(
                    HeaderValue::from_str(value)
                        .map(|it| (http::HeaderName::from_static(name), it)),
                );
            };
            header("x-amzn-errortype", code);
            // SQS still gives the codes of its Query days, and SDKs report those.
            if code == "QueueDoesNotExist" {
                header(
                    "x-amzn-query-error",
                    "AWS.SimpleQueueService.NonExistentQueue;Sender",
                );
            }
            return reply;
        }
    };
    response(error.status, "text/xml", xml)
}

fn response(status: u16, content_type: &'static str, body: String) -> Response<String> {
    let mut response = Response::new(body);
    *response.status_mut() = StatusCode::from_u16(status).unwrap_or(StatusCode::BAD_REQUEST);
    let headers = response.headers_mut();
    headers.insert("content-type", HeaderValue::from_static(content_type));
    headers.insert("x-amzn-requestid", fastrand::u64(..).into());
    response
}
