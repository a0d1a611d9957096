//! How an AWS resource says whose it is.

use capstan_aws::{Aws, Tags, account_of};
use capstan_reconcile::{Fault, Mark, Ownership, Proof};

/// Of every tag that is ours, which no additional tag may set.
pub const PREFIX: &str = "capstan.dev/";
pub const NAMESPACE: &str = "capstan.dev/namespace";
const NAME: &str = "capstan.dev/name";
pub const TOKEN: &str = "capstan.dev/token";

pub fn tags(mark: &Mark) -> Tags {
    let pairs = [
        (NAMESPACE, &mark.namespace),
        (NAME, &mark.name),
        (TOKEN, &mark.token),
    ];
    pairs.map(|(key, value)| (key.into(), value.clone())).into()
}

pub fn marked(mut others: Tags, proof: &Proof) -> Tags {
    others.extend(tags(proof.mark()));
    others
}

pub fn is_mark(key: &str) -> bool {
    [NAMESPACE, NAME, TOKEN].contains(&key)
}

/// Judges a resource by its tags. One without a mark may be the Go provider's: `claims` are its
/// keys, its id ahead of its name, and are empty if it does not look like that provider's work.
pub fn judge(proof: &Proof, resource: &str, tags: &Tags, claims: &[String]) -> Ownership {
    let tag = |key| tags.get(key).cloned().unwrap_or_default();
    let mark = tags.keys().any(|key| is_mark(key)).then(|| Mark {
        namespace: tag(NAMESPACE),
        name: tag(NAME),
        token: tag(TOKEN),
    });
    let mut verdicts = claims
        .iter()
        .map(|claim| proof.owns(resource, mark.as_ref(), Some(claim)));
    let decided = verdicts.find(|verdict| !matches!(verdict, Ownership::Foreign(_)));
    decided.unwrap_or_else(|| proof.owns(resource, mark.as_ref(), None))
}

/// In another account everything would look gone, and be made again or left behind. `made` is the
/// ARN of something that was made, if any was.
pub fn same_account(aws: &Aws, made: &str) -> Result<(), Fault> {
    match account_of(made) {
        Some(account) if account != aws.account() => Err(Fault::rejected(
            "AccountChanged",
            format!(
                "this object's resources are in account {account}, but its identity now leads to \
                 account {}; use an identity of the first",
                aws.account()
            ),
        )),
        _ => Ok(()),
    }
}
