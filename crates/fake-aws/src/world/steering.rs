//! What Auto Scaling does by itself: it launches, replaces and terminates instances.

use serde_json::{Value, json};

use super::World;
use super::attachments::is_active;
use super::scaling::specification;
use crate::Kind;
use crate::error::{Answer, GAP};
use crate::json::{Json, now};

const KIND: Kind = Kind::AutoScalingGroup;

fn runs(group: &Value, process: &str) -> bool {
    !group["SuspendedProcesses"]
        .each("ProcessName")
        .contains(&process)
}

impl World {
    pub(super) async fn steer_groups(&mut self) -> Answer<()> {
        let restless = self.groups.iter().filter(|it| !it.1.is_steady);
        for name in restless.map(|it| it.0.clone()).collect::<Vec<_>>() {
            Box::pin(self.steer(&name)).await?;
        }
        Ok(())
    }

    pub(super) fn leave_groups(&mut self, instance: &str) {
        for mut group in self.kept.get(&KIND).cloned().unwrap_or_default() {
            if group["Instances"].each("InstanceId").contains(&instance) {
                let others = group["Instances"]
                    .list()
                    .iter()
                    .filter(|it| it["InstanceId"] != instance);
                group["Instances"] = others.cloned().collect();
                self.store_group(group);
            }
        }
    }

    async fn steer(&mut self, name: &str) -> Answer<()> {
        let group = self.need(KIND, name).await?;
        let (is_held, is_leaving) = (self.is_held(KIND), group["Status"].is_string());
        if is_leaving && is_held {
            return Ok(());
        }
        let mut members = group["Instances"].list().to_vec();
        let mut leaving = self.advance_refresh(&group, &mut members).await?;
        let desired = usize::try_from(group["DesiredCapacity"].int()).unwrap_or_default();
        if is_leaving || runs(&group, "Terminate") {
            leaving.extend(members.drain(..members.len().saturating_sub(desired)));
        }
        while members.len() < desired && runs(&group, "Launch") {
            match self.launch_member(&group, members.len()).await {
                Ok(member) => members.push(member),
                Err(error) if error.code == GAP => return Err(error),
                // A launch that fails shows only among the scaling activities.
                Err(_) => break,
            }
        }
        self.store_group(group.with(&json!({"Instances": members})));
        for member in leaving {
            self.terminate(member["InstanceId"].str()).await?;
        }
        if is_leaving {
            self.forget(KIND, name);
            self.groups.remove(name);
        } else if let Some(group) = self.groups.get_mut(name) {
            group.is_steady = !group.refreshes.iter().any(is_active);
        }
        Ok(())
    }

    /// Takes the instances that a refresh replaces out of `members`, and returns them.
    async fn advance_refresh(
        &mut self,
        group: &Value,
        members: &mut Vec<Value>,
    ) -> Answer<Vec<Value>> {
        let is_stalled = self.is_held(KIND) || !runs(group, "InstanceRefresh");
        let wanted = self
            .launch_parameters(group, 0)
            .await
            .map(|it| it.1)
            .unwrap_or_default();
        let refresh = self
            .groups
            .get_mut(KIND.id(group))
            .and_then(|it| it.refreshes.first_mut());
        let Some(refresh) = refresh.filter(|it| is_active(it)) else {
            return Ok(Vec::new());
        };
        let (news, replaces) = match (refresh["Status"] == "Cancelling", is_stalled) {
            (true, true) => (json!({}), false),
            (true, false) => (json!({"Status": "Cancelled", "EndTime": now()}), false),
            (false, true) => (json!({"Status": "InProgress"}), false),
            (false, false) => (
                json!({"Status": "Successful", "EndTime": now(), "PercentageComplete": 100}),
                true,
            ),
        };
        *refresh = refresh.with(&news);
        let spares_matching = refresh["Preferences"]["SkipMatching"] == true;
        let is_replaced =
            |it: &mut Value| replaces && !(spares_matching && it["LaunchTemplate"] == wanted);
        Ok(members.extract_if(.., is_replaced).collect())
    }

    /// What RunInstances would be given for a group's `index`th instance, and the template's version.
    pub(super) async fn launch_parameters(
        &mut self,
        group: &Value,
        index: usize,
    ) -> Answer<(Value, Value)> {
        let asked = specification(group);
        let template = self.template(&asked).await?;
        let version = self.version(&template, asked["Version"].str())?;
        let used = asked.with(&json!({"Version": version["VersionNumber"].to_string()}));
        let overridden =
            group["MixedInstancesPolicy"]["LaunchTemplate"]["Overrides"][0].only(&["InstanceType"]);
        let mut params = version["LaunchTemplateData"].with(&overridden);
        let subnets: Vec<_> = group["VPCZoneIdentifier"].str().split(',').collect();
        let subnet = subnets[index % subnets.len()].into();
        match params["NetworkInterfaces"].list().is_empty() {
            true => params["SubnetId"] = subnet,
            false => params["NetworkInterfaces"][0]["SubnetId"] = subnet,
        }
        Ok((params, used))
    }

    async fn launch_member(&mut self, group: &Value, index: usize) -> Answer {
        let (params, template) = self.launch_parameters(group, index).await?;
        let id = Box::pin(self.launch(&params)).await?;
        let propagated = group["Tags"]
            .list()
            .iter()
            .filter(|it| it["PropagateAtLaunch"] == true);
        let propagated = propagated.map(|it| (it["Key"].str(), it["Value"].str()));
        let own = [
            ("aws:autoscaling:groupName", KIND.id(group)),
            (
                "aws:ec2launchtemplate:id",
                template["LaunchTemplateId"].str(),
            ),
            ("aws:ec2launchtemplate:version", template["Version"].str()),
        ];
        let tags = self.tags.entry(id.clone()).or_default();
        tags.extend(
            propagated
                .chain(own)
                .map(|(key, value)| (key.into(), value.into())),
        );
        let subnet = params["SubnetId"].or(params["NetworkInterfaces"][0]["SubnetId"].clone());
        Ok(json!({
            "InstanceId": id, "InstanceType": params["InstanceType"], "ImageId": params["ImageId"], "LaunchTemplate": template,
            "AvailabilityZone": self.need(Kind::Subnet, subnet.str()).await?["AvailabilityZone"],
            "LifecycleState": "InService", "HealthStatus": "Healthy", "ProtectedFromScaleIn": false,
        }))
    }
}
