use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use http::{Response, StatusCode};
use http_body_util::{Full, StreamBody};
use hyper::body::{Bytes, Frame};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::sync::broadcast;

use super::*;
use crate::process::scratch_dir;

/// Counts requests, streams what is sent on `events` to watches, and echoes after an upgrade.
#[derive(Clone)]
struct Server {
    served: Arc<AtomicUsize>,
    events: broadcast::Sender<&'static str>,
}

impl Server {
    fn start(listener: Listener) -> Self {
        let server = Self {
            served: Arc::default(),
            events: broadcast::channel(16).0,
        };
        let this = server.clone();
        tokio::spawn(async move {
            while let Ok(handshake) = listener.accept().await {
                let (this, stream) = (this.clone(), TokioIo::new(handshake.await.unwrap()));
                let service =
                    hyper::service::service_fn(move |request| this.clone().answer(request));
                let builder = hyper::server::conn::http1::Builder::new();
                tokio::spawn(builder.serve_connection(stream, service).with_upgrades());
            }
        });
        server
    }

    async fn answer(
        self,
        request: http::Request<hyper::body::Incoming>,
    ) -> Result<Response<exchange::Body>> {
        use http_body_util::BodyExt;
        let count = self.served.fetch_add(1, Ordering::SeqCst) + 1;
        if request.uri().query() == Some("watch=true") {
            let lines = futures::stream::unfold(self.events.subscribe(), |mut events| async {
                Some((
                    Ok(Frame::data(Bytes::from(events.recv().await.ok()?))),
                    events,
                ))
            });
            return Ok(Response::new(StreamBody::new(lines).boxed_unsync()));
        }
        let body = Full::from(count.to_string()).map_err(|never| match never {});
        let mut response = Response::new(body.boxed_unsync());
        if request.headers().contains_key("upgrade") {
            *response.status_mut() = StatusCode::SWITCHING_PROTOCOLS;
            tokio::spawn(async {
                let mut stream = TokioIo::new(hyper::upgrade::on(request).await.unwrap());
                let mut input = Vec::new();
                stream.read_to_end(&mut input).await.unwrap();
                stream.write_all(&input).await.unwrap();
            });
        }
        Ok(response)
    }

    fn served(&self) -> usize {
        self.served.load(Ordering::SeqCst)
    }
}

struct Bench {
    server: Server,
    proxy: Proxy,
    client: reqwest::Client,
}

impl Bench {
    fn over_tls() -> Result<Self> {
        let (pki, port) = (Pki::open(scratch_dir("pki")?)?, Port::free()?);
        let authority = reqwest::Certificate::from_pem(pki.ca_pem().as_bytes())?;
        Ok(Self {
            server: Server::start(Listener::tcp(&port, Some(&pki))?),
            proxy: Proxy::tcp(&format!("https://127.0.0.1:{port}"), Some(&pki))?,
            client: reqwest::Client::builder()
                .no_proxy()
                .tls_certs_only([authority])
                .build()?,
        })
    }

    async fn post(&self) -> reqwest::Result<reqwest::Response> {
        self.client.post(self.proxy.url()).body("x").send().await
    }

    async fn watch(&self) -> reqwest::Result<reqwest::Response> {
        self.client
            .get(format!("{}/?watch=true", self.proxy.url()))
            .send()
            .await
    }
}

async fn stays_pending<T>(future: impl Future<Output = T>) -> bool {
    tokio::time::timeout(Duration::from_millis(200), future)
        .await
        .is_err()
}

#[tokio::test]
async fn rules_decide_what_the_server_and_the_client_see() -> Result<()> {
    let bench = Bench::over_tls()?;
    let Bench { server, proxy, .. } = &bench;
    let once = || Rule::when(Request::is_write).times(1);
    proxy.add(Rule::when(Request::is_write).nth(2), Action::Refuse(429));
    assert_eq!(bench.post().await?.text().await?, "1");
    assert_eq!(bench.post().await?.status(), 429);
    assert_eq!(bench.post().await?.text().await?, "2");

    let (seen, served) = (Arc::new(Mutex::new(Vec::new())), server.served.clone());
    let note = {
        let seen = seen.clone();
        move || seen.lock().push(served.load(Ordering::SeqCst))
    };
    for action in [
        Action::kill_before(note.clone()),
        Action::kill_after(note),
        Action::LoseReply,
    ] {
        proxy.add(once(), action);
        assert!(bench.post().await.is_err());
    }
    assert_eq!((seen.lock().clone(), server.served()), (vec![2, 3], 4));

    proxy.add(
        once(),
        Action::rewrite(|_, reply| reply.body = "edited".into()),
    );
    assert_eq!(bench.post().await?.text().await?, "edited");

    let held = proxy.add(once(), Action::HoldBefore);
    let (reply, served_while_held) = tokio::join!(bench.post(), async {
        held.wait_hits(1).await.unwrap();
        let served = server.served();
        held.lift();
        served
    });
    assert_eq!((served_while_held, reply?.text().await?), (5, "6".into()));
    let forwarded = proxy
        .exchanges()
        .iter()
        .filter(|exchange| exchange.forwarded)
        .count();
    assert_eq!((proxy.count(|_| true), forwarded), (8, 6));
    Ok(())
}

#[tokio::test]
async fn held_events_arrive_and_dropped_ones_end_in_an_expiry() -> Result<()> {
    let bench = Bench::over_tls()?;
    let mut watch = bench.watch().await?;
    for (action, expected) in [
        (Action::HoldEvents, "one\n".into()),
        (Action::DropEvents, watch::expiry()),
    ] {
        let rule = bench.proxy.add(Rule::when(Request::is_watch), action);
        bench.server.events.send("one\n")?;
        rule.wait_hits(1).await?;
        assert!(stays_pending(watch.chunk()).await);
        rule.lift();
        assert_eq!(watch.chunk().await?, Some(expected));
    }
    assert_eq!(watch.chunk().await?, None);

    let watch = bench.watch().await?;
    bench.proxy.expire_watches();
    assert_eq!(watch.bytes().await?, watch::expiry());
    Ok(())
}

#[tokio::test]
async fn the_network_fails_loudly_or_silently() -> Result<()> {
    let bench = Bench::over_tls()?;
    let mut watch = bench.watch().await?;
    bench.proxy.silence_connections();
    bench.server.events.send("one\n")?;
    assert!(stays_pending(watch.chunk()).await);
    bench.post().await?;

    bench.proxy.black_hole();
    assert!(stays_pending(bench.post()).await);
    bench.proxy.outage();
    assert!(watch.chunk().await.is_err() && bench.post().await.is_err());
    bench.proxy.restore();
    assert_eq!(bench.post().await?.text().await?, "3");
    Ok(())
}

#[tokio::test]
async fn an_upgraded_stream_carries_its_half_close() -> Result<()> {
    let socket = scratch_dir("engine")?.join("socket");
    let _server = Server::start(Listener::unix(&socket)?);
    let proxy = Proxy::unix(socket)?;
    let mut stream =
        tokio::net::UnixStream::connect(proxy.url().trim_start_matches("unix://")).await?;
    stream
        .write_all(b"POST / HTTP/1.1\r\nhost: x\r\nconnection: upgrade\r\nupgrade: tcp\r\n\r\n")
        .await?;
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        head.push(stream.read_u8().await?);
    }
    stream.write_all(b"input").await?;
    stream.shutdown().await?;
    let mut output = String::new();
    stream.read_to_string(&mut output).await?;
    assert_eq!(output, "input");
    Ok(())
}
