//! What a request to OCM or AWS does, and how each service words a failure.

use capstan_testbed::conformance::{Effect, Mutation};
use capstan_testbed::plane::text;
use capstan_testbed::proxy::{Reply, Request};
use serde_json::json;
use url::form_urlencoded;

/// The name of the ROSANetwork and of the ROSARoleConfig.
pub const SHARED: &str = "shared";

const OCM_API: &str = "/api/clusters_mgmt/v1/";
const OCM_ID_LENGTH: usize = 32;

pub fn mutation(request: &Request) -> Option<Mutation> {
    match request.path.strip_prefix(OCM_API) {
        Some(path) => of_ocm(request, path),
        None => of_aws(request),
    }
}

fn of_ocm(request: &Request, path: &str) -> Option<Mutation> {
    if !request.is_write() || request.names("aws_inquiries") || request.param("dryRun").is_some() {
        return None;
    }
    let body = request.json();
    let call = format!("{} {}", request.method, without_ids(path));
    let effect = match call.as_str() {
        "POST clusters" => create("ROSAControlPlane", text(&body, "/name")),
        "POST clusters/{id}/node_pools" => create("ROSAMachinePool", text(&body, "/id")),
        "POST oidc_configs" => create("ROSARoleConfig", SHARED),
        _ if request.method == "DELETE" => Effect::Destroy,
        _ => Effect::Change,
    };
    Some(Mutation { call, effect })
}

fn of_aws(request: &Request) -> Option<Mutation> {
    let field = |name: &str| {
        let mut fields = form_urlencoded::parse(&request.body);
        fields.find_map(|(key, value)| (key == name).then(|| value.into_owned()))
    };
    let action = field("Action")?;
    let reads = ["AssumeRole", "Describe", "Get", "List"];
    if reads.iter().any(|verb| action.starts_with(verb)) {
        return None;
    }
    let role = field("RoleName").unwrap_or_default();
    let effect = match action.as_str() {
        "CreateStack" => create("ROSANetwork", SHARED),
        // One role stands for the eleven, since every create adds cases to each sample.
        "CreateRole" if role.contains("Installer") => create("ROSARoleConfig", SHARED),
        _ if action.starts_with("Delete") || action.starts_with("Detach") => Effect::Destroy,
        _ => Effect::Change,
    };
    let call = format!("{action} {role}").trim_end().into();
    Some(Mutation { call, effect })
}

fn create(kind: &'static str, name: &str) -> Effect {
    let name = name.into();
    Effect::Create { kind, name }
}

pub fn without_ids(path: &str) -> String {
    let is_id =
        |part: &str| part.len() == OCM_ID_LENGTH && part.chars().all(|c| c.is_ascii_hexdigit());
    let parts = path
        .split('/')
        .map(|part| if is_id(part) { "{id}" } else { part });
    parts.collect::<Vec<_>>().join("/")
}

/// To OCM, a 409 for a create is a lasting refusal, so a 503 takes its place as a passing one.
pub fn failure(code: u16, request: &Request) -> Reply {
    if !request.path.starts_with(OCM_API) {
        return aws_failure(code);
    }
    let lasts = code == 409 && request.method == "POST";
    let code = if lasts { 503 } else { code };
    let mut reply = Reply::failure(code);
    let error = json!({
        "kind": "Error",
        "id": code.to_string(),
        "code": format!("CLUSTERS-MGMT-{code}"),
        "reason": "The request was not served",
        "operation_id": "injected fault",
    });
    reply.body = error.to_string().into();
    reply
}

fn aws_failure(code: u16) -> Reply {
    let (status, name) = match code {
        400 => (400, "ValidationError"),
        409 => (409, "ConcurrentModification"),
        429 => (400, "Throttling"),
        _ => (code, "ServiceFailure"),
    };
    let error = format!(
        "<ErrorResponse><Error><Code>{name}</Code><Message>The request was not served</Message>\
         </Error><RequestId>injected fault</RequestId></ErrorResponse>"
    );
    Reply::new(status, "text/xml", error)
}
