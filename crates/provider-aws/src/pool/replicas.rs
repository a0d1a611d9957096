//! Who decides a pool's size, and keeping the MachinePool in step when it does not.

use capstan_contract::MachinePool;
use capstan_reconcile::{Fault, Writer};
use serde::Serialize;
use serde_json::json;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(super) struct Replicas {
    pub count: i32,
    /// Then `count` is only where a new pool starts.
    pub is_autoscaled: bool,
}

impl Replicas {
    pub fn of(owner: &MachinePool) -> Self {
        Self {
            count: owner.replicas.unwrap_or(1),
            is_autoscaled: owner.replicas_managed_by().is_some(),
        }
    }

    /// The size that the pool is to have. `current` is the one that AWS aims at now.
    pub fn within(self, min: i32, max: i32, current: Option<i32>) -> Result<i32, Fault> {
        if self.is_autoscaled {
            return Ok(current.unwrap_or(self.count).min(max).max(min));
        }
        if (min..=max).contains(&self.count) {
            return Ok(self.count);
        }
        let message = format!(
            "the MachinePool asks for {} replicas, but minSize is {min} and maxSize {max}; \
             change one of them",
            self.count
        );
        Err(Fault::rejected("ReplicasOutOfRange", message))
    }

    /// Copies an autoscaler's decision to the MachinePool.
    pub async fn follow(
        self,
        writer: &Writer,
        owner: &MachinePool,
        size: i32,
    ) -> Result<(), Fault> {
        if !self.is_autoscaled || owner.replicas == Some(size) {
            return Ok(());
        }
        let patch = json!({"spec": {"replicas": size}});
        writer.patch::<MachinePool>(&owner.metadata, patch).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_autoscaled_size_is_brought_within_bounds() {
        let size = |count, is_autoscaled, current| {
            let replicas = Replicas {
                count,
                is_autoscaled,
            };
            replicas.within(2, 5, current).ok()
        };
        assert_eq!(size(3, false, Some(4)), Some(3));
        assert_eq!(size(6, false, Some(4)), None);
        assert_eq!(size(3, true, Some(4)), Some(4));
        assert_eq!(size(3, true, Some(9)), Some(5));
        assert_eq!(size(0, true, None), Some(2));
    }
}
