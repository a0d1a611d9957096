//! A test's handle on one set of credentials and on its organisation's resources.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::message::{Call, new_id, text};
use crate::service::Service;
use crate::world::Member;
use crate::{FakeOcm, Rule};

/// Clusters are named by name, not by id. A control that names a missing one does nothing.
#[derive(Clone)]
pub struct Account {
    fake: FakeOcm,
    name: String,
}

/// Credentials, and what was done with them.
impl Account {
    pub(crate) fn new(fake: FakeOcm, name: &str) -> Self {
        let name = name.into();
        Self { fake, name }
    }

    /// The data of a Secret with a service account's credentials.
    pub fn secret(&self) -> BTreeMap<String, String> {
        let secret = self.member(|member| member.secret.clone());
        self.data([
            ("ocmClientID", self.name.clone()),
            ("ocmClientSecret", secret),
        ])
    }

    pub fn offline_secret(&self) -> BTreeMap<String, String> {
        let new = self.fake.world.lock().jwt("Offline", &self.name, None);
        let token = self.member(|member| member.offline_token.get_or_insert(new).clone());
        self.data([("ocmToken", token)])
    }

    /// With a token that cannot be renewed.
    pub fn access_secret(&self, lifetime: Duration) -> BTreeMap<String, String> {
        let token = self.fake.world.lock().access_token(&self.name, lifetime);
        self.data([("ocmToken", token)])
    }

    /// Refuses logins, and the tokens already given.
    pub fn revoke(&self) {
        self.member(|member| member.revoked = true);
    }

    pub fn restore(&self) {
        self.member(|member| member.revoked = false);
    }

    /// Other credentials for the same organisation, with calls and rules of their own.
    #[must_use]
    pub fn rotate(&self) -> Self {
        let name = format!("{}-{}", self.name, new_id());
        let organisation = self.member(|member| member.organisation.clone());
        self.fake.world.lock().enrol(&name, &organisation);
        Self::new(self.fake.clone(), &name)
    }

    pub fn expire_access_tokens(&self) {
        let mut world = self.fake.world.lock();
        let tokens = world.tokens.values_mut();
        for token in tokens.filter(|token| token.member == self.name) {
            token.expires = Instant::now();
        }
    }

    /// Of OCM's access tokens. The default is 15 minutes.
    pub fn set_token_lifetime(&self, lifetime: Duration) {
        self.member(|member| member.token_lifetime = lifetime);
    }

    /// The requests to the token endpoint, refused ones included.
    pub fn logins(&self) -> usize {
        self.member(|member| member.logins)
    }

    /// The API requests, oldest first.
    pub fn calls(&self) -> Vec<Call> {
        self.member(|member| member.calls.clone())
    }

    pub fn count(&self, method: &str, path_suffix: &str) -> usize {
        let matches = |call: &&Call| call.method == method && call.path.ends_with(path_suffix);
        self.member(|member| member.calls.iter().filter(matches).count())
    }

    pub fn mutations(&self) -> Vec<Call> {
        self.calls().into_iter().filter(Call::is_mutation).collect()
    }

    pub fn inject(&self, rule: Rule) {
        self.member(|member| member.rules.push(rule));
    }

    pub fn clear_rules(&self) {
        self.member(|member| member.rules.clear());
    }

    fn member<T>(&self, work: impl FnOnce(&mut Member) -> T) -> T {
        work(self.fake.world.lock().member(&self.name))
    }

    fn data<const N: usize>(&self, keys: [(&str, String); N]) -> BTreeMap<String, String> {
        let address = ("ocmApiUrl", self.fake.url().to_owned());
        let pairs = keys.into_iter().chain([address]);
        pairs.map(|(key, value)| (key.to_owned(), value)).collect()
    }
}

/// The organisation's resources.
impl Account {
    pub fn clusters(&self) -> Vec<Value> {
        self.service(|service| service.org.children("clusters"))
    }

    pub fn cluster(&self, name: &str) -> Option<Value> {
        self.clusters().into_iter().find(|c| c["name"] == name)
    }

    pub fn node_pools(&self, cluster: &str) -> Vec<Value> {
        self.children(cluster, "node_pools")
    }

    /// A collection below a cluster, such as `control_plane/log_forwarders`. It includes the
    /// passwords and secrets that the API withholds.
    pub fn children(&self, cluster: &str, collection: &str) -> Vec<Value> {
        let children = self.at(cluster, |service, path| {
            service.org.children(&format!("{path}/{collection}"))
        });
        children.unwrap_or_default()
    }

    pub fn oidc_configs(&self) -> Vec<Value> {
        self.service(|service| service.org.children("oidc_configs"))
    }

    /// The path of everything that exists.
    pub fn inventory(&self) -> Vec<String> {
        self.service(|service| service.org.documents.keys().cloned().collect())
    }

    /// Everything that exists, by path.
    pub fn documents(&self) -> BTreeMap<String, Value> {
        self.service(|service| service.org.documents.clone())
    }

    /// Adds a ready cluster, unchecked, and returns it. Only `name` is needed.
    pub fn seed_cluster(&self, cluster: Value) -> Value {
        self.service(|service| service.seed_cluster(&cluster))
    }

    /// Adds a managed OIDC configuration, and returns its id.
    pub fn seed_oidc_config(&self) -> String {
        let path = self.service(|service| service.add_oidc_config());
        path.trim_start_matches("oidc_configs/").into()
    }

    pub fn edit_cluster(&self, name: &str, edit: impl FnOnce(&mut Value)) {
        self.at(name, |service, path| service.org.edit(path, edit));
    }

    pub fn edit_node_pool(&self, cluster: &str, pool: &str, edit: impl FnOnce(&mut Value)) {
        self.edit_child(cluster, &format!("node_pools/{pool}"), edit);
    }

    /// Edits what lies at a path below a cluster, such as `break_glass_credentials/ID`.
    pub fn edit_child(&self, cluster: &str, child: &str, edit: impl FnOnce(&mut Value)) {
        self.at(cluster, |service, path| {
            service.org.edit(&format!("{path}/{child}"), edit);
        });
    }

    /// A node pool may name only tuning configs that its cluster has.
    pub fn add_tuning_config(&self, cluster: &str, name: &str) {
        self.at(cluster, |service, path| {
            let (collection, config) = (format!("{path}/tuning_configs"), json!({"name": name}));
            service.org.add(&collection, name, "TuningConfig", config);
        });
    }

    pub fn fail_install(&self, name: &str, code: &str, message: &str) {
        self.edit_cluster(name, |cluster| {
            cluster["state"] = "error".into();
            cluster["status"]["state"] = "error".into();
            cluster["status"]["provision_error_code"] = code.into();
            cluster["status"]["provision_error_message"] = message.into();
        });
    }

    /// As if it had been deleted elsewhere, and its uninstallation had ended.
    pub fn remove_cluster(&self, name: &str) {
        self.at(name, |service, path| service.org.remove(path));
    }

    /// How long each passing state lasts. The default is 300 ms.
    pub fn set_pace(&self, pace: Duration) {
        self.service(|service| service.org.pace = pace);
    }

    /// Keeps everything in its present state, or lets it move on.
    pub fn hold(&self, held: bool) {
        self.service(|service| service.org.hold(held));
    }

    /// Of the tokens that the clusters' OAuth servers give. The default is a day.
    pub fn set_cluster_token_lifetime(&self, lifetime: Duration) {
        self.service(|service| service.org.cluster_token_lifetime = lifetime);
    }

    /// How many tokens the clusters' OAuth servers have given.
    pub fn cluster_logins(&self) -> usize {
        self.service(|service| service.org.cluster_logins)
    }

    fn service<T>(&self, work: impl FnOnce(&mut Service) -> T) -> T {
        work(&mut self.fake.world.lock().service(&self.name))
    }

    fn at<T>(&self, cluster: &str, work: impl FnOnce(&mut Service, &str) -> T) -> Option<T> {
        let path = format!("clusters/{}", text(&self.cluster(cluster)?["id"]));
        Some(self.service(|service| work(service, &path)))
    }
}
