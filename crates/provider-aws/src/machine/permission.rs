//! What a deletion does without a permission that the creation needed too.

use capstan_reconcile::Fault;

pub fn is_missing(fault: &Fault) -> bool {
    matches!(fault, Fault::Rejected(why) if why.reason == "MissingPermission")
}

/// Takes it that nothing was made, since waiting for that permission would block for ever.
pub fn or_nothing<T: Default>(outcome: Result<T, Fault>) -> Result<T, Fault> {
    match outcome {
        Err(fault) if is_missing(&fault) => {
            tracing::warn!("Deletion goes on, as if nothing was made: {}", fault.why());
            Ok(T::default())
        }
        outcome => outcome,
    }
}
