//! The clusters service, as one organisation sees it.

mod access;
mod clusters;
mod log_forwarders;
mod node_pools;
mod store;
mod sts;
mod upgrades;
mod versions;

use serde_json::{Value, json};

pub use store::Organisation;
pub use versions::Catalogue;

use crate::message::{Outcome, Refusal, Reply, Request, require, text};
use crate::search::Search;

const LARGEST_PAGE: usize = 100;

pub struct Service<'a> {
    pub org: &'a mut Organisation,
    pub catalogue: &'a Catalogue,
    /// Where the fake listens, which is also every cluster's API address.
    pub url: &'a str,
}

impl Service<'_> {
    pub fn route(&mut self, request: &Request, path: &str, body: &Value) -> Outcome {
        let segments: Vec<_> = path.split('/').collect();
        match (request.method.as_str(), segments.as_slice()) {
            ("GET", ["versions"]) => page(request, "Version", self.catalogue.all()),
            ("GET", ["versions", id]) => match self.catalogue.find(id) {
                Some(version) => Ok(Reply::new(200, version.clone())),
                None => Err(Refusal::new(404, format!("Version '{id}' not found"))),
            },
            ("GET", ["aws_inquiries", "sts_policies"]) => {
                page(request, "STSPolicy", &sts::policies())
            }
            ("GET", ["aws_inquiries", "sts_credential_requests"]) => {
                let hosted = request.parameter("is_hypershift") == "true";
                page(request, "STSOperator", &sts::credential_requests(hosted))
            }
            ("POST", ["aws_inquiries", "oidc_thumbprint"]) => self.thumbprint(body),
            ("POST", ["oidc_configs"]) => self.create_oidc_config(body),
            ("DELETE", ["oidc_configs", id]) => self.delete_oidc_config(id),
            ("POST", ["clusters"]) => self.create_cluster(body),
            ("PATCH", ["clusters", _]) => self.update_cluster(path, body),
            ("DELETE", ["clusters", _]) => self.delete_cluster(path),
            ("GET", ["clusters" | "oidc_configs"]) => self.list(request, path),
            ("GET", ["clusters" | "oidc_configs", _]) => self.show(200, path),
            (_, ["clusters", id, rest @ ..]) => {
                let cluster = self.org.get(&format!("clusters/{id}"))?.clone();
                self.below(request, &cluster, path, rest, body)
            }
            _ => Err(unserved(request)),
        }
    }

    fn below(
        &mut self,
        request: &Request,
        cluster: &Value,
        path: &str,
        rest: &[&str],
        body: &Value,
    ) -> Outcome {
        let state = text(&cluster["state"]);
        require(
            request.method == "GET" || state == "ready",
            format!("Cluster is in state '{state}', and must be ready for this operation"),
        )?;
        access::check_mode(cluster, rest)?;
        if let ["node_pools" | "identity_providers", _, _] = rest {
            self.org.get(store::parent(path))?;
        }
        match (request.method.as_str(), rest) {
            ("POST", ["node_pools"]) => self.create_pool(cluster, path, body),
            ("PATCH", ["node_pools", _]) => self.update_pool(cluster, path, body),
            ("DELETE", ["node_pools", _]) => self.delete_pool(path),
            ("POST", [.., "upgrade_policies"]) => self.schedule(request, cluster, path, body),
            ("DELETE", [.., "upgrade_policies", _]) => self.cancel(path),
            ("POST", ["gate_agreements"]) => self.agree(path, body),
            ("POST", ["identity_providers"]) => self.create_identity_provider(path, body),
            ("POST", ["identity_providers", _, "htpasswd_users"]) => self.create_user(path, body),
            ("PATCH", [.., "htpasswd_users", _]) => self.set_password(path, body),
            ("POST", ["groups", group, "users"]) => self.add_member(group, path, body),
            ("POST", [.., "external_auths"]) => self.create_external_auth(path, body),
            ("PATCH", [.., "external_auths", _]) => self.update_external_auth(path, body),
            ("POST", ["break_glass_credentials"]) => self.create_break_glass(path, body),
            ("POST", [.., "log_forwarders"]) => self.create_forwarder(path, body),
            ("PATCH", [.., "log_forwarders", _]) => self.update_forwarder(path, body),
            ("DELETE", [.., collection, _]) if item_kind(collection).is_some() => {
                self.org.get(path)?;
                self.org.remove(path);
                Ok(Reply::empty(204))
            }
            ("GET", [.., collection, _]) if item_kind(collection).is_some() && is_item(rest) => {
                self.show(200, path)
            }
            ("GET", _) => self.list(request, path),
            _ => Err(unserved(request)),
        }
    }

    /// Moves whatever is due into its next state.
    pub fn advance(&mut self) {
        while let Some((path, document, due)) = self.org.take_due() {
            let goes_on = match text(&document["kind"]) {
                "Cluster" => self.step_cluster(&path, &document),
                "NodePool" => self.step_pool(&path),
                "BreakGlassCredential" => self.step_break_glass(&path),
                _ => self.step_upgrade(&path, &document),
            };
            if goes_on {
                self.org.start_at(&path, due);
            }
        }
    }

    fn show(&self, status: u16, path: &str) -> Outcome {
        let mut document = self.org.get(path)?.clone();
        store::withhold(&mut document, &["password", "secret"]);
        Ok(Reply::new(status, document))
    }

    fn list(&self, request: &Request, path: &str) -> Outcome {
        let collection = path.rsplit('/').next().unwrap_or(path);
        let kind = item_kind(collection).ok_or_else(|| unserved(request))?;
        let mut documents = self.org.children(path);
        for document in &mut documents {
            store::withhold(document, &["password", "secret", "kubeconfig"]);
        }
        page(request, kind, &documents)
    }
}

/// Tells `node_pools/ID` from `control_plane/upgrade_policies` and the like.
fn is_item(rest: &[&str]) -> bool {
    let grouped = matches!(rest, ["control_plane" | "external_auth_config", ..]);
    rest.len().is_multiple_of(2) != grouped
}

fn item_kind(collection: &str) -> Option<&'static str> {
    Some(match collection {
        "break_glass_credentials" => "BreakGlassCredential",
        "clusters" => "Cluster",
        "external_auths" => "ExternalAuth",
        "gate_agreements" => "VersionGateAgreement",
        "htpasswd_users" => "HTPasswdUser",
        "identity_providers" => "IdentityProvider",
        "log_forwarders" => "LogForwarder",
        "node_pools" => "NodePool",
        "oidc_configs" => "OidcConfig",
        "tuning_configs" => "TuningConfig",
        "upgrade_policies" => "UpgradePolicy",
        "users" => "User",
        _ => return None,
    })
}

fn unserved(request: &Request) -> Refusal {
    let Request { method, path, .. } = request;
    Refusal::new(501, format!("The fake does not serve {method} {path}"))
}

fn page(request: &Request, kind: &str, documents: &[Value]) -> Outcome {
    let search = Search::parse(request.parameter("search"))?;
    let found: Vec<_> = documents.iter().filter(|d| search.matches(d)).collect();
    let number = |name, default: usize| request.parameter(name).parse().unwrap_or(default);
    let (page, size) = (number("page", 1), number("size", LARGEST_PAGE));
    require(page > 0, "The first page is number 1")?;
    let size = size.min(LARGEST_PAGE);
    let skipped = (page - 1).saturating_mul(size);
    let items: Vec<_> = found.iter().skip(skipped).take(size).collect();
    let list = json!({
        "kind": format!("{kind}List"),
        "page": page,
        "size": items.len(),
        "total": found.len(),
        "items": items,
    });
    Ok(Reply::new(200, list))
}
