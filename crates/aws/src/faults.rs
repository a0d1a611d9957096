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
    "RequestThrottledException",
    "ThrottledException",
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
/// Parts of codes. Reads lag behind writes, so what "already exists" is for the next read to judge.
const PASSING: &[&str] = &[
    "AlreadyAssociated",
    "AlreadyExists",
    "ConcurrentModification",
    "ConcurrentTagAccess",
    "DependencyViolation",
    "Duplicate",
    "EntityTemporarilyUnmodifiable",
    "IncorrectInstanceState",
    "IncorrectState",
    "InProgress",
    "InUse",
    "OperationAborted",
    "PriorRequestNotComplete",
    "QueueDeletedRecently",
    "RequestTimeout",
    "ResourceContention",
    "ResourcePropagationDelay",
    "TooManyUpdates",
];
/// Parts of codes.
const ABSENT: &[&str] = &["DoesNotExist", "NonExistentQueue", "NoSuch", "NotFound"];
/// Parts of codes. Only users make these, so a missing one is not about to show up.
const USERS_OWN: &[&str] = &[
    "CapacityReservationId",
    "CertificateNotFound",
    "InvalidKeyPair",
    "PublicIpv4Pool",
];
/// Parts of codes.
const OVER_QUOTA: &[&str] = &["CountExceeded", "LimitExceeded", "QuotaExceeded", "TooMany"];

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
            Some(code) => format!("{code}{AFTER_CODE}{}", request.unwrap_or("unknown")),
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
        // CloudFormation and Auto Scaling have no code for what is missing.
        let says_so = self.message.ends_with("does not exist")
            || self.message.contains("name not found")
            || self.message.starts_with("No Lifecycle Hook found");
        self.is_among(ABSENT) || (self.code == "ValidationError" && says_so)
    }

    fn is_among(&self, parts: &[&str]) -> bool {
        parts.iter().any(|part| self.code.contains(part))
    }

    /// EC2 sends most of these with status 500.
    fn lacks_capacity(&self) -> bool {
        let code = self.code.as_str();
        (code.starts_with("Insufficient") && code.contains("Capacity"))
            || self.is_among(&[
                "ReservationCapacityExceeded",
                "SpotMaxPriceTooLow",
                "UnfulfillableCapacity",
            ])
    }

    /// `identity` says whose credentials were used.
    pub fn into_fault(self, operation: Operation, identity: &str) -> Fault {
        let (code, message) = (self.code.as_str(), stable(&self.message));
        let fault = if self.status == 429 || THROTTLED.contains(&code) {
            Fault::Throttled(self.retry_after.unwrap_or(THROTTLE_PAUSE))
        } else if code.starts_with("InvalidAMI") || message.starts_with("Not authorized for images")
        {
            let message = format!("AWS refused the AMI in {operation} ({code}): {message}");
            Fault::rejected("InvalidImage", message)
        } else if code == "AuthFailure" && message.contains("the specified resource") {
            // The key is good. EC2 says this of an address that a NAT gateway has yet to let go.
            let message = format!("AWS cannot do {operation} yet ({code}): {message}");
            Fault::transient("AWSNotReady", message)
        } else if BAD_CREDENTIALS.contains(&code) {
            let message = format!(
                "AWS refuses the credentials of {identity} ({code}); \
                 check the key, and that the region is enabled"
            );
            Fault::denied("InvalidCredentials", message)
        } else if FORBIDDEN.contains(&code)
            || (self.status == 403 && operation.name == "HeadObject")
        {
            let action = self.action().map_or(operation.to_string(), Into::into);
            let message = format!("{identity} may not perform {action}; grant that permission");
            Fault::rejected(MISSING_PERMISSION, message)
        } else if self.lacks_capacity() {
            // The rest names other zones and current prices, which vary.
            let cause = message.split(". ").next().unwrap_or_default();
            let cause = Some(cause).filter(|_| code != "SpotMaxPriceTooLow");
            let cause = cause.unwrap_or("the Spot price is above the maximum");
            let message = format!("AWS has no capacity for {operation} ({code}): {cause}");
            Fault::transient("InsufficientCapacity", message)
        } else if code.is_empty() || self.status >= 500 {
            let message = format!("AWS gave no usable answer to {operation}");
            Fault::transient("AWSUnavailable", message)
        } else if code != "BucketAlreadyExists"
            && !self.is_among(USERS_OWN)
            && (self.is_among(PASSING) || self.is_absent())
        {
            let message = format!("AWS cannot do {operation} yet ({code}): {message}");
            Fault::transient("AWSNotReady", message)
        } else {
            let reason = if self.is_among(OVER_QUOTA) {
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

const AFTER_CODE: &str = ", request ";

/// AWS's code for the error that a call ended in, such as `DependencyViolation`.
pub fn error_code(fault: &Fault) -> Option<&str> {
    let (Fault::Rejected(why) | Fault::Denied(why) | Fault::Transient(why)) = fault else {
        return None;
    };
    let (code, _) = why.detail.as_ref()?.split_once(AFTER_CODE)?;
    (!code.contains(' ')).then_some(code)
}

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
            detail: format!("{code}{AFTER_CODE}7"),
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
            (400, "DependencyViolation", "transient"),
            (400, "InvalidGroup.NotFound", "transient"),
            (400, "InvalidKeyPair.NotFound", "rejected"),
            (409, "ResourceInUseException", "transient"),
            (409, "BucketAlreadyExists", "rejected"),
            (400, "TooManyUpdates", "transient"),
        ] {
            assert_eq!(fault(status, code, "").class(), class, "{code}");
        }
    }

    #[test]
    fn a_launch_fails_with_its_cause() {
        let images = "Not authorized for images: [ami-1]";
        for (status, code, message, class, reason) in [
            (
                500,
                "InsufficientInstanceCapacity",
                "",
                "transient",
                "InsufficientCapacity",
            ),
            (400, "VcpuLimitExceeded", "", "rejected", "QuotaExceeded"),
            (
                400,
                "MaxSpotInstanceCountExceeded",
                "",
                "rejected",
                "QuotaExceeded",
            ),
            (400, "InvalidAMIID.NotFound", "", "rejected", "InvalidImage"),
            (400, "AuthFailure", images, "rejected", "InvalidImage"),
            (401, "AuthFailure", "", "denied", "InvalidCredentials"),
        ] {
            let fault = fault(status, code, message);
            assert_eq!((fault.class(), &*fault.why().reason), (class, reason));
            assert_eq!(error_code(&fault), Some(code));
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
