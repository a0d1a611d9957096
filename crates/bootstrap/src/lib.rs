//! Cloud-config and Ignition data as a list of steps.
