//! OCM's errors as faults whose text is the same on every attempt.

use std::fmt::Display;
use std::sync::LazyLock;

use capstan_door::Fault;
use regex::Regex;
use reqwest::StatusCode;
use serde::Deserialize;
use serde_json::Value;

use crate::transport::Reply;

const MAX_REASON_CHARS: usize = 1000;
const TERMS_CODE: &str = "CLUSTERS-MGMT-451";
const TERMS_URL: &str = "https://www.redhat.com/wapps/tnc/ackrequired?site=ocm&event=register";

/// Request ids and times, which OCM copies into its reasons from the AWS errors behind them.
static VARYING: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(
        r"(?x-u)
        (?P<label> (?i: (?:request|operation|trace) [\x20_-]? id (?:entifier)? (?:\x20is)? )
            [\x20:='\x22]+ ) [0-9A-Za-z-]{8,}
        | \d{4}-\d\d-\d\d [T\x20] \d\d:\d\d (?::\d\d)? (?:\.\d+)? (?:Z|\x20?[+-]\d\d:?\d\d)?
            (?:\x20UTC)? (?:\x20m=\+[\d.]+)?
        | (?P<before> ^ | [\x20(\[='\x22] ) [0-9a-f]{8} (?:-[0-9a-f]{4}){3} -[0-9a-f]{12}",
    )
    .ok()
});

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ErrorBody {
    kind: String,
    code: String,
    pub reason: String,
    operation_id: String,
    pub details: Value,
}

impl ErrorBody {
    /// `None` when something other than OCM answered, such as a proxy.
    pub fn of(reply: &Reply) -> Option<Self> {
        let error: Self = serde_json::from_slice(&reply.body).ok()?;
        (error.kind == "Error").then_some(error)
    }
}

/// Only OCM's own word counts: taking a proxy's 404 for a finished deletion would leak a cluster.
pub fn is_absent(reply: &Reply) -> bool {
    reply.status == StatusCode::NOT_FOUND && ErrorBody::of(reply).is_some()
}

pub fn classify(operation: &str, reply: &Reply) -> Fault {
    let status = reply.status.as_u16();
    let passing = status >= 500 || status == 408;
    let Some(error) = ErrorBody::of(reply) else {
        let message = format!("{operation} got HTTP {status}, and not in OCM's format");
        return match status {
            401 => refused_token(),
            _ if passing => unavailable(operation).with_detail(message),
            _ => Fault::rejected(
                "OcmBadReply",
                format!("{message}; check ocmApiUrl and any proxy"),
            ),
        };
    };
    let reason = steady(&error.reason, &error.operation_id);
    let fault = match status {
        401 => refused_token(),
        _ if passing => unavailable(operation),
        _ if error.code == TERMS_CODE => Fault::rejected(
            "TermsNotAccepted",
            format!("OCM refused {operation} until Red Hat's terms are accepted at {TERMS_URL}"),
        ),
        403 => Fault::rejected("OcmForbidden", format!("OCM forbids {operation}: {reason}")),
        _ => Fault::rejected("OcmRefused", format!("OCM refused {operation}: {reason}")),
    };
    let mut detail = format!(
        "HTTP {status}, {}, operation id {}",
        error.code, error.operation_id
    );
    if !fault.why().message.contains(&error.reason) {
        detail = format!("{detail}: {}", error.reason);
    }
    fault.with_detail(shorten(&detail))
}

fn refused_token() -> Fault {
    Fault::denied(
        "OcmUnauthorized",
        "OCM does not accept the token; it may have expired or been revoked, so put new \
         credentials in the Secret",
    )
}

fn unavailable(operation: &str) -> Fault {
    Fault::transient("OcmUnavailable", format!("OCM failed to serve {operation}"))
}

pub fn bad_reply(operation: &str, why: impl Display) -> Fault {
    let message = format!("cannot use the reply to {operation}");
    Fault::transient("OcmBadReply", message).with_detail(why)
}

/// `text` without the parts that differ from one attempt to the next.
pub fn steady(text: &str, operation_id: &str) -> String {
    let mut text = text.trim().to_owned();
    if !operation_id.is_empty() {
        text = text.replace(operation_id, "…");
    }
    if let Some(varying) = &*VARYING {
        text = varying.replace_all(&text, "${label}${before}…").into();
    }
    shorten(&text)
}

fn shorten(text: &str) -> String {
    let printable = |c: char| if c.is_control() { ' ' } else { c };
    text.chars().take(MAX_REASON_CHARS).map(printable).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn reply(status: u16, body: impl ToString) -> Reply {
        Reply {
            status: StatusCode::from_u16(status).unwrap(),
            headers: Default::default(),
            body: body.to_string().into_bytes(),
        }
    }

    #[test]
    fn ids_and_times_leave_the_text_and_resource_names_stay() {
        let key = "arn:aws:kms:us-east-1:1:key/0b5c7d1e-aaaa-4bbb-8ccc-0123456789ab";
        for (text, wanted) in [
            (
                "denied, RequestID: 8KD2J3H4G5, x",
                "denied, RequestID: …, x",
            ),
            ("at 2025-03-04T10:00:00.12Z.", "at …."),
            ("at 2025-03-04 10:00:00.5 +0000 UTC", "at …"),
            ("(0b5c7d1e-aaaa-4bbb-8ccc-0123456789ab)", "(…)"),
            ("see op-77\nnow", "see … now"),
            (key, key),
        ] {
            assert_eq!(steady(text, "op-77"), wanted);
        }
    }

    #[test]
    fn each_status_has_its_class() {
        let error = json!({"kind": "Error", "id": "0", "reason": "no", "operation_id": "op-77"});
        for (status, class) in [
            (400, "rejected"),
            (401, "denied"),
            (403, "rejected"),
            (408, "transient"),
            (409, "rejected"),
            (500, "transient"),
        ] {
            let fault = classify("Op", &reply(status, &error));
            assert_eq!(fault.class(), class, "{status}");
            assert!(!fault.why().message.contains("op-77"));
            assert!(fault.why().detail.unwrap().contains("op-77"));
        }
    }

    #[test]
    fn a_strangers_page_is_neither_quoted_nor_believed() {
        let page = reply(404, "<html>intranet</html>");
        assert!(!is_absent(&page));
        assert!(!classify("Op", &page).to_string().contains("intranet"));
    }
}
