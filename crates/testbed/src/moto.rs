//! Simulated AWS accounts, in moto from PyPI.
//!
//! moto checks neither signatures nor permissions nor trust policies, finishes a stack at once, and
//! leaves some of a deleted stack's resources behind. Put a [`Proxy`](crate::proxy::Proxy) in
//! front of it for refusals and slow states.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, Result, bail, ensure};

use crate::process::{self, Process, Spec};
use crate::{background, tools, wait};

pub const REGION: &str = "us-east-1";

const PACKAGES: &[&str] = &[
    "moto[server]==5.2.1",
    "boto3==1.43.11",
    "botocore==1.43.11",
    "flask==3.1.3",
    "werkzeug==3.1.8",
];
const PID_FILE: &str = "moto.pid";
const LISTENING: &str = "Running on http://127.0.0.1:";
const LAUNCHER: &str = include_str!("moto.py");

pub struct Moto {
    endpoint: Endpoint,
    _process: Process,
}

#[derive(Clone)]
struct Endpoint {
    url: String,
    http: reqwest::Client,
}

/// An account with one user.
#[derive(Clone)]
pub struct Account {
    endpoint: Endpoint,
    id: String,
    pub key_id: String,
    pub secret_key: String,
}

impl Moto {
    pub async fn start() -> Result<Self> {
        Self::cold().await?.warmed().await
    }

    /// Loads each service only when it is first called. CloudFormation alone takes seconds.
    pub async fn cold() -> Result<Self> {
        Self::launch(&process::scratch_dir("moto")?, false).await
    }

    /// Starts one that outlives this process, or adopts the one that runs from `dir`.
    pub async fn detached(dir: &Path) -> Result<Self> {
        Self::launch(dir, true).await?.warmed().await
    }

    /// Its accounts live in memory, and are lost when it stops.
    pub fn runs_detached(dir: &Path) -> bool {
        process::is_detached_running(&dir.join(PID_FILE))
    }

    pub fn stop_detached(dir: &Path) -> Result<()> {
        process::stop_detached(&dir.join(PID_FILE))
    }

    /// Installs moto if the cache lacks it. Returns the interpreter and the folder of packages.
    pub fn install() -> Result<(PathBuf, PathBuf)> {
        let python = tools::on_path("python3").context("moto needs python3 and pip on PATH")?;
        // Compiled extensions suit only one release of the interpreter.
        let release = tools::run(Command::new(&python).arg("--version"))?;
        let key = format!("moto-{}", tools::fingerprint(release + &PACKAGES.join(" ")));
        let packages = tools::install_once(&key, "moto from PyPI", |staging| {
            let mut pip = Command::new(&python);
            pip.args([
                "-m",
                "pip",
                "install",
                "--quiet",
                "--no-compile",
                "--target",
            ]);
            tools::run(pip.arg(staging).args(PACKAGES)).map(drop)
        })?;
        Ok((python, packages))
    }

    async fn launch(dir: &Path, detached: bool) -> Result<Self> {
        let (python, packages) = background::blocking(Self::install).await?;
        fs::create_dir_all(dir)?;
        let log = dir.join("moto.log");
        if !Self::runs_detached(dir) {
            fs::write(&log, "")?;
        }
        // -S keeps the machine's own packages out.
        let mut spec = Spec::new(python, log)
            .args(["-S", "-u", "-c", LAUNCHER])
            // Compiling moto anew would be most of each start.
            .env("PYTHONDONTWRITEBYTECODE", "")
            .env("PYTHONPYCACHEPREFIX", packages.join("bytecode"))
            .env("PYTHONPATH", packages)
            .env("MOTO_DISABLE_GLOBAL_CORS", "true")
            .env("AWS_EC2_METADATA_DISABLED", "true")
            .env("MOTO_EC2_LOAD_DEFAULT_AMIS", "false")
            .env("MOTO_IAM_LOAD_MANAGED_POLICIES", "true");
        if detached {
            spec = spec.detached(dir.join(PID_FILE));
        }
        let process = spec.spawn()?;
        let port = || -> Option<u16> {
            let log = process.log();
            log.split_once(LISTENING)?
                .1
                .split_once('\n')?
                .0
                .parse()
                .ok()
        };
        wait::until("moto", || port().is_some() || !process.is_running()).await?;
        process.ensure_running()?;
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]);
        let http = http.timeout(wait::PATIENCE).pool_max_idle_per_host(0);
        let endpoint = Endpoint {
            url: format!("http://127.0.0.1:{}", port().context("moto's port")?),
            http: http.build()?,
        };
        Ok(Self {
            endpoint,
            _process: process,
        })
    }

    /// Loading these takes seconds, which would count against a manager's deadline.
    async fn warmed(self) -> Result<Self> {
        let first = self.endpoint.account("123456789012".into());
        first.call("ec2", "DescribeVpcs", &[]).await?;
        first.call("cloudformation", "ListStacks", &[]).await?;
        Ok(self)
    }

    pub fn url(&self) -> &str {
        &self.endpoint.url
    }

    /// A new, empty account.
    pub async fn account(&self) -> Result<Account> {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let count = COUNT.fetch_add(1, Ordering::Relaxed);
        let id = format!("2{:07}{count:04}", std::process::id());
        self.account_with_id(&id).await
    }

    /// The account of that id, with a new user.
    pub async fn account_with_id(&self, id: &str) -> Result<Account> {
        let mut account = self.endpoint.account(id.into());
        let user = format!("user-{:08x}", fastrand::u32(..));
        let user = [("UserName", user.as_str())];
        account.call("iam", "CreateUser", &user).await?;
        let key = account.call("iam", "CreateAccessKey", &user).await?;
        account.key_id = texts(&key, "AccessKeyId").concat();
        account.secret_key = texts(&key, "SecretAccessKey").concat();
        Ok(account)
    }
}

impl Endpoint {
    fn account(&self, id: String) -> Account {
        Account {
            endpoint: self.clone(),
            id,
            key_id: "none".into(),
            secret_key: String::new(),
        }
    }
}

impl Account {
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The variables under which a manager works in this account, and finds no other credentials.
    pub fn env(&self) -> Vec<(&'static str, String)> {
        vec![
            ("AWS_ENDPOINT_URL", self.endpoint.url.clone()),
            ("AWS_ACCESS_KEY_ID", self.key_id.clone()),
            ("AWS_SECRET_ACCESS_KEY", self.secret_key.clone()),
            ("AWS_SESSION_TOKEN", String::new()),
            ("AWS_EC2_METADATA_DISABLED", "true".into()),
            ("AWS_SHARED_CREDENTIALS_FILE", "/dev/null".into()),
            ("AWS_CONFIG_FILE", "/dev/null".into()),
        ]
    }

    /// Calls `ec2`, `iam`, `sts` or `cloudformation` in [`REGION`], and returns the reply's XML.
    pub async fn call(&self, service: &str, action: &str, form: &[(&str, &str)]) -> Result<String> {
        let version = match service {
            "cloudformation" => "2010-05-15",
            "ec2" => "2016-11-15",
            "iam" => "2010-05-08",
            "sts" => "2011-06-15",
            _ => bail!("the API version of {service} is not known"),
        };
        // moto routes by the scope of the signature.
        let scope = format!("{}/20260101/{REGION}/{service}/aws4_request", self.key_id);
        let signature =
            format!("AWS4-HMAC-SHA256 Credential={scope}, SignedHeaders=host, Signature=0");
        let request = (self.endpoint.http.post(&self.endpoint.url))
            .header("authorization", signature)
            .header("x-moto-account-id", &self.id)
            .form(&[&[("Action", action), ("Version", version)], form].concat());
        let reply = request.send().await?;
        let (status, text) = (reply.status(), reply.text().await?);
        ensure!(status.is_success(), "{action}: {status}: {text}");
        Ok(text)
    }

    /// Every stack, role, customer's policy and OIDC provider, as `KIND NAME`, sorted.
    pub async fn inventory(&self) -> Result<Vec<String>> {
        let mut lines = Vec::new();
        for (kind, service, action, element) in [
            ("stack", "cloudformation", "DescribeStacks", "StackName"),
            ("role", "iam", "ListRoles", "RoleName"),
            ("policy", "iam", "ListPolicies", "PolicyName"),
            ("provider", "iam", "ListOpenIDConnectProviders", "Arn"),
        ] {
            let form: &[_] = match kind {
                "policy" => &[("Scope", "Local")],
                _ => &[],
            };
            let names = texts(&self.call(service, action, form).await?, element);
            lines.extend(names.iter().map(|name| format!("{kind} {name}")));
        }
        lines.sort();
        Ok(lines)
    }
}

/// The content of every element of that name, still escaped.
pub fn texts(xml: &str, element: &str) -> Vec<String> {
    let (open, close) = (format!("<{element}>"), format!("</{element}>"));
    let rests = xml.split(&open).skip(1);
    let texts = rests.filter_map(|rest| Some(rest.split_once(&close)?.0.to_owned()));
    texts.collect()
}
