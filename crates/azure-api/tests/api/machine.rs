//! Admission of AzureMachine.
