//! The parts of a cloud-config that both kinds have.

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use capstan_aws_api::bootstrap::{DiskSetup, File, Ntp, SecretKey, User};
use capstan_reconcile::Fault;

use super::text::{lines, quoted, scalar, scalar_or_number};

/// Gives the content at a key of a Secret.
pub type Read<'a> = &'a (dyn Fn(&SecretKey) -> Result<Vec<u8>, Fault> + Sync);

pub struct Host<'a> {
    pub files: &'a [File],
    pub ntp: Option<&'a Ntp>,
    pub users: &'a [User],
    pub disk_setup: Option<&'a DiskSetup>,
    pub mounts: &'a [Vec<String>],
}

/// YAML in which each line begins with its line break.
#[derive(Default)]
pub struct Sections {
    pub files: String,
    pub others: String,
}

#[derive(Default)]
pub struct Yaml(pub String);

impl Yaml {
    pub fn line(&mut self, column: usize, text: &str) {
        self.0.push_str(&format!("\n{}{text}", " ".repeat(column)));
    }

    /// Leaves out a field that is empty.
    pub fn text(&mut self, column: usize, key: &str, text: &str) {
        if !text.is_empty() {
            self.line(column, &format!("{key}: {}", scalar(text)));
        }
    }

    pub fn flag(&mut self, column: usize, key: &str, value: Option<bool>) {
        if let Some(value) = value {
            self.line(column, &format!("{key}: {value}"));
        }
    }

    /// Leaves out a list that is empty.
    fn list(&mut self, column: usize, key: &str, items: &[String]) {
        if !items.is_empty() {
            self.line(column, &format!("{key}:"));
        }
        for item in items {
            self.line(column + 2, &format!("- {}", scalar(item.trim())));
        }
    }
}

impl Host<'_> {
    /// The names of the Secrets that it takes content from.
    pub fn secrets(&self) -> BTreeSet<String> {
        let files = self.files.iter().map(|it| &it.content_from);
        let sources = files.chain(self.users.iter().map(|it| &it.passwd_from));
        sources.flatten().map(|it| it.secret.name.clone()).collect()
    }

    pub fn sections(&self, read: Read<'_>) -> Result<Sections, Fault> {
        let (mut files, mut others) = (Yaml::default(), Yaml::default());
        if !self.files.is_empty() {
            files.line(0, "write_files:");
        }
        for it in self.files {
            file(&mut files, it, read)?;
        }
        if let Some(ntp) = self.ntp {
            others.line(0, "ntp:");
            others.flag(2, "enabled", ntp.enabled);
            others.list(2, "servers", &ntp.servers);
        }
        if !self.users.is_empty() {
            others.line(0, "users:");
        }
        for it in self.users {
            user(&mut others, it, read)?;
        }
        if let Some(setup) = self.disk_setup {
            disks(&mut others, setup);
        }
        if !self.mounts.is_empty() {
            others.line(0, "mounts:");
        }
        for mount in self.mounts {
            others.line(2, "-");
            for field in mount {
                others.line(4, &format!("- {}", scalar_or_number(field)));
            }
        }
        Ok(Sections {
            files: files.0,
            others: others.0,
        })
    }
}

fn file(yaml: &mut Yaml, file: &File, read: Read<'_>) -> Result<(), Fault> {
    let content = match &file.content_from {
        Some(source) => String::from_utf8(read(&source.secret)?),
        None => Ok(file.content.clone()),
    };
    let (content, encoding) = match (content, file.encoding.as_str()) {
        (Ok(text), encoding) => (text, encoding),
        (Err(binary), "") => (BASE64_STANDARD.encode(binary.as_bytes()), "base64"),
        (Err(binary), "gzip") => (BASE64_STANDARD.encode(binary.as_bytes()), "gzip+base64"),
        (Err(_), encoding) => {
            let message = format!(
                "the content of {} is not {encoding}; remove its encoding",
                file.path
            );
            return Err(Fault::rejected("InvalidSecret", message));
        }
    };
    yaml.line(2, &format!("- path: {}", scalar(file.path.trim())));
    if !encoding.is_empty() {
        yaml.line(4, &format!("encoding: {}", quoted(encoding)));
    }
    yaml.text(4, "owner", file.owner.trim());
    let mode = file.permissions.trim();
    match !mode.is_empty() && mode.chars().all(|c| c.is_ascii_digit()) {
        true => yaml.line(4, &format!("permissions: '{mode}'")),
        false => yaml.text(4, "permissions", mode),
    }
    yaml.flag(4, "append", file.append.then_some(true));
    yaml.line(4, &format!("content: {}", lines(&content, 6)));
    Ok(())
}

fn user(yaml: &mut Yaml, user: &User, read: Read<'_>) -> Result<(), Fault> {
    let password = match &user.passwd_from {
        Some(source) => String::from_utf8_lossy(&read(&source.secret)?).into_owned(),
        None => user.passwd.clone(),
    };
    yaml.line(2, &format!("- name: {}", scalar(user.name.trim())));
    yaml.text(4, "passwd", password.trim_start_matches('\u{feff}').trim());
    yaml.text(4, "gecos", user.gecos.trim());
    yaml.text(4, "groups", user.groups.trim());
    yaml.text(4, "homedir", user.home_dir.trim());
    yaml.flag(4, "inactive", user.inactive.filter(|it| *it));
    yaml.flag(4, "lock_passwd", user.lock_password);
    yaml.text(4, "shell", user.shell.trim());
    yaml.text(4, "primary_group", user.primary_group.trim());
    match user.sudo.trim() {
        // cloud-init's word for no rule, which as text would be a broken one.
        "false" | "False" => yaml.flag(4, "sudo", Some(false)),
        rule => yaml.text(4, "sudo", rule),
    }
    yaml.list(4, "ssh_authorized_keys", &user.ssh_authorized_keys);
    Ok(())
}

fn disks(yaml: &mut Yaml, setup: &DiskSetup) {
    yaml.line(0, "disk_setup:");
    for disk in &setup.partitions {
        yaml.line(2, &format!("{}:", scalar(&disk.device)));
        yaml.text(4, "table_type", &disk.table_type);
        yaml.flag(4, "layout", Some(disk.layout));
        yaml.flag(4, "overwrite", disk.overwrite);
    }
    yaml.line(0, "fs_setup:");
    for system in &setup.filesystems {
        yaml.line(2, &format!("- label: {}", scalar(&system.label)));
        yaml.text(4, "filesystem", &system.filesystem);
        yaml.text(4, "device", &system.device);
        if !system.partition.is_empty() {
            yaml.line(
                4,
                &format!("partition: {}", scalar_or_number(&system.partition)),
            );
        }
        yaml.flag(4, "overwrite", system.overwrite);
        yaml.list(4, "extra_opts", &system.extra_opts);
    }
}
