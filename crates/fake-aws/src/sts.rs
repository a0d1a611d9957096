//! STS, which decides whose account a key leads to. Trust policies are not evaluated.

use serde_json::json;

use crate::error::{Answer, ApiError};
use crate::json::{Json, new_id};
use crate::{Call, Caller, Cloud, backend};

impl Cloud {
    pub async fn sts(&self, caller: &Caller, call: &Call) -> Answer {
        backend::model("sts")?.check(&call.action, &call.params)?;
        match call.action.as_str() {
            "GetCallerIdentity" => Ok(caller.account.identity(&caller.arn)),
            "AssumeRole" => self.assume(caller, call).await,
            other => Err(ApiError::gap(format_args!("sts:{other}"))),
        }
    }

    async fn assume(&self, caller: &Caller, call: &Call) -> Answer {
        let role = call.params["RoleArn"].str();
        let (id, name) = (
            role.split(':').nth(4),
            role.rsplit('/').next().unwrap_or_default(),
        );
        let is_its = |it: &&Caller| Some(it.account.id()) == id;
        let owner = self.callers.lock().values().find(is_its).cloned();
        let account = owner.ok_or_else(|| call.denial(&caller.arn))?.account;
        let found = account
            .api("iam", "GetRole", json!({"RoleName": name}))
            .await;
        found.map_err(|_| call.denial(&caller.arn))?;
        let session = call.params["RoleSessionName"].str();
        let arn = format!(
            "arn:aws:sts::{}:assumed-role/{name}/{session}",
            account.id()
        );
        let lifetime =
            jiff::SignedDuration::from_secs(call.params["DurationSeconds"].or(3600).int());
        let key = new_id("ASIA");
        let reply = json!({
            "AssumedRoleUser": {"Arn": arn, "AssumedRoleId": format!("AROA:{session}")},
            "Credentials": {
                "AccessKeyId": key, "SecretAccessKey": "made-up", "SessionToken": "made-up",
                "Expiration": format!("{:.0}", jiff::Timestamp::now() + lifetime),
            },
        });
        self.callers.lock().insert(key, Caller { account, arn });
        Ok(reply)
    }
}
