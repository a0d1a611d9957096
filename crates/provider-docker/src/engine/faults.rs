use bollard::errors::Error;
use capstan_door::Fault;

/// Turns the given statuses into `None`.
pub fn unless<T>(statuses: &[u16], reply: Result<T, Error>) -> Result<Option<T>, Error> {
    match reply {
        Err(Error::DockerResponseServerError { status_code, .. })
            if statuses.contains(&status_code) =>
        {
            Ok(None)
        }
        reply => reply.map(Some),
    }
}

/// `doing` completes "the Docker engine failed to". The engine's own words hold ids and ports that
/// differ between attempts, so they go in the detail.
pub fn classify(host: &str, doing: &str, error: Error) -> Fault {
    let failed = format!("the Docker engine failed to {doing}; the Event has its answer");
    match error {
        Error::DockerResponseServerError {
            status_code: 400 | 401 | 403,
            message,
        } => Fault::rejected(
            "EngineRefused",
            format!("the Docker engine refused to {doing}; the Event has its answer"),
        )
        .with_detail(message),
        Error::DockerResponseServerError { message, .. }
        | Error::DockerStreamError { error: message } => {
            Fault::transient("EngineError", failed).with_detail(message)
        }
        Error::JsonDataError { .. } | Error::JsonSerdeError { .. } => {
            Fault::transient("EngineError", failed).with_detail(error)
        }
        Error::UnsupportedURISchemeError { .. } => Fault::rejected(
            "EngineUnreachable",
            "DOCKER_HOST must start with unix:// or tcp://",
        ),
        error => {
            let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| {
                error.source()
            });
            let message = format!(
                "cannot reach the Docker engine at {host}; check that it runs, and DOCKER_HOST"
            );
            Fault::transient("EngineUnreachable", message).with_detail(
                causes
                    .map(ToString::to_string)
                    .collect::<Vec<_>>()
                    .join(": "),
            )
        }
    }
}
