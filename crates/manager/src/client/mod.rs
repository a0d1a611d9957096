//! The client for the management cluster: paced, measured, under a deadline, and never retrying.

mod locate;
mod pace;
pub(crate) mod review;
mod warnings;

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use bytes::Bytes;
use capstan_lease::Leadership;
use futures::stream::{BoxStream, StreamExt};
use http::{HeaderValue, Method, Request, Response, header};
use http_body_util::{BodyExt, StreamBody};
use hyper::body::Frame;
use kube::Client;
use kube::client::Body;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use tokio::time::{Instant, timeout_at};
use tower::BoxError;
use tracing::Instrument;

use crate::exit::{Error, with_causes};
use crate::flags::common;
use crate::{Config, Manager};
use pace::Pace;

/// The API server gives up on a request after 60 s. Most callers set a shorter deadline.
const DEADLINE: Duration = Duration::from_secs(65);
const CONNECT_DEADLINE: Duration = Duration::from_secs(10);

type Reply = Response<StreamBody<BoxStream<'static, Result<Frame<Bytes>, BoxError>>>>;

static REQUESTS: LazyLock<Family<[(&str, String); 3], Counter>> = LazyLock::new(|| {
    let requests = Family::default();
    let help = "Requests to the management cluster by HTTP status";
    capstan_telemetry::register("rest_client_requests", help, requests.clone());
    requests
});

/// When a client may change something.
#[derive(Clone)]
pub(crate) enum Writes {
    Always,
    WhileLeading(Leadership),
    Never,
}

/// Makes clients. Each has its own connections and its own rate limit.
pub(crate) struct Connector {
    settings: kube::Config,
    qps: f64,
    burst: u32,
}

impl Connector {
    pub async fn new(manager: &Manager, config: &Config) -> Result<Self, Error> {
        let mut settings = locate::cluster(config).await?;
        // A repeated create can make two objects. Callers know what is safe to repeat.
        settings.default_retry = false;
        settings.connect_timeout = Some(CONNECT_DEADLINE);
        let agent = format!(
            "{}/{} capstan",
            manager.program(),
            env!("CARGO_PKG_VERSION")
        );
        let agent = HeaderValue::from_str(&agent).map(|agent| (header::USER_AGENT, agent));
        settings.headers.extend(agent);
        Ok(Self {
            settings,
            qps: config.rate(common::QPS),
            burst: config.number(common::BURST),
        })
    }

    /// The API server's host and port.
    pub fn host(&self) -> String {
        let url = &self.settings.cluster_url;
        let port = url.port().map(|port| format!(":{port}"));
        url.host().unwrap_or_default().to_owned() + &port.unwrap_or_default()
    }

    pub fn client(&self, writes: Writes) -> Result<Client, Error> {
        self.build(writes, Pace::new(self.qps, self.burst))
    }

    /// For the Lease, whose renewals must never queue.
    pub fn unpaced_client(&self) -> Result<Client, Error> {
        self.build(Writes::Always, None)
    }

    fn build(&self, writes: Writes, pace: Option<Pace>) -> Result<Client, Error> {
        let inner = Client::try_from(self.settings.clone()).map_err(|error| {
            let cause = with_causes(&error);
            Error::Invalid(format!(
                "the kubeconfig cannot be used; correct it: {cause}"
            ))
        })?;
        let transport = Arc::new(Transport {
            inner,
            host: self.host(),
            pace,
            writes,
        });
        let service = tower::service_fn(move |request| transport.clone().call(request));
        Ok(Client::new(service, &self.settings.default_namespace))
    }
}

struct Transport {
    inner: Client,
    host: String,
    pace: Option<Pace>,
    writes: Writes,
}

impl Transport {
    async fn call(self: Arc<Self>, request: Request<Body>) -> Result<Reply, BoxError> {
        let span = tracing::info_span!(
            "api",
            otel.name = format_args!("Kubernetes {}", request.method()),
            otel.kind = "client",
            otel.status_code = tracing::field::Empty,
            http.request.method = request.method().as_str(),
            http.response.status_code = tracing::field::Empty,
            url.path = request.uri().path(),
        );
        let reply = self.send(request).instrument(span.clone()).await;
        let status = reply.as_ref().ok().map(Response::status);
        span.record("http.response.status_code", status.map(|it| it.as_u16()));
        if status.is_none_or(|status| !status.is_success()) {
            span.record("otel.status_code", "ERROR");
        }
        reply
    }

    async fn send(&self, request: Request<Body>) -> Result<Reply, BoxError> {
        let mut query = request.uri().query().unwrap_or_default().split('&');
        let is_watch = query.any(|pair| matches!(pair, "watch=true" | "watch=1"));
        if let Some(pace) = self.pace.as_ref().filter(|_| !is_watch) {
            pace.wait(request.uri().path()).await;
        }
        // Asked after the wait, which can outlast a term.
        match &self.writes {
            Writes::Never if is_write(&request) => return Err("this command only reads".into()),
            Writes::WhileLeading(leadership) if is_write(&request) && !leadership.is_held() => {
                return Err("this replica no longer leads".into());
            }
            _ => {}
        }
        let method = request.method().to_string();
        let deadline = Instant::now() + DEADLINE;
        let reply: Result<_, BoxError> = match timeout_at(deadline, self.inner.send(request)).await
        {
            // Its own text is only "client error (Connect)".
            Ok(Err(kube::Error::Service(error))) => Err(with_causes(&*error).into()),
            Ok(reply) => reply.map_err(Into::into),
            Err(late) => Err(late.into()),
        };
        let code = reply.as_ref().ok().map(Response::status);
        let code = code.as_ref().map_or("<error>", |code| code.as_str());
        tracing::debug!(code, "Called the API server");
        let host = self.host.clone();
        let labels = [("code", code.into()), ("method", method), ("host", host)];
        REQUESTS.get_or_create(&labels).inc();
        let reply = reply?;
        warnings::log_new(reply.headers());
        Ok(reply.map(|body| StreamBody::new(frames(body, (!is_watch).then_some(deadline)))))
    }
}

/// A review is posted, but only asks a question.
fn is_write(request: &Request<Body>) -> bool {
    let path = request.uri().path();
    let is_review = [
        "/apis/authorization.k8s.io/",
        "/apis/authentication.k8s.io/",
    ]
    .iter()
    .any(|group| path.starts_with(group));
    request.method() != Method::GET && !is_review
}

/// The body, which ends with an error at the deadline.
fn frames(
    body: Body,
    deadline: Option<Instant>,
) -> BoxStream<'static, Result<Frame<Bytes>, BoxError>> {
    let next = move |mut body: Body| async move {
        let frame = match deadline {
            Some(deadline) => timeout_at(deadline, body.frame()).await?,
            None => body.frame().await,
        };
        Ok::<_, BoxError>(frame.transpose()?.map(|frame| (frame, body)))
    };
    futures::stream::try_unfold(body, next).boxed()
}
