//! The tags of a machine's instance, volumes and interface.

use capstan_aws::Tags;
use capstan_aws::compute::Ec2Instance;
use capstan_aws_api::machine::{AwsMachine, AwsMachineSpec};
use capstan_reconcile::Fault;
use serde_json::{Value, json};

use super::run::Run;
use super::title::MACHINE_TAG;
use crate::{marks, meta, names};

/// The additional tags by volume. Only the Go provider reads it.
const APPLIED_TO_VOLUMES: &str = "sigs.k8s.io/cluster-api-provider-last-applied-tags-on-volumes";

impl Run<'_> {
    pub fn additional_tags(&self, spec: &AwsMachineSpec) -> Tags {
        let mut tags = self.inputs.site.tags.clone();
        tags.extend(spec.additional_tags.clone());
        tags.retain(|key, _| !marks::is_mark(key));
        tags
    }

    pub fn tags(&self, spec: &AwsMachineSpec) -> Tags {
        let (mark, cluster) = (self.proof.mark(), &self.record.cluster);
        let mut tags = names::owned(
            cluster,
            &mark.name,
            self.inputs.role(),
            &self.additional_tags(spec),
        );
        tags.insert(names::cloud_provider_key(cluster), names::OWNED.into());
        tags.insert(
            MACHINE_TAG.into(),
            format!("{}/{}", mark.namespace, self.inputs.machine),
        );
        tags.extend(marks::tags(mark));
        tags
    }

    pub async fn keep_tags(
        &self,
        object: &mut AwsMachine,
        instance: &Ec2Instance,
    ) -> Result<(), Fault> {
        let applied = meta::applied_tags(&object.metadata);
        let additional = self.additional_tags(&object.spec);
        let (set, removed) = difference(
            &instance.tags,
            &self.tags(&object.spec),
            &additional,
            &applied,
        );
        let is_made = object.spec.network_interfaces.is_empty();
        let interface = instance
            .interfaces
            .first()
            .filter(|_| is_made)
            .map(|it| &it.id);
        // The instance comes last, since its tags are what shows that work is left.
        for id in instance
            .volumes
            .iter()
            .chain(interface)
            .chain([&instance.id])
        {
            if !set.is_empty() {
                self.aws.create_tags(id, &set).await?;
            }
            self.aws.delete_tags(id, &removed).await?;
        }
        if applied != additional {
            let volumes: Value = instance
                .volumes
                .iter()
                .map(|id| (id.clone(), json!(additional)))
                .collect();
            meta::annotate(
                &mut object.metadata,
                meta::APPLIED_TAGS,
                json!(additional).to_string(),
            );
            meta::annotate(
                &mut object.metadata,
                APPLIED_TO_VOLUMES,
                volumes.to_string(),
            );
        }
        Ok(())
    }
}

/// What to set and what to remove. Only keys that are or were additional are touched.
fn difference(
    found: &Tags,
    wanted: &Tags,
    additional: &Tags,
    applied: &Tags,
) -> (Tags, Vec<String>) {
    let (mut set, mut removed) = (Tags::new(), Vec::new());
    for key in additional
        .keys()
        .chain(applied.keys())
        .filter(|key| !marks::is_mark(key))
    {
        match wanted.get(key) {
            Some(value) if found.get(key) != Some(value) => {
                drop(set.insert(key.clone(), value.clone()))
            }
            None if found.contains_key(key) => removed.push(key.clone()),
            _ => {}
        }
    }
    (set, removed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_additional_tags_are_set_and_removed() {
        let tags = |json| serde_json::from_value::<Tags>(json).unwrap();
        let found = tags(json!({"Name": "x", "old": "1", "kept": "1", "theirs": "1"}));
        let wanted = tags(json!({"Name": "web", "kept": "2", "role": "node", marks::TOKEN: "t"}));
        let applied = tags(json!({"Name": "x", "old": "1", "kept": "1", marks::TOKEN: ""}));
        assert_eq!(
            difference(&found, &wanted, &tags(json!({"kept": "2"})), &applied),
            (
                tags(json!({"Name": "web", "kept": "2"})),
                vec!["old".to_owned()]
            )
        );
    }
}
