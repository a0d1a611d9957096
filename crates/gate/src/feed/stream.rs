use std::time::Duration;

use bytes::{Bytes, BytesMut};
use http_body_util::BodyExt;
use kube::client::Body;
use tokio::time::{Instant, timeout_at};

use crate::wire::{Failure, OBJECT_LIMIT};

/// How long a watch may stay silent past the time at which the server was to end it.
const OVERDUE: Duration = Duration::from_secs(3);

/// The events of one watch, one to a line.
pub struct Lines {
    body: Body,
    ends: Instant,
    unread: Bytes,
    line: BytesMut,
}

impl Lines {
    pub fn new(body: Body, lifetime: Duration) -> Self {
        Self {
            body,
            ends: Instant::now() + lifetime,
            unread: Bytes::new(),
            line: BytesMut::new(),
        }
    }

    /// Safe to cancel. A last line that was cut short is dropped: the next watch sends it again.
    pub async fn next(&mut self) -> Result<Option<BytesMut>, Failure> {
        loop {
            let end = self.unread.iter().position(|byte| *byte == b'\n');
            let part = self
                .unread
                .split_to(end.map_or(self.unread.len(), |end| end + 1));
            if self.line.len() + part.len() > OBJECT_LIMIT {
                return Err(Failure::TooLarge);
            }
            self.line.extend_from_slice(&part);
            if end.is_some() {
                let line = std::mem::take(&mut self.line);
                if line.trim_ascii().is_empty() {
                    continue;
                }
                return Ok(Some(line));
            }
            let deadline = self.ends.max(Instant::now()) + OVERDUE;
            match timeout_at(deadline, self.body.frame())
                .await
                .map_err(|_| Failure::TimedOut)?
            {
                Some(frame) => {
                    self.unread = frame
                        .map_err(Failure::Transport)?
                        .into_data()
                        .unwrap_or_default();
                }
                None => return Ok(None),
            }
        }
    }
}
