//! Machine pools and Fargate profiles.

use capstan_api::{Admission, Kind, kind, object};

use crate::Gates;

object! {
    pub struct Placeholder {
        pub name: String,
    }
}

kind! {
    pub struct AwsMachinePool { spec: Placeholder }
    kind: Kind::namespaced(crate::GROUP, "AWSMachinePool", "awsmachinepools", crate::VERSIONS),
    define: |it| it,
}

kind! {
    pub struct AwsManagedMachinePool { spec: Placeholder }
    kind: Kind::namespaced(crate::GROUP, "AWSManagedMachinePool", "awsmanagedmachinepools", crate::VERSIONS),
    define: |it| it,
}

kind! {
    pub struct AwsFargateProfile { spec: Placeholder }
    kind: Kind::namespaced(crate::GROUP, "AWSFargateProfile", "awsfargateprofiles", crate::VERSIONS),
    define: |it| it,
}

pub(crate) fn admit(admission: Admission, _gates: Gates) -> Admission {
    admission
}
