//! The hooks of the AzureManaged kinds, which this provider does not reconcile.
//!
//! Upstream's webhook configurations fail closed, and can outlive its manager. Unanswered, they
//! would keep such objects from being released and deleted.

use capstan_api::admission::{Hooks, Operation, Verdict};

/// What to do about objects of those kinds.
pub const DEPRECATED_CURE: &str =
    "keep the Go provider for these, or move the cluster to the AzureASOManaged kinds";

pub(crate) fn answer(mut hooks: Hooks) -> Hooks {
    for kind in ["cluster", "controlplane", "machinepool"] {
        for form in ["", "template"] {
            let path = format!("infrastructure-cluster-x-k8s-io-v1beta1-azuremanaged{kind}{form}");
            hooks = hooks
                .mutate(format!("/mutate-{path}"), |_, _| Verdict::default())
                .validate(format!("/validate-{path}"), |request| {
                    match request.operation {
                        Operation::Create => Verdict::refuse(
                            "kind",
                            format!("the AzureManaged kinds are not supported; {DEPRECATED_CURE}"),
                        ),
                        _ => Verdict::default(),
                    }
                });
        }
    }
    hooks
}
