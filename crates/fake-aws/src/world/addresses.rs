//! Elastic IP addresses and network interfaces.

use serde_json::{Value, json};

use super::World;
use crate::Kind;
use crate::error::{Answer, require};
use crate::json::Json;

const AVAILABLE: &str = "TotalAvailableAddressCount";

impl World {
    pub(super) async fn addresses(
        &mut self,
        action: &str,
        params: &Value,
    ) -> Answer<Option<Value>> {
        let interface = params["NetworkInterfaceId"].str();
        match action {
            "AllocateAddress" => return self.allocate_address(params).await.map(Some),
            "CreateNetworkInterface" => {
                let subnet = self.need(Kind::Subnet, params["SubnetId"].str()).await?;
                self.check_groups(&params["Groups"], &subnet["VpcId"])
                    .await?;
                let (id, _) = self.create(Kind::NetworkInterface, action, params).await?;
                self.amend(&id, subnet.only(&["AvailabilityZone"]));
                return self
                    .created(Kind::NetworkInterface, action, &id)
                    .await
                    .map(Some);
            }
            "ModifyNetworkInterfaceAttribute" => {
                let interface = self.need(Kind::NetworkInterface, interface).await?;
                self.check_groups(&params["Groups"], &interface["VpcId"])
                    .await?;
            }
            "DeleteNetworkInterface" => {
                let is_free =
                    self.need(Kind::NetworkInterface, interface).await?["Status"] == "available";
                require!(
                    is_free,
                    "InvalidNetworkInterface.InUse",
                    "Interface: [{interface}] in use."
                );
            }
            "AssociateAddress" if params["InstanceId"].is_string() => {
                let id = params["InstanceId"].str();
                let instance = self.need(Kind::Instance, id).await?;
                let is_ready = ["running", "stopped"].contains(&instance["State"]["Name"].str());
                require!(
                    is_ready,
                    "InvalidInstanceID",
                    "The instance '{id}' is not in a valid state for this operation."
                );
                let has_one = instance["NetworkInterfaces"].list().len() == 1;
                require!(
                    has_one,
                    "InvalidInstanceID",
                    "There are multiple interfaces attached to instance '{id}'. Please specify an interface ID for the operation instead."
                );
            }
            "DisassociateAddress" => {
                for address in self
                    .having(
                        Kind::Address,
                        "association-id",
                        params["AssociationId"].str(),
                    )
                    .await?
                {
                    let is_managed = self.amendment(address["NetworkInterfaceId"].str())["RequesterManaged"]
                        == true;
                    require!(
                        !is_managed && address["ServiceManaged"].is_null(),
                        "AuthFailure",
                        "You do not have permission to access the specified resource."
                    );
                }
            }
            "ReleaseAddress" => {
                let address = self
                    .need(
                        Kind::Address,
                        params["AllocationId"].or(params["PublicIp"].clone()).str(),
                    )
                    .await?;
                require!(
                    address["AssociationId"].is_null(),
                    "InvalidIPAddress.InUse",
                    "Address {} is in use.",
                    address["PublicIp"].str()
                );
                self.count_in_pool(&address["PublicIpv4Pool"], 1).await?;
            }
            _ => return Ok(None),
        }
        self.moto("ec2", action, params).await.map(Some)
    }

    async fn allocate_address(&mut self, params: &Value) -> Answer {
        let pool = params["PublicIpv4Pool"].or("amazon");
        self.count_in_pool(&pool, -1).await?;
        let (id, reply) = self
            .create(Kind::Address, "AllocateAddress", params)
            .await?;
        let group = params["NetworkBorderGroup"].or(self.place.region.as_str());
        let origin = json!({"PublicIpv4Pool": pool, "NetworkBorderGroup": group});
        self.amend(&id, origin.clone());
        Ok(reply.with(&origin))
    }

    async fn count_in_pool(&mut self, pool: &Value, change: i64) -> Answer<()> {
        if pool != "amazon" {
            let left = self.need(Kind::PublicPool, pool.str()).await?[AVAILABLE].int() + change;
            require!(
                left >= 0,
                "InsufficientAddressCapacity",
                "The pool {} has no available addresses.",
                pool.str()
            );
            self.amend(pool.str(), json!({AVAILABLE: left}));
        }
        Ok(())
    }
}
