---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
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
