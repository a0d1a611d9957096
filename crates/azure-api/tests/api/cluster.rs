//! Admission of AzureCluster.
