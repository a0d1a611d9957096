//! Admission of AWSMachine.
