//! Bootstrap data in Secrets Manager and in Parameter Store. The provider may write and delete
//! these but not read them, so an entry that exists is taken to hold the same data.
//!
//! Deleting one counts as an update, since a machine's protection must not keep its secrets around.

use aws_sdk_ssm::types::ParameterType;
use aws_smithy_types::Blob;
use capstan_door::Change;

use super::incomplete;
use crate::calls::{Call, SECRETS_MANAGER, SSM};
use crate::{Aws, Reply, Tags};

impl Aws {
    pub fn create_secret(&self, name: &str, data: &[u8], tags: &Tags) -> Reply<'_, ()> {
        let tag = |(key, value)| {
            aws_sdk_secretsmanager::types::Tag::builder()
                .key(key)
                .value(value)
                .build()
        };
        let request = (self.clients.secrets_manager.create_secret())
            .name(name)
            .secret_binary(Blob::new(data))
            .set_tags(Some(tags.iter().map(tag).collect()));
        let call = Call::new(SECRETS_MANAGER, "CreateSecret", request.send());
        let change = Change::create("CreateSecret", format!("secret {name}"));
        Box::pin(self.adjust(change, call.tolerating(&["ResourceExistsException"])))
    }

    pub fn delete_secret(&self, name: &str) -> Reply<'_, ()> {
        let request = self.clients.secrets_manager.delete_secret();
        let request = request.secret_id(name).force_delete_without_recovery(true);
        let call = Call::new(SECRETS_MANAGER, "DeleteSecret", request.send());
        Box::pin(self.update(
            format!("secret {name}"),
            call.tolerating(&["ResourceNotFoundException"]),
        ))
    }

    pub fn create_secret_parameter<'a>(
        &'a self,
        name: &'a str,
        value: &'a str,
        tags: &'a Tags,
    ) -> Reply<'a, ()> {
        Box::pin(async move {
            let tag = |(key, value)| {
                aws_sdk_ssm::types::Tag::builder()
                    .key(key)
                    .value(value)
                    .build()
            };
            let tags = tags.iter().map(tag).collect::<Result<_, _>>();
            let request = (self.clients.ssm.put_parameter())
                .name(name)
                .value(value)
                .r#type(ParameterType::SecureString)
                .set_tags(Some(tags.map_err(incomplete)?));
            let call = Call::new(SSM, "PutParameter", request.send());
            let change = Change::create("PutParameter", format!("parameter {name}"));
            self.adjust(change, call.tolerating(&["ParameterAlreadyExists"]))
                .await
        })
    }

    pub fn delete_parameter(&self, name: &str) -> Reply<'_, ()> {
        let request = self.clients.ssm.delete_parameter().name(name);
        let call = Call::new(SSM, "DeleteParameter", request.send());
        Box::pin(self.update(
            format!("parameter {name}"),
            call.tolerating(&["ParameterNotFound"]),
        ))
    }
}
