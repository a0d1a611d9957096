//! EKS node groups and Fargate profiles.
