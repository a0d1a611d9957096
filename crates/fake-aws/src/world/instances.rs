//! The life of an instance after its launch, and dedicated hosts.

use serde_json::{Value, json};

use super::{Step, World, tags};
use crate::Kind;
use crate::error::{Answer, require};
use crate::json::Json;
use crate::kinds::is_live;

pub(super) fn state(name: &str) -> Value {
    let code = match name {
        "pending" => 0,
        _ => 32,
    };
    json!({"Name": name, "Code": code})
}

impl World {
    pub(super) async fn instances(
        &mut self,
        action: &str,
        params: &Value,
    ) -> Answer<Option<Value>> {
        let reply = match action {
            "RunInstances" => Box::pin(self.run_instances(params)).await?,
            "TerminateInstances" => {
                let mut changes = Vec::new();
                for id in params["InstanceIds"].strs() {
                    changes.push(self.terminate(id).await?);
                }
                json!({"TerminatingInstances": changes})
            }
            "StopInstances" | "StartInstances" => {
                let reply = self.moto("ec2", action, params).await?;
                for id in params["InstanceIds"].strs() {
                    self.announce(
                        id,
                        if action == "StopInstances" {
                            "stopped"
                        } else {
                            "running"
                        },
                    )
                    .await?;
                }
                reply
            }
            "ModifyInstanceMetadataOptions" => {
                let id = params["InstanceId"].str();
                let instance = self.need(Kind::Instance, id).await?;
                let is_ready = ["running", "stopped"].contains(&instance["State"]["Name"].str());
                require!(
                    is_ready,
                    "IncorrectInstanceState",
                    "The instance '{id}' is not in a state from which it can be modified."
                );
                let options = instance["MetadataOptions"].with(&params.without(&["InstanceId"]));
                self.amend(id, json!({"MetadataOptions": options}));
                json!({"InstanceId": id, "InstanceMetadataOptions": options})
            }
            "ModifyInstanceAttribute" if params["Groups"].is_array() => {
                let instance = self
                    .need(Kind::Instance, params["InstanceId"].str())
                    .await?;
                self.check_groups(&params["Groups"], &instance["VpcId"])
                    .await?;
                let change = instance["NetworkInterfaces"][0]
                    .only(&["NetworkInterfaceId"])
                    .with(&params.only(&["Groups"]));
                self.moto("ec2", "ModifyNetworkInterfaceAttribute", &change)
                    .await?
            }
            "AllocateHosts" => {
                let tags = tags::specified(params, Kind::Host, &[Kind::Host])?;
                self.need(Kind::Zone, params["AvailabilityZone"].str())
                    .await?;
                let reply = self
                    .moto("ec2", action, &params.without(&["TagSpecifications"]))
                    .await?;
                for id in reply["HostIds"].strs() {
                    self.register(Kind::Host, id, tags.clone());
                    self.amend(id, params.only(&["ClientToken"]));
                }
                reply
            }
            "ReleaseHosts" => self.release_hosts(params).await?,
            _ => return Ok(None),
        };
        Ok(Some(reply))
    }

    pub(super) fn reservation(&self, instances: Vec<Value>) -> Value {
        let id = instances
            .first()
            .map(|it| it["InstanceId"].str().replacen('i', "r", 1));
        json!({"ReservationId": id, "OwnerId": self.place.account, "Instances": instances})
    }

    pub(super) fn complete_instance(&self, instance: &mut Value) {
        if !is_live(instance) {
            let gone = [
                "SubnetId",
                "VpcId",
                "PrivateIpAddress",
                "PublicIpAddress",
                "IamInstanceProfile",
            ];
            let empty = json!({"NetworkInterfaces": [], "SecurityGroups": [], "BlockDeviceMappings": [], "PrivateDnsName": ""});
            *instance = instance.without(&gone).with(&empty);
            return;
        }
        for interface in instance["NetworkInterfaces"]
            .as_array_mut()
            .into_iter()
            .flatten()
        {
            self.complete(Kind::NetworkInterface, interface);
        }
        let first = instance["NetworkInterfaces"][0].only(&["Groups", "Ipv6Addresses"]);
        instance["SecurityGroups"] = first["Groups"].clone();
        if let Some(address) = first["Ipv6Addresses"][0]["Ipv6Address"].as_str() {
            instance["Ipv6Address"] = address.into();
        }
        if instance["PrivateDnsNameOptions"]["HostnameType"] == "resource-name" {
            instance["PrivateDnsName"] =
                format!("{}.ec2.internal", instance["InstanceId"].str()).into();
        }
    }

    pub(super) async fn finish_launch(&mut self, id: &str) -> Answer<()> {
        self.unamend(id, "State");
        self.announce(id, "running").await
    }

    pub(super) async fn terminate(&mut self, id: &str) -> Answer {
        let before = self.need(Kind::Instance, id).await?;
        let mut now = before["State"].clone();
        if is_live(&before) && now["Name"] != "shutting-down" {
            now = state("shutting-down");
            self.pass_through(Kind::Instance, id, now.clone(), Step::End);
            self.leave_groups(id);
            self.announce(id, "shutting-down").await?;
        }
        Ok(json!({"InstanceId": id, "PreviousState": before["State"], "CurrentState": now}))
    }

    pub(super) async fn finish_termination(&mut self, id: &str) -> Answer<()> {
        let instance = self.need(Kind::Instance, id).await?;
        for interface in instance["NetworkInterfaces"].list() {
            let id = interface["NetworkInterfaceId"].str();
            if interface["Attachment"]["DeleteOnTermination"] != true {
                self.amend(id, json!({"Status": "available", "Attachment": null}));
                continue;
            }
            for address in self
                .having(Kind::Address, "network-interface-id", id)
                .await?
            {
                self.moto(
                    "ec2",
                    "DisassociateAddress",
                    &address.only(&["AssociationId"]),
                )
                .await?;
            }
        }
        for volume in instance["BlockDeviceMappings"]
            .list()
            .iter()
            .map(|it| &it["Ebs"])
        {
            match volume["DeleteOnTermination"] == true {
                true => self.forget(Kind::Volume, volume["VolumeId"].str()),
                false => self.amend(
                    volume["VolumeId"].str(),
                    json!({"State": "available", "Attachments": []}),
                ),
            }
        }
        self.moto("ec2", "TerminateInstances", &json!({"InstanceIds": [id]}))
            .await?;
        self.unamend(id, "State");
        self.announce(id, "terminated").await
    }

    /// A host that cannot be released is reported within a successful reply.
    async fn release_hosts(&mut self, params: &Value) -> Answer {
        let (mut released, mut refused) = (Vec::new(), Vec::new());
        for id in params["HostIds"].strs() {
            let code = if self.find(Kind::Host, id).await?.filter(is_live).is_none() {
                "Client.InvalidHostID.NotFound"
            } else if !self.having(Kind::Instance, "host-id", id).await?.is_empty() {
                "Client.InvalidHost.Occupied"
            } else {
                self.amend(id, json!({"State": "released"}));
                released.push(id);
                continue;
            };
            refused.push(json!({"ResourceId": id, "Error": {"Code": code, "Message": format!("The host {id} cannot be released")}}));
        }
        Ok(json!({"Successful": released, "Unsuccessful": refused}))
    }
}
