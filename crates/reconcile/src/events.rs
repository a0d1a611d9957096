use std::time::Duration;

use capstan_cache::ObjectMeta;
use capstan_door::{Guard, Why};
use k8s_openapi::api::core::v1::ObjectReference;
use kube_runtime::events::{Event, EventType, Recorder};

use crate::context::Context;

const DEADLINE: Duration = Duration::from_secs(5);
/// The API server's limit.
const LONGEST_NOTE: usize = 1024;

pub(crate) async fn publish(context: &Context, object: &ObjectMeta, type_: EventType, why: &Why) {
    if context.is_rehearsal() || !context.leads() {
        return;
    }
    let (shared, controller) = (&context.shared, context.controller());
    let kind = &controller.declaration.kind;
    let version = shared.sources[controller.source].state().ok();
    let regarding = ObjectReference {
        api_version: version.map(|version| kind.api_version(&version)),
        kind: Some(kind.kind().into()),
        namespace: object.namespace.clone(),
        name: object.name.clone(),
        uid: object.uid.clone(),
        ..ObjectReference::default()
    };
    let event = Event {
        type_,
        reason: why.reason.to_string(),
        note: Some(shorten(&why.to_string())),
        action: "Reconcile".into(),
        secondary: None,
    };
    // A shared recorder would fold this into an earlier Event of the same reason, and lose the note.
    let reporter = format!("{}-manager", shared.options.manager);
    let recorder = Recorder::new(shared.client.clone(), reporter.into());
    match tokio::time::timeout(DEADLINE, recorder.publish(&event, &regarding)).await {
        Ok(Ok(())) => {}
        // A namespace that is being deleted refuses them as a matter of course.
        Ok(Err(error)) => tracing::debug!("Cannot record an Event: {error}"),
        Err(elapsed) => tracing::debug!("Cannot record an Event: {elapsed}"),
    }
}

/// Keeps both ends: the cause comes first, and the telling part of a command's output last.
fn shorten(note: &str) -> String {
    const GAP: &str = " [...] ";
    const HEAD: usize = 400;
    if note.len() <= LONGEST_NOTE {
        return note.into();
    }
    let tail = note.ceil_char_boundary(note.len() - (LONGEST_NOTE - HEAD - GAP.len()));
    format!(
        "{}{GAP}{}",
        &note[..note.floor_char_boundary(HEAD)],
        &note[tail..]
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_note_keeps_its_start_and_its_end() {
        let short = shorten(&format!("cause{}error", "é".repeat(2000)));
        assert!(short.len() <= LONGEST_NOTE);
        assert!(short.starts_with("cause") && short.ends_with("error"));
    }
}
