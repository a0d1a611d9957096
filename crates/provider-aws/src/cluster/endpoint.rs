//! Where the cluster is reached, and where its control plane may run.

use std::collections::BTreeMap;

use capstan_aws_api::cluster::AwsCluster;
use capstan_aws_api::{ApiEndpoint, FailureDomain};
use capstan_reconcile::{Condition, Pass, Truth};

use super::balancer::Balancers;
use crate::vpc::{self, Site, Stop};

const BALANCER_READY: &str = "LoadBalancerReady";

/// Makes the load balancers. The endpoint and the failure domains follow from the primary one.
pub async fn converge(
    pass: &Pass,
    site: &Site<'_>,
    object: &mut AwsCluster,
    api_port: i32,
) -> Result<(), Stop> {
    let mut balancers = Balancers {
        site,
        namespace: object.metadata.namespace.as_deref().unwrap_or_default(),
        spec: &object.spec,
        api_port,
        unapplied: Vec::new(),
    };
    let outcome = balancers.converge(&mut object.status.network_status).await;
    let unapplied = balancers.unapplied.join("; ");
    vpc::report(pass, (BALANCER_READY, "LoadBalancerFailed"), outcome)?;
    if !unapplied.is_empty() {
        pass.condition(
            Condition::new(BALANCER_READY, Truth::True, "SettingsNotApplied").message(unapplied),
        );
    }
    let primary = &object.status.network_status.api_server_elb;
    if object.spec.control_plane_endpoint.host.is_empty() {
        let host = primary.dns_name.clone();
        object.spec.control_plane_endpoint = ApiEndpoint {
            host,
            port: api_port,
        };
    }
    let mut domains = BTreeMap::new();
    for subnet in &object.spec.network.subnets {
        if !subnet.is_public && !subnet.is_edge() {
            let domain = FailureDomain {
                control_plane: primary
                    .availability_zones
                    .contains(&subnet.availability_zone),
                ..FailureDomain::default()
            };
            domains.insert(subnet.availability_zone.clone(), domain);
        }
    }
    object.status.failure_domains = domains;
    Ok(())
}
