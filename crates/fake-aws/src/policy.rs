//! What `clusterawsadm` grants to the controller, with all of its options on.

use crate::json::Json;
use crate::{ApiError, Call};

const GRANTED: [(&str, &str); 12] = [
    (
        "autoscaling",
        "CancelInstanceRefresh CreateAutoScalingGroup CreateOrUpdateTags DeleteAutoScalingGroup \
         DeleteLifecycleHook DeleteTags DescribeAutoScalingGroups DescribeInstanceRefreshes \
         DescribeLifecycleHooks PutLifecycleHook StartInstanceRefresh UpdateAutoScalingGroup",
    ),
    (
        "ec2",
        "AllocateAddress AllocateIpamPoolCidr AssignPrivateIpAddresses AssociateRouteTable \
         AssociateVpcCidrBlock AttachInternetGateway AttachNetworkInterface \
         AuthorizeSecurityGroupIngress CreateCarrierGateway CreateEgressOnlyInternetGateway \
         CreateInternetGateway CreateLaunchTemplate CreateLaunchTemplateVersion CreateNatGateway \
         CreateNetworkInterface CreateRoute CreateRouteTable CreateSecurityGroup CreateSubnet \
         CreateTags CreateVpc CreateVpcEndpoint DeleteCarrierGateway \
         DeleteEgressOnlyInternetGateway DeleteInternetGateway DeleteLaunchTemplate \
         DeleteLaunchTemplateVersions DeleteNatGateway DeleteRouteTable DeleteSecurityGroup \
         DeleteSubnet DeleteTags DeleteVpc DeleteVpcEndpoints DescribeAccountAttributes \
         DescribeAddresses DescribeAvailabilityZones DescribeCarrierGateways DescribeDhcpOptions \
         DescribeEgressOnlyInternetGateways DescribeImages DescribeInstanceTypes DescribeInstances \
         DescribeInternetGateways DescribeIpamPools DescribeKeyPairs \
         DescribeLaunchTemplateVersions DescribeLaunchTemplates DescribeNatGateways \
         DescribeNetworkInterfaceAttribute DescribeNetworkInterfaces DescribeRouteTables \
         DescribeSecurityGroups DescribeSubnets DescribeTags DescribeVolumes DescribeVpcAttribute \
         DescribeVpcEndpoints DescribeVpcs DetachInternetGateway DetachNetworkInterface \
         DisassociateAddress DisassociateRouteTable DisassociateVpcCidrBlock \
         GetSecurityGroupsForVpc ModifyInstanceAttribute ModifyInstanceMetadataOptions \
         ModifyNetworkInterfaceAttribute ModifySubnetAttribute ModifyVpcAttribute \
         ModifyVpcEndpoint ReleaseAddress ReplaceRoute RevokeSecurityGroupEgress \
         RevokeSecurityGroupIngress RunInstances TerminateInstances UnassignPrivateIpAddresses",
    ),
    (
        "eks",
        "AssociateAccessPolicy AssociateEncryptionConfig AssociateIdentityProviderConfig \
         CreateAccessEntry CreateAddon CreateCluster CreateFargateProfile CreateNodegroup \
         DeleteAccessEntry DeleteAddon DeleteCluster DeleteFargateProfile DeleteNodegroup \
         DescribeAccessEntry DescribeAddon DescribeAddonVersions DescribeCluster \
         DescribeFargateProfile DescribeIdentityProviderConfig DescribeNodegroup \
         DisassociateAccessPolicy DisassociateIdentityProviderConfig ListAccessEntries ListAddons \
         ListAssociatedAccessPolicies ListClusters ListIdentityProviderConfigs TagResource \
         UntagResource UpdateAccessEntry UpdateAddon UpdateClusterConfig UpdateClusterVersion \
         UpdateNodegroupConfig UpdateNodegroupVersion",
    ),
    (
        "elasticloadbalancing",
        "AddTags ApplySecurityGroupsToLoadBalancer ConfigureHealthCheck CreateListener \
         CreateLoadBalancer CreateTargetGroup DeleteListener DeleteLoadBalancer DeleteTargetGroup \
         DeregisterInstancesFromLoadBalancer DeregisterTargets DescribeListeners \
         DescribeLoadBalancerAttributes DescribeLoadBalancers DescribeTags DescribeTargetGroups \
         DescribeTargetHealth ModifyLoadBalancerAttributes ModifyTargetGroupAttributes \
         RegisterInstancesWithLoadBalancer RegisterTargets RemoveTags SetSecurityGroups SetSubnets",
    ),
    (
        "events",
        "DeleteRule DescribeRule ListTargetsByRule PutRule PutTargets RemoveTargets",
    ),
    (
        "iam",
        "AddClientIDToOpenIDConnectProvider AttachRolePolicy CreateOpenIDConnectProvider \
         CreateRole CreateServiceLinkedRole DeleteOpenIDConnectProvider DeleteRole \
         DetachRolePolicy GetOpenIDConnectProvider GetPolicy GetRole ListAttachedRolePolicies \
         ListOpenIDConnectProviders TagOpenIDConnectProvider TagRole \
         UpdateOpenIDConnectProviderThumbprint",
    ),
    (
        "s3",
        "CreateBucket DeleteBucket DeleteObject GetObject ListBucket PutBucketPolicy \
         PutBucketTagging PutLifecycleConfiguration PutObject",
    ),
    ("secretsmanager", "CreateSecret DeleteSecret TagResource"),
    (
        "sqs",
        "CreateQueue DeleteMessage DeleteQueue GetQueueAttributes GetQueueUrl ReceiveMessage \
         SetQueueAttributes",
    ),
    (
        "ssm",
        "AddTagsToResource DeleteParameter GetParameter PutParameter",
    ),
    ("sts", "AssumeRole GetCallerIdentity"),
    ("tag", "GetResources"),
];

/// The Go provider sends these for optional fields, so whoever sets one has had to grant them.
const GRANTED_BY_HAND: [&str; 7] = [
    "autoscaling:ResumeProcesses",
    "autoscaling:SuspendProcesses",
    "ec2:AllocateHosts",
    "ec2:AssociateAddress",
    "ec2:DescribeHosts",
    "ec2:DescribePublicIpv4Pools",
    "ec2:ReleaseHosts",
];

impl Call {
    /// The prefix and the name of the permission that it needs.
    fn permission(&self) -> (&str, &str) {
        let action = self.action.as_str();
        match (self.service.as_str(), action) {
            ("elb" | "elbv2", _) => ("elasticloadbalancing", action),
            ("resourcegroupstaggingapi", _) => ("tag", action),
            ("s3", "HeadObject") => ("s3", "GetObject"),
            ("s3", "HeadBucket" | "ListObjectsV2") => ("s3", "ListBucket"),
            ("s3", "DeleteObjects") => ("s3", "DeleteObject"),
            ("s3", "PutBucketLifecycleConfiguration" | "DeleteBucketLifecycleConfiguration") => {
                ("s3", "PutLifecycleConfiguration")
            }
            ("sqs", "DeleteMessageBatch") => ("sqs", "DeleteMessage"),
            other => other,
        }
    }

    /// Whether the action is granted on some resource.
    pub fn is_listed(service: &str, action: &str) -> bool {
        let call = Self::new(service, action, serde_json::Value::Null);
        let (prefix, action) = call.permission();
        let lists = |(service, actions): &(&str, &str)| {
            *service == prefix && actions.split(' ').any(|it| it == action)
        };
        GRANTED.iter().any(lists)
            || GRANTED_BY_HAND.contains(&format!("{prefix}:{action}").as_str())
    }

    pub(crate) fn is_granted(&self) -> bool {
        let (prefix, action) = self.permission();
        let name = ["Name", "SecretId", "ResourceId"]
            .map(|it| self.params[it].str())
            .concat();
        let is_in_scope = match (prefix, action) {
            ("secretsmanager", _) => name
                .rsplit(':')
                .next()
                .is_some_and(|it| it.starts_with("aws.cluster.x-k8s.io/")),
            ("ssm", "GetParameter") => name.starts_with("/aws/service/eks/optimized-ami/"),
            ("ssm", _) => name.starts_with("/cluster.x-k8s.io/"),
            _ => true,
        };
        // Tags in a create need a permission of their own.
        let tags_unasked = match (prefix, action) {
            ("events", "PutRule") => !self.params["Tags"].list().is_empty(),
            ("sqs", "CreateQueue") => self.params["tags"]
                .as_object()
                .is_some_and(|it| !it.is_empty()),
            _ => false,
        };
        Self::is_listed(&self.service, &self.action) && is_in_scope && !tags_unasked
    }

    pub(crate) fn denial(&self, caller: &str) -> ApiError {
        let (prefix, action) = self.permission();
        let (code, status) = match prefix {
            "ec2" => ("UnauthorizedOperation", 403),
            "eks" => ("AccessDeniedException", 403),
            "events" | "secretsmanager" | "ssm" | "tag" => ("AccessDeniedException", 400),
            _ => ("AccessDenied", 403),
        };
        let mut message = format!(
            "User: {caller} is not authorized to perform: {prefix}:{action} because no \
             identity-based policy allows the {prefix}:{action} action"
        );
        if prefix == "ec2" {
            message += &format!(
                ". Encoded authorization failure message: {:x}",
                fastrand::u128(..)
            );
        }
        ApiError::new(code, message).status(status)
    }
}
