//! Lists a collection, watches it, and goes on doing so whatever fails.
//!
//! kube-runtime's `watcher` hides the position of the watch and the moment it opens, reads without
//! a size limit, lists without a deadline and logs each failed attempt.

mod stream;

use std::{convert::Infallible, time::Duration};

use kube::Client;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::time::{Instant, sleep, timeout};

use crate::wire::{self, Failure};
use stream::Lines;

const PAGE_ITEMS: usize = 200;
const PAGE_LIMIT: usize = 32 << 20;
/// Longer than the API server waits for a conversion webhook, so that we hear its verdict.
const PAGE_DEADLINE: Duration = Duration::from_secs(35);
const OPEN_DEADLINE: Duration = Duration::from_secs(5);
/// The server is asked to end each watch after this long. One that outlives it is dead.
const WATCH_SECONDS: std::ops::RangeInclusive<u64> = 15..=20;
/// How long failures go unreported while there is something to serve, and while there is not.
const GRACE_WHILE_LIVE: Duration = Duration::from_secs(15);
const GRACE_AT_FIRST: Duration = Duration::from_secs(2);
const FIRST_RETRY: Duration = Duration::from_millis(50);
const LAST_RETRY: Duration = Duration::from_millis(1500);
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(5);
/// A watch that lasted this long worked.
const PROVEN: Duration = Duration::from_secs(1);
/// A refusal can come as the first event of a watch that opened well.
const SETTLE: Duration = Duration::from_millis(100);
/// A list older than this is not served until it has been made again.
const FRESH: Duration = Duration::from_secs(2);

const METADATA_LIST: &str =
    "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";
const METADATA: &str =
    "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json";
const BUSY: &str = "the API server is not ready to serve it";

/// What to follow.
pub struct Source {
    pub client: Client,
    /// The collection's URL path.
    pub path: String,
    pub metadata_only: bool,
}

/// The part of an object's metadata that is read before anything decodes it.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Identity {
    pub namespace: String,
    pub name: String,
    pub uid: String,
    pub resource_version: String,
}

impl Identity {
    pub fn of(object: &RawValue) -> Result<Self, Failure> {
        #[derive(Deserialize)]
        struct Object {
            metadata: Identity,
        }
        parse::<Object>(object.get().as_bytes()).map(|object| object.metadata)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Health {
    /// Listed, and being watched.
    Live,
    Forbidden,
    /// For longer than a passing failure lasts. The text is stable.
    Failing(&'static str),
}

pub enum Update<'a> {
    /// A list starts. One that was left unfinished is void.
    Listing,
    Listed(Identity, &'a RawValue),
    /// The list is whole, as of this resource version.
    Complete(&'a str),
    Applied(Identity, &'a RawValue),
    Deleted(Identity, &'a RawValue),
    Bookmark(&'a str),
    /// The path is not served, so what discovery said is out of date.
    NotServed,
    /// Sent when it changes.
    Health(Health),
}

pub trait Sink: Send {
    fn update(&mut self, update: Update<'_>);
}

/// Feeds `sink` until dropped. `serving` says that the sink is still serving an earlier feed's
/// objects, which earns it the longer grace.
pub async fn follow(source: Source, sink: &mut dyn Sink, serving: bool) -> Infallible {
    let mut feed = Feed {
        source,
        sink,
        serving,
        health: None,
        position: None,
        listed_at: Instant::now(),
        page_items: PAGE_ITEMS,
        trouble: None,
    };
    loop {
        if let Err(failure) = feed.attempt().await {
            sleep(feed.failed(&failure)).await;
        }
    }
}

struct Feed<'a> {
    source: Source,
    sink: &'a mut dyn Sink,
    serving: bool,
    health: Option<Health>,
    /// Where the next watch starts. Without one, we list.
    position: Option<String>,
    listed_at: Instant,
    page_items: usize,
    trouble: Option<Trouble>,
}

/// An unbroken run of failures.
struct Trouble {
    since: Instant,
    delay: Duration,
}

impl Feed<'_> {
    async fn attempt(&mut self) -> Result<(), Failure> {
        let position = match self.position.clone() {
            Some(position) => position,
            None => self.list().await?,
        };
        let fresh = self.listed_at.elapsed() < FRESH;
        let mut lines = self.open(&position).await?;
        let opened = Instant::now();
        if self.health != Some(Health::Live) {
            if self.trouble.is_some()
                && let Ok(ended) = timeout(SETTLE, self.drain(&mut lines)).await
            {
                return ended.and(Err(Failure::TimedOut));
            }
            if !fresh {
                self.position = None;
                return Ok(());
            }
            self.report(Health::Live);
        }
        let ended = self.drain(&mut lines).await;
        if opened.elapsed() < PROVEN {
            return ended.and(Err(Failure::TimedOut));
        }
        self.trouble = None;
        ended
    }

    async fn list(&mut self) -> Result<String, Failure> {
        #[derive(Deserialize)]
        struct Page<'a> {
            metadata: kube::core::ListMeta,
            #[serde(borrow)]
            items: Option<Vec<&'a RawValue>>,
        }
        let accept = if self.source.metadata_only {
            METADATA_LIST
        } else {
            wire::JSON
        };
        self.sink.update(Update::Listing);
        let mut token = String::new();
        loop {
            let mut path = format!("{}?limit={}", self.source.path, self.page_items);
            if !token.is_empty() {
                path += &format!("&continue={}", escape(&token));
            }
            let request = wire::request("list", &path, accept)?;
            let body =
                match wire::send(&self.source.client, request, PAGE_LIMIT, PAGE_DEADLINE).await {
                    Err(Failure::TooLarge) if self.page_items > 1 => {
                        self.page_items = self.page_items.div_ceil(4);
                        continue;
                    }
                    reply => reply?,
                };
            let page: Page = parse(&body)?;
            for object in page.items.unwrap_or_default() {
                self.sink
                    .update(Update::Listed(Identity::of(object)?, object));
            }
            token = page.metadata.continue_.unwrap_or_default();
            if token.is_empty() {
                let position = page.metadata.resource_version.ok_or(Failure::Malformed)?;
                self.sink.update(Update::Complete(&position));
                self.position = Some(position.clone());
                self.listed_at = Instant::now();
                return Ok(position);
            }
        }
    }

    async fn open(&mut self, position: &str) -> Result<Lines, Failure> {
        let seconds = fastrand::u64(WATCH_SECONDS);
        let path = format!(
            "{}?watch=true&allowWatchBookmarks=true&timeoutSeconds={seconds}&resourceVersion={}",
            self.source.path,
            escape(position)
        );
        let accept = if self.source.metadata_only {
            METADATA
        } else {
            wire::JSON
        };
        let request = wire::request("watch", &path, accept)?;
        let body = wire::within(OPEN_DEADLINE, wire::open(&self.source.client, request)).await?;
        Ok(Lines::new(body, Duration::from_secs(seconds)))
    }

    async fn drain(&mut self, lines: &mut Lines) -> Result<(), Failure> {
        while let Some(line) = lines.next().await? {
            if let Err(failure) = self.deliver(&line) {
                // Starting from the same place would meet the same event.
                self.position = None;
                return Err(failure);
            }
        }
        Ok(())
    }

    fn deliver(&mut self, line: &[u8]) -> Result<(), Failure> {
        #[derive(Deserialize)]
        struct Event<'a> {
            r#type: &'a str,
            #[serde(borrow)]
            object: &'a RawValue,
        }
        let Event { r#type, object } = parse(line)?;
        if r#type == "ERROR" {
            return Err(Failure::Refused(parse(object.get().as_bytes())?));
        }
        let identity = Identity::of(object)?;
        let position = identity.resource_version.clone();
        self.sink.update(match r#type {
            "ADDED" | "MODIFIED" => Update::Applied(identity, object),
            "DELETED" => Update::Deleted(identity, object),
            "BOOKMARK" => Update::Bookmark(&position),
            _ => return Err(Failure::Malformed),
        });
        self.position = Some(position);
        Ok(())
    }

    /// Takes note of a failure, and says how long to wait.
    fn failed(&mut self, failure: &Failure) -> Duration {
        let trouble = self.trouble.get_or_insert_with(|| Trouble {
            since: Instant::now(),
            delay: FIRST_RETRY,
        });
        let (lasted, delay) = (trouble.since.elapsed(), trouble.delay);
        trouble.delay = LAST_RETRY.min(delay * 2);

        let code = failure.code();
        // A 504 is how a server that is behind our position turns it down.
        if matches!(code, Some(404 | 410 | 504)) || matches!(failure, Failure::TooLarge) {
            self.position = None;
        }
        if code == Some(404) {
            self.sink.update(Update::NotServed);
        }
        let grace = if self.serving {
            GRACE_WHILE_LIVE
        } else {
            GRACE_AT_FIRST
        };
        let why = explain(failure);
        let already_explained = why == BUSY && matches!(self.health, Some(Health::Failing(_)));
        if code == Some(403) {
            self.report(Health::Forbidden);
            // What fails next, once permitted, has a grace of its own.
            self.trouble = Some(Trouble {
                since: Instant::now(),
                delay: FIRST_RETRY,
            });
            return jitter(LAST_RETRY);
        }
        if lasted >= grace && !already_explained {
            self.report(Health::Failing(why));
        }
        match failure {
            // New storage always asks for a second, and is usually ready in a tenth of one.
            Failure::Refused(status) if delay == LAST_RETRY => {
                let asked = status
                    .details
                    .as_ref()
                    .map_or(0, |details| details.retry_after_seconds);
                jitter(delay).max(LONGEST_RETRY_AFTER.min(Duration::from_secs(asked.into())))
            }
            _ => jitter(delay),
        }
    }

    fn report(&mut self, health: Health) {
        self.serving = health == Health::Live;
        if self.health.replace(health) != Some(health) {
            self.sink.update(Update::Health(health));
        }
    }
}

/// The server's own words carry addresses and object names, which change between attempts.
fn explain(failure: &Failure) -> &'static str {
    match failure {
        Failure::Refused(status) if status.message.contains("conversion webhook") => {
            "its conversion webhook fails; check the service and the CA bundle named in its CRD"
        }
        Failure::Refused(status) => match status.code {
            401 => "the API server does not accept this manager's credentials",
            404 => "discovery lists it, but the API server does not serve it",
            410 | 429 | 503 | 504 => BUSY,
            _ => "the API server reports an error; see its log",
        },
        Failure::Transport(_) | Failure::TimedOut => "the API server does not answer",
        Failure::TooLarge => "one of its objects is over the size limit",
        Failure::Malformed => "the reply is not what an API server sends",
    }
}

fn jitter(delay: Duration) -> Duration {
    delay.mul_f64(0.75 + fastrand::f64() / 4.0)
}

fn escape(text: &str) -> String {
    url::form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

fn parse<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, Failure> {
    serde_json::from_slice(bytes).map_err(|_| Failure::Malformed)
}
