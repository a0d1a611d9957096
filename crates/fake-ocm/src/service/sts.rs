//! OIDC configurations, and the IAM roles and policies that a hosted cluster needs.

use serde_json::{Value, json};

use super::Service;
use crate::message::{Outcome, Reply, items, new_id, now, require, text};

struct Operator {
    request: &'static str,
    namespace: &'static str,
    name: &'static str,
    service_accounts: &'static [&'static str],
    policy: &'static str,
}

const CONTROL_PLANE: &str = "kube-system";
const OPERATORS: [Operator; 8] = [
    Operator {
        request: "image_registry_installer_cloud_credentials",
        namespace: "openshift-image-registry",
        name: "installer-cloud-credentials",
        service_accounts: &["cluster-image-registry-operator", "registry"],
        policy: "ROSAImageRegistryOperatorPolicy",
    },
    Operator {
        request: "ingress_operator_cloud_credentials",
        namespace: "openshift-ingress-operator",
        name: "cloud-credentials",
        service_accounts: &["ingress-operator"],
        policy: "ROSAIngressOperatorPolicy",
    },
    Operator {
        request: "cluster_csi_drivers_ebs_cloud_credentials",
        namespace: "openshift-cluster-csi-drivers",
        name: "ebs-cloud-credentials",
        service_accounts: &[
            "aws-ebs-csi-driver-operator",
            "aws-ebs-csi-driver-controller-sa",
        ],
        policy: "ROSAAmazonEBSCSIDriverOperatorPolicy",
    },
    Operator {
        request: "cloud_network_config_controller_cloud_credentials",
        namespace: "openshift-cloud-network-config-controller",
        name: "cloud-credentials",
        service_accounts: &["cloud-network-config-controller"],
        policy: "ROSACloudNetworkConfigOperatorPolicy",
    },
    Operator {
        request: "kube_controller_manager_credentials",
        namespace: CONTROL_PLANE,
        name: "kube-controller-manager",
        service_accounts: &["kube-controller-manager"],
        policy: "ROSAKubeControllerPolicy",
    },
    Operator {
        request: "capa_controller_manager_credentials",
        namespace: CONTROL_PLANE,
        name: "capa-controller-manager",
        service_accounts: &["capa-controller-manager"],
        policy: "ROSANodePoolManagementPolicy",
    },
    Operator {
        request: "control_plane_operator_credentials",
        namespace: CONTROL_PLANE,
        name: "control-plane-operator",
        service_accounts: &["control-plane-operator"],
        policy: "ROSAControlPlaneOperatorPolicy",
    },
    Operator {
        request: "kms_provider_credentials",
        namespace: CONTROL_PLANE,
        name: "kms-provider",
        service_accounts: &["kms-provider"],
        policy: "ROSAKMSProviderPolicy",
    },
];

pub fn credential_requests(hosted: bool) -> Vec<Value> {
    let needed = |operator: &&Operator| hosted || operator.namespace != CONTROL_PLANE;
    let describe = |operator: &Operator| {
        json!({
            "name": operator.request,
            "operator": {
                "name": operator.name,
                "namespace": operator.namespace,
                "service_accounts": operator.service_accounts,
            },
        })
    };
    OPERATORS.iter().filter(needed).map(describe).collect()
}

pub fn policies() -> Vec<Value> {
    let managed = |kind: &str, id: String, name: &str| {
        let arn = format!("arn:aws:iam::aws:policy/service-role/{name}");
        json!({"id": id, "type": kind, "arn": arn})
    };
    let document = |kind: &str, id: &str, statement: Value| {
        let details = json!({"Version": "2012-10-17", "Statement": [statement]});
        json!({"id": id, "type": kind, "details": details.to_string()})
    };
    let red_hat =
        |role| json!({"AWS": [format!("arn:%{{partition}}:iam::%{{aws_account_id}}:role/{role}")]});
    let installer = red_hat("RH-Managed-OpenShift-Installer");
    let support = red_hat("RH-Technical-Support-Access");
    let machines = json!({"Service": ["ec2.amazonaws.com"]});
    let mut policies = Vec::new();
    for (role, policy, trusted) in [
        ("installer", "ROSAInstallerPolicy", installer),
        ("support", "ROSASRESupportPolicy", support),
        ("instance_worker", "ROSAWorkerInstancePolicy", machines),
    ] {
        let id = format!("sts_hcp_{role}_permission_policy");
        policies.push(managed("AccountRole", id, policy));
        let trust = json!({"Effect": "Allow", "Action": ["sts:AssumeRole"], "Principal": trusted});
        let id = format!("sts_{role}_trust_policy");
        policies.push(document("AccountRole", &id, trust));
    }
    for operator in &OPERATORS {
        let id = format!("openshift_hcp_{}_policy", operator.request);
        policies.push(managed("OperatorRole", id, operator.policy));
    }
    let trust = json!({
        "Effect": "Allow",
        "Action": "sts:AssumeRoleWithWebIdentity",
        "Principal": {"Federated": "%{oidc_provider_arn}"},
        "Condition": {"StringEquals": {"%{issuer_url}:sub": ["%{service_accounts}"]}},
    });
    policies.push(document("OperatorRole", "operator_iam_role_policy", trust));
    policies
}

pub fn check_operator_roles(roles: &Value) -> Outcome<()> {
    OPERATORS.iter().try_for_each(|operator| {
        let (namespace, name) = (operator.namespace, operator.name);
        let given = |role: &Value| {
            role["namespace"] == namespace
                && role["name"] == name
                && text(&role["role_arn"]).starts_with("arn:")
        };
        require(
            items(roles).iter().any(given),
            format!("The role of operator '{namespace}/{name}' is missing"),
        )
    })
}

pub fn issuer_url(config: &str) -> String {
    format!("https://oidc.rosa.invalid/{config}")
}

impl Service<'_> {
    pub(super) fn create_oidc_config(&mut self, body: &Value) -> Outcome {
        require(
            body["managed"] == true,
            "The fake serves only managed OIDC configurations",
        )?;
        let path = self.add_oidc_config();
        self.show(201, &path)
    }

    /// Returns its path.
    pub fn add_oidc_config(&mut self) -> String {
        let id = new_id();
        let config = json!({
            "issuer_url": issuer_url(&id),
            "managed": true,
            "reusable": true,
            "organization_id": self.org.id,
            "creation_timestamp": now(),
        });
        self.org.add("oidc_configs", &id, "", config)
    }

    pub(super) fn delete_oidc_config(&mut self, id: &str) -> Outcome {
        let path = format!("oidc_configs/{id}");
        self.org.get(&path)?;
        let uses = |cluster: &Value| cluster["aws"]["sts"]["oidc_config"]["id"] == id;
        require(
            !self.org.children("clusters").iter().any(uses),
            format!("There are clusters using OIDC config '{id}'"),
        )?;
        self.org.remove(&path);
        self.org.deleted_oidc_configs.insert(id.into());
        Ok(Reply::empty(204))
    }

    pub(super) fn thumbprint(&self, body: &Value) -> Outcome {
        let id = text(&body["oidc_config_id"]);
        self.org.get(&format!("oidc_configs/{id}"))?;
        let answer = json!({"oidc_config_id": id, "thumbprint": format!("{id:0<40}")});
        Ok(Reply::new(201, answer))
    }
}
