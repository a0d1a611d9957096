/// The feature gates that admission heeds. The default has the binary's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gates {
    pub eks: bool,
    pub eks_add_roles: bool,
    pub eks_fargate: bool,
    pub eks_iam: bool,
    pub ignition: bool,
    pub machine_pool: bool,
}

impl Default for Gates {
    fn default() -> Self {
        Self {
            eks: true,
            eks_add_roles: false,
            eks_fargate: false,
            eks_iam: false,
            ignition: false,
            machine_pool: true,
        }
    }
}
