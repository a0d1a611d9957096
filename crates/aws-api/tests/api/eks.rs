//! Admission of EKS control planes.
