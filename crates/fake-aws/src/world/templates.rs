//! Launch templates. moto cannot delete a version, and mixes a template's tags into its data.

use serde_json::{Value, json};

use super::launch::check_user_data;
use super::{World, tags};
use crate::Kind;
use crate::error::{Answer, ApiError, require};
use crate::json::{Json, new_id, now};

const KIND: Kind = Kind::LaunchTemplate;
const NO_VERSION: &str = "InvalidLaunchTemplateId.VersionNotFound";

impl World {
    pub(super) async fn templates(
        &mut self,
        action: &str,
        params: &Value,
    ) -> Answer<Option<Value>> {
        if action == "CreateLaunchTemplate" {
            return self.create_template(params).await.map(Some);
        } else if !action.contains("LaunchTemplate") {
            return Ok(None);
        }
        let template = self.template(params).await?;
        let id = KIND.id(&template);
        let reply = match action {
            "CreateLaunchTemplateVersion" => {
                json!({"LaunchTemplateVersion": self.add_version(&template, params)?})
            }
            "DescribeLaunchTemplateVersions" => {
                json!({"LaunchTemplateVersions": self.describe_versions(&template, params)?})
            }
            "DeleteLaunchTemplateVersions" => self.delete_versions(&template, params)?,
            "ModifyLaunchTemplate" => {
                let version = self.version(&template, params["DefaultVersion"].str())?;
                self.amend(
                    id,
                    json!({"DefaultVersionNumber": version["VersionNumber"]}),
                );
                json!({"LaunchTemplate": self.template(params).await?})
            }
            "DeleteLaunchTemplate" => {
                self.forget(KIND, id);
                json!({"LaunchTemplate": template})
            }
            _ => return Err(ApiError::gap(format_args!("ec2:{action}"))),
        };
        Ok(Some(reply))
    }

    /// The one that a request or a group's specification names.
    pub(super) async fn template(&mut self, params: &Value) -> Answer {
        let named = params["LaunchTemplateId"].or(params["LaunchTemplateName"].clone());
        self.need(KIND, named.str()).await
    }

    pub(super) fn version(&self, template: &Value, name: &str) -> Answer {
        let number = match name {
            "$Latest" => template["LatestVersionNumber"].int(),
            "$Default" | "" => template["DefaultVersionNumber"].int(),
            number => number.parse().unwrap_or_default(),
        };
        let found = self
            .versions_of(template)
            .find(|it| it["VersionNumber"] == number);
        found.ok_or_else(|| {
            ApiError::new(
                NO_VERSION,
                format!(
                    "Could not find launch template version {name} for template {}.",
                    KIND.id(template)
                ),
            )
        })
    }

    /// Newest first.
    fn versions_of(&self, template: &Value) -> impl Iterator<Item = Value> {
        let all = self
            .versions
            .get(KIND.id(template))
            .into_iter()
            .flatten()
            .rev();
        let is_default = |it: &Value| it["VersionNumber"] == template["DefaultVersionNumber"];
        all.map(move |it| it.with(&json!({"DefaultVersion": is_default(it)})))
    }

    async fn create_template(&mut self, params: &Value) -> Answer {
        let name = params["LaunchTemplateName"].str();
        let is_allowed = |it: char| it.is_ascii_alphanumeric() || "().-/_".contains(it);
        require!(
            (3..=128).contains(&name.len()) && name.chars().all(is_allowed),
            "InvalidLaunchTemplateName.MalformedException",
            "The launch template name {name} is invalid"
        );
        require!(
            self.find(KIND, name).await?.is_none(),
            "InvalidLaunchTemplateName.AlreadyExistsException",
            "Launch template name already in use."
        );
        let (id, tags) = (new_id("lt"), tags::specified(params, KIND, &[KIND])?);
        let template = json!({"LaunchTemplateId": id, "LaunchTemplateName": name, "CreateTime": now(), "DefaultVersionNumber": 1});
        self.add_version(&template, params)?;
        self.keep(KIND, template, tags);
        self.created(KIND, "CreateLaunchTemplate", &id).await
    }

    fn add_version(&mut self, template: &Value, params: &Value) -> Answer {
        let mut data = params["LaunchTemplateData"].clone();
        check_user_data(&data, "InvalidUserData.Malformed")?;
        tags::specified(
            &data,
            Kind::Instance,
            &[Kind::Instance, Kind::Volume, Kind::NetworkInterface],
        )?;
        require!(
            params["VersionDescription"].str().len() <= 255,
            "InvalidParameterValue",
            "A version description has at most 255 characters"
        );
        if let Some(source) = params["SourceVersion"].as_str() {
            data = self.version(template, source)?["LaunchTemplateData"].with(&data);
        }
        // The number of a deleted version is not given again.
        let number = template["VersionsMade"].int() + 1;
        let version = template.only(&["LaunchTemplateId", "LaunchTemplateName"]).with(&json!({
            "VersionNumber": number, "VersionDescription": params["VersionDescription"], "CreateTime": now(),
            "DefaultVersion": number == 1, "LaunchTemplateData": data,
        }));
        self.versions
            .entry(KIND.id(template).into())
            .or_default()
            .push(version.clone());
        self.amend(
            KIND.id(template),
            json!({"VersionsMade": number, "LatestVersionNumber": number}),
        );
        Ok(version)
    }

    fn describe_versions(&self, template: &Value, params: &Value) -> Answer<Vec<Value>> {
        if params["Versions"].is_array() {
            return params["Versions"]
                .strs()
                .into_iter()
                .map(|it| self.version(template, it))
                .collect();
        }
        let bound = |member: &str, default| params[member].str().parse().unwrap_or(default);
        let range = bound("MinVersion", 0)..=bound("MaxVersion", i64::MAX);
        Ok(self
            .versions_of(template)
            .filter(|it| range.contains(&it["VersionNumber"].int()))
            .collect())
    }

    /// A version that cannot be deleted is reported within a successful reply.
    fn delete_versions(&mut self, template: &Value, params: &Value) -> Answer {
        require!(
            params["Versions"].list().len() <= 200,
            "InvalidParameterValue",
            "At most 200 versions can be deleted at once"
        );
        let (id, mut deleted, mut refused) = (KIND.id(template), Vec::new(), Vec::new());
        for name in params["Versions"].strs() {
            let number: i64 = name.parse().unwrap_or_default();
            let item = template
                .only(&["LaunchTemplateId", "LaunchTemplateName"])
                .with(&json!({"VersionNumber": number}));
            let refusal = |code, message| {
                item.with(&json!({"ResponseError": {"Code": code, "Message": message}}))
            };
            match self.version(template, name) {
                Err(_) => refused.push(refusal(
                    "launchTemplateVersionDoesNotExist",
                    "The launch template version does not exist.",
                )),
                Ok(it) if it["DefaultVersion"] == true => refused.push(refusal(
                    "unexpectedError",
                    "The default version cannot be deleted.",
                )),
                Ok(_) => {
                    self.versions
                        .entry(id.into())
                        .or_default()
                        .retain(|it| it["VersionNumber"] != number);
                    deleted.push(item);
                }
            }
        }
        let latest = self.versions_of(template).next().unwrap_or_default();
        self.amend(id, json!({"LatestVersionNumber": latest["VersionNumber"]}));
        Ok(
            json!({"SuccessfullyDeletedLaunchTemplateVersions": deleted, "UnsuccessfullyDeletedLaunchTemplateVersions": refused}),
        )
    }
}
