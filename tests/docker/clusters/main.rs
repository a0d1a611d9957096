//! Real clusters, built by Cluster API's own controllers and `capd-manager`.

mod demo;
mod lifecycle;

/// Two real clusters at once would starve each other on a small machine.
static ONE_AT_A_TIME: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());
