//! Turns AWS's errors into faults whose text is the same on every attempt.

use std::error::Error;
use std::time::Duration;

use aws_smithy_runtime_api::client::orchestrator::HttpResponse;
use aws_smithy_runtime_api::client::result::SdkError;
use aws_smithy_types::error::metadata::ProvideErrorMetadata;
use capstan_door::Fault;

use crate::calls::Operation;
use crate::text;

/// AWS rarely says how long to pause; its buckets refill within seconds.
const THROTTLE_PAUSE: Duration = Duration::from_secs(5);

const THROTTLED: &[&str] = &[
    "EC2ThrottledException",
    "RequestLimitExceeded",
    "RequestThrottled",
    "SlowDown",
    "Throttling",
    "ThrottlingException",
    "TooManyRequestsException",
];
const BAD_CREDENTIALS: &[&str] = &[
    "AuthFailure",
    "ExpiredToken",
    "ExpiredTokenException",
    "IncompleteSignature",
    "InvalidAccessKeyId",
    "InvalidClientTokenId",
    "RequestExpired",
    "SignatureDoesNotMatch",
    "UnrecognizedClientException",
];
const FORBIDDEN: &[&str] = &[
    "AccessDenied",
    "AccessDeniedException",
    "UnauthorizedOperation",
];
/// Reads lag behind writes, so what "already exists" is for the next read to judge.
const PASSING: &[&str] = &[
    "AlreadyExistsException",
    "ConcurrentModification",
    "EntityAlreadyExists",
    "EntityTemporarilyUnmodifiable",
    "RequestTimeout",
];

/// What went wrong with one request.
#[derive(Debug, Default)]
pub(crate) struct Failure {
    /// 0 where no reply came.
    pub status: u16,
    pub code: String,
    message: String,
    retry_after: Option<Duration>,
    detail: String,
}

impl<E: ProvideErrorMetadata + Error + 'static> From<SdkError<E, HttpResponse>> for Failure {
    fn from(error: SdkError<E, HttpResponse>) -> Self {
        let reply = error.raw_response();
        let header = |name| reply.and_then(|reply| reply.headers().get(name));
        let request = header("x-amzn-requestid").or(error.meta().extra("aws_request_id"));
        let detail = match error.code() {
            Some(code) => format!("{code}, request {}", request.unwrap_or("unknown")),
            None => causes(&error),
        };
        Self {
            status: reply.map_or(0, |reply| reply.status().as_u16()),
            code: text(error.code()),
            message: text(error.message()),
            retry_after: header("retry-after")
                .and_then(|seconds| seconds.parse().ok())
                .map(Duration::from_secs),
            detail,
        }
    }
}

impl Failure {
    pub fn is_absent(&self) -> bool {
        // CloudFormation has no code for a missing stack.
        let no_stack = self.code == "ValidationError" && self.message.ends_with("does not exist");
        no_stack || self.code == "NoSuchEntity" || self.code.ends_with(".NotFound")
    }

    /// `identity` says whose credentials were used.
    pub fn into_fault(self, operation: Operation, identity: &str) -> Fault {
        let (code, message) = (self.code.as_str(), stable(&self.message));
        let fault = if self.status == 429 || THROTTLED.contains(&code) {
            Fault::Throttled(self.retry_after.unwrap_or(THROTTLE_PAUSE))
        } else if BAD_CREDENTIALS.contains(&code) {
            let message = format!(
                "AWS refuses the credentials of {identity} ({code}); \
                 check the key, and that the region is enabled"
            );
            Fault::denied("InvalidCredentials", message)
        } else if FORBIDDEN.contains(&code) {
            let action = self.action().map_or(operation.to_string(), Into::into);
            let message = format!("{identity} may not perform {action}; grant that permission");
            Fault::rejected(MISSING_PERMISSION, message)
        } else if code.is_empty() || self.status >= 500 {
            let message = format!("AWS gave no usable answer to {operation}");
            Fault::transient("AWSUnavailable", message)
        } else if PASSING.contains(&code) || self.is_absent() {
            let message = format!("AWS cannot do {operation} yet ({code}): {message}");
            Fault::transient("AWSNotReady", message)
        } else {
            let is_quota = code.contains("LimitExceeded");
            let reason = if is_quota {
                "QuotaExceeded"
            } else {
                "AWSRefused"
            };
            Fault::rejected(
                reason,
                format!("AWS refused {operation} ({code}): {message}"),
            )
        };
        match self.message.is_empty() {
            true => fault.with_detail(self.detail),
            false => fault.with_detail(format_args!("{}: {}", self.detail, self.message)),
        }
    }

    /// The action that AWS names, which need not be the one called: CreateRole needs TagRole too.
    fn action(&self) -> Option<&str> {
        let rest = self.message.split_once("to perform: ")?.1;
        rest.split([' ', '.', ',']).next()
    }
}

pub(crate) const MISSING_PERMISSION: &str = "MissingPermission";

pub(crate) fn causes(error: &(dyn Error + 'static)) -> String {
    let causes = std::iter::successors(Some(error), |error| (*error).source());
    let causes: Vec<_> = causes.map(ToString::to_string).collect();
    causes.join(": ")
}

/// One of AWS's messages, without the request ids, times and encoded parts that vary.
pub(crate) fn stable(message: &str) -> String {
    let varying = [
        "Encoded authorization failure",
        "(Service:",
        "(RequestToken:",
    ];
    let end = varying.iter().filter_map(|it| message.find(it)).min();
    let message = message.get(..end.unwrap_or(message.len())).unwrap_or("");
    let words = message.split_whitespace().map(|word| {
        let bare = word.trim_matches(|c: char| !c.is_ascii_alphanumeric());
        let is_made_of = |others: &str| {
            bare.chars()
                .all(|c| c.is_ascii_hexdigit() || others.contains(c))
        };
        let is_id = bare.len() == 36 && is_made_of("-");
        let is_time = bare.len() >= 16 && bare.contains('T') && is_made_of("-:.+TZ");
        if is_id || is_time { "..." } else { word }
    });
    words.take(150).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::calls::IAM;

    fn fault(status: u16, code: &str, message: &str) -> Fault {
        let failure = Failure {
            status,
            code: code.into(),
            message: message.into(),
            ..Failure::default()
        };
        failure.into_fault(IAM.operation("CreateRole"), "identity a")
    }

    #[test]
    fn each_error_gets_its_class() {
        for (status, code, class) in [
            (400, "Throttling", "throttled"),
            (503, "RequestLimitExceeded", "throttled"),
            (403, "InvalidClientTokenId", "denied"),
            (403, "AccessDenied", "rejected"),
            (409, "LimitExceeded", "rejected"),
            (400, "MalformedPolicyDocument", "rejected"),
            (409, "EntityAlreadyExists", "transient"),
            (404, "NoSuchEntity", "transient"),
            (500, "ServiceFailure", "transient"),
            (403, "", "transient"),
            (0, "", "transient"),
        ] {
            assert_eq!(fault(status, code, "").class(), class, "{code}");
        }
    }

    #[test]
    fn a_missing_permission_names_the_action() {
        let named = "User: u is not authorized to perform: iam:TagRole on resource: r";
        let message = |text| fault(403, "AccessDenied", text).why().message;
        assert!(message(named).contains("may not perform iam:TagRole;"));
        assert!(message("No.").contains("may not perform iam:CreateRole;"));
    }

    #[test]
    fn what_varies_stays_out_of_the_message() {
        let text = "Bad at 2026-01-02T03:04:05Z (id 0f8fad5b-d9cb-469f-a165-70867728950e). \
                    (Service: Ec2, Request ID: 7)";
        let why = fault(400, "Bad", text).why();
        assert!(why.message.ends_with("(Bad): Bad at ... (id ..."), "{why}");
        assert!(why.detail.unwrap().contains("0f8fad5b"));
    }
}
