//! Black-box tests of capa-manager on EC2 and EKS.
