//! A thin client for vCenter's SOAP, storage policy and REST APIs.
//!
//! A [`Client`] is one session. It logs in at the first call, keeps the session alive with its
//! property watch, logs in again when the session expires, and logs out when closed or dropped.
//! Every call goes through a [`capstan_door::Door`]. A refusal by vCenter becomes a
//! [`capstan_door::Fault`] whose reason is the name of the vSphere fault type.

mod client;
mod config;
mod device;
mod endpoint;
mod faults;
mod groups;
mod inventory;
mod library;
mod memo;
mod modules;
mod network;
mod packed;
mod paths;
mod properties;
mod rest;
mod session;
mod storage;
mod tags;
mod task;
mod tls;
mod transport;
mod vm;
mod watch;
mod xml;

pub use client::{About, Client};
pub use config::{Allocation, CloneSpec, Config, Key};
pub use device::{DeviceChange, Devices, Disk, Nic, Pci, Provisioning};
pub use endpoint::{Endpoint, Login, Thumbprint};
pub use groups::Groups;
pub use library::{LibraryItem, Placement};
pub use network::Network;
pub use paths::{Entity, Sought};
pub use properties::Reference;
pub use task::{Creation, Outcome};
pub use vm::{GuestNic, Power, Vm};
pub use watch::Wake;
