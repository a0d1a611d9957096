//! Auto Scaling groups and launch templates.
