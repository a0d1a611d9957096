//! Access tokens for AKS clusters, with the credentials that ASO uses.

mod login;

use std::ops::Deref;

use capstan_arm::{Credentials, Proof};
use capstan_reconcile::{Cloud, Door, Fault};

pub use login::Login;

pub struct Entra(capstan_arm::Entra);

impl Cloud for Entra {
    type Credentials = Credentials;
    const SERVICE: &'static str = "entra";

    fn account(credentials: &Credentials) -> String {
        format!("{}/{}", credentials.tenant, credentials.client)
    }

    async fn connect(door: Door, credentials: &Credentials) -> Result<Self, Fault> {
        let cure = "correct ASO's credential Secret";
        capstan_arm::Entra::new(door, credentials, None, cure).map(Self)
    }
}

impl Deref for Entra {
    type Target = capstan_arm::Entra;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}
