//! The Go provider's tags and names, by which either provider finds the other's resources.

use aws_lc_rs::digest;
use capstan_aws::Tags;
pub use capstan_aws_api::cluster::name_hash as hash;

pub const NAME: &str = "Name";
pub const ROLE: &str = "sigs.k8s.io/cluster-api-provider-aws/role";
pub const OWNED: &str = "owned";
/// AWS puts this on the instances of an Auto Scaling group.
pub const GROUP_TAG: &str = "aws:autoscaling:groupName";
/// On a pool's instances: `namespace/name` of the bootstrap Secret.
pub const SECRET_TAG: &str = "sigs.k8s.io/cluster-api-provider-aws/bootstrap-data-secret";

const LONGEST_BALANCER_NAME: usize = 32;

/// The key that says whose a resource is. `cluster` is the Cluster's name.
pub fn cluster_key(cluster: &str) -> String {
    format!("sigs.k8s.io/cluster-api-provider-aws/cluster/{cluster}")
}

/// The key that the workload cluster's cloud controller looks for.
pub fn cloud_provider_key(cluster: &str) -> String {
    format!("kubernetes.io/cluster/{cluster}")
}

/// Whether the tags give the resource to a cluster of this name, in whichever namespace.
pub fn is_owned(tags: &Tags, cluster: &str) -> bool {
    has(tags, &cluster_key(cluster), OWNED)
}

pub fn has(tags: &Tags, key: &str, value: &str) -> bool {
    tags.get(key).is_some_and(|found| found == value)
}

/// The tags of something made for a cluster, without our mark. An empty name or role is left out,
/// and `additional` may replace the name.
pub fn owned(cluster: &str, name: &str, role: &str, additional: &Tags) -> Tags {
    let tag = |key: &str, value: &str| (!value.is_empty()).then(|| (key.into(), value.into()));
    let mut tags: Tags = tag(NAME, name).into_iter().collect();
    tags.extend(additional.clone());
    tags.extend(tag(&cluster_key(cluster), OWNED));
    tags.extend(tag(ROLE, role));
    tags
}

/// EC2 refuses a name that looks like an id.
pub fn security_group(cluster: &str, role: &str) -> String {
    let escape = if cluster.starts_with("sg-") { "@" } else { "" };
    format!("{escape}{cluster}-{role}")
}

/// `owner` is the cluster's name for a classic load balancer, and `namespace-name` for the others.
pub fn load_balancer(owner: &str) -> String {
    let plain = format!("{}-apiserver", owner.replace('.', "-"));
    match plain.len() <= LONGEST_BALANCER_NAME {
        true => plain,
        false => format!("{}-k8s", hash(owner, 28)),
    }
}

pub fn sha256(data: &[u8]) -> String {
    hex::encode(digest::digest(&digest::SHA256, data))
}

/// What makes EKS take two requests with this text for one.
pub fn client_token(text: &str) -> String {
    let mut token = sha256(text.as_bytes());
    token.truncate(36);
    token
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_the_go_providers() {
        assert_eq!(load_balancer("web.a"), "web-a-apiserver");
        assert_eq!(
            load_balancer("anotherverylongtoolongname"),
            "t8gnrbbifaaf5d0k4xmwui3xwvip-k8s"
        );
        assert_eq!(security_group("sg-1", "node"), "@sg-1-node");
    }

    #[test]
    fn additional_tags_replace_the_name_but_not_the_owner() {
        let additional = [(NAME.into(), "x".into()), (cluster_key("web"), "no".into())];
        let tags = owned("web", "web-vpc", "", &additional.into());
        assert!(is_owned(&tags, "web") && has(&tags, NAME, "x") && tags.len() == 2);
    }
}
