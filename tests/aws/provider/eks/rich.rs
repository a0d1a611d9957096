//! A control plane that sets nearly every field outside its network.

use anyhow::Result;
use capstan_tests_aws::{Bed, manifests, merged};
use serde_json::{Value, json};

use super::{EDIT_POLICY, iam};

const EXTRA_POLICY: &str = "arn:aws:iam::aws:policy/AmazonEKS_CNI_Policy";

pub async fn rich_spec(bed: &Bed) -> Result<Value> {
    let login = json!({
        "roleARN": iam(bed, &format!("role/{}", manifests::NODE_PROFILE)),
        "sessionName": "by-identity",
        "sourceIdentityRef": {"kind": "AWSClusterControllerIdentity", "name": "default"},
        "allowedNamespaces": {"list": [bed.namespace]},
    });
    let identity = manifests::object("AWSClusterRoleIdentity", &bed.namespace, login);
    bed.plane.apply(&identity).await?;
    bed.aws
        .call("ec2", "CreateKeyPair", json!({"KeyName": "operators"}))
        .await?;
    let key = json!({"name": "settings", "key": "level", "optional": true});
    let sources = [
        json!({"configMapKeyRef": key}),
        json!({"secretKeyRef": key}),
        json!({"fieldRef": {"apiVersion": "v1", "fieldPath": "spec.nodeName"}}),
        json!({"resourceFieldRef": {"containerName": "aws-node", "resource": "limits.cpu", "divisor": "1m"}}),
    ];
    let mut env = vec![json!({"name": "WARM_ENI_TARGET", "value": "3"})];
    env.extend(
        sources
            .iter()
            .zip(1..)
            .map(|(it, n)| json!({"name": format!("V{n}"), "valueFrom": it})),
    );
    let cluster = json!({
        "eksClusterName": "named_by_hand",
        "identityRef": {"kind": "AWSClusterRoleIdentity", "name": bed.namespace},
        "version": "1.32",
        "roleName": "own-role", "rolePath": "/eks/", "roleAdditionalPolicies": [EXTRA_POLICY],
        "rolePermissionsBoundary": "arn:aws:iam::aws:policy/AmazonEKSClusterPolicy",
        "logging": {"apiServer": true, "audit": true, "authenticator": true, "controllerManager": true, "scheduler": true},
        "encryptionConfig": {"provider": "arn:aws:kms:us-east-1:1:key/own", "resources": ["secrets"]},
        "additionalTags": {"cost-centre": "forty-two"},
        "endpointAccess": {"public": true, "private": true, "publicCIDRs": ["203.0.113.0/24"]},
        "accessConfig": {"authenticationMode": "api_and_config_map", "bootstrapClusterCreatorAdminPermissions": false},
        "upgradePolicy": "standard",
        "restrictPrivateSubnets": true,
        "secondaryCidrBlock": "100.64.0.0/16",
        "tokenMethod": "aws-cli",
        "sshKeyName": "operators",
        "bastion": {"enabled": true},
        "imageLookupFormat": "own-{{.BaseOS}}-*", "imageLookupOrg": "123456789012", "imageLookupBaseOS": "plan9",
    });
    let scope = json!({"type": "namespace", "namespaces": ["shop"]});
    let parts = json!({
        "associateOIDCProvider": true,
        "addons": [{
            "name": "kube-proxy", "version": "v1.32.0-eksbuild.2", "configuration": "mode: ipvs",
            "conflictResolution": "preserve", "serviceAccountRoleARN": iam(bed, "role/proxy"),
            "preserveOnDelete": true,
        }],
        "accessEntries": [
            {"principalARN": iam(bed, "role/a"), "username": "shopkeeper", "kubernetesGroups": ["staff"],
             "accessPolicies": [{"policyARN": EDIT_POLICY, "accessScope": scope}]},
            {"principalARN": iam(bed, "role/b"), "type": "fargate_linux"},
        ],
        "oidcIdentityProviderConfig": {
            "identityProviderConfigName": "sso", "clientId": "kubectl", "issuerUrl": "https://sso.example",
            "usernameClaim": "email", "usernamePrefix": "user:", "groupsClaim": "teams",
            "groupsPrefix": "team:", "requiredClaims": {"org": "shop"}, "tags": {"purpose": "login"},
        },
        "iamAuthenticatorConfig": {
            "mapRoles": [{"rolearn": iam(bed, "role/admins"), "username": "admin", "groups": ["all"]}],
            "mapUsers": [{"userarn": iam(bed, "user/auditor"), "username": "auditor", "groups": ["view"]}],
        },
        "vpcCni": {"env": env},
    });
    Ok(merged(cluster, parts))
}
