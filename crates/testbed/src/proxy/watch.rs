//! Relays a Kubernetes watch event by event.

use std::sync::Arc;

use bytes::{Bytes, BytesMut};
use futures::StreamExt;
use http_body_util::{BodyExt, StreamBody};
use hyper::body::Frame;
use serde_json::json;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::exchange::Body;
use super::message::status;
use super::{Action, Request, Shared};

type Event = (Instant, Result<Bytes, hyper::Error>);

pub(super) fn expiry() -> Bytes {
    format!("{}\n", json!({"type": "ERROR", "object": status(410)})).into()
}

pub(super) fn relay(
    body: Body,
    request: Arc<Request>,
    shared: Arc<Shared>,
    expire: CancellationToken,
) -> Body {
    let (sender, events) = unbounded_channel();
    tokio::spawn(async move {
        tokio::select! {
            () = sender.closed() => {}
            () = split(body, &sender) => {}
        }
    });
    let watch = Watch {
        events,
        request,
        shared,
    };
    let frames = futures::stream::unfold(Some((watch, expire)), |open| async {
        let (mut watch, expire) = open?;
        Some(match expire.run_until_cancelled(watch.next()).await {
            Some(Next::Event(event)) => (event, Some((watch, expire))),
            Some(Next::End) => return None,
            Some(Next::Expiry) | None => (Ok(expiry()), None),
        })
    });
    StreamBody::new(frames.map(|event| event.map(Frame::data))).boxed_unsync()
}

/// Reads ahead of the client, so that each event is stamped when the server sent it.
async fn split(body: Body, sender: &UnboundedSender<Event>) {
    let (mut chunks, mut buffer) = (body.into_data_stream(), BytesMut::new());
    while let Some(chunk) = chunks.next().await {
        match chunk {
            Ok(chunk) => buffer.extend(chunk),
            Err(error) => return drop(sender.send((Instant::now(), Err(error)))),
        }
        while let Some(end) = buffer.iter().position(|byte| *byte == b'\n') {
            let _ = sender.send((Instant::now(), Ok(buffer.split_to(end + 1).freeze())));
        }
    }
}

struct Watch {
    events: UnboundedReceiver<Event>,
    request: Arc<Request>,
    shared: Arc<Shared>,
}

enum Next {
    Event(Result<Bytes, hyper::Error>),
    Expiry,
    End,
}

impl Watch {
    async fn next(&mut self) -> Next {
        let Some((sent, event)) = self.events.recv().await else {
            return Next::End;
        };
        if !event
            .as_ref()
            .is_ok_and(|line| !line.starts_with(br#"{"type":"BOOKMARK""#))
        {
            return Next::Event(event);
        }
        if let Some(rule) = self.shared.rules_for(&self.request, true).pop() {
            rule.hit();
            match rule.action() {
                Action::DelayEvents(delay) => tokio::time::sleep_until(sent + *delay).await,
                Action::HoldEvents => rule.lifted().await,
                _ => {
                    rule.lifted().await;
                    return Next::Expiry;
                }
            }
        }
        Next::Event(event)
    }
}
