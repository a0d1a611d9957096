use crate::calls::{Call, EC2};
use crate::{Aws, Reply};

impl Aws {
    pub fn set_interface_groups(&self, id: &str, groups: &[String]) -> Reply<'_, ()> {
        let request = self.clients.ec2.modify_network_interface_attribute();
        let request = request
            .network_interface_id(id)
            .set_groups(Some(groups.into()));
        let call = Call::new(EC2, "ModifyNetworkInterfaceAttribute", request.send());
        Box::pin(self.update(format!("the security groups of interface {id}"), call))
    }

    /// Never takes the address from something else.
    pub fn associate_address(&self, allocation: &str, interface: &str) -> Reply<'_, ()> {
        let request = (self.clients.ec2.associate_address())
            .allocation_id(allocation)
            .network_interface_id(interface)
            .allow_reassociation(false);
        let call = Call::new(EC2, "AssociateAddress", request.send());
        Box::pin(self.update(format!("the public address of interface {interface}"), call))
    }
}
