//! The objects of a cluster with one control plane node and one worker.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use capstan_testbed::images::{
    COREDNS_TAG, ETCD_TAG, Image, KUBERNETES_VERSION, POD_IMAGE, REPOSITORY, STOCK_HAPROXY,
};
use capstan_testbed::plane::text;

const TEMPLATE: &str = include_str!("../../../../hack/demo/docker.yaml");
pub const POD_NETWORK: &str = include_str!("../../../../hack/demo/pod-network");

/// Where a cluster's images come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Images {
    /// kind's, from a registry.
    Stock,
    /// Built by the test bed.
    Local,
}

impl Images {
    pub fn node(self) -> String {
        match self {
            Self::Stock => format!("kindest/node:{KUBERNETES_VERSION}"),
            Self::Local => Image::Node.name().into(),
        }
    }

    pub(super) fn balancer(self) -> String {
        match self {
            Self::Stock => format!("{}:{}", STOCK_HAPROXY.0, STOCK_HAPROXY.1),
            Self::Local => Image::Haproxy.name().into(),
        }
    }

    /// A BusyBox that pods can run.
    pub fn pod(self) -> &'static str {
        match self {
            Self::Stock => "busybox:1.37",
            Self::Local => POD_IMAGE,
        }
    }
}

/// The Cluster `name`, the KubeadmControlPlane `name-control-plane`, the MachineDeployment
/// `name-workers` and what they refer to.
pub fn docker_cluster(namespace: &str, name: &str, images: Images) -> Result<Vec<Value>> {
    let manifests = TEMPLATE
        .replace("${NAME}", name)
        .replace("${VERSION}", KUBERNETES_VERSION)
        .replace("${NODE_IMAGE}", &images.node())
        .replace("${POD_NETWORK}", &BASE64_STANDARD.encode(POD_NETWORK));
    let mut objects = capstan_testbed::yaml::documents(&manifests)?;
    for object in &mut objects {
        object["metadata"]["namespace"] = namespace.into();
        if images == Images::Local {
            name_local_images(object);
        }
    }
    Ok(objects)
}

/// Points an object at the images that need no registry.
pub fn name_local_images(object: &mut Value) {
    match text(object, "/kind") {
        "DockerCluster" => {
            object["spec"]["loadBalancer"] =
                json!({"imageRepository": REPOSITORY, "imageTag": "local"});
        }
        "KubeadmControlPlane" => {
            let kubeadm = &mut object["spec"]["kubeadmConfigSpec"]["clusterConfiguration"];
            kubeadm["imageRepository"] = REPOSITORY.into();
            kubeadm["etcd"] = json!({"local": {"imageTag": ETCD_TAG}});
            kubeadm["dns"] = json!({"imageTag": COREDNS_TAG});
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_route_names_only_its_own_images() -> Result<()> {
        let stock = json!(docker_cluster("team", "one", Images::Stock)?).to_string();
        let local = json!(docker_cluster("team", "one", Images::Local)?).to_string();
        assert!(stock.contains("kindest/node:v1.34.") && !stock.contains(REPOSITORY));
        assert!(local.contains(Image::Node.name()) && !local.contains("kindest"));
        assert!(!stock.contains("${") && !local.contains("${"));
        Ok(())
    }
}
