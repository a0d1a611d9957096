//! A stateful layer in front of moto, for what it lacks.
//!
//! Each request is decoded by botocore's description of its API into the JSON that the AWS CLI
//! shows. Tests call and read the account in the same form. `docs/providers/aws.md` says which
//! part is moto's and which is written here from the API reference.

mod account;
mod backend;
mod call;
pub mod eks;
mod error;
mod faults;
mod filters;
pub mod images;
mod inventory;
mod json;
mod kinds;
mod kubelets;
mod network;
mod policy;
mod s3;
mod server;
mod sts;
mod tagging;
mod wire;
mod world;

use std::collections::HashMap;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use tokio_util::sync::DropGuard;

pub use account::Account;
pub use call::Call;
pub use error::ApiError;
pub use faults::{Fault, Injected, On};
pub use json::tags;
pub use kinds::Kind;
pub use network::Network;
pub use server::{decode, failure};

use backend::Backend;

pub const REGION: &str = "us-east-1";

/// Stops, with moto, when it is dropped.
pub struct FakeAws {
    url: String,
    cloud: Arc<Cloud>,
    _stop: DropGuard,
}

struct Cloud {
    backend: Arc<Backend>,
    /// By access key.
    callers: Mutex<HashMap<String, Caller>>,
}

#[derive(Clone)]
struct Caller {
    account: Account,
    arn: String,
}

impl FakeAws {
    pub async fn start() -> Result<Self> {
        let cloud = Arc::new(Cloud {
            backend: Arc::new(Backend::start().await?),
            callers: Mutex::default(),
        });
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        Ok(Self {
            url: format!("http://{}", listener.local_addr()?),
            _stop: server::spawn(listener, cloud.clone())?,
            cloud,
        })
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// A new account, as `clusterawsadm` leaves it.
    pub async fn account(&self) -> Result<Account> {
        let account = {
            let mut callers = self.cloud.callers.lock();
            let id = format!("3{:011}", callers.len());
            let arn = format!("arn:aws:iam::{id}:user/bootstrapper");
            let account = Account::new(id, &self.url, self.cloud.backend.clone());
            let caller = Caller {
                account: account.clone(),
                arn,
            };
            callers.insert(account.key_id(), caller);
            account
        };
        // moto makes an account on first use, which should not count against a manager's deadline.
        account.all(Kind::Vpc).await?;
        Ok(account)
    }
}
