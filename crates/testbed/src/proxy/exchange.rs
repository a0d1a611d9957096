//! Serves connections, and takes each request through the rules.

use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use bytes::Bytes;
use http::header::{ACCEPT_ENCODING, CONTENT_LENGTH, TRANSFER_ENCODING};
use http::{Response, StatusCode};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::Incoming;
use hyper::client::conn::http1::SendRequest;
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;

use super::transport::Listener;
use super::{Action, Exchange, Network, Newcomers, Reply, Request, RuleHandle, Shared, watch};

const LARGEST_BODY: usize = 256 << 20;

pub(super) type Body = UnsyncBoxBody<Bytes, hyper::Error>;

pub(super) async fn serve(listener: Listener, shared: Arc<Shared>) {
    loop {
        let Ok(handshake) = listener.accept().await else {
            tokio::time::sleep(Duration::from_millis(50)).await;
            continue;
        };
        let mut network = shared.network.lock().clone();
        match network.newcomers {
            Newcomers::Served => {}
            Newcomers::Closed => continue,
            Newcomers::Ignored => {
                network.silence = network.silence.child_token();
                network.silence.cancel();
            }
        }
        let connection = Arc::new(Connection {
            shared: shared.clone(),
            network,
            upstream: tokio::sync::Mutex::default(),
        });
        connection.clone().spawn(async move {
            let service = hyper::service::service_fn(|request| connection.clone().handle(request));
            let stream = TokioIo::new(handshake.await?);
            let serving =
                hyper::server::conn::http1::Builder::new().serve_connection(stream, service);
            Ok(serving.with_upgrades().await?)
        });
    }
}

/// One client's connection, and the one to the server that it has to itself.
struct Connection {
    shared: Arc<Shared>,
    network: Network,
    upstream: tokio::sync::Mutex<Option<SendRequest<Full<Bytes>>>>,
}

impl Connection {
    /// Runs `work` under the network's faults. Silence keeps its sockets open and stops polling it.
    fn spawn(self: Arc<Self>, work: impl Future<Output = Result<()>> + Send + 'static) {
        tokio::spawn(async move {
            let mut work = pin!(work);
            let unless_silenced = async {
                tokio::select! {
                    biased;
                    () = self.network.silence.cancelled() => std::future::pending().await,
                    _ = &mut work => {}
                }
            };
            tokio::select! {
                biased;
                () = self.shared.stopped.cancelled() => {}
                () = self.network.close.cancelled() => {}
                () = unless_silenced => {}
            }
        });
    }

    /// An error closes the connection without a reply.
    async fn handle(
        self: Arc<Self>,
        mut incoming: http::Request<Incoming>,
    ) -> Result<Response<Body>> {
        let upgrade = hyper::upgrade::on(&mut incoming);
        let request = Arc::new(read_request(incoming).await?);
        let index = {
            let mut exchanges = self.shared.exchanges.lock();
            exchanges.push(Exchange {
                request: request.clone(),
                forwarded: false,
                status: None,
            });
            exchanges.len() - 1
        };
        let rules = self.shared.rules_for(&request, false);
        for rule in &rules {
            if let Some(reply) = before(rule, &request).await? {
                return Ok(whole(reply));
            }
        }
        let expire = self.shared.network.lock().expire.clone();
        let mut response = self.forward(index, &request).await?;
        if let Some(rule) = rules.last() {
            response = after(rule, &request, response).await?;
        }
        if response.status() == StatusCode::SWITCHING_PROTOCOLS {
            let server = hyper::upgrade::on(&mut response);
            self.spawn(splice(upgrade, server));
        } else if request.is_watch() && response.status().is_success() {
            return Ok(
                response.map(|body| watch::relay(body, request, self.shared.clone(), expire))
            );
        }
        Ok(response)
    }

    async fn forward(&self, index: usize, request: &Request) -> Result<Response<Body>> {
        let mut upstream = self.upstream.lock().await;
        if let Some(sender) = &mut *upstream
            && sender.ready().await.is_err()
        {
            *upstream = None;
        }
        if upstream.is_none() {
            let stream = TokioIo::new(self.shared.upstream.connect().await?);
            let (sender, connection) = hyper::client::conn::http1::handshake(stream).await?;
            tokio::spawn(connection.with_upgrades());
            *upstream = Some(sender);
        }
        let target = match request.query.as_str() {
            "" => request.path.clone(),
            query => format!("{}?{query}", request.path),
        };
        let outgoing = http::Request::builder().method(&request.method).uri(target);
        let mut outgoing = outgoing.body(Full::new(request.body.clone()))?;
        *outgoing.headers_mut() = request.headers.clone();
        // The body is whole now, and rules must be able to read the reply.
        outgoing.headers_mut().remove(TRANSFER_ENCODING);
        outgoing.headers_mut().remove(ACCEPT_ENCODING);
        self.note(index, |exchange| exchange.forwarded = true);
        let response = upstream
            .as_mut()
            .context("not connected")?
            .send_request(outgoing)
            .await?;
        self.note(index, |exchange| exchange.status = Some(response.status()));
        Ok(response.map(BodyExt::boxed_unsync))
    }

    fn note(&self, index: usize, update: impl FnOnce(&mut Exchange)) {
        if let Some(exchange) = self.shared.exchanges.lock().get_mut(index) {
            update(exchange);
        }
    }
}

/// The part of an action that precedes the server. A reply takes the server's place.
async fn before(rule: &RuleHandle, request: &Arc<Request>) -> Result<Option<Reply>> {
    let outcome = match rule.action() {
        Action::Refuse(code) => Ok(Some(Reply::failure(*code))),
        Action::Answer(answer) => Ok(Some(answer(request))),
        Action::Expire => Ok(Some(Reply::new(200, "application/json", watch::expiry()))),
        Action::Reset => Err(anyhow!("reset by a rule")),
        Action::KillBefore(kill) => {
            tokio::task::block_in_place(kill);
            Err(anyhow!("killed by a rule"))
        }
        Action::Observe(look) => {
            look(request.clone()).await;
            Ok(None)
        }
        Action::HoldBefore => {
            rule.hit();
            rule.lifted().await;
            return Ok(None);
        }
        _ => return Ok(None),
    };
    rule.hit();
    outcome
}

async fn after(
    rule: &RuleHandle,
    request: &Request,
    response: Response<Body>,
) -> Result<Response<Body>> {
    match rule.action() {
        Action::LoseReply | Action::KillAfter(_) => {
            // Some servers do the work while they stream the body.
            if !request.is_watch() {
                let _ = response.into_body().collect().await;
            }
            if let Action::KillAfter(kill) = rule.action() {
                tokio::task::block_in_place(kill);
            }
            rule.hit();
            bail!("lost by a rule")
        }
        Action::HoldAfter => {
            rule.hit();
            rule.lifted().await;
            Ok(response)
        }
        Action::Rewrite(edit) => {
            let (head, body) = response.into_parts();
            let mut reply = Reply {
                status: head.status,
                headers: head.headers,
                body: body.collect().await?.to_bytes(),
            };
            edit(request, &mut reply);
            rule.hit();
            Ok(whole(reply))
        }
        _ => Ok(response),
    }
}

async fn read_request(incoming: http::Request<Incoming>) -> Result<Request> {
    let received = Instant::now();
    let (head, body) = incoming.into_parts();
    let body = Limited::new(body, LARGEST_BODY).collect().await;
    Ok(Request {
        method: head.method,
        path: head.uri.path().into(),
        query: head.uri.query().unwrap_or_default().into(),
        headers: head.headers,
        body: body.map_err(anyhow::Error::from_boxed)?.to_bytes(),
        received,
    })
}

fn whole(mut reply: Reply) -> Response<Body> {
    reply.headers.remove(CONTENT_LENGTH);
    reply.headers.remove(TRANSFER_ENCODING);
    let body = Full::new(reply.body).map_err(|never| match never {});
    let mut response = Response::new(body.boxed_unsync());
    *response.status_mut() = reply.status;
    *response.headers_mut() = reply.headers;
    response
}

async fn splice(client: OnUpgrade, server: OnUpgrade) -> Result<()> {
    let (client, server) = tokio::try_join!(client, server)?;
    tokio::io::copy_bidirectional(&mut TokioIo::new(client), &mut TokioIo::new(server)).await?;
    Ok(())
}
