//! Admission of Machine pools and Fargate profiles.
