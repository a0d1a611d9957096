//! NAT gateways. They take time to come and go, hold their address meanwhile, and can fail.

use serde_json::{Value, json};

use super::{Step, World};
use crate::Kind;
use crate::error::{Answer, require};
use crate::json::Json;
use crate::kinds::is_live;

impl World {
    pub(super) async fn nat(&mut self, action: &str, params: &Value) -> Answer<Option<Value>> {
        match action {
            "CreateNatGateway" => self.create_nat(params).await.map(Some),
            "DeleteNatGateway" => {
                let id = params["NatGatewayId"].str();
                if is_live(&self.need(Kind::NatGateway, id).await?) {
                    self.pass_through(Kind::NatGateway, id, "deleting".into(), Step::End);
                }
                Ok(Some(params.only(&["NatGatewayId"])))
            }
            _ => Ok(None),
        }
    }

    async fn create_nat(&mut self, params: &Value) -> Answer {
        let subnet = self.need(Kind::Subnet, params["SubnetId"].str()).await?;
        let mut asked =
            params.with(&json!({"ConnectivityType": params["ConnectivityType"].or("public")}));
        let mut failure = None;
        if asked["ConnectivityType"] == "public" {
            require!(
                params["AllocationId"].is_string(),
                "MissingParameter",
                "A public NAT gateway needs an AllocationId"
            );
            let address = self
                .need(Kind::Address, params["AllocationId"].str())
                .await?;
            let vpc = subnet["VpcId"].str();
            if self
                .having(Kind::InternetGateway, "attachment.vpc-id", vpc)
                .await?
                .is_empty()
            {
                failure = Some((
                    "Gateway.NotAttached",
                    format!("Network {vpc} has no Internet gateway attached"),
                ));
            } else if address["AssociationId"].is_string() {
                let message = format!(
                    "Elastic IP address [{}] is already associated",
                    address["AllocationId"].str()
                );
                failure = Some(("Resource.AlreadyAssociated", message));
            }
        }
        if failure.is_some() {
            asked = asked.without(&["AllocationId"]);
        }
        let (id, made) = self
            .create(Kind::NatGateway, "CreateNatGateway", &asked)
            .await?;
        self.amend(made["NatGateway"]["NatGatewayAddresses"][0]["NetworkInterfaceId"].str(), json!({
            "InterfaceType": "nat_gateway", "Description": format!("Interface for NAT Gateway {id}"),
            "Groups": [], "RequesterManaged": true, "Status": "in-use",
        }));
        // The request succeeds even so, and only a describe shows the failure.
        let step = if failure.is_some() {
            Step::End
        } else {
            Step::Start
        };
        self.pass_through(Kind::NatGateway, &id, "pending".into(), step);
        let reply = self
            .created(Kind::NatGateway, "CreateNatGateway", &id)
            .await;
        if let Some((code, message)) = failure {
            self.amend(&id, json!({"FailureCode": code, "FailureMessage": message}));
        }
        reply
    }

    pub(super) async fn finish_nat_deletion(&mut self, id: &str) -> Answer<()> {
        let gateway = self.need(Kind::NatGateway, id).await?;
        for address in gateway["NatGatewayAddresses"].list() {
            if address["AssociationId"].is_string() {
                self.moto(
                    "ec2",
                    "DisassociateAddress",
                    &address.only(&["AssociationId"]),
                )
                .await?;
            }
            self.moto(
                "ec2",
                "DeleteNetworkInterface",
                &address.only(&["NetworkInterfaceId"]),
            )
            .await?;
        }
        let state = if gateway["FailureCode"].is_string() {
            "failed"
        } else {
            "deleted"
        };
        self.amend(id, json!({"State": state}));
        Ok(())
    }
}
