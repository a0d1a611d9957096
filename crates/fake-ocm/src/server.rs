//! HTTP in front of the world.

use std::error::Error;
use std::sync::Arc;
use std::{io, net, thread};

use bytes::Bytes;
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use tokio::net::TcpListener;
use tokio::sync::oneshot;
use url::form_urlencoded;

use crate::message::Request;
use crate::world::World;

const MAX_REQUEST_BYTES: usize = 4 << 20;

/// Serves until the returned sender is dropped.
pub fn spawn(
    listener: net::TcpListener,
    world: Arc<Mutex<World>>,
) -> io::Result<oneshot::Sender<()>> {
    listener.set_nonblocking(true)?;
    let (stop, stopped) = oneshot::channel();
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let listener = {
        let _inside = runtime.enter();
        TcpListener::from_std(listener)?
    };
    let serve = move || {
        runtime.spawn(accept(listener, world));
        let _ = runtime.block_on(stopped);
    };
    thread::Builder::new()
        .name("fake-ocm".into())
        .spawn(serve)?;
    Ok(stop)
}

async fn accept(listener: TcpListener, world: Arc<Mutex<World>>) {
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            tokio::time::sleep(std::time::Duration::from_millis(50)).await;
            continue;
        };
        let world = Arc::clone(&world);
        let service = service_fn(move |request| answer(Arc::clone(&world), request));
        tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
    }
}

/// An error closes the connection.
async fn answer(
    world: Arc<Mutex<World>>,
    request: http::Request<Incoming>,
) -> Result<http::Response<Full<Bytes>>, Box<dyn Error + Send + Sync>> {
    let (head, body) = request.into_parts();
    let body = Limited::new(body, MAX_REQUEST_BYTES).collect().await?;
    let query = head.uri.query().unwrap_or_default();
    let authorization = head.headers.get(http::header::AUTHORIZATION);
    let authorization = authorization.and_then(|value| value.to_str().ok());
    let request = Request {
        method: head.method.to_string(),
        path: head.uri.path().into(),
        query: form_urlencoded::parse(query.as_bytes())
            .into_owned()
            .collect(),
        authorization: authorization.unwrap_or_default().into(),
        has_csrf_token: head.headers.contains_key("x-csrf-token"),
        body: body.to_bytes().into(),
    };
    let reply = world.lock().serve(&request).ok_or("the reply is lost")?;
    let mut response = http::Response::builder().status(reply.status);
    if let Some((name, value)) = reply.header {
        response = response.header(name, value);
    }
    if reply.body.is_null() {
        return Ok(response.body(Full::default())?);
    }
    let response = response.header(http::header::CONTENT_TYPE, "application/json");
    Ok(response.body(reply.body.to_string().into())?)
}
