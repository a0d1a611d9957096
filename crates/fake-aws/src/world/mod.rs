//! One account's state in one region: what is added to moto's, and what stands in for it.

mod addresses;
mod attachments;
mod balancers;
mod catalogue;
mod events;
mod firewall;
mod instances;
mod interfaces;
mod launch;
mod listing;
mod nat;
mod pages;
mod roles;
mod routes;
mod scaling;
mod steering;
mod subnets;
mod tags;
mod targets;
mod templates;
mod tokens;
mod vpcs;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};

pub(crate) use roles::is_seeded_role;

use crate::Kind;
use crate::backend::{Backend, Place, model};
use crate::call::is_mutation;
use crate::error::Answer;
use crate::json::{Json, Tags};

/// What a test has asked for, in every region.
#[derive(Default)]
pub(crate) struct Settings {
    pub lags: BTreeMap<Kind, usize>,
    pub holds: BTreeMap<Kind, bool>,
    pub images: Vec<Value>,
}

/// Only a manager meets paging and lag.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Viewer {
    Manager,
    Owner,
}

/// The end of a passing state. It comes before the next call, unless its kind is held.
#[derive(Clone, Copy, PartialEq)]
enum Step {
    Start,
    End,
}

pub(crate) struct World {
    place: Place,
    backend: Arc<Backend>,
    settings: Arc<Mutex<Settings>>,
    /// The services that have been asked to change something.
    pub changed: BTreeSet<String>,
    pub pages: pages::Pages,
    /// moto's replies by service, action and parameters, until something may have changed them.
    replies: HashMap<[String; 3], Arc<Value>>,
    /// By id: merge patches for what moto says of a resource.
    amendments: HashMap<String, Value>,
    /// By id. moto cannot tag every create, and allows a balancer only ten tags.
    tags: HashMap<String, Tags>,
    /// Resources of the kinds that moto does not keep.
    kept: BTreeMap<Kind, Vec<Value>>,
    /// By id: how many more describes miss it.
    unseen: HashMap<String, usize>,
    steps: Vec<(Kind, String, Step)>,
    /// By action and client token: the parameters and the reply.
    tokens: HashMap<[String; 2], (Value, Value)>,
    rules: HashMap<String, firewall::Rules>,
    /// By template id.
    versions: HashMap<String, Vec<Value>>,
    groups: HashMap<String, attachments::Attachments>,
    has_roles: bool,
}

/// The describes whose replies an EC2 action may change, by a word in its name. The first counts.
const TOUCHED: [(&str, &[&str]); 11] = [
    ("VpcAttribute", &["VpcAttribute"]),
    ("VpcEndpoint", &["VpcEndpoint", "NetworkInterface"]),
    ("Vpc", &["Vpc", "RouteTable", "SecurityGroup"]),
    ("Subnet", &["Subnet"]),
    ("NatGateway", &["NatGateway", "Address", "NetworkInterface"]),
    ("Gateway", &["Gateway"]),
    ("Route", &["RouteTable"]),
    ("SecurityGroup", &["SecurityGroup"]),
    ("AllocateAddress", &["Address"]),
    (
        "Address",
        &["Address", "NetworkInterface", "DescribeInstances"],
    ),
    (
        "Instances",
        &[
            "Address",
            "NetworkInterface",
            "DescribeInstances",
            "InstanceAttribute",
            "InstanceStatus",
        ],
    ),
];

impl World {
    pub fn new(place: Place, backend: Arc<Backend>, settings: Arc<Mutex<Settings>>) -> Self {
        Self {
            kept: catalogue::given(&place),
            place,
            backend,
            settings,
            changed: BTreeSet::new(),
            pages: pages::Pages::default(),
            replies: HashMap::new(),
            amendments: HashMap::new(),
            tags: HashMap::new(),
            unseen: HashMap::new(),
            steps: Vec::new(),
            tokens: HashMap::new(),
            rules: HashMap::new(),
            versions: HashMap::new(),
            groups: HashMap::new(),
            has_roles: false,
        }
    }

    pub async fn serve(
        &mut self,
        viewer: Viewer,
        service: &str,
        action: &str,
        params: &Value,
    ) -> Answer {
        model(service)?.check(action, params)?;
        if let Some(page) = self.pages.resume(service, action, params)? {
            return Ok(page);
        }
        Box::pin(self.settle()).await?;
        if let Some(reply) = self.repeated(action, params).await? {
            return Ok(reply);
        }
        if is_mutation(action) {
            self.changed.insert(service.into());
        }
        let is_listed = |kind: &&Kind| {
            let facts = kind.facts();
            (facts.service, facts.action) == (service, action) && !facts.missing.is_empty()
        };
        let reply = match (Kind::ALL.iter().find(is_listed), service) {
            (Some(kind), _) => Box::pin(self.describe(viewer, *kind, params)).await,
            (_, "ec2") => Box::pin(self.ec2(action, params)).await,
            (_, "autoscaling") => Box::pin(self.autoscaling(action, params)).await,
            (_, "elb") => Box::pin(self.classic(action, params)).await,
            (_, "elbv2") => Box::pin(self.elbv2(action, params)).await,
            (_, "iam") => Box::pin(self.iam(action, params)).await,
            (_, "ssm") => Box::pin(self.ssm(action, params)).await,
            _ => self.moto(service, action, params).await,
        }?;
        self.remember(action, params, &reply);
        match viewer {
            Viewer::Manager => self.pages.first(service, action, params, reply),
            Viewer::Owner => Ok(reply),
        }
    }

    /// Each area answers `None` to an action that is not its own.
    async fn ec2(&mut self, action: &str, params: &Value) -> Answer {
        macro_rules! ask {
            ($($area:ident)+) => {$(
                if let Some(reply) = Box::pin(self.$area(action, params)).await? {
                    return Ok(reply);
                }
            )+};
        }
        ask!(tagging vpcs routes nat addresses firewall instances templates catalogue);
        self.moto("ec2", action, params).await
    }

    pub async fn settle(&mut self) -> Answer<()> {
        self.take_steps().await?;
        self.steer_groups().await?;
        self.take_steps().await
    }

    async fn take_steps(&mut self) -> Answer<()> {
        for (kind, id, step) in std::mem::take(&mut self.steps) {
            match (kind, step) {
                _ if self.is_held(kind) => self.steps.push((kind, id, step)),
                (Kind::Instance, Step::Start) => self.finish_launch(&id).await?,
                (Kind::Instance, Step::End) => self.finish_termination(&id).await?,
                (Kind::NatGateway, Step::End) => self.finish_nat_deletion(&id).await?,
                _ => self.unamend(&id, "State"),
            }
        }
        Ok(())
    }

    fn is_held(&self, kind: Kind) -> bool {
        self.settings.lock().holds.get(&kind) == Some(&true)
    }

    /// Shows `state` until `step` is taken, which replaces any earlier one.
    fn pass_through(&mut self, kind: Kind, id: &str, state: Value, step: Step) {
        self.amend(id, json!({"State": state}));
        self.steps.retain(|it| it.1 != id);
        self.steps.push((kind, id.into(), step));
    }

    async fn moto(&mut self, service: &str, action: &str, params: &Value) -> Answer {
        if !is_mutation(action) && service != "sqs" {
            return Ok(Value::clone(&*self.read(service, action, params).await?));
        }
        let touched = TOUCHED
            .iter()
            .find(|it| service == "ec2" && action.contains(it.0));
        self.replies.retain(|[of, read, _], _| match touched {
            _ if of != service => !(action.ends_with("Instances") && of == "elbv2"),
            Some((_, words)) => !words.iter().any(|word| read.contains(word)),
            None => false,
        });
        self.backend
            .call(&self.place, service, action, params)
            .await
    }

    async fn read(&mut self, service: &str, action: &str, params: &Value) -> Answer<Arc<Value>> {
        let key = [service.into(), action.into(), params.to_string()];
        if let Some(reply) = self.replies.get(&key) {
            return Ok(reply.clone());
        }
        let reply = Arc::new(
            self.backend
                .call(&self.place, service, action, params)
                .await?,
        );
        self.replies.insert(key, reply.clone());
        Ok(reply)
    }

    /// Each member replaces an earlier amendment of the same name. A null hides moto's.
    fn amend(&mut self, id: &str, members: Value) {
        let amendment = self
            .amendments
            .entry(id.into())
            .or_insert_with(|| json!({}));
        for (name, value) in members.as_object().into_iter().flatten() {
            amendment[name] = value.clone();
        }
    }

    fn unamend(&mut self, id: &str, member: &str) {
        if let Some(amendment) = self.amendments.get_mut(id) {
            *amendment = amendment.without(&[member]);
        }
    }

    fn amendment(&self, id: &str) -> &Value {
        self.amendments.get(id).unwrap_or(&Value::Null)
    }

    fn register(&mut self, kind: Kind, id: &str, tags: Tags) {
        self.tags.insert(id.into(), tags);
        let lag = self.settings.lock().lags.get(&kind).copied();
        self.unseen
            .extend(lag.map(|describes| (id.into(), describes)));
    }

    fn keep(&mut self, kind: Kind, resource: Value, tags: Tags) {
        self.register(kind, kind.id(&resource), tags);
        self.kept.entry(kind).or_default().push(resource);
    }

    fn forget(&mut self, kind: Kind, id: &str) {
        self.tags.remove(id);
        self.amendments.remove(id);
        self.steps.retain(|it| it.1 != id);
        if let Some(kept) = self.kept.get_mut(&kind) {
            kept.retain(|it| kind.id(it) != id);
        }
    }

    /// Has moto make an EC2 resource, and keeps its tags. Returns its id and moto's reply.
    async fn create(
        &mut self,
        kind: Kind,
        action: &str,
        params: &Value,
    ) -> Answer<(String, Value)> {
        let tags = tags::specified(params, kind, &[kind])?;
        let reply = self
            .moto("ec2", action, &params.without(&["TagSpecifications"]))
            .await?;
        let made = reply
            .get(action.trim_start_matches("Create"))
            .unwrap_or(&reply);
        let id = kind.id(made).to_owned();
        self.register(kind, &id, tags);
        Ok((id, reply))
    }

    /// The reply to a create, with the resource as it is now.
    async fn created(&mut self, kind: Kind, action: &str, id: &str) -> Answer {
        Ok(json!({action.trim_start_matches("Create"): self.need(kind, id).await?}))
    }
}
