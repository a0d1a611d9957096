mod hardware;

use anyhow::Result;
use capstan_testbed::fields::Ledger;
use capstan_testbed::plane::{Pair, text};
use capstan_tests_aws::{Bed, Kind, Network, tags};
use serde_json::{Value, json};

use super::{address_pool, ec2, groups, gunzip, launch_of, tag_list, user_data, with_data};

#[tokio::test]
async fn every_field_of_awsmachine() -> Result<()> {
    let bed = Bed::new("fields").await?;
    let bucket = format!("cluster-api-provider-aws-{}", bed.namespace);
    let spec = json!({"s3Bucket": {"name": bucket, "presignedURLDuration": "1h"}});
    let (cluster, network) = bed.given_cluster("web", 2, spec).await?;
    bed.aws.s3("PUT", &format!("/{bucket}"), "").await?;
    let mut walk = Walk {
        ledger: Ledger::new(bed.provider.crds(), "AWSMachine")?,
        bed: &bed,
        cluster,
        network,
    };
    walk.hardware().await?;
    walk.searches().await?;
    walk.addresses().await?;
    walk.hosts().await?;
    walk.eks_image().await?;
    walk.ledger.finish()
}

struct Walk<'a> {
    bed: &'a Bed,
    cluster: Pair,
    network: Network,
    ledger: Ledger,
}

impl Walk<'_> {
    /// The ready machine, and the request that launched it.
    async fn launch(&self, name: &str, spec: Value) -> Result<(Value, Value)> {
        let machine = self
            .bed
            .begin_machine_as(&self.cluster, name, spec, &with_data("join", ""))
            .await?;
        Ok((
            self.bed.ready(&machine.infrastructure).await?,
            launch_of(self.bed, name)?,
        ))
    }

    async fn searches(&mut self) -> Result<()> {
        let (bed, vpc, subnet) = (self.bed, &self.network.vpc, &self.network.private[1]);
        let image = |date: &str| {
            bed.aws.add_image(json!({"Name": format!("own-rhel-1.34.3-{date}"), "OwnerId": "111122223333", "CreationDate": format!("{date}T00:00:00.000Z")}))
        };
        let newest = ["2026-03-01", "2026-05-01", "2026-04-01"].map(image)[1].clone();
        ec2(
            bed,
            "CreateTags",
            json!({"Resources": [subnet], "Tags": tag_list(&[("use", "spot")])}),
        )
        .await?;
        let mut ids = Vec::new();
        for name in ["by-id", "by-name", "own-node"] {
            ids.push(bed.aws.security_group(vpc, name).await?);
        }
        let (machine, launch) = self.launch("searches", json!({
            "imageLookupFormat": "own-{{.BaseOS}}-{{.K8sVersion}}-*",
            "imageLookupOrg": "111122223333",
            "imageLookupBaseOS": "rhel",
            "subnet": {"filters": [{"name": "tag:use", "values": ["sp*"]}]},
            "additionalSecurityGroups": [{"id": ids[0]}, {"filters": [{"name": "group-name", "values": ["by-name"]}]}],
            "securityGroupOverrides": {"node": ids[2]},
            "spotMarketOptions": {"maxPrice": "0.042"},
            "uncompressedUserData": false,
            "cloudInit": {"insecureSkipSecretsManager": true},
        })).await?;
        let instance = bed.aws.get(Kind::Instance, "searches").await?;
        let found = groups(&instance["NetworkInterfaces"][0]);
        let is_inline = gunzip(&user_data(&launch)?)? == "join";
        assert_eq!(machine["status"]["interruptible"], true);
        let mut evidence = self.ledger.of(&machine);
        for field in ["imageLookupFormat", "imageLookupOrg", "imageLookupBaseOS"] {
            evidence.shown(field, launch["ImageId"] == newest);
        }
        evidence
            .shown("subnet.filters", instance["SubnetId"] == *subnet)
            .shown(
                "additionalSecurityGroups",
                found.contains(&ids[0]) && found.contains(&ids[1]),
            )
            .shown(
                "securityGroupOverrides",
                found.contains(&ids[2]) && !found.contains(&self.network.security_groups["node"]),
            )
            .mapped(
                &launch,
                &[(
                    "spotMarketOptions.maxPrice",
                    "InstanceMarketOptions.SpotOptions.MaxPrice",
                )],
            )
            .shown("uncompressedUserData", is_inline)
            .shown("cloudInit.insecureSkipSecretsManager", is_inline);
        Ok(())
    }

    async fn addresses(&mut self) -> Result<()> {
        let bed = self.bed;
        let pool = json!({"publicIpv4Pool": address_pool(bed, 32).await?, "publicIpv4PoolFallbackOrder": "amazon-pool"});
        let ignition = json!({
            "version": "3.3",
            "proxy": {"httpProxy": "http://plain.example:1", "httpsProxy": "http://secure.example:2", "noProxy": [".corp.example"]},
            "tls": {"certificateAuthorities": ["s3://authorities/root.pem"]},
        });
        let (first, launch) = self
            .launch(
                "pooled",
                json!({"publicIP": true, "elasticIpPool": pool, "ignition": ignition}),
            )
            .await?;
        let address = bed.aws.one(Kind::Address).await?;
        (self.ledger.of(&first))
            .equals("elasticIpPool.publicIpv4Pool", &address["PublicIpv4Pool"])
            .shown(
                "publicIP",
                launch["NetworkInterfaces"][0]["SubnetId"] == self.network.public[0],
            )
            .carried(
                &["ignition.version", "ignition.proxy", "ignition.tls"],
                &String::from_utf8(user_data(&launch)?)?,
            );

        let ignition = json!({"storageType": "UnencryptedUserData"});
        let (second, launch) = self
            .launch(
                "spilled",
                json!({"publicIP": true, "elasticIpPool": pool, "ignition": ignition}),
            )
            .await?;
        let addresses = bed.aws.all(Kind::Address).await?;
        (self.ledger.of(&second))
            .shown(
                "elasticIpPool.publicIpv4PoolFallbackOrder",
                addresses.iter().any(|it| it["PublicIpv4Pool"] == "amazon"),
            )
            .shown("ignition.storageType", user_data(&launch)? == b"join");

        let vpc = &self.network.vpc;
        ec2(
            bed,
            "AssociateVpcCidrBlock",
            json!({"VpcId": vpc, "AmazonProvidedIpv6CidrBlock": true}),
        )
        .await?;
        let block = bed.aws.get(Kind::Vpc, vpc).await?;
        let block =
            text(&block, "/Ipv6CidrBlockAssociationSet/0/Ipv6CidrBlock").replace("/56", "/64");
        let subnet = json!({"VpcId": vpc, "AvailabilityZone": "us-east-1a", "CidrBlock": "10.0.9.0/24", "Ipv6CidrBlock": block});
        let subnet = ec2(bed, "CreateSubnet", subnet).await?["Subnet"]["SubnetId"].take();
        let (dual, launch) = self
            .launch(
                "dual",
                json!({"subnet": {"id": subnet}, "assignPrimaryIPv6": "enabled"}),
            )
            .await?;
        (self.ledger.of(&dual))
            .equals("subnet.id", &launch["NetworkInterfaces"][0]["SubnetId"])
            .shown(
                "assignPrimaryIPv6",
                launch["NetworkInterfaces"][0]["PrimaryIpv6"] == true,
            );
        Ok(())
    }

    /// Also shows that the user's host and interface are given back as they came.
    async fn hosts(&mut self) -> Result<()> {
        let bed = self.bed;
        let host =
            json!({"InstanceType": "t3.large", "AvailabilityZone": "us-east-1a", "Quantity": 1});
        let host = ec2(bed, "AllocateHosts", host).await?["HostIds"][0].take();
        let own = bed
            .aws
            .security_group(&self.network.vpc, "of-interface")
            .await?;
        let interface = json!({"SubnetId": self.network.private[0], "Groups": [own]});
        let interface = ec2(bed, "CreateNetworkInterface", interface).await?;
        let interface = text(&interface, "/NetworkInterface/NetworkInterfaceId");
        let before = bed.aws.inventory().await?;

        let spec = json!({"tenancy": "host", "hostAffinity": "host", "hostID": host, "networkInterfaces": [interface]});
        let (placed, launch) = self.launch("placed", spec).await?;
        let pairs = [
            ("hostID", "Placement.HostId"),
            ("hostAffinity", "Placement.Affinity"),
        ];
        (self.ledger.of(&placed).mapped(&launch, &pairs)).equals(
            "networkInterfaces",
            [&launch["NetworkInterfaces"][0]["NetworkInterfaceId"]],
        );
        let lent = groups(&bed.aws.get(Kind::NetworkInterface, interface).await?);
        assert!(
            lent.contains(&own) && lent.contains(&self.network.security_groups["node"]),
            "{lent:?}"
        );

        let spec = json!({"tenancy": "host", "hostAffinity": "host", "dynamicHostAllocation": {"tags": {"licence": "per-socket"}}});
        let (allocating, launch) = self.launch("allocating", spec).await?;
        let allocated = bed
            .aws
            .get(Kind::Host, text(&launch, "/Placement/HostId"))
            .await?;
        assert_eq!(
            allocating["status"]["dedicatedHost"]["id"],
            allocated["HostId"]
        );
        self.ledger.of(&allocating).carried(
            &["dynamicHostAllocation"],
            &json!(tags(&allocated)).to_string(),
        );

        tokio::try_join!(bed.delete(&placed), bed.delete(&allocating))?;
        assert_eq!(
            groups(&bed.aws.get(Kind::NetworkInterface, interface).await?),
            [own]
        );
        assert_eq!(bed.aws.inventory().await?, before);
        Ok(())
    }

    async fn eks_image(&mut self) -> Result<()> {
        let bed = self.bed;
        let eks = bed.eks("managed", json!({})).await?;
        let spec = json!({"ami": {"eksLookupType": "AmazonLinux2023GPU"}, "cloudInit": {"insecureSkipSecretsManager": true}});
        let machine = bed.machine(&eks.cluster, "gpu", spec).await?.infrastructure;
        let parameter = "/aws/service/eks/optimized-ami/1.34/amazon-linux-2023/x86_64/nvidia/recommended/image_id";
        let image = bed
            .aws
            .call("ssm", "GetParameter", json!({"Name": parameter}))
            .await?;
        let instance = bed.aws.get(Kind::Instance, "gpu").await?;
        self.ledger.of(&machine).shown(
            "ami.eksLookupType",
            instance["ImageId"] == image["Parameter"]["Value"],
        );

        let control_plane = bed.plane.get(&eks.control_plane).await?;
        let cloud_provider = format!(
            "kubernetes.io/cluster/{}",
            text(&control_plane, "/spec/eksClusterName")
        );
        assert_eq!(tags(&instance)[&cloud_provider], "owned");
        let id = |role| {
            text(
                &control_plane,
                &format!("/status/networkStatus/securityGroups/{role}/id"),
            )
        };
        assert_eq!(
            groups(&instance["NetworkInterfaces"][0]),
            super::sorted(["node", "node-eks-additional"].map(id))
        );
        bed.delete(&machine).await
    }
}
