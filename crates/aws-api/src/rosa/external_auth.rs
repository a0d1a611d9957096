use capstan_api::object;

object! {
    pub struct ExternalAuthProvider {
        required {
            /// The provider's name.
            #[schemars(length(min = 1))]
            pub name: String,
            /// Who signs the tokens.
            pub issuer: TokenIssuer,
        }
        /// The clients with which the cluster's own components log users in.
        #[schemars(length(max = 20), extend("x-kubernetes-list-type" = "map"))]
        #[schemars(extend("x-kubernetes-list-map-keys" = ["componentNamespace", "componentName"]))]
        pub oidc_clients: Vec<OidcClient>,
        /// How claims become a user name and groups.
        pub claim_mappings: Option<ClaimMappings>,
        /// Claims that every token must have.
        #[schemars(extend("x-kubernetes-list-type" = "atomic"))]
        pub claim_validation_rules: Vec<ClaimValidationRule>,
    }

    pub struct TokenIssuer {
        required {
            /// The issuer's HTTPS address.
            #[serde(rename = "issuerURL")]
            #[schemars(pattern(r"^https:\/\/[^\s]"))]
            pub issuer_url: String,
            /// The audiences, one of which a token must have.
            #[schemars(length(min = 1, max = 10), inner(length(min = 1)))]
            #[schemars(extend("x-kubernetes-list-type" = "set"))]
            pub audiences: Vec<String>,
        }
        /// A ConfigMap whose key ca-bundle.crt holds the certificates to trust.
        pub issuer_certificate_authority: Option<NameReference>,
    }

    pub struct OidcClient {
        required {
            /// The component that uses this client.
            #[schemars(length(min = 1, max = 256))]
            pub component_name: String,
            /// The component's namespace.
            #[schemars(length(min = 1, max = 63))]
            pub component_namespace: String,
            /// The client's id at the issuer.
            #[serde(rename = "clientID")]
            #[schemars(length(min = 1))]
            pub client_id: String,
            /// A Secret whose key clientSecret holds the client's secret.
            pub client_secret: NameReference,
        }
        /// Further scopes to ask for.
        #[schemars(extend("x-kubernetes-list-type" = "set"))]
        pub extra_scopes: Vec<String>,
    }

    pub struct NameReference {
        required {
            /// The name of an object in this namespace.
            pub name: String,
        }
    }

    pub struct ClaimMappings {
        /// Where the user's name comes from.
        pub username: Option<UsernameMapping>,
        /// Where the user's groups come from.
        pub groups: Option<GroupsMapping>,
    }

    #[schemars(extend("x-kubernetes-validations" = [{
        "rule": "self.prefixPolicy == 'Prefix' ? has(self.prefix) : !has(self.prefix)",
        "message": "prefix must be set if prefixPolicy is 'Prefix', but must remain unset otherwise",
    }]))]
    pub struct UsernameMapping {
        required {
            /// The claim that holds the name.
            pub claim: String,
        }
        /// Whether names get a prefix. If empty, all but email addresses get the issuer's address.
        #[schemars(extend("enum" = ["", "NoPrefix", "Prefix"]))]
        pub prefix_policy: Option<String>,
        /// The prefix, where `prefixPolicy` is Prefix.
        #[schemars(length(min = 1))]
        pub prefix: String,
    }

    pub struct GroupsMapping {
        required {
            /// The claim that lists the groups.
            pub claim: String,
        }
        /// Put before each group's name.
        pub prefix: String,
    }

    pub struct ClaimValidationRule {
        required {
            /// The sort of rule.
            #[serde(rename = "type")]
            #[schemars(extend("default" = "RequiredClaim", "enum" = ["RequiredClaim"]))]
            pub type_: String,
            /// The claim and its value.
            pub required_claim: RequiredClaim,
        }
    }

    pub struct RequiredClaim {
        required {
            /// The claim's name.
            #[schemars(length(min = 1))]
            pub claim: String,
            /// The value that it must have.
            #[schemars(length(min = 1))]
            pub required_value: String,
        }
    }
}
