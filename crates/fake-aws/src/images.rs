//! The public AMIs that every account sees.

use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::json::{Json, hash};

/// Cluster API's Ubuntu 24.04 image for Kubernetes v1.34.3.
pub const X86: &str = "ami-0a000000000000000";
pub const ARM: &str = "ami-0a000000000000001";
/// Canonical's Ubuntu 24.04.
pub const BASTION: &str = "ami-0b000000000000000";

const CLUSTER_API: &str = "819546954734";
const CANONICAL: &str = "099720109477";
const EKS: &str = "602401143452";
const SYSTEMS: [&str; 4] = ["ubuntu-24.04", "ubuntu-22.04", "flatcar-stable", "amazon-2"];
const VERSIONS: [&str; 3] = ["v1.34.3", "v1.33.0", "v1.32.0"];

pub(crate) fn image(id: &str, name: &str, owner: &str, architecture: &str) -> Value {
    let root = json!({"VolumeSize": 8, "VolumeType": "gp2", "DeleteOnTermination": true, "SnapshotId": "snap-00000000000000001"});
    json!({
        "ImageId": id, "Name": name, "OwnerId": owner, "Architecture": architecture,
        "State": "available", "ImageType": "machine", "VirtualizationType": "hvm", "Public": true,
        "CreationDate": "2026-01-01T00:00:00.000Z", "PlatformDetails": "Linux/UNIX",
        "RootDeviceName": "/dev/sda1", "RootDeviceType": "ebs",
        "BlockDeviceMappings": [{"DeviceName": "/dev/sda1", "Ebs": root}],
    })
}

pub(crate) static PUBLIC: LazyLock<Vec<Value>> = LazyLock::new(|| {
    let mut images = Vec::new();
    for system in SYSTEMS {
        for version in VERSIONS {
            for architecture in ["x86_64", "arm64"] {
                let id = format!("ami-0a{:015x}", images.len());
                let name = format!(
                    "capa-ami-{system}-{version}-{}",
                    1_767_225_600 + images.len()
                );
                images.push(image(&id, &name, CLUSTER_API, architecture));
            }
        }
    }
    let name = "ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-amd64-server-20260101";
    let description = json!({"Description": "Canonical, Ubuntu, 24.04, amd64 noble image"});
    images.push(image(BASTION, name, CANONICAL, "x86_64").with(&description));
    images
});

/// The image that a parameter under `/aws/service/eks/optimized-ami/` names. Each has its own.
pub(crate) fn of_parameter(name: &str) -> Value {
    let architecture = if name.contains("arm64") {
        "arm64"
    } else {
        "x86_64"
    };
    let mut image = image(
        &format!("ami-e{:016x}", hash(name)),
        name,
        EKS,
        architecture,
    );
    image["RootDeviceName"] = "/dev/xvda".into();
    image["BlockDeviceMappings"][0] = image["BlockDeviceMappings"][0]
        .with(&json!({"DeviceName": "/dev/xvda", "Ebs": {"VolumeSize": 20}}));
    image
}
