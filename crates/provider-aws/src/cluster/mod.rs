//! AWSCluster, and the network that EKS shares with it.

use capstan_manager::Config;
use capstan_reconcile::Controllers;

pub fn register(_config: &Config, controllers: Controllers) -> Controllers {
    controllers
}
