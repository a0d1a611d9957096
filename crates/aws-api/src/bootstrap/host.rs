//! What cloud-init sets up, under either kind of configuration.

use capstan_api::object;

object! {
    pub struct File {
        required {
            /// Where to write it.
            pub path: String,
        }
        /// Its owner, as `user:group`.
        pub owner: String,
        /// Its mode, such as `0640`.
        pub permissions: String,
        /// How the content is encoded.
        #[schemars(extend("enum" = ["base64", "gzip", "gzip+base64"]))]
        pub encoding: String,
        /// Whether to add to a file that exists.
        pub append: bool,
        /// Its content.
        pub content: String,
        /// Where its content comes from instead.
        pub content_from: Option<SecretSource>,
    }

    pub struct SecretSource {
        required {
            /// A key of a Secret in this namespace.
            pub secret: SecretKey,
        }
    }

    pub struct SecretKey {
        required {
            /// The Secret's name.
            pub name: String,
            /// The key.
            pub key: String,
        }
    }

    pub struct User {
        required {
            /// The login name.
            pub name: String,
        }
        /// The full name.
        pub gecos: String,
        /// Further groups, separated by commas.
        pub groups: String,
        /// The home directory.
        pub home_dir: String,
        /// Whether the account is disabled.
        pub inactive: Option<bool>,
        /// The login shell.
        pub shell: String,
        /// The hash of the password.
        pub passwd: String,
        /// Where that hash comes from instead.
        pub passwd_from: Option<SecretSource>,
        /// The primary group.
        pub primary_group: String,
        /// Whether logging in by password is refused.
        pub lock_password: Option<bool>,
        /// A rule for sudo.
        pub sudo: String,
        /// Public keys that may log in.
        pub ssh_authorized_keys: Vec<String>,
    }

    pub struct Ntp {
        /// The time servers.
        pub servers: Vec<String>,
        /// Whether the clock is kept in step with them.
        pub enabled: Option<bool>,
    }

    pub struct DiskSetup {
        /// The disks to partition.
        pub partitions: Vec<Partition>,
        /// The file systems to make.
        pub filesystems: Vec<Filesystem>,
    }

    pub struct Partition {
        required {
            /// The disk.
            pub device: String,
            /// Whether it gets one partition that fills it.
            pub layout: bool,
        }
        /// Whether to go ahead on a disk that is in use.
        pub overwrite: Option<bool>,
        /// `mbr` or `gpt`.
        pub table_type: String,
    }

    pub struct Filesystem {
        required {
            /// The disk.
            pub device: String,
            /// The type of file system.
            pub filesystem: String,
            /// Its label.
            pub label: String,
        }
        /// A partition's number, `auto`, `any` or `none`.
        pub partition: String,
        /// Whether to replace a file system that is there.
        pub overwrite: Option<bool>,
        /// Further arguments for mkfs.
        pub extra_opts: Vec<String>,
    }
}
