//! Admission of Bootstrap configurations of EKS nodes.
