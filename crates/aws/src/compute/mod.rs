//! Instances, and what they boot from.
