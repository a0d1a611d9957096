//! Bootstrap configurations of EKS nodes.

use capstan_manager::Config;
use capstan_reconcile::Controllers;

pub fn register(_config: &Config, controllers: Controllers) -> Controllers {
    controllers
}
