//! One account: how a test calls it, reads its log and makes it misbehave.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::backend::{Backend, Place};
use crate::eks::Eks;
use crate::error::{Answer, ApiError, GAP};
use crate::json::{Json, new_id};
use crate::world::{Settings, Viewer, World};
use crate::{Call, Fault, Injected, Kind, On, REGION, images};

const QUEUE_POLL: Duration = Duration::from_millis(250);

/// Work that was dropped halfway would leave the account inconsistent.
pub(crate) async fn to_the_end<T: Send + 'static>(
    work: impl Future<Output = Answer<T>> + Send + 'static,
) -> Answer<T> {
    tokio::spawn(work).await.map_err(ApiError::gap)?
}

/// An account, seen from one region. Clones share it.
#[derive(Clone)]
pub struct Account {
    shared: Arc<Shared>,
    region: String,
}

struct Shared {
    id: String,
    url: String,
    backend: Arc<Backend>,
    settings: Arc<Mutex<Settings>>,
    /// By region. Each serves one call at a time.
    worlds: Mutex<HashMap<String, Arc<tokio::sync::Mutex<World>>>>,
    calls: Mutex<Vec<Call>>,
    faults: Mutex<Vec<Injected>>,
    ungranted: Mutex<Vec<String>>,
    eks: Eks,
}

impl Account {
    pub(crate) fn new(id: String, url: &str, backend: Arc<Backend>) -> Self {
        let shared = Shared {
            id,
            url: url.into(),
            backend,
            settings: Arc::default(),
            worlds: Mutex::default(),
            calls: Mutex::default(),
            faults: Mutex::default(),
            ungranted: Mutex::default(),
            eks: Eks::default(),
        };
        Self {
            shared: Arc::new(shared),
            region: REGION.into(),
        }
    }

    pub fn id(&self) -> &str {
        &self.shared.id
    }

    pub fn region(&self) -> &str {
        &self.region
    }

    #[must_use]
    pub fn in_region(&self, region: &str) -> Self {
        Self {
            shared: self.shared.clone(),
            region: region.into(),
        }
    }

    /// Signatures are not checked, so any secret key goes with it.
    pub fn key_id(&self) -> String {
        format!("AKIAFAKE{}", self.id())
    }

    /// The variables under which a manager works in this account, and finds no other credentials.
    pub fn env(&self) -> Vec<(&'static str, String)> {
        vec![
            ("AWS_ENDPOINT_URL", self.shared.url.clone()),
            ("AWS_ACCESS_KEY_ID", self.key_id()),
            ("AWS_SECRET_ACCESS_KEY", "made-up".into()),
            ("AWS_SESSION_TOKEN", String::new()),
            ("AWS_EC2_METADATA_DISABLED", "true".into()),
            ("AWS_SHARED_CREDENTIALS_FILE", "/dev/null".into()),
            ("AWS_CONFIG_FILE", "/dev/null".into()),
        ]
    }

    pub fn eks(&self) -> &Eks {
        &self.shared.eks
    }

    /// Calls a service, named as botocore does, as the account's owner. The call is not logged, and
    /// meets no fault, lag or paging.
    pub async fn call(&self, service: &str, action: &str, params: Value) -> Result<Value> {
        let reply = self.api(service, action, params).await;
        reply.with_context(|| format!("{service}:{action}"))
    }

    /// [`Self::call`], for a caller that tells errors apart.
    pub async fn api(&self, service: &str, action: &str, params: Value) -> Result<Value, ApiError> {
        match (service, action) {
            ("sts", "GetCallerIdentity") => {
                Ok(self.identity(&format!("arn:aws:iam::{}:root", self.id())))
            }
            _ => self.in_world(Viewer::Owner, service, action, &params).await,
        }
    }

    pub fn calls(&self) -> Vec<Call> {
        self.shared.calls.lock().clone()
    }

    /// Those that asked for a change, successfully or not.
    pub fn mutations(&self) -> Vec<Call> {
        let calls = self.shared.calls.lock();
        calls
            .iter()
            .filter(|it| it.is_mutation())
            .cloned()
            .collect()
    }

    /// The parameters of each call of one action.
    pub fn sent(&self, action: &str) -> Vec<Value> {
        let calls = self.shared.calls.lock();
        let sent = calls.iter().filter(|it| it.action == action);
        sent.map(|it| it.params.clone()).collect()
    }

    /// What a manager asked for that the simulator could not do.
    pub fn gaps(&self) -> Vec<String> {
        let calls = self.shared.calls.lock();
        let gaps = calls.iter().filter(|it| it.error.as_deref() == Some(GAP));
        gaps.map(|it| it.message.clone()).collect()
    }

    /// The calls that were denied because `clusterawsadm` does not grant them.
    pub fn ungranted(&self) -> Vec<String> {
        self.shared.ungranted.lock().clone()
    }

    /// Where several faults apply, the earliest wins.
    pub fn inject(&self, on: On, fault: Fault) -> Injected {
        let injected = Injected::new(on, fault);
        self.shared.faults.lock().push(injected.clone());
        injected
    }

    /// Hides each resource of this kind that is made from now on from that many describes.
    pub fn lag(&self, kind: Kind, describes: usize) {
        self.shared.settings.lock().lags.insert(kind, describes);
    }

    /// Keeps instances, NAT gateways, balancers or groups in their passing states, or lets them go.
    pub fn hold(&self, kind: Kind, held: bool) {
        self.shared.settings.lock().holds.insert(kind, held);
    }

    /// Offers one more AMI, with these members in place of the usual ones. Returns its id.
    pub fn add_image(&self, members: Value) -> String {
        let image = images::image(&new_id("ami"), "added", self.id(), "x86_64").with(&members);
        let id = image["ImageId"].str().to_owned();
        self.shared.settings.lock().images.push(image);
        id
    }

    pub(crate) fn identity(&self, arn: &str) -> Value {
        json!({"Account": self.id(), "Arn": arn, "UserId": "AIDAFAKE"})
    }

    pub(crate) fn backend(&self) -> &Backend {
        &self.shared.backend
    }

    pub(crate) fn place(&self) -> Place {
        Place {
            account: self.id().into(),
            region: self.region.clone(),
        }
    }

    pub(crate) fn world(&self) -> Arc<tokio::sync::Mutex<World>> {
        let Shared {
            backend,
            settings,
            worlds,
            ..
        } = &*self.shared;
        let new = || Arc::new(World::new(self.place(), backend.clone(), settings.clone()).into());
        worlds
            .lock()
            .entry(self.region.clone())
            .or_insert_with(new)
            .clone()
    }

    async fn in_world(
        &self,
        viewer: Viewer,
        service: &str,
        action: &str,
        params: &Value,
    ) -> Answer {
        if (service, action) == ("resourcegroupstaggingapi", "GetResources") {
            return self.tagged(viewer, params).await;
        }
        let is_global = service == "iam";
        let world = if is_global {
            self.in_region(REGION).world()
        } else {
            self.world()
        };
        let (service, action, params) = (service.to_owned(), action.to_owned(), params.clone());
        to_the_end(async move {
            Box::pin(world.lock().await.serve(viewer, &service, &action, &params)).await
        })
        .await
    }

    /// Returns its place in the log, and the fault that it meets.
    pub(crate) fn log(&self, call: &Call) -> (usize, Option<Injected>) {
        let fault = self
            .shared
            .faults
            .lock()
            .iter()
            .find(|it| it.takes(call))
            .cloned();
        let mut calls = self.shared.calls.lock();
        calls.push(call.clone());
        (calls.len() - 1, fault)
    }

    pub(crate) fn conclude(&self, entry: usize, outcome: Result<&Value, &ApiError>) {
        let call = &mut self.shared.calls.lock()[entry];
        match outcome {
            Ok(reply) => call.reply = reply.clone(),
            Err(error) => {
                (call.error, call.message) = (Some(error.code.clone()), error.message.clone())
            }
        }
    }

    pub(crate) fn authorise(&self, call: &Call, caller: &str) -> Answer<()> {
        if call.is_granted() {
            return Ok(());
        }
        self.shared.ungranted.lock().push(call.to_string());
        Err(call.denial(caller))
    }

    pub(crate) async fn serve(&self, call: &Call) -> Answer {
        let Call {
            service,
            action,
            params,
            ..
        } = call;
        if action != "ReceiveMessage" {
            return self
                .in_world(Viewer::Manager, service, action, params)
                .await;
        }
        // A long poll in moto would hold up every account.
        let end = Instant::now()
            + Duration::from_secs(params["WaitTimeSeconds"].as_u64().unwrap_or(0).min(20));
        let at_once = params.with(&json!({"WaitTimeSeconds": 0}));
        loop {
            let reply = self
                .in_world(Viewer::Manager, service, action, &at_once)
                .await?;
            if !reply["Messages"].list().is_empty() || Instant::now() >= end {
                return Ok(reply);
            }
            tokio::time::sleep(QUEUE_POLL).await;
        }
    }
}
