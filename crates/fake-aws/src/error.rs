/// An error as a service words it.
#[derive(Clone, Debug)]
pub struct ApiError {
    pub status: u16,
    pub code: String,
    pub message: String,
}

pub(crate) type Answer<T = serde_json::Value> = Result<T, ApiError>;

/// The code of a failure of the simulator itself.
pub(crate) const GAP: &str = "NotSimulated";

impl ApiError {
    /// With the status 400.
    pub fn new(code: impl Into<String>, message: impl Into<String>) -> Self {
        Self {
            status: 400,
            code: code.into(),
            message: message.into(),
        }
    }

    #[must_use]
    pub fn status(mut self, status: u16) -> Self {
        self.status = status;
        self
    }

    pub(crate) fn gap(what: impl std::fmt::Display) -> Self {
        Self::new(GAP, what.to_string()).status(501)
    }
}

impl std::fmt::Display for ApiError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", self.code, self.message)
    }
}

impl std::error::Error for ApiError {}

/// Returns an error with this code unless the condition holds.
macro_rules! require {
    ($holds:expr, $code:expr, $($message:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err($crate::ApiError::new($code, format!($($message)+)));
        }
    };
}
pub(crate) use require;
