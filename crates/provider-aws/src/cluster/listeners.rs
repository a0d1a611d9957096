//! A network load balancer's listeners, each with a target group of its own.

use capstan_aws::Tags;
use capstan_aws::balancers::{Attributes, Balancer, HealthCheck, TargetGroup};
use capstan_aws_api::cluster::{ListenerSpec, LoadBalancerSpec, NetworkSpec};
use capstan_reconcile::Fault;

use super::balancer::Balancers;
use crate::names;
use crate::vpc::API_SERVER_PORT;

const GROUP: &str = "target group";
/// The Go provider knows a group by one of these, and by its port.
const API_PREFIX: &str = "apiserver-target-";
const ADDITIONAL_PREFIX: &str = "additional-listener-";
const LONGEST_NAME: usize = 32;
/// Says what the attribute was set to, since `clusterawsadm` grants no way to read it.
const CLIENT_IP_TAG: &str = "capstan.dev/preserve-client-ip";
/// On a load balancer, names a group that is being removed and may no longer be listed under it.
const RETIRING_TAG: &str = "capstan.dev/retiring";

struct Wanted {
    prefix: &'static str,
    /// The port that clients use.
    port: i32,
    group: TargetGroup,
}

fn number(value: Option<i64>, usual: i32) -> i32 {
    value.map_or(usual, |value| i32::try_from(value).unwrap_or(i32::MAX))
}

/// `timing` is the interval, the timeout and the two thresholds. `path` is for HTTP and HTTPS.
fn check(
    protocol: Option<&str>,
    port: String,
    path: &str,
    timing: [Option<i64>; 4],
) -> HealthCheck {
    let (protocol, [interval, timeout, healthy, unhealthy]) = (protocol.unwrap_or("TCP"), timing);
    HealthCheck {
        protocol: protocol.into(),
        port,
        path: protocol.starts_with("HTTP").then(|| path.into()),
        interval: number(interval, 10),
        timeout: number(timeout, 5),
        healthy: number(healthy, 5),
        unhealthy: number(unhealthy, 3),
    }
}

pub fn api_check(spec: &LoadBalancerSpec) -> HealthCheck {
    let it = spec.health_check.clone().unwrap_or_default();
    let timing = [
        it.interval_seconds,
        it.timeout_seconds,
        it.threshold_count,
        it.unhealthy_threshold_count,
    ];
    check(
        spec.health_check_protocol.as_deref(),
        API_SERVER_PORT.to_string(),
        "/readyz",
        timing,
    )
}

fn listener_check(spec: &ListenerSpec) -> HealthCheck {
    let it = spec.health_check.clone().unwrap_or_default();
    let timing = [
        it.interval_seconds,
        it.timeout_seconds,
        it.threshold_count,
        it.unhealthy_threshold_count,
    ];
    let port = it.port.unwrap_or(spec.port.to_string());
    check(
        it.protocol.as_deref(),
        port,
        it.path.as_deref().unwrap_or("/"),
        timing,
    )
}

/// IPv6, unless a control plane machine could end up without it.
fn usual_family(network: &NetworkSpec) -> &'static str {
    let has_ipv6 = network.vpc.ipv6.is_some() && network.private_subnets().all(|it| it.is_ipv6);
    if has_ipv6 { "ipv6" } else { "ipv4" }
}

fn wanted(
    spec: &LoadBalancerSpec,
    network: &NetworkSpec,
    balancer: &str,
    api_port: i32,
) -> Vec<Wanted> {
    let one = |prefix: &'static str, port, target: i32, family: &Option<String>, check| {
        let vpc = network.vpc.id.clone();
        let hash = names::hash(
            &format!("{vpc} {balancer} {target}"),
            LONGEST_NAME - prefix.len(),
        );
        let group = TargetGroup {
            arn: String::new(),
            name: format!("{prefix}{hash}"),
            vpc,
            port: target,
            family: family.as_deref().unwrap_or(usual_family(network)).into(),
            check,
        };
        Wanted {
            prefix,
            port,
            group,
        }
    };
    let additional = spec.additional_listeners.iter().map(|it| {
        let port = number(Some(it.port), 0);
        one(
            ADDITIONAL_PREFIX,
            port,
            port,
            &it.target_group_ip_type,
            listener_check(it),
        )
    });
    let mut all: Vec<_> = additional.collect();
    // The Go provider always listens on 6443, so its users add the Cluster's port themselves.
    let is_taken = all.iter().any(|it| it.port == api_port);
    let port = if is_taken { API_SERVER_PORT } else { api_port };
    all.insert(
        0,
        one(
            API_PREFIX,
            port,
            API_SERVER_PORT,
            &spec.target_group_ip_type,
            api_check(spec),
        ),
    );
    all
}

fn attributes(spec: &LoadBalancerSpec) -> Attributes {
    let pairs = [
        (
            "preserve_client_ip.enabled",
            if spec.preserve_client_ip {
                "true"
            } else {
                "false"
            },
        ),
        // An API server that is shutting down gets time to finish its requests.
        (
            "target_health_state.unhealthy.connection_termination.enabled",
            "false",
        ),
        (
            "target_health_state.unhealthy.draining_interval_seconds",
            "300",
        ),
    ];
    pairs.map(|(key, value)| (key.into(), value.into())).into()
}

impl Balancers<'_> {
    pub(super) async fn listeners(
        &mut self,
        spec: &LoadBalancerSpec,
        balancer: &Balancer,
        tags: &Tags,
    ) -> Result<(), Fault> {
        let (site, aws) = (self.site, self.site.aws);
        let mut groups = aws.target_groups(Some(&balancer.arn)).await?;
        let listeners = aws.listeners(balancer).await?;
        let found_tags = aws
            .balancer_tags(groups.iter().map(|it| it.arn.clone()).collect())
            .await?;
        // The Go provider never returns to a group that it has made, so neither do we.
        let own_tags = |group: &TargetGroup| {
            found_tags
                .get(&group.arn)
                .filter(|tags| site.is_marked(tags))
        };
        let mut group_tags = tags.clone();
        group_tags.insert(CLIENT_IP_TAG.into(), spec.preserve_client_ip.to_string());
        let mut ports: Vec<_> = listeners.iter().map(|it| it.port).collect();
        for wanted in wanted(spec, &self.spec.network, &balancer.name, self.api_port) {
            let is_it = |it: &TargetGroup| {
                it.name.starts_with(wanted.prefix) && it.port == wanted.group.port
            };
            let found = groups
                .iter()
                .position(is_it)
                .map(|index| groups.swap_remove(index));
            if let Some(group) = found {
                let is_asked =
                    wanted.group.check == group.check && wanted.group.family == group.family;
                if !is_asked {
                    self.unapplied.push(format!(
                        "target group {} keeps the health check and IP type that it was made with",
                        group.name
                    ));
                }
                if let Some(found) = own_tags(&group) {
                    if found.get(CLIENT_IP_TAG) != group_tags.get(CLIENT_IP_TAG) {
                        aws.set_target_group_attributes(&group, &attributes(spec))
                            .await?;
                    }
                    site.retag_balancer(&group.arn, found, &group_tags).await?;
                }
            } else if ports.contains(&wanted.port) {
                self.unapplied.push(format!(
                    "port {} of load balancer {} has another listener",
                    wanted.port, balancer.name
                ));
            } else {
                let group = self.target_group(&wanted.group, &group_tags).await?;
                aws.set_target_group_attributes(&group, &attributes(spec))
                    .await?;
                aws.create_listener(balancer, wanted.port, &group, &site.new_tags(tags))
                    .await?;
                ports.push(wanted.port);
            }
        }
        for group in &groups {
            if own_tags(group).is_some() && group.name.starts_with(ADDITIONAL_PREFIX) {
                let mut note = Tags::from([(RETIRING_TAG.into(), group.name.clone())]);
                aws.tag_balancer(&balancer.arn, &note).await?;
                for listener in &listeners {
                    if listener.group == group.arn {
                        aws.delete_listener(listener).await?;
                    }
                }
                self.finish_retiring(balancer, &mut note).await?;
            }
        }
        Ok(())
    }

    /// Deletes the group that the load balancer's `tags` name, unless it still has its listener.
    pub(super) async fn finish_retiring(
        &self,
        balancer: &Balancer,
        tags: &mut Tags,
    ) -> Result<(), Fault> {
        let (site, aws) = (self.site, self.site.aws);
        let Some(name) = tags.remove(RETIRING_TAG) else {
            return Ok(());
        };
        if let Some(group) = aws.target_group(&name).await? {
            if aws
                .listeners(balancer)
                .await?
                .iter()
                .any(|it| it.group == group.arn)
            {
                // The list may be behind, so the note stays.
                return Ok(());
            }
            let found = aws.balancer_tags(vec![group.arn.clone()]).await?;
            if found.values().any(|tags| site.is_marked(tags)) {
                aws.delete_target_group(&group).await?;
            }
        }
        aws.untag_balancer(&balancer.arn, &[RETIRING_TAG.into()])
            .await
    }

    /// Until it has its listener, a group is found only by its name.
    async fn target_group(&self, wanted: &TargetGroup, tags: &Tags) -> Result<TargetGroup, Fault> {
        let (site, aws) = (self.site, self.site.aws);
        // A second create of the same group is harmless, so this list need not be believed.
        let Some(group) = aws.target_group(&wanted.name).await? else {
            return site
                .create(GROUP, aws.create_target_group(wanted, &site.new_tags(tags)))
                .await;
        };
        let found = aws.balancer_tags(vec![group.arn.clone()]).await?;
        let found = found.into_values().next().unwrap_or_default();
        site.owns(&format!("target group {}", group.name), &found, &group.vpc)
            .require()?;
        Ok(group)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn ports(spec: Value, api_port: i32) -> Vec<(i32, i32)> {
        let all = wanted(
            &serde_json::from_value(spec).unwrap(),
            &NetworkSpec::default(),
            "web",
            api_port,
        );
        assert!(all.iter().all(|it| it.group.name.len() == LONGEST_NAME));
        all.iter().map(|it| (it.port, it.group.port)).collect()
    }

    #[test]
    fn the_clusters_port_has_a_listener() {
        assert_eq!(ports(json!({}), 443), [(443, 6443)]);
        let own = json!({"additionalListeners": [{"port": 443}]});
        assert_eq!(ports(own, 443), [(6443, 6443), (443, 443)]);
    }
}
