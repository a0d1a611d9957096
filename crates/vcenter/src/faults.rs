//! Sorts vSphere's fault types into the classes that decide when a call is tried again.

use capstan_door::{Fault, Why};

use crate::Reference;
use crate::xml::Element;

pub const NOT_AUTHENTICATED: &str = "NotAuthenticated";
pub const OBJECT_GONE: &str = "ManagedObjectNotFound";
pub const NOT_FOUND: &str = "NotFound";

/// Faults that pass by themselves. Subtypes are listed, since a reply names only the exact type.
const PASSING: &[&str] = &[
    "ConcurrentAccess",
    "DatabaseError",
    "FileLocked",
    "HostCommunication",
    "HostNotConnected",
    "HostNotReachable",
    "InvalidCollectorVersion",
    "InvalidDatastoreState",
    "InvalidHostConnectionState",
    "InvalidHostState",
    "InvalidPowerState",
    "InvalidState",
    "InvalidVmState",
    "MethodDisabled",
    "NoActiveHostInCluster",
    "RequestCanceled",
    "ResourceInUse",
    "SystemError",
    "TaskInProgress",
    "Timedout",
    "ToolsUnavailable",
    "VAppTaskInProgress",
    NOT_AUTHENTICATED,
    OBJECT_GONE,
];

const LONGEST_TEXT: usize = 500;

/// `fault` is a `MethodFault`; `text` is the message that vCenter sent beside it.
pub fn classify(operation: &str, fault: &Element, text: &str) -> Fault {
    let name = match fault.type_name() {
        "" => fault.name.trim_end_matches("Fault"),
        name => name,
    };
    let is_word = name.starts_with(char::is_alphabetic)
        && name.len() < 100
        && name.chars().all(|c| c.is_ascii_alphanumeric());
    let name = if is_word { name } else { "SystemError" }.to_owned();
    let text = shortened(text);
    let refused = format!("vCenter refused {operation} with {name}");
    match name.as_str() {
        "InvalidLogin" | "PasswordExpired" => Fault::Denied(Why::new(name, refused)),
        "NoPermission" => {
            let message = format!("{refused}: {}", missing_privileges(fault));
            Fault::Rejected(Why::new(name, message))
        }
        // The text of these can name a task or a lock, which differs from one attempt to the next.
        passing if PASSING.contains(&passing) || passing.starts_with("Insufficient") => {
            Fault::Transient(Why::new(name, refused).with_detail(text))
        }
        _ => {
            let field = match fault.at("invalidProperty").text.as_str() {
                "" => String::new(),
                property => format!(" ({})", shortened(property)),
            };
            Fault::Rejected(Why::new(name, format!("{refused}{field}: {text}")))
        }
    }
}

/// For the `LocalizedMethodFault` of a task or a missing property.
pub fn classify_localized(operation: &str, error: &Element) -> Fault {
    classify(
        operation,
        error.at("fault"),
        &error.at("localizedMessage").text,
    )
}

fn missing_privileges(fault: &Element) -> String {
    let newer = fault.at("missingPrivileges");
    let (privileges, object): (Vec<_>, _) = if newer.exists() {
        (newer.all("privilegeIds").collect(), newer.at("entity"))
    } else {
        (fault.all("privilegeId").collect(), fault.at("object"))
    };
    let privileges: Vec<_> = privileges.iter().map(|id| id.text.as_str()).collect();
    match Reference::read(object) {
        Some(object) => shortened(&format!("grant {} on {object}", privileges.join(", "))),
        None => "the user lacks a privilege".into(),
    }
}

pub fn shortened(text: &str) -> String {
    text.trim().chars().take(LONGEST_TEXT).collect()
}

pub fn is(fault: &Fault, reason: &str) -> bool {
    fault.why().reason == reason
}

/// Turns one expected fault into `None`.
pub fn unless<T>(reason: &str, result: Result<T, Fault>) -> Result<Option<T>, Fault> {
    match result {
        Err(fault) if is(&fault, reason) => Ok(None),
        other => other.map(Some),
    }
}

pub fn bad_reply(operation: &str, problem: impl std::fmt::Display) -> Fault {
    let message = format!("vCenter's reply to {operation} was refused: {problem}");
    Fault::transient("BadReply", message)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn classified(detail: &str) -> Fault {
        classify("Destroy_Task", &Element::parse(detail).unwrap(), "text 123")
    }

    #[test]
    fn faults_are_classed_by_type() {
        for (name, class) in [
            ("InvalidLogin", "denied"),
            ("TaskInProgress", "transient"),
            ("InsufficientMemoryResourcesFault", "transient"),
            ("DuplicateName", "rejected"),
        ] {
            let fault = classified(&format!(r#"<{name}Fault xsi:type="{name}"/>"#));
            assert_eq!((fault.class(), &*fault.why().reason), (class, name));
        }
        assert_eq!(
            classified("<InvalidStateFault/>").why().reason,
            "InvalidState"
        );
        assert_eq!(
            classified(r#"<a xsi:type="b c"/>"#).why().reason,
            "SystemError"
        );
    }

    #[test]
    fn text_that_may_vary_stays_out_of_the_message() {
        let why = classified(r#"<a xsi:type="TaskInProgress"/>"#).why();
        assert!(!why.message.contains("123") && why.detail.unwrap().contains("123"));
    }

    #[test]
    fn a_missing_privilege_is_named_in_either_form() {
        for inner in [
            r#"<object type="Folder">g-1</object><privilegeId>P.Q</privilegeId>"#,
            r#"<missingPrivileges><entity type="Folder">g-1</entity>
               <privilegeIds>P.Q</privilegeIds></missingPrivileges>"#,
        ] {
            let fault = classified(&format!(r#"<a xsi:type="NoPermission">{inner}</a>"#));
            assert!(fault.why().message.ends_with("grant P.Q on Folder:g-1"));
            assert_eq!(fault.class(), "rejected");
        }
    }
}
