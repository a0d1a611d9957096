---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-aws
    cluster.x-k8s.io/v1alpha3: v1alpha3
    cluster.x-k8s.io/v1alpha4: v1alpha4
    cluster.x-k8s.io/v1beta1: v1beta1_v1beta2
    clusterctl.cluster.x-k8s.io: ""
    clusterctl.cluster.x-k8s.io/move-hierarchy: ""
  name: awsclustercontrolleridentities.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: AWSClusterControllerIdentity
    listKind: AWSClusterControllerIdentityList
    plural: awsclustercontrolleridentities
    shortNames:
    - awsci
    singular: awsclustercontrolleridentity
  scope: Cluster
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: false
    storage: false
  - name: v1beta2
    schema:
      openAPIV3Schema:
        description: Says which namespaces may use the manager's own AWS credentials.
        properties:
          apiVersion:
            description: The group and version of this object's schema.
            type: string
          kind:
            description: The kind of this object.
            type: string
          metadata:
            type: object
          spec:
            description: What is wanted.
            properties:
              allowedNamespaces:
                description: "The namespaces that may use the identity: none if unset, all if `{}`, and otherwise those that the list or the selector names."
                nullable: true
                properties:
                  list:
                    description: Namespaces by name.
                    items:
                      type: string
                    nullable: true
                    type: array
                  selector:
                    description: Namespaces by label. An empty selector adds none.
                    properties:
                      matchExpressions:
                        description: Requirements that must all be met.
                        items:
                          description: A requirement on one label.
                          properties:
                            key:
                              description: The label.
                              type: string
                            operator:
                              description: In, NotIn, Exists or DoesNotExist.
                              type: string
                            values:
                              description: The values for In and NotIn.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                          required:
                          - key
                          - operator
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: Labels that must all be present with these values.
                        type: object
                    type: object
                    x-kubernetes-map-type: atomic
                type: object
            type: object
        type: object
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-aws
    cluster.x-k8s.io/v1alpha3: v1alpha3
    cluster.x-k8s.io/v1alpha4: v1alpha4
    cluster.x-k8s.io/v1beta1: v1beta1_v1beta2
    clusterctl.cluster.x-k8s.io: ""
    clusterctl.cluster.x-k8s.io/move-hierarchy: ""
  name: awsclusterroleidentities.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: AWSClusterRoleIdentity
    listKind: AWSClusterRoleIdentityList
    plural: awsclusterroleidentities
    shortNames:
    - awsri
    singular: awsclusterroleidentity
  scope: Cluster
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: false
    storage: false
  - name: v1beta2
    schema:
      openAPIV3Schema:
        description: An IAM role to assume, and the namespaces that may use it.
        properties:
          apiVersion:
            description: The group and version of this object's schema.
            type: string
          kind:
            description: The kind of this object.
            type: string
          metadata:
            type: object
          spec:
            description: What is wanted.
            properties:
              allowedNamespaces:
                description: "The namespaces that may use the identity: none if unset, all if `{}`, and otherwise those that the list or the selector names."
                nullable: true
                properties:
                  list:
                    description: Namespaces by name.
                    items:
                      type: string
                    nullable: true
                    type: array
                  selector:
                    description: Namespaces by label. An empty selector adds none.
                    properties:
                      matchExpressions:
                        description: Requirements that must all be met.
                        items:
                          description: A requirement on one label.
                          properties:
                            key:
                              description: The label.
                              type: string
                            operator:
                              description: In, NotIn, Exists or DoesNotExist.
                              type: string
                            values:
                              description: The values for In and NotIn.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                          required:
                          - key
                          - operator
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: Labels that must all be present with these values.
                        type: object
                    type: object
                    x-kubernetes-map-type: atomic
                type: object
              durationSeconds:
                description: How long each session lasts. Defaults to 900.
                format: int32
                maximum: 43200
                minimum: 900
                type: integer
              externalID:
                description: The external id that the role's trust policy asks for.
                type: string
              inlinePolicy:
                description: A JSON policy that narrows what each session may do.
                type: string
              policyARNs:
                description: Managed policies that narrow what each session may do.
                items:
                  type: string
                type: array
              roleARN:
                description: The role to assume.
                type: string
              sessionName:
                description: The name that sessions have in CloudTrail.
                type: string
              sourceIdentityRef:
                description: The identity that assumes the role. It must allow the user's namespace too.
                properties:
                  kind:
                    description: The kind of the identity.
                    enum:
                    - AWSClusterControllerIdentity
                    - AWSClusterRoleIdentity
                    - AWSClusterStaticIdentity
                    type: string
                  name:
                    description: The name of the identity.
                    minLength: 1
                    type: string
                required:
                - kind
                - name
                type: object
            required:
            - roleARN
            type: object
        type: object
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-aws
    cluster.x-k8s.io/v1alpha3: v1alpha3
    cluster.x-k8s.io/v1alpha4: v1alpha4
    cluster.x-k8s.io/v1beta1: v1beta1_v1beta2
    clusterctl.cluster.x-k8s.io: ""
    clusterctl.cluster.x-k8s.io/move-hierarchy: ""
  name: awsclusterstaticidentities.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: AWSClusterStaticIdentity
    listKind: AWSClusterStaticIdentityList
    plural: awsclusterstaticidentities
    shortNames:
    - awssi
    singular: awsclusterstaticidentity
  scope: Cluster
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: false
    storage: false
  - name: v1beta2
    schema:
      openAPIV3Schema:
        description: An access key, and the namespaces that may use it.
        properties:
          apiVersion:
            description: The group and version of this object's schema.
            type: string
          kind:
            description: The kind of this object.
            type: string
          metadata:
            type: object
          spec:
            description: What is wanted.
            properties:
              allowedNamespaces:
                description: "The namespaces that may use the identity: none if unset, all if `{}`, and otherwise those that the list or the selector names."
                nullable: true
                properties:
                  list:
                    description: Namespaces by name.
                    items:
                      type: string
                    nullable: true
                    type: array
                  selector:
                    description: Namespaces by label. An empty selector adds none.
                    properties:
                      matchExpressions:
                        description: Requirements that must all be met.
                        items:
                          description: A requirement on one label.
                          properties:
                            key:
                              description: The label.
                              type: string
                            operator:
                              description: In, NotIn, Exists or DoesNotExist.
                              type: string
                            values:
                              description: The values for In and NotIn.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                          required:
                          - key
                          - operator
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: Labels that must all be present with these values.
                        type: object
                    type: object
                    x-kubernetes-map-type: atomic
                type: object
              secretRef:
                description: >-
                  A Secret in the manager's namespace, with the keys AccessKeyID, SecretAccessKey
                  and optionally SessionToken.
                type: string
            required:
            - secretRef
            type: object
        type: object
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-aws
    cluster.x-k8s.io/v1alpha3: v1alpha3
    cluster.x-k8s.io/v1alpha4: v1alpha4
    cluster.x-k8s.io/v1beta1: v1beta1_v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: rosaclusters.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: ROSACluster
    listKind: ROSAClusterList
    plural: rosaclusters
    shortNames:
    - rosac
    singular: rosacluster
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
      name: Cluster
      type: string
    - jsonPath: .status.ready
      name: Ready
      type: string
    - jsonPath: .spec.controlPlaneEndpoint.host
      name: Endpoint
      priority: 1
      type: string
    name: v1beta2
    schema:
      openAPIV3Schema:
        description: >-
          The infrastructure of a ROSA cluster, which passes on its control plane's
          endpoint.
        properties:
          apiVersion:
            description: The group and version of this object's schema.
            type: string
          kind:
            description: The kind of this object.
            type: string
          metadata:
            type: object
          spec:
            description: What is wanted.
            properties:
              controlPlaneEndpoint:
                description: Where the control plane is reached. The provider fills it in.
                properties:
                  host:
                    description: Host name or address.
                    maxLength: 512
                    type: string
                  port:
                    description: TCP port.
                    format: int32
                    type: integer
                required:
                - host
                - port
                type: object
            type: object
          status:
            description: What was last observed.
            properties:
              conditions:
                description: The state of the object.
                items:
                  description: One aspect of an object's state, in the style of contract v1beta1.
                  properties:
                    lastTransitionTime:
                      description: When the status last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, for people.
                      maxLength: 10240
                      minLength: 1
                      type: string
                    reason:
                      description: Why, for programs.
                      maxLength: 256
                      minLength: 1
                      type: string
                    severity:
                      description: Error, Warning or Info, when the status is False.
                      maxLength: 32
                      type: string
                    status:
                      description: True, False or Unknown.
                      type: string
                    type:
                      description: The aspect, in CamelCase.
                      maxLength: 256
                      minLength: 1
                      type: string
                  required:
                  - type
                  - status
                  - lastTransitionTime
                  type: object
                type: array
              failureDomains:
                additionalProperties:
                  properties:
                    attributes:
                      additionalProperties:
                        type: string
                      description: Facts that mean something to the provider.
                      type: object
                    controlPlane:
                      description: Whether control plane machines may be placed here.
                      type: boolean
                  type: object
                description: The failure domains, by name.
                type: object
              ready:
                description: True once the endpoint is known.
                type: boolean
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-aws
    cluster.x-k8s.io/v1alpha3: v1alpha3
    cluster.x-k8s.io/v1alpha4: v1alpha4
    cluster.x-k8s.io/v1beta1: v1beta1_v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: rosacontrolplanes.controlplane.cluster.x-k8s.io
spec:
  group: controlplane.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: ROSAControlPlane
    listKind: ROSAControlPlaneList
    plural: rosacontrolplanes
    shortNames:
    - rosacp
    singular: rosacontrolplane
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
      name: Cluster
      type: string
    - jsonPath: .status.ready
      name: Ready
      type: string
    name: v1beta2
    schema:
      openAPIV3Schema:
        description: A ROSA cluster with a hosted control plane.
        properties:
          apiVersion:
            description: The group and version of this object's schema.
            type: string
          kind:
            description: The kind of this object.
            type: string
          metadata:
            type: object
          spec:
            description: What is wanted.
            properties:
              additionalTags:
                additionalProperties:
                  type: string
                description: Tags for the AWS resources that OCM makes.
                type: object
              auditLogRoleARN:
                description: The role with which audit logs are sent to CloudWatch.
                type: string
              autoNode:
                description: Node provisioning by Karpenter.
                properties:
                  mode:
                    default: Disabled
                    description: Whether Karpenter runs.
                    enum:
                    - Enabled
                    - Disabled
                    type: string
                  roleARN:
                    description: The role that Karpenter uses.
                    maxLength: 2048
                    type: string
                type: object
              availabilityZones:
                description: The zones of the subnets. Each gets a default node pool.
                items:
                  type: string
                type: array
              billingAccount:
                description: The AWS account that is billed. Defaults to the one that holds the cluster.
                type: string
                x-kubernetes-validations:
                - message: billingAccount is immutable
                  rule: self == oldSelf
                - message: billingAccount must be a valid AWS account ID
                  rule: self.matches('^[0-9]{12}$')
              channel:
                description: The update channel, such as stable-4.17.
                pattern: ^(stable|eus|fast|candidate|nightly)-[0-9]+\.[0-9]+$
                type: string
              channelGroup:
                description: Where versions come from. Defaults to that of `channel`, or to stable.
                enum:
                - stable
                - eus
                - fast
                - candidate
                - nightly
                type: string
              cloudWatchlogForwarder:
                description: Sends control plane logs to CloudWatch.
                properties:
                  applications:
                    description: Components whose logs are sent.
                    items:
                      type: string
                    type: array
                  cloudWatchLogGroupName:
                    description: The log group that receives them.
                    type: string
                  cloudWatchLogRoleArn:
                    description: The role that writes the logs.
                    type: string
                  groupLogIDs:
                    description: Groups of components whose logs are sent.
                    items:
                      type: string
                    type: array
                type: object
              clusterRegistryConfig:
                description: The image registries that the cluster may use.
                properties:
                  additionalTrustedCAs:
                    additionalProperties:
                      type: string
                    description: PEM certificates to trust, by registry host.
                    type: object
                  allowedRegistriesForImport:
                    description: The registries that users may import images from.
                    items:
                      properties:
                        domainName:
                          description: The registry's host, with its port if that is not 80 or 443.
                          type: string
                        insecure:
                          default: false
                          description: Whether it is reached without TLS.
                          type: boolean
                      type: object
                    type: array
                  registrySources:
                    description: The registries that nodes may pull from.
                    properties:
                      allowedRegistries:
                        description: The only registries allowed. Excludes `blockedRegistries`.
                        items:
                          type: string
                        type: array
                      blockedRegistries:
                        description: The only registries refused.
                        items:
                          type: string
                        type: array
                      insecureRegistries:
                        description: Registries that have no valid certificate.
                        items:
                          type: string
                        type: array
                    type: object
                type: object
              controlPlaneEndpoint:
                description: Where the control plane is reached. The provider fills it in.
                properties:
                  host:
                    description: Host name or address.
                    maxLength: 512
                    type: string
                  port:
                    description: TCP port.
                    format: int32
                    type: integer
                required:
                - host
                - port
                type: object
              credentialsSecretRef:
                description: >-
                  A Secret with ocmClientID and ocmClientSecret, or ocmToken, and optionally
                  ocmApiUrl.
                properties:
                  name:
                    default: ""
                    description: The name of an object in this namespace.
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              defaultMachinePoolSpec:
                description: The node pools that OCM makes with the cluster.
                properties:
                  autoscaling:
                    description: Bounds on the number of nodes.
                    properties:
                      maxReplicas:
                        description: The most nodes.
                        minimum: 1
                        type: integer
                      minReplicas:
                        description: The fewest nodes.
                        minimum: 0
                        type: integer
                    type: object
                  instanceType:
                    description: The EC2 instance type.
                    type: string
                  volumeSize:
                    description: The size of each node's root disk, in GiB.
                    maximum: 16384
                    minimum: 75
                    type: integer
                type: object
              domainPrefix:
                description: The first label of the cluster's domain. OCM chooses one if unset.
                maxLength: 15
                pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                type: string
                x-kubernetes-validations:
                - message: domainPrefix is immutable
                  rule: self == oldSelf
              enableExternalAuthProviders:
                default: false
                description: >-
                  Has users log in through `externalAuthProviders` rather than OpenShift's OAuth
                  server.
                type: boolean
                x-kubernetes-validations:
                - message: enableExternalAuthProviders is immutable
                  rule: self == oldSelf
              endpointAccess:
                default: Public
                description: Whether the API server can be reached from the internet.
                enum:
                - Public
                - Private
                type: string
              etcdEncryptionKMSARN:
                description: The KMS key that encrypts etcd. It must carry the tag red-hat=true.
                type: string
              externalAuthProviders:
                description: The OIDC issuer whose tokens the cluster accepts.
                items:
                  properties:
                    claimMappings:
                      description: How claims become a user name and groups.
                      properties:
                        groups:
                          description: Where the user's groups come from.
                          properties:
                            claim:
                              description: The claim that lists the groups.
                              type: string
                            prefix:
                              description: Put before each group's name.
                              type: string
                          required:
                          - claim
                          type: object
                        username:
                          description: Where the user's name comes from.
                          properties:
                            claim:
                              description: The claim that holds the name.
                              type: string
                            prefix:
                              description: The prefix, where `prefixPolicy` is Prefix.
                              minLength: 1
                              type: string
                            prefixPolicy:
                              description: >-
                                Whether names get a prefix. If empty, all but email addresses get the issuer's
                                address.
                              enum:
                              - ""
                              - NoPrefix
                              - Prefix
                              type: string
                          required:
                          - claim
                          type: object
                          x-kubernetes-validations:
                          - message: prefix must be set if prefixPolicy is 'Prefix', but must remain unset otherwise
                            rule: "self.prefixPolicy == 'Prefix' ? has(self.prefix) : !has(self.prefix)"
                      type: object
                    claimValidationRules:
                      description: Claims that every token must have.
                      items:
                        properties:
                          requiredClaim:
                            description: The claim and its value.
                            properties:
                              claim:
                                description: The claim's name.
                                minLength: 1
                                type: string
                              requiredValue:
                                description: The value that it must have.
                                minLength: 1
                                type: string
                            required:
                            - claim
                            - requiredValue
                            type: object
                          type:
                            default: RequiredClaim
                            description: The sort of rule.
                            enum:
                            - RequiredClaim
                            type: string
                        required:
                        - type
                        - requiredClaim
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    issuer:
                      description: Who signs the tokens.
                      properties:
                        audiences:
                          description: The audiences, one of which a token must have.
                          items:
                            minLength: 1
                            type: string
                          maxItems: 10
                          minItems: 1
                          type: array
                          x-kubernetes-list-type: set
                        issuerCertificateAuthority:
                          description: A ConfigMap whose key ca-bundle.crt holds the certificates to trust.
                          properties:
                            name:
                              description: The name of an object in this namespace.
                              type: string
                          required:
                          - name
                          type: object
                        issuerURL:
                          description: The issuer's HTTPS address.
                          pattern: ^https:\/\/[^\s]
                          type: string
                      required:
                      - issuerURL
                      - audiences
                      type: object
                    name:
                      description: The provider's name.
                      minLength: 1
                      type: string
                    oidcClients:
                      description: The clients with which the cluster's own components log users in.
                      items:
                        properties:
                          clientID:
                            description: The client's id at the issuer.
                            minLength: 1
                            type: string
                          clientSecret:
                            description: A Secret whose key clientSecret holds the client's secret.
                            properties:
                              name:
                                description: The name of an object in this namespace.
                                type: string
                            required:
                            - name
                            type: object
                          componentName:
                            description: The component that uses this client.
                            maxLength: 256
                            minLength: 1
                            type: string
                          componentNamespace:
                            description: The component's namespace.
                            maxLength: 63
                            minLength: 1
                            type: string
                          extraScopes:
                            description: Further scopes to ask for.
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: set
                        required:
                        - componentName
                        - componentNamespace
                        - clientID
                        - clientSecret
                        type: object
                      maxItems: 20
                      type: array
                      x-kubernetes-list-map-keys:
                      - componentNamespace
                      - componentName
                      x-kubernetes-list-type: map
                  required:
                  - name
                  - issuer
                  type: object
                maxItems: 1
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              fips:
                default: Disabled
                description: Whether to use FIPS-validated cryptography, which needs `etcdEncryptionKMSARN`.
                enum:
                - Enabled
                - Disabled
                type: string
                x-kubernetes-validations:
                - message: fips is immutable
                  rule: self == oldSelf
              identityRef:
                description: The AWS identity to act as. Defaults to the manager's own.
                properties:
                  kind:
                    description: The kind of the identity.
                    enum:
                    - AWSClusterControllerIdentity
                    - AWSClusterRoleIdentity
                    - AWSClusterStaticIdentity
                    type: string
                  name:
                    description: The name of the identity.
                    minLength: 1
                    type: string
                required:
                - kind
                - name
                type: object
              installerRoleARN:
                description: The role with which Red Hat installs the cluster.
                type: string
              network:
                description: The cluster's address ranges and network plugin.
                properties:
                  hostPrefix:
                    default: 23
                    description: The prefix length of each node's share of `podCIDR`.
                    type: integer
                  machineCIDR:
                    description: The range of the nodes' addresses, which covers the subnets.
                    format: cidr
                    type: string
                  networkType:
                    default: OVNKubernetes
                    description: The network plugin. With Other, you install one.
                    enum:
                    - OVNKubernetes
                    - Other
                    type: string
                  podCIDR:
                    description: The range of the Pods' addresses.
                    format: cidr
                    type: string
                  serviceCIDR:
                    description: The range of the Services' addresses.
                    format: cidr
                    type: string
                type: object
              oidcID:
                description: The id of the OIDC configuration in OCM.
                type: string
                x-kubernetes-validations:
                - message: oidcID is immutable
                  rule: self == oldSelf
              provisionShardID:
                description: The shard that hosts the control plane.
                type: string
                x-kubernetes-validations:
                - message: provisionShardID is immutable
                  rule: self == oldSelf
              region:
                description: The AWS region.
                type: string
              rolesRef:
                description: The roles of the cluster's operators.
                properties:
                  controlPlaneOperatorARN:
                    description: For the control plane operator.
                    type: string
                  imageRegistryARN:
                    description: For the image registry operator.
                    type: string
                  ingressARN:
                    description: For the ingress operator.
                    type: string
                  kmsProviderARN:
                    description: For the KMS plugin that encrypts etcd.
                    type: string
                  kubeCloudControllerARN:
                    description: For the cloud controller manager.
                    type: string
                  networkARN:
                    description: For the cloud network configuration controller.
                    type: string
                  nodePoolManagementARN:
                    description: For the controller that makes nodes.
                    type: string
                  storageARN:
                    description: For the EBS storage driver.
                    type: string
                required:
                - ingressARN
                - imageRegistryARN
                - storageARN
                - networkARN
                - kubeCloudControllerARN
                - nodePoolManagementARN
                - controlPlaneOperatorARN
                - kmsProviderARN
                type: object
              rosaClusterName:
                description: The cluster's name in OpenShift Cluster Manager (OCM).
                maxLength: 54
                pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                type: string
                x-kubernetes-validations:
                - message: rosaClusterName is immutable
                  rule: self == oldSelf
              rosaNetworkRef:
                description: A ROSANetwork to take the subnets and zones from.
                properties:
                  name:
                    default: ""
                    description: The name of an object in this namespace.
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              rosaRoleConfigRef:
                description: A ROSARoleConfig to take the roles and the OIDC configuration from.
                properties:
                  name:
                    default: ""
                    description: The name of an object in this namespace.
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              s3LogForwarder:
                description: Sends control plane logs to S3.
                properties:
                  applications:
                    description: Components whose logs are sent.
                    items:
                      type: string
                    type: array
                  groupLogIDs:
                    description: Groups of components whose logs are sent.
                    items:
                      type: string
                    type: array
                  s3ConfigBucketName:
                    description: The bucket that receives them.
                    type: string
                  s3ConfigBucketPrefix:
                    description: The start of each object's key.
                    type: string
                type: object
              subnets:
                description: "Subnet ids: a private one for each zone, and public ones for a public cluster."
                items:
                  type: string
                type: array
              supportRoleARN:
                description: The role with which Red Hat supports the cluster.
                type: string
              version:
                description: The OpenShift version, such as 4.17.1. Raising it upgrades the control plane.
                type: string
              versionGate:
                default: WaitForAcknowledge
                description: What to do when an upgrade needs an administrator's agreement.
                enum:
                - Acknowledge
                - WaitForAcknowledge
                - AlwaysAcknowledge
                type: string
              workerRoleARN:
                description: The role of the nodes.
                type: string
            required:
            - rosaClusterName
            - region
            - version
            - versionGate
            type: object
          status:
            description: What was last observed.
            properties:
              availableChannels:
                description: The channels that it can follow.
                items:
                  type: string
                type: array
              availableUpgrades:
                description: The versions that it can be upgraded to.
                items:
                  type: string
                type: array
              conditions:
                description: The state of the control plane.
                items:
                  description: One aspect of an object's state, in the style of contract v1beta1.
                  properties:
                    lastTransitionTime:
                      description: When the status last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, for people.
                      maxLength: 10240
                      minLength: 1
                      type: string
                    reason:
                      description: Why, for programs.
                      maxLength: 256
                      minLength: 1
                      type: string
                    severity:
                      description: Error, Warning or Info, when the status is False.
                      maxLength: 32
                      type: string
                    status:
                      description: True, False or Unknown.
                      type: string
                    type:
                      description: The aspect, in CamelCase.
                      maxLength: 256
                      minLength: 1
                      type: string
                  required:
                  - type
                  - status
                  - lastTransitionTime
                  type: object
                type: array
              consoleURL:
                description: The address of the OpenShift console.
                type: string
              externalManagedControlPlane:
                default: true
                description: "Always true: the control plane has no Nodes."
                type: boolean
              failureMessage:
                description: A failure that needs a change of the spec.
                type: string
              id:
                description: The cluster's id in OCM.
                type: string
              initialized:
                description: True once the API server has been reachable.
                type: boolean
              oidcEndpointURL:
                description: The address of the issuer of service account tokens.
                type: string
              ready:
                default: false
                description: Whether the API server takes requests.
                type: boolean
              version:
                description: The OpenShift version that runs.
                type: string
            required:
            - ready
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-aws
    cluster.x-k8s.io/v1alpha3: v1alpha3
    cluster.x-k8s.io/v1alpha4: v1alpha4
    cluster.x-k8s.io/v1beta1: v1beta1_v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: rosamachinepools.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: ROSAMachinePool
    listKind: ROSAMachinePoolList
    plural: rosamachinepools
    shortNames:
    - rosamp
    singular: rosamachinepool
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.ready
      name: Ready
      type: string
    - jsonPath: .status.replicas
      name: Replicas
      type: integer
    name: v1beta2
    schema:
      openAPIV3Schema:
        description: A node pool of a ROSA cluster.
        properties:
          apiVersion:
            description: The group and version of this object's schema.
            type: string
          kind:
            description: The kind of this object.
            type: string
          metadata:
            type: object
          spec:
            description: What is wanted.
            properties:
              additionalSecurityGroups:
                description: Ids of further security groups for the instances. They cannot be changed.
                items:
                  type: string
                type: array
              additionalTags:
                additionalProperties:
                  type: string
                description: Tags for the instances. They cannot be changed.
                type: object
              autoRepair:
                default: true
                description: Whether unhealthy nodes are replaced.
                type: boolean
              autoscaling:
                description: Bounds for the cluster's autoscaler, which then decides the number of nodes.
                properties:
                  maxReplicas:
                    description: The most nodes.
                    minimum: 1
                    type: integer
                  minReplicas:
                    description: The fewest nodes.
                    minimum: 0
                    type: integer
                type: object
              availabilityZone:
                description: The zone of the nodes.
                type: string
              capacityReservationID:
                description: The EC2 capacity reservation to launch into.
                type: string
              imageType:
                description: The sort of image that the nodes boot.
                enum:
                - Windows
                - Default
                type: string
              instanceType:
                description: The EC2 instance type.
                type: string
              labels:
                additionalProperties:
                  type: string
                description: Labels for the Nodes.
                type: object
              nodeDrainGracePeriod:
                description: >-
                  How long disruption budgets may hold up a drain, at most a week. 0s waits
                  without end.
                type: string
              nodePoolName:
                description: The pool's name in OCM.
                maxLength: 15
                pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                type: string
                x-kubernetes-validations:
                - message: nodepoolName is immutable
                  rule: self == oldSelf
              providerIDList:
                description: The nodes' provider ids. The provider fills them in.
                items:
                  type: string
                type: array
              subnet:
                description: The id of the nodes' private subnet.
                type: string
                x-kubernetes-validations:
                - message: subnet is immutable
                  rule: self == oldSelf
              taints:
                description: Taints for the Nodes.
                items:
                  properties:
                    effect:
                      description: What it does to Pods that do not tolerate it.
                      enum:
                      - NoSchedule
                      - PreferNoSchedule
                      - NoExecute
                      type: string
                    key:
                      description: The taint's key.
                      type: string
                    value:
                      description: The taint's value.
                      pattern: ^(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])?$
                      type: string
                  required:
                  - key
                  - effect
                  type: object
                type: array
              tuningConfigs:
                description: The names of tuning configurations that exist in OCM.
                items:
                  type: string
                type: array
              updateConfig:
                description: How nodes are replaced.
                properties:
                  rollingUpdate:
                    description: Replaces a few nodes at a time.
                    properties:
                      maxSurge:
                        anyOf:
                        - type: integer
                        - type: string
                        default: 1
                        description: How many extra nodes there may be, as a number or a percentage.
                        pattern: ^((100|[0-9]{1,2})%|[0-9]+)$
                        x-kubernetes-int-or-string: true
                      maxUnavailable:
                        anyOf:
                        - type: integer
                        - type: string
                        default: 0
                        description: How many nodes may be missing, as a number or a percentage.
                        pattern: ^((100|[0-9]{1,2})%|[0-9]+)$
                        x-kubernetes-int-or-string: true
                    type: object
                type: object
              version:
                description: >-
                  The OpenShift version. Defaults to the control plane's; raising it upgrades the
                  nodes.
                type: string
              volumeSize:
                description: The size of each node's root disk, in GiB.
                maximum: 16384
                minimum: 75
                type: integer
            required:
            - nodePoolName
            - instanceType
            type: object
          status:
            description: What was last observed.
            properties:
              availableUpgrades:
                description: The versions that it can be upgraded to.
                items:
                  type: string
                type: array
              conditions:
                description: The state of the pool.
                items:
                  description: One aspect of an object's state, in the style of contract v1beta1.
                  properties:
                    lastTransitionTime:
                      description: When the status last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, for people.
                      maxLength: 10240
                      minLength: 1
                      type: string
                    reason:
                      description: Why, for programs.
                      maxLength: 256
                      minLength: 1
                      type: string
                    severity:
                      description: Error, Warning or Info, when the status is False.
                      maxLength: 32
                      type: string
                    status:
                      description: True, False or Unknown.
                      type: string
                    type:
                      description: The aspect, in CamelCase.
                      maxLength: 256
                      minLength: 1
                      type: string
                  required:
                  - type
                  - status
                  - lastTransitionTime
                  type: object
                type: array
              failureMessage:
                description: A failure that needs a change of the spec.
                type: string
              id:
                description: The pool's id in OCM.
                type: string
              ready:
                default: false
                description: Whether the nodes have joined the cluster.
                type: boolean
              replicas:
                description: The number of nodes.
                format: int32
                type: integer
            required:
            - ready
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-aws
    cluster.x-k8s.io/v1alpha3: v1alpha3
    cluster.x-k8s.io/v1alpha4: v1alpha4
    cluster.x-k8s.io/v1beta1: v1beta1_v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: rosanetworks.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: ROSANetwork
    listKind: ROSANetworkList
    plural: rosanetworks
    shortNames:
    - rosanet
    singular: rosanetwork
  scope: Namespaced
  versions:
  - name: v1beta2
    schema:
      openAPIV3Schema:
        description: A VPC for ROSA clusters, made as a CloudFormation stack.
        properties:
          apiVersion:
            description: The group and version of this object's schema.
            type: string
          kind:
            description: The kind of this object.
            type: string
          metadata:
            type: object
          spec:
            description: What is wanted.
            properties:
              availabilityZoneCount:
                description: How many of the region's zones to use, at most 4. Excludes `availabilityZones`.
                minimum: 1
                type: integer
                x-kubernetes-validations:
                - message: availabilityZoneCount is immutable
                  rule: self == oldSelf
              availabilityZones:
                description: The zones to use, at most 4.
                items:
                  type: string
                type: array
                x-kubernetes-validations:
                - message: availabilityZones is immutable
                  rule: self == oldSelf
              cidrBlock:
                description: The VPC's IPv4 range. Each zone takes two /24 subnets from it.
                format: cidr
                type: string
              identityRef:
                description: The AWS identity to act as. Defaults to the manager's own.
                properties:
                  kind:
                    description: The kind of the identity.
                    enum:
                    - AWSClusterControllerIdentity
                    - AWSClusterRoleIdentity
                    - AWSClusterStaticIdentity
                    type: string
                  name:
                    description: The name of the identity.
                    minLength: 1
                    type: string
                required:
                - kind
                - name
                type: object
              region:
                description: The AWS region.
                type: string
                x-kubernetes-validations:
                - message: region is immutable
                  rule: self == oldSelf
              stackName:
                description: The name of the stack.
                type: string
                x-kubernetes-validations:
                - message: stackName is immutable
                  rule: self == oldSelf
              stackTags:
                additionalProperties:
                  type: string
                description: Tags for the stack and what it makes.
                type: object
            required:
            - stackName
            - region
            - cidrBlock
            type: object
          status:
            description: What was last observed.
            properties:
              conditions:
                description: The state of the network.
                items:
                  description: One aspect of an object's state, in the style of contract v1beta1.
                  properties:
                    lastTransitionTime:
                      description: When the status last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, for people.
                      maxLength: 10240
                      minLength: 1
                      type: string
                    reason:
                      description: Why, for programs.
                      maxLength: 256
                      minLength: 1
                      type: string
                    severity:
                      description: Error, Warning or Info, when the status is False.
                      maxLength: 32
                      type: string
                    status:
                      description: True, False or Unknown.
                      type: string
                    type:
                      description: The aspect, in CamelCase.
                      maxLength: 256
                      minLength: 1
                      type: string
                  required:
                  - type
                  - status
                  - lastTransitionTime
                  type: object
                type: array
              resources:
                description: What the stack holds.
                items:
                  properties:
                    logicalId:
                      description: Its name in the template.
                      type: string
                    physicalId:
                      description: Its id in AWS.
                      type: string
                    reason:
                      description: Why it is in that state.
                      type: string
                    resource:
                      description: The resource's type, such as AWS::EC2::VPC.
                      type: string
                    status:
                      description: Its state, such as CREATE_COMPLETE.
                      type: string
                  required:
                  - resource
                  - logicalId
                  - physicalId
                  - status
                  - reason
                  type: object
                type: array
              subnets:
                description: The subnets of each zone.
                items:
                  properties:
                    availabilityZone:
                      description: The zone.
                      type: string
                    privateSubnet:
                      description: The id of its private subnet.
                      type: string
                    publicSubnet:
                      description: The id of its public subnet.
                      type: string
                  required:
                  - availabilityZone
                  - publicSubnet
                  - privateSubnet
                  type: object
                type: array
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-aws
    cluster.x-k8s.io/v1alpha3: v1alpha3
    cluster.x-k8s.io/v1alpha4: v1alpha4
    cluster.x-k8s.io/v1beta1: v1beta1_v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: rosaroleconfigs.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: ROSARoleConfig
    listKind: ROSARoleConfigList
    plural: rosaroleconfigs
    shortNames:
    - rosarole
    singular: rosaroleconfig
  scope: Namespaced
  versions:
  - name: v1beta2
    schema:
      openAPIV3Schema:
        description: The IAM roles and the OIDC provider that ROSA clusters need.
        properties:
          apiVersion:
            description: The group and version of this object's schema.
            type: string
          kind:
            description: The kind of this object.
            type: string
          metadata:
            type: object
          spec:
            description: What is wanted.
            properties:
              accountRoleConfig:
                description: The installer, support and worker roles.
                properties:
                  path:
                    description: The IAM path of all the roles, such as /rosa/.
                    type: string
                  permissionsBoundaryARN:
                    description: The policy that bounds the roles' permissions.
                    type: string
                  prefix:
                    description: The start of each role's name.
                    maxLength: 4
                    pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                    type: string
                    x-kubernetes-validations:
                    - message: prefix is immutable
                      rule: self == oldSelf
                  sharedVPCConfig:
                    description: Roles to assume in the account that shares its VPC.
                    properties:
                      routeRoleARN:
                        description: The role that manages Route 53 records.
                        type: string
                      vpcEndpointRoleArn:
                        description: The role that manages the VPC endpoint.
                        type: string
                    type: object
                  version:
                    description: The OpenShift version that the roles are for, such as 4.17.1.
                    type: string
                    x-kubernetes-validations:
                    - message: version is immutable
                      rule: self == oldSelf
                required:
                - prefix
                - version
                type: object
              credentialsSecretRef:
                description: >-
                  A Secret with ocmClientID and ocmClientSecret, or ocmToken, and optionally
                  ocmApiUrl.
                properties:
                  name:
                    default: ""
                    description: The name of an object in this namespace.
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              identityRef:
                description: The AWS identity to act as. Defaults to the manager's own.
                properties:
                  kind:
                    description: The kind of the identity.
                    enum:
                    - AWSClusterControllerIdentity
                    - AWSClusterRoleIdentity
                    - AWSClusterStaticIdentity
                    type: string
                  name:
                    description: The name of the identity.
                    minLength: 1
                    type: string
                required:
                - kind
                - name
                type: object
              oidcProviderType:
                default: Managed
                description: Managed makes an OIDC configuration and its provider; Unmanaged uses `oidcID`.
                enum:
                - Managed
                - Unmanaged
                type: string
              operatorRoleConfig:
                description: The roles of the cluster's operators.
                properties:
                  oidcID:
                    description: The id of an existing OIDC configuration in OCM.
                    type: string
                    x-kubernetes-validations:
                    - message: oidcID is immutable
                      rule: self == oldSelf
                  permissionsBoundaryARN:
                    description: The policy that bounds the roles' permissions.
                    type: string
                  prefix:
                    description: The start of each role's name.
                    maxLength: 4
                    pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                    type: string
                    x-kubernetes-validations:
                    - message: prefix is immutable
                      rule: self == oldSelf
                  sharedVPCConfig:
                    description: Roles to assume in the account that shares its VPC.
                    properties:
                      routeRoleARN:
                        description: The role that manages Route 53 records.
                        type: string
                      vpcEndpointRoleArn:
                        description: The role that manages the VPC endpoint.
                        type: string
                    type: object
                required:
                - prefix
                type: object
            required:
            - accountRoleConfig
            - operatorRoleConfig
            - oidcProviderType
            type: object
          status:
            description: What was last observed.
            properties:
              accountRolesRef:
                description: The installer, support and worker roles.
                properties:
                  installerRoleARN:
                    description: The role with which Red Hat installs clusters.
                    type: string
                  supportRoleARN:
                    description: The role with which Red Hat supports clusters.
                    type: string
                  workerRoleARN:
                    description: The role of the nodes.
                    type: string
                type: object
              conditions:
                description: The state of the roles.
                items:
                  description: One aspect of an object's state, in the style of contract v1beta1.
                  properties:
                    lastTransitionTime:
                      description: When the status last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, for people.
                      maxLength: 10240
                      minLength: 1
                      type: string
                    reason:
                      description: Why, for programs.
                      maxLength: 256
                      minLength: 1
                      type: string
                    severity:
                      description: Error, Warning or Info, when the status is False.
                      maxLength: 32
                      type: string
                    status:
                      description: True, False or Unknown.
                      type: string
                    type:
                      description: The aspect, in CamelCase.
                      maxLength: 256
                      minLength: 1
                      type: string
                  required:
                  - type
                  - status
                  - lastTransitionTime
                  type: object
                type: array
              oidcID:
                description: The id of the OIDC configuration in OCM.
                type: string
              oidcProviderARN:
                description: The OIDC provider in IAM.
                type: string
              operatorRolesRef:
                description: The roles of the cluster's operators.
                properties:
                  controlPlaneOperatorARN:
                    description: For the control plane operator.
                    type: string
                  imageRegistryARN:
                    description: For the image registry operator.
                    type: string
                  ingressARN:
                    description: For the ingress operator.
                    type: string
                  kmsProviderARN:
                    description: For the KMS plugin that encrypts etcd.
                    type: string
                  kubeCloudControllerARN:
                    description: For the cloud controller manager.
                    type: string
                  networkARN:
                    description: For the cloud network configuration controller.
                    type: string
                  nodePoolManagementARN:
                    description: For the controller that makes nodes.
                    type: string
                  storageARN:
                    description: For the EBS storage driver.
                    type: string
                required:
                - ingressARN
                - imageRegistryARN
                - storageARN
                - networkARN
                - kubeCloudControllerARN
                - nodePoolManagementARN
                - controlPlaneOperatorARN
                - kmsProviderARN
                type: object
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-aws
    cluster.x-k8s.io/v1alpha3: v1alpha3
    cluster.x-k8s.io/v1alpha4: v1alpha4
    cluster.x-k8s.io/v1beta1: v1beta1_v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: awsclusters.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: AWSCluster
    listKind: AWSClusterList
    plural: awsclusters
    shortNames:
    - awsc
    singular: awscluster
  scope: Namespaced
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: false
    storage: false
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
      name: Cluster
      type: string
    - jsonPath: .status.ready
      name: Ready
      type: string
    - jsonPath: .spec.network.vpc.id
      name: VPC
      type: string
    - jsonPath: .spec.controlPlaneEndpoint
      name: Endpoint
      priority: 1
      type: string
    - jsonPath: .status.bastion.publicIp
      name: Bastion IP
      type: string
    - jsonPath: .status.bastion.ipv6Address
      name: Bastion IPv6
      type: string
    name: v1beta2
    schema:
      openAPIV3Schema:
        description: The network, security groups and load balancers of a cluster on EC2.
        properties:
          apiVersion:
            description: The group and version of this object's schema.
            type: string
          kind:
            description: The kind of this object.
            type: string
          metadata:
            type: object
          spec:
            description: What is wanted.
            properties:
              additionalTags:
                additionalProperties:
                  type: string
                description: Tags for everything that is made for the cluster.
                type: object
              bastion:
                description: A host from which to reach the private subnets.
                properties:
                  allowedCIDRBlocks:
                    description: The ranges that may connect by SSH. Defaults to all.
                    items:
                      type: string
                    type: array
                  ami:
                    description: Its AMI. Defaults to Ubuntu's.
                    type: string
                  disableIngressRules:
                    description: Admits nobody to it. Excludes `allowedCIDRBlocks`.
                    type: boolean
                  enabled:
                    description: Whether to run a bastion host.
                    type: boolean
                  instanceType:
                    description: Its instance type. Defaults to a micro instance.
                    type: string
                type: object
              controlPlaneEndpoint:
                description: >-
                  Where the API server is reached. The provider fills it in from the load
                  balancer.
                properties:
                  host:
                    description: Host name or address.
                    maxLength: 512
                    type: string
                  port:
                    description: TCP port.
                    format: int32
                    type: integer
                required:
                - host
                - port
                type: object
              controlPlaneLoadBalancer:
                description: The load balancer in front of the API servers.
                properties:
                  additionalListeners:
                    description: More ports to pass to the control plane, on a network load balancer.
                    items:
                      properties:
                        healthCheck:
                          description: How the machines are checked.
                          properties:
                            intervalSeconds:
                              description: Seconds between checks. Defaults to 10.
                              format: int64
                              maximum: 300
                              minimum: 5
                              type: integer
                            path:
                              description: The path, for HTTP and HTTPS.
                              type: string
                            port:
                              description: The port. Defaults to the listener's.
                              type: string
                            protocol:
                              description: The protocol. Defaults to the listener's.
                              enum:
                              - TCP
                              - HTTP
                              - HTTPS
                              type: string
                            thresholdCount:
                              description: Passes in a row that make a target healthy. Defaults to 5.
                              format: int64
                              maximum: 10
                              minimum: 2
                              type: integer
                            timeoutSeconds:
                              description: Seconds after which a check fails. Defaults to 5.
                              format: int64
                              maximum: 120
                              minimum: 2
                              type: integer
                            unhealthyThresholdCount:
                              description: Failures in a row that make it unhealthy. Defaults to 3.
                              format: int64
                              maximum: 10
                              minimum: 2
                              type: integer
                          type: object
                        port:
                          description: The port, on the load balancer and on the machines.
                          format: int64
                          maximum: 65535
                          minimum: 1
                          type: integer
                        protocol:
                          default: TCP
                          description: The protocol.
                          enum:
                          - TCP
                          type: string
                        targetGroupIPType:
                          description: The family by which the machines are reached.
                          enum:
                          - ipv4
                          - ipv6
                          type: string
                      required:
                      - port
                      type: object
                    type: array
                    x-kubernetes-list-map-keys:
                    - port
                    x-kubernetes-list-type: map
                  additionalSecurityGroups:
                    description: More security groups for it, by id.
                    items:
                      type: string
                    type: array
                  crossZoneLoadBalancing:
                    description: Lets each of its nodes send to every zone.
                    type: boolean
                  disableHostsRewrite:
                    description: Keeps machines' hosts files as they are, which they always are.
                    type: boolean
                  healthCheck:
                    description: The timing of those checks.
                    properties:
                      intervalSeconds:
                        description: Seconds between checks. Defaults to 10.
                        format: int64
                        maximum: 300
                        minimum: 5
                        type: integer
                      thresholdCount:
                        description: Passes in a row that make a target healthy. Defaults to 5.
                        format: int64
                        maximum: 10
                        minimum: 2
                        type: integer
                      timeoutSeconds:
                        description: Seconds after which a check fails. Defaults to 5.
                        format: int64
                        maximum: 120
                        minimum: 2
                        type: integer
                      unhealthyThresholdCount:
                        description: Failures in a row that make it unhealthy. Defaults to 3.
                        format: int64
                        maximum: 10
                        minimum: 2
                        type: integer
                    type: object
                  healthCheckProtocol:
                    description: >-
                      How the API servers are checked. Defaults to TCP; HTTP and HTTPS ask for
                      /readyz.
                    enum:
                    - TCP
                    - SSL
                    - HTTP
                    - HTTPS
                    - TLS
                    - UDP
                    type: string
                  ingressRules:
                    description: Who may connect. Defaults to everybody.
                    items:
                      properties:
                        cidrBlocks:
                          description: IPv4 ranges to admit. Excludes security groups.
                          items:
                            type: string
                          type: array
                        description:
                          description: What the rule is for.
                          type: string
                        fromPort:
                          description: The first port, or the ICMP type.
                          format: int64
                          type: integer
                        ipv6CidrBlocks:
                          description: IPv6 ranges to admit. Excludes security groups.
                          items:
                            type: string
                          type: array
                        natGatewaysIPsSource:
                          description: Admits the cluster's NAT gateways. Excludes every other source.
                          type: boolean
                        protocol:
                          description: The IP protocol, by name or number. `-1` means all.
                          enum:
                          - "-1"
                          - "4"
                          - tcp
                          - udp
                          - icmp
                          - "58"
                          - "50"
                          type: string
                        sourceSecurityGroupIds:
                          description: Security groups to admit, by id.
                          items:
                            type: string
                          type: array
                        sourceSecurityGroupRoles:
                          description: >-
                            The cluster's security groups to admit. A rule with no source admits the
                            control plane.
                          items:
                            description: What a security group is for.
                            enum:
                            - bastion
                            - node
                            - controlplane
                            - apiserver-lb
                            - lb
                            - node-eks-additional
                            type: string
                          type: array
                        toPort:
                          description: The last port, or the ICMP code.
                          format: int64
                          type: integer
                      required:
                      - description
                      - protocol
                      - fromPort
                      - toPort
                      type: object
                    type: array
                  loadBalancerType:
                    default: classic
                    description: |-
                      Its type. `alb` and `elb` need the name of an existing one. With `disabled`, set
                      `controlPlaneEndpoint` yourself.
                    enum:
                    - classic
                    - elb
                    - alb
                    - nlb
                    - disabled
                    type: string
                  name:
                    description: >-
                      Its name, unique in the region. An existing one in the VPC is used and never
                      changed.
                    maxLength: 32
                    pattern: ^[A-Za-z0-9]([A-Za-z0-9]{0,31}|[-A-Za-z0-9]{0,30}[A-Za-z0-9])$
                    type: string
                  preserveClientIP:
                    description: Has a network load balancer pass on clients' addresses.
                    type: boolean
                  scheme:
                    default: internet-facing
                    description: Whether it is reached from the internet or only from the VPC.
                    enum:
                    - internet-facing
                    - internal
                    type: string
                  subnets:
                    description: Its subnets, by id. Defaults to one of the cluster's in each zone.
                    items:
                      type: string
                    type: array
                  targetGroupIPType:
                    description: >-
                      The family by which the API servers are reached. Defaults to IPv6 where all
                      have it.
                    enum:
                    - ipv4
                    - ipv6
                    type: string
                type: object
              identityRef:
                description: The AWS identity to act as. Defaults to the manager's own.
                properties:
                  kind:
                    description: The kind of the identity.
                    enum:
                    - AWSClusterControllerIdentity
                    - AWSClusterRoleIdentity
                    - AWSClusterStaticIdentity
                    type: string
                  name:
                    description: The name of the identity.
                    minLength: 1
                    type: string
                required:
                - kind
                - name
                type: object
              imageLookupBaseOS:
                description: The operating system in AMI names, for machines that give none.
                type: string
              imageLookupFormat:
                description: The pattern of AMI names, for machines that give none.
                type: string
              imageLookupOrg:
                description: The account that owns the AMIs, for machines that give none.
                type: string
              network:
                description: The VPC, its subnets and the rules of its security groups.
                properties:
                  additionalControlPlaneIngressRules:
                    description: More rules for the control plane's security group.
                    items:
                      properties:
                        cidrBlocks:
                          description: IPv4 ranges to admit. Excludes security groups.
                          items:
                            type: string
                          type: array
                        description:
                          description: What the rule is for.
                          type: string
                        fromPort:
                          description: The first port, or the ICMP type.
                          format: int64
                          type: integer
                        ipv6CidrBlocks:
                          description: IPv6 ranges to admit. Excludes security groups.
                          items:
                            type: string
                          type: array
                        natGatewaysIPsSource:
                          description: Admits the cluster's NAT gateways. Excludes every other source.
                          type: boolean
                        protocol:
                          description: The IP protocol, by name or number. `-1` means all.
                          enum:
                          - "-1"
                          - "4"
                          - tcp
                          - udp
                          - icmp
                          - "58"
                          - "50"
                          type: string
                        sourceSecurityGroupIds:
                          description: Security groups to admit, by id.
                          items:
                            type: string
                          type: array
                        sourceSecurityGroupRoles:
                          description: >-
                            The cluster's security groups to admit. A rule with no source admits the
                            control plane.
                          items:
                            description: What a security group is for.
                            enum:
                            - bastion
                            - node
                            - controlplane
                            - apiserver-lb
                            - lb
                            - node-eks-additional
                            type: string
                          type: array
                        toPort:
                          description: The last port, or the ICMP code.
                          format: int64
                          type: integer
                      required:
                      - description
                      - protocol
                      - fromPort
                      - toPort
                      type: object
                    type: array
                  additionalNodeIngressRules:
                    description: More rules for the nodes' security group.
                    items:
                      properties:
                        cidrBlocks:
                          description: IPv4 ranges to admit. Excludes security groups.
                          items:
                            type: string
                          type: array
                        description:
                          description: What the rule is for.
                          type: string
                        fromPort:
                          description: The first port, or the ICMP type.
                          format: int64
                          type: integer
                        ipv6CidrBlocks:
                          description: IPv6 ranges to admit. Excludes security groups.
                          items:
                            type: string
                          type: array
                        natGatewaysIPsSource:
                          description: Admits the cluster's NAT gateways. Excludes every other source.
                          type: boolean
                        protocol:
                          description: The IP protocol, by name or number. `-1` means all.
                          enum:
                          - "-1"
                          - "4"
                          - tcp
                          - udp
                          - icmp
                          - "58"
                          - "50"
                          type: string
                        sourceSecurityGroupIds:
                          description: Security groups to admit, by id.
                          items:
                            type: string
                          type: array
                        sourceSecurityGroupRoles:
                          description: >-
                            The cluster's security groups to admit. A rule with no source admits the
                            control plane.
                          items:
                            description: What a security group is for.
                            enum:
                            - bastion
                            - node
                            - controlplane
                            - apiserver-lb
                            - lb
                            - node-eks-additional
                            type: string
                          type: array
                        toPort:
                          description: The last port, or the ICMP code.
                          format: int64
                          type: integer
                      required:
                      - description
                      - protocol
                      - fromPort
                      - toPort
                      type: object
                    type: array
                  cni:
                    description: What the network plugin needs. Defaults to Calico's needs.
                    properties:
                      cniIngressRules:
                        description: Traffic to allow among all of the cluster's machines.
                        items:
                          properties:
                            description:
                              description: What the rule is for.
                              type: string
                            fromPort:
                              description: The first port, or the ICMP type.
                              format: int64
                              type: integer
                            protocol:
                              description: The IP protocol, by name or number. `-1` means all.
                              type: string
                            toPort:
                              description: The last port, or the ICMP code.
                              format: int64
                              type: integer
                          required:
                          - description
                          - protocol
                          - fromPort
                          - toPort
                          type: object
                        type: array
                    type: object
                  nodePortIngressRuleCidrBlocks:
                    description: The ranges that may reach NodePort Services. Defaults to all.
                    items:
                      type: string
                    type: array
                  securityGroupOverrides:
                    additionalProperties:
                      type: string
                    description: >-
                      Ids of your own security groups, by role, in an existing VPC. They are never
                      changed.
                    type: object
                  subnets:
                    description: >-
                      The subnets to use or to make. A new VPC defaults to a public and a private one
                      per zone.
                    items:
                      properties:
                        availabilityZone:
                          description: Its zone.
                          type: string
                        cidrBlock:
                          description: Its IPv4 range.
                          type: string
                        id:
                          description: The id of an existing subnet, or a name for one to make.
                          type: string
                        ipv6CidrBlock:
                          description: Its IPv6 range. With `isIpv6` it defaults to a free one.
                          type: string
                        isIpv6:
                          description: Whether it has IPv6 addresses.
                          type: boolean
                        isPublic:
                          description: Whether it has a route to an internet or carrier gateway.
                          type: boolean
                        natGatewayId:
                          description: The NAT gateway that lies in it. The provider fills it in.
                          type: string
                        parentZoneName:
                          description: The zone that a Local or Wavelength zone hangs on. The provider fills it in.
                          type: string
                        resourceID:
                          description: Its id in AWS. The provider fills it in.
                          type: string
                        routeTableId:
                          description: Its route table. The provider fills it in.
                          type: string
                        tags:
                          additionalProperties:
                            type: string
                          description: Tags for a subnet that the provider makes.
                          type: object
                        zoneType:
                          description: The sort of its zone. The provider fills it in.
                          enum:
                          - availability-zone
                          - local-zone
                          - wavelength-zone
                          type: string
                      required:
                      - id
                      type: object
                    type: array
                    x-kubernetes-list-map-keys:
                    - id
                    x-kubernetes-list-type: map
                  vpc:
                    description: The VPC to use or to make.
                    properties:
                      availabilityZoneSelection:
                        default: Ordered
                        description: "Which zones get default subnets: the first by name, or any."
                        enum:
                        - Ordered
                        - Random
                        type: string
                      availabilityZoneUsageLimit:
                        default: 3
                        description: How many zones get default subnets.
                        minimum: 1
                        type: integer
                      carrierGatewayId:
                        description: The gateway of Wavelength zones. The provider fills it in.
                        type: string
                        x-kubernetes-validations:
                        - message: must begin with cagw-
                          rule: self.startsWith('cagw-')
                      cidrBlock:
                        description: The IPv4 range of a new VPC. Defaults to 10.0.0.0/16. Excludes `ipamPool`.
                        type: string
                      elasticIpPool:
                        description: Where NAT gateways and a public network load balancer get their addresses.
                        properties:
                          publicIpv4Pool:
                            description: The id of a pool of your own public IPv4 addresses.
                            maxLength: 30
                            type: string
                          publicIpv4PoolFallbackOrder:
                            description: Where addresses come from once the pool is exhausted.
                            enum:
                            - amazon-pool
                            - none
                            type: string
                            x-kubernetes-validations:
                            - message: must be none or amazon-pool
                              rule: self in ['none','amazon-pool']
                        type: object
                      emptyRoutesDefaultVPCSecurityGroup:
                        description: Removes the rules that a new VPC's default security group comes with.
                        type: boolean
                      id:
                        description: An existing VPC. If it is left out, the provider makes one and fills this in.
                        type: string
                      internetGatewayId:
                        description: The internet gateway. The provider fills it in.
                        type: string
                      ipamPool:
                        description: The pool from which a new VPC takes its IPv4 range.
                        properties:
                          id:
                            description: The pool's id.
                            type: string
                          name:
                            description: The pool's Name tag.
                            type: string
                          netmaskLength:
                            description: The length of the prefix to take. Defaults to 16 for IPv4 and 56 for IPv6.
                            format: int64
                            type: integer
                        type: object
                      ipv6:
                        description: Turns IPv6 on. Left empty, it takes a range from Amazon.
                        properties:
                          cidrBlock:
                            description: A range of your own, from `poolId`. The provider fills in the range in use.
                            type: string
                          egressOnlyInternetGatewayId:
                            description: The gateway of private subnets. The provider fills it in.
                            type: string
                          ipamPool:
                            description: The IPAM pool from which to take the range.
                            properties:
                              id:
                                description: The pool's id.
                                type: string
                              name:
                                description: The pool's Name tag.
                                type: string
                              netmaskLength:
                                description: The length of the prefix to take. Defaults to 16 for IPv4 and 56 for IPv6.
                                format: int64
                                type: integer
                            type: object
                          poolId:
                            description: A pool of your own addresses.
                            type: string
                        type: object
                      privateDnsHostnameTypeOnLaunch:
                        description: How instances in the subnets that are made get their host names.
                        enum:
                        - ip-name
                        - resource-name
                        type: string
                      secondaryCidrBlocks:
                        description: More IPv4 ranges to add to the VPC.
                        items:
                          properties:
                            ipv4CidrBlock:
                              description: The range.
                              minLength: 1
                              type: string
                          required:
                          - ipv4CidrBlock
                          type: object
                        type: array
                      subnetSchema:
                        default: PreferPrivate
                        description: Whether the private or the public default subnets are the larger.
                        enum:
                        - PreferPrivate
                        - PreferPublic
                        type: string
                      tags:
                        additionalProperties:
                          type: string
                        description: >-
                          The tags found on the VPC. The provider fills them in; to add some, use
                          `additionalTags`.
                        type: object
                    type: object
                type: object
              partition:
                description: The AWS partition, such as `aws-cn`. If set, it must be the identity's.
                type: string
              region:
                description: The AWS region.
                type: string
              s3Bucket:
                description: A bucket for Ignition bootstrap data.
                properties:
                  bestEffortDeleteObjects:
                    description: Lets a machine go on when permission to delete its data is refused.
                    type: boolean
                  controlPlaneIAMInstanceProfile:
                    description: The instance profile that may read the control plane's data.
                    type: string
                  name:
                    description: The name of the bucket.
                    maxLength: 63
                    minLength: 3
                    pattern: ^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$
                    type: string
                  nodesIAMInstanceProfiles:
                    description: The instance profiles that may read the workers' data.
                    items:
                      type: string
                    type: array
                  presignedURLDuration:
                    description: >-
                      Has machines read their data by a URL that is valid this long, and not by
                      profile.
                    type: string
                required:
                - name
                type: object
              secondaryControlPlaneLoadBalancer:
                description: A second, network load balancer with the other scheme.
                properties:
                  additionalListeners:
                    description: More ports to pass to the control plane, on a network load balancer.
                    items:
                      properties:
                        healthCheck:
                          description: How the machines are checked.
                          properties:
                            intervalSeconds:
                              description: Seconds between checks. Defaults to 10.
                              format: int64
                              maximum: 300
                              minimum: 5
                              type: integer
                            path:
                              description: The path, for HTTP and HTTPS.
                              type: string
                            port:
                              description: The port. Defaults to the listener's.
                              type: string
                            protocol:
                              description: The protocol. Defaults to the listener's.
                              enum:
                              - TCP
                              - HTTP
                              - HTTPS
                              type: string
                            thresholdCount:
                              description: Passes in a row that make a target healthy. Defaults to 5.
                              format: int64
                              maximum: 10
                              minimum: 2
                              type: integer
                            timeoutSeconds:
                              description: Seconds after which a check fails. Defaults to 5.
                              format: int64
                              maximum: 120
                              minimum: 2
                              type: integer
                            unhealthyThresholdCount:
                              description: Failures in a row that make it unhealthy. Defaults to 3.
                              format: int64
                              maximum: 10
                              minimum: 2
                              type: integer
                          type: object
                        port:
                          description: The port, on the load balancer and on the machines.
                          format: int64
                          maximum: 65535
                          minimum: 1
                          type: integer
                        protocol:
                          default: TCP
                          description: The protocol.
                          enum:
                          - TCP
                          type: string
                        targetGroupIPType:
                          description: The family by which the machines are reached.
                          enum:
                          - ipv4
                          - ipv6
                          type: string
                      required:
                      - port
                      type: object
                    type: array
                    x-kubernetes-list-map-keys:
                    - port
                    x-kubernetes-list-type: map
                  additionalSecurityGroups:
                    description: More security groups for it, by id.
                    items:
                      type: string
                    type: array
                  crossZoneLoadBalancing:
                    description: Lets each of its nodes send to every zone.
                    type: boolean
                  disableHostsRewrite:
                    description: Keeps machines' hosts files as they are, which they always are.
                    type: boolean
                  healthCheck:
                    description: The timing of those checks.
                    properties:
                      intervalSeconds:
                        description: Seconds between checks. Defaults to 10.
                        format: int64
                        maximum: 300
                        minimum: 5
                        type: integer
                      thresholdCount:
                        description: Passes in a row that make a target healthy. Defaults to 5.
                        format: int64
                        maximum: 10
                        minimum: 2
                        type: integer
                      timeoutSeconds:
                        description: Seconds after which a check fails. Defaults to 5.
                        format: int64
                        maximum: 120
                        minimum: 2
                        type: integer
                      unhealthyThresholdCount:
                        description: Failures in a row that make it unhealthy. Defaults to 3.
                        format: int64
                        maximum: 10
                        minimum: 2
                        type: integer
                    type: object
                  healthCheckProtocol:
                    description: >-
                      How the API servers are checked. Defaults to TCP; HTTP and HTTPS ask for
                      /readyz.
                    enum:
                    - TCP
                    - SSL
                    - HTTP
                    - HTTPS
                    - TLS
                    - UDP
                    type: string
                  ingressRules:
                    description: Who may connect. Defaults to everybody.
                    items:
                      properties:
                        cidrBlocks:
                          description: IPv4 ranges to admit. Excludes security groups.
                          items:
                            type: string
                          type: array
                        description:
                          description: What the rule is for.
                          type: string
                        fromPort:
                          description: The first port, or the ICMP type.
                          format: int64
                          type: integer
                        ipv6CidrBlocks:
                          description: IPv6 ranges to admit. Excludes security groups.
                          items:
                            type: string
                          type: array
                        natGatewaysIPsSource:
                          description: Admits the cluster's NAT gateways. Excludes every other source.
                          type: boolean
                        protocol:
                          description: The IP protocol, by name or number. `-1` means all.
                          enum:
                          - "-1"
                          - "4"
                          - tcp
                          - udp
                          - icmp
                          - "58"
                          - "50"
                          type: string
                        sourceSecurityGroupIds:
                          description: Security groups to admit, by id.
                          items:
                            type: string
                          type: array
                        sourceSecurityGroupRoles:
                          description: >-
                            The cluster's security groups to admit. A rule with no source admits the
                            control plane.
                          items:
                            description: What a security group is for.
                            enum:
                            - bastion
                            - node
                            - controlplane
                            - apiserver-lb
                            - lb
                            - node-eks-additional
                            type: string
                          type: array
                        toPort:
                          description: The last port, or the ICMP code.
                          format: int64
                          type: integer
                      required:
                      - description
                      - protocol
                      - fromPort
                      - toPort
                      type: object
                    type: array
                  loadBalancerType:
                    default: classic
                    description: |-
                      Its type. `alb` and `elb` need the name of an existing one. With `disabled`, set
                      `controlPlaneEndpoint` yourself.
                    enum:
                    - classic
                    - elb
                    - alb
                    - nlb
                    - disabled
                    type: string
                  name:
                    description: >-
                      Its name, unique in the region. An existing one in the VPC is used and never
                      changed.
                    maxLength: 32
                    pattern: ^[A-Za-z0-9]([A-Za-z0-9]{0,31}|[-A-Za-z0-9]{0,30}[A-Za-z0-9])$
                    type: string
                  preserveClientIP:
                    description: Has a network load balancer pass on clients' addresses.
                    type: boolean
                  scheme:
                    default: internet-facing
                    description: Whether it is reached from the internet or only from the VPC.
                    enum:
                    - internet-facing
                    - internal
                    type: string
                  subnets:
                    description: Its subnets, by id. Defaults to one of the cluster's in each zone.
                    items:
                      type: string
                    type: array
                  targetGroupIPType:
                    description: >-
                      The family by which the API servers are reached. Defaults to IPv6 where all
                      have it.
                    enum:
                    - ipv4
                    - ipv6
                    type: string
                type: object
              sshKeyName:
                description: >-
                  The key pair for the bastion, and for machines that name none. `""` means no
                  key.
                type: string
            type: object
          status:
            description: What was last observed.
            properties:
              bastion:
                description: The bastion host.
                properties:
                  addresses:
                    description: Its names and addresses.
                    items:
                      description: One way to reach a machine.
                      properties:
                        address:
                          description: The name or IP address.
                          maxLength: 256
                          minLength: 1
                          type: string
                        type:
                          description: What sort of address this is.
                          enum:
                          - Hostname
                          - ExternalIP
                          - InternalIP
                          - ExternalDNS
                          - InternalDNS
                          type: string
                      required:
                      - type
                      - address
                      type: object
                    type: array
                  assignPrimaryIPv6:
                    description: Whether it has a primary IPv6 address.
                    type: string
                  availabilityZone:
                    description: Its zone.
                    type: string
                  capacityReservationId:
                    description: The capacity reservation that it uses.
                    type: string
                  capacityReservationPreference:
                    allOf:
                    - enum:
                      - ""
                      - None
                      - CapacityReservationsOnly
                      - Open
                    - enum:
                      - ""
                      - None
                      - CapacityReservationsOnly
                      - Open
                    description: Whether an instance may, must or must not use a capacity reservation.
                    type: string
                  cpuOptions:
                    description: Its processor's features.
                    minProperties: 1
                    properties:
                      confidentialCompute:
                        description: Whether memory is encrypted with AMD SEV-SNP.
                        enum:
                        - Disabled
                        - AMDEncryptedVirtualizationNestedPaging
                        type: string
                      nestedVirtualization:
                        description: Whether the instance can run virtual machines.
                        enum:
                        - enabled
                        - disabled
                        type: string
                    type: object
                  dynamicHostAllocation:
                    description: Set if that host was allocated for it.
                    properties:
                      tags:
                        additionalProperties:
                          type: string
                        description: Tags for the host, beside the machine's additional tags.
                        type: object
                    type: object
                  ebsOptimized:
                    description: Whether it is optimised for EBS.
                    type: boolean
                  enaSupport:
                    description: Whether it has the Elastic Network Adapter.
                    type: boolean
                  hostAffinity:
                    description: Whether it restarts on the same dedicated host.
                    enum:
                    - default
                    - host
                    type: string
                  hostID:
                    description: Its dedicated host.
                    type: string
                  iamProfile:
                    description: The instance profile's name.
                    type: string
                  id:
                    description: The instance's id.
                    type: string
                  imageId:
                    description: The AMI's id.
                    type: string
                  instanceMetadataOptions:
                    description: How its metadata service is set.
                    properties:
                      httpEndpoint:
                        default: enabled
                        description: Whether the metadata service answers.
                        enum:
                        - enabled
                        - disabled
                        type: string
                      httpProtocolIpv6:
                        default: disabled
                        description: Whether it also answers over IPv6.
                        enum:
                        - enabled
                        - disabled
                        type: string
                      httpPutResponseHopLimit:
                        default: 1
                        description: How many hops a session token may travel.
                        format: int64
                        maximum: 64
                        minimum: 1
                        type: integer
                      httpTokens:
                        default: optional
                        description: Whether requests need a session token, as in IMDSv2.
                        enum:
                        - optional
                        - required
                        type: string
                      instanceMetadataTags:
                        default: disabled
                        description: Whether it tells the instance's tags.
                        enum:
                        - enabled
                        - disabled
                        type: string
                    type: object
                  instanceState:
                    description: EC2's state, such as running.
                    type: string
                  ipv6Address:
                    description: The IPv6 address.
                    type: string
                  marketType:
                    description: How it is paid for.
                    enum:
                    - OnDemand
                    - Spot
                    - CapacityBlock
                    type: string
                  networkInterfaceType:
                    description: The type of its first interface.
                    type: string
                  networkInterfaces:
                    description: The ids of the interfaces that it was given.
                    items:
                      type: string
                    type: array
                  nonRootVolumes:
                    description: The other volumes.
                    items:
                      description: An EBS volume that goes with its instance.
                      properties:
                        deviceName:
                          description: The device, such as /dev/sdb. A root volume has the AMI's.
                          type: string
                        encrypted:
                          description: Whether the volume is encrypted.
                          type: boolean
                        encryptionKey:
                          description: The id or ARN of the KMS key. Setting it turns encryption on.
                          type: string
                        iops:
                          description: Operations each second, for the types that provision them.
                          format: int64
                          type: integer
                        size:
                          description: The size in GiB, which must hold the AMI's snapshot.
                          format: int64
                          minimum: 8
                          type: integer
                        throughput:
                          description: MiB each second, for gp3.
                          format: int64
                          type: integer
                        type:
                          description: The EBS type, such as gp3.
                          type: string
                      required:
                      - size
                      type: object
                    type: array
                  placementGroupName:
                    description: Its placement group.
                    type: string
                  placementGroupPartition:
                    description: Its partition in that group.
                    format: int64
                    maximum: 7
                    minimum: 1
                    type: integer
                  privateDnsName:
                    description: How its host name is made.
                    properties:
                      enableResourceNameDnsAAAARecord:
                        description: Whether the name made from the instance's id resolves to its IPv6 address.
                        type: boolean
                      enableResourceNameDnsARecord:
                        description: Whether that name resolves to its IPv4 address.
                        type: boolean
                      hostnameType:
                        description: Whether the host name is made from the address or from the id.
                        enum:
                        - ip-name
                        - resource-name
                        type: string
                    type: object
                  privateIp:
                    description: The private IPv4 address.
                    type: string
                  publicIPOnLaunch:
                    description: Whether it was launched with a public address.
                    type: boolean
                  publicIp:
                    description: The public IPv4 address.
                    type: string
                  rootVolume:
                    description: The root volume.
                    properties:
                      deviceName:
                        description: The device, such as /dev/sdb. A root volume has the AMI's.
                        type: string
                      encrypted:
                        description: Whether the volume is encrypted.
                        type: boolean
                      encryptionKey:
                        description: The id or ARN of the KMS key. Setting it turns encryption on.
                        type: string
                      iops:
                        description: Operations each second, for the types that provision them.
                        format: int64
                        type: integer
                      size:
                        description: The size in GiB, which must hold the AMI's snapshot.
                        format: int64
                        minimum: 8
                        type: integer
                      throughput:
                        description: MiB each second, for gp3.
                        format: int64
                        type: integer
                      type:
                        description: The EBS type, such as gp3.
                        type: string
                    required:
                    - size
                    type: object
                  securityGroupIds:
                    description: The ids of its security groups.
                    items:
                      type: string
                    type: array
                  spotMarketOptions:
                    description: The terms of a Spot instance.
                    properties:
                      maxPrice:
                        description: The most to pay for an hour, in US dollars. Defaults to the On-Demand price.
                        type: string
                    type: object
                  sshKeyName:
                    description: The key pair's name.
                    type: string
                  subnetId:
                    description: The subnet's id.
                    type: string
                  tags:
                    additionalProperties:
                      type: string
                    description: Its tags.
                    type: object
                  tenancy:
                    description: Whether it shares hardware.
                    type: string
                  type:
                    description: The instance type.
                    type: string
                  userData:
                    description: Never filled in, since user data can hold secrets.
                    type: string
                  volumeIDs:
                    description: The ids of its volumes.
                    items:
                      type: string
                    type: array
                required:
                - id
                type: object
              conditions:
                description: The state of the cluster.
                items:
                  description: One aspect of an object's state, in the style of contract v1beta1.
                  properties:
                    lastTransitionTime:
                      description: When the status last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, for people.
                      maxLength: 10240
                      minLength: 1
                      type: string
                    reason:
                      description: Why, for programs.
                      maxLength: 256
                      minLength: 1
                      type: string
                    severity:
                      description: Error, Warning or Info, when the status is False.
                      maxLength: 32
                      type: string
                    status:
                      description: True, False or Unknown.
                      type: string
                    type:
                      description: The aspect, in CamelCase.
                      maxLength: 256
                      minLength: 1
                      type: string
                  required:
                  - type
                  - status
                  - lastTransitionTime
                  type: object
                type: array
              failureDomains:
                additionalProperties:
                  properties:
                    attributes:
                      additionalProperties:
                        type: string
                      description: Facts that mean something to the provider.
                      type: object
                    controlPlane:
                      description: Whether control plane machines may be placed here.
                      type: boolean
                  type: object
                description: The zones that have a private subnet, by name.
                type: object
              networkStatus:
                description: The security groups, load balancers and NAT addresses in use.
                properties:
                  apiServerElb:
                    description: The API servers' load balancer.
                    properties:
                      arn:
                        description: Its ARN. A classic load balancer has none.
                        type: string
                      attributes:
                        description: A classic load balancer's attributes.
                        properties:
                          crossZoneLoadBalancing:
                            description: Whether each node sends to every zone.
                            type: boolean
                          idleTimeout:
                            description: Nanoseconds after which an idle connection is closed.
                            format: int64
                            type: integer
                        type: object
                      availabilityZones:
                        description: The zones that it serves.
                        items:
                          type: string
                        type: array
                      dnsName:
                        description: Its host name.
                        type: string
                      elbAttributes:
                        additionalProperties:
                          type: string
                        description: Another load balancer's attributes.
                        type: object
                      elbListeners:
                        description: Another load balancer's listeners.
                        items:
                          properties:
                            port:
                              description: The port that clients use.
                              format: int64
                              type: integer
                            protocol:
                              description: The protocol that clients use.
                              type: string
                            targetGroup:
                              description: Where it sends them.
                              properties:
                                ipType:
                                  description: The family by which the machines are reached.
                                  type: string
                                name:
                                  description: Its name.
                                  maxLength: 32
                                  type: string
                                port:
                                  description: The port on the machines.
                                  format: int64
                                  type: integer
                                protocol:
                                  description: The protocol to the machines.
                                  enum:
                                  - tcp
                                  - tls
                                  - udp
                                  - TCP
                                  - TLS
                                  - UDP
                                  type: string
                                targetGroupHealthCheck:
                                  description: How the machines are checked.
                                  properties:
                                    intervalSeconds:
                                      description: Seconds between checks.
                                      format: int64
                                      type: integer
                                    path:
                                      description: The path, for HTTP and HTTPS.
                                      type: string
                                    port:
                                      description: The port.
                                      type: string
                                    protocol:
                                      description: The protocol.
                                      type: string
                                    thresholdCount:
                                      description: Passes in a row that make a target healthy.
                                      format: int64
                                      type: integer
                                    timeoutSeconds:
                                      description: Seconds after which a check fails.
                                      format: int64
                                      type: integer
                                    unhealthyThresholdCount:
                                      description: Failures in a row that make it unhealthy.
                                      format: int64
                                      type: integer
                                  type: object
                                vpcId:
                                  description: Its VPC.
                                  type: string
                              required:
                              - name
                              - port
                              - protocol
                              - vpcId
                              type: object
                          required:
                          - protocol
                          - port
                          - targetGroup
                          type: object
                        type: array
                      healthChecks:
                        description: A classic load balancer's health check.
                        properties:
                          healthyThreshold:
                            description: Passes in a row that make a target healthy.
                            format: int64
                            type: integer
                          interval:
                            description: Nanoseconds between checks.
                            format: int64
                            type: integer
                          target:
                            description: The protocol, port and path.
                            type: string
                          timeout:
                            description: Nanoseconds after which a check fails.
                            format: int64
                            type: integer
                          unhealthyThreshold:
                            description: Failures in a row that make it unhealthy.
                            format: int64
                            type: integer
                        required:
                        - target
                        - interval
                        - timeout
                        - healthyThreshold
                        - unhealthyThreshold
                        type: object
                      listeners:
                        description: A classic load balancer's listeners.
                        items:
                          properties:
                            instancePort:
                              description: The port on the machines.
                              format: int64
                              type: integer
                            instanceProtocol:
                              description: The protocol to the machines.
                              type: string
                            port:
                              description: The port that clients use.
                              format: int64
                              type: integer
                            protocol:
                              description: The protocol that clients use.
                              type: string
                          required:
                          - protocol
                          - port
                          - instanceProtocol
                          - instancePort
                          type: object
                        type: array
                      loadBalancerIPAddressType:
                        description: The families of its addresses.
                        enum:
                        - ipv4
                        - dualstack
                        - dualstack-without-public-ipv4
                        type: string
                      loadBalancerType:
                        description: Its type.
                        enum:
                        - classic
                        - elb
                        - alb
                        - nlb
                        type: string
                      name:
                        description: Its name.
                        type: string
                      scheme:
                        description: Whether it is reached from the internet or only from the VPC.
                        type: string
                      securityGroupIds:
                        description: Its security groups.
                        items:
                          type: string
                        type: array
                      subnetIds:
                        description: Its subnets.
                        items:
                          type: string
                        type: array
                      tags:
                        additionalProperties:
                          type: string
                        description: Its tags.
                        type: object
                    type: object
                  natGatewaysIPs:
                    description: The public addresses of the NAT gateways.
                    items:
                      type: string
                    type: array
                  secondaryAPIServerELB:
                    description: Their second load balancer.
                    properties:
                      arn:
                        description: Its ARN. A classic load balancer has none.
                        type: string
                      attributes:
                        description: A classic load balancer's attributes.
                        properties:
                          crossZoneLoadBalancing:
                            description: Whether each node sends to every zone.
                            type: boolean
                          idleTimeout:
                            description: Nanoseconds after which an idle connection is closed.
                            format: int64
                            type: integer
                        type: object
                      availabilityZones:
                        description: The zones that it serves.
                        items:
                          type: string
                        type: array
                      dnsName:
                        description: Its host name.
                        type: string
                      elbAttributes:
                        additionalProperties:
                          type: string
                        description: Another load balancer's attributes.
                        type: object
                      elbListeners:
                        description: Another load balancer's listeners.
                        items:
                          properties:
                            port:
                              description: The port that clients use.
                              format: int64
                              type: integer
                            protocol:
                              description: The protocol that clients use.
                              type: string
                            targetGroup:
                              description: Where it sends them.
                              properties:
                                ipType:
                                  description: The family by which the machines are reached.
                                  type: string
                                name:
                                  description: Its name.
                                  maxLength: 32
                                  type: string
                                port:
                                  description: The port on the machines.
                                  format: int64
                                  type: integer
                                protocol:
                                  description: The protocol to the machines.
                                  enum:
                                  - tcp
                                  - tls
                                  - udp
                                  - TCP
                                  - TLS
                                  - UDP
                                  type: string
                                targetGroupHealthCheck:
                                  description: How the machines are checked.
                                  properties:
                                    intervalSeconds:
                                      description: Seconds between checks.
                                      format: int64
                                      type: integer
                                    path:
                                      description: The path, for HTTP and HTTPS.
                                      type: string
                                    port:
                                      description: The port.
                                      type: string
                                    protocol:
                                      description: The protocol.
                                      type: string
                                    thresholdCount:
                                      description: Passes in a row that make a target healthy.
                                      format: int64
                                      type: integer
                                    timeoutSeconds:
                                      description: Seconds after which a check fails.
                                      format: int64
                                      type: integer
                                    unhealthyThresholdCount:
                                      description: Failures in a row that make it unhealthy.
                                      format: int64
                                      type: integer
                                  type: object
                                vpcId:
                                  description: Its VPC.
                                  type: string
                              required:
                              - name
                              - port
                              - protocol
                              - vpcId
                              type: object
                          required:
                          - protocol
                          - port
                          - targetGroup
                          type: object
                        type: array
                      healthChecks:
                        description: A classic load balancer's health check.
                        properties:
                          healthyThreshold:
                            description: Passes in a row that make a target healthy.
                            format: int64
                            type: integer
                          interval:
                            description: Nanoseconds between checks.
                            format: int64
                            type: integer
                          target:
                            description: The protocol, port and path.
                            type: string
                          timeout:
                            description: Nanoseconds after which a check fails.
                            format: int64
                            type: integer
                          unhealthyThreshold:
                            description: Failures in a row that make it unhealthy.
                            format: int64
                            type: integer
                        required:
                        - target
                        - interval
                        - timeout
                        - healthyThreshold
                        - unhealthyThreshold
                        type: object
                      listeners:
                        description: A classic load balancer's listeners.
                        items:
                          properties:
                            instancePort:
                              description: The port on the machines.
                              format: int64
                              type: integer
                            instanceProtocol:
                              description: The protocol to the machines.
                              type: string
                            port:
                              description: The port that clients use.
                              format: int64
                              type: integer
                            protocol:
                              description: The protocol that clients use.
                              type: string
                          required:
                          - protocol
                          - port
                          - instanceProtocol
                          - instancePort
                          type: object
                        type: array
                      loadBalancerIPAddressType:
                        description: The families of its addresses.
                        enum:
                        - ipv4
                        - dualstack
                        - dualstack-without-public-ipv4
                        type: string
                      loadBalancerType:
                        description: Its type.
                        enum:
                        - classic
                        - elb
                        - alb
                        - nlb
                        type: string
                      name:
                        description: Its name.
                        type: string
                      scheme:
                        description: Whether it is reached from the internet or only from the VPC.
                        type: string
                      securityGroupIds:
                        description: Its security groups.
                        items:
                          type: string
                        type: array
                      subnetIds:
                        description: Its subnets.
                        items:
                          type: string
                        type: array
                      tags:
                        additionalProperties:
                          type: string
                        description: Its tags.
                        type: object
                    type: object
                  securityGroups:
                    additionalProperties:
                      properties:
                        id:
                          description: Its id.
                          type: string
                        ingressRule:
                          description: What it admits.
                          items:
                            properties:
                              cidrBlocks:
                                description: IPv4 ranges to admit. Excludes security groups.
                                items:
                                  type: string
                                type: array
                              description:
                                description: What the rule is for.
                                type: string
                              fromPort:
                                description: The first port, or the ICMP type.
                                format: int64
                                type: integer
                              ipv6CidrBlocks:
                                description: IPv6 ranges to admit. Excludes security groups.
                                items:
                                  type: string
                                type: array
                              natGatewaysIPsSource:
                                description: Admits the cluster's NAT gateways. Excludes every other source.
                                type: boolean
                              protocol:
                                description: The IP protocol, by name or number. `-1` means all.
                                enum:
                                - "-1"
                                - "4"
                                - tcp
                                - udp
                                - icmp
                                - "58"
                                - "50"
                                type: string
                              sourceSecurityGroupIds:
                                description: Security groups to admit, by id.
                                items:
                                  type: string
                                type: array
                              sourceSecurityGroupRoles:
                                description: >-
                                  The cluster's security groups to admit. A rule with no source admits the
                                  control plane.
                                items:
                                  description: What a security group is for.
                                  enum:
                                  - bastion
                                  - node
                                  - controlplane
                                  - apiserver-lb
                                  - lb
                                  - node-eks-additional
                                  type: string
                                type: array
                              toPort:
                                description: The last port, or the ICMP code.
                                format: int64
                                type: integer
                            required:
                            - description
                            - protocol
                            - fromPort
                            - toPort
                            type: object
                          type: array
                        name:
                          description: Its name.
                          type: string
                        tags:
                          additionalProperties:
                            type: string
                          description: Its tags.
                          type: object
                      required:
                      - id
                      - name
                      type: object
                    description: The security groups, by role.
                    type: object
                type: object
              ready:
                default: false
                description: True once machines can be made.
                type: boolean
            required:
            - ready
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-aws
    cluster.x-k8s.io/v1alpha3: v1alpha3
    cluster.x-k8s.io/v1alpha4: v1alpha4
    cluster.x-k8s.io/v1beta1: v1beta1_v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: awsclustertemplates.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: AWSClusterTemplate
    listKind: AWSClusterTemplateList
    plural: awsclustertemplates
    shortNames:
    - awsct
    singular: awsclustertemplate
  scope: Namespaced
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: false
    storage: false
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta2
    schema:
      openAPIV3Schema:
        description: The pattern from which a ClusterClass makes AWSClusters.
        properties:
          apiVersion:
            description: The group and version of this object's schema.
            type: string
          kind:
            description: The kind of this object.
            type: string
          metadata:
            type: object
          spec:
            description: What is wanted.
            properties:
              template:
                description: The AWSCluster to make.
                properties:
                  metadata:
                    description: Its labels and annotations.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations to set.
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels to set.
                        type: object
                    type: object
                  spec:
                    description: Its spec.
                    properties:
                      additionalTags:
                        additionalProperties:
                          type: string
                        description: Tags for everything that is made for the cluster.
                        type: object
                      bastion:
                        description: A host from which to reach the private subnets.
                        properties:
                          allowedCIDRBlocks:
                            description: The ranges that may connect by SSH. Defaults to all.
                            items:
                              type: string
                            type: array
                          ami:
                            description: Its AMI. Defaults to Ubuntu's.
                            type: string
                          disableIngressRules:
                            description: Admits nobody to it. Excludes `allowedCIDRBlocks`.
                            type: boolean
                          enabled:
                            description: Whether to run a bastion host.
                            type: boolean
                          instanceType:
                            description: Its instance type. Defaults to a micro instance.
                            type: string
                        type: object
                      controlPlaneEndpoint:
                        description: >-
                          Where the API server is reached. The provider fills it in from the load
                          balancer.
                        properties:
                          host:
                            description: Host name or address.
                            maxLength: 512
                            type: string
                          port:
                            description: TCP port.
                            format: int32
                            type: integer
                        required:
                        - host
                        - port
                        type: object
                      controlPlaneLoadBalancer:
                        description: The load balancer in front of the API servers.
                        properties:
                          additionalListeners:
                            description: More ports to pass to the control plane, on a network load balancer.
                            items:
                              properties:
                                healthCheck:
                                  description: How the machines are checked.
                                  properties:
                                    intervalSeconds:
                                      description: Seconds between checks. Defaults to 10.
                                      format: int64
                                      maximum: 300
                                      minimum: 5
                                      type: integer
                                    path:
                                      description: The path, for HTTP and HTTPS.
                                      type: string
                                    port:
                                      description: The port. Defaults to the listener's.
                                      type: string
                                    protocol:
                                      description: The protocol. Defaults to the listener's.
                                      enum:
                                      - TCP
                                      - HTTP
                                      - HTTPS
                                      type: string
                                    thresholdCount:
                                      description: Passes in a row that make a target healthy. Defaults to 5.
                                      format: int64
                                      maximum: 10
                                      minimum: 2
                                      type: integer
                                    timeoutSeconds:
                                      description: Seconds after which a check fails. Defaults to 5.
                                      format: int64
                                      maximum: 120
                                      minimum: 2
                                      type: integer
                                    unhealthyThresholdCount:
                                      description: Failures in a row that make it unhealthy. Defaults to 3.
                                      format: int64
                                      maximum: 10
                                      minimum: 2
                                      type: integer
                                  type: object
                                port:
                                  description: The port, on the load balancer and on the machines.
                                  format: int64
                                  maximum: 65535
                                  minimum: 1
                                  type: integer
                                protocol:
                                  default: TCP
                                  description: The protocol.
                                  enum:
                                  - TCP
                                  type: string
                                targetGroupIPType:
                                  description: The family by which the machines are reached.
                                  enum:
                                  - ipv4
                                  - ipv6
                                  type: string
                              required:
                              - port
                              type: object
                            type: array
                            x-kubernetes-list-map-keys:
                            - port
                            x-kubernetes-list-type: map
                          additionalSecurityGroups:
                            description: More security groups for it, by id.
                            items:
                              type: string
                            type: array
                          crossZoneLoadBalancing:
                            description: Lets each of its nodes send to every zone.
                            type: boolean
                          disableHostsRewrite:
                            description: Keeps machines' hosts files as they are, which they always are.
                            type: boolean
                          healthCheck:
                            description: The timing of those checks.
                            properties:
                              intervalSeconds:
                                description: Seconds between checks. Defaults to 10.
                                format: int64
                                maximum: 300
                                minimum: 5
                                type: integer
                              thresholdCount:
                                description: Passes in a row that make a target healthy. Defaults to 5.
                                format: int64
                                maximum: 10
                                minimum: 2
                                type: integer
                              timeoutSeconds:
                                description: Seconds after which a check fails. Defaults to 5.
                                format: int64
                                maximum: 120
                                minimum: 2
                                type: integer
                              unhealthyThresholdCount:
                                description: Failures in a row that make it unhealthy. Defaults to 3.
                                format: int64
                                maximum: 10
                                minimum: 2
                                type: integer
                            type: object
                          healthCheckProtocol:
                            description: >-
                              How the API servers are checked. Defaults to TCP; HTTP and HTTPS ask for
                              /readyz.
                            enum:
                            - TCP
                            - SSL
                            - HTTP
                            - HTTPS
                            - TLS
                            - UDP
                            type: string
                          ingressRules:
                            description: Who may connect. Defaults to everybody.
                            items:
                              properties:
                                cidrBlocks:
                                  description: IPv4 ranges to admit. Excludes security groups.
                                  items:
                                    type: string
                                  type: array
                                description:
                                  description: What the rule is for.
                                  type: string
                                fromPort:
                                  description: The first port, or the ICMP type.
                                  format: int64
                                  type: integer
                                ipv6CidrBlocks:
                                  description: IPv6 ranges to admit. Excludes security groups.
                                  items:
                                    type: string
                                  type: array
                                natGatewaysIPsSource:
                                  description: Admits the cluster's NAT gateways. Excludes every other source.
                                  type: boolean
                                protocol:
                                  description: The IP protocol, by name or number. `-1` means all.
                                  enum:
                                  - "-1"
                                  - "4"
                                  - tcp
                                  - udp
                                  - icmp
                                  - "58"
                                  - "50"
                                  type: string
                                sourceSecurityGroupIds:
                                  description: Security groups to admit, by id.
                                  items:
                                    type: string
                                  type: array
                                sourceSecurityGroupRoles:
                                  description: >-
                                    The cluster's security groups to admit. A rule with no source admits the
                                    control plane.
                                  items:
                                    description: What a security group is for.
                                    enum:
                                    - bastion
                                    - node
                                    - controlplane
                                    - apiserver-lb
                                    - lb
                                    - node-eks-additional
                                    type: string
                                  type: array
                                toPort:
                                  description: The last port, or the ICMP code.
                                  format: int64
                                  type: integer
                              required:
                              - description
                              - protocol
                              - fromPort
                              - toPort
                              type: object
                            type: array
                          loadBalancerType:
                            default: classic
                            description: |-
                              Its type. `alb` and `elb` need the name of an existing one. With `disabled`, set
                              `controlPlaneEndpoint` yourself.
                            enum:
                            - classic
                            - elb
                            - alb
                            - nlb
                            - disabled
                            type: string
                          name:
                            description: >-
                              Its name, unique in the region. An existing one in the VPC is used and never
                              changed.
                            maxLength: 32
                            pattern: ^[A-Za-z0-9]([A-Za-z0-9]{0,31}|[-A-Za-z0-9]{0,30}[A-Za-z0-9])$
                            type: string
                          preserveClientIP:
                            description: Has a network load balancer pass on clients' addresses.
                            type: boolean
                          scheme:
                            default: internet-facing
                            description: Whether it is reached from the internet or only from the VPC.
                            enum:
                            - internet-facing
                            - internal
                            type: string
                          subnets:
                            description: Its subnets, by id. Defaults to one of the cluster's in each zone.
                            items:
                              type: string
                            type: array
                          targetGroupIPType:
                            description: >-
                              The family by which the API servers are reached. Defaults to IPv6 where all
                              have it.
                            enum:
                            - ipv4
                            - ipv6
                            type: string
                        type: object
                      identityRef:
                        description: The AWS identity to act as. Defaults to the manager's own.
                        properties:
                          kind:
                            description: The kind of the identity.
                            enum:
                            - AWSClusterControllerIdentity
                            - AWSClusterRoleIdentity
                            - AWSClusterStaticIdentity
                            type: string
                          name:
                            description: The name of the identity.
                            minLength: 1
                            type: string
                        required:
                        - kind
                        - name
                        type: object
                      imageLookupBaseOS:
                        description: The operating system in AMI names, for machines that give none.
                        type: string
                      imageLookupFormat:
                        description: The pattern of AMI names, for machines that give none.
                        type: string
                      imageLookupOrg:
                        description: The account that owns the AMIs, for machines that give none.
                        type: string
                      network:
                        description: The VPC, its subnets and the rules of its security groups.
                        properties:
                          additionalControlPlaneIngressRules:
                            description: More rules for the control plane's security group.
                            items:
                              properties:
                                cidrBlocks:
                                  description: IPv4 ranges to admit. Excludes security groups.
                                  items:
                                    type: string
                                  type: array
                                description:
                                  description: What the rule is for.
                                  type: string
                                fromPort:
                                  description: The first port, or the ICMP type.
                                  format: int64
                                  type: integer
                                ipv6CidrBlocks:
                                  description: IPv6 ranges to admit. Excludes security groups.
                                  items:
                                    type: string
                                  type: array
                                natGatewaysIPsSource:
                                  description: Admits the cluster's NAT gateways. Excludes every other source.
                                  type: boolean
                                protocol:
                                  description: The IP protocol, by name or number. `-1` means all.
                                  enum:
                                  - "-1"
                                  - "4"
                                  - tcp
                                  - udp
                                  - icmp
                                  - "58"
                                  - "50"
                                  type: string
                                sourceSecurityGroupIds:
                                  description: Security groups to admit, by id.
                                  items:
                                    type: string
                                  type: array
                                sourceSecurityGroupRoles:
                                  description: >-
                                    The cluster's security groups to admit. A rule with no source admits the
                                    control plane.
                                  items:
                                    description: What a security group is for.
                                    enum:
                                    - bastion
                                    - node
                                    - controlplane
                                    - apiserver-lb
                                    - lb
                                    - node-eks-additional
                                    type: string
                                  type: array
                                toPort:
                                  description: The last port, or the ICMP code.
                                  format: int64
                                  type: integer
                              required:
                              - description
                              - protocol
                              - fromPort
                              - toPort
                              type: object
                            type: array
                          additionalNodeIngressRules:
                            description: More rules for the nodes' security group.
                            items:
                              properties:
                                cidrBlocks:
                                  description: IPv4 ranges to admit. Excludes security groups.
                                  items:
                                    type: string
                                  type: array
                                description:
                                  description: What the rule is for.
                                  type: string
                                fromPort:
                                  description: The first port, or the ICMP type.
                                  format: int64
                                  type: integer
                                ipv6CidrBlocks:
                                  description: IPv6 ranges to admit. Excludes security groups.
                                  items:
                                    type: string
                                  type: array
                                natGatewaysIPsSource:
                                  description: Admits the cluster's NAT gateways. Excludes every other source.
                                  type: boolean
                                protocol:
                                  description: The IP protocol, by name or number. `-1` means all.
                                  enum:
                                  - "-1"
                                  - "4"
                                  - tcp
                                  - udp
                                  - icmp
                                  - "58"
                                  - "50"
                                  type: string
                                sourceSecurityGroupIds:
                                  description: Security groups to admit, by id.
                                  items:
                                    type: string
                                  type: array
                                sourceSecurityGroupRoles:
                                  description: >-
                                    The cluster's security groups to admit. A rule with no source admits the
                                    control plane.
                                  items:
                                    description: What a security group is for.
                                    enum:
                                    - bastion
                                    - node
                                    - controlplane
                                    - apiserver-lb
                                    - lb
                                    - node-eks-additional
                                    type: string
                                  type: array
                                toPort:
                                  description: The last port, or the ICMP code.
                                  format: int64
                                  type: integer
                              required:
                              - description
                              - protocol
                              - fromPort
                              - toPort
                              type: object
                            type: array
                          cni:
                            description: What the network plugin needs. Defaults to Calico's needs.
                            properties:
                              cniIngressRules:
                                description: Traffic to allow among all of the cluster's machines.
                                items:
                                  properties:
                                    description:
                                      description: What the rule is for.
                                      type: string
                                    fromPort:
                                      description: The first port, or the ICMP type.
                                      format: int64
                                      type: integer
                                    protocol:
                                      description: The IP protocol, by name or number. `-1` means all.
                                      type: string
                                    toPort:
                                      description: The last port, or the ICMP code.
                                      format: int64
                                      type: integer
                                  required:
                                  - description
                                  - protocol
                                  - fromPort
                                  - toPort
                                  type: object
                                type: array
                            type: object
                          nodePortIngressRuleCidrBlocks:
                            description: The ranges that may reach NodePort Services. Defaults to all.
                            items:
                              type: string
                            type: array
                          securityGroupOverrides:
                            additionalProperties:
                              type: string
                            description: >-
                              Ids of your own security groups, by role, in an existing VPC. They are never
                              changed.
                            type: object
                          subnets:
                            description: >-
                              The subnets to use or to make. A new VPC defaults to a public and a private one
                              per zone.
                            items:
                              properties:
                                availabilityZone:
                                  description: Its zone.
                                  type: string
                                cidrBlock:
                                  description: Its IPv4 range.
                                  type: string
                                id:
                                  description: The id of an existing subnet, or a name for one to make.
                                  type: string
                                ipv6CidrBlock:
                                  description: Its IPv6 range. With `isIpv6` it defaults to a free one.
                                  type: string
                                isIpv6:
                                  description: Whether it has IPv6 addresses.
                                  type: boolean
                                isPublic:
                                  description: Whether it has a route to an internet or carrier gateway.
                                  type: boolean
                                natGatewayId:
                                  description: The NAT gateway that lies in it. The provider fills it in.
                                  type: string
                                parentZoneName:
                                  description: The zone that a Local or Wavelength zone hangs on. The provider fills it in.
                                  type: string
                                resourceID:
                                  description: Its id in AWS. The provider fills it in.
                                  type: string
                                routeTableId:
                                  description: Its route table. The provider fills it in.
                                  type: string
                                tags:
                                  additionalProperties:
                                    type: string
                                  description: Tags for a subnet that the provider makes.
                                  type: object
                                zoneType:
                                  description: The sort of its zone. The provider fills it in.
                                  enum:
                                  - availability-zone
                                  - local-zone
                                  - wavelength-zone
                                  type: string
                              required:
                              - id
                              type: object
                            type: array
                            x-kubernetes-list-map-keys:
                            - id
                            x-kubernetes-list-type: map
                          vpc:
                            description: The VPC to use or to make.
                            properties:
                              availabilityZoneSelection:
                                default: Ordered
                                description: "Which zones get default subnets: the first by name, or any."
                                enum:
                                - Ordered
                                - Random
                                type: string
                              availabilityZoneUsageLimit:
                                default: 3
                                description: How many zones get default subnets.
                                minimum: 1
                                type: integer
                              carrierGatewayId:
                                description: The gateway of Wavelength zones. The provider fills it in.
                                type: string
                                x-kubernetes-validations:
                                - message: must begin with cagw-
                                  rule: self.startsWith('cagw-')
                              cidrBlock:
                                description: The IPv4 range of a new VPC. Defaults to 10.0.0.0/16. Excludes `ipamPool`.
                                type: string
                              elasticIpPool:
                                description: Where NAT gateways and a public network load balancer get their addresses.
                                properties:
                                  publicIpv4Pool:
                                    description: The id of a pool of your own public IPv4 addresses.
                                    maxLength: 30
                                    type: string
                                  publicIpv4PoolFallbackOrder:
                                    description: Where addresses come from once the pool is exhausted.
                                    enum:
                                    - amazon-pool
                                    - none
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be none or amazon-pool
                                      rule: self in ['none','amazon-pool']
                                type: object
                              emptyRoutesDefaultVPCSecurityGroup:
                                description: Removes the rules that a new VPC's default security group comes with.
                                type: boolean
                              id:
                                description: An existing VPC. If it is left out, the provider makes one and fills this in.
                                type: string
                              internetGatewayId:
                                description: The internet gateway. The provider fills it in.
                                type: string
                              ipamPool:
                                description: The pool from which a new VPC takes its IPv4 range.
                                properties:
                                  id:
                                    description: The pool's id.
                                    type: string
                                  name:
                                    description: The pool's Name tag.
                                    type: string
                                  netmaskLength:
                                    description: The length of the prefix to take. Defaults to 16 for IPv4 and 56 for IPv6.
                                    format: int64
                                    type: integer
                                type: object
                              ipv6:
                                description: Turns IPv6 on. Left empty, it takes a range from Amazon.
                                properties:
                                  cidrBlock:
                                    description: A range of your own, from `poolId`. The provider fills in the range in use.
                                    type: string
                                  egressOnlyInternetGatewayId:
                                    description: The gateway of private subnets. The provider fills it in.
                                    type: string
                                  ipamPool:
                                    description: The IPAM pool from which to take the range.
                                    properties:
                                      id:
                                        description: The pool's id.
                                        type: string
                                      name:
                                        description: The pool's Name tag.
                                        type: string
                                      netmaskLength:
                                        description: The length of the prefix to take. Defaults to 16 for IPv4 and 56 for IPv6.
                                        format: int64
                                        type: integer
                                    type: object
                                  poolId:
                                    description: A pool of your own addresses.
                                    type: string
                                type: object
                              privateDnsHostnameTypeOnLaunch:
                                description: How instances in the subnets that are made get their host names.
                                enum:
                                - ip-name
                                - resource-name
                                type: string
                              secondaryCidrBlocks:
                                description: More IPv4 ranges to add to the VPC.
                                items:
                                  properties:
                                    ipv4CidrBlock:
                                      description: The range.
                                      minLength: 1
                                      type: string
                                  required:
                                  - ipv4CidrBlock
                                  type: object
                                type: array
                              subnetSchema:
                                default: PreferPrivate
                                description: Whether the private or the public default subnets are the larger.
                                enum:
                                - PreferPrivate
                                - PreferPublic
                                type: string
                              tags:
                                additionalProperties:
                                  type: string
                                description: >-
                                  The tags found on the VPC. The provider fills them in; to add some, use
                                  `additionalTags`.
                                type: object
                            type: object
                        type: object
                      partition:
                        description: The AWS partition, such as `aws-cn`. If set, it must be the identity's.
                        type: string
                      region:
                        description: The AWS region.
                        type: string
                      s3Bucket:
                        description: A bucket for Ignition bootstrap data.
                        properties:
                          bestEffortDeleteObjects:
                            description: Lets a machine go on when permission to delete its data is refused.
                            type: boolean
                          controlPlaneIAMInstanceProfile:
                            description: The instance profile that may read the control plane's data.
                            type: string
                          name:
                            description: The name of the bucket.
                            maxLength: 63
                            minLength: 3
                            pattern: ^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$
                            type: string
                          nodesIAMInstanceProfiles:
                            description: The instance profiles that may read the workers' data.
                            items:
                              type: string
                            type: array
                          presignedURLDuration:
                            description: >-
                              Has machines read their data by a URL that is valid this long, and not by
                              profile.
                            type: string
                        required:
                        - name
                        type: object
                      secondaryControlPlaneLoadBalancer:
                        description: A second, network load balancer with the other scheme.
                        properties:
                          additionalListeners:
                            description: More ports to pass to the control plane, on a network load balancer.
                            items:
                              properties:
                                healthCheck:
                                  description: How the machines are checked.
                                  properties:
                                    intervalSeconds:
                                      description: Seconds between checks. Defaults to 10.
                                      format: int64
                                      maximum: 300
                                      minimum: 5
                                      type: integer
                                    path:
                                      description: The path, for HTTP and HTTPS.
                                      type: string
                                    port:
                                      description: The port. Defaults to the listener's.
                                      type: string
                                    protocol:
                                      description: The protocol. Defaults to the listener's.
                                      enum:
                                      - TCP
                                      - HTTP
                                      - HTTPS
                                      type: string
                                    thresholdCount:
                                      description: Passes in a row that make a target healthy. Defaults to 5.
                                      format: int64
                                      maximum: 10
                                      minimum: 2
                                      type: integer
                                    timeoutSeconds:
                                      description: Seconds after which a check fails. Defaults to 5.
                                      format: int64
                                      maximum: 120
                                      minimum: 2
                                      type: integer
                                    unhealthyThresholdCount:
                                      description: Failures in a row that make it unhealthy. Defaults to 3.
                                      format: int64
                                      maximum: 10
                                      minimum: 2
                                      type: integer
                                  type: object
                                port:
                                  description: The port, on the load balancer and on the machines.
                                  format: int64
                                  maximum: 65535
                                  minimum: 1
                                  type: integer
                                protocol:
                                  default: TCP
                                  description: The protocol.
                                  enum:
                                  - TCP
                                  type: string
                                targetGroupIPType:
                                  description: The family by which the machines are reached.
                                  enum:
                                  - ipv4
                                  - ipv6
                                  type: string
                              required:
                              - port
                              type: object
                            type: array
                            x-kubernetes-list-map-keys:
                            - port
                            x-kubernetes-list-type: map
                          additionalSecurityGroups:
                            description: More security groups for it, by id.
                            items:
                              type: string
                            type: array
                          crossZoneLoadBalancing:
                            description: Lets each of its nodes send to every zone.
                            type: boolean
                          disableHostsRewrite:
                            description: Keeps machines' hosts files as they are, which they always are.
                            type: boolean
                          healthCheck:
                            description: The timing of those checks.
                            properties:
                              intervalSeconds:
                                description: Seconds between checks. Defaults to 10.
                                format: int64
                                maximum: 300
                                minimum: 5
                                type: integer
                              thresholdCount:
                                description: Passes in a row that make a target healthy. Defaults to 5.
                                format: int64
                                maximum: 10
                                minimum: 2
                                type: integer
                              timeoutSeconds:
                                description: Seconds after which a check fails. Defaults to 5.
                                format: int64
                                maximum: 120
                                minimum: 2
                                type: integer
                              unhealthyThresholdCount:
                                description: Failures in a row that make it unhealthy. Defaults to 3.
                                format: int64
                                maximum: 10
                                minimum: 2
                                type: integer
                            type: object
                          healthCheckProtocol:
                            description: >-
                              How the API servers are checked. Defaults to TCP; HTTP and HTTPS ask for
                              /readyz.
                            enum:
                            - TCP
                            - SSL
                            - HTTP
                            - HTTPS
                            - TLS
                            - UDP
                            type: string
                          ingressRules:
                            description: Who may connect. Defaults to everybody.
                            items:
                              properties:
                                cidrBlocks:
                                  description: IPv4 ranges to admit. Excludes security groups.
                                  items:
                                    type: string
                                  type: array
                                description:
                                  description: What the rule is for.
                                  type: string
                                fromPort:
                                  description: The first port, or the ICMP type.
                                  format: int64
                                  type: integer
                                ipv6CidrBlocks:
                                  description: IPv6 ranges to admit. Excludes security groups.
                                  items:
                                    type: string
                                  type: array
                                natGatewaysIPsSource:
                                  description: Admits the cluster's NAT gateways. Excludes every other source.
                                  type: boolean
                                protocol:
                                  description: The IP protocol, by name or number. `-1` means all.
                                  enum:
                                  - "-1"
                                  - "4"
                                  - tcp
                                  - udp
                                  - icmp
                                  - "58"
                                  - "50"
                                  type: string
                                sourceSecurityGroupIds:
                                  description: Security groups to admit, by id.
                                  items:
                                    type: string
                                  type: array
                                sourceSecurityGroupRoles:
                                  description: >-
                                    The cluster's security groups to admit. A rule with no source admits the
                                    control plane.
                                  items:
                                    description: What a security group is for.
                                    enum:
                                    - bastion
                                    - node
                                    - controlplane
                                    - apiserver-lb
                                    - lb
                                    - node-eks-additional
                                    type: string
                                  type: array
                                toPort:
                                  description: The last port, or the ICMP code.
                                  format: int64
                                  type: integer
                              required:
                              - description
                              - protocol
                              - fromPort
                              - toPort
                              type: object
                            type: array
                          loadBalancerType:
                            default: classic
                            description: |-
                              Its type. `alb` and `elb` need the name of an existing one. With `disabled`, set
                              `controlPlaneEndpoint` yourself.
                            enum:
                            - classic
                            - elb
                            - alb
                            - nlb
                            - disabled
                            type: string
                          name:
                            description: >-
                              Its name, unique in the region. An existing one in the VPC is used and never
                              changed.
                            maxLength: 32
                            pattern: ^[A-Za-z0-9]([A-Za-z0-9]{0,31}|[-A-Za-z0-9]{0,30}[A-Za-z0-9])$
                            type: string
                          preserveClientIP:
                            description: Has a network load balancer pass on clients' addresses.
                            type: boolean
                          scheme:
                            default: internet-facing
                            description: Whether it is reached from the internet or only from the VPC.
                            enum:
                            - internet-facing
                            - internal
                            type: string
                          subnets:
                            description: Its subnets, by id. Defaults to one of the cluster's in each zone.
                            items:
                              type: string
                            type: array
                          targetGroupIPType:
                            description: >-
                              The family by which the API servers are reached. Defaults to IPv6 where all
                              have it.
                            enum:
                            - ipv4
                            - ipv6
                            type: string
                        type: object
                      sshKeyName:
                        description: >-
                          The key pair for the bastion, and for machines that name none. `""` means no
                          key.
                        type: string
                    type: object
                required:
                - spec
                type: object
            required:
            - template
            type: object
        type: object
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-aws
    cluster.x-k8s.io/v1alpha3: v1alpha3
    cluster.x-k8s.io/v1alpha4: v1alpha4
    cluster.x-k8s.io/v1beta1: v1beta1_v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: awsmachines.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: AWSMachine
    listKind: AWSMachineList
    plural: awsmachines
    shortNames:
    - awsm
    singular: awsmachine
  scope: Namespaced
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: false
    storage: false
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
      name: Cluster
      type: string
    - jsonPath: .status.instanceState
      name: State
      type: string
    - jsonPath: .status.ready
      name: Ready
      type: string
    - jsonPath: .spec.providerID
      name: InstanceID
      type: string
    - jsonPath: .metadata.ownerReferences[?(@.kind=="Machine")].name
      name: Machine
      type: string
    name: v1beta2
    schema:
      openAPIV3Schema:
        description: An EC2 instance that serves as a Machine.
        properties:
          apiVersion:
            description: The group and version of this object's schema.
            type: string
          kind:
            description: The kind of this object.
            type: string
          metadata:
            type: object
          spec:
            description: What is wanted.
            properties:
              additionalSecurityGroups:
                description: Security groups beside the cluster's. They can be changed.
                items:
                  description: An AWS resource, by its id or by a search.
                  properties:
                    filters:
                      description: EC2 filters, all of which must match.
                      items:
                        properties:
                          name:
                            description: The filter's name in the EC2 API, such as tag:Name.
                            type: string
                          values:
                            description: Values, of which one must match. * and ? are wildcards.
                            items:
                              type: string
                            type: array
                        required:
                        - name
                        - values
                        type: object
                      type: array
                    id:
                      description: The resource's id.
                      type: string
                  type: object
                type: array
              additionalTags:
                additionalProperties:
                  type: string
                description: Tags for the instance and its volumes. They take precedence over the cluster's.
                type: object
              ami:
                description: The image to boot.
                properties:
                  eksLookupType:
                    description: Which of Amazon's images for EKS to look up.
                    enum:
                    - AmazonLinux
                    - AmazonLinuxGPU
                    - AmazonLinux2023
                    - AmazonLinux2023GPU
                    type: string
                  id:
                    description: The AMI's id. Without one, an AMI is looked up.
                    type: string
                type: object
              assignPrimaryIPv6:
                description: >-
                  Whether the instance gets a primary IPv6 address. By default it does in an IPv6
                  subnet.
                enum:
                - enabled
                - disabled
                type: string
              capacityReservationId:
                description: The capacity reservation to launch into.
                type: string
              capacityReservationPreference:
                allOf:
                - enum:
                  - ""
                  - None
                  - CapacityReservationsOnly
                  - Open
                - enum:
                  - ""
                  - None
                  - CapacityReservationsOnly
                  - Open
                description: Whether an instance may, must or must not use a capacity reservation.
                type: string
              cloudInit:
                description: How cloud-init gets the bootstrap data.
                properties:
                  insecureSkipSecretsManager:
                    description: >-
                      Puts the bootstrap data in user data, which every process on the instance can
                      read.
                    type: boolean
                  secretCount:
                    description: How many pieces the stored data has. The provider sets it.
                    format: int32
                    type: integer
                  secretPrefix:
                    description: >-
                      How the pieces' names begin. The provider sets it, and clears it once they are
                      deleted.
                    type: string
                  secureSecretsBackend:
                    description: Where the bootstrap data waits for the instance.
                    enum:
                    - secrets-manager
                    - ssm-parameter-store
                    type: string
                type: object
              cpuOptions:
                description: Features of the processor.
                minProperties: 1
                properties:
                  confidentialCompute:
                    description: Whether memory is encrypted with AMD SEV-SNP.
                    enum:
                    - Disabled
                    - AMDEncryptedVirtualizationNestedPaging
                    type: string
                  nestedVirtualization:
                    description: Whether the instance can run virtual machines.
                    enum:
                    - enabled
                    - disabled
                    type: string
                type: object
              dynamicHostAllocation:
                description: Allocates a dedicated host for this machine, and releases it afterwards.
                properties:
                  tags:
                    additionalProperties:
                      type: string
                    description: Tags for the host, beside the machine's additional tags.
                    type: object
                type: object
              elasticIpPool:
                description: Takes the public address from a pool of your own.
                properties:
                  publicIpv4Pool:
                    description: The id of a pool of your own public IPv4 addresses.
                    maxLength: 30
                    type: string
                  publicIpv4PoolFallbackOrder:
                    description: Where addresses come from once the pool is exhausted.
                    enum:
                    - amazon-pool
                    - none
                    type: string
                    x-kubernetes-validations:
                    - message: must be none or amazon-pool
                      rule: self in ['none','amazon-pool']
                type: object
              hostAffinity:
                default: default
                description: Whether a stopped instance restarts on the same dedicated host.
                enum:
                - default
                - host
                type: string
              hostID:
                description: The dedicated host to launch on.
                maxLength: 19
                pattern: ^h-[0-9a-f]{17}$
                type: string
              iamInstanceProfile:
                description: The name of the instance profile.
                type: string
              ignition:
                description: How Ignition gets the bootstrap data.
                properties:
                  proxy:
                    description: Proxies for Ignition's downloads. Needs version 3.1.
                    properties:
                      httpProxy:
                        description: The proxy for HTTP, and for HTTPS unless that has its own.
                        type: string
                      httpsProxy:
                        description: The proxy for HTTPS.
                        type: string
                      noProxy:
                        description: Domains, addresses and CIDR blocks to reach directly, or * for all.
                        items:
                          maxLength: 2048
                          type: string
                        maxItems: 64
                        type: array
                    type: object
                  storageType:
                    default: ClusterObjectStore
                    description: Whether the configuration lies in the cluster's S3 bucket or in user data.
                    enum:
                    - ClusterObjectStore
                    - UnencryptedUserData
                    type: string
                  tls:
                    description: TLS for Ignition's downloads. Needs version 3.1.
                    properties:
                      certificateAuthorities:
                        description: "URLs of further authorities to trust: http, https, tftp, s3, arn, gs or data."
                        items:
                          maxLength: 65536
                          type: string
                        maxItems: 64
                        type: array
                    type: object
                  version:
                    description: The version of the configuration that points at the stored one.
                    enum:
                    - "2.3"
                    - "3.0"
                    - "3.1"
                    - "3.2"
                    - "3.3"
                    - "3.4"
                    type: string
                type: object
              imageLookupBaseOS:
                description: The operating system of the AMI to look up.
                type: string
              imageLookupFormat:
                description: >-
                  The name of the AMI to look up, in which {{.BaseOS}} and {{.K8sVersion}} are
                  replaced.
                type: string
              imageLookupOrg:
                description: The account that owns the AMI to look up.
                type: string
              instanceID:
                description: The instance's id. The provider sets it.
                type: string
              instanceMetadataOptions:
                description: How the metadata service is set.
                properties:
                  httpEndpoint:
                    default: enabled
                    description: Whether the metadata service answers.
                    enum:
                    - enabled
                    - disabled
                    type: string
                  httpProtocolIpv6:
                    default: disabled
                    description: Whether it also answers over IPv6.
                    enum:
                    - enabled
                    - disabled
                    type: string
                  httpPutResponseHopLimit:
                    default: 1
                    description: How many hops a session token may travel.
                    format: int64
                    maximum: 64
                    minimum: 1
                    type: integer
                  httpTokens:
                    default: optional
                    description: Whether requests need a session token, as in IMDSv2.
                    enum:
                    - optional
                    - required
                    type: string
                  instanceMetadataTags:
                    default: disabled
                    description: Whether it tells the instance's tags.
                    enum:
                    - enabled
                    - disabled
                    type: string
                type: object
              instanceType:
                description: The EC2 instance type, such as m5.large.
                minLength: 2
                type: string
              marketType:
                description: How the instance is paid for. Defaults to Spot if spotMarketOptions is set.
                enum:
                - OnDemand
                - Spot
                - CapacityBlock
                type: string
              networkInterfaceType:
                description: The type of the first interface.
                enum:
                - interface
                - efa
                type: string
              networkInterfaces:
                description: Ids of existing interfaces to attach, in place of a new one.
                items:
                  type: string
                maxItems: 2
                type: array
              nonRootVolumes:
                description: Further volumes.
                items:
                  description: An EBS volume that goes with its instance.
                  properties:
                    deviceName:
                      description: The device, such as /dev/sdb. A root volume has the AMI's.
                      type: string
                    encrypted:
                      description: Whether the volume is encrypted.
                      type: boolean
                    encryptionKey:
                      description: The id or ARN of the KMS key. Setting it turns encryption on.
                      type: string
                    iops:
                      description: Operations each second, for the types that provision them.
                      format: int64
                      type: integer
                    size:
                      description: The size in GiB, which must hold the AMI's snapshot.
                      format: int64
                      minimum: 8
                      type: integer
                    throughput:
                      description: MiB each second, for gp3.
                      format: int64
                      type: integer
                    type:
                      description: The EBS type, such as gp3.
                      type: string
                  required:
                  - size
                  type: object
                type: array
              placementGroupName:
                description: The placement group to launch into.
                type: string
              placementGroupPartition:
                description: The partition of that group.
                format: int64
                maximum: 7
                minimum: 1
                type: integer
              privateDnsName:
                description: How the host name is made.
                properties:
                  enableResourceNameDnsAAAARecord:
                    description: Whether the name made from the instance's id resolves to its IPv6 address.
                    type: boolean
                  enableResourceNameDnsARecord:
                    description: Whether that name resolves to its IPv4 address.
                    type: boolean
                  hostnameType:
                    description: Whether the host name is made from the address or from the id.
                    enum:
                    - ip-name
                    - resource-name
                    type: string
                type: object
              providerID:
                description: The instance as its Node names it. The provider sets it.
                type: string
              publicIP:
                description: >-
                  Whether the instance gets a public IPv4 address. Defaults to the subnet's
                  setting.
                type: boolean
              rootVolume:
                description: The root volume. Defaults to the AMI's.
                properties:
                  deviceName:
                    description: The device, such as /dev/sdb. A root volume has the AMI's.
                    type: string
                  encrypted:
                    description: Whether the volume is encrypted.
                    type: boolean
                  encryptionKey:
                    description: The id or ARN of the KMS key. Setting it turns encryption on.
                    type: string
                  iops:
                    description: Operations each second, for the types that provision them.
                    format: int64
                    type: integer
                  size:
                    description: The size in GiB, which must hold the AMI's snapshot.
                    format: int64
                    minimum: 8
                    type: integer
                  throughput:
                    description: MiB each second, for gp3.
                    format: int64
                    type: integer
                  type:
                    description: The EBS type, such as gp3.
                    type: string
                required:
                - size
                type: object
              securityGroupOverrides:
                additionalProperties:
                  type: string
                description: Ids of security groups to use in place of the cluster's, by role.
                type: object
              spotMarketOptions:
                description: Makes it a Spot instance.
                properties:
                  maxPrice:
                    description: The most to pay for an hour, in US dollars. Defaults to the On-Demand price.
                    type: string
                type: object
              sshKeyName:
                description: The key pair. Empty means none; left out, it is the cluster's.
                type: string
              subnet:
                description: The subnet. Defaults to one of the cluster's in the Machine's failure domain.
                properties:
                  filters:
                    description: EC2 filters, all of which must match.
                    items:
                      properties:
                        name:
                          description: The filter's name in the EC2 API, such as tag:Name.
                          type: string
                        values:
                          description: Values, of which one must match. * and ? are wildcards.
                          items:
                            type: string
                          type: array
                      required:
                      - name
                      - values
                      type: object
                    type: array
                  id:
                    description: The resource's id.
                    type: string
                type: object
              tenancy:
                description: Whether the instance shares hardware with other accounts.
                enum:
                - default
                - dedicated
                - host
                type: string
              uncompressedUserData:
                description: Set it to false to have cloud-init's user data compressed.
                type: boolean
            required:
            - instanceType
            type: object
            x-kubernetes-validations:
            - message: >-
                a Spot instance cannot use a capacity reservation; remove capacityReservationId
                or marketType
              rule: "!has(self.capacityReservationId) || !has(self.marketType) || self.marketType != 'Spot'"
            - message: >-
                a Spot instance cannot use a capacity reservation; remove capacityReservationId
                or spotMarketOptions
              rule: "!has(self.capacityReservationId) || !has(self.spotMarketOptions)"
          status:
            description: What was last observed.
            properties:
              addresses:
                description: The instance's names and addresses.
                items:
                  description: One way to reach a machine.
                  properties:
                    address:
                      description: The name or IP address.
                      maxLength: 256
                      minLength: 1
                      type: string
                    type:
                      description: What sort of address this is.
                      enum:
                      - Hostname
                      - ExternalIP
                      - InternalIP
                      - ExternalDNS
                      - InternalDNS
                      type: string
                  required:
                  - type
                  - address
                  type: object
                type: array
              conditions:
                description: The state of the machine.
                items:
                  description: One aspect of an object's state, in the style of contract v1beta1.
                  properties:
                    lastTransitionTime:
                      description: When the status last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, for people.
                      maxLength: 10240
                      minLength: 1
                      type: string
                    reason:
                      description: Why, for programs.
                      maxLength: 256
                      minLength: 1
                      type: string
                    severity:
                      description: Error, Warning or Info, when the status is False.
                      maxLength: 32
                      type: string
                    status:
                      description: True, False or Unknown.
                      type: string
                    type:
                      description: The aspect, in CamelCase.
                      maxLength: 256
                      minLength: 1
                      type: string
                  required:
                  - type
                  - status
                  - lastTransitionTime
                  type: object
                type: array
              dedicatedHost:
                description: The host that was allocated for it.
                properties:
                  id:
                    description: The host's id.
                    type: string
                type: object
              failureMessage:
                description: That failure, for a person.
                type: string
              failureReason:
                description: A word for a failure from which the machine cannot recover.
                type: string
              instanceState:
                description: EC2's state, such as running.
                type: string
              interruptible:
                description: Whether AWS may take the instance back.
                type: boolean
              ready:
                description: Whether the instance is running.
                type: boolean
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-aws
    cluster.x-k8s.io/v1alpha3: v1alpha3
    cluster.x-k8s.io/v1alpha4: v1alpha4
    cluster.x-k8s.io/v1beta1: v1beta1_v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: awsmachinetemplates.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: AWSMachineTemplate
    listKind: AWSMachineTemplateList
    plural: awsmachinetemplates
    shortNames:
    - awsmt
    singular: awsmachinetemplate
  scope: Namespaced
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: false
    storage: false
  - name: v1beta2
    schema:
      openAPIV3Schema:
        description: What AWSMachines are made from.
        properties:
          apiVersion:
            description: The group and version of this object's schema.
            type: string
          kind:
            description: The kind of this object.
            type: string
          metadata:
            type: object
          spec:
            description: What is wanted.
            properties:
              template:
                description: The machine to make.
                properties:
                  metadata:
                    description: Metadata for the objects made from a template.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations to set.
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels to set.
                        type: object
                    type: object
                  spec:
                    description: Its spec, which cannot be changed.
                    properties:
                      additionalSecurityGroups:
                        description: Security groups beside the cluster's. They can be changed.
                        items:
                          description: An AWS resource, by its id or by a search.
                          properties:
                            filters:
                              description: EC2 filters, all of which must match.
                              items:
                                properties:
                                  name:
                                    description: The filter's name in the EC2 API, such as tag:Name.
                                    type: string
                                  values:
                                    description: Values, of which one must match. * and ? are wildcards.
                                    items:
                                      type: string
                                    type: array
                                required:
                                - name
                                - values
                                type: object
                              type: array
                            id:
                              description: The resource's id.
                              type: string
                          type: object
                        type: array
                      additionalTags:
                        additionalProperties:
                          type: string
                        description: Tags for the instance and its volumes. They take precedence over the cluster's.
                        type: object
                      ami:
                        description: The image to boot.
                        properties:
                          eksLookupType:
                            description: Which of Amazon's images for EKS to look up.
                            enum:
                            - AmazonLinux
                            - AmazonLinuxGPU
                            - AmazonLinux2023
                            - AmazonLinux2023GPU
                            type: string
                          id:
                            description: The AMI's id. Without one, an AMI is looked up.
                            type: string
                        type: object
                      assignPrimaryIPv6:
                        description: >-
                          Whether the instance gets a primary IPv6 address. By default it does in an IPv6
                          subnet.
                        enum:
                        - enabled
                        - disabled
                        type: string
                      capacityReservationId:
                        description: The capacity reservation to launch into.
                        type: string
                      capacityReservationPreference:
                        allOf:
                        - enum:
                          - ""
                          - None
                          - CapacityReservationsOnly
                          - Open
                        - enum:
                          - ""
                          - None
                          - CapacityReservationsOnly
                          - Open
                        description: Whether an instance may, must or must not use a capacity reservation.
                        type: string
                      cloudInit:
                        description: How cloud-init gets the bootstrap data.
                        properties:
                          insecureSkipSecretsManager:
                            description: >-
                              Puts the bootstrap data in user data, which every process on the instance can
                              read.
                            type: boolean
                          secretCount:
                            description: How many pieces the stored data has. The provider sets it.
                            format: int32
                            type: integer
                          secretPrefix:
                            description: >-
                              How the pieces' names begin. The provider sets it, and clears it once they are
                              deleted.
                            type: string
                          secureSecretsBackend:
                            description: Where the bootstrap data waits for the instance.
                            enum:
                            - secrets-manager
                            - ssm-parameter-store
                            type: string
                        type: object
                      cpuOptions:
                        description: Features of the processor.
                        minProperties: 1
                        properties:
                          confidentialCompute:
                            description: Whether memory is encrypted with AMD SEV-SNP.
                            enum:
                            - Disabled
                            - AMDEncryptedVirtualizationNestedPaging
                            type: string
                          nestedVirtualization:
                            description: Whether the instance can run virtual machines.
                            enum:
                            - enabled
                            - disabled
                            type: string
                        type: object
                      dynamicHostAllocation:
                        description: Allocates a dedicated host for this machine, and releases it afterwards.
                        properties:
                          tags:
                            additionalProperties:
                              type: string
                            description: Tags for the host, beside the machine's additional tags.
                            type: object
                        type: object
                      elasticIpPool:
                        description: Takes the public address from a pool of your own.
                        properties:
                          publicIpv4Pool:
                            description: The id of a pool of your own public IPv4 addresses.
                            maxLength: 30
                            type: string
                          publicIpv4PoolFallbackOrder:
                            description: Where addresses come from once the pool is exhausted.
                            enum:
                            - amazon-pool
                            - none
                            type: string
                            x-kubernetes-validations:
                            - message: must be none or amazon-pool
                              rule: self in ['none','amazon-pool']
                        type: object
                      hostAffinity:
                        default: default
                        description: Whether a stopped instance restarts on the same dedicated host.
                        enum:
                        - default
                        - host
                        type: string
                      hostID:
                        description: The dedicated host to launch on.
                        maxLength: 19
                        pattern: ^h-[0-9a-f]{17}$
                        type: string
                      iamInstanceProfile:
                        description: The name of the instance profile.
                        type: string
                      ignition:
                        description: How Ignition gets the bootstrap data.
                        properties:
                          proxy:
                            description: Proxies for Ignition's downloads. Needs version 3.1.
                            properties:
                              httpProxy:
                                description: The proxy for HTTP, and for HTTPS unless that has its own.
                                type: string
                              httpsProxy:
                                description: The proxy for HTTPS.
                                type: string
                              noProxy:
                                description: Domains, addresses and CIDR blocks to reach directly, or * for all.
                                items:
                                  maxLength: 2048
                                  type: string
                                maxItems: 64
                                type: array
                            type: object
                          storageType:
                            default: ClusterObjectStore
                            description: Whether the configuration lies in the cluster's S3 bucket or in user data.
                            enum:
                            - ClusterObjectStore
                            - UnencryptedUserData
                            type: string
                          tls:
                            description: TLS for Ignition's downloads. Needs version 3.1.
                            properties:
                              certificateAuthorities:
                                description: "URLs of further authorities to trust: http, https, tftp, s3, arn, gs or data."
                                items:
                                  maxLength: 65536
                                  type: string
                                maxItems: 64
                                type: array
                            type: object
                          version:
                            description: The version of the configuration that points at the stored one.
                            enum:
                            - "2.3"
                            - "3.0"
                            - "3.1"
                            - "3.2"
                            - "3.3"
                            - "3.4"
                            type: string
                        type: object
                      imageLookupBaseOS:
                        description: The operating system of the AMI to look up.
                        type: string
                      imageLookupFormat:
                        description: >-
                          The name of the AMI to look up, in which {{.BaseOS}} and {{.K8sVersion}} are
                          replaced.
                        type: string
                      imageLookupOrg:
                        description: The account that owns the AMI to look up.
                        type: string
                      instanceID:
                        description: The instance's id. The provider sets it.
                        type: string
                      instanceMetadataOptions:
                        description: How the metadata service is set.
                        properties:
                          httpEndpoint:
                            default: enabled
                            description: Whether the metadata service answers.
                            enum:
                            - enabled
                            - disabled
                            type: string
                          httpProtocolIpv6:
                            default: disabled
                            description: Whether it also answers over IPv6.
                            enum:
                            - enabled
                            - disabled
                            type: string
                          httpPutResponseHopLimit:
                            default: 1
                            description: How many hops a session token may travel.
                            format: int64
                            maximum: 64
                            minimum: 1
                            type: integer
                          httpTokens:
                            default: optional
                            description: Whether requests need a session token, as in IMDSv2.
                            enum:
                            - optional
                            - required
                            type: string
                          instanceMetadataTags:
                            default: disabled
                            description: Whether it tells the instance's tags.
                            enum:
                            - enabled
                            - disabled
                            type: string
                        type: object
                      instanceType:
                        description: The EC2 instance type, such as m5.large.
                        minLength: 2
                        type: string
                      marketType:
                        description: How the instance is paid for. Defaults to Spot if spotMarketOptions is set.
                        enum:
                        - OnDemand
                        - Spot
                        - CapacityBlock
                        type: string
                      networkInterfaceType:
                        description: The type of the first interface.
                        enum:
                        - interface
                        - efa
                        type: string
                      networkInterfaces:
                        description: Ids of existing interfaces to attach, in place of a new one.
                        items:
                          type: string
                        maxItems: 2
                        type: array
                      nonRootVolumes:
                        description: Further volumes.
                        items:
                          description: An EBS volume that goes with its instance.
                          properties:
                            deviceName:
                              description: The device, such as /dev/sdb. A root volume has the AMI's.
                              type: string
                            encrypted:
                              description: Whether the volume is encrypted.
                              type: boolean
                            encryptionKey:
                              description: The id or ARN of the KMS key. Setting it turns encryption on.
                              type: string
                            iops:
                              description: Operations each second, for the types that provision them.
                              format: int64
                              type: integer
                            size:
                              description: The size in GiB, which must hold the AMI's snapshot.
                              format: int64
                              minimum: 8
                              type: integer
                            throughput:
                              description: MiB each second, for gp3.
                              format: int64
                              type: integer
                            type:
                              description: The EBS type, such as gp3.
                              type: string
                          required:
                          - size
                          type: object
                        type: array
                      placementGroupName:
                        description: The placement group to launch into.
                        type: string
                      placementGroupPartition:
                        description: The partition of that group.
                        format: int64
                        maximum: 7
                        minimum: 1
                        type: integer
                      privateDnsName:
                        description: How the host name is made.
                        properties:
                          enableResourceNameDnsAAAARecord:
                            description: Whether the name made from the instance's id resolves to its IPv6 address.
                            type: boolean
                          enableResourceNameDnsARecord:
                            description: Whether that name resolves to its IPv4 address.
                            type: boolean
                          hostnameType:
                            description: Whether the host name is made from the address or from the id.
                            enum:
                            - ip-name
                            - resource-name
                            type: string
                        type: object
                      providerID:
                        description: The instance as its Node names it. The provider sets it.
                        type: string
                      publicIP:
                        description: >-
                          Whether the instance gets a public IPv4 address. Defaults to the subnet's
                          setting.
                        type: boolean
                      rootVolume:
                        description: The root volume. Defaults to the AMI's.
                        properties:
                          deviceName:
                            description: The device, such as /dev/sdb. A root volume has the AMI's.
                            type: string
                          encrypted:
                            description: Whether the volume is encrypted.
                            type: boolean
                          encryptionKey:
                            description: The id or ARN of the KMS key. Setting it turns encryption on.
                            type: string
                          iops:
                            description: Operations each second, for the types that provision them.
                            format: int64
                            type: integer
                          size:
                            description: The size in GiB, which must hold the AMI's snapshot.
                            format: int64
                            minimum: 8
                            type: integer
                          throughput:
                            description: MiB each second, for gp3.
                            format: int64
                            type: integer
                          type:
                            description: The EBS type, such as gp3.
                            type: string
                        required:
                        - size
                        type: object
                      securityGroupOverrides:
                        additionalProperties:
                          type: string
                        description: Ids of security groups to use in place of the cluster's, by role.
                        type: object
                      spotMarketOptions:
                        description: Makes it a Spot instance.
                        properties:
                          maxPrice:
                            description: The most to pay for an hour, in US dollars. Defaults to the On-Demand price.
                            type: string
                        type: object
                      sshKeyName:
                        description: The key pair. Empty means none; left out, it is the cluster's.
                        type: string
                      subnet:
                        description: The subnet. Defaults to one of the cluster's in the Machine's failure domain.
                        properties:
                          filters:
                            description: EC2 filters, all of which must match.
                            items:
                              properties:
                                name:
                                  description: The filter's name in the EC2 API, such as tag:Name.
                                  type: string
                                values:
                                  description: Values, of which one must match. * and ? are wildcards.
                                  items:
                                    type: string
                                  type: array
                              required:
                              - name
                              - values
                              type: object
                            type: array
                          id:
                            description: The resource's id.
                            type: string
                        type: object
                      tenancy:
                        description: Whether the instance shares hardware with other accounts.
                        enum:
                        - default
                        - dedicated
                        - host
                        type: string
                      uncompressedUserData:
                        description: Set it to false to have cloud-init's user data compressed.
                        type: boolean
                    required:
                    - instanceType
                    type: object
                    x-kubernetes-validations:
                    - message: >-
                        a Spot instance cannot use a capacity reservation; remove capacityReservationId
                        or marketType
                      rule: "!has(self.capacityReservationId) || !has(self.marketType) || self.marketType != 'Spot'"
                    - message: >-
                        a Spot instance cannot use a capacity reservation; remove capacityReservationId
                        or spotMarketOptions
                      rule: "!has(self.capacityReservationId) || !has(self.spotMarketOptions)"
                required:
                - spec
                type: object
            required:
            - template
            type: object
          status:
            description: What was last observed.
            properties:
              capacity:
                additionalProperties:
                  anyOf:
                  - type: integer
                  - type: string
                  pattern: >-
                    ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                  x-kubernetes-int-or-string: true
                description: The resources of one machine, for scaling from zero.
                type: object
              conditions:
                description: Whether the capacity could be found.
                items:
                  description: One aspect of an object's state, in the style of contract v1beta1.
                  properties:
                    lastTransitionTime:
                      description: When the status last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, for people.
                      maxLength: 10240
                      minLength: 1
                      type: string
                    reason:
                      description: Why, for programs.
                      maxLength: 256
                      minLength: 1
                      type: string
                    severity:
                      description: Error, Warning or Info, when the status is False.
                      maxLength: 32
                      type: string
                    status:
                      description: True, False or Unknown.
                      type: string
                    type:
                      description: The aspect, in CamelCase.
                      maxLength: 256
                      minLength: 1
                      type: string
                  required:
                  - type
                  - status
                  - lastTransitionTime
                  type: object
                type: array
              nodeInfo:
                description: What a Node would report, for scaling from zero.
                properties:
                  architecture:
                    description: Processor architecture, as Go names it.
                    enum:
                    - amd64
                    - arm64
                    type: string
                  operatingSystem:
                    description: Operating system, as Go names it.
                    enum:
                    - linux
                    - windows
                    type: string
                type: object
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-aws
    cluster.x-k8s.io/v1alpha3: v1alpha3
    cluster.x-k8s.io/v1alpha4: v1alpha4
    cluster.x-k8s.io/v1beta1: v1beta1_v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: awsmachinepools.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: AWSMachinePool
    listKind: AWSMachinePoolList
    plural: awsmachinepools
    shortNames:
    - awsmp
    singular: awsmachinepool
  scope: Namespaced
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: false
    storage: false
  - additionalPrinterColumns:
    - jsonPath: .status.ready
      name: Ready
      type: string
    - jsonPath: .status.replicas
      name: Replicas
      type: integer
    - jsonPath: .spec.minSize
      name: MinSize
      type: integer
    - jsonPath: .spec.maxSize
      name: MaxSize
      type: integer
    - jsonPath: .status.launchTemplateID
      name: LaunchTemplate ID
      type: string
    name: v1beta2
    schema:
      openAPIV3Schema:
        description: An EC2 Auto Scaling group and its launch template.
        properties:
          apiVersion:
            description: The group and version of this object's schema.
            type: string
          kind:
            description: The kind of this object.
            type: string
          metadata:
            type: object
          spec:
            description: What is wanted.
            properties:
              additionalTags:
                additionalProperties:
                  type: string
                description: Tags besides the cluster's. A change replaces the instances.
                type: object
              availabilityZoneSubnetType:
                description: Which of the cluster's subnets in those zones are used. Defaults to all.
                enum:
                - public
                - private
                - all
                type: string
              availabilityZones:
                description: The zones to launch in, if no subnets are given.
                items:
                  type: string
                type: array
              awsLaunchTemplate:
                description: How each instance is launched. A change replaces the instances.
                properties:
                  additionalSecurityGroups:
                    description: Security groups besides the cluster's own.
                    items:
                      description: An AWS resource, by its id or by a search.
                      properties:
                        filters:
                          description: EC2 filters, all of which must match.
                          items:
                            properties:
                              name:
                                description: The filter's name in the EC2 API, such as tag:Name.
                                type: string
                              values:
                                description: Values, of which one must match. * and ? are wildcards.
                                items:
                                  type: string
                                type: array
                            required:
                            - name
                            - values
                            type: object
                          type: array
                        id:
                          description: The resource's id.
                          type: string
                      type: object
                    type: array
                  ami:
                    description: The image. Without an id it is looked up by the MachinePool's version.
                    properties:
                      eksLookupType:
                        description: Which of Amazon's images for EKS to look up.
                        enum:
                        - AmazonLinux
                        - AmazonLinuxGPU
                        - AmazonLinux2023
                        - AmazonLinux2023GPU
                        type: string
                      id:
                        description: The AMI's id. Without one, an AMI is looked up.
                        type: string
                    type: object
                  capacityReservationId:
                    description: The capacity reservation to launch into.
                    type: string
                  capacityReservationPreference:
                    allOf:
                    - enum:
                      - ""
                      - None
                      - CapacityReservationsOnly
                      - Open
                    - enum:
                      - ""
                      - None
                      - CapacityReservationsOnly
                      - Open
                    description: Whether open capacity reservations are used.
                    type: string
                  iamInstanceProfile:
                    description: The name or ARN of the instances' IAM instance profile.
                    type: string
                  imageLookupBaseOS:
                    description: The operating system in the image's name.
                    type: string
                  imageLookupFormat:
                    description: The pattern of the image's name, with {{.BaseOS}} and {{.K8sVersion}}.
                    type: string
                  imageLookupOrg:
                    description: The account that owns the image.
                    type: string
                  instanceMetadataOptions:
                    description: How the instance metadata service behaves.
                    properties:
                      httpEndpoint:
                        default: enabled
                        description: Whether the metadata service answers.
                        enum:
                        - enabled
                        - disabled
                        type: string
                      httpProtocolIpv6:
                        default: disabled
                        description: Whether it also answers over IPv6.
                        enum:
                        - enabled
                        - disabled
                        type: string
                      httpPutResponseHopLimit:
                        default: 1
                        description: How many hops a session token may travel.
                        format: int64
                        maximum: 64
                        minimum: 1
                        type: integer
                      httpTokens:
                        default: optional
                        description: Whether requests need a session token, as in IMDSv2.
                        enum:
                        - optional
                        - required
                        type: string
                      instanceMetadataTags:
                        default: disabled
                        description: Whether it tells the instance's tags.
                        enum:
                        - enabled
                        - disabled
                        type: string
                    type: object
                  instanceType:
                    description: The EC2 instance type.
                    type: string
                  marketType:
                    description: How the instances are bought.
                    enum:
                    - OnDemand
                    - Spot
                    - CapacityBlock
                    type: string
                  name:
                    description: "Not supported: the template is named after the pool."
                    type: string
                  nonRootVolumes:
                    description: Further disks.
                    items:
                      description: An EBS volume that goes with its instance.
                      properties:
                        deviceName:
                          description: The device, such as /dev/sdb. A root volume has the AMI's.
                          type: string
                        encrypted:
                          description: Whether the volume is encrypted.
                          type: boolean
                        encryptionKey:
                          description: The id or ARN of the KMS key. Setting it turns encryption on.
                          type: string
                        iops:
                          description: Operations each second, for the types that provision them.
                          format: int64
                          type: integer
                        size:
                          description: The size in GiB, which must hold the AMI's snapshot.
                          format: int64
                          minimum: 8
                          type: integer
                        throughput:
                          description: MiB each second, for gp3.
                          format: int64
                          type: integer
                        type:
                          description: The EBS type, such as gp3.
                          type: string
                      required:
                      - size
                      type: object
                    type: array
                  privateDnsName:
                    description: The instances' host names and DNS records.
                    properties:
                      enableResourceNameDnsAAAARecord:
                        description: Whether the name made from the instance's id resolves to its IPv6 address.
                        type: boolean
                      enableResourceNameDnsARecord:
                        description: Whether that name resolves to its IPv4 address.
                        type: boolean
                      hostnameType:
                        description: Whether the host name is made from the address or from the id.
                        enum:
                        - ip-name
                        - resource-name
                        type: string
                    type: object
                  rootVolume:
                    description: The root disk. Its device is the image's.
                    properties:
                      deviceName:
                        description: The device, such as /dev/sdb. A root volume has the AMI's.
                        type: string
                      encrypted:
                        description: Whether the volume is encrypted.
                        type: boolean
                      encryptionKey:
                        description: The id or ARN of the KMS key. Setting it turns encryption on.
                        type: string
                      iops:
                        description: Operations each second, for the types that provision them.
                        format: int64
                        type: integer
                      size:
                        description: The size in GiB, which must hold the AMI's snapshot.
                        format: int64
                        minimum: 8
                        type: integer
                      throughput:
                        description: MiB each second, for gp3.
                        format: int64
                        type: integer
                      type:
                        description: The EBS type, such as gp3.
                        type: string
                    required:
                    - size
                    type: object
                  spotMarketOptions:
                    description: Makes the instances Spot instances.
                    properties:
                      maxPrice:
                        description: The most to pay for an hour, in US dollars. Defaults to the On-Demand price.
                        type: string
                    type: object
                  sshKeyName:
                    description: The EC2 key pair. Without one there is no SSH key.
                    type: string
                  versionNumber:
                    description: "Not supported: the latest version is always used."
                    format: int64
                    type: integer
                type: object
              capacityRebalance:
                description: Whether Spot instances at risk of interruption are replaced ahead of it.
                type: boolean
              defaultCoolDown:
                description: The pause between two scaling activities. Defaults to 5m.
                type: string
              defaultInstanceWarmup:
                description: How long a new instance takes to settle. Defaults to 5m.
                type: string
              ignition:
                description: How Ignition bootstrap data reaches the instances.
                properties:
                  proxy:
                    description: Proxies for Ignition's downloads. Needs version 3.1.
                    properties:
                      httpProxy:
                        description: The proxy for HTTP, and for HTTPS unless that has its own.
                        type: string
                      httpsProxy:
                        description: The proxy for HTTPS.
                        type: string
                      noProxy:
                        description: Domains, addresses and CIDR blocks to reach directly, or * for all.
                        items:
                          maxLength: 2048
                          type: string
                        maxItems: 64
                        type: array
                    type: object
                  storageType:
                    default: ClusterObjectStore
                    description: Whether the configuration lies in the cluster's S3 bucket or in user data.
                    enum:
                    - ClusterObjectStore
                    - UnencryptedUserData
                    type: string
                  tls:
                    description: TLS for Ignition's downloads. Needs version 3.1.
                    properties:
                      certificateAuthorities:
                        description: "URLs of further authorities to trust: http, https, tftp, s3, arn, gs or data."
                        items:
                          maxLength: 65536
                          type: string
                        maxItems: 64
                        type: array
                    type: object
                  version:
                    description: The version of the configuration that points at the stored one.
                    enum:
                    - "2.3"
                    - "3.0"
                    - "3.1"
                    - "3.2"
                    - "3.3"
                    - "3.4"
                    type: string
                type: object
              lifecycleHooks:
                description: The group's lifecycle hooks. Any others are removed.
                items:
                  description: Holds an instance as it starts or ends, until something lets it go on.
                  properties:
                    defaultResult:
                      description: What happens when that time has passed. Defaults to ABANDON.
                      enum:
                      - CONTINUE
                      - ABANDON
                      type: string
                    heartbeatTimeout:
                      description: How long an instance is held. Defaults to an hour.
                      format: duration
                      type: string
                    lifecycleTransition:
                      description: When it applies.
                      enum:
                      - autoscaling:EC2_INSTANCE_LAUNCHING
                      - autoscaling:EC2_INSTANCE_TERMINATING
                      type: string
                    name:
                      description: The hook's name in its Auto Scaling group.
                      type: string
                    notificationMetadata:
                      description: Text to send with each notification.
                      type: string
                    notificationTargetARN:
                      description: The SNS topic or SQS queue that is told. It needs roleARN.
                      type: string
                    roleARN:
                      description: The IAM role that publishes to the target.
                      type: string
                  required:
                  - name
                  - lifecycleTransition
                  type: object
                type: array
              maxSize:
                default: 1
                description: The most instances.
                format: int32
                minimum: 1
                type: integer
              minSize:
                default: 1
                description: The fewest instances.
                format: int32
                minimum: 0
                type: integer
              mixedInstancesPolicy:
                description: Mixes instance types, and On-Demand with Spot instances.
                properties:
                  instancesDistribution:
                    description: The shares of On-Demand and Spot instances.
                    properties:
                      onDemandAllocationStrategy:
                        default: prioritized
                        description: How the types of On-Demand instances are chosen.
                        enum:
                        - prioritized
                        - lowest-price
                        type: string
                      onDemandBaseCapacity:
                        default: 0
                        description: How many instances are always On-Demand.
                        format: int64
                        type: integer
                      onDemandPercentageAboveBaseCapacity:
                        default: 100
                        description: The percentage of the rest that is On-Demand.
                        format: int64
                        type: integer
                      spotAllocationStrategy:
                        default: lowest-price
                        description: How the types of Spot instances are chosen.
                        enum:
                        - lowest-price
                        - capacity-optimized
                        - capacity-optimized-prioritized
                        - price-capacity-optimized
                        type: string
                    type: object
                  overrides:
                    description: Instance types to use instead of the template's, in order of priority.
                    items:
                      properties:
                        instanceType:
                          description: An EC2 instance type.
                          type: string
                      required:
                      - instanceType
                      type: object
                    type: array
                type: object
              providerID:
                description: The group's ARN. The provider fills it in.
                type: string
              providerIDList:
                description: The instances' provider ids. The provider fills them in.
                items:
                  type: string
                type: array
              refreshPreferences:
                description: How instances are replaced.
                properties:
                  disable:
                    description: Leaves running instances as they are when the template changes.
                    type: boolean
                  instanceWarmup:
                    description: Seconds that a new instance takes to settle.
                    format: int64
                    type: integer
                  maxHealthyPercentage:
                    description: The percentage that the group may grow to meanwhile.
                    format: int64
                    maximum: 200
                    minimum: 100
                    type: integer
                  minHealthyPercentage:
                    description: The percentage of the group that stays in service.
                    format: int64
                    type: integer
                  strategy:
                    description: The strategy of an instance refresh. Defaults to Rolling.
                    type: string
                type: object
              subnets:
                description: The subnets to launch in. Without subnets or zones, the cluster's private ones.
                items:
                  description: An AWS resource, by its id or by a search.
                  properties:
                    filters:
                      description: EC2 filters, all of which must match.
                      items:
                        properties:
                          name:
                            description: The filter's name in the EC2 API, such as tag:Name.
                            type: string
                          values:
                            description: Values, of which one must match. * and ? are wildcards.
                            items:
                              type: string
                            type: array
                        required:
                        - name
                        - values
                        type: object
                      type: array
                    id:
                      description: The resource's id.
                      type: string
                  type: object
                type: array
              suspendProcesses:
                description: The group's processes to suspend.
                properties:
                  all:
                    description: Suspends every process that is not set to false.
                    type: boolean
                  processes:
                    description: Single processes.
                    properties:
                      addToLoadBalancer:
                        description: Registering instances with load balancers.
                        type: boolean
                      alarmNotification:
                        description: Acting on CloudWatch alarms.
                        type: boolean
                      azRebalance:
                        description: Evening out the zones.
                        type: boolean
                      healthCheck:
                        description: Marking instances unhealthy.
                        type: boolean
                      instanceRefresh:
                        description: Carrying out instance refreshes.
                        type: boolean
                      launch:
                        description: Adding instances.
                        type: boolean
                      replaceUnhealthy:
                        description: Replacing unhealthy instances.
                        type: boolean
                      scheduledActions:
                        description: Carrying out scheduled actions.
                        type: boolean
                      terminate:
                        description: Removing instances.
                        type: boolean
                    type: object
                type: object
            required:
            - minSize
            - maxSize
            - awsLaunchTemplate
            type: object
          status:
            description: What was last observed.
            properties:
              asgStatus:
                description: What Auto Scaling says of a group that is being deleted.
                type: string
              conditions:
                description: The state of the pool.
                items:
                  description: One aspect of an object's state, in the style of contract v1beta1.
                  properties:
                    lastTransitionTime:
                      description: When the status last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, for people.
                      maxLength: 10240
                      minLength: 1
                      type: string
                    reason:
                      description: Why, for programs.
                      maxLength: 256
                      minLength: 1
                      type: string
                    severity:
                      description: Error, Warning or Info, when the status is False.
                      maxLength: 32
                      type: string
                    status:
                      description: True, False or Unknown.
                      type: string
                    type:
                      description: The aspect, in CamelCase.
                      maxLength: 256
                      minLength: 1
                      type: string
                  required:
                  - type
                  - status
                  - lastTransitionTime
                  type: object
                type: array
              failureMessage:
                description: The same, for people.
                type: string
              failureReason:
                description: A failure that needs a change of the spec, for programs.
                type: string
              infrastructureMachineKind:
                description: The kind that stands for each instance, under the gate MachinePoolMachines.
                type: string
              instances:
                description: The group's instances.
                items:
                  properties:
                    instanceID:
                      description: The instance's id.
                      type: string
                    version:
                      description: Its Kubernetes version, if known.
                      type: string
                  type: object
                type: array
              launchTemplateID:
                description: The launch template's id.
                type: string
              launchTemplateVersion:
                description: Its latest version.
                type: string
              ready:
                description: Whether the group has been created.
                type: boolean
              replicas:
                description: The number of instances.
                format: int32
                type: integer
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-aws
    cluster.x-k8s.io/v1alpha3: v1alpha3
    cluster.x-k8s.io/v1alpha4: v1alpha4
    cluster.x-k8s.io/v1beta1: v1beta1_v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: awsmanagedmachinepools.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: AWSManagedMachinePool
    listKind: AWSManagedMachinePoolList
    plural: awsmanagedmachinepools
    shortNames:
    - awsmmp
    singular: awsmanagedmachinepool
  scope: Namespaced
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: false
    storage: false
  - additionalPrinterColumns:
    - jsonPath: .status.ready
      name: Ready
      type: string
    - jsonPath: .status.replicas
      name: Replicas
      type: integer
    name: v1beta2
    schema:
      openAPIV3Schema:
        description: A managed node group of an EKS cluster.
        properties:
          apiVersion:
            description: The group and version of this object's schema.
            type: string
          kind:
            description: The kind of this object.
            type: string
          metadata:
            type: object
          spec:
            description: What is wanted.
            properties:
              additionalTags:
                additionalProperties:
                  type: string
                description: Tags besides the control plane's.
                type: object
              amiType:
                default: AL2_x86_64
                description: The family of the image, where there is no launch template.
                enum:
                - AL2_x86_64
                - AL2_x86_64_GPU
                - AL2_ARM_64
                - CUSTOM
                - BOTTLEROCKET_ARM_64
                - BOTTLEROCKET_x86_64
                - BOTTLEROCKET_ARM_64_FIPS
                - BOTTLEROCKET_x86_64_FIPS
                - BOTTLEROCKET_ARM_64_NVIDIA
                - BOTTLEROCKET_x86_64_NVIDIA
                - WINDOWS_CORE_2019_x86_64
                - WINDOWS_FULL_2019_x86_64
                - WINDOWS_CORE_2022_x86_64
                - WINDOWS_FULL_2022_x86_64
                - AL2023_x86_64_STANDARD
                - AL2023_ARM_64_STANDARD
                - AL2023_x86_64_NEURON
                - AL2023_x86_64_NVIDIA
                - AL2023_ARM_64_NVIDIA
                type: string
              amiVersion:
                description: The release of the image. Defaults to the latest; a change replaces the nodes.
                minLength: 2
                type: string
              availabilityZoneSubnetType:
                description: Which of the cluster's subnets in those zones are used. Defaults to all.
                enum:
                - public
                - private
                - all
                type: string
              availabilityZones:
                description: The zones to launch in, if no subnets are given.
                items:
                  type: string
                type: array
              awsLaunchTemplate:
                description: >-
                  Launches the nodes with the MachinePool's bootstrap data. A change replaces
                  them.
                properties:
                  additionalSecurityGroups:
                    description: Security groups besides the cluster's own.
                    items:
                      description: An AWS resource, by its id or by a search.
                      properties:
                        filters:
                          description: EC2 filters, all of which must match.
                          items:
                            properties:
                              name:
                                description: The filter's name in the EC2 API, such as tag:Name.
                                type: string
                              values:
                                description: Values, of which one must match. * and ? are wildcards.
                                items:
                                  type: string
                                type: array
                            required:
                            - name
                            - values
                            type: object
                          type: array
                        id:
                          description: The resource's id.
                          type: string
                      type: object
                    type: array
                  ami:
                    description: The image. Without an id it is looked up by the MachinePool's version.
                    properties:
                      eksLookupType:
                        description: Which of Amazon's images for EKS to look up.
                        enum:
                        - AmazonLinux
                        - AmazonLinuxGPU
                        - AmazonLinux2023
                        - AmazonLinux2023GPU
                        type: string
                      id:
                        description: The AMI's id. Without one, an AMI is looked up.
                        type: string
                    type: object
                  capacityReservationId:
                    description: The capacity reservation to launch into.
                    type: string
                  capacityReservationPreference:
                    allOf:
                    - enum:
                      - ""
                      - None
                      - CapacityReservationsOnly
                      - Open
                    - enum:
                      - ""
                      - None
                      - CapacityReservationsOnly
                      - Open
                    description: Whether open capacity reservations are used.
                    type: string
                  iamInstanceProfile:
                    description: The name or ARN of the instances' IAM instance profile.
                    type: string
                  imageLookupBaseOS:
                    description: The operating system in the image's name.
                    type: string
                  imageLookupFormat:
                    description: The pattern of the image's name, with {{.BaseOS}} and {{.K8sVersion}}.
                    type: string
                  imageLookupOrg:
                    description: The account that owns the image.
                    type: string
                  instanceMetadataOptions:
                    description: How the instance metadata service behaves.
                    properties:
                      httpEndpoint:
                        default: enabled
                        description: Whether the metadata service answers.
                        enum:
                        - enabled
                        - disabled
                        type: string
                      httpProtocolIpv6:
                        default: disabled
                        description: Whether it also answers over IPv6.
                        enum:
                        - enabled
                        - disabled
                        type: string
                      httpPutResponseHopLimit:
                        default: 1
                        description: How many hops a session token may travel.
                        format: int64
                        maximum: 64
                        minimum: 1
                        type: integer
                      httpTokens:
                        default: optional
                        description: Whether requests need a session token, as in IMDSv2.
                        enum:
                        - optional
                        - required
                        type: string
                      instanceMetadataTags:
                        default: disabled
                        description: Whether it tells the instance's tags.
                        enum:
                        - enabled
                        - disabled
                        type: string
                    type: object
                  instanceType:
                    description: The EC2 instance type.
                    type: string
                  marketType:
                    description: How the instances are bought.
                    enum:
                    - OnDemand
                    - Spot
                    - CapacityBlock
                    type: string
                  name:
                    description: "Not supported: the template is named after the pool."
                    type: string
                  nonRootVolumes:
                    description: Further disks.
                    items:
                      description: An EBS volume that goes with its instance.
                      properties:
                        deviceName:
                          description: The device, such as /dev/sdb. A root volume has the AMI's.
                          type: string
                        encrypted:
                          description: Whether the volume is encrypted.
                          type: boolean
                        encryptionKey:
                          description: The id or ARN of the KMS key. Setting it turns encryption on.
                          type: string
                        iops:
                          description: Operations each second, for the types that provision them.
                          format: int64
                          type: integer
                        size:
                          description: The size in GiB, which must hold the AMI's snapshot.
                          format: int64
                          minimum: 8
                          type: integer
                        throughput:
                          description: MiB each second, for gp3.
                          format: int64
                          type: integer
                        type:
                          description: The EBS type, such as gp3.
                          type: string
                      required:
                      - size
                      type: object
                    type: array
                  privateDnsName:
                    description: The instances' host names and DNS records.
                    properties:
                      enableResourceNameDnsAAAARecord:
                        description: Whether the name made from the instance's id resolves to its IPv6 address.
                        type: boolean
                      enableResourceNameDnsARecord:
                        description: Whether that name resolves to its IPv4 address.
                        type: boolean
                      hostnameType:
                        description: Whether the host name is made from the address or from the id.
                        enum:
                        - ip-name
                        - resource-name
                        type: string
                    type: object
                  rootVolume:
                    description: The root disk. Its device is the image's.
                    properties:
                      deviceName:
                        description: The device, such as /dev/sdb. A root volume has the AMI's.
                        type: string
                      encrypted:
                        description: Whether the volume is encrypted.
                        type: boolean
                      encryptionKey:
                        description: The id or ARN of the KMS key. Setting it turns encryption on.
                        type: string
                      iops:
                        description: Operations each second, for the types that provision them.
                        format: int64
                        type: integer
                      size:
                        description: The size in GiB, which must hold the AMI's snapshot.
                        format: int64
                        minimum: 8
                        type: integer
                      throughput:
                        description: MiB each second, for gp3.
                        format: int64
                        type: integer
                      type:
                        description: The EBS type, such as gp3.
                        type: string
                    required:
                    - size
                    type: object
                  spotMarketOptions:
                    description: Makes the instances Spot instances.
                    properties:
                      maxPrice:
                        description: The most to pay for an hour, in US dollars. Defaults to the On-Demand price.
                        type: string
                    type: object
                  sshKeyName:
                    description: The EC2 key pair. Without one there is no SSH key.
                    type: string
                  versionNumber:
                    description: "Not supported: the latest version is always used."
                    format: int64
                    type: integer
                type: object
              capacityType:
                default: onDemand
                description: How the instances are bought.
                enum:
                - onDemand
                - spot
                type: string
              diskSize:
                description: The size of the root disk in GiB, where there is no launch template.
                format: int32
                type: integer
              eksNodegroupName:
                description: >-
                  The node group's name. Defaults to one made of the namespace and this object's
                  name.
                type: string
              instanceType:
                description: The EC2 instance type, where there is no launch template.
                type: string
              labels:
                additionalProperties:
                  type: string
                description: Labels for the Nodes.
                type: object
              lifecycleHooks:
                description: Lifecycle hooks for the node group's Auto Scaling group, besides those of EKS.
                items:
                  description: Holds an instance as it starts or ends, until something lets it go on.
                  properties:
                    defaultResult:
                      description: What happens when that time has passed. Defaults to ABANDON.
                      enum:
                      - CONTINUE
                      - ABANDON
                      type: string
                    heartbeatTimeout:
                      description: How long an instance is held. Defaults to an hour.
                      format: duration
                      type: string
                    lifecycleTransition:
                      description: When it applies.
                      enum:
                      - autoscaling:EC2_INSTANCE_LAUNCHING
                      - autoscaling:EC2_INSTANCE_TERMINATING
                      type: string
                    name:
                      description: The hook's name in its Auto Scaling group.
                      type: string
                    notificationMetadata:
                      description: Text to send with each notification.
                      type: string
                    notificationTargetARN:
                      description: The SNS topic or SQS queue that is told. It needs roleARN.
                      type: string
                    roleARN:
                      description: The IAM role that publishes to the target.
                      type: string
                  required:
                  - name
                  - lifecycleTransition
                  type: object
                type: array
              nodeRepairConfig:
                description: Whether EKS repairs unhealthy nodes.
                properties:
                  enabled:
                    default: false
                    description: Turns repair on.
                    type: boolean
                type: object
              providerIDList:
                description: The nodes' provider ids. The provider fills them in.
                items:
                  type: string
                type: array
              remoteAccess:
                description: Who may reach the nodes by SSH.
                properties:
                  public:
                    description: Opens port 22 to the internet.
                    type: boolean
                  sourceSecurityGroups:
                    description: Security groups that may connect, besides the cluster's and the bastion's.
                    items:
                      type: string
                    type: array
                  sshKeyName:
                    description: The EC2 key pair. Defaults to the control plane's.
                    type: string
                type: object
              roleAdditionalPolicies:
                description: >-
                  ARNs of further policies for a role that the provider makes. Needs
                  EKSAllowAddRoles.
                items:
                  type: string
                type: array
              roleName:
                description: The nodes' IAM role. Under EKSEnableIAM it is made if it is missing.
                type: string
              rolePath:
                description: The path of a role that the provider makes.
                type: string
              rolePermissionsBoundary:
                description: The ARN of the permissions boundary of a role that the provider makes.
                type: string
              scaling:
                description: Bounds for the number of nodes.
                properties:
                  maxSize:
                    description: The most nodes.
                    format: int32
                    type: integer
                  minSize:
                    description: The fewest nodes.
                    format: int32
                    type: integer
                type: object
              subnetIDs:
                description: The subnets to launch in. Without subnets or zones, the cluster's private ones.
                items:
                  type: string
                type: array
              taints:
                description: Taints for the Nodes.
                items:
                  properties:
                    effect:
                      description: What it does to Pods that do not tolerate it.
                      enum:
                      - no-schedule
                      - no-execute
                      - prefer-no-schedule
                      type: string
                    key:
                      description: The taint's key.
                      type: string
                    value:
                      description: The taint's value.
                      type: string
                  required:
                  - effect
                  - key
                  - value
                  type: object
                type: array
              updateConfig:
                description: How many nodes are replaced at once.
                properties:
                  maxUnavailable:
                    description: As a number.
                    maximum: 100
                    minimum: 1
                    type: integer
                  maxUnavailablePercentage:
                    description: As a percentage.
                    maximum: 100
                    minimum: 1
                    type: integer
                type: object
            type: object
          status:
            description: What was last observed.
            properties:
              conditions:
                description: The state of the pool.
                items:
                  description: One aspect of an object's state, in the style of contract v1beta1.
                  properties:
                    lastTransitionTime:
                      description: When the status last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, for people.
                      maxLength: 10240
                      minLength: 1
                      type: string
                    reason:
                      description: Why, for programs.
                      maxLength: 256
                      minLength: 1
                      type: string
                    severity:
                      description: Error, Warning or Info, when the status is False.
                      maxLength: 32
                      type: string
                    status:
                      description: True, False or Unknown.
                      type: string
                    type:
                      description: The aspect, in CamelCase.
                      maxLength: 256
                      minLength: 1
                      type: string
                  required:
                  - type
                  - status
                  - lastTransitionTime
                  type: object
                type: array
              failureMessage:
                description: The same, for people.
                type: string
              failureReason:
                description: A failure that needs a new pool, for programs.
                type: string
              launchTemplateID:
                description: The launch template's id.
                type: string
              launchTemplateVersion:
                description: Its latest version.
                type: string
              ready:
                default: false
                description: Whether the node group has been created.
                type: boolean
              replicas:
                description: The number of nodes.
                format: int32
                type: integer
            required:
            - ready
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-aws
    cluster.x-k8s.io/v1alpha3: v1alpha3
    cluster.x-k8s.io/v1alpha4: v1alpha4
    cluster.x-k8s.io/v1beta1: v1beta1_v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: awsfargateprofiles.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: AWSFargateProfile
    listKind: AWSFargateProfileList
    plural: awsfargateprofiles
    shortNames:
    - awsfp
    singular: awsfargateprofile
  scope: Namespaced
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: false
    storage: false
  - additionalPrinterColumns:
    - jsonPath: .status.ready
      name: Ready
      type: string
    - jsonPath: .spec.profileName
      name: ProfileName
      type: string
    - jsonPath: .status.failureReason
      name: FailureReason
      type: string
    name: v1beta2
    schema:
      openAPIV3Schema:
        description: Says which Pods of an EKS cluster run on Fargate.
        properties:
          apiVersion:
            description: The group and version of this object's schema.
            type: string
          kind:
            description: The kind of this object.
            type: string
          metadata:
            type: object
          spec:
            description: What is wanted.
            properties:
              additionalTags:
                additionalProperties:
                  type: string
                description: Tags for the profile and its role. Nothing else can be changed.
                type: object
              clusterName:
                description: The Cluster that it belongs to.
                minLength: 1
                type: string
              profileName:
                description: Its name in EKS. Defaults to one made of the namespace and this object's name.
                type: string
              roleName:
                description: The Pod execution role. Under EKSEnableIAM it is made if it is missing.
                type: string
              rolePath:
                description: The path of a role that the provider makes.
                type: string
              rolePermissionsBoundary:
                description: The ARN of the permissions boundary of a role that the provider makes.
                type: string
              selectors:
                description: A Pod that matches any of these runs on Fargate.
                items:
                  properties:
                    labels:
                      additionalProperties:
                        type: string
                      description: Labels that the Pod must have.
                      type: object
                    namespace:
                      description: The Pod's namespace.
                      type: string
                  type: object
                type: array
              subnetIDs:
                description: The Pods' subnets. Defaults to the cluster's private ones.
                items:
                  type: string
                type: array
            required:
            - clusterName
            type: object
          status:
            description: What was last observed.
            properties:
              conditions:
                description: The state of the profile.
                items:
                  description: One aspect of an object's state, in the style of contract v1beta1.
                  properties:
                    lastTransitionTime:
                      description: When the status last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, for people.
                      maxLength: 10240
                      minLength: 1
                      type: string
                    reason:
                      description: Why, for programs.
                      maxLength: 256
                      minLength: 1
                      type: string
                    severity:
                      description: Error, Warning or Info, when the status is False.
                      maxLength: 32
                      type: string
                    status:
                      description: True, False or Unknown.
                      type: string
                    type:
                      description: The aspect, in CamelCase.
                      maxLength: 256
                      minLength: 1
                      type: string
                  required:
                  - type
                  - status
                  - lastTransitionTime
                  type: object
                type: array
              failureMessage:
                description: The same, for people.
                type: string
              failureReason:
                description: A failure that needs a new profile, for programs.
                type: string
              ready:
                default: false
                description: Whether the profile is active.
                type: boolean
            required:
            - ready
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-aws
    cluster.x-k8s.io/v1alpha3: v1alpha3
    cluster.x-k8s.io/v1alpha4: v1alpha4
    cluster.x-k8s.io/v1beta1: v1beta1_v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: awsmanagedcontrolplanes.controlplane.cluster.x-k8s.io
spec:
  group: controlplane.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: AWSManagedControlPlane
    listKind: AWSManagedControlPlaneList
    plural: awsmanagedcontrolplanes
    shortNames:
    - awsmcp
    singular: awsmanagedcontrolplane
  scope: Namespaced
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: false
    storage: false
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
      name: Cluster
      type: string
    - jsonPath: .status.ready
      name: Ready
      type: string
    - jsonPath: .spec.network.vpc.id
      name: VPC
      type: string
    - jsonPath: .spec.controlPlaneEndpoint.host
      name: Endpoint
      priority: 1
      type: string
    - jsonPath: .status.bastion.publicIp
      name: Bastion IP
      type: string
    name: v1beta2
    schema:
      openAPIV3Schema:
        description: An EKS cluster, with its network.
        properties:
          apiVersion:
            description: The group and version of this object's schema.
            type: string
          kind:
            description: The kind of this object.
            type: string
          metadata:
            type: object
          spec:
            description: What is wanted.
            properties:
              accessConfig:
                description: How IAM principals are admitted.
                properties:
                  authenticationMode:
                    default: config_map
                    description: >-
                      Whether the aws-auth ConfigMap, access entries or both decide. There is no way
                      back from entries.
                    enum:
                    - config_map
                    - api_and_config_map
                    - api
                    type: string
                  bootstrapClusterCreatorAdminPermissions:
                    default: true
                    description: >-
                      Whether the provider's own principal administers the cluster. It counts only at
                      creation.
                    type: boolean
                type: object
              accessEntries:
                description: The IAM principals that are admitted through EKS's API.
                items:
                  properties:
                    accessPolicies:
                      description: What EKS itself allows it.
                      items:
                        properties:
                          accessScope:
                            description: Where it applies.
                            properties:
                              namespaces:
                                description: Those namespaces.
                                items:
                                  type: string
                                minItems: 1
                                type: array
                              type:
                                default: cluster
                                description: Everywhere, or in some namespaces.
                                enum:
                                - cluster
                                - namespace
                                type: string
                            required:
                            - type
                            type: object
                          policyARN:
                            description: One of EKS's access policies.
                            type: string
                        required:
                        - policyARN
                        - accessScope
                        type: object
                      maxItems: 20
                      type: array
                    kubernetesGroups:
                      description: Its groups in Kubernetes.
                      items:
                        type: string
                      type: array
                    principalARN:
                      description: The IAM user or role.
                      type: string
                    type:
                      default: standard
                      description: What the principal is. Changing it makes the entry anew.
                      enum:
                      - standard
                      - ec2_linux
                      - ec2_windows
                      - fargate_linux
                      - ec2
                      - hybrid_linux
                      - hyperpod_linux
                      type: string
                    username:
                      description: Its name in Kubernetes. Left out, EKS chooses one.
                      type: string
                  required:
                  - principalARN
                  type: object
                type: array
              additionalTags:
                additionalProperties:
                  type: string
                description: Tags for everything that is made for the cluster.
                type: object
              addons:
                description: The add-ons that EKS is to manage.
                items:
                  properties:
                    configuration:
                      description: Its settings, as JSON or YAML.
                      type: string
                    conflictResolution:
                      default: overwrite
                      description: What becomes of changes that were made to it inside the cluster.
                      enum:
                      - overwrite
                      - none
                      - preserve
                      type: string
                    name:
                      description: The add-on's name in EKS.
                      minLength: 2
                      type: string
                    preserveOnDelete:
                      description: Whether its software stays in the cluster when it is taken off this list.
                      type: boolean
                    serviceAccountRoleARN:
                      description: The IAM role of its service account.
                      type: string
                    version:
                      description: Its version.
                      type: string
                  required:
                  - name
                  - version
                  type: object
                type: array
              associateOIDCProvider:
                default: false
                description: >-
                  Whether IAM is to trust the cluster's service accounts. Needs the EKSEnableIAM
                  gate.
                type: boolean
              bastion:
                description: A host from which the private subnets can be reached by SSH.
                properties:
                  allowedCIDRBlocks:
                    description: The ranges that may connect by SSH. Defaults to all.
                    items:
                      type: string
                    type: array
                  ami:
                    description: Its AMI. Defaults to Ubuntu's.
                    type: string
                  disableIngressRules:
                    description: Admits nobody to it. Excludes `allowedCIDRBlocks`.
                    type: boolean
                  enabled:
                    description: Whether to run a bastion host.
                    type: boolean
                  instanceType:
                    description: Its instance type. Defaults to a micro instance.
                    type: string
                type: object
              bootstrapSelfManagedAddons:
                default: true
                description: Whether a new cluster gets the VPC CNI, kube-proxy and CoreDNS.
                type: boolean
              controlPlaneEndpoint:
                description: Where the API server listens. The provider fills it in.
                properties:
                  host:
                    description: Host name or address.
                    maxLength: 512
                    type: string
                  port:
                    description: TCP port.
                    format: int32
                    type: integer
                required:
                - host
                - port
                type: object
              eksClusterName:
                description: >-
                  The cluster's name in EKS. Defaults to one made of this object's namespace and
                  name.
                type: string
              encryptionConfig:
                description: >-
                  Encryption with a KMS key. It can be turned on, but neither off nor to another
                  key.
                properties:
                  provider:
                    description: The ARN of a KMS key, or of an alias.
                    type: string
                  resources:
                    description: What is encrypted. EKS knows only `secrets`.
                    items:
                      type: string
                    type: array
                type: object
              endpointAccess:
                description: From where the API server can be reached. What is left out stays as it is.
                properties:
                  private:
                    description: Whether from inside the VPC. A new cluster cannot be.
                    type: boolean
                  public:
                    description: Whether from the internet. A new cluster can be.
                    type: boolean
                  publicCIDRs:
                    description: The ranges on the internet that are let in. A new cluster lets in all.
                    items:
                      type: string
                    type: array
                type: object
              iamAuthenticatorConfig:
                description: Entries for the aws-auth ConfigMap.
                properties:
                  mapRoles:
                    description: The IAM roles to admit.
                    items:
                      properties:
                        groups:
                          description: Its groups in Kubernetes.
                          items:
                            type: string
                          type: array
                        rolearn:
                          description: The role.
                          minLength: 31
                          type: string
                        username:
                          description: Its name in Kubernetes.
                          type: string
                      required:
                      - rolearn
                      - username
                      - groups
                      type: object
                    type: array
                  mapUsers:
                    description: The IAM users to admit.
                    items:
                      properties:
                        groups:
                          description: Its groups in Kubernetes.
                          items:
                            type: string
                          type: array
                        userarn:
                          description: The user.
                          minLength: 31
                          type: string
                        username:
                          description: Its name in Kubernetes.
                          type: string
                      required:
                      - userarn
                      - username
                      - groups
                      type: object
                    type: array
                type: object
              identityRef:
                description: Whose credentials to use. Defaults to the controller identity.
                properties:
                  kind:
                    description: The kind of the identity.
                    enum:
                    - AWSClusterControllerIdentity
                    - AWSClusterRoleIdentity
                    - AWSClusterStaticIdentity
                    type: string
                  name:
                    description: The name of the identity.
                    minLength: 1
                    type: string
                required:
                - kind
                - name
                type: object
              imageLookupBaseOS:
                description: The operating system that they look for.
                type: string
              imageLookupFormat:
                description: The name pattern by which machines that name no AMI look for one.
                type: string
              imageLookupOrg:
                description: The account in which they look.
                type: string
              kubeProxy:
                description: Settings of kube-proxy.
                properties:
                  disable:
                    default: false
                    description: Whether to remove it, for a CNI that does its work.
                    type: boolean
                type: object
              logging:
                description: Which logs go to CloudWatch. Left out, they stay as they are.
                properties:
                  apiServer:
                    default: false
                    description: The API server's log.
                    type: boolean
                  audit:
                    default: false
                    description: The audit log.
                    type: boolean
                  authenticator:
                    default: false
                    description: The IAM authenticator's log.
                    type: boolean
                  controllerManager:
                    default: false
                    description: The controller manager's log.
                    type: boolean
                  scheduler:
                    default: false
                    description: The scheduler's log.
                    type: boolean
                required:
                - apiServer
                - audit
                - authenticator
                - controllerManager
                - scheduler
                type: object
              network:
                description: The VPC and its subnets, of which EKS needs some in two zones.
                properties:
                  additionalControlPlaneIngressRules:
                    description: More rules for the control plane's security group.
                    items:
                      properties:
                        cidrBlocks:
                          description: IPv4 ranges to admit. Excludes security groups.
                          items:
                            type: string
                          type: array
                        description:
                          description: What the rule is for.
                          type: string
                        fromPort:
                          description: The first port, or the ICMP type.
                          format: int64
                          type: integer
                        ipv6CidrBlocks:
                          description: IPv6 ranges to admit. Excludes security groups.
                          items:
                            type: string
                          type: array
                        natGatewaysIPsSource:
                          description: Admits the cluster's NAT gateways. Excludes every other source.
                          type: boolean
                        protocol:
                          description: The IP protocol, by name or number. `-1` means all.
                          enum:
                          - "-1"
                          - "4"
                          - tcp
                          - udp
                          - icmp
                          - "58"
                          - "50"
                          type: string
                        sourceSecurityGroupIds:
                          description: Security groups to admit, by id.
                          items:
                            type: string
                          type: array
                        sourceSecurityGroupRoles:
                          description: >-
                            The cluster's security groups to admit. A rule with no source admits the
                            control plane.
                          items:
                            description: What a security group is for.
                            enum:
                            - bastion
                            - node
                            - controlplane
                            - apiserver-lb
                            - lb
                            - node-eks-additional
                            type: string
                          type: array
                        toPort:
                          description: The last port, or the ICMP code.
                          format: int64
                          type: integer
                      required:
                      - description
                      - protocol
                      - fromPort
                      - toPort
                      type: object
                    type: array
                  additionalNodeIngressRules:
                    description: More rules for the nodes' security group.
                    items:
                      properties:
                        cidrBlocks:
                          description: IPv4 ranges to admit. Excludes security groups.
                          items:
                            type: string
                          type: array
                        description:
                          description: What the rule is for.
                          type: string
                        fromPort:
                          description: The first port, or the ICMP type.
                          format: int64
                          type: integer
                        ipv6CidrBlocks:
                          description: IPv6 ranges to admit. Excludes security groups.
                          items:
                            type: string
                          type: array
                        natGatewaysIPsSource:
                          description: Admits the cluster's NAT gateways. Excludes every other source.
                          type: boolean
                        protocol:
                          description: The IP protocol, by name or number. `-1` means all.
                          enum:
                          - "-1"
                          - "4"
                          - tcp
                          - udp
                          - icmp
                          - "58"
                          - "50"
                          type: string
                        sourceSecurityGroupIds:
                          description: Security groups to admit, by id.
                          items:
                            type: string
                          type: array
                        sourceSecurityGroupRoles:
                          description: >-
                            The cluster's security groups to admit. A rule with no source admits the
                            control plane.
                          items:
                            description: What a security group is for.
                            enum:
                            - bastion
                            - node
                            - controlplane
                            - apiserver-lb
                            - lb
                            - node-eks-additional
                            type: string
                          type: array
                        toPort:
                          description: The last port, or the ICMP code.
                          format: int64
                          type: integer
                      required:
                      - description
                      - protocol
                      - fromPort
                      - toPort
                      type: object
                    type: array
                  cni:
                    description: What the network plugin needs. Defaults to Calico's needs.
                    properties:
                      cniIngressRules:
                        description: Traffic to allow among all of the cluster's machines.
                        items:
                          properties:
                            description:
                              description: What the rule is for.
                              type: string
                            fromPort:
                              description: The first port, or the ICMP type.
                              format: int64
                              type: integer
                            protocol:
                              description: The IP protocol, by name or number. `-1` means all.
                              type: string
                            toPort:
                              description: The last port, or the ICMP code.
                              format: int64
                              type: integer
                          required:
                          - description
                          - protocol
                          - fromPort
                          - toPort
                          type: object
                        type: array
                    type: object
                  nodePortIngressRuleCidrBlocks:
                    description: The ranges that may reach NodePort Services. Defaults to all.
                    items:
                      type: string
                    type: array
                  securityGroupOverrides:
                    additionalProperties:
                      type: string
                    description: >-
                      Ids of your own security groups, by role, in an existing VPC. They are never
                      changed.
                    type: object
                  subnets:
                    description: >-
                      The subnets to use or to make. A new VPC defaults to a public and a private one
                      per zone.
                    items:
                      properties:
                        availabilityZone:
                          description: Its zone.
                          type: string
                        cidrBlock:
                          description: Its IPv4 range.
                          type: string
                        id:
                          description: The id of an existing subnet, or a name for one to make.
                          type: string
                        ipv6CidrBlock:
                          description: Its IPv6 range. With `isIpv6` it defaults to a free one.
                          type: string
                        isIpv6:
                          description: Whether it has IPv6 addresses.
                          type: boolean
                        isPublic:
                          description: Whether it has a route to an internet or carrier gateway.
                          type: boolean
                        natGatewayId:
                          description: The NAT gateway that lies in it. The provider fills it in.
                          type: string
                        parentZoneName:
                          description: The zone that a Local or Wavelength zone hangs on. The provider fills it in.
                          type: string
                        resourceID:
                          description: Its id in AWS. The provider fills it in.
                          type: string
                        routeTableId:
                          description: Its route table. The provider fills it in.
                          type: string
                        tags:
                          additionalProperties:
                            type: string
                          description: Tags for a subnet that the provider makes.
                          type: object
                        zoneType:
                          description: The sort of its zone. The provider fills it in.
                          enum:
                          - availability-zone
                          - local-zone
                          - wavelength-zone
                          type: string
                      required:
                      - id
                      type: object
                    type: array
                    x-kubernetes-list-map-keys:
                    - id
                    x-kubernetes-list-type: map
                  vpc:
                    description: The VPC to use or to make.
                    properties:
                      availabilityZoneSelection:
                        default: Ordered
                        description: "Which zones get default subnets: the first by name, or any."
                        enum:
                        - Ordered
                        - Random
                        type: string
                      availabilityZoneUsageLimit:
                        default: 3
                        description: How many zones get default subnets.
                        minimum: 1
                        type: integer
                      carrierGatewayId:
                        description: The gateway of Wavelength zones. The provider fills it in.
                        type: string
                        x-kubernetes-validations:
                        - message: must begin with cagw-
                          rule: self.startsWith('cagw-')
                      cidrBlock:
                        description: The IPv4 range of a new VPC. Defaults to 10.0.0.0/16. Excludes `ipamPool`.
                        type: string
                      elasticIpPool:
                        description: Where NAT gateways and a public network load balancer get their addresses.
                        properties:
                          publicIpv4Pool:
                            description: The id of a pool of your own public IPv4 addresses.
                            maxLength: 30
                            type: string
                          publicIpv4PoolFallbackOrder:
                            description: Where addresses come from once the pool is exhausted.
                            enum:
                            - amazon-pool
                            - none
                            type: string
                            x-kubernetes-validations:
                            - message: must be none or amazon-pool
                              rule: self in ['none','amazon-pool']
                        type: object
                      emptyRoutesDefaultVPCSecurityGroup:
                        description: Removes the rules that a new VPC's default security group comes with.
                        type: boolean
                      id:
                        description: An existing VPC. If it is left out, the provider makes one and fills this in.
                        type: string
                      internetGatewayId:
                        description: The internet gateway. The provider fills it in.
                        type: string
                      ipamPool:
                        description: The pool from which a new VPC takes its IPv4 range.
                        properties:
                          id:
                            description: The pool's id.
                            type: string
                          name:
                            description: The pool's Name tag.
                            type: string
                          netmaskLength:
                            description: The length of the prefix to take. Defaults to 16 for IPv4 and 56 for IPv6.
                            format: int64
                            type: integer
                        type: object
                      ipv6:
                        description: Turns IPv6 on. Left empty, it takes a range from Amazon.
                        properties:
                          cidrBlock:
                            description: A range of your own, from `poolId`. The provider fills in the range in use.
                            type: string
                          egressOnlyInternetGatewayId:
                            description: The gateway of private subnets. The provider fills it in.
                            type: string
                          ipamPool:
                            description: The IPAM pool from which to take the range.
                            properties:
                              id:
                                description: The pool's id.
                                type: string
                              name:
                                description: The pool's Name tag.
                                type: string
                              netmaskLength:
                                description: The length of the prefix to take. Defaults to 16 for IPv4 and 56 for IPv6.
                                format: int64
                                type: integer
                            type: object
                          poolId:
                            description: A pool of your own addresses.
                            type: string
                        type: object
                      privateDnsHostnameTypeOnLaunch:
                        description: How instances in the subnets that are made get their host names.
                        enum:
                        - ip-name
                        - resource-name
                        type: string
                      secondaryCidrBlocks:
                        description: More IPv4 ranges to add to the VPC.
                        items:
                          properties:
                            ipv4CidrBlock:
                              description: The range.
                              minLength: 1
                              type: string
                          required:
                          - ipv4CidrBlock
                          type: object
                        type: array
                      subnetSchema:
                        default: PreferPrivate
                        description: Whether the private or the public default subnets are the larger.
                        enum:
                        - PreferPrivate
                        - PreferPublic
                        type: string
                      tags:
                        additionalProperties:
                          type: string
                        description: >-
                          The tags found on the VPC. The provider fills them in; to add some, use
                          `additionalTags`.
                        type: object
                    type: object
                type: object
              oidcIdentityProviderConfig:
                description: An OpenID Connect provider whose users may log in to the cluster.
                properties:
                  clientId:
                    description: The audience of the provider's tokens.
                    type: string
                  groupsClaim:
                    description: The claim that lists a user's groups.
                    type: string
                  groupsPrefix:
                    description: What is put before each group's name.
                    type: string
                  identityProviderConfigName:
                    description: This configuration's name in EKS.
                    type: string
                  issuerUrl:
                    description: The provider's HTTPS address.
                    type: string
                  requiredClaims:
                    additionalProperties:
                      type: string
                    description: Claims that a token must have, with their values.
                    type: object
                  tags:
                    additionalProperties:
                      type: string
                    description: Tags for the configuration.
                    type: object
                  usernameClaim:
                    description: The claim that names a user. Defaults to `sub`.
                    type: string
                  usernamePrefix:
                    description: What is put before each user's name.
                    type: string
                required:
                - clientId
                - identityProviderConfigName
                - issuerUrl
                type: object
              partition:
                description: The partition that the region lies in. The provider fills it in.
                type: string
              region:
                description: The region of the cluster.
                type: string
              restrictPrivateSubnets:
                default: false
                description: Whether the control plane's interfaces are kept to the private subnets.
                type: boolean
              roleAdditionalPolicies:
                description: >-
                  ARNs of further policies for a role that the provider made. Needs the
                  EKSAllowAddRoles gate.
                items:
                  type: string
                type: array
              roleName:
                description: >-
                  The IAM role that EKS acts as. With the EKSEnableIAM gate it is made if it is
                  missing.
                minLength: 2
                type: string
              rolePath:
                description: The path of a role that the provider makes.
                type: string
              rolePermissionsBoundary:
                description: The ARN of the permissions boundary of a role that the provider makes.
                type: string
              secondaryCidrBlock:
                description: >-
                  A range within 100.64.0.0/10 or 198.19.0.0/16 from which Pods get their
                  addresses.
                type: string
              sshKeyName:
                description: The key pair of the bastion and the machines. An empty name stands for none.
                type: string
              tokenMethod:
                default: iam-authenticator
                description: The program by which the users' kubeconfig gets its tokens.
                enum:
                - iam-authenticator
                - aws-cli
                type: string
              upgradePolicy:
                description: >-
                  Whether the cluster enters extended support, or is upgraded when standard
                  support ends.
                enum:
                - extended
                - standard
                type: string
              version:
                description: >-
                  The Kubernetes version. Raising it upgrades the cluster, one minor version at a
                  time.
                minLength: 2
                pattern: ^v?(0|[1-9][0-9]*)\.(0|[1-9][0-9]*)\.?(\.0|[1-9][0-9]*)?$
                type: string
              vpcCni:
                description: Settings of the Amazon VPC CNI.
                properties:
                  disable:
                    default: false
                    description: Whether to remove it, to make way for another CNI.
                    type: boolean
                  env:
                    description: Variables to set in its aws-node container.
                    items:
                      properties:
                        name:
                          description: The variable's name.
                          type: string
                        value:
                          description: Its value.
                          type: string
                        valueFrom:
                          description: Where its value comes from instead.
                          properties:
                            configMapKeyRef:
                              description: A key of a ConfigMap in kube-system.
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                name:
                                  default: ""
                                  description: The object's name.
                                  type: string
                                optional:
                                  description: Whether the Pod may start without it.
                                  type: boolean
                              required:
                              - key
                              type: object
                              x-kubernetes-map-type: atomic
                            fieldRef:
                              description: A field of the Pod.
                              properties:
                                apiVersion:
                                  description: The version of the Pod's schema. Defaults to v1.
                                  type: string
                                fieldPath:
                                  description: The field's path.
                                  type: string
                              required:
                              - fieldPath
                              type: object
                              x-kubernetes-map-type: atomic
                            resourceFieldRef:
                              description: A request or a limit of a container.
                              properties:
                                containerName:
                                  description: The container. Defaults to aws-node.
                                  type: string
                                divisor:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: The unit that the value is given in. Defaults to 1.
                                  pattern: >-
                                    ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                  x-kubernetes-int-or-string: true
                                resource:
                                  description: Which one, such as `limits.cpu`.
                                  type: string
                              required:
                              - resource
                              type: object
                              x-kubernetes-map-type: atomic
                            secretKeyRef:
                              description: A key of a Secret in kube-system.
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                name:
                                  default: ""
                                  description: The object's name.
                                  type: string
                                optional:
                                  description: Whether the Pod may start without it.
                                  type: boolean
                              required:
                              - key
                              type: object
                              x-kubernetes-map-type: atomic
                          type: object
                      required:
                      - name
                      type: object
                    type: array
                type: object
            type: object
          status:
            description: What was last observed.
            properties:
              addons:
                description: The add-ons that EKS manages.
                items:
                  properties:
                    arn:
                      description: Its ARN.
                      type: string
                    createdAt:
                      description: When it was installed.
                      format: date-time
                      type: string
                    issues:
                      description: What EKS finds wrong with it.
                      items:
                        properties:
                          code:
                            description: The sort of trouble.
                            type: string
                          message:
                            description: EKS's description.
                            type: string
                          resourceIds:
                            description: What it concerns.
                            items:
                              type: string
                            type: array
                        type: object
                      type: array
                    modifiedAt:
                      description: When it last changed.
                      format: date-time
                      type: string
                    name:
                      description: The add-on's name.
                      type: string
                    serviceAccountRoleARN:
                      description: The IAM role of its service account.
                      type: string
                    status:
                      description: Its state in EKS.
                      type: string
                    version:
                      description: Its version.
                      type: string
                  required:
                  - name
                  - version
                  - arn
                  type: object
                type: array
              bastion:
                description: The bastion host.
                properties:
                  addresses:
                    description: Its names and addresses.
                    items:
                      description: One way to reach a machine.
                      properties:
                        address:
                          description: The name or IP address.
                          maxLength: 256
                          minLength: 1
                          type: string
                        type:
                          description: What sort of address this is.
                          enum:
                          - Hostname
                          - ExternalIP
                          - InternalIP
                          - ExternalDNS
                          - InternalDNS
                          type: string
                      required:
                      - type
                      - address
                      type: object
                    type: array
                  assignPrimaryIPv6:
                    description: Whether it has a primary IPv6 address.
                    type: string
                  availabilityZone:
                    description: Its zone.
                    type: string
                  capacityReservationId:
                    description: The capacity reservation that it uses.
                    type: string
                  capacityReservationPreference:
                    allOf:
                    - enum:
                      - ""
                      - None
                      - CapacityReservationsOnly
                      - Open
                    - enum:
                      - ""
                      - None
                      - CapacityReservationsOnly
                      - Open
                    description: Whether an instance may, must or must not use a capacity reservation.
                    type: string
                  cpuOptions:
                    description: Its processor's features.
                    minProperties: 1
                    properties:
                      confidentialCompute:
                        description: Whether memory is encrypted with AMD SEV-SNP.
                        enum:
                        - Disabled
                        - AMDEncryptedVirtualizationNestedPaging
                        type: string
                      nestedVirtualization:
                        description: Whether the instance can run virtual machines.
                        enum:
                        - enabled
                        - disabled
                        type: string
                    type: object
                  dynamicHostAllocation:
                    description: Set if that host was allocated for it.
                    properties:
                      tags:
                        additionalProperties:
                          type: string
                        description: Tags for the host, beside the machine's additional tags.
                        type: object
                    type: object
                  ebsOptimized:
                    description: Whether it is optimised for EBS.
                    type: boolean
                  enaSupport:
                    description: Whether it has the Elastic Network Adapter.
                    type: boolean
                  hostAffinity:
                    description: Whether it restarts on the same dedicated host.
                    enum:
                    - default
                    - host
                    type: string
                  hostID:
                    description: Its dedicated host.
                    type: string
                  iamProfile:
                    description: The instance profile's name.
                    type: string
                  id:
                    description: The instance's id.
                    type: string
                  imageId:
                    description: The AMI's id.
                    type: string
                  instanceMetadataOptions:
                    description: How its metadata service is set.
                    properties:
                      httpEndpoint:
                        default: enabled
                        description: Whether the metadata service answers.
                        enum:
                        - enabled
                        - disabled
                        type: string
                      httpProtocolIpv6:
                        default: disabled
                        description: Whether it also answers over IPv6.
                        enum:
                        - enabled
                        - disabled
                        type: string
                      httpPutResponseHopLimit:
                        default: 1
                        description: How many hops a session token may travel.
                        format: int64
                        maximum: 64
                        minimum: 1
                        type: integer
                      httpTokens:
                        default: optional
                        description: Whether requests need a session token, as in IMDSv2.
                        enum:
                        - optional
                        - required
                        type: string
                      instanceMetadataTags:
                        default: disabled
                        description: Whether it tells the instance's tags.
                        enum:
                        - enabled
                        - disabled
                        type: string
                    type: object
                  instanceState:
                    description: EC2's state, such as running.
                    type: string
                  ipv6Address:
                    description: The IPv6 address.
                    type: string
                  marketType:
                    description: How it is paid for.
                    enum:
                    - OnDemand
                    - Spot
                    - CapacityBlock
                    type: string
                  networkInterfaceType:
                    description: The type of its first interface.
                    type: string
                  networkInterfaces:
                    description: The ids of the interfaces that it was given.
                    items:
                      type: string
                    type: array
                  nonRootVolumes:
                    description: The other volumes.
                    items:
                      description: An EBS volume that goes with its instance.
                      properties:
                        deviceName:
                          description: The device, such as /dev/sdb. A root volume has the AMI's.
                          type: string
                        encrypted:
                          description: Whether the volume is encrypted.
                          type: boolean
                        encryptionKey:
                          description: The id or ARN of the KMS key. Setting it turns encryption on.
                          type: string
                        iops:
                          description: Operations each second, for the types that provision them.
                          format: int64
                          type: integer
                        size:
                          description: The size in GiB, which must hold the AMI's snapshot.
                          format: int64
                          minimum: 8
                          type: integer
                        throughput:
                          description: MiB each second, for gp3.
                          format: int64
                          type: integer
                        type:
                          description: The EBS type, such as gp3.
                          type: string
                      required:
                      - size
                      type: object
                    type: array
                  placementGroupName:
                    description: Its placement group.
                    type: string
                  placementGroupPartition:
                    description: Its partition in that group.
                    format: int64
                    maximum: 7
                    minimum: 1
                    type: integer
                  privateDnsName:
                    description: How its host name is made.
                    properties:
                      enableResourceNameDnsAAAARecord:
                        description: Whether the name made from the instance's id resolves to its IPv6 address.
                        type: boolean
                      enableResourceNameDnsARecord:
                        description: Whether that name resolves to its IPv4 address.
                        type: boolean
                      hostnameType:
                        description: Whether the host name is made from the address or from the id.
                        enum:
                        - ip-name
                        - resource-name
                        type: string
                    type: object
                  privateIp:
                    description: The private IPv4 address.
                    type: string
                  publicIPOnLaunch:
                    description: Whether it was launched with a public address.
                    type: boolean
                  publicIp:
                    description: The public IPv4 address.
                    type: string
                  rootVolume:
                    description: The root volume.
                    properties:
                      deviceName:
                        description: The device, such as /dev/sdb. A root volume has the AMI's.
                        type: string
                      encrypted:
                        description: Whether the volume is encrypted.
                        type: boolean
                      encryptionKey:
                        description: The id or ARN of the KMS key. Setting it turns encryption on.
                        type: string
                      iops:
                        description: Operations each second, for the types that provision them.
                        format: int64
                        type: integer
                      size:
                        description: The size in GiB, which must hold the AMI's snapshot.
                        format: int64
                        minimum: 8
                        type: integer
                      throughput:
                        description: MiB each second, for gp3.
                        format: int64
                        type: integer
                      type:
                        description: The EBS type, such as gp3.
                        type: string
                    required:
                    - size
                    type: object
                  securityGroupIds:
                    description: The ids of its security groups.
                    items:
                      type: string
                    type: array
                  spotMarketOptions:
                    description: The terms of a Spot instance.
                    properties:
                      maxPrice:
                        description: The most to pay for an hour, in US dollars. Defaults to the On-Demand price.
                        type: string
                    type: object
                  sshKeyName:
                    description: The key pair's name.
                    type: string
                  subnetId:
                    description: The subnet's id.
                    type: string
                  tags:
                    additionalProperties:
                      type: string
                    description: Its tags.
                    type: object
                  tenancy:
                    description: Whether it shares hardware.
                    type: string
                  type:
                    description: The instance type.
                    type: string
                  userData:
                    description: Never filled in, since user data can hold secrets.
                    type: string
                  volumeIDs:
                    description: The ids of its volumes.
                    items:
                      type: string
                    type: array
                required:
                - id
                type: object
              conditions:
                description: The state of the control plane.
                items:
                  description: One aspect of an object's state, in the style of contract v1beta1.
                  properties:
                    lastTransitionTime:
                      description: When the status last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, for people.
                      maxLength: 10240
                      minLength: 1
                      type: string
                    reason:
                      description: Why, for programs.
                      maxLength: 256
                      minLength: 1
                      type: string
                    severity:
                      description: Error, Warning or Info, when the status is False.
                      maxLength: 32
                      type: string
                    status:
                      description: True, False or Unknown.
                      type: string
                    type:
                      description: The aspect, in CamelCase.
                      maxLength: 256
                      minLength: 1
                      type: string
                  required:
                  - type
                  - status
                  - lastTransitionTime
                  type: object
                type: array
              externalManagedControlPlane:
                default: true
                description: Tells Cluster API that the control plane has no Machines.
                type: boolean
              failureDomains:
                additionalProperties:
                  properties:
                    attributes:
                      additionalProperties:
                        type: string
                      description: Facts that mean something to the provider.
                      type: object
                    controlPlane:
                      description: Whether control plane machines may be placed here.
                      type: boolean
                  type: object
                description: The failure domains, by zone.
                type: object
              failureMessage:
                description: A failure that needs a person.
                type: string
              identityProviderStatus:
                description: The association with an OpenID Connect provider.
                properties:
                  arn:
                    description: The configuration's ARN.
                    type: string
                  status:
                    description: Its state in EKS.
                    type: string
                type: object
              initialized:
                description: True once there is a kubeconfig.
                type: boolean
              networkStatus:
                description: The network's security groups and addresses.
                properties:
                  apiServerElb:
                    description: The API servers' load balancer.
                    properties:
                      arn:
                        description: Its ARN. A classic load balancer has none.
                        type: string
                      attributes:
                        description: A classic load balancer's attributes.
                        properties:
                          crossZoneLoadBalancing:
                            description: Whether each node sends to every zone.
                            type: boolean
                          idleTimeout:
                            description: Nanoseconds after which an idle connection is closed.
                            format: int64
                            type: integer
                        type: object
                      availabilityZones:
                        description: The zones that it serves.
                        items:
                          type: string
                        type: array
                      dnsName:
                        description: Its host name.
                        type: string
                      elbAttributes:
                        additionalProperties:
                          type: string
                        description: Another load balancer's attributes.
                        type: object
                      elbListeners:
                        description: Another load balancer's listeners.
                        items:
                          properties:
                            port:
                              description: The port that clients use.
                              format: int64
                              type: integer
                            protocol:
                              description: The protocol that clients use.
                              type: string
                            targetGroup:
                              description: Where it sends them.
                              properties:
                                ipType:
                                  description: The family by which the machines are reached.
                                  type: string
                                name:
                                  description: Its name.
                                  maxLength: 32
                                  type: string
                                port:
                                  description: The port on the machines.
                                  format: int64
                                  type: integer
                                protocol:
                                  description: The protocol to the machines.
                                  enum:
                                  - tcp
                                  - tls
                                  - udp
                                  - TCP
                                  - TLS
                                  - UDP
                                  type: string
                                targetGroupHealthCheck:
                                  description: How the machines are checked.
                                  properties:
                                    intervalSeconds:
                                      description: Seconds between checks.
                                      format: int64
                                      type: integer
                                    path:
                                      description: The path, for HTTP and HTTPS.
                                      type: string
                                    port:
                                      description: The port.
                                      type: string
                                    protocol:
                                      description: The protocol.
                                      type: string
                                    thresholdCount:
                                      description: Passes in a row that make a target healthy.
                                      format: int64
                                      type: integer
                                    timeoutSeconds:
                                      description: Seconds after which a check fails.
                                      format: int64
                                      type: integer
                                    unhealthyThresholdCount:
                                      description: Failures in a row that make it unhealthy.
                                      format: int64
                                      type: integer
                                  type: object
                                vpcId:
                                  description: Its VPC.
                                  type: string
                              required:
                              - name
                              - port
                              - protocol
                              - vpcId
                              type: object
                          required:
                          - protocol
                          - port
                          - targetGroup
                          type: object
                        type: array
                      healthChecks:
                        description: A classic load balancer's health check.
                        properties:
                          healthyThreshold:
                            description: Passes in a row that make a target healthy.
                            format: int64
                            type: integer
                          interval:
                            description: Nanoseconds between checks.
                            format: int64
                            type: integer
                          target:
                            description: The protocol, port and path.
                            type: string
                          timeout:
                            description: Nanoseconds after which a check fails.
                            format: int64
                            type: integer
                          unhealthyThreshold:
                            description: Failures in a row that make it unhealthy.
                            format: int64
                            type: integer
                        required:
                        - target
                        - interval
                        - timeout
                        - healthyThreshold
                        - unhealthyThreshold
                        type: object
                      listeners:
                        description: A classic load balancer's listeners.
                        items:
                          properties:
                            instancePort:
                              description: The port on the machines.
                              format: int64
                              type: integer
                            instanceProtocol:
                              description: The protocol to the machines.
                              type: string
                            port:
                              description: The port that clients use.
                              format: int64
                              type: integer
                            protocol:
                              description: The protocol that clients use.
                              type: string
                          required:
                          - protocol
                          - port
                          - instanceProtocol
                          - instancePort
                          type: object
                        type: array
                      loadBalancerIPAddressType:
                        description: The families of its addresses.
                        enum:
                        - ipv4
                        - dualstack
                        - dualstack-without-public-ipv4
                        type: string
                      loadBalancerType:
                        description: Its type.
                        enum:
                        - classic
                        - elb
                        - alb
                        - nlb
                        type: string
                      name:
                        description: Its name.
                        type: string
                      scheme:
                        description: Whether it is reached from the internet or only from the VPC.
                        type: string
                      securityGroupIds:
                        description: Its security groups.
                        items:
                          type: string
                        type: array
                      subnetIds:
                        description: Its subnets.
                        items:
                          type: string
                        type: array
                      tags:
                        additionalProperties:
                          type: string
                        description: Its tags.
                        type: object
                    type: object
                  natGatewaysIPs:
                    description: The public addresses of the NAT gateways.
                    items:
                      type: string
                    type: array
                  secondaryAPIServerELB:
                    description: Their second load balancer.
                    properties:
                      arn:
                        description: Its ARN. A classic load balancer has none.
                        type: string
                      attributes:
                        description: A classic load balancer's attributes.
                        properties:
                          crossZoneLoadBalancing:
                            description: Whether each node sends to every zone.
                            type: boolean
                          idleTimeout:
                            description: Nanoseconds after which an idle connection is closed.
                            format: int64
                            type: integer
                        type: object
                      availabilityZones:
                        description: The zones that it serves.
                        items:
                          type: string
                        type: array
                      dnsName:
                        description: Its host name.
                        type: string
                      elbAttributes:
                        additionalProperties:
                          type: string
                        description: Another load balancer's attributes.
                        type: object
                      elbListeners:
                        description: Another load balancer's listeners.
                        items:
                          properties:
                            port:
                              description: The port that clients use.
                              format: int64
                              type: integer
                            protocol:
                              description: The protocol that clients use.
                              type: string
                            targetGroup:
                              description: Where it sends them.
                              properties:
                                ipType:
                                  description: The family by which the machines are reached.
                                  type: string
                                name:
                                  description: Its name.
                                  maxLength: 32
                                  type: string
                                port:
                                  description: The port on the machines.
                                  format: int64
                                  type: integer
                                protocol:
                                  description: The protocol to the machines.
                                  enum:
                                  - tcp
                                  - tls
                                  - udp
                                  - TCP
                                  - TLS
                                  - UDP
                                  type: string
                                targetGroupHealthCheck:
                                  description: How the machines are checked.
                                  properties:
                                    intervalSeconds:
                                      description: Seconds between checks.
                                      format: int64
                                      type: integer
                                    path:
                                      description: The path, for HTTP and HTTPS.
                                      type: string
                                    port:
                                      description: The port.
                                      type: string
                                    protocol:
                                      description: The protocol.
                                      type: string
                                    thresholdCount:
                                      description: Passes in a row that make a target healthy.
                                      format: int64
                                      type: integer
                                    timeoutSeconds:
                                      description: Seconds after which a check fails.
                                      format: int64
                                      type: integer
                                    unhealthyThresholdCount:
                                      description: Failures in a row that make it unhealthy.
                                      format: int64
                                      type: integer
                                  type: object
                                vpcId:
                                  description: Its VPC.
                                  type: string
                              required:
                              - name
                              - port
                              - protocol
                              - vpcId
                              type: object
                          required:
                          - protocol
                          - port
                          - targetGroup
                          type: object
                        type: array
                      healthChecks:
                        description: A classic load balancer's health check.
                        properties:
                          healthyThreshold:
                            description: Passes in a row that make a target healthy.
                            format: int64
                            type: integer
                          interval:
                            description: Nanoseconds between checks.
                            format: int64
                            type: integer
                          target:
                            description: The protocol, port and path.
                            type: string
                          timeout:
                            description: Nanoseconds after which a check fails.
                            format: int64
                            type: integer
                          unhealthyThreshold:
                            description: Failures in a row that make it unhealthy.
                            format: int64
                            type: integer
                        required:
                        - target
                        - interval
                        - timeout
                        - healthyThreshold
                        - unhealthyThreshold
                        type: object
                      listeners:
                        description: A classic load balancer's listeners.
                        items:
                          properties:
                            instancePort:
                              description: The port on the machines.
                              format: int64
                              type: integer
                            instanceProtocol:
                              description: The protocol to the machines.
                              type: string
                            port:
                              description: The port that clients use.
                              format: int64
                              type: integer
                            protocol:
                              description: The protocol that clients use.
                              type: string
                          required:
                          - protocol
                          - port
                          - instanceProtocol
                          - instancePort
                          type: object
                        type: array
                      loadBalancerIPAddressType:
                        description: The families of its addresses.
                        enum:
                        - ipv4
                        - dualstack
                        - dualstack-without-public-ipv4
                        type: string
                      loadBalancerType:
                        description: Its type.
                        enum:
                        - classic
                        - elb
                        - alb
                        - nlb
                        type: string
                      name:
                        description: Its name.
                        type: string
                      scheme:
                        description: Whether it is reached from the internet or only from the VPC.
                        type: string
                      securityGroupIds:
                        description: Its security groups.
                        items:
                          type: string
                        type: array
                      subnetIds:
                        description: Its subnets.
                        items:
                          type: string
                        type: array
                      tags:
                        additionalProperties:
                          type: string
                        description: Its tags.
                        type: object
                    type: object
                  securityGroups:
                    additionalProperties:
                      properties:
                        id:
                          description: Its id.
                          type: string
                        ingressRule:
                          description: What it admits.
                          items:
                            properties:
                              cidrBlocks:
                                description: IPv4 ranges to admit. Excludes security groups.
                                items:
                                  type: string
                                type: array
                              description:
                                description: What the rule is for.
                                type: string
                              fromPort:
                                description: The first port, or the ICMP type.
                                format: int64
                                type: integer
                              ipv6CidrBlocks:
                                description: IPv6 ranges to admit. Excludes security groups.
                                items:
                                  type: string
                                type: array
                              natGatewaysIPsSource:
                                description: Admits the cluster's NAT gateways. Excludes every other source.
                                type: boolean
                              protocol:
                                description: The IP protocol, by name or number. `-1` means all.
                                enum:
                                - "-1"
                                - "4"
                                - tcp
                                - udp
                                - icmp
                                - "58"
                                - "50"
                                type: string
                              sourceSecurityGroupIds:
                                description: Security groups to admit, by id.
                                items:
                                  type: string
                                type: array
                              sourceSecurityGroupRoles:
                                description: >-
                                  The cluster's security groups to admit. A rule with no source admits the
                                  control plane.
                                items:
                                  description: What a security group is for.
                                  enum:
                                  - bastion
                                  - node
                                  - controlplane
                                  - apiserver-lb
                                  - lb
                                  - node-eks-additional
                                  type: string
                                type: array
                              toPort:
                                description: The last port, or the ICMP code.
                                format: int64
                                type: integer
                            required:
                            - description
                            - protocol
                            - fromPort
                            - toPort
                            type: object
                          type: array
                        name:
                          description: Its name.
                          type: string
                        tags:
                          additionalProperties:
                            type: string
                          description: Its tags.
                          type: object
                      required:
                      - id
                      - name
                      type: object
                    description: The security groups, by role.
                    type: object
                type: object
              oidcProvider:
                description: The provider by which IAM trusts the cluster's service accounts.
                properties:
                  arn:
                    description: The provider's ARN.
                    type: string
                  trustPolicy:
                    description: A model for the trust policy of a service account's role.
                    type: string
                type: object
              ready:
                default: false
                description: Whether the API server takes requests.
                type: boolean
              version:
                description: The version that EKS runs.
                type: string
            required:
            - ready
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-aws
    cluster.x-k8s.io/v1alpha3: v1alpha3
    cluster.x-k8s.io/v1alpha4: v1alpha4
    cluster.x-k8s.io/v1beta1: v1beta1_v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: awsmanagedcontrolplanetemplates.controlplane.cluster.x-k8s.io
spec:
  group: controlplane.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: AWSManagedControlPlaneTemplate
    listKind: AWSManagedControlPlaneTemplateList
    plural: awsmanagedcontrolplanetemplates
    shortNames:
    - awmcpt
    singular: awsmanagedcontrolplanetemplate
  scope: Namespaced
  versions:
  - name: v1beta2
    schema:
      openAPIV3Schema:
        description: What a ClusterClass makes an AWSManagedControlPlane from.
        properties:
          apiVersion:
            description: The group and version of this object's schema.
            type: string
          kind:
            description: The kind of this object.
            type: string
          metadata:
            type: object
          spec:
            description: What is wanted.
            properties:
              template:
                description: The object to make.
                properties:
                  spec:
                    description: Its spec.
                    properties:
                      accessConfig:
                        description: How IAM principals are admitted.
                        properties:
                          authenticationMode:
                            default: config_map
                            description: >-
                              Whether the aws-auth ConfigMap, access entries or both decide. There is no way
                              back from entries.
                            enum:
                            - config_map
                            - api_and_config_map
                            - api
                            type: string
                          bootstrapClusterCreatorAdminPermissions:
                            default: true
                            description: >-
                              Whether the provider's own principal administers the cluster. It counts only at
                              creation.
                            type: boolean
                        type: object
                      accessEntries:
                        description: The IAM principals that are admitted through EKS's API.
                        items:
                          properties:
                            accessPolicies:
                              description: What EKS itself allows it.
                              items:
                                properties:
                                  accessScope:
                                    description: Where it applies.
                                    properties:
                                      namespaces:
                                        description: Those namespaces.
                                        items:
                                          type: string
                                        minItems: 1
                                        type: array
                                      type:
                                        default: cluster
                                        description: Everywhere, or in some namespaces.
                                        enum:
                                        - cluster
                                        - namespace
                                        type: string
                                    required:
                                    - type
                                    type: object
                                  policyARN:
                                    description: One of EKS's access policies.
                                    type: string
                                required:
                                - policyARN
                                - accessScope
                                type: object
                              maxItems: 20
                              type: array
                            kubernetesGroups:
                              description: Its groups in Kubernetes.
                              items:
                                type: string
                              type: array
                            principalARN:
                              description: The IAM user or role.
                              type: string
                            type:
                              default: standard
                              description: What the principal is. Changing it makes the entry anew.
                              enum:
                              - standard
                              - ec2_linux
                              - ec2_windows
                              - fargate_linux
                              - ec2
                              - hybrid_linux
                              - hyperpod_linux
                              type: string
                            username:
                              description: Its name in Kubernetes. Left out, EKS chooses one.
                              type: string
                          required:
                          - principalARN
                          type: object
                        type: array
                      additionalTags:
                        additionalProperties:
                          type: string
                        description: Tags for everything that is made for the cluster.
                        type: object
                      addons:
                        description: The add-ons that EKS is to manage.
                        items:
                          properties:
                            configuration:
                              description: Its settings, as JSON or YAML.
                              type: string
                            conflictResolution:
                              default: overwrite
                              description: What becomes of changes that were made to it inside the cluster.
                              enum:
                              - overwrite
                              - none
                              - preserve
                              type: string
                            name:
                              description: The add-on's name in EKS.
                              minLength: 2
                              type: string
                            preserveOnDelete:
                              description: Whether its software stays in the cluster when it is taken off this list.
                              type: boolean
                            serviceAccountRoleARN:
                              description: The IAM role of its service account.
                              type: string
                            version:
                              description: Its version.
                              type: string
                          required:
                          - name
                          - version
                          type: object
                        type: array
                      associateOIDCProvider:
                        default: false
                        description: >-
                          Whether IAM is to trust the cluster's service accounts. Needs the EKSEnableIAM
                          gate.
                        type: boolean
                      bastion:
                        description: A host from which the private subnets can be reached by SSH.
                        properties:
                          allowedCIDRBlocks:
                            description: The ranges that may connect by SSH. Defaults to all.
                            items:
                              type: string
                            type: array
                          ami:
                            description: Its AMI. Defaults to Ubuntu's.
                            type: string
                          disableIngressRules:
                            description: Admits nobody to it. Excludes `allowedCIDRBlocks`.
                            type: boolean
                          enabled:
                            description: Whether to run a bastion host.
                            type: boolean
                          instanceType:
                            description: Its instance type. Defaults to a micro instance.
                            type: string
                        type: object
                      bootstrapSelfManagedAddons:
                        default: true
                        description: Whether a new cluster gets the VPC CNI, kube-proxy and CoreDNS.
                        type: boolean
                      controlPlaneEndpoint:
                        description: Where the API server listens. The provider fills it in.
                        properties:
                          host:
                            description: Host name or address.
                            maxLength: 512
                            type: string
                          port:
                            description: TCP port.
                            format: int32
                            type: integer
                        required:
                        - host
                        - port
                        type: object
                      eksClusterName:
                        description: >-
                          The cluster's name in EKS. Defaults to one made of this object's namespace and
                          name.
                        type: string
                      encryptionConfig:
                        description: >-
                          Encryption with a KMS key. It can be turned on, but neither off nor to another
                          key.
                        properties:
                          provider:
                            description: The ARN of a KMS key, or of an alias.
                            type: string
                          resources:
                            description: What is encrypted. EKS knows only `secrets`.
                            items:
                              type: string
                            type: array
                        type: object
                      endpointAccess:
                        description: From where the API server can be reached. What is left out stays as it is.
                        properties:
                          private:
                            description: Whether from inside the VPC. A new cluster cannot be.
                            type: boolean
                          public:
                            description: Whether from the internet. A new cluster can be.
                            type: boolean
                          publicCIDRs:
                            description: The ranges on the internet that are let in. A new cluster lets in all.
                            items:
                              type: string
                            type: array
                        type: object
                      iamAuthenticatorConfig:
                        description: Entries for the aws-auth ConfigMap.
                        properties:
                          mapRoles:
                            description: The IAM roles to admit.
                            items:
                              properties:
                                groups:
                                  description: Its groups in Kubernetes.
                                  items:
                                    type: string
                                  type: array
                                rolearn:
                                  description: The role.
                                  minLength: 31
                                  type: string
                                username:
                                  description: Its name in Kubernetes.
                                  type: string
                              required:
                              - rolearn
                              - username
                              - groups
                              type: object
                            type: array
                          mapUsers:
                            description: The IAM users to admit.
                            items:
                              properties:
                                groups:
                                  description: Its groups in Kubernetes.
                                  items:
                                    type: string
                                  type: array
                                userarn:
                                  description: The user.
                                  minLength: 31
                                  type: string
                                username:
                                  description: Its name in Kubernetes.
                                  type: string
                              required:
                              - userarn
                              - username
                              - groups
                              type: object
                            type: array
                        type: object
                      identityRef:
                        description: Whose credentials to use. Defaults to the controller identity.
                        properties:
                          kind:
                            description: The kind of the identity.
                            enum:
                            - AWSClusterControllerIdentity
                            - AWSClusterRoleIdentity
                            - AWSClusterStaticIdentity
                            type: string
                          name:
                            description: The name of the identity.
                            minLength: 1
                            type: string
                        required:
                        - kind
                        - name
                        type: object
                      imageLookupBaseOS:
                        description: The operating system that they look for.
                        type: string
                      imageLookupFormat:
                        description: The name pattern by which machines that name no AMI look for one.
                        type: string
                      imageLookupOrg:
                        description: The account in which they look.
                        type: string
                      kubeProxy:
                        description: Settings of kube-proxy.
                        properties:
                          disable:
                            default: false
                            description: Whether to remove it, for a CNI that does its work.
                            type: boolean
                        type: object
                      logging:
                        description: Which logs go to CloudWatch. Left out, they stay as they are.
                        properties:
                          apiServer:
                            default: false
                            description: The API server's log.
                            type: boolean
                          audit:
                            default: false
                            description: The audit log.
                            type: boolean
                          authenticator:
                            default: false
                            description: The IAM authenticator's log.
                            type: boolean
                          controllerManager:
                            default: false
                            description: The controller manager's log.
                            type: boolean
                          scheduler:
                            default: false
                            description: The scheduler's log.
                            type: boolean
                        required:
                        - apiServer
                        - audit
                        - authenticator
                        - controllerManager
                        - scheduler
                        type: object
                      network:
                        description: The VPC and its subnets, of which EKS needs some in two zones.
                        properties:
                          additionalControlPlaneIngressRules:
                            description: More rules for the control plane's security group.
                            items:
                              properties:
                                cidrBlocks:
                                  description: IPv4 ranges to admit. Excludes security groups.
                                  items:
                                    type: string
                                  type: array
                                description:
                                  description: What the rule is for.
                                  type: string
                                fromPort:
                                  description: The first port, or the ICMP type.
                                  format: int64
                                  type: integer
                                ipv6CidrBlocks:
                                  description: IPv6 ranges to admit. Excludes security groups.
                                  items:
                                    type: string
                                  type: array
                                natGatewaysIPsSource:
                                  description: Admits the cluster's NAT gateways. Excludes every other source.
                                  type: boolean
                                protocol:
                                  description: The IP protocol, by name or number. `-1` means all.
                                  enum:
                                  - "-1"
                                  - "4"
                                  - tcp
                                  - udp
                                  - icmp
                                  - "58"
                                  - "50"
                                  type: string
                                sourceSecurityGroupIds:
                                  description: Security groups to admit, by id.
                                  items:
                                    type: string
                                  type: array
                                sourceSecurityGroupRoles:
                                  description: >-
                                    The cluster's security groups to admit. A rule with no source admits the
                                    control plane.
                                  items:
                                    description: What a security group is for.
                                    enum:
                                    - bastion
                                    - node
                                    - controlplane
                                    - apiserver-lb
                                    - lb
                                    - node-eks-additional
                                    type: string
                                  type: array
                                toPort:
                                  description: The last port, or the ICMP code.
                                  format: int64
                                  type: integer
                              required:
                              - description
                              - protocol
                              - fromPort
                              - toPort
                              type: object
                            type: array
                          additionalNodeIngressRules:
                            description: More rules for the nodes' security group.
                            items:
                              properties:
                                cidrBlocks:
                                  description: IPv4 ranges to admit. Excludes security groups.
                                  items:
                                    type: string
                                  type: array
                                description:
                                  description: What the rule is for.
                                  type: string
                                fromPort:
                                  description: The first port, or the ICMP type.
                                  format: int64
                                  type: integer
                                ipv6CidrBlocks:
                                  description: IPv6 ranges to admit. Excludes security groups.
                                  items:
                                    type: string
                                  type: array
                                natGatewaysIPsSource:
                                  description: Admits the cluster's NAT gateways. Excludes every other source.
                                  type: boolean
                                protocol:
                                  description: The IP protocol, by name or number. `-1` means all.
                                  enum:
                                  - "-1"
                                  - "4"
                                  - tcp
                                  - udp
                                  - icmp
                                  - "58"
                                  - "50"
                                  type: string
                                sourceSecurityGroupIds:
                                  description: Security groups to admit, by id.
                                  items:
                                    type: string
                                  type: array
                                sourceSecurityGroupRoles:
                                  description: >-
                                    The cluster's security groups to admit. A rule with no source admits the
                                    control plane.
                                  items:
                                    description: What a security group is for.
                                    enum:
                                    - bastion
                                    - node
                                    - controlplane
                                    - apiserver-lb
                                    - lb
                                    - node-eks-additional
                                    type: string
                                  type: array
                                toPort:
                                  description: The last port, or the ICMP code.
                                  format: int64
                                  type: integer
                              required:
                              - description
                              - protocol
                              - fromPort
                              - toPort
                              type: object
                            type: array
                          cni:
                            description: What the network plugin needs. Defaults to Calico's needs.
                            properties:
                              cniIngressRules:
                                description: Traffic to allow among all of the cluster's machines.
                                items:
                                  properties:
                                    description:
                                      description: What the rule is for.
                                      type: string
                                    fromPort:
                                      description: The first port, or the ICMP type.
                                      format: int64
                                      type: integer
                                    protocol:
                                      description: The IP protocol, by name or number. `-1` means all.
                                      type: string
                                    toPort:
                                      description: The last port, or the ICMP code.
                                      format: int64
                                      type: integer
                                  required:
                                  - description
                                  - protocol
                                  - fromPort
                                  - toPort
                                  type: object
                                type: array
                            type: object
                          nodePortIngressRuleCidrBlocks:
                            description: The ranges that may reach NodePort Services. Defaults to all.
                            items:
                              type: string
                            type: array
                          securityGroupOverrides:
                            additionalProperties:
                              type: string
                            description: >-
                              Ids of your own security groups, by role, in an existing VPC. They are never
                              changed.
                            type: object
                          subnets:
                            description: >-
                              The subnets to use or to make. A new VPC defaults to a public and a private one
                              per zone.
                            items:
                              properties:
                                availabilityZone:
                                  description: Its zone.
                                  type: string
                                cidrBlock:
                                  description: Its IPv4 range.
                                  type: string
                                id:
                                  description: The id of an existing subnet, or a name for one to make.
                                  type: string
                                ipv6CidrBlock:
                                  description: Its IPv6 range. With `isIpv6` it defaults to a free one.
                                  type: string
                                isIpv6:
                                  description: Whether it has IPv6 addresses.
                                  type: boolean
                                isPublic:
                                  description: Whether it has a route to an internet or carrier gateway.
                                  type: boolean
                                natGatewayId:
                                  description: The NAT gateway that lies in it. The provider fills it in.
                                  type: string
                                parentZoneName:
                                  description: The zone that a Local or Wavelength zone hangs on. The provider fills it in.
                                  type: string
                                resourceID:
                                  description: Its id in AWS. The provider fills it in.
                                  type: string
                                routeTableId:
                                  description: Its route table. The provider fills it in.
                                  type: string
                                tags:
                                  additionalProperties:
                                    type: string
                                  description: Tags for a subnet that the provider makes.
                                  type: object
                                zoneType:
                                  description: The sort of its zone. The provider fills it in.
                                  enum:
                                  - availability-zone
                                  - local-zone
                                  - wavelength-zone
                                  type: string
                              required:
                              - id
                              type: object
                            type: array
                            x-kubernetes-list-map-keys:
                            - id
                            x-kubernetes-list-type: map
                          vpc:
                            description: The VPC to use or to make.
                            properties:
                              availabilityZoneSelection:
                                default: Ordered
                                description: "Which zones get default subnets: the first by name, or any."
                                enum:
                                - Ordered
                                - Random
                                type: string
                              availabilityZoneUsageLimit:
                                default: 3
                                description: How many zones get default subnets.
                                minimum: 1
                                type: integer
                              carrierGatewayId:
                                description: The gateway of Wavelength zones. The provider fills it in.
                                type: string
                                x-kubernetes-validations:
                                - message: must begin with cagw-
                                  rule: self.startsWith('cagw-')
                              cidrBlock:
                                description: The IPv4 range of a new VPC. Defaults to 10.0.0.0/16. Excludes `ipamPool`.
                                type: string
                              elasticIpPool:
                                description: Where NAT gateways and a public network load balancer get their addresses.
                                properties:
                                  publicIpv4Pool:
                                    description: The id of a pool of your own public IPv4 addresses.
                                    maxLength: 30
                                    type: string
                                  publicIpv4PoolFallbackOrder:
                                    description: Where addresses come from once the pool is exhausted.
                                    enum:
                                    - amazon-pool
                                    - none
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be none or amazon-pool
                                      rule: self in ['none','amazon-pool']
                                type: object
                              emptyRoutesDefaultVPCSecurityGroup:
                                description: Removes the rules that a new VPC's default security group comes with.
                                type: boolean
                              id:
                                description: An existing VPC. If it is left out, the provider makes one and fills this in.
                                type: string
                              internetGatewayId:
                                description: The internet gateway. The provider fills it in.
                                type: string
                              ipamPool:
                                description: The pool from which a new VPC takes its IPv4 range.
                                properties:
                                  id:
                                    description: The pool's id.
                                    type: string
                                  name:
                                    description: The pool's Name tag.
                                    type: string
                                  netmaskLength:
                                    description: The length of the prefix to take. Defaults to 16 for IPv4 and 56 for IPv6.
                                    format: int64
                                    type: integer
                                type: object
                              ipv6:
                                description: Turns IPv6 on. Left empty, it takes a range from Amazon.
                                properties:
                                  cidrBlock:
                                    description: A range of your own, from `poolId`. The provider fills in the range in use.
                                    type: string
                                  egressOnlyInternetGatewayId:
                                    description: The gateway of private subnets. The provider fills it in.
                                    type: string
                                  ipamPool:
                                    description: The IPAM pool from which to take the range.
                                    properties:
                                      id:
                                        description: The pool's id.
                                        type: string
                                      name:
                                        description: The pool's Name tag.
                                        type: string
                                      netmaskLength:
                                        description: The length of the prefix to take. Defaults to 16 for IPv4 and 56 for IPv6.
                                        format: int64
                                        type: integer
                                    type: object
                                  poolId:
                                    description: A pool of your own addresses.
                                    type: string
                                type: object
                              privateDnsHostnameTypeOnLaunch:
                                description: How instances in the subnets that are made get their host names.
                                enum:
                                - ip-name
                                - resource-name
                                type: string
                              secondaryCidrBlocks:
                                description: More IPv4 ranges to add to the VPC.
                                items:
                                  properties:
                                    ipv4CidrBlock:
                                      description: The range.
                                      minLength: 1
                                      type: string
                                  required:
                                  - ipv4CidrBlock
                                  type: object
                                type: array
                              subnetSchema:
                                default: PreferPrivate
                                description: Whether the private or the public default subnets are the larger.
                                enum:
                                - PreferPrivate
                                - PreferPublic
                                type: string
                              tags:
                                additionalProperties:
                                  type: string
                                description: >-
                                  The tags found on the VPC. The provider fills them in; to add some, use
                                  `additionalTags`.
                                type: object
                            type: object
                        type: object
                      oidcIdentityProviderConfig:
                        description: An OpenID Connect provider whose users may log in to the cluster.
                        properties:
                          clientId:
                            description: The audience of the provider's tokens.
                            type: string
                          groupsClaim:
                            description: The claim that lists a user's groups.
                            type: string
                          groupsPrefix:
                            description: What is put before each group's name.
                            type: string
                          identityProviderConfigName:
                            description: This configuration's name in EKS.
                            type: string
                          issuerUrl:
                            description: The provider's HTTPS address.
                            type: string
                          requiredClaims:
                            additionalProperties:
                              type: string
                            description: Claims that a token must have, with their values.
                            type: object
                          tags:
                            additionalProperties:
                              type: string
                            description: Tags for the configuration.
                            type: object
                          usernameClaim:
                            description: The claim that names a user. Defaults to `sub`.
                            type: string
                          usernamePrefix:
                            description: What is put before each user's name.
                            type: string
                        required:
                        - clientId
                        - identityProviderConfigName
                        - issuerUrl
                        type: object
                      partition:
                        description: The partition that the region lies in. The provider fills it in.
                        type: string
                      region:
                        description: The region of the cluster.
                        type: string
                      restrictPrivateSubnets:
                        default: false
                        description: Whether the control plane's interfaces are kept to the private subnets.
                        type: boolean
                      roleAdditionalPolicies:
                        description: >-
                          ARNs of further policies for a role that the provider made. Needs the
                          EKSAllowAddRoles gate.
                        items:
                          type: string
                        type: array
                      roleName:
                        description: >-
                          The IAM role that EKS acts as. With the EKSEnableIAM gate it is made if it is
                          missing.
                        minLength: 2
                        type: string
                      rolePath:
                        description: The path of a role that the provider makes.
                        type: string
                      rolePermissionsBoundary:
                        description: The ARN of the permissions boundary of a role that the provider makes.
                        type: string
                      secondaryCidrBlock:
                        description: >-
                          A range within 100.64.0.0/10 or 198.19.0.0/16 from which Pods get their
                          addresses.
                        type: string
                      sshKeyName:
                        description: The key pair of the bastion and the machines. An empty name stands for none.
                        type: string
                      tokenMethod:
                        default: iam-authenticator
                        description: The program by which the users' kubeconfig gets its tokens.
                        enum:
                        - iam-authenticator
                        - aws-cli
                        type: string
                      upgradePolicy:
                        description: >-
                          Whether the cluster enters extended support, or is upgraded when standard
                          support ends.
                        enum:
                        - extended
                        - standard
                        type: string
                      version:
                        description: >-
                          The Kubernetes version. Raising it upgrades the cluster, one minor version at a
                          time.
                        minLength: 2
                        pattern: ^v?(0|[1-9][0-9]*)\.(0|[1-9][0-9]*)\.?(\.0|[1-9][0-9]*)?$
                        type: string
                      vpcCni:
                        description: Settings of the Amazon VPC CNI.
                        properties:
                          disable:
                            default: false
                            description: Whether to remove it, to make way for another CNI.
                            type: boolean
                          env:
                            description: Variables to set in its aws-node container.
                            items:
                              properties:
                                name:
                                  description: The variable's name.
                                  type: string
                                value:
                                  description: Its value.
                                  type: string
                                valueFrom:
                                  description: Where its value comes from instead.
                                  properties:
                                    configMapKeyRef:
                                      description: A key of a ConfigMap in kube-system.
                                      properties:
                                        key:
                                          description: The key.
                                          type: string
                                        name:
                                          default: ""
                                          description: The object's name.
                                          type: string
                                        optional:
                                          description: Whether the Pod may start without it.
                                          type: boolean
                                      required:
                                      - key
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    fieldRef:
                                      description: A field of the Pod.
                                      properties:
                                        apiVersion:
                                          description: The version of the Pod's schema. Defaults to v1.
                                          type: string
                                        fieldPath:
                                          description: The field's path.
                                          type: string
                                      required:
                                      - fieldPath
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    resourceFieldRef:
                                      description: A request or a limit of a container.
                                      properties:
                                        containerName:
                                          description: The container. Defaults to aws-node.
                                          type: string
                                        divisor:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          description: The unit that the value is given in. Defaults to 1.
                                          pattern: >-
                                            ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                          x-kubernetes-int-or-string: true
                                        resource:
                                          description: Which one, such as `limits.cpu`.
                                          type: string
                                      required:
                                      - resource
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    secretKeyRef:
                                      description: A key of a Secret in kube-system.
                                      properties:
                                        key:
                                          description: The key.
                                          type: string
                                        name:
                                          default: ""
                                          description: The object's name.
                                          type: string
                                        optional:
                                          description: Whether the Pod may start without it.
                                          type: boolean
                                      required:
                                      - key
                                      type: object
                                      x-kubernetes-map-type: atomic
                                  type: object
                              required:
                              - name
                              type: object
                            type: array
                        type: object
                    type: object
                required:
                - spec
                type: object
            required:
            - template
            type: object
        type: object
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-aws
    cluster.x-k8s.io/v1alpha3: v1alpha3
    cluster.x-k8s.io/v1alpha4: v1alpha4
    cluster.x-k8s.io/v1beta1: v1beta1_v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: awsmanagedclusters.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: AWSManagedCluster
    listKind: AWSManagedClusterList
    plural: awsmanagedclusters
    shortNames:
    - awsmc
    singular: awsmanagedcluster
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
      name: Cluster
      type: string
    - jsonPath: .status.ready
      name: Ready
      type: string
    - jsonPath: .spec.controlPlaneEndpoint.host
      name: Endpoint
      priority: 1
      type: string
    name: v1beta2
    schema:
      openAPIV3Schema:
        description: >-
          The infrastructure of an EKS cluster, which passes on what its control plane
          reports.
        properties:
          apiVersion:
            description: The group and version of this object's schema.
            type: string
          kind:
            description: The kind of this object.
            type: string
          metadata:
            type: object
          spec:
            description: What is wanted.
            properties:
              controlPlaneEndpoint:
                description: Where the control plane is reached. The provider fills it in.
                properties:
                  host:
                    description: Host name or address.
                    maxLength: 512
                    type: string
                  port:
                    description: TCP port.
                    format: int32
                    type: integer
                required:
                - host
                - port
                type: object
            type: object
          status:
            description: What was last observed.
            properties:
              conditions:
                description: The state of the object.
                items:
                  description: One aspect of an object's state, in the style of contract v1beta1.
                  properties:
                    lastTransitionTime:
                      description: When the status last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, for people.
                      maxLength: 10240
                      minLength: 1
                      type: string
                    reason:
                      description: Why, for programs.
                      maxLength: 256
                      minLength: 1
                      type: string
                    severity:
                      description: Error, Warning or Info, when the status is False.
                      maxLength: 32
                      type: string
                    status:
                      description: True, False or Unknown.
                      type: string
                    type:
                      description: The aspect, in CamelCase.
                      maxLength: 256
                      minLength: 1
                      type: string
                  required:
                  - type
                  - status
                  - lastTransitionTime
                  type: object
                type: array
              failureDomains:
                additionalProperties:
                  properties:
                    attributes:
                      additionalProperties:
                        type: string
                      description: Facts that mean something to the provider.
                      type: object
                    controlPlane:
                      description: Whether control plane machines may be placed here.
                      type: boolean
                  type: object
                description: The failure domains, by zone.
                type: object
              ready:
                description: True once the control plane may be built.
                type: boolean
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-aws
    cluster.x-k8s.io/v1alpha3: v1alpha3
    cluster.x-k8s.io/v1alpha4: v1alpha4
    cluster.x-k8s.io/v1beta1: v1beta1_v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: awsmanagedclustertemplates.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: AWSManagedClusterTemplate
    listKind: AWSManagedClusterTemplateList
    plural: awsmanagedclustertemplates
    shortNames:
    - awsmct
    singular: awsmanagedclustertemplate
  scope: Namespaced
  versions:
  - name: v1beta2
    schema:
      openAPIV3Schema:
        description: What a ClusterClass makes an AWSManagedCluster from.
        properties:
          apiVersion:
            description: The group and version of this object's schema.
            type: string
          kind:
            description: The kind of this object.
            type: string
          metadata:
            type: object
          spec:
            description: What is wanted.
            properties:
              template:
                description: The object to make.
                properties:
                  spec:
                    description: Its spec.
                    properties:
                      controlPlaneEndpoint:
                        description: Where the control plane is reached. The provider fills it in.
                        properties:
                          host:
                            description: Host name or address.
                            maxLength: 512
                            type: string
                          port:
                            description: TCP port.
                            format: int32
                            type: integer
                        required:
                        - host
                        - port
                        type: object
                    type: object
                required:
                - spec
                type: object
            required:
            - template
            type: object
        type: object
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-aws
    cluster.x-k8s.io/v1alpha3: v1alpha3
    cluster.x-k8s.io/v1alpha4: v1alpha4
    cluster.x-k8s.io/v1beta1: v1beta1_v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: eksconfigs.bootstrap.cluster.x-k8s.io
spec:
  group: bootstrap.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: EKSConfig
    listKind: EKSConfigList
    plural: eksconfigs
    shortNames:
    - eksc
    singular: eksconfig
  scope: Namespaced
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: false
    storage: false
  - additionalPrinterColumns:
    - jsonPath: .status.ready
      name: Ready
      type: string
    - jsonPath: .status.dataSecretName
      name: DataSecretName
      type: string
    name: v1beta2
    schema:
      openAPIV3Schema:
        description: How a node joins an EKS cluster through its AMI's bootstrap.sh.
        properties:
          apiVersion:
            description: The group and version of this object's schema.
            type: string
          kind:
            description: The kind of this object.
            type: string
          metadata:
            type: object
          spec:
            description: What is wanted.
            properties:
              apiRetryAttempts:
                description: How often the script repeats a failed call to AWS.
                type: integer
              boostrapCommandOverride:
                description: A shell command that gets the arguments in place of /etc/eks/bootstrap.sh.
                type: string
              containerRuntime:
                description: The container runtime.
                type: string
              diskSetup:
                description: Partitions and file systems to make.
                properties:
                  filesystems:
                    description: The file systems to make.
                    items:
                      properties:
                        device:
                          description: The disk.
                          type: string
                        extraOpts:
                          description: Further arguments for mkfs.
                          items:
                            type: string
                          type: array
                        filesystem:
                          description: The type of file system.
                          type: string
                        label:
                          description: Its label.
                          type: string
                        overwrite:
                          description: Whether to replace a file system that is there.
                          type: boolean
                        partition:
                          description: A partition's number, `auto`, `any` or `none`.
                          type: string
                      required:
                      - device
                      - filesystem
                      - label
                      type: object
                    type: array
                  partitions:
                    description: The disks to partition.
                    items:
                      properties:
                        device:
                          description: The disk.
                          type: string
                        layout:
                          description: Whether it gets one partition that fills it.
                          type: boolean
                        overwrite:
                          description: Whether to go ahead on a disk that is in use.
                          type: boolean
                        tableType:
                          description: "`mbr` or `gpt`."
                          type: string
                      required:
                      - device
                      - layout
                      type: object
                    type: array
                type: object
              dnsClusterIP:
                description: The address of the cluster's DNS Service.
                type: string
              dockerConfigJson:
                description: The content of Docker's daemon.json.
                type: string
              files:
                description: Files to write.
                items:
                  properties:
                    append:
                      description: Whether to add to a file that exists.
                      type: boolean
                    content:
                      description: Its content.
                      type: string
                    contentFrom:
                      description: Where its content comes from instead.
                      properties:
                        secret:
                          description: A key of a Secret in this namespace.
                          properties:
                            key:
                              description: The key.
                              type: string
                            name:
                              description: The Secret's name.
                              type: string
                          required:
                          - name
                          - key
                          type: object
                      required:
                      - secret
                      type: object
                    encoding:
                      description: How the content is encoded.
                      enum:
                      - base64
                      - gzip
                      - gzip+base64
                      type: string
                    owner:
                      description: Its owner, as `user:group`.
                      type: string
                    path:
                      description: Where to write it.
                      type: string
                    permissions:
                      description: Its mode, such as `0640`.
                      type: string
                  required:
                  - path
                  type: object
                type: array
              kubeletExtraArgs:
                additionalProperties:
                  type: string
                description: Flags for the kubelet, by name and without the dashes.
                type: object
              mounts:
                description: Lines for fstab, each as a list of its fields.
                items:
                  items:
                    type: string
                  type: array
                type: array
              ntp:
                description: How the clock is set.
                properties:
                  enabled:
                    description: Whether the clock is kept in step with them.
                    type: boolean
                  servers:
                    description: The time servers.
                    items:
                      type: string
                    type: array
                type: object
              pauseContainer:
                description: Where the pause image comes from.
                properties:
                  accountNumber:
                    description: The AWS account whose registry holds it.
                    type: string
                  version:
                    description: Its tag.
                    type: string
                required:
                - accountNumber
                - version
                type: object
              postBootstrapCommands:
                description: Shell commands to run after joining.
                items:
                  type: string
                type: array
              preBootstrapCommands:
                description: Shell commands to run before joining.
                items:
                  type: string
                type: array
              serviceIPV6Cidr:
                description: The range of the cluster's Services, which makes this an IPv6 node.
                type: string
              useMaxPods:
                description: >-
                  Whether the number of Pods is limited to what the instance's interfaces can
                  address.
                type: boolean
              users:
                description: Accounts to add.
                items:
                  properties:
                    gecos:
                      description: The full name.
                      type: string
                    groups:
                      description: Further groups, separated by commas.
                      type: string
                    homeDir:
                      description: The home directory.
                      type: string
                    inactive:
                      description: Whether the account is disabled.
                      type: boolean
                    lockPassword:
                      description: Whether logging in by password is refused.
                      type: boolean
                    name:
                      description: The login name.
                      type: string
                    passwd:
                      description: The hash of the password.
                      type: string
                    passwdFrom:
                      description: Where that hash comes from instead.
                      properties:
                        secret:
                          description: A key of a Secret in this namespace.
                          properties:
                            key:
                              description: The key.
                              type: string
                            name:
                              description: The Secret's name.
                              type: string
                          required:
                          - name
                          - key
                          type: object
                      required:
                      - secret
                      type: object
                    primaryGroup:
                      description: The primary group.
                      type: string
                    shell:
                      description: The login shell.
                      type: string
                    sshAuthorizedKeys:
                      description: Public keys that may log in.
                      items:
                        type: string
                      type: array
                    sudo:
                      description: A rule for sudo.
                      type: string
                  required:
                  - name
                  type: object
                type: array
            type: object
          status:
            description: What was last observed.
            properties:
              conditions:
                description: The state of the object.
                items:
                  description: One aspect of an object's state, in the style of contract v1beta1.
                  properties:
                    lastTransitionTime:
                      description: When the status last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, for people.
                      maxLength: 10240
                      minLength: 1
                      type: string
                    reason:
                      description: Why, for programs.
                      maxLength: 256
                      minLength: 1
                      type: string
                    severity:
                      description: Error, Warning or Info, when the status is False.
                      maxLength: 32
                      type: string
                    status:
                      description: True, False or Unknown.
                      type: string
                    type:
                      description: The aspect, in CamelCase.
                      maxLength: 256
                      minLength: 1
                      type: string
                  required:
                  - type
                  - status
                  - lastTransitionTime
                  type: object
                type: array
              dataSecretName:
                description: The Secret's name.
                type: string
              failureMessage:
                description: A description of that failure.
                type: string
              failureReason:
                description: A word for a failure that needs a person.
                type: string
              observedGeneration:
                description: The generation that was last acted on.
                format: int64
                type: integer
              ready:
                description: Whether the Secret holds the data.
                type: boolean
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-aws
    cluster.x-k8s.io/v1alpha3: v1alpha3
    cluster.x-k8s.io/v1alpha4: v1alpha4
    cluster.x-k8s.io/v1beta1: v1beta1_v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: eksconfigtemplates.bootstrap.cluster.x-k8s.io
spec:
  group: bootstrap.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: EKSConfigTemplate
    listKind: EKSConfigTemplateList
    plural: eksconfigtemplates
    shortNames:
    - eksct
    singular: eksconfigtemplate
  scope: Namespaced
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: false
    storage: false
  - name: v1beta2
    schema:
      openAPIV3Schema:
        description: What each machine's EKSConfig is made from.
        properties:
          apiVersion:
            description: The group and version of this object's schema.
            type: string
          kind:
            description: The kind of this object.
            type: string
          metadata:
            type: object
          spec:
            description: What is wanted.
            properties:
              template:
                description: The object to make.
                properties:
                  spec:
                    description: Its spec.
                    properties:
                      apiRetryAttempts:
                        description: How often the script repeats a failed call to AWS.
                        type: integer
                      boostrapCommandOverride:
                        description: A shell command that gets the arguments in place of /etc/eks/bootstrap.sh.
                        type: string
                      containerRuntime:
                        description: The container runtime.
                        type: string
                      diskSetup:
                        description: Partitions and file systems to make.
                        properties:
                          filesystems:
                            description: The file systems to make.
                            items:
                              properties:
                                device:
                                  description: The disk.
                                  type: string
                                extraOpts:
                                  description: Further arguments for mkfs.
                                  items:
                                    type: string
                                  type: array
                                filesystem:
                                  description: The type of file system.
                                  type: string
                                label:
                                  description: Its label.
                                  type: string
                                overwrite:
                                  description: Whether to replace a file system that is there.
                                  type: boolean
                                partition:
                                  description: A partition's number, `auto`, `any` or `none`.
                                  type: string
                              required:
                              - device
                              - filesystem
                              - label
                              type: object
                            type: array
                          partitions:
                            description: The disks to partition.
                            items:
                              properties:
                                device:
                                  description: The disk.
                                  type: string
                                layout:
                                  description: Whether it gets one partition that fills it.
                                  type: boolean
                                overwrite:
                                  description: Whether to go ahead on a disk that is in use.
                                  type: boolean
                                tableType:
                                  description: "`mbr` or `gpt`."
                                  type: string
                              required:
                              - device
                              - layout
                              type: object
                            type: array
                        type: object
                      dnsClusterIP:
                        description: The address of the cluster's DNS Service.
                        type: string
                      dockerConfigJson:
                        description: The content of Docker's daemon.json.
                        type: string
                      files:
                        description: Files to write.
                        items:
                          properties:
                            append:
                              description: Whether to add to a file that exists.
                              type: boolean
                            content:
                              description: Its content.
                              type: string
                            contentFrom:
                              description: Where its content comes from instead.
                              properties:
                                secret:
                                  description: A key of a Secret in this namespace.
                                  properties:
                                    key:
                                      description: The key.
                                      type: string
                                    name:
                                      description: The Secret's name.
                                      type: string
                                  required:
                                  - name
                                  - key
                                  type: object
                              required:
                              - secret
                              type: object
                            encoding:
                              description: How the content is encoded.
                              enum:
                              - base64
                              - gzip
                              - gzip+base64
                              type: string
                            owner:
                              description: Its owner, as `user:group`.
                              type: string
                            path:
                              description: Where to write it.
                              type: string
                            permissions:
                              description: Its mode, such as `0640`.
                              type: string
                          required:
                          - path
                          type: object
                        type: array
                      kubeletExtraArgs:
                        additionalProperties:
                          type: string
                        description: Flags for the kubelet, by name and without the dashes.
                        type: object
                      mounts:
                        description: Lines for fstab, each as a list of its fields.
                        items:
                          items:
                            type: string
                          type: array
                        type: array
                      ntp:
                        description: How the clock is set.
                        properties:
                          enabled:
                            description: Whether the clock is kept in step with them.
                            type: boolean
                          servers:
                            description: The time servers.
                            items:
                              type: string
                            type: array
                        type: object
                      pauseContainer:
                        description: Where the pause image comes from.
                        properties:
                          accountNumber:
                            description: The AWS account whose registry holds it.
                            type: string
                          version:
                            description: Its tag.
                            type: string
                        required:
                        - accountNumber
                        - version
                        type: object
                      postBootstrapCommands:
                        description: Shell commands to run after joining.
                        items:
                          type: string
                        type: array
                      preBootstrapCommands:
                        description: Shell commands to run before joining.
                        items:
                          type: string
                        type: array
                      serviceIPV6Cidr:
                        description: The range of the cluster's Services, which makes this an IPv6 node.
                        type: string
                      useMaxPods:
                        description: >-
                          Whether the number of Pods is limited to what the instance's interfaces can
                          address.
                        type: boolean
                      users:
                        description: Accounts to add.
                        items:
                          properties:
                            gecos:
                              description: The full name.
                              type: string
                            groups:
                              description: Further groups, separated by commas.
                              type: string
                            homeDir:
                              description: The home directory.
                              type: string
                            inactive:
                              description: Whether the account is disabled.
                              type: boolean
                            lockPassword:
                              description: Whether logging in by password is refused.
                              type: boolean
                            name:
                              description: The login name.
                              type: string
                            passwd:
                              description: The hash of the password.
                              type: string
                            passwdFrom:
                              description: Where that hash comes from instead.
                              properties:
                                secret:
                                  description: A key of a Secret in this namespace.
                                  properties:
                                    key:
                                      description: The key.
                                      type: string
                                    name:
                                      description: The Secret's name.
                                      type: string
                                  required:
                                  - name
                                  - key
                                  type: object
                              required:
                              - secret
                              type: object
                            primaryGroup:
                              description: The primary group.
                              type: string
                            shell:
                              description: The login shell.
                              type: string
                            sshAuthorizedKeys:
                              description: Public keys that may log in.
                              items:
                                type: string
                              type: array
                            sudo:
                              description: A rule for sudo.
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                    type: object
                type: object
            required:
            - template
            type: object
        type: object
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-aws
    cluster.x-k8s.io/v1alpha3: v1alpha3
    cluster.x-k8s.io/v1alpha4: v1alpha4
    cluster.x-k8s.io/v1beta1: v1beta1_v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: nodeadmconfigs.bootstrap.cluster.x-k8s.io
spec:
  group: bootstrap.cluster.x-k8s.io
  names:
    kind: NodeadmConfig
    listKind: NodeadmConfigList
    plural: nodeadmconfigs
    singular: nodeadmconfig
  scope: Namespaced
  versions:
  - name: v1beta2
    schema:
      openAPIV3Schema:
        description: How a node joins an EKS cluster through nodeadm.
        properties:
          apiVersion:
            description: The group and version of this object's schema.
            type: string
          kind:
            description: The kind of this object.
            type: string
          metadata:
            type: object
          spec:
            description: What is wanted.
            properties:
              containerd:
                description: Settings of containerd.
                properties:
                  baseRuntimeSpec:
                    description: An OCI runtime specification, laid over nodeadm's own.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  config:
                    description: TOML, laid over nodeadm's own.
                    type: string
                type: object
              diskSetup:
                description: Partitions and file systems to make.
                properties:
                  filesystems:
                    description: The file systems to make.
                    items:
                      properties:
                        device:
                          description: The disk.
                          type: string
                        extraOpts:
                          description: Further arguments for mkfs.
                          items:
                            type: string
                          type: array
                        filesystem:
                          description: The type of file system.
                          type: string
                        label:
                          description: Its label.
                          type: string
                        overwrite:
                          description: Whether to replace a file system that is there.
                          type: boolean
                        partition:
                          description: A partition's number, `auto`, `any` or `none`.
                          type: string
                      required:
                      - device
                      - filesystem
                      - label
                      type: object
                    type: array
                  partitions:
                    description: The disks to partition.
                    items:
                      properties:
                        device:
                          description: The disk.
                          type: string
                        layout:
                          description: Whether it gets one partition that fills it.
                          type: boolean
                        overwrite:
                          description: Whether to go ahead on a disk that is in use.
                          type: boolean
                        tableType:
                          description: "`mbr` or `gpt`."
                          type: string
                      required:
                      - device
                      - layout
                      type: object
                    type: array
                type: object
              featureGates:
                additionalProperties:
                  type: boolean
                description: nodeadm's feature gates.
                type: object
              files:
                description: Files to write.
                items:
                  properties:
                    append:
                      description: Whether to add to a file that exists.
                      type: boolean
                    content:
                      description: Its content.
                      type: string
                    contentFrom:
                      description: Where its content comes from instead.
                      properties:
                        secret:
                          description: A key of a Secret in this namespace.
                          properties:
                            key:
                              description: The key.
                              type: string
                            name:
                              description: The Secret's name.
                              type: string
                          required:
                          - name
                          - key
                          type: object
                      required:
                      - secret
                      type: object
                    encoding:
                      description: How the content is encoded.
                      enum:
                      - base64
                      - gzip
                      - gzip+base64
                      type: string
                    owner:
                      description: Its owner, as `user:group`.
                      type: string
                    path:
                      description: Where to write it.
                      type: string
                    permissions:
                      description: Its mode, such as `0640`.
                      type: string
                  required:
                  - path
                  type: object
                type: array
              kubelet:
                description: Settings of the kubelet.
                properties:
                  config:
                    description: A KubeletConfiguration, laid over nodeadm's own.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  flags:
                    description: Flags, with their dashes.
                    items:
                      type: string
                    type: array
                type: object
              mounts:
                description: Lines for fstab, each as a list of its fields.
                items:
                  items:
                    type: string
                  type: array
                type: array
              ntp:
                description: How the clock is set.
                properties:
                  enabled:
                    description: Whether the clock is kept in step with them.
                    type: boolean
                  servers:
                    description: The time servers.
                    items:
                      type: string
                    type: array
                type: object
              preNodeadmCommands:
                description: Shell commands to run before the kubelet starts.
                items:
                  type: string
                type: array
              users:
                description: Accounts to add.
                items:
                  properties:
                    gecos:
                      description: The full name.
                      type: string
                    groups:
                      description: Further groups, separated by commas.
                      type: string
                    homeDir:
                      description: The home directory.
                      type: string
                    inactive:
                      description: Whether the account is disabled.
                      type: boolean
                    lockPassword:
                      description: Whether logging in by password is refused.
                      type: boolean
                    name:
                      description: The login name.
                      type: string
                    passwd:
                      description: The hash of the password.
                      type: string
                    passwdFrom:
                      description: Where that hash comes from instead.
                      properties:
                        secret:
                          description: A key of a Secret in this namespace.
                          properties:
                            key:
                              description: The key.
                              type: string
                            name:
                              description: The Secret's name.
                              type: string
                          required:
                          - name
                          - key
                          type: object
                      required:
                      - secret
                      type: object
                    primaryGroup:
                      description: The primary group.
                      type: string
                    shell:
                      description: The login shell.
                      type: string
                    sshAuthorizedKeys:
                      description: Public keys that may log in.
                      items:
                        type: string
                      type: array
                    sudo:
                      description: A rule for sudo.
                      type: string
                  required:
                  - name
                  type: object
                type: array
            type: object
          status:
            description: What was last observed.
            properties:
              conditions:
                description: The state of the object.
                items:
                  description: One aspect of an object's state, in the style of contract v1beta1.
                  properties:
                    lastTransitionTime:
                      description: When the status last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, for people.
                      maxLength: 10240
                      minLength: 1
                      type: string
                    reason:
                      description: Why, for programs.
                      maxLength: 256
                      minLength: 1
                      type: string
                    severity:
                      description: Error, Warning or Info, when the status is False.
                      maxLength: 32
                      type: string
                    status:
                      description: True, False or Unknown.
                      type: string
                    type:
                      description: The aspect, in CamelCase.
                      maxLength: 256
                      minLength: 1
                      type: string
                  required:
                  - type
                  - status
                  - lastTransitionTime
                  type: object
                type: array
              dataSecretName:
                description: The Secret's name.
                type: string
              failureMessage:
                description: A description of that failure.
                type: string
              failureReason:
                description: A word for a failure that needs a person.
                type: string
              initialization:
                description: Milestones, which never go back.
                properties:
                  dataSecretCreated:
                    description: True once there is a Secret.
                    type: boolean
                type: object
              observedGeneration:
                description: The generation that was last acted on.
                format: int64
                type: integer
              ready:
                description: Whether the Secret holds the data.
                type: boolean
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-aws
    cluster.x-k8s.io/v1alpha3: v1alpha3
    cluster.x-k8s.io/v1alpha4: v1alpha4
    cluster.x-k8s.io/v1beta1: v1beta1_v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: nodeadmconfigtemplates.bootstrap.cluster.x-k8s.io
spec:
  group: bootstrap.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: NodeadmConfigTemplate
    listKind: NodeadmConfigTemplateList
    plural: nodeadmconfigtemplates
    shortNames:
    - nodeadmct
    singular: nodeadmconfigtemplate
  scope: Namespaced
  versions:
  - name: v1beta2
    schema:
      openAPIV3Schema:
        description: What each machine's NodeadmConfig is made from.
        properties:
          apiVersion:
            description: The group and version of this object's schema.
            type: string
          kind:
            description: The kind of this object.
            type: string
          metadata:
            type: object
          spec:
            description: What is wanted.
            properties:
              template:
                description: The object to make.
                properties:
                  spec:
                    description: Its spec.
                    nullable: true
                    properties:
                      containerd:
                        description: Settings of containerd.
                        properties:
                          baseRuntimeSpec:
                            description: An OCI runtime specification, laid over nodeadm's own.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          config:
                            description: TOML, laid over nodeadm's own.
                            type: string
                        type: object
                      diskSetup:
                        description: Partitions and file systems to make.
                        properties:
                          filesystems:
                            description: The file systems to make.
                            items:
                              properties:
                                device:
                                  description: The disk.
                                  type: string
                                extraOpts:
                                  description: Further arguments for mkfs.
                                  items:
                                    type: string
                                  type: array
                                filesystem:
                                  description: The type of file system.
                                  type: string
                                label:
                                  description: Its label.
                                  type: string
                                overwrite:
                                  description: Whether to replace a file system that is there.
                                  type: boolean
                                partition:
                                  description: A partition's number, `auto`, `any` or `none`.
                                  type: string
                              required:
                              - device
                              - filesystem
                              - label
                              type: object
                            type: array
                          partitions:
                            description: The disks to partition.
                            items:
                              properties:
                                device:
                                  description: The disk.
                                  type: string
                                layout:
                                  description: Whether it gets one partition that fills it.
                                  type: boolean
                                overwrite:
                                  description: Whether to go ahead on a disk that is in use.
                                  type: boolean
                                tableType:
                                  description: "`mbr` or `gpt`."
                                  type: string
                              required:
                              - device
                              - layout
                              type: object
                            type: array
                        type: object
                      featureGates:
                        additionalProperties:
                          type: boolean
                        description: nodeadm's feature gates.
                        type: object
                      files:
                        description: Files to write.
                        items:
                          properties:
                            append:
                              description: Whether to add to a file that exists.
                              type: boolean
                            content:
                              description: Its content.
                              type: string
                            contentFrom:
                              description: Where its content comes from instead.
                              properties:
                                secret:
                                  description: A key of a Secret in this namespace.
                                  properties:
                                    key:
                                      description: The key.
                                      type: string
                                    name:
                                      description: The Secret's name.
                                      type: string
                                  required:
                                  - name
                                  - key
                                  type: object
                              required:
                              - secret
                              type: object
                            encoding:
                              description: How the content is encoded.
                              enum:
                              - base64
                              - gzip
                              - gzip+base64
                              type: string
                            owner:
                              description: Its owner, as `user:group`.
                              type: string
                            path:
                              description: Where to write it.
                              type: string
                            permissions:
                              description: Its mode, such as `0640`.
                              type: string
                          required:
                          - path
                          type: object
                        type: array
                      kubelet:
                        description: Settings of the kubelet.
                        properties:
                          config:
                            description: A KubeletConfiguration, laid over nodeadm's own.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          flags:
                            description: Flags, with their dashes.
                            items:
                              type: string
                            type: array
                        type: object
                      mounts:
                        description: Lines for fstab, each as a list of its fields.
                        items:
                          items:
                            type: string
                          type: array
                        type: array
                      ntp:
                        description: How the clock is set.
                        properties:
                          enabled:
                            description: Whether the clock is kept in step with them.
                            type: boolean
                          servers:
                            description: The time servers.
                            items:
                              type: string
                            type: array
                        type: object
                      preNodeadmCommands:
                        description: Shell commands to run before the kubelet starts.
                        items:
                          type: string
                        type: array
                      users:
                        description: Accounts to add.
                        items:
                          properties:
                            gecos:
                              description: The full name.
                              type: string
                            groups:
                              description: Further groups, separated by commas.
                              type: string
                            homeDir:
                              description: The home directory.
                              type: string
                            inactive:
                              description: Whether the account is disabled.
                              type: boolean
                            lockPassword:
                              description: Whether logging in by password is refused.
                              type: boolean
                            name:
                              description: The login name.
                              type: string
                            passwd:
                              description: The hash of the password.
                              type: string
                            passwdFrom:
                              description: Where that hash comes from instead.
                              properties:
                                secret:
                                  description: A key of a Secret in this namespace.
                                  properties:
                                    key:
                                      description: The key.
                                      type: string
                                    name:
                                      description: The Secret's name.
                                      type: string
                                  required:
                                  - name
                                  - key
                                  type: object
                              required:
                              - secret
                              type: object
                            primaryGroup:
                              description: The primary group.
                              type: string
                            shell:
                              description: The login shell.
                              type: string
                            sshAuthorizedKeys:
                              description: Public keys that may log in.
                              items:
                                type: string
                              type: array
                            sudo:
                              description: A rule for sudo.
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                    type: object
                type: object
            required:
            - template
            type: object
        type: object
    served: true
    storage: true
