//! The rules for security rules.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::error::{Result, require};
use super::json::{at, default, items, items_mut, same, text};

pub fn admit_security_group(body: &mut Value) -> Result {
    let mut priorities = BTreeSet::new();
    for rule in items_mut(body, "/properties/securityRules") {
        let name = text(rule, "/name").to_owned();
        let rule = &mut rule["properties"];
        let priority = rule["priority"].as_u64().unwrap_or_default();
        require!(
            (100..=4096).contains(&priority),
            400,
            "SecurityRuleInvalidPriority",
            "{name} needs a priority from 100 to 4096."
        );
        for (field, values) in [
            ("protocol", &["*", "Ah", "Esp", "Icmp", "Tcp", "Udp"][..]),
            ("access", &["Allow", "Deny"]),
            ("direction", &["Inbound", "Outbound"]),
        ] {
            let given = rule[field].as_str().unwrap_or_default();
            let spelt = values.iter().find(|it| same(it, given));
            require!(
                spelt.is_some(),
                400,
                "InvalidRequestFormat",
                "{name} needs a {field} of {values:?}."
            );
            rule[field] = json!(spelt);
        }
        require!(
            priorities.insert((rule["direction"].to_string(), priority)),
            400,
            "SecurityRuleConflict",
            "{name} has the priority and direction of another rule."
        );
        for (one, many) in [
            ("/sourceAddressPrefix", "/sourceAddressPrefixes"),
            ("/destinationAddressPrefix", "/destinationAddressPrefixes"),
            ("/sourcePortRange", "/sourcePortRanges"),
            ("/destinationPortRange", "/destinationPortRanges"),
        ] {
            require!(
                text(rule, one).is_empty() != items(rule, many).is_empty(),
                400,
                "SecurityRuleParametersMissing",
                "{name} needs exactly one of {one} and {many}."
            );
            default(at(rule, many), &json!([]));
        }
        require!(
            text(rule, "/description").chars().count() <= 140,
            400,
            "SecurityRuleDescriptionTooLong",
            "The description of {name} is over 140 characters."
        );
    }
    Ok(())
}
