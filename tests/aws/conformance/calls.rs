//! What a request to AWS does, and how each service words a failure.

use capstan_fake_aws::{ApiError, Call, tags};
use capstan_testbed::conformance::{Effect, Mutation};
use capstan_testbed::plane::text;
use capstan_testbed::proxy::{Reply, Request};

const DESTRUCTIVE: [&str; 3] = ["Delete", "Release", "Terminate"];
const HARMLESS: [&str; 2] = ["DeleteTags", "DeleteLaunchTemplateVersions"];
/// What tells apart two calls of one action, and is the same in every run.
const DISTINCTIONS: [&str; 7] = [
    "/PolicyArn",
    "/IpPermissions/0/IpRanges/0/Description",
    "/IpPermissions/0/UserIdGroupPairs/0/Description",
    "/Attributes/0/Key",
    "/Tags/0/ResourceType",
    "/LaunchTemplateName",
    "/nodegroupName",
];

fn decode(request: &Request) -> Option<Call> {
    let uri = format!("{}?{}", request.path, request.query).parse().ok()?;
    capstan_fake_aws::decode(&request.method, &uri, &request.headers, &request.body)
}

/// The `Name` tag of what a call makes.
pub fn name_tag(call: &Call) -> String {
    tags(&call.params["TagSpecifications"][0])
        .remove("Name")
        .unwrap_or_default()
}

/// `main_create` gives the kind and name of the object whose main create a call is. The other
/// ones count as changes, since each create adds two slow runs to every sample.
pub fn mutation(
    request: &Request,
    main_create: fn(&Call) -> Option<(&'static str, String)>,
) -> Option<Mutation> {
    let call = decode(request).filter(Call::is_mutation)?;
    let (action, params) = (call.action.as_str(), &call.params);
    let effect = match main_create(&call) {
        Some((kind, name)) => Effect::Create { kind, name },
        None if DESTRUCTIVE.iter().any(|verb| action.starts_with(verb))
            && !HARMLESS.contains(&action) =>
        {
            Effect::Destroy
        }
        None => Effect::Change,
    };
    let tagged_kind = text(params, "/Resources/0")
        .split('-')
        .next()
        .unwrap_or_default();
    let via_nat = if action == "CreateRoute" && params["NatGatewayId"].is_string() {
        "NAT"
    } else {
        ""
    };
    let policy_or_rule =
        DISTINCTIONS.map(|pointer| text(params, pointer).rsplit('/').next().unwrap_or_default());
    let name = name_tag(&call);
    let mut words = vec![action, &name, tagged_kind, via_nat];
    words.extend(policy_or_rule);
    words.retain(|word| !word.is_empty());
    words.dedup();
    Some(Mutation {
        call: words.join(" "),
        effect,
    })
}

/// 400 lasts. 409, 429 and 500 pass.
pub fn failure(code: u16, request: &Request) -> Reply {
    let Some(call) = decode(request) else {
        return Reply::failure(code);
    };
    let error = |name| ApiError::new(name, "The request was not served (Service: injected fault)");
    let error = match (code, call.service.as_str()) {
        (400, "eks") => error("InvalidParameterException"),
        (400, "ec2") => error("InvalidParameterValue"),
        (400, _) => error("ValidationError"),
        (409, "eks") => error("ResourceInUseException").status(409),
        (409, "ec2") => error("IncorrectState"),
        (409, "autoscaling") => error("ResourceContention").status(500),
        (409, _) => error("ConcurrentModification").status(409),
        (429, _) => call.throttling(),
        _ => error("InternalFailure").status(code),
    };
    let (head, body) = capstan_fake_aws::failure(&call.service, &error).into_parts();
    Reply {
        status: head.status,
        headers: head.headers,
        body: body.into(),
    }
}
