//! Admission of AWSCluster, and the network that EKS shares with it.
