//! Where each contract wants a provider's conditions and readiness.

use std::borrow::Cow;

use serde_json::{Map, Value, json};

/// The API server allows 32 KiB; nobody reads that much in a condition.
const LONGEST_MESSAGE: usize = 4096;

/// The contract that the version a provider works at follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contract {
    V1beta1,
    V1beta2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Truth {
    True,
    False,
    Unknown,
}

impl Truth {
    fn as_str(self) -> &'static str {
        match self {
            Self::True => "True",
            Self::False => "False",
            Self::Unknown => "Unknown",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Condition {
    name: &'static str,
    legacy_name: Option<&'static str>,
    truth: Truth,
    reason: Cow<'static, str>,
    message: String,
    severity: &'static str,
}

impl Condition {
    pub fn new(name: &'static str, truth: Truth, reason: impl Into<Cow<'static, str>>) -> Self {
        Self {
            name,
            legacy_name: Some(name),
            truth,
            reason: reason.into(),
            message: String::new(),
            severity: "Info",
        }
    }

    /// The text must not vary between attempts: no request ids and no times.
    #[must_use]
    pub fn message(mut self, message: impl Into<String>) -> Self {
        self.message = message.into();
        let end = self.message.floor_char_boundary(LONGEST_MESSAGE);
        self.message.truncate(end);
        self
    }

    /// Its name among the deprecated v1beta1 conditions, or `None` to leave it out of them.
    #[must_use]
    pub fn legacy_name(mut self, name: Option<&'static str>) -> Self {
        self.legacy_name = name;
        self
    }

    /// Marks a false v1beta1 condition as a problem rather than as progress.
    #[must_use]
    pub fn warning(mut self) -> Self {
        self.severity = "Warning";
        self
    }

    fn current_form(&self, generation: &Value) -> Value {
        json!({
            "type": self.name,
            "status": self.truth.as_str(),
            "reason": self.reason,
            "message": self.message,
            "observedGeneration": generation,
        })
    }

    fn legacy_form(&self, name: &str) -> Value {
        let mut form = json!({"type": name, "status": self.truth.as_str()});
        if self.truth != Truth::True || !self.message.is_empty() {
            form["reason"] = json!(self.reason);
        }
        if !self.message.is_empty() {
            form["message"] = json!(self.message);
        }
        if self.truth == Truth::False {
            form["severity"] = json!(self.severity);
        }
        form
    }
}

impl Contract {
    /// Sets a condition in an object's JSON. `now` becomes its transition time only if its status
    /// changes, so setting it again changes nothing.
    pub fn set_condition(self, object: &mut Value, condition: &Condition, now: &str) {
        const CURRENT: &[&str] = &["status", "conditions"];
        const DEPRECATED: &[&str] = &["status", "deprecated", "v1beta1", "conditions"];
        match self {
            Self::V1beta1 => {
                let name = condition.legacy_name.unwrap_or(condition.name);
                upsert(place(object, CURRENT), condition.legacy_form(name), now);
            }
            Self::V1beta2 => {
                let form = condition.current_form(&object["metadata"]["generation"]);
                upsert(place(object, CURRENT), form, now);
                if let Some(name) = condition.legacy_name {
                    upsert(place(object, DEPRECATED), condition.legacy_form(name), now);
                }
            }
        }
    }

    /// Sets each in turn, so the last of a name stands. One that it overrules moves no time.
    pub fn set_conditions(self, object: &mut Value, conditions: &[Condition], now: &str) {
        let before = object["status"].clone();
        for condition in conditions {
            self.set_condition(object, condition, now);
        }
        for list in ["/conditions", "/deprecated/v1beta1/conditions"] {
            let (Some(Value::Array(olds)), Some(Value::Array(news))) = (
                before.pointer(list),
                object.pointer_mut(&format!("/status{list}")),
            ) else {
                continue;
            };
            for new in news
                .iter_mut()
                .filter(|new| new["lastTransitionTime"] == now)
            {
                let same =
                    |old: &&Value| old["type"] == new["type"] && old["status"] == new["status"];
                if let Some(time) = olds
                    .iter()
                    .find(same)
                    .and_then(|old| old.get("lastTransitionTime"))
                {
                    new["lastTransitionTime"] = time.clone();
                }
            }
        }
    }

    pub fn remove_condition(self, object: &mut Value, name: &str) {
        if let Some(Value::Array(conditions)) = object.pointer_mut("/status/conditions") {
            conditions.retain(|condition| condition["type"] != name);
        }
    }

    /// The message of the named condition, if its status is `truth`.
    pub fn condition_message<'a>(
        self,
        object: &'a Value,
        name: &str,
        truth: Truth,
    ) -> Option<&'a str> {
        let conditions = object["status"]["conditions"].as_array()?;
        let found = conditions.iter().find(|each| each["type"] == name)?;
        (found["status"] == truth.as_str()).then(|| found["message"].as_str().unwrap_or_default())
    }

    /// Writes both spellings, since core v1.14 still reads `ready` on pools. The object's own type
    /// drops the one that its schema lacks.
    pub fn set_provisioned(self, object: &mut Value) {
        self.set_ready(object, true);
        if self == Self::V1beta2 {
            *place(object, &["status", "initialization", "provisioned"]) = true.into();
        }
    }

    pub fn set_ready(self, object: &mut Value, ready: bool) {
        *place(object, &["status", "ready"]) = ready.into();
    }

    pub fn is_provisioned(self, object: &Value) -> bool {
        let status = &object["status"];
        status["initialization"]["provisioned"] == true || status["ready"] == true
    }
}

fn place<'a>(object: &'a mut Value, path: &[&str]) -> &'a mut Value {
    path.iter().fold(object, |at, step| {
        if !at.is_object() {
            *at = Value::Object(Map::new());
        }
        &mut at[*step]
    })
}

fn upsert(list: &mut Value, mut form: Value, now: &str) {
    let mut conditions = match list.take() {
        Value::Array(conditions) => conditions,
        _ => Vec::new(),
    };
    form["lastTransitionTime"] = now.into();
    match conditions
        .iter_mut()
        .find(|old| old["type"] == form["type"])
    {
        Some(old) => {
            if old["status"] == form["status"] && old["lastTransitionTime"].is_string() {
                form["lastTransitionTime"] = old["lastTransitionTime"].take();
            }
            *old = form;
        }
        // Cluster API lists the summary first.
        None if form["type"] == "Ready" => conditions.insert(0, form),
        None => conditions.push(form),
    }
    *list = conditions.into();
}

#[cfg(test)]
mod tests {
    use super::*;

    fn waiting(message: &str) -> Condition {
        Condition::new("Ready", Truth::False, "Waiting").message(message)
    }

    #[test]
    fn only_a_change_of_status_moves_the_transition_time() {
        let mut object = json!({"metadata": {"generation": 3}});
        let time = |object: &Value| object["status"]["conditions"][0]["lastTransitionTime"].clone();
        Contract::V1beta2.set_condition(&mut object, &waiting("a"), "t1");
        let first = object.clone();
        Contract::V1beta2.set_condition(&mut object, &waiting("a"), "t2");
        assert_eq!(object, first);
        Contract::V1beta2.set_condition(&mut object, &waiting("b"), "t3");
        assert_eq!(time(&object), "t1");
        let ready = Condition::new("Ready", Truth::True, "Ready");
        Contract::V1beta2.set_condition(&mut object, &ready, "t4");
        assert_eq!(time(&object), "t4");
    }

    #[test]
    fn an_overruled_condition_moves_no_time() {
        for contract in [Contract::V1beta1, Contract::V1beta2] {
            let both = [waiting("a"), Condition::new("Ready", Truth::True, "Ready")];
            let mut object = json!({"metadata": {"generation": 3}});
            contract.set_conditions(&mut object, &both, "t1");
            let first = object.clone();
            contract.set_conditions(&mut object, &both, "t2");
            assert_eq!(object, first);
        }
    }

    #[test]
    fn each_contract_gets_its_own_shape() {
        let legacy = json!([{
            "type": "Ready", "status": "False", "reason": "Waiting", "message": "a",
            "severity": "Info", "lastTransitionTime": "t",
        }]);
        let mut old = json!({"metadata": {"generation": 3}});
        let mut new = old.clone();
        Contract::V1beta1.set_condition(&mut old, &waiting("a"), "t");
        Contract::V1beta2.set_condition(&mut new, &waiting("a"), "t");
        assert_eq!(old["status"], json!({"conditions": legacy}));
        assert_eq!(new["status"]["deprecated"]["v1beta1"]["conditions"], legacy);
        assert_eq!(new["status"]["conditions"][0]["observedGeneration"], 3);
    }
}
