//! One entry of an account's log.

use serde_json::Value;

const READS: [&str; 6] = ["Assume", "Describe", "Get", "Head", "List", "Receive"];

/// One request of a manager's.
#[derive(Clone, Debug)]
pub struct Call {
    pub service: String,
    pub action: String,
    pub params: Value,
    /// Null for S3, and while there is none.
    pub reply: Value,
    /// The code, if it failed.
    pub error: Option<String>,
    pub(crate) message: String,
}

impl Call {
    pub(crate) fn new(service: &str, action: &str, params: Value) -> Self {
        Self {
            service: service.into(),
            action: action.into(),
            params,
            reply: Value::Null,
            error: None,
            message: String::new(),
        }
    }

    pub fn is_mutation(&self) -> bool {
        is_mutation(&self.action)
    }
}

pub(crate) fn is_mutation(action: &str) -> bool {
    !READS.iter().any(|verb| action.starts_with(verb))
}

impl std::fmt::Display for Call {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{} ", self.service, self.action)?;
        if let Some(code) = &self.error {
            write!(f, "-> {code}: {} <- ", self.message)?;
        }
        write!(f, "{:.400}", self.params.to_string())
    }
}
