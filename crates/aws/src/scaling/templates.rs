use std::time::SystemTime;

use aws_sdk_ec2::types::{LaunchTemplate, LaunchTemplateVersion, ResourceType};
use capstan_door::{Change, Fault};

use super::{Effect, TemplateData};
use crate::calls::{Call, EC2};
use crate::ec2::{plain_tags, tag_specification};
use crate::{Aws, Reply, Tags, text};

/// Of a page of versions, and of one request to delete some.
const MOST_VERSIONS: i32 = 200;
/// Tells our versions from the Go provider's, which have no description.
const DESCRIPTION: &str = "Made by Capstan";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Template {
    pub id: String,
    pub name: String,
    pub tags: Tags,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TemplateVersion {
    pub number: i64,
    pub is_default: bool,
    /// Whether this provider made it.
    pub is_native: bool,
    pub created: Option<SystemTime>,
    pub data: TemplateData,
}

impl Aws {
    pub fn template<'a>(&'a self, name: &'a str) -> Reply<'a, Option<Template>> {
        let templates = self.list(
            move |token| {
                let request = self.clients.ec2.describe_launch_templates();
                let request = request.launch_template_names(name).set_next_token(token);
                Call::new(EC2, "DescribeLaunchTemplates", request.send())
            },
            |page| {
                let templates = page.launch_templates().iter().map(template);
                (templates.collect(), page.next_token)
            },
        );
        Box::pin(async move { Ok(templates.await?.into_iter().find(|it| it.name == name)) })
    }

    pub fn latest_template_version<'a>(
        &'a self,
        template: &'a Template,
    ) -> Reply<'a, Option<TemplateVersion>> {
        Box::pin(async move {
            let versions = self.versions(template, Some("$Latest")).await?;
            Ok(versions.into_iter().max_by_key(|version| version.number))
        })
    }

    pub fn template_versions<'a>(
        &'a self,
        template: &'a Template,
    ) -> Reply<'a, Vec<TemplateVersion>> {
        Box::pin(self.versions(template, None))
    }

    /// Its name is unique in the region, so a repeat cannot make a second. Its version is 1.
    pub fn create_template<'a>(
        &'a self,
        name: &'a str,
        tags: &'a Tags,
        data: &'a TemplateData,
    ) -> Reply<'a, Template> {
        Box::pin(async move {
            let request = (self.clients.ec2.create_launch_template())
                .launch_template_name(name)
                .version_description(DESCRIPTION)
                .launch_template_data(data.request())
                .tag_specifications(tag_specification(ResourceType::LaunchTemplate, tags));
            let call = Call::new(EC2, "CreateLaunchTemplate", request.send());
            let reply = self.create(format!("launch template {name}"), call).await?;
            let made = reply.launch_template().ok_or_else(empty_reply)?;
            Ok(Template {
                tags: tags.clone(),
                ..template(made)
            })
        })
    }

    /// Returns the version's number. `why` names what differs, for `plan` and the log.
    pub fn add_template_version<'a>(
        &'a self,
        template: &'a Template,
        data: &'a TemplateData,
        client_token: &'a str,
        why: &'a str,
        effect: Effect,
    ) -> Reply<'a, i64> {
        Box::pin(async move {
            let request = (self.clients.ec2.create_launch_template_version())
                .launch_template_id(&template.id)
                .client_token(client_token)
                .version_description(DESCRIPTION)
                .launch_template_data(data.request());
            let call = Call::new(EC2, "CreateLaunchTemplateVersion", request.send());
            let target = format!("a version of launch template {}, for {why}", template.name);
            let change = Change::create("CreateLaunchTemplateVersion", target);
            let reply = self.change(effect.mark(change), call).await?;
            let made = reply.launch_template_version();
            made.and_then(|it| it.version_number())
                .ok_or_else(empty_reply)
        })
    }

    /// An update of the template, so that a pool that is protected from deletion still prunes.
    pub fn prune_template<'a>(
        &'a self,
        template: &'a Template,
        numbers: &'a [i64],
    ) -> Reply<'a, ()> {
        Box::pin(async move {
            for some in numbers.chunks(MOST_VERSIONS.unsigned_abs() as usize) {
                let request = (self.clients.ec2.delete_launch_template_versions())
                    .launch_template_id(&template.id)
                    .set_versions(Some(some.iter().map(i64::to_string).collect()));
                let call = Call::new(EC2, "DeleteLaunchTemplateVersions", request.send());
                let target = format!("launch template {}, to drop old versions", template.name);
                self.update(target, call).await?;
            }
            Ok(())
        })
    }

    pub fn delete_template<'a>(&'a self, template: &'a Template) -> Reply<'a, ()> {
        let request = self.clients.ec2.delete_launch_template();
        let request = request.launch_template_id(&template.id);
        let call = Call::new(EC2, "DeleteLaunchTemplate", request.send());
        Box::pin(self.delete(format!("launch template {}", template.name), call))
    }

    async fn versions(
        &self,
        template: &Template,
        only: Option<&str>,
    ) -> Result<Vec<TemplateVersion>, Fault> {
        self.list(
            move |token| {
                let request = self.clients.ec2.describe_launch_template_versions();
                let request = request.launch_template_id(&template.id);
                let request = match only {
                    Some(version) => request.versions(version),
                    None => request.max_results(MOST_VERSIONS),
                };
                let request = request.set_next_token(token);
                Call::new(EC2, "DescribeLaunchTemplateVersions", request.send())
            },
            |page| {
                let versions = page.launch_template_versions().iter().map(version);
                (versions.collect(), page.next_token)
            },
        )
        .await
    }
}

fn template(template: &LaunchTemplate) -> Template {
    Template {
        id: text(template.launch_template_id()),
        name: text(template.launch_template_name()),
        tags: plain_tags(template.tags()),
    }
}

fn version(version: &LaunchTemplateVersion) -> TemplateVersion {
    let data = version.launch_template_data().map(TemplateData::read);
    TemplateVersion {
        number: version.version_number().unwrap_or_default(),
        is_default: version.default_version().unwrap_or_default(),
        is_native: version.version_description() == Some(DESCRIPTION),
        created: version.create_time().and_then(|at| (*at).try_into().ok()),
        data: data.unwrap_or_default(),
    }
}

fn empty_reply() -> Fault {
    let message = "AWS did not say which launch template version it made";
    Fault::transient("AWSUnavailable", message)
}
