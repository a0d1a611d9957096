//! Small pages for every list that can have pages, so that a client which reads only one is caught.

use std::collections::HashMap;

use serde_json::Value;

use crate::backend::model;
use crate::error::Answer;
use crate::json::{Json, new_id};

const PAGE: usize = 5;

/// By token: the reply that is left.
#[derive(Default)]
pub(crate) struct Pages(HashMap<String, Value>);

impl Pages {
    /// The next page, if the request has a token of ours.
    pub fn resume(&mut self, service: &str, action: &str, params: &Value) -> Answer<Option<Value>> {
        let paging = model(service)?.pagination.get(action);
        let rest = paging.and_then(|it| self.0.get(params[it["input_token"].str()].str()));
        let rest = rest.cloned();
        rest.map(|rest| self.first(service, action, params, rest))
            .transpose()
    }

    pub fn first(
        &mut self,
        service: &str,
        action: &str,
        params: &Value,
        mut reply: Value,
    ) -> Answer {
        let Some(paging) = model(service)?.pagination.get(action) else {
            return Ok(reply);
        };
        let (list, output) = (paging["result_key"].str(), paging["output_token"].str());
        let limit = params[paging["limit_key"].str()]
            .as_u64()
            .and_then(|it| it.try_into().ok());
        let size = limit.unwrap_or(PAGE).clamp(1, PAGE);
        // What is asked for by id comes whole.
        let names_ids = |(name, value): (&String, &Value)| {
            value.is_array() && !name.contains("Filter") && name != "Owners"
        };
        let is_whole = params
            .as_object()
            .is_some_and(|it| it.iter().any(names_ids));
        if is_whole || output.is_empty() || reply[list].list().len() <= size {
            return Ok(reply);
        }
        let (token, mut rest) = (new_id("page"), reply.clone());
        let (page, later) = rest[list].list().split_at(size);
        (reply[list], rest[list]) = (page.into(), later.into());
        reply[output] = token.as_str().into();
        if let Some(more) = paging["more_results"].as_str() {
            reply[more] = true.into();
        }
        self.0.insert(token, rest);
        Ok(reply)
    }
}
