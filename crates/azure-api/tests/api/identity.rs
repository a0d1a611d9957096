//! Admission of AzureClusterIdentity.
