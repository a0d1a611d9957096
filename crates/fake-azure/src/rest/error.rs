use std::fmt;

use serde_json::{Value, json};

/// A refusal, or the cause of an operation's failure.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ArmError {
    pub status: u16,
    pub code: String,
    pub message: String,
}

pub(super) type Result<T = ()> = std::result::Result<T, ArmError>;

impl ArmError {
    pub fn new(status: u16, code: &str, message: impl Into<String>) -> Self {
        Self {
            status,
            code: code.into(),
            message: message.into(),
        }
    }

    /// Its text differs each time, as Azure's often does.
    pub(super) fn json(&self) -> Value {
        let message = format!("{} Tracking id: {}", self.message, uuid::Uuid::new_v4());
        json!({"code": self.code, "message": message})
    }
}

impl fmt::Display for ArmError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}: {}", self.status, self.code, self.message)
    }
}

impl std::error::Error for ArmError {}

/// Returns an error unless the condition holds.
macro_rules! require {
    ($holds:expr, $status:expr, $code:expr, $($message:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err($crate::rest::ArmError::new($status, $code, format!($($message)+)));
        }
    };
}
pub(super) use require;
