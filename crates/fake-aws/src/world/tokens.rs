//! Client tokens: a repeated request makes nothing, and another one with the same token is refused.

use serde_json::{Value, json};

use super::World;
use crate::Kind;
use crate::error::{Answer, require};
use crate::json::Json;
use crate::kinds::is_live;

const LONGEST: usize = 64;

fn key(action: &str, params: &Value) -> Option<[String; 2]> {
    let token = match action {
        "CreateSecret" => format!(
            "{} {}",
            params["Name"].str(),
            params["ClientRequestToken"].as_str()?
        ),
        _ => params["ClientToken"].as_str()?.into(),
    };
    Some([action.into(), token])
}

impl World {
    pub(super) async fn repeated(&mut self, action: &str, params: &Value) -> Answer<Option<Value>> {
        let longest = if action.contains("LaunchTemplate") {
            2 * LONGEST
        } else {
            LONGEST
        };
        let token = params["ClientToken"].str();
        require!(
            token.is_ascii() && token.len() <= longest,
            "InvalidParameterValue",
            "A client token has at most {longest} ASCII characters"
        );
        let Some((before, mut reply)) = key(action, params)
            .and_then(|it| self.tokens.get(&it))
            .cloned()
        else {
            return Ok(None);
        };
        let mismatch = if action == "CreateSecret" {
            "ResourceExistsException"
        } else {
            "IdempotentParameterMismatch"
        };
        require!(
            before == *params,
            mismatch,
            "Arguments on this idempotent request are inconsistent with arguments used in previous request(s)."
        );
        // The reply shows the resource as it is now.
        if action == "RunInstances" {
            let instance = self
                .need(Kind::Instance, reply["Instances"][0]["InstanceId"].str())
                .await?;
            require!(
                is_live(&instance),
                "IdempotentInstanceTerminated",
                "The client token was used for an instance that has been terminated."
            );
            reply["Instances"][0] = instance;
        } else if action == "CreateNatGateway" {
            let gateway = self
                .need(Kind::NatGateway, reply["NatGateway"]["NatGatewayId"].str())
                .await?;
            reply = json!({"NatGateway": gateway});
        }
        Ok(Some(reply))
    }

    pub(super) fn remember(&mut self, action: &str, params: &Value, reply: &Value) {
        if action == "DeleteSecret" {
            // A secret's token is the id of its version, and goes with it.
            self.tokens
                .retain(|key, it| key[0] != "CreateSecret" || it.1["Name"] != reply["Name"]);
        }
        let entry = key(action, params).map(|key| (key, (params.clone(), reply.clone())));
        self.tokens.extend(entry);
    }
}
