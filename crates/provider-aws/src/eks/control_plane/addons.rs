//! EKS's add-ons. One that the spec names becomes ours; one that it never named is left alone.

use capstan_aws::Tags;
use capstan_aws::eks::{Addon as Installed, AddonSettings};
use capstan_aws_api::eks::{Addon, AddonIssue, AddonState, AwsManagedControlPlane};
use capstan_reconcile::{Fault, Progress};
use serde_json::{Value, json};

use super::Run;
use super::applied::Applied;
use crate::eks::tags;
use crate::steps::Steps;

const CHANGING: &str = "AddonChanging";

impl Run<'_> {
    pub async fn addons(
        &self,
        object: &mut AwsManagedControlPlane,
        applied: &mut Applied,
    ) -> Result<Progress, Fault> {
        let installed = self.aws.addons(self.name).await?;
        object.status.addons = installed.iter().map(state).collect();
        let (spec, mut steps) = (&object.spec, Steps::default());
        let find = |name: &str| installed.iter().find(|it| it.settings.name == name);
        let wanted = |name: &str| spec.addons.iter().find(|it| it.name.trim() == name);
        applied
            .preserved
            .retain(|name| wanted(name).is_none() && find(name).is_some());
        let preserved = spec.addons.iter().filter(|it| it.preserve_on_delete);
        applied
            .preserved
            .extend(preserved.map(|it| it.name.trim().to_owned()));

        let tags = tags::of_part(self.cluster, &spec.additional_tags);
        for addon in &spec.addons {
            let found = find(addon.name.trim());
            steps.note(
                self.addon(addon, found, &tags, object.metadata.generation)
                    .await,
            )?;
        }
        for found in &installed {
            let name = &found.settings.name;
            if wanted(name).is_none() && tags::is_own_part(&found.tags, self.cluster) {
                steps.note(
                    self.remove_addon(found, applied.preserved.contains(name))
                        .await,
                )?;
            }
        }
        steps.outcome()
    }

    async fn addon(
        &self,
        addon: &Addon,
        found: Option<&Installed>,
        tags: &Tags,
        generation: Option<i64>,
    ) -> Result<Progress, Fault> {
        let (aws, wanted) = (&self.aws, settings(addon));
        let conflicts = match addon.conflict_resolution.as_str() {
            "" => "OVERWRITE".into(),
            given => given.to_uppercase(),
        };
        let what = format!("add-on {}", wanted.name);
        let changing = self.pending(CHANGING, format!("EKS is changing {what}"));
        let Some(found) = found else {
            aws.create_addon(self.name, &wanted, &conflicts, &self.marked(tags.clone()))
                .await?;
            return Ok(changing);
        };
        if matches!(found.status.as_str(), "CREATING" | "UPDATING" | "DELETING") {
            return Ok(changing);
        }
        let lacking = tags::lacking(&found.tags, tags);
        if !lacking.is_empty() {
            aws.tag_eks(&found.arn, &lacking).await?;
        }
        // One that failed is sent again, since the cure is often another conflictResolution.
        if found.status.ends_with("_FAILED") || !is_met(&wanted, &found.settings) {
            let token = self.client_token(generation, &(&wanted, &conflicts, &found.arn));
            let update = aws
                .update_addon(self.name, &wanted, &conflicts, &token)
                .await;
            return match update.and_then(|it| self.follow(it, CHANGING, &what)) {
                Err(Fault::Rejected(mut why)) => {
                    why.message
                        .extend(found.issues.iter().map(|it| format!("; {}", it.message)));
                    Err(Fault::Rejected(why))
                }
                other => other,
            };
        }
        // DEGRADED is the state of most add-ons until there are nodes, which wait for us.
        Ok(Progress::Done)
    }

    async fn remove_addon(&self, found: &Installed, preserve: bool) -> Result<Progress, Fault> {
        let name = &found.settings.name;
        match found.status.as_str() {
            "DELETING" => {}
            "DELETE_FAILED" => {
                let issues: Vec<_> = found.issues.iter().map(|it| it.message.as_str()).collect();
                self.aws.delete_addon(self.name, name, preserve).await?;
                let message = format!("EKS failed to remove add-on {name}: {}", issues.join("; "));
                return Err(Fault::rejected("UpdateFailed", message));
            }
            _ => self.aws.delete_addon(self.name, name, preserve).await?,
        }
        Ok(self.pending(CHANGING, format!("EKS is removing add-on {name}")))
    }
}

fn settings(addon: &Addon) -> AddonSettings {
    AddonSettings {
        name: addon.name.trim().into(),
        version: addon.version.trim().into(),
        configuration: addon.configuration.trim_start_matches('\u{feff}').into(),
        role_arn: addon.service_account_role_arn.trim().into(),
    }
}

/// EKS has no way to take a role off an add-on, so a spec without one is content with any.
fn is_met(wanted: &AddonSettings, found: &AddonSettings) -> bool {
    let agrees = |wanted: &str, found: &str| wanted.is_empty() || wanted == found;
    agrees(&wanted.version, &found.version)
        && agrees(&wanted.role_arn, &found.role_arn)
        && meaning(&wanted.configuration) == meaning(&found.configuration)
}

fn meaning(configuration: &str) -> Value {
    match serde_saphyr::from_str(configuration) {
        _ if configuration.trim().is_empty() => json!({}),
        Ok(Value::Null) => json!({}),
        Ok(value) => value,
        Err(_) => configuration.into(),
    }
}

fn state(addon: &Installed) -> AddonState {
    let issue = |it: &capstan_aws::eks::AddonIssue| AddonIssue {
        code: it.code.clone(),
        message: it.message.clone(),
        resource_ids: it.resource_ids.clone(),
    };
    AddonState {
        name: addon.settings.name.clone(),
        version: addon.settings.version.clone(),
        arn: addon.arn.clone(),
        service_account_role_arn: addon.settings.role_arn.clone(),
        created_at: addon.created_at.clone(),
        modified_at: addon.modified_at.clone(),
        status: addon.status.clone(),
        issues: addon.issues.iter().map(issue).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_configuration_is_compared_by_what_it_says() {
        assert_eq!(meaning("b: 1\na: [x]\n"), meaning(r#"{"a":["x"],"b":1}"#));
        assert_eq!(meaning(""), meaning("{}"));
        assert_ne!(meaning("b: 1"), meaning("b: '1'"));
    }
}
