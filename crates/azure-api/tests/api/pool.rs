//! Admission of AzureMachinePool.
