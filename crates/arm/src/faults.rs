//! What Resource Manager's errors mean. Its own texts hold request ids and counts, so they go into
//! the detail, and only the code into the message.

use std::time::Duration;

use capstan_door::Fault;
use serde_json::Value;

use crate::resource::items;
use crate::wire::Reply;

pub(crate) const DEFAULT_PAUSE: Duration = Duration::from_secs(30);
const DETAIL_CHARS: usize = 600;
const CODE_CHARS: usize = 80;

/// The reasons of this crate's faults.
pub mod reason {
    pub const AUTHORIZATION_FAILED: &str = "AuthorizationFailed";
    pub const AZURE_UNAVAILABLE: &str = "AzureUnavailable";
    pub const CREDENTIALS_REFUSED: &str = "CredentialsRefused";
    pub const INVALID_CREDENTIALS: &str = "InvalidCredentials";
    pub const INVALID_NAME: &str = "InvalidName";
    pub const NOT_FOUND: &str = "NotFound";
    pub const OPERATION_FAILED: &str = "OperationFailed";
    pub const POLICY_DENIED: &str = "PolicyDenied";
    pub const QUOTA_EXCEEDED: &str = "QuotaExceeded";
    pub const REQUEST_REFUSED: &str = "RequestRefused";
    pub const RESOURCE_BUSY: &str = "ResourceBusy";
    pub const RESOURCE_IN_USE: &str = "ResourceInUse";
    pub const RESOURCE_LOCKED: &str = "ResourceLocked";
    pub const SIZE_UNAVAILABLE: &str = "SizeUnavailable";
}
use reason::*;

/// A class of fault, a reason and a cure.
type Verdict = (
    fn(&'static str, String) -> Fault,
    &'static str,
    &'static str,
);

pub(crate) fn excerpt(text: &Value) -> String {
    let text = text.as_str().unwrap_or_default();
    text.chars().take(DETAIL_CHARS).collect()
}

fn error_in(body: &Value) -> &Value {
    body.get("error").unwrap_or(body)
}

pub(crate) fn code_of(reply: &Reply) -> String {
    code(error_in(&reply.json()))
}

fn code(error: &Value) -> String {
    let code = error["code"].as_str().unwrap_or_default().chars();
    code.filter(char::is_ascii_alphanumeric)
        .take(CODE_CHARS)
        .collect()
}

/// A 404 that a proxy made up, or that is about the subscription, proves nothing of a resource.
pub(crate) fn is_absence(reply: &Reply) -> bool {
    reply.status == 404 && {
        let code = code_of(reply);
        code.ends_with("NotFound") && code != "SubscriptionNotFound"
    }
}

pub(crate) fn unavailable(problem: &str) -> Fault {
    let message = format!("Azure Resource Manager {problem}");
    Fault::transient(AZURE_UNAVAILABLE, message)
}

/// Classifies a reply that is no success. `doing` completes "cannot".
pub(crate) fn refusal(doing: &str, reply: &Reply) -> Fault {
    let code = code_of(reply);
    // The network service answers 429 while one resource is busy, which is no limit on the account.
    match (reply.status, reply.retry_after()) {
        (429, pause) if !code.starts_with("RetryableError") => {
            Fault::Throttled(pause.unwrap_or(DEFAULT_PAUSE))
        }
        (503, Some(pause)) => Fault::Throttled(pause),
        (status, _) => classify(doing, Some(status), error_in(&reply.json())),
    }
}

/// Classifies the last report of an operation that was accepted and did not succeed.
pub(crate) fn failure(doing: &str, report: &Value) -> Fault {
    classify(doing, None, error_in(report))
}

fn classify(doing: &str, status: Option<u16>, error: &Value) -> Fault {
    let all = || std::iter::once(error).chain(items(&error["details"]));
    // Its text quotes what the extension printed, which may be secret.
    if let Some(code) = all().map(code).find(|it| it.starts_with("VMExtension")) {
        let message = format!("cannot {doing} ({code}); see the extension's status in Azure");
        return Fault::rejected(OPERATION_FAILED, message);
    }
    let known = all().find_map(|error| {
        let said = error["message"].as_str().unwrap_or_default().to_lowercase();
        Some((error, by_code(&code(error), &said)?))
    });
    let (error, (class, reason, cure)) = known.unwrap_or_else(|| (error, by_status(status)));
    let code = match (code(error), status) {
        (code, _) if !code.is_empty() => code,
        (_, Some(status)) => format!("HTTP {status}"),
        (_, None) => "no error code".into(),
    };
    class(reason, format!("cannot {doing} ({code}); {cure}"))
        .with_detail(excerpt(&error["message"]))
}

fn by_code(code: &str, said: &str) -> Option<Verdict> {
    let is_quota = code.contains("Quota")
        || code.ends_with("LimitReached")
        || (code == "OperationNotAllowed" && said.contains("quota"));
    let is_in_use = code.contains("InUse")
        || code.ends_with("CannotBeDeleted")
        || matches!(code, "CannotDeleteResource" | "NicReservedForAnotherVm")
        || (code == "OperationNotAllowed"
            && (said.contains("attached") || said.contains("does not contain any vm")));
    Some(match code {
        _ if is_quota => (
            Fault::rejected,
            QUOTA_EXCEEDED,
            "raise the subscription's quota, or ask for less",
        ),
        _ if code == "SkuNotAvailable"
            || code.ends_with("AllocationFailed")
            || code.starts_with("Overconstrained") =>
        {
            (
                Fault::rejected,
                SIZE_UNAVAILABLE,
                "choose another size, zone or location",
            )
        }
        "RequestDisallowedByPolicy" | "RequestDisallowedByAzure" => (
            Fault::rejected,
            POLICY_DENIED,
            "meet the Azure Policy that the Event names, or get an exemption",
        ),
        "ScopeLocked" => (
            Fault::rejected,
            RESOURCE_LOCKED,
            "remove the lock that the Event names",
        ),
        // Each of these ends by itself, unless something of the user's holds the resource.
        _ if is_in_use && code != "PrivateIPAddressInUse" && code != "DnsRecordInUse" => (
            Fault::transient,
            RESOURCE_IN_USE,
            "it is in use by the resource that the Event names",
        ),
        "AnotherOperationInProgress"
        | "Conflict"
        | "OperationPreempted"
        | "PreconditionFailed"
        | "ReferencedResourceNotProvisioned"
        | "ResourceGroupBeingDeleted" => BUSY,
        _ if code.starts_with("RetryableError") || code.starts_with("CanceledAndSuperseded") => {
            BUSY
        }
        // The instance has gone since it was read.
        "InvalidParameter" if said.contains("not an active virtual machine scale set vm") => BUSY,
        "PrincipalNotFound" => (
            Fault::transient,
            RESOURCE_BUSY,
            "a new identity takes a while to reach every region",
        ),
        "ExpiredAuthenticationToken" => (
            Fault::transient,
            AZURE_UNAVAILABLE,
            "a new token will be fetched",
        ),
        "InvalidSubscriptionId" | "SubscriptionNotFound" => (
            Fault::denied,
            CREDENTIALS_REFUSED,
            "correct the subscription id, or give the identity a role in that subscription",
        ),
        "InvalidResourceReference" => MISSING,
        "MissingSubscriptionRegistration" => (
            Fault::rejected,
            REQUEST_REFUSED,
            "register the service with `az provider register`",
        ),
        // Conflicts that do not pass.
        "ConflictingUserInput"
        | "InvalidResourceLocation"
        | "PropertyChangeNotAllowed"
        | "ReadOnlyDisabledSubscription"
        | "RoleAssignmentExists" => (Fault::rejected, REQUEST_REFUSED, SEE_EVENT),
        _ if code.starts_with("Internal") => OUTAGE,
        _ => return None,
    })
}

const SEE_EVENT: &str = "the Event has Azure's explanation";
const BUSY: Verdict = (
    Fault::transient,
    RESOURCE_BUSY,
    "something else is changing it",
);
const MISSING: Verdict = (
    Fault::rejected,
    NOT_FOUND,
    "create what the Event says is missing, or correct its name",
);
const OUTAGE: Verdict = (
    Fault::transient,
    AZURE_UNAVAILABLE,
    "Azure reports a fault of its own",
);

fn by_status(status: Option<u16>) -> Verdict {
    match status {
        None => (Fault::rejected, OPERATION_FAILED, SEE_EVENT),
        Some(401) => (
            Fault::denied,
            CREDENTIALS_REFUSED,
            "the identity must be of the subscription's tenant and cloud",
        ),
        Some(403) => (
            Fault::rejected,
            AUTHORIZATION_FAILED,
            "give the identity a role that allows it",
        ),
        Some(404) => MISSING,
        Some(409) => (Fault::transient, RESOURCE_BUSY, SEE_EVENT),
        Some(412) => BUSY,
        Some(400..=407 | 410..=499) => (Fault::rejected, REQUEST_REFUSED, SEE_EVENT),
        Some(_) => OUTAGE,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn reply(status: u16, code: &str, message: &str) -> Reply {
        let body = json!({"error": {"code": code, "message": message}});
        Reply::of(status, &[], &body)
    }

    #[test]
    fn each_error_has_its_class() {
        for (status, code, said, expected) in [
            (
                409,
                "OperationNotAllowed",
                "exceeding approved Cores quota",
                "rejected QuotaExceeded",
            ),
            (
                400,
                "PublicIPCountLimitReached",
                "",
                "rejected QuotaExceeded",
            ),
            (
                409,
                "OperationNotAllowed",
                "Disk d is attached to VM v",
                "transient ResourceInUse",
            ),
            (409, "SkuNotAvailable", "", "rejected SizeUnavailable"),
            (
                403,
                "RequestDisallowedByPolicy",
                "",
                "rejected PolicyDenied",
            ),
            (
                409,
                "PropertyChangeNotAllowed",
                "",
                "rejected RequestRefused",
            ),
            (409, "ScopeLocked", "", "rejected ResourceLocked"),
            (
                400,
                "InUseSubnetCannotBeDeleted",
                "",
                "transient ResourceInUse",
            ),
            (400, "DnsRecordInUse", "", "rejected RequestRefused"),
            (
                403,
                "AuthorizationFailed",
                "",
                "rejected AuthorizationFailed",
            ),
            (
                401,
                "InvalidAuthenticationTokenTenant",
                "",
                "denied CredentialsRefused",
            ),
            (404, "SubscriptionNotFound", "", "denied CredentialsRefused"),
            (429, "RetryableError", "", "transient ResourceBusy"),
            (
                429,
                "OperationNotAllowed",
                "too many requests",
                "throttled Throttled",
            ),
            (502, "", "", "transient AzureUnavailable"),
            (302, "", "", "transient AzureUnavailable"),
        ] {
            let fault = refusal("do it", &reply(status, code, said));
            let found = format!("{} {}", fault.class(), fault.why().reason);
            assert_eq!(found, expected, "{code}");
        }
    }

    #[test]
    fn azures_words_stay_out_of_the_message() {
        let inner = json!({"code": "ZonalAllocationFailed", "message": "request 17"});
        let report = json!({"status": "Failed", "error": {"code": "Failed", "details": [inner]}});
        let why = failure("do it", &report).why();
        assert_eq!(why.reason, SIZE_UNAVAILABLE);
        assert!(!why.message.contains("17"));
        assert_eq!(why.detail.unwrap(), "request 17");
    }

    #[test]
    fn an_extensions_output_is_kept_nowhere() {
        let own = json!({"code": "VMExtensionProvisioningError", "message": "[stdout] token"});
        let outer = json!({"code": "Failed", "message": "[stdout] token", "details": [own]});
        for error in [&own, &outer] {
            let why = failure("do it", &json!({"error": error})).why();
            assert_eq!(why.reason, OPERATION_FAILED);
            assert!(!why.to_string().contains("token"));
        }
    }

    #[test]
    fn an_instance_that_has_just_gone_is_no_refusal() {
        let said = "The instanceId 3 is not an active Virtual Machine Scale Set VM instanceId.";
        let fault = refusal("do it", &reply(400, "InvalidParameter", said));
        assert_eq!(fault.class(), "transient");
    }

    #[test]
    fn only_azures_own_word_proves_absence() {
        assert!(is_absence(&reply(404, "ResourceGroupNotFound", "")));
        assert!(!is_absence(&reply(404, "SubscriptionNotFound", "")));
        assert!(!is_absence(&reply(404, "", "")));
    }
}
