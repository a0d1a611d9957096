//! How the process ends.

use std::process::ExitCode;

/// The verdict of a command that ran to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Fine = 0,
    NeedsAPerson = 1,
    /// Something could not be read or written, so the answer is not whole.
    Incomplete = 3,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    /// A flag, a variable or a kubeconfig is wrong. The text names the cure.
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Failed(String),
}

pub(crate) fn code(program: &str, outcome: Result<Verdict, Error>) -> ExitCode {
    match outcome {
        Ok(verdict) => ExitCode::from(verdict as u8),
        Err(error) => {
            eprintln!("{program}: {error}");
            match error {
                // As for the usage errors that clap reports.
                Error::Invalid(_) => ExitCode::from(2),
                Error::Failed(_) => ExitCode::from(Verdict::Incomplete as u8),
            }
        }
    }
}

/// An error with its causes, which kube and hyper keep out of their own text.
pub(crate) fn with_causes(error: &dyn std::error::Error) -> String {
    let mut text = error.to_string();
    for cause in std::iter::successors(error.source(), |cause| cause.source()) {
        let cause = cause.to_string();
        if !text.contains(&cause) {
            text = format!("{text}: {cause}");
        }
    }
    text
}
