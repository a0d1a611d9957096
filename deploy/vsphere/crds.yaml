---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    cert-manager.io/inject-ca-from: capv-system/capv-serving-cert
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-vsphere
    cluster.x-k8s.io/v1beta1: v1beta1
    cluster.x-k8s.io/v1beta2: v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: vsphereclusteridentities.infrastructure.cluster.x-k8s.io
spec:
  conversion:
    strategy: Webhook
    webhook:
      clientConfig:
        service:
          name: capv-webhook-service
          namespace: capv-system
          path: /convert
      conversionReviewVersions:
      - v1
      - v1beta1
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: VSphereClusterIdentity
    listKind: VSphereClusterIdentityList
    plural: vsphereclusteridentities
    singular: vsphereclusteridentity
  scope: Cluster
  versions:
  - deprecated: true
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: vCenter credentials that clusters in chosen namespaces may use.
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
                description: The namespaces whose clusters may use this identity. None may if this is unset.
                properties:
                  selector:
                    description: Chooses namespaces by label. An empty selector chooses all.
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
              secretName:
                description: A Secret in the manager's namespace, with the keys `username` and `password`.
                minLength: 1
                type: string
            type: object
          status:
            description: What was last observed.
            properties:
              conditions:
                description: Conditions in the style of contract v1beta1.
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
              ready:
                description: Whether clusters can use it.
                type: boolean
              v1beta2:
                properties:
                  conditions:
                    description: The state of the object.
                    items:
                      description: One aspect of an object's state.
                      properties:
                        lastTransitionTime:
                          description: When the status last changed.
                          format: date-time
                          type: string
                        message:
                          description: Why, for people.
                          maxLength: 32768
                          type: string
                        observedGeneration:
                          description: The generation of the object that was judged.
                          format: int64
                          minimum: 0
                          type: integer
                        reason:
                          description: Why, for programs.
                          maxLength: 1024
                          minLength: 1
                          pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                          type: string
                        status:
                          description: Whether it holds.
                          enum:
                          - "True"
                          - "False"
                          - Unknown
                          type: string
                        type:
                          description: The aspect, in CamelCase.
                          maxLength: 316
                          pattern: >-
                            ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                          type: string
                      required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                      type: object
                    maxItems: 32
                    type: array
                    x-kubernetes-list-map-keys:
                    - type
                    x-kubernetes-list-type: map
                type: object
            type: object
        type: object
    served: true
    storage: false
    subresources:
      status: {}
  - name: v1beta2
    schema:
      openAPIV3Schema:
        description: vCenter credentials that clusters in chosen namespaces may use.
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
                description: The namespaces whose clusters may use this identity. None may if this is unset.
                properties:
                  selector:
                    description: Chooses namespaces by label. An empty selector chooses all.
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
              secretName:
                description: A Secret in the manager's namespace, with the keys `username` and `password`.
                maxLength: 253
                minLength: 1
                type: string
            required:
            - secretName
            type: object
          status:
            description: What was last observed.
            minProperties: 1
            properties:
              conditions:
                description: The state of the object.
                items:
                  description: One aspect of an object's state.
                  properties:
                    lastTransitionTime:
                      description: When the status last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, for people.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: The generation of the object that was judged.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: Why, for programs.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: Whether it holds.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: The aspect, in CamelCase.
                      maxLength: 316
                      pattern: >-
                        ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              deprecated:
                description: Status kept for readers of older contracts.
                properties:
                  v1beta1:
                    description: Status for contract v1beta1.
                    properties:
                      conditions:
                        description: Conditions in the style of contract v1beta1.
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
                    type: object
                type: object
              ready:
                description: Whether clusters can use it.
                type: boolean
            type: object
        required:
        - spec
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
    cert-manager.io/inject-ca-from: capv-system/capv-serving-cert
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-vsphere
    cluster.x-k8s.io/v1beta1: v1beta1
    cluster.x-k8s.io/v1beta2: v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: vsphereclusters.infrastructure.cluster.x-k8s.io
spec:
  conversion:
    strategy: Webhook
    webhook:
      clientConfig:
        service:
          name: capv-webhook-service
          namespace: capv-system
          path: /convert
      conversionReviewVersions:
      - v1
      - v1beta1
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: VSphereCluster
    listKind: VSphereClusterList
    plural: vsphereclusters
    singular: vspherecluster
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.ready
      name: Ready
      type: string
    - jsonPath: .spec.server
      name: Server
      type: string
    - jsonPath: .spec.controlPlaneEndpoint.host
      name: ControlPlaneEndpoint
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    deprecated: true
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: A cluster's connection to vCenter.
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
              clusterModules:
                description: The anti-affinity groups in use, kept by the provider.
                items:
                  properties:
                    controlPlane:
                      description: Whether the group is for the control plane.
                      type: boolean
                    moduleUUID:
                      description: The module's id in vCenter.
                      type: string
                    targetObjectName:
                      description: The control plane or MachineDeployment whose VMs are kept apart.
                      type: string
                  required:
                  - controlPlane
                  - targetObjectName
                  - moduleUUID
                  type: object
                type: array
              controlPlaneEndpoint:
                description: Where the control plane is reached.
                properties:
                  host:
                    description: Host name or address.
                    type: string
                  port:
                    description: TCP port.
                    format: int32
                    type: integer
                type: object
              disableClusterModule:
                description: Turns anti-affinity off for this cluster.
                type: boolean
              failureDomainSelector:
                description: "Chooses the VSphereDeploymentZones to offer as failure domains: none if unset, all if empty."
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
              identityRef:
                description: The credentials. Defaults to the manager's own.
                properties:
                  kind:
                    description: What holds the credentials. A Secret must be in this namespace.
                    enum:
                    - VSphereClusterIdentity
                    - Secret
                    type: string
                  name:
                    description: Its name.
                    minLength: 1
                    type: string
                required:
                - kind
                - name
                type: object
              server:
                description: "The vCenter: a host, host:port or URL."
                type: string
              thumbprint:
                description: The SHA-1 or SHA-256 digest of the vCenter's certificate.
                type: string
            type: object
          status:
            description: What was last observed.
            properties:
              conditions:
                description: Conditions in the style of contract v1beta1.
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
                  description: A place whose machines may fail together.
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
                description: Failure domains, by name.
                type: object
              ready:
                description: True once the infrastructure has been fully created.
                type: boolean
              v1beta2:
                properties:
                  conditions:
                    description: The state of the cluster's infrastructure.
                    items:
                      description: One aspect of an object's state.
                      properties:
                        lastTransitionTime:
                          description: When the status last changed.
                          format: date-time
                          type: string
                        message:
                          description: Why, for people.
                          maxLength: 32768
                          type: string
                        observedGeneration:
                          description: The generation of the object that was judged.
                          format: int64
                          minimum: 0
                          type: integer
                        reason:
                          description: Why, for programs.
                          maxLength: 1024
                          minLength: 1
                          pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                          type: string
                        status:
                          description: Whether it holds.
                          enum:
                          - "True"
                          - "False"
                          - Unknown
                          type: string
                        type:
                          description: The aspect, in CamelCase.
                          maxLength: 316
                          pattern: >-
                            ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                          type: string
                      required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                      type: object
                    maxItems: 32
                    type: array
                    x-kubernetes-list-map-keys:
                    - type
                    x-kubernetes-list-type: map
                type: object
              vCenterVersion:
                description: The version that the vCenter reports.
                type: string
            type: object
        type: object
    served: true
    storage: false
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels['cluster\.x-k8s\.io/cluster-name']
      name: Cluster
      type: string
    - jsonPath: .spec.server
      name: Server
      type: string
    - jsonPath: .spec.controlPlaneEndpoint.host
      name: ControlPlane Endpoint
      type: string
    - jsonPath: .status.conditions[?(@.type=="Paused")].status
      name: Paused
      priority: 10
      type: string
    - jsonPath: .status.initialization.provisioned
      name: Provisioned
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta2
    schema:
      openAPIV3Schema:
        description: A cluster's connection to vCenter.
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
              clusterModules:
                description: The anti-affinity groups in use, kept by the provider.
                items:
                  properties:
                    controlPlane:
                      description: Whether the group is for the control plane.
                      type: boolean
                    moduleUUID:
                      description: The module's id in vCenter.
                      maxLength: 2048
                      minLength: 1
                      type: string
                    targetObjectName:
                      description: The control plane or MachineDeployment whose VMs are kept apart.
                      maxLength: 253
                      minLength: 1
                      type: string
                  required:
                  - controlPlane
                  - targetObjectName
                  - moduleUUID
                  type: object
                maxItems: 512
                type: array
                x-kubernetes-list-type: atomic
              controlPlaneEndpoint:
                description: Where the control plane is reached.
                minProperties: 1
                properties:
                  host:
                    description: Host name or address.
                    maxLength: 512
                    minLength: 1
                    type: string
                  port:
                    description: TCP port.
                    format: int32
                    maximum: 65535
                    minimum: 1
                    type: integer
                type: object
              disableClusterModule:
                description: Turns anti-affinity off for this cluster.
                type: boolean
              failureDomainSelector:
                description: "Chooses the VSphereDeploymentZones to offer as failure domains: none if unset, all if empty."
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
              identityRef:
                description: The credentials. Defaults to the manager's own.
                properties:
                  kind:
                    description: What holds the credentials. A Secret must be in this namespace.
                    enum:
                    - VSphereClusterIdentity
                    - Secret
                    type: string
                  name:
                    description: Its name.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - kind
                - name
                type: object
              server:
                description: "The vCenter: a host, host:port or URL."
                maxLength: 1024
                minLength: 1
                type: string
              thumbprint:
                description: The SHA-1 or SHA-256 digest of the vCenter's certificate.
                maxLength: 1024
                minLength: 1
                type: string
            required:
            - server
            type: object
          status:
            description: What was last observed.
            minProperties: 1
            properties:
              conditions:
                description: The state of the cluster's infrastructure.
                items:
                  description: One aspect of an object's state.
                  properties:
                    lastTransitionTime:
                      description: When the status last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, for people.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: The generation of the object that was judged.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: Why, for programs.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: Whether it holds.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: The aspect, in CamelCase.
                      maxLength: 316
                      pattern: >-
                        ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              deprecated:
                description: Status kept for readers of older contracts.
                properties:
                  v1beta1:
                    description: Status for contract v1beta1.
                    properties:
                      conditions:
                        description: Conditions in the style of contract v1beta1.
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
                    type: object
                type: object
              failureDomains:
                description: The failure domains that machines may ask for.
                items:
                  description: A place whose machines may fail together.
                  properties:
                    attributes:
                      additionalProperties:
                        type: string
                      description: Facts that mean something to the provider.
                      type: object
                    controlPlane:
                      description: Whether control plane machines may be placed here.
                      type: boolean
                    name:
                      description: The name that machines ask for.
                      maxLength: 256
                      minLength: 1
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 100
                minItems: 1
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              initialization:
                description: Milestones of the first provisioning, which never go back.
                minProperties: 1
                properties:
                  provisioned:
                    description: True once the infrastructure has been fully created.
                    type: boolean
                type: object
              vCenterVersion:
                description: The version that the vCenter reports.
                maxLength: 256
                minLength: 1
                type: string
            type: object
        required:
        - spec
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
    cert-manager.io/inject-ca-from: capv-system/capv-serving-cert
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-vsphere
    cluster.x-k8s.io/v1beta1: v1beta1
    cluster.x-k8s.io/v1beta2: v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: vsphereclustertemplates.infrastructure.cluster.x-k8s.io
spec:
  conversion:
    strategy: Webhook
    webhook:
      clientConfig:
        service:
          name: capv-webhook-service
          namespace: capv-system
          path: /convert
      conversionReviewVersions:
      - v1
      - v1beta1
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: VSphereClusterTemplate
    listKind: VSphereClusterTemplateList
    plural: vsphereclustertemplates
    singular: vsphereclustertemplate
  scope: Namespaced
  versions:
  - deprecated: true
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: A pattern for VSphereClusters, used by a ClusterClass.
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
                description: What each VSphereCluster is made from.
                properties:
                  spec:
                    description: The spec of each object made.
                    properties:
                      clusterModules:
                        description: The anti-affinity groups in use, kept by the provider.
                        items:
                          properties:
                            controlPlane:
                              description: Whether the group is for the control plane.
                              type: boolean
                            moduleUUID:
                              description: The module's id in vCenter.
                              type: string
                            targetObjectName:
                              description: The control plane or MachineDeployment whose VMs are kept apart.
                              type: string
                          required:
                          - controlPlane
                          - targetObjectName
                          - moduleUUID
                          type: object
                        type: array
                      controlPlaneEndpoint:
                        description: Where the control plane is reached.
                        properties:
                          host:
                            description: Host name or address.
                            type: string
                          port:
                            description: TCP port.
                            format: int32
                            type: integer
                        type: object
                      disableClusterModule:
                        description: Turns anti-affinity off for this cluster.
                        type: boolean
                      failureDomainSelector:
                        description: "Chooses the VSphereDeploymentZones to offer as failure domains: none if unset, all if empty."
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
                      identityRef:
                        description: The credentials. Defaults to the manager's own.
                        properties:
                          kind:
                            description: What holds the credentials. A Secret must be in this namespace.
                            enum:
                            - VSphereClusterIdentity
                            - Secret
                            type: string
                          name:
                            description: Its name.
                            minLength: 1
                            type: string
                        required:
                        - kind
                        - name
                        type: object
                      server:
                        description: "The vCenter: a host, host:port or URL."
                        type: string
                      thumbprint:
                        description: The SHA-1 or SHA-256 digest of the vCenter's certificate.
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
    storage: false
  - additionalPrinterColumns:
    - jsonPath: .metadata.ownerReferences[?(@.kind=="ClusterClass")].name
      name: ClusterClass
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta2
    schema:
      openAPIV3Schema:
        description: A pattern for VSphereClusters, used by a ClusterClass.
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
                description: What each VSphereCluster is made from.
                minProperties: 1
                properties:
                  metadata:
                    description: The labels and annotations of each object made.
                    minProperties: 1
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
                    description: The spec of each object made.
                    properties:
                      clusterModules:
                        description: The anti-affinity groups in use, kept by the provider.
                        items:
                          properties:
                            controlPlane:
                              description: Whether the group is for the control plane.
                              type: boolean
                            moduleUUID:
                              description: The module's id in vCenter.
                              maxLength: 2048
                              minLength: 1
                              type: string
                            targetObjectName:
                              description: The control plane or MachineDeployment whose VMs are kept apart.
                              maxLength: 253
                              minLength: 1
                              type: string
                          required:
                          - controlPlane
                          - targetObjectName
                          - moduleUUID
                          type: object
                        maxItems: 512
                        type: array
                        x-kubernetes-list-type: atomic
                      controlPlaneEndpoint:
                        description: Where the control plane is reached.
                        minProperties: 1
                        properties:
                          host:
                            description: Host name or address.
                            maxLength: 512
                            minLength: 1
                            type: string
                          port:
                            description: TCP port.
                            format: int32
                            maximum: 65535
                            minimum: 1
                            type: integer
                        type: object
                      disableClusterModule:
                        description: Turns anti-affinity off for this cluster.
                        type: boolean
                      failureDomainSelector:
                        description: "Chooses the VSphereDeploymentZones to offer as failure domains: none if unset, all if empty."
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
                      identityRef:
                        description: The credentials. Defaults to the manager's own.
                        properties:
                          kind:
                            description: What holds the credentials. A Secret must be in this namespace.
                            enum:
                            - VSphereClusterIdentity
                            - Secret
                            type: string
                          name:
                            description: Its name.
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                        - kind
                        - name
                        type: object
                      server:
                        description: "The vCenter: a host, host:port or URL."
                        maxLength: 1024
                        minLength: 1
                        type: string
                      thumbprint:
                        description: The SHA-1 or SHA-256 digest of the vCenter's certificate.
                        maxLength: 1024
                        minLength: 1
                        type: string
                    required:
                    - server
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
    cert-manager.io/inject-ca-from: capv-system/capv-serving-cert
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-vsphere
    cluster.x-k8s.io/v1beta1: v1beta1
    cluster.x-k8s.io/v1beta2: v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: vspheredeploymentzones.infrastructure.cluster.x-k8s.io
spec:
  conversion:
    strategy: Webhook
    webhook:
      clientConfig:
        service:
          name: capv-webhook-service
          namespace: capv-system
          path: /convert
      conversionReviewVersions:
      - v1
      - v1beta1
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: VSphereDeploymentZone
    listKind: VSphereDeploymentZoneList
    plural: vspheredeploymentzones
    singular: vspheredeploymentzone
  scope: Cluster
  versions:
  - deprecated: true
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: Where in a failure domain VMs are placed.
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
              controlPlane:
                description: Whether control plane machines may be placed here. Defaults to true.
                type: boolean
              failureDomain:
                description: The name of the VSphereFailureDomain.
                type: string
              placementConstraint:
                description: Overrides where each machine asks to be placed.
                properties:
                  folder:
                    description: The name or inventory path of the folder.
                    type: string
                  resourcePool:
                    description: The name or inventory path of the resource pool.
                    type: string
                type: object
              server:
                description: The vCenter. Only its clusters are offered this zone.
                type: string
            required:
            - placementConstraint
            type: object
          status:
            description: What was last observed.
            properties:
              conditions:
                description: Conditions in the style of contract v1beta1.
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
              ready:
                description: Whether clusters can use it.
                type: boolean
              v1beta2:
                properties:
                  conditions:
                    description: The state of the object.
                    items:
                      description: One aspect of an object's state.
                      properties:
                        lastTransitionTime:
                          description: When the status last changed.
                          format: date-time
                          type: string
                        message:
                          description: Why, for people.
                          maxLength: 32768
                          type: string
                        observedGeneration:
                          description: The generation of the object that was judged.
                          format: int64
                          minimum: 0
                          type: integer
                        reason:
                          description: Why, for programs.
                          maxLength: 1024
                          minLength: 1
                          pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                          type: string
                        status:
                          description: Whether it holds.
                          enum:
                          - "True"
                          - "False"
                          - Unknown
                          type: string
                        type:
                          description: The aspect, in CamelCase.
                          maxLength: 316
                          pattern: >-
                            ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                          type: string
                      required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                      type: object
                    maxItems: 32
                    type: array
                    x-kubernetes-list-map-keys:
                    - type
                    x-kubernetes-list-type: map
                type: object
            type: object
        type: object
    served: true
    storage: false
    subresources:
      status: {}
  - name: v1beta2
    schema:
      openAPIV3Schema:
        description: Where in a failure domain VMs are placed.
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
              controlPlane:
                description: Whether control plane machines may be placed here. Defaults to true.
                type: boolean
              failureDomain:
                description: The name of the VSphereFailureDomain.
                maxLength: 253
                minLength: 1
                type: string
              placementConstraint:
                description: Overrides where each machine asks to be placed.
                minProperties: 1
                properties:
                  folder:
                    description: The name or inventory path of the folder.
                    maxLength: 2048
                    minLength: 1
                    type: string
                  resourcePool:
                    description: The name or inventory path of the resource pool.
                    maxLength: 2048
                    minLength: 1
                    type: string
                type: object
              server:
                description: The vCenter. Only its clusters are offered this zone.
                maxLength: 1024
                minLength: 1
                type: string
            required:
            - failureDomain
            type: object
          status:
            description: What was last observed.
            minProperties: 1
            properties:
              conditions:
                description: The state of the object.
                items:
                  description: One aspect of an object's state.
                  properties:
                    lastTransitionTime:
                      description: When the status last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, for people.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: The generation of the object that was judged.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: Why, for programs.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: Whether it holds.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: The aspect, in CamelCase.
                      maxLength: 316
                      pattern: >-
                        ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              deprecated:
                description: Status kept for readers of older contracts.
                properties:
                  v1beta1:
                    description: Status for contract v1beta1.
                    properties:
                      conditions:
                        description: Conditions in the style of contract v1beta1.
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
                    type: object
                type: object
              ready:
                description: Whether clusters can use it.
                type: boolean
            type: object
        required:
        - spec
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
    cert-manager.io/inject-ca-from: capv-system/capv-serving-cert
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-vsphere
    cluster.x-k8s.io/v1beta1: v1beta1
    cluster.x-k8s.io/v1beta2: v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: vspherefailuredomains.infrastructure.cluster.x-k8s.io
spec:
  conversion:
    strategy: Webhook
    webhook:
      clientConfig:
        service:
          name: capv-webhook-service
          namespace: capv-system
          path: /convert
      conversionReviewVersions:
      - v1
      - v1beta1
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: VSphereFailureDomain
    listKind: VSphereFailureDomainList
    plural: vspherefailuredomains
    singular: vspherefailuredomain
  scope: Cluster
  versions:
  - deprecated: true
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: A region and zone, and the part of the inventory that they stand for.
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
              region:
                description: The tag that marks the region.
                properties:
                  autoConfigure:
                    description: "Has no effect: create and attach the tag yourself."
                    type: boolean
                  name:
                    description: The name of the tag.
                    type: string
                  tagCategory:
                    description: The category of the tag.
                    type: string
                  type:
                    description: What carries the tag.
                    enum:
                    - Datacenter
                    - ComputeCluster
                    - HostGroup
                    type: string
                required:
                - name
                - type
                - tagCategory
                type: object
              topology:
                description: The part of the inventory.
                properties:
                  computeCluster:
                    description: The name or inventory path of the compute cluster.
                    type: string
                  datacenter:
                    description: The name or inventory path of the datacenter.
                    type: string
                  datastore:
                    description: The name or inventory path of the datastore.
                    type: string
                  hosts:
                    description: Ties VMs to some of the compute cluster's hosts.
                    properties:
                      hostGroupName:
                        description: The host group that a rule ties it to.
                        type: string
                      vmGroupName:
                        description: The VM group that machines join.
                        type: string
                    required:
                    - vmGroupName
                    - hostGroupName
                    type: object
                  networkConfigurations:
                    description: >-
                      The network and settings of each of a machine's devices, in order. Excludes
                      `networks`.
                    items:
                      description: The settings of a network card that a failure domain can override.
                      properties:
                        addressesFromPools:
                          description: IPAM pools, from each of which one address is claimed.
                          items:
                            properties:
                              apiGroup:
                                description: The API group of the pool.
                                type: string
                              kind:
                                description: The kind of the pool.
                                type: string
                              name:
                                description: The name of the pool.
                                type: string
                            required:
                            - kind
                            - name
                            type: object
                            x-kubernetes-map-type: atomic
                          type: array
                        dhcp4:
                          description: Whether to get an IPv4 address by DHCP.
                          type: boolean
                        dhcp4Overrides:
                          description: Changes to the guest's DHCPv4 behaviour.
                          properties:
                            hostname:
                              description: The host name to send to the server.
                              type: string
                            routeMetric:
                              description: The metric of the routes received.
                              type: integer
                            sendHostname:
                              description: Whether to send the host name to the server.
                              type: boolean
                            useDNS:
                              description: Whether to use the DNS servers received.
                              type: boolean
                            useDomains:
                              description: "Whether to use the domain received: true, false or route."
                              type: string
                            useHostname:
                              description: Whether to use the host name received.
                              type: boolean
                            useMTU:
                              description: Whether to use the MTU received.
                              type: boolean
                            useNTP:
                              description: Whether to use the NTP servers received.
                              type: boolean
                            useRoutes:
                              description: Whether to use the routes received.
                              type: string
                          type: object
                        dhcp6:
                          description: Whether to get an IPv6 address by DHCP.
                          type: boolean
                        dhcp6Overrides:
                          description: Changes to the guest's DHCPv6 behaviour.
                          properties:
                            hostname:
                              description: The host name to send to the server.
                              type: string
                            routeMetric:
                              description: The metric of the routes received.
                              type: integer
                            sendHostname:
                              description: Whether to send the host name to the server.
                              type: boolean
                            useDNS:
                              description: Whether to use the DNS servers received.
                              type: boolean
                            useDomains:
                              description: "Whether to use the domain received: true, false or route."
                              type: string
                            useHostname:
                              description: Whether to use the host name received.
                              type: boolean
                            useMTU:
                              description: Whether to use the MTU received.
                              type: boolean
                            useNTP:
                              description: Whether to use the NTP servers received.
                              type: boolean
                            useRoutes:
                              description: Whether to use the routes received.
                              type: string
                          type: object
                        nameservers:
                          description: The addresses of DNS servers.
                          items:
                            type: string
                          type: array
                        networkName:
                          description: The name or inventory path of the network.
                          type: string
                        searchDomains:
                          description: DNS search domains.
                          items:
                            type: string
                          type: array
                      required:
                      - networkName
                      type: object
                    type: array
                    x-kubernetes-list-map-keys:
                    - networkName
                    x-kubernetes-list-type: map
                  networks:
                    description: The network of each of a machine's devices, in order.
                    items:
                      type: string
                    type: array
                required:
                - datacenter
                type: object
              zone:
                description: The tag that marks the zone.
                properties:
                  autoConfigure:
                    description: "Has no effect: create and attach the tag yourself."
                    type: boolean
                  name:
                    description: The name of the tag.
                    type: string
                  tagCategory:
                    description: The category of the tag.
                    type: string
                  type:
                    description: What carries the tag.
                    enum:
                    - Datacenter
                    - ComputeCluster
                    - HostGroup
                    type: string
                required:
                - name
                - type
                - tagCategory
                type: object
            required:
            - region
            - zone
            - topology
            type: object
        type: object
    served: true
    storage: false
  - name: v1beta2
    schema:
      openAPIV3Schema:
        description: A region and zone, and the part of the inventory that they stand for.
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
              region:
                description: The tag that marks the region.
                properties:
                  name:
                    description: The name of the tag.
                    maxLength: 1024
                    minLength: 1
                    type: string
                  tagCategory:
                    description: The category of the tag.
                    maxLength: 1024
                    minLength: 1
                    type: string
                  type:
                    description: What carries the tag.
                    enum:
                    - Datacenter
                    - ComputeCluster
                    - HostGroup
                    type: string
                required:
                - name
                - type
                - tagCategory
                type: object
              topology:
                description: The part of the inventory.
                properties:
                  computeCluster:
                    description: The name or inventory path of the compute cluster.
                    maxLength: 2048
                    minLength: 1
                    type: string
                  datacenter:
                    description: The name or inventory path of the datacenter.
                    maxLength: 2048
                    minLength: 1
                    type: string
                  datastore:
                    description: The name or inventory path of the datastore.
                    maxLength: 2048
                    minLength: 1
                    type: string
                  hosts:
                    description: Ties VMs to some of the compute cluster's hosts.
                    properties:
                      hostGroupName:
                        description: The host group that a rule ties it to.
                        maxLength: 2048
                        minLength: 1
                        type: string
                      vmGroupName:
                        description: The VM group that machines join.
                        maxLength: 2048
                        minLength: 1
                        type: string
                    required:
                    - vmGroupName
                    - hostGroupName
                    type: object
                  networkConfigurations:
                    description: >-
                      The network and settings of each of a machine's devices, in order. Excludes
                      `networks`.
                    items:
                      description: The settings of a network card that a failure domain can override.
                      properties:
                        addressesFromPools:
                          description: IPAM pools, from each of which one address is claimed.
                          items:
                            properties:
                              apiGroup:
                                description: The API group of the pool.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              kind:
                                description: The kind of the pool.
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-zA-Z]([-a-zA-Z0-9]*[a-zA-Z0-9])?$
                                type: string
                              name:
                                description: The name of the pool.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                            required:
                            - apiGroup
                            - kind
                            - name
                            type: object
                          maxItems: 128
                          type: array
                          x-kubernetes-list-type: atomic
                        dhcp4:
                          description: Whether to get an IPv4 address by DHCP.
                          type: boolean
                        dhcp4Overrides:
                          description: Changes to the guest's DHCPv4 behaviour.
                          properties:
                            hostname:
                              description: The host name to send to the server.
                              maxLength: 1024
                              type: string
                            routeMetric:
                              description: The metric of the routes received.
                              format: int32
                              minimum: 0
                              type: integer
                            sendHostname:
                              description: Whether to send the host name to the server.
                              type: boolean
                            useDNS:
                              description: Whether to use the DNS servers received.
                              type: boolean
                            useDomains:
                              description: "Whether to use the domain received: true, false or route."
                              maxLength: 128
                              type: string
                            useHostname:
                              description: Whether to use the host name received.
                              type: boolean
                            useMTU:
                              description: Whether to use the MTU received.
                              type: boolean
                            useNTP:
                              description: Whether to use the NTP servers received.
                              type: boolean
                            useRoutes:
                              description: Whether to use the routes received.
                              maxLength: 128
                              type: string
                          type: object
                        dhcp6:
                          description: Whether to get an IPv6 address by DHCP.
                          type: boolean
                        dhcp6Overrides:
                          description: Changes to the guest's DHCPv6 behaviour.
                          properties:
                            hostname:
                              description: The host name to send to the server.
                              maxLength: 1024
                              type: string
                            routeMetric:
                              description: The metric of the routes received.
                              format: int32
                              minimum: 0
                              type: integer
                            sendHostname:
                              description: Whether to send the host name to the server.
                              type: boolean
                            useDNS:
                              description: Whether to use the DNS servers received.
                              type: boolean
                            useDomains:
                              description: "Whether to use the domain received: true, false or route."
                              maxLength: 128
                              type: string
                            useHostname:
                              description: Whether to use the host name received.
                              type: boolean
                            useMTU:
                              description: Whether to use the MTU received.
                              type: boolean
                            useNTP:
                              description: Whether to use the NTP servers received.
                              type: boolean
                            useRoutes:
                              description: Whether to use the routes received.
                              maxLength: 128
                              type: string
                          type: object
                        nameservers:
                          description: The addresses of DNS servers.
                          items:
                            maxLength: 64
                            minLength: 1
                            type: string
                          maxItems: 128
                          type: array
                          x-kubernetes-list-type: atomic
                        networkName:
                          description: The name or inventory path of the network.
                          maxLength: 2048
                          minLength: 1
                          type: string
                        searchDomains:
                          description: DNS search domains.
                          items:
                            maxLength: 1024
                            minLength: 1
                            type: string
                          maxItems: 128
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - networkName
                      type: object
                    maxItems: 128
                    type: array
                    x-kubernetes-list-map-keys:
                    - networkName
                    x-kubernetes-list-type: map
                  networks:
                    description: The network of each of a machine's devices, in order.
                    items:
                      maxLength: 2048
                      minLength: 1
                      type: string
                    maxItems: 128
                    type: array
                    x-kubernetes-list-type: atomic
                required:
                - datacenter
                type: object
              zone:
                description: The tag that marks the zone.
                properties:
                  name:
                    description: The name of the tag.
                    maxLength: 1024
                    minLength: 1
                    type: string
                  tagCategory:
                    description: The category of the tag.
                    maxLength: 1024
                    minLength: 1
                    type: string
                  type:
                    description: What carries the tag.
                    enum:
                    - Datacenter
                    - ComputeCluster
                    - HostGroup
                    type: string
                required:
                - name
                - type
                - tagCategory
                type: object
            required:
            - region
            - zone
            - topology
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    cert-manager.io/inject-ca-from: capv-system/capv-serving-cert
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-vsphere
    cluster.x-k8s.io/v1beta1: v1beta1
    cluster.x-k8s.io/v1beta2: v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: vspheremachines.infrastructure.cluster.x-k8s.io
spec:
  conversion:
    strategy: Webhook
    webhook:
      clientConfig:
        service:
          name: capv-webhook-service
          namespace: capv-system
          path: /convert
      conversionReviewVersions:
      - v1
      - v1beta1
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: VSphereMachine
    listKind: VSphereMachineList
    plural: vspheremachines
    singular: vspheremachine
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
      name: Cluster
      type: string
    - jsonPath: .status.ready
      name: Ready
      type: string
    - jsonPath: .spec.providerID
      name: ProviderID
      type: string
    - jsonPath: .metadata.ownerReferences[?(@.kind=="Machine")].name
      name: Machine
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    deprecated: true
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: A Machine's infrastructure, which is one VSphereVM.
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
              additionalDisksGiB:
                description: The sizes of the template's other disks, in GiB.
                items:
                  format: int32
                  type: integer
                type: array
              cloneMode:
                description: >-
                  Defaults to linkedClone if the template has a snapshot. A linked clone's disks
                  cannot grow.
                type: string
              cryptoKeyID:
                description: The key provider that makes the key which encrypts the VM.
                maxLength: 128
                minLength: 1
                type: string
              cryptoProfile:
                description: The storage policy that encrypts the VM.
                maxLength: 128
                minLength: 1
                type: string
              customVMXKeys:
                additionalProperties:
                  type: string
                description: Advanced settings for the VM's extraConfig.
                type: object
              dataDisks:
                description: Empty disks to add.
                items:
                  properties:
                    name:
                      description: A name that tells this disk from the others.
                      type: string
                    provisioningMode:
                      description: How space is allocated. Defaults to the storage policy's choice.
                      enum:
                      - Thin
                      - Thick
                      - EagerlyZeroed
                      type: string
                    sizeGiB:
                      description: The size, in GiB.
                      format: int32
                      type: integer
                  required:
                  - name
                  - sizeGiB
                  type: object
                maxItems: 29
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              datacenter:
                description: The name or inventory path of the datacenter; `*` is the only one.
                type: string
              datastore:
                description: The name or inventory path of the datastore.
                type: string
              diskGiB:
                description: The size of the first disk, in GiB.
                format: int32
                type: integer
              failureDomain:
                description: "Has no effect: the Machine's failure domain is used."
                type: string
              folder:
                description: The name or inventory path of the folder.
                type: string
              ftEncryptionMode:
                description: Whether fault tolerance traffic is encrypted.
                enum:
                - ftEncryptionDisabled
                - ftEncryptionOpportunistic
                - ftEncryptionRequired
                type: string
              guestSoftPowerOffTimeout:
                description: >-
                  How long trySoft waits for the guest; five minutes by default. A duration, such
                  as 5m.
                type: string
              hardwareVersion:
                description: The virtual hardware to upgrade to, such as vmx-19.
                type: string
              memoryMiB:
                description: The memory, in MiB.
                format: int64
                type: integer
              migrateEncryption:
                description: Whether vMotion traffic is encrypted.
                enum:
                - disabled
                - opportunistic
                - required
                type: string
              namingStrategy:
                description: How the VM is named. Defaults to the Machine's name.
                properties:
                  template:
                    description: >-
                      A Go template over `.machine.name`, with `trimSuffix` and `trunc`. The result
                      is cut to 63 characters.
                    type: string
                type: object
              nestedHV:
                description: Whether the guest may run a hypervisor. Defaults to the template's setting.
                type: boolean
              network:
                description: The network cards and routes.
                properties:
                  devices:
                    description: The network cards, in order.
                    items:
                      description: The settings of a network card that a failure domain can override.
                      properties:
                        addressesFromPools:
                          description: IPAM pools, from each of which one address is claimed.
                          items:
                            properties:
                              apiGroup:
                                description: The API group of the pool.
                                type: string
                              kind:
                                description: The kind of the pool.
                                type: string
                              name:
                                description: The name of the pool.
                                type: string
                            required:
                            - kind
                            - name
                            type: object
                            x-kubernetes-map-type: atomic
                          type: array
                        deviceName:
                          description: The name of the interface in the guest.
                          type: string
                        dhcp4:
                          description: Whether to get an IPv4 address by DHCP.
                          type: boolean
                        dhcp4Overrides:
                          description: Changes to the guest's DHCPv4 behaviour.
                          properties:
                            hostname:
                              description: The host name to send to the server.
                              type: string
                            routeMetric:
                              description: The metric of the routes received.
                              type: integer
                            sendHostname:
                              description: Whether to send the host name to the server.
                              type: boolean
                            useDNS:
                              description: Whether to use the DNS servers received.
                              type: boolean
                            useDomains:
                              description: "Whether to use the domain received: true, false or route."
                              type: string
                            useHostname:
                              description: Whether to use the host name received.
                              type: boolean
                            useMTU:
                              description: Whether to use the MTU received.
                              type: boolean
                            useNTP:
                              description: Whether to use the NTP servers received.
                              type: boolean
                            useRoutes:
                              description: Whether to use the routes received.
                              type: string
                          type: object
                        dhcp6:
                          description: Whether to get an IPv6 address by DHCP.
                          type: boolean
                        dhcp6Overrides:
                          description: Changes to the guest's DHCPv6 behaviour.
                          properties:
                            hostname:
                              description: The host name to send to the server.
                              type: string
                            routeMetric:
                              description: The metric of the routes received.
                              type: integer
                            sendHostname:
                              description: Whether to send the host name to the server.
                              type: boolean
                            useDNS:
                              description: Whether to use the DNS servers received.
                              type: boolean
                            useDomains:
                              description: "Whether to use the domain received: true, false or route."
                              type: string
                            useHostname:
                              description: Whether to use the host name received.
                              type: boolean
                            useMTU:
                              description: Whether to use the MTU received.
                              type: boolean
                            useNTP:
                              description: Whether to use the NTP servers received.
                              type: boolean
                            useRoutes:
                              description: Whether to use the routes received.
                              type: string
                          type: object
                        gateway4:
                          description: The IPv4 gateway.
                          type: string
                        gateway6:
                          description: The IPv6 gateway.
                          type: string
                        ipAddrs:
                          description: Static addresses, in CIDR notation.
                          items:
                            type: string
                          type: array
                        macAddr:
                          description: The MAC address. Defaults to one that vCenter picks.
                          type: string
                        mtu:
                          description: The maximum transmission unit, in bytes.
                          format: int64
                          type: integer
                        nameservers:
                          description: The addresses of DNS servers.
                          items:
                            type: string
                          type: array
                        networkName:
                          description: The name or inventory path of the network.
                          type: string
                        routes:
                          description: Static routes through this card.
                          items:
                            properties:
                              metric:
                                description: The cost; the lowest wins.
                                format: int32
                                type: integer
                              to:
                                description: The destination.
                                type: string
                              via:
                                description: The gateway.
                                type: string
                            required:
                            - to
                            - via
                            - metric
                            type: object
                          type: array
                        searchDomains:
                          description: DNS search domains.
                          items:
                            type: string
                          type: array
                        skipIPAllocation:
                          description: Do not wait for this card to get an address.
                          type: boolean
                      required:
                      - networkName
                      type: object
                    type: array
                  preferredAPIServerCidr:
                    description: Has no effect.
                    type: string
                  routes:
                    description: Static routes for the whole machine.
                    items:
                      properties:
                        metric:
                          description: The cost; the lowest wins.
                          format: int32
                          type: integer
                        to:
                          description: The destination.
                          type: string
                        via:
                          description: The gateway.
                          type: string
                      required:
                      - to
                      - via
                      - metric
                      type: object
                    type: array
                required:
                - devices
                type: object
              numCPUs:
                description: The number of virtual processors.
                format: int32
                type: integer
              numCoresPerSocket:
                description: The cores in each socket; 0 lets vSphere 8 choose at power-on.
                format: int32
                type: integer
              os:
                description: Linux, the default, or Windows.
                type: string
              pciDevices:
                description: PCI and vGPU devices to pass through.
                items:
                  description: Either both ids, or a vGPU profile.
                  properties:
                    customLabel:
                      description: The hardware label that the device must have.
                      type: string
                    deviceId:
                      description: The PCI device id, in decimal.
                      format: int32
                      type: integer
                    vGPUProfile:
                      description: The name of a vGPU profile.
                      type: string
                    vendorId:
                      description: The PCI vendor id, in decimal.
                      format: int32
                      type: integer
                  type: object
                type: array
              powerOffMode:
                default: hard
                description: >-
                  Cut the power (hard, the default), shut the guest down (soft), or try that
                  first (trySoft).
                enum:
                - hard
                - soft
                - trySoft
                type: string
              providerID:
                description: Set by the provider to `vsphere://<BIOS UUID>`.
                type: string
              resourcePool:
                description: The name or inventory path of the resource pool.
                type: string
              resources:
                description: Reservations, limits and shares of processor and memory.
                minProperties: 1
                properties:
                  limits:
                    description: The most that the VM may use.
                    minProperties: 1
                    properties:
                      cpu:
                        anyOf:
                        - type: integer
                        - type: string
                        description: Processor speed in hertz, such as 2G.
                        pattern: >-
                          ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                      memory:
                        anyOf:
                        - type: integer
                        - type: string
                        description: Memory in bytes, such as 4Gi.
                        pattern: >-
                          ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                    type: object
                  requests:
                    description: What is reserved for the VM.
                    minProperties: 1
                    properties:
                      cpu:
                        anyOf:
                        - type: integer
                        - type: string
                        description: Processor speed in hertz, such as 2G.
                        pattern: >-
                          ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                      memory:
                        anyOf:
                        - type: integer
                        - type: string
                        description: Memory in bytes, such as 4Gi.
                        pattern: >-
                          ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                    type: object
                  shares:
                    description: The VM's weight when resources are short.
                    minProperties: 1
                    properties:
                      cpu:
                        description: Shares of processor time.
                        format: int32
                        minimum: 1
                        type: integer
                      memory:
                        description: Shares of memory.
                        format: int32
                        minimum: 1
                        type: integer
                    type: object
                type: object
              server:
                description: "The vCenter: a host, host:port or URL."
                type: string
              snapshot:
                description: The snapshot for a linked clone. Defaults to the template's current one.
                type: string
              storagePolicyName:
                description: The storage policy that the datastore must satisfy.
                type: string
              tagIDs:
                description: The URNs of tags to attach.
                items:
                  type: string
                type: array
              template:
                description: The name, inventory path or instance UUID of the template to clone.
                minLength: 1
                type: string
              thumbprint:
                description: The SHA-1 or SHA-256 digest of the vCenter's certificate.
                type: string
            required:
            - template
            - network
            type: object
          status:
            description: What was last observed.
            properties:
              addresses:
                description: The VM's name and addresses.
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
                description: Conditions in the style of contract v1beta1.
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
                description: A fault that will not pass, for people.
                type: string
              failureReason:
                description: A fault that will not pass, for programs.
                type: string
              network:
                description: The VM's network cards.
                items:
                  properties:
                    connected:
                      description: Whether the card is connected.
                      type: boolean
                    ipAddrs:
                      description: The addresses that the guest reports.
                      items:
                        type: string
                      type: array
                    macAddr:
                      description: The card's MAC address.
                      type: string
                    networkName:
                      description: The network that the card is on.
                      type: string
                  required:
                  - macAddr
                  type: object
                type: array
              ready:
                description: True once the infrastructure has been fully created.
                type: boolean
              v1beta2:
                properties:
                  conditions:
                    description: The state of the machine.
                    items:
                      description: One aspect of an object's state.
                      properties:
                        lastTransitionTime:
                          description: When the status last changed.
                          format: date-time
                          type: string
                        message:
                          description: Why, for people.
                          maxLength: 32768
                          type: string
                        observedGeneration:
                          description: The generation of the object that was judged.
                          format: int64
                          minimum: 0
                          type: integer
                        reason:
                          description: Why, for programs.
                          maxLength: 1024
                          minLength: 1
                          pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                          type: string
                        status:
                          description: Whether it holds.
                          enum:
                          - "True"
                          - "False"
                          - Unknown
                          type: string
                        type:
                          description: The aspect, in CamelCase.
                          maxLength: 316
                          pattern: >-
                            ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                          type: string
                      required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                      type: object
                    maxItems: 32
                    type: array
                    x-kubernetes-list-map-keys:
                    - type
                    x-kubernetes-list-type: map
                type: object
            type: object
        type: object
    served: true
    storage: false
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels['cluster\.x-k8s\.io/cluster-name']
      name: Cluster
      type: string
    - jsonPath: .spec.providerID
      name: Provider ID
      priority: 10
      type: string
    - jsonPath: .spec.template
      name: Template
      priority: 10
      type: string
    - jsonPath: .status.conditions[?(@.type=="Paused")].status
      name: Paused
      priority: 10
      type: string
    - jsonPath: .status.initialization.provisioned
      name: Provisioned
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta2
    schema:
      openAPIV3Schema:
        description: A Machine's infrastructure, which is one VSphereVM.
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
              additionalDisksGiB:
                description: The sizes of the template's other disks, in GiB.
                items:
                  format: int32
                  type: integer
                maxItems: 128
                type: array
                x-kubernetes-list-type: atomic
              cloneMode:
                description: >-
                  Defaults to linkedClone if the template has a snapshot. A linked clone's disks
                  cannot grow.
                enum:
                - fullClone
                - linkedClone
                type: string
              cryptoKeyID:
                description: The key provider that makes the key which encrypts the VM.
                maxLength: 128
                minLength: 1
                type: string
              cryptoProfile:
                description: The storage policy that encrypts the VM.
                maxLength: 128
                minLength: 1
                type: string
              customVMXKeys:
                additionalProperties:
                  type: string
                description: Advanced settings for the VM's extraConfig.
                type: object
              dataDisks:
                description: Empty disks to add.
                items:
                  properties:
                    name:
                      description: A name that tells this disk from the others.
                      maxLength: 1024
                      minLength: 1
                      type: string
                    provisioningMode:
                      description: How space is allocated. Defaults to the storage policy's choice.
                      enum:
                      - Thin
                      - Thick
                      - EagerlyZeroed
                      type: string
                    sizeGiB:
                      description: The size, in GiB.
                      format: int32
                      minimum: 1
                      type: integer
                  required:
                  - name
                  - sizeGiB
                  type: object
                maxItems: 29
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              datacenter:
                description: The name or inventory path of the datacenter; `*` is the only one.
                maxLength: 2048
                minLength: 1
                type: string
              datastore:
                description: The name or inventory path of the datastore.
                maxLength: 2048
                minLength: 1
                type: string
              diskGiB:
                description: The size of the first disk, in GiB.
                format: int32
                minimum: 1
                type: integer
              folder:
                description: The name or inventory path of the folder.
                maxLength: 2048
                minLength: 1
                type: string
              ftEncryptionMode:
                description: Whether fault tolerance traffic is encrypted.
                enum:
                - ftEncryptionDisabled
                - ftEncryptionOpportunistic
                - ftEncryptionRequired
                type: string
              guestSoftPowerOffTimeoutSeconds:
                description: How long trySoft waits for the guest; five minutes by default.
                format: int32
                minimum: 1
                type: integer
              hardwareVersion:
                description: The virtual hardware to upgrade to, such as vmx-19.
                maxLength: 128
                minLength: 1
                type: string
              memoryMiB:
                description: The memory, in MiB.
                format: int64
                minimum: 1
                type: integer
              migrateEncryption:
                description: Whether vMotion traffic is encrypted.
                enum:
                - disabled
                - opportunistic
                - required
                type: string
              naming:
                description: How the VM is named. Defaults to the Machine's name.
                minProperties: 1
                properties:
                  template:
                    description: >-
                      A Go template over `.machine.name`, with `trimSuffix` and `trunc`. The result
                      is cut to 63 characters.
                    maxLength: 1024
                    minLength: 1
                    type: string
                type: object
              nestedHV:
                description: Whether the guest may run a hypervisor. Defaults to the template's setting.
                type: boolean
              network:
                description: The network cards and routes.
                properties:
                  devices:
                    description: The network cards, in order.
                    items:
                      description: The settings of a network card that a failure domain can override.
                      properties:
                        addressesFromPools:
                          description: IPAM pools, from each of which one address is claimed.
                          items:
                            properties:
                              apiGroup:
                                description: The API group of the pool.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              kind:
                                description: The kind of the pool.
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-zA-Z]([-a-zA-Z0-9]*[a-zA-Z0-9])?$
                                type: string
                              name:
                                description: The name of the pool.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                            required:
                            - apiGroup
                            - kind
                            - name
                            type: object
                          maxItems: 128
                          type: array
                          x-kubernetes-list-type: atomic
                        deviceName:
                          description: The name of the interface in the guest.
                          maxLength: 1024
                          minLength: 1
                          type: string
                        dhcp4:
                          description: Whether to get an IPv4 address by DHCP.
                          type: boolean
                        dhcp4Overrides:
                          description: Changes to the guest's DHCPv4 behaviour.
                          properties:
                            hostname:
                              description: The host name to send to the server.
                              maxLength: 1024
                              type: string
                            routeMetric:
                              description: The metric of the routes received.
                              format: int32
                              minimum: 0
                              type: integer
                            sendHostname:
                              description: Whether to send the host name to the server.
                              type: boolean
                            useDNS:
                              description: Whether to use the DNS servers received.
                              type: boolean
                            useDomains:
                              description: "Whether to use the domain received: true, false or route."
                              maxLength: 128
                              type: string
                            useHostname:
                              description: Whether to use the host name received.
                              type: boolean
                            useMTU:
                              description: Whether to use the MTU received.
                              type: boolean
                            useNTP:
                              description: Whether to use the NTP servers received.
                              type: boolean
                            useRoutes:
                              description: Whether to use the routes received.
                              maxLength: 128
                              type: string
                          type: object
                        dhcp6:
                          description: Whether to get an IPv6 address by DHCP.
                          type: boolean
                        dhcp6Overrides:
                          description: Changes to the guest's DHCPv6 behaviour.
                          properties:
                            hostname:
                              description: The host name to send to the server.
                              maxLength: 1024
                              type: string
                            routeMetric:
                              description: The metric of the routes received.
                              format: int32
                              minimum: 0
                              type: integer
                            sendHostname:
                              description: Whether to send the host name to the server.
                              type: boolean
                            useDNS:
                              description: Whether to use the DNS servers received.
                              type: boolean
                            useDomains:
                              description: "Whether to use the domain received: true, false or route."
                              maxLength: 128
                              type: string
                            useHostname:
                              description: Whether to use the host name received.
                              type: boolean
                            useMTU:
                              description: Whether to use the MTU received.
                              type: boolean
                            useNTP:
                              description: Whether to use the NTP servers received.
                              type: boolean
                            useRoutes:
                              description: Whether to use the routes received.
                              maxLength: 128
                              type: string
                          type: object
                        gateway4:
                          description: The IPv4 gateway.
                          maxLength: 64
                          minLength: 1
                          type: string
                        gateway6:
                          description: The IPv6 gateway.
                          maxLength: 64
                          minLength: 1
                          type: string
                        ipAddrs:
                          description: Static addresses, in CIDR notation.
                          items:
                            maxLength: 39
                            minLength: 1
                            type: string
                          maxItems: 128
                          type: array
                          x-kubernetes-list-type: atomic
                        macAddr:
                          description: The MAC address. Defaults to one that vCenter picks.
                          maxLength: 23
                          minLength: 1
                          type: string
                        mtu:
                          description: The maximum transmission unit, in bytes.
                          format: int64
                          type: integer
                        nameservers:
                          description: The addresses of DNS servers.
                          items:
                            maxLength: 64
                            minLength: 1
                            type: string
                          maxItems: 128
                          type: array
                          x-kubernetes-list-type: atomic
                        networkName:
                          description: The name or inventory path of the network.
                          maxLength: 2048
                          minLength: 1
                          type: string
                        routes:
                          description: Static routes through this card.
                          items:
                            properties:
                              metric:
                                description: The cost; the lowest wins.
                                format: int32
                                minimum: 0
                                type: integer
                              to:
                                description: The destination.
                                maxLength: 39
                                minLength: 1
                                type: string
                              via:
                                description: The gateway.
                                maxLength: 39
                                minLength: 1
                                type: string
                            required:
                            - to
                            - via
                            - metric
                            type: object
                          maxItems: 512
                          type: array
                          x-kubernetes-list-type: atomic
                        searchDomains:
                          description: DNS search domains.
                          items:
                            maxLength: 1024
                            minLength: 1
                            type: string
                          maxItems: 128
                          type: array
                          x-kubernetes-list-type: atomic
                        skipIPAllocation:
                          description: Do not wait for this card to get an address.
                          type: boolean
                      required:
                      - networkName
                      type: object
                    maxItems: 128
                    type: array
                    x-kubernetes-list-type: atomic
                  routes:
                    description: Static routes for the whole machine.
                    items:
                      properties:
                        metric:
                          description: The cost; the lowest wins.
                          format: int32
                          minimum: 0
                          type: integer
                        to:
                          description: The destination.
                          maxLength: 39
                          minLength: 1
                          type: string
                        via:
                          description: The gateway.
                          maxLength: 39
                          minLength: 1
                          type: string
                      required:
                      - to
                      - via
                      - metric
                      type: object
                    maxItems: 512
                    type: array
                    x-kubernetes-list-type: atomic
                required:
                - devices
                type: object
              numCPUs:
                description: The number of virtual processors.
                format: int32
                minimum: 2
                type: integer
              numCoresPerSocket:
                description: The cores in each socket; 0 lets vSphere 8 choose at power-on.
                format: int32
                minimum: 0
                type: integer
              os:
                description: Linux, the default, or Windows.
                maxLength: 128
                minLength: 1
                type: string
              pciDevices:
                description: PCI and vGPU devices to pass through.
                items:
                  description: Either both ids, or a vGPU profile.
                  properties:
                    customLabel:
                      description: The hardware label that the device must have.
                      maxLength: 1024
                      minLength: 1
                      type: string
                    deviceId:
                      description: The PCI device id, in decimal.
                      format: int32
                      type: integer
                    vGPUProfile:
                      description: The name of a vGPU profile.
                      maxLength: 1024
                      minLength: 1
                      type: string
                    vendorId:
                      description: The PCI vendor id, in decimal.
                      format: int32
                      type: integer
                  type: object
                maxItems: 128
                type: array
                x-kubernetes-list-type: atomic
              powerOffMode:
                description: >-
                  Cut the power (hard, the default), shut the guest down (soft), or try that
                  first (trySoft).
                enum:
                - hard
                - soft
                - trySoft
                type: string
              providerID:
                description: Set by the provider to `vsphere://<BIOS UUID>`.
                maxLength: 512
                minLength: 1
                type: string
              resourcePool:
                description: The name or inventory path of the resource pool.
                maxLength: 2048
                minLength: 1
                type: string
              resources:
                description: Reservations, limits and shares of processor and memory.
                minProperties: 1
                properties:
                  limits:
                    description: The most that the VM may use.
                    minProperties: 1
                    properties:
                      cpu:
                        anyOf:
                        - type: integer
                        - type: string
                        description: Processor speed in hertz, such as 2G.
                        pattern: >-
                          ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                      memory:
                        anyOf:
                        - type: integer
                        - type: string
                        description: Memory in bytes, such as 4Gi.
                        pattern: >-
                          ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                    type: object
                  requests:
                    description: What is reserved for the VM.
                    minProperties: 1
                    properties:
                      cpu:
                        anyOf:
                        - type: integer
                        - type: string
                        description: Processor speed in hertz, such as 2G.
                        pattern: >-
                          ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                      memory:
                        anyOf:
                        - type: integer
                        - type: string
                        description: Memory in bytes, such as 4Gi.
                        pattern: >-
                          ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                    type: object
                  shares:
                    description: The VM's weight when resources are short.
                    minProperties: 1
                    properties:
                      cpu:
                        description: Shares of processor time.
                        format: int32
                        minimum: 1
                        type: integer
                      memory:
                        description: Shares of memory.
                        format: int32
                        minimum: 1
                        type: integer
                    type: object
                type: object
              server:
                description: "The vCenter: a host, host:port or URL."
                maxLength: 1024
                minLength: 1
                type: string
              snapshot:
                description: The snapshot for a linked clone. Defaults to the template's current one.
                maxLength: 1024
                minLength: 1
                type: string
              storagePolicyName:
                description: The storage policy that the datastore must satisfy.
                maxLength: 1024
                minLength: 1
                type: string
              tagIDs:
                description: The URNs of tags to attach.
                items:
                  maxLength: 1024
                  minLength: 1
                  type: string
                maxItems: 128
                type: array
                x-kubernetes-list-type: atomic
              template:
                description: The name, inventory path or instance UUID of the template to clone.
                maxLength: 2048
                minLength: 1
                type: string
              thumbprint:
                description: The SHA-1 or SHA-256 digest of the vCenter's certificate.
                maxLength: 1024
                minLength: 1
                type: string
            required:
            - template
            - network
            type: object
          status:
            description: What was last observed.
            minProperties: 1
            properties:
              addresses:
                description: The VM's name and addresses.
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
                maxItems: 128
                type: array
                x-kubernetes-list-type: atomic
              conditions:
                description: The state of the machine.
                items:
                  description: One aspect of an object's state.
                  properties:
                    lastTransitionTime:
                      description: When the status last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, for people.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: The generation of the object that was judged.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: Why, for programs.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: Whether it holds.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: The aspect, in CamelCase.
                      maxLength: 316
                      pattern: >-
                        ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              deprecated:
                description: Status kept for readers of older contracts.
                properties:
                  v1beta1:
                    description: Status for contract v1beta1.
                    properties:
                      conditions:
                        description: Conditions in the style of contract v1beta1.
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
                        description: A fault that will not pass, for people.
                        maxLength: 10240
                        minLength: 1
                        type: string
                      failureReason:
                        description: A fault that will not pass, for programs.
                        type: string
                    type: object
                type: object
              initialization:
                description: Milestones of the first provisioning, which never go back.
                minProperties: 1
                properties:
                  provisioned:
                    description: True once the infrastructure has been fully created.
                    type: boolean
                type: object
              network:
                description: The VM's network cards.
                items:
                  properties:
                    connected:
                      description: Whether the card is connected.
                      type: boolean
                    ipAddrs:
                      description: The addresses that the guest reports.
                      items:
                        maxLength: 39
                        minLength: 1
                        type: string
                      maxItems: 128
                      type: array
                      x-kubernetes-list-type: atomic
                    macAddr:
                      description: The card's MAC address.
                      maxLength: 17
                      minLength: 1
                      type: string
                    networkName:
                      description: The network that the card is on.
                      maxLength: 1024
                      minLength: 1
                      type: string
                  required:
                  - macAddr
                  type: object
                maxItems: 128
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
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
    cert-manager.io/inject-ca-from: capv-system/capv-serving-cert
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-vsphere
    cluster.x-k8s.io/v1beta1: v1beta1
    cluster.x-k8s.io/v1beta2: v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: vspheremachinetemplates.infrastructure.cluster.x-k8s.io
spec:
  conversion:
    strategy: Webhook
    webhook:
      clientConfig:
        service:
          name: capv-webhook-service
          namespace: capv-system
          path: /convert
      conversionReviewVersions:
      - v1
      - v1beta1
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: VSphereMachineTemplate
    listKind: VSphereMachineTemplateList
    plural: vspheremachinetemplates
    singular: vspheremachinetemplate
  scope: Namespaced
  versions:
  - deprecated: true
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: A pattern for VSphereMachines.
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
                description: What each VSphereMachine is made from.
                properties:
                  metadata:
                    description: The labels and annotations of each object made.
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
                    description: The spec of each object made.
                    properties:
                      additionalDisksGiB:
                        description: The sizes of the template's other disks, in GiB.
                        items:
                          format: int32
                          type: integer
                        type: array
                      cloneMode:
                        description: >-
                          Defaults to linkedClone if the template has a snapshot. A linked clone's disks
                          cannot grow.
                        type: string
                      cryptoKeyID:
                        description: The key provider that makes the key which encrypts the VM.
                        maxLength: 128
                        minLength: 1
                        type: string
                      cryptoProfile:
                        description: The storage policy that encrypts the VM.
                        maxLength: 128
                        minLength: 1
                        type: string
                      customVMXKeys:
                        additionalProperties:
                          type: string
                        description: Advanced settings for the VM's extraConfig.
                        type: object
                      dataDisks:
                        description: Empty disks to add.
                        items:
                          properties:
                            name:
                              description: A name that tells this disk from the others.
                              type: string
                            provisioningMode:
                              description: How space is allocated. Defaults to the storage policy's choice.
                              enum:
                              - Thin
                              - Thick
                              - EagerlyZeroed
                              type: string
                            sizeGiB:
                              description: The size, in GiB.
                              format: int32
                              type: integer
                          required:
                          - name
                          - sizeGiB
                          type: object
                        maxItems: 29
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      datacenter:
                        description: The name or inventory path of the datacenter; `*` is the only one.
                        type: string
                      datastore:
                        description: The name or inventory path of the datastore.
                        type: string
                      diskGiB:
                        description: The size of the first disk, in GiB.
                        format: int32
                        type: integer
                      failureDomain:
                        description: "Has no effect: the Machine's failure domain is used."
                        type: string
                      folder:
                        description: The name or inventory path of the folder.
                        type: string
                      ftEncryptionMode:
                        description: Whether fault tolerance traffic is encrypted.
                        enum:
                        - ftEncryptionDisabled
                        - ftEncryptionOpportunistic
                        - ftEncryptionRequired
                        type: string
                      guestSoftPowerOffTimeout:
                        description: >-
                          How long trySoft waits for the guest; five minutes by default. A duration, such
                          as 5m.
                        type: string
                      hardwareVersion:
                        description: The virtual hardware to upgrade to, such as vmx-19.
                        type: string
                      memoryMiB:
                        description: The memory, in MiB.
                        format: int64
                        type: integer
                      migrateEncryption:
                        description: Whether vMotion traffic is encrypted.
                        enum:
                        - disabled
                        - opportunistic
                        - required
                        type: string
                      namingStrategy:
                        description: How the VM is named. Defaults to the Machine's name.
                        properties:
                          template:
                            description: >-
                              A Go template over `.machine.name`, with `trimSuffix` and `trunc`. The result
                              is cut to 63 characters.
                            type: string
                        type: object
                      nestedHV:
                        description: Whether the guest may run a hypervisor. Defaults to the template's setting.
                        type: boolean
                      network:
                        description: The network cards and routes.
                        properties:
                          devices:
                            description: The network cards, in order.
                            items:
                              description: The settings of a network card that a failure domain can override.
                              properties:
                                addressesFromPools:
                                  description: IPAM pools, from each of which one address is claimed.
                                  items:
                                    properties:
                                      apiGroup:
                                        description: The API group of the pool.
                                        type: string
                                      kind:
                                        description: The kind of the pool.
                                        type: string
                                      name:
                                        description: The name of the pool.
                                        type: string
                                    required:
                                    - kind
                                    - name
                                    type: object
                                    x-kubernetes-map-type: atomic
                                  type: array
                                deviceName:
                                  description: The name of the interface in the guest.
                                  type: string
                                dhcp4:
                                  description: Whether to get an IPv4 address by DHCP.
                                  type: boolean
                                dhcp4Overrides:
                                  description: Changes to the guest's DHCPv4 behaviour.
                                  properties:
                                    hostname:
                                      description: The host name to send to the server.
                                      type: string
                                    routeMetric:
                                      description: The metric of the routes received.
                                      type: integer
                                    sendHostname:
                                      description: Whether to send the host name to the server.
                                      type: boolean
                                    useDNS:
                                      description: Whether to use the DNS servers received.
                                      type: boolean
                                    useDomains:
                                      description: "Whether to use the domain received: true, false or route."
                                      type: string
                                    useHostname:
                                      description: Whether to use the host name received.
                                      type: boolean
                                    useMTU:
                                      description: Whether to use the MTU received.
                                      type: boolean
                                    useNTP:
                                      description: Whether to use the NTP servers received.
                                      type: boolean
                                    useRoutes:
                                      description: Whether to use the routes received.
                                      type: string
                                  type: object
                                dhcp6:
                                  description: Whether to get an IPv6 address by DHCP.
                                  type: boolean
                                dhcp6Overrides:
                                  description: Changes to the guest's DHCPv6 behaviour.
                                  properties:
                                    hostname:
                                      description: The host name to send to the server.
                                      type: string
                                    routeMetric:
                                      description: The metric of the routes received.
                                      type: integer
                                    sendHostname:
                                      description: Whether to send the host name to the server.
                                      type: boolean
                                    useDNS:
                                      description: Whether to use the DNS servers received.
                                      type: boolean
                                    useDomains:
                                      description: "Whether to use the domain received: true, false or route."
                                      type: string
                                    useHostname:
                                      description: Whether to use the host name received.
                                      type: boolean
                                    useMTU:
                                      description: Whether to use the MTU received.
                                      type: boolean
                                    useNTP:
                                      description: Whether to use the NTP servers received.
                                      type: boolean
                                    useRoutes:
                                      description: Whether to use the routes received.
                                      type: string
                                  type: object
                                gateway4:
                                  description: The IPv4 gateway.
                                  type: string
                                gateway6:
                                  description: The IPv6 gateway.
                                  type: string
                                ipAddrs:
                                  description: Static addresses, in CIDR notation.
                                  items:
                                    type: string
                                  type: array
                                macAddr:
                                  description: The MAC address. Defaults to one that vCenter picks.
                                  type: string
                                mtu:
                                  description: The maximum transmission unit, in bytes.
                                  format: int64
                                  type: integer
                                nameservers:
                                  description: The addresses of DNS servers.
                                  items:
                                    type: string
                                  type: array
                                networkName:
                                  description: The name or inventory path of the network.
                                  type: string
                                routes:
                                  description: Static routes through this card.
                                  items:
                                    properties:
                                      metric:
                                        description: The cost; the lowest wins.
                                        format: int32
                                        type: integer
                                      to:
                                        description: The destination.
                                        type: string
                                      via:
                                        description: The gateway.
                                        type: string
                                    required:
                                    - to
                                    - via
                                    - metric
                                    type: object
                                  type: array
                                searchDomains:
                                  description: DNS search domains.
                                  items:
                                    type: string
                                  type: array
                                skipIPAllocation:
                                  description: Do not wait for this card to get an address.
                                  type: boolean
                              required:
                              - networkName
                              type: object
                            type: array
                          preferredAPIServerCidr:
                            description: Has no effect.
                            type: string
                          routes:
                            description: Static routes for the whole machine.
                            items:
                              properties:
                                metric:
                                  description: The cost; the lowest wins.
                                  format: int32
                                  type: integer
                                to:
                                  description: The destination.
                                  type: string
                                via:
                                  description: The gateway.
                                  type: string
                              required:
                              - to
                              - via
                              - metric
                              type: object
                            type: array
                        required:
                        - devices
                        type: object
                      numCPUs:
                        description: The number of virtual processors.
                        format: int32
                        type: integer
                      numCoresPerSocket:
                        description: The cores in each socket; 0 lets vSphere 8 choose at power-on.
                        format: int32
                        type: integer
                      os:
                        description: Linux, the default, or Windows.
                        type: string
                      pciDevices:
                        description: PCI and vGPU devices to pass through.
                        items:
                          description: Either both ids, or a vGPU profile.
                          properties:
                            customLabel:
                              description: The hardware label that the device must have.
                              type: string
                            deviceId:
                              description: The PCI device id, in decimal.
                              format: int32
                              type: integer
                            vGPUProfile:
                              description: The name of a vGPU profile.
                              type: string
                            vendorId:
                              description: The PCI vendor id, in decimal.
                              format: int32
                              type: integer
                          type: object
                        type: array
                      powerOffMode:
                        default: hard
                        description: >-
                          Cut the power (hard, the default), shut the guest down (soft), or try that
                          first (trySoft).
                        enum:
                        - hard
                        - soft
                        - trySoft
                        type: string
                      providerID:
                        description: Set by the provider to `vsphere://<BIOS UUID>`.
                        type: string
                      resourcePool:
                        description: The name or inventory path of the resource pool.
                        type: string
                      resources:
                        description: Reservations, limits and shares of processor and memory.
                        minProperties: 1
                        properties:
                          limits:
                            description: The most that the VM may use.
                            minProperties: 1
                            properties:
                              cpu:
                                anyOf:
                                - type: integer
                                - type: string
                                description: Processor speed in hertz, such as 2G.
                                pattern: >-
                                  ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                              memory:
                                anyOf:
                                - type: integer
                                - type: string
                                description: Memory in bytes, such as 4Gi.
                                pattern: >-
                                  ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                            type: object
                          requests:
                            description: What is reserved for the VM.
                            minProperties: 1
                            properties:
                              cpu:
                                anyOf:
                                - type: integer
                                - type: string
                                description: Processor speed in hertz, such as 2G.
                                pattern: >-
                                  ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                              memory:
                                anyOf:
                                - type: integer
                                - type: string
                                description: Memory in bytes, such as 4Gi.
                                pattern: >-
                                  ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                            type: object
                          shares:
                            description: The VM's weight when resources are short.
                            minProperties: 1
                            properties:
                              cpu:
                                description: Shares of processor time.
                                format: int32
                                minimum: 1
                                type: integer
                              memory:
                                description: Shares of memory.
                                format: int32
                                minimum: 1
                                type: integer
                            type: object
                        type: object
                      server:
                        description: "The vCenter: a host, host:port or URL."
                        type: string
                      snapshot:
                        description: The snapshot for a linked clone. Defaults to the template's current one.
                        type: string
                      storagePolicyName:
                        description: The storage policy that the datastore must satisfy.
                        type: string
                      tagIDs:
                        description: The URNs of tags to attach.
                        items:
                          type: string
                        type: array
                      template:
                        description: The name, inventory path or instance UUID of the template to clone.
                        minLength: 1
                        type: string
                      thumbprint:
                        description: The SHA-1 or SHA-256 digest of the vCenter's certificate.
                        type: string
                    required:
                    - template
                    - network
                    type: object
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
              nodeInfo:
                description: What a Node made from a template would report, for scaling from zero.
                minProperties: 1
                properties:
                  architecture:
                    description: Processor architecture, as Go names it.
                    enum:
                    - amd64
                    - arm64
                    - s390x
                    - ppc64le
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
    storage: false
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .metadata.ownerReferences[?(@.kind=="ClusterClass")].name
      name: ClusterClass
      type: string
    - jsonPath: .metadata.ownerReferences[?(@.kind=="Cluster")].name
      name: Cluster
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta2
    schema:
      openAPIV3Schema:
        description: A pattern for VSphereMachines.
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
                description: What each VSphereMachine is made from.
                minProperties: 1
                properties:
                  metadata:
                    description: The labels and annotations of each object made.
                    minProperties: 1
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
                    description: The spec of each object made.
                    properties:
                      additionalDisksGiB:
                        description: The sizes of the template's other disks, in GiB.
                        items:
                          format: int32
                          type: integer
                        maxItems: 128
                        type: array
                        x-kubernetes-list-type: atomic
                      cloneMode:
                        description: >-
                          Defaults to linkedClone if the template has a snapshot. A linked clone's disks
                          cannot grow.
                        enum:
                        - fullClone
                        - linkedClone
                        type: string
                      cryptoKeyID:
                        description: The key provider that makes the key which encrypts the VM.
                        maxLength: 128
                        minLength: 1
                        type: string
                      cryptoProfile:
                        description: The storage policy that encrypts the VM.
                        maxLength: 128
                        minLength: 1
                        type: string
                      customVMXKeys:
                        additionalProperties:
                          type: string
                        description: Advanced settings for the VM's extraConfig.
                        type: object
                      dataDisks:
                        description: Empty disks to add.
                        items:
                          properties:
                            name:
                              description: A name that tells this disk from the others.
                              maxLength: 1024
                              minLength: 1
                              type: string
                            provisioningMode:
                              description: How space is allocated. Defaults to the storage policy's choice.
                              enum:
                              - Thin
                              - Thick
                              - EagerlyZeroed
                              type: string
                            sizeGiB:
                              description: The size, in GiB.
                              format: int32
                              minimum: 1
                              type: integer
                          required:
                          - name
                          - sizeGiB
                          type: object
                        maxItems: 29
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      datacenter:
                        description: The name or inventory path of the datacenter; `*` is the only one.
                        maxLength: 2048
                        minLength: 1
                        type: string
                      datastore:
                        description: The name or inventory path of the datastore.
                        maxLength: 2048
                        minLength: 1
                        type: string
                      diskGiB:
                        description: The size of the first disk, in GiB.
                        format: int32
                        minimum: 1
                        type: integer
                      folder:
                        description: The name or inventory path of the folder.
                        maxLength: 2048
                        minLength: 1
                        type: string
                      ftEncryptionMode:
                        description: Whether fault tolerance traffic is encrypted.
                        enum:
                        - ftEncryptionDisabled
                        - ftEncryptionOpportunistic
                        - ftEncryptionRequired
                        type: string
                      guestSoftPowerOffTimeoutSeconds:
                        description: How long trySoft waits for the guest; five minutes by default.
                        format: int32
                        minimum: 1
                        type: integer
                      hardwareVersion:
                        description: The virtual hardware to upgrade to, such as vmx-19.
                        maxLength: 128
                        minLength: 1
                        type: string
                      memoryMiB:
                        description: The memory, in MiB.
                        format: int64
                        minimum: 1
                        type: integer
                      migrateEncryption:
                        description: Whether vMotion traffic is encrypted.
                        enum:
                        - disabled
                        - opportunistic
                        - required
                        type: string
                      naming:
                        description: How the VM is named. Defaults to the Machine's name.
                        minProperties: 1
                        properties:
                          template:
                            description: >-
                              A Go template over `.machine.name`, with `trimSuffix` and `trunc`. The result
                              is cut to 63 characters.
                            maxLength: 1024
                            minLength: 1
                            type: string
                        type: object
                      nestedHV:
                        description: Whether the guest may run a hypervisor. Defaults to the template's setting.
                        type: boolean
                      network:
                        description: The network cards and routes.
                        properties:
                          devices:
                            description: The network cards, in order.
                            items:
                              description: The settings of a network card that a failure domain can override.
                              properties:
                                addressesFromPools:
                                  description: IPAM pools, from each of which one address is claimed.
                                  items:
                                    properties:
                                      apiGroup:
                                        description: The API group of the pool.
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                      kind:
                                        description: The kind of the pool.
                                        maxLength: 63
                                        minLength: 1
                                        pattern: ^[a-zA-Z]([-a-zA-Z0-9]*[a-zA-Z0-9])?$
                                        type: string
                                      name:
                                        description: The name of the pool.
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                    required:
                                    - apiGroup
                                    - kind
                                    - name
                                    type: object
                                  maxItems: 128
                                  type: array
                                  x-kubernetes-list-type: atomic
                                deviceName:
                                  description: The name of the interface in the guest.
                                  maxLength: 1024
                                  minLength: 1
                                  type: string
                                dhcp4:
                                  description: Whether to get an IPv4 address by DHCP.
                                  type: boolean
                                dhcp4Overrides:
                                  description: Changes to the guest's DHCPv4 behaviour.
                                  properties:
                                    hostname:
                                      description: The host name to send to the server.
                                      maxLength: 1024
                                      type: string
                                    routeMetric:
                                      description: The metric of the routes received.
                                      format: int32
                                      minimum: 0
                                      type: integer
                                    sendHostname:
                                      description: Whether to send the host name to the server.
                                      type: boolean
                                    useDNS:
                                      description: Whether to use the DNS servers received.
                                      type: boolean
                                    useDomains:
                                      description: "Whether to use the domain received: true, false or route."
                                      maxLength: 128
                                      type: string
                                    useHostname:
                                      description: Whether to use the host name received.
                                      type: boolean
                                    useMTU:
                                      description: Whether to use the MTU received.
                                      type: boolean
                                    useNTP:
                                      description: Whether to use the NTP servers received.
                                      type: boolean
                                    useRoutes:
                                      description: Whether to use the routes received.
                                      maxLength: 128
                                      type: string
                                  type: object
                                dhcp6:
                                  description: Whether to get an IPv6 address by DHCP.
                                  type: boolean
                                dhcp6Overrides:
                                  description: Changes to the guest's DHCPv6 behaviour.
                                  properties:
                                    hostname:
                                      description: The host name to send to the server.
                                      maxLength: 1024
                                      type: string
                                    routeMetric:
                                      description: The metric of the routes received.
                                      format: int32
                                      minimum: 0
                                      type: integer
                                    sendHostname:
                                      description: Whether to send the host name to the server.
                                      type: boolean
                                    useDNS:
                                      description: Whether to use the DNS servers received.
                                      type: boolean
                                    useDomains:
                                      description: "Whether to use the domain received: true, false or route."
                                      maxLength: 128
                                      type: string
                                    useHostname:
                                      description: Whether to use the host name received.
                                      type: boolean
                                    useMTU:
                                      description: Whether to use the MTU received.
                                      type: boolean
                                    useNTP:
                                      description: Whether to use the NTP servers received.
                                      type: boolean
                                    useRoutes:
                                      description: Whether to use the routes received.
                                      maxLength: 128
                                      type: string
                                  type: object
                                gateway4:
                                  description: The IPv4 gateway.
                                  maxLength: 64
                                  minLength: 1
                                  type: string
                                gateway6:
                                  description: The IPv6 gateway.
                                  maxLength: 64
                                  minLength: 1
                                  type: string
                                ipAddrs:
                                  description: Static addresses, in CIDR notation.
                                  items:
                                    maxLength: 39
                                    minLength: 1
                                    type: string
                                  maxItems: 128
                                  type: array
                                  x-kubernetes-list-type: atomic
                                macAddr:
                                  description: The MAC address. Defaults to one that vCenter picks.
                                  maxLength: 23
                                  minLength: 1
                                  type: string
                                mtu:
                                  description: The maximum transmission unit, in bytes.
                                  format: int64
                                  type: integer
                                nameservers:
                                  description: The addresses of DNS servers.
                                  items:
                                    maxLength: 64
                                    minLength: 1
                                    type: string
                                  maxItems: 128
                                  type: array
                                  x-kubernetes-list-type: atomic
                                networkName:
                                  description: The name or inventory path of the network.
                                  maxLength: 2048
                                  minLength: 1
                                  type: string
                                routes:
                                  description: Static routes through this card.
                                  items:
                                    properties:
                                      metric:
                                        description: The cost; the lowest wins.
                                        format: int32
                                        minimum: 0
                                        type: integer
                                      to:
                                        description: The destination.
                                        maxLength: 39
                                        minLength: 1
                                        type: string
                                      via:
                                        description: The gateway.
                                        maxLength: 39
                                        minLength: 1
                                        type: string
                                    required:
                                    - to
                                    - via
                                    - metric
                                    type: object
                                  maxItems: 512
                                  type: array
                                  x-kubernetes-list-type: atomic
                                searchDomains:
                                  description: DNS search domains.
                                  items:
                                    maxLength: 1024
                                    minLength: 1
                                    type: string
                                  maxItems: 128
                                  type: array
                                  x-kubernetes-list-type: atomic
                                skipIPAllocation:
                                  description: Do not wait for this card to get an address.
                                  type: boolean
                              required:
                              - networkName
                              type: object
                            maxItems: 128
                            type: array
                            x-kubernetes-list-type: atomic
                          routes:
                            description: Static routes for the whole machine.
                            items:
                              properties:
                                metric:
                                  description: The cost; the lowest wins.
                                  format: int32
                                  minimum: 0
                                  type: integer
                                to:
                                  description: The destination.
                                  maxLength: 39
                                  minLength: 1
                                  type: string
                                via:
                                  description: The gateway.
                                  maxLength: 39
                                  minLength: 1
                                  type: string
                              required:
                              - to
                              - via
                              - metric
                              type: object
                            maxItems: 512
                            type: array
                            x-kubernetes-list-type: atomic
                        required:
                        - devices
                        type: object
                      numCPUs:
                        description: The number of virtual processors.
                        format: int32
                        minimum: 2
                        type: integer
                      numCoresPerSocket:
                        description: The cores in each socket; 0 lets vSphere 8 choose at power-on.
                        format: int32
                        minimum: 0
                        type: integer
                      os:
                        description: Linux, the default, or Windows.
                        maxLength: 128
                        minLength: 1
                        type: string
                      pciDevices:
                        description: PCI and vGPU devices to pass through.
                        items:
                          description: Either both ids, or a vGPU profile.
                          properties:
                            customLabel:
                              description: The hardware label that the device must have.
                              maxLength: 1024
                              minLength: 1
                              type: string
                            deviceId:
                              description: The PCI device id, in decimal.
                              format: int32
                              type: integer
                            vGPUProfile:
                              description: The name of a vGPU profile.
                              maxLength: 1024
                              minLength: 1
                              type: string
                            vendorId:
                              description: The PCI vendor id, in decimal.
                              format: int32
                              type: integer
                          type: object
                        maxItems: 128
                        type: array
                        x-kubernetes-list-type: atomic
                      powerOffMode:
                        description: >-
                          Cut the power (hard, the default), shut the guest down (soft), or try that
                          first (trySoft).
                        enum:
                        - hard
                        - soft
                        - trySoft
                        type: string
                      providerID:
                        description: Set by the provider to `vsphere://<BIOS UUID>`.
                        maxLength: 512
                        minLength: 1
                        type: string
                      resourcePool:
                        description: The name or inventory path of the resource pool.
                        maxLength: 2048
                        minLength: 1
                        type: string
                      resources:
                        description: Reservations, limits and shares of processor and memory.
                        minProperties: 1
                        properties:
                          limits:
                            description: The most that the VM may use.
                            minProperties: 1
                            properties:
                              cpu:
                                anyOf:
                                - type: integer
                                - type: string
                                description: Processor speed in hertz, such as 2G.
                                pattern: >-
                                  ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                              memory:
                                anyOf:
                                - type: integer
                                - type: string
                                description: Memory in bytes, such as 4Gi.
                                pattern: >-
                                  ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                            type: object
                          requests:
                            description: What is reserved for the VM.
                            minProperties: 1
                            properties:
                              cpu:
                                anyOf:
                                - type: integer
                                - type: string
                                description: Processor speed in hertz, such as 2G.
                                pattern: >-
                                  ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                              memory:
                                anyOf:
                                - type: integer
                                - type: string
                                description: Memory in bytes, such as 4Gi.
                                pattern: >-
                                  ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                            type: object
                          shares:
                            description: The VM's weight when resources are short.
                            minProperties: 1
                            properties:
                              cpu:
                                description: Shares of processor time.
                                format: int32
                                minimum: 1
                                type: integer
                              memory:
                                description: Shares of memory.
                                format: int32
                                minimum: 1
                                type: integer
                            type: object
                        type: object
                      server:
                        description: "The vCenter: a host, host:port or URL."
                        maxLength: 1024
                        minLength: 1
                        type: string
                      snapshot:
                        description: The snapshot for a linked clone. Defaults to the template's current one.
                        maxLength: 1024
                        minLength: 1
                        type: string
                      storagePolicyName:
                        description: The storage policy that the datastore must satisfy.
                        maxLength: 1024
                        minLength: 1
                        type: string
                      tagIDs:
                        description: The URNs of tags to attach.
                        items:
                          maxLength: 1024
                          minLength: 1
                          type: string
                        maxItems: 128
                        type: array
                        x-kubernetes-list-type: atomic
                      template:
                        description: The name, inventory path or instance UUID of the template to clone.
                        maxLength: 2048
                        minLength: 1
                        type: string
                      thumbprint:
                        description: The SHA-1 or SHA-256 digest of the vCenter's certificate.
                        maxLength: 1024
                        minLength: 1
                        type: string
                    required:
                    - template
                    - network
                    type: object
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
              nodeInfo:
                description: What a Node made from a template would report, for scaling from zero.
                minProperties: 1
                properties:
                  architecture:
                    description: Processor architecture, as Go names it.
                    enum:
                    - amd64
                    - arm64
                    - s390x
                    - ppc64le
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
    cert-manager.io/inject-ca-from: capv-system/capv-serving-cert
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-vsphere
    cluster.x-k8s.io/v1beta1: v1beta1
    cluster.x-k8s.io/v1beta2: v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: vspherevms.infrastructure.cluster.x-k8s.io
spec:
  conversion:
    strategy: Webhook
    webhook:
      clientConfig:
        service:
          name: capv-webhook-service
          namespace: capv-system
          path: /convert
      conversionReviewVersions:
      - v1
      - v1beta1
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: VSphereVM
    listKind: VSphereVMList
    plural: vspherevms
    singular: vspherevm
  scope: Namespaced
  versions:
  - deprecated: true
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: A virtual machine.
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
              additionalDisksGiB:
                description: The sizes of the template's other disks, in GiB.
                items:
                  format: int32
                  type: integer
                type: array
              biosUUID:
                description: The VM's BIOS UUID, set by the provider once the VM exists.
                type: string
              bootstrapRef:
                description: The Secret, in this namespace, that holds the bootstrap data.
                properties:
                  apiVersion:
                    description: "Not read: the data is in a Secret in this namespace."
                    type: string
                  fieldPath:
                    description: "Not read: the data is in a Secret in this namespace."
                    type: string
                  kind:
                    description: "Not read: the data is in a Secret in this namespace."
                    type: string
                  name:
                    description: The name of the Secret.
                    type: string
                  namespace:
                    description: "Not read: the data is in a Secret in this namespace."
                    type: string
                  resourceVersion:
                    description: "Not read: the data is in a Secret in this namespace."
                    type: string
                  uid:
                    description: "Not read: the data is in a Secret in this namespace."
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              cloneMode:
                description: >-
                  Defaults to linkedClone if the template has a snapshot. A linked clone's disks
                  cannot grow.
                type: string
              cryptoKeyID:
                description: The key provider that makes the key which encrypts the VM.
                maxLength: 128
                minLength: 1
                type: string
              cryptoProfile:
                description: The storage policy that encrypts the VM.
                maxLength: 128
                minLength: 1
                type: string
              customVMXKeys:
                additionalProperties:
                  type: string
                description: Advanced settings for the VM's extraConfig.
                type: object
              dataDisks:
                description: Empty disks to add.
                items:
                  properties:
                    name:
                      description: A name that tells this disk from the others.
                      type: string
                    provisioningMode:
                      description: How space is allocated. Defaults to the storage policy's choice.
                      enum:
                      - Thin
                      - Thick
                      - EagerlyZeroed
                      type: string
                    sizeGiB:
                      description: The size, in GiB.
                      format: int32
                      type: integer
                  required:
                  - name
                  - sizeGiB
                  type: object
                maxItems: 29
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              datacenter:
                description: The name or inventory path of the datacenter; `*` is the only one.
                type: string
              datastore:
                description: The name or inventory path of the datastore.
                type: string
              diskGiB:
                description: The size of the first disk, in GiB.
                format: int32
                type: integer
              folder:
                description: The name or inventory path of the folder.
                type: string
              ftEncryptionMode:
                description: Whether fault tolerance traffic is encrypted.
                enum:
                - ftEncryptionDisabled
                - ftEncryptionOpportunistic
                - ftEncryptionRequired
                type: string
              guestSoftPowerOffTimeout:
                description: >-
                  How long trySoft waits for the guest; five minutes by default. A duration, such
                  as 5m.
                type: string
              hardwareVersion:
                description: The virtual hardware to upgrade to, such as vmx-19.
                type: string
              memoryMiB:
                description: The memory, in MiB.
                format: int64
                type: integer
              migrateEncryption:
                description: Whether vMotion traffic is encrypted.
                enum:
                - disabled
                - opportunistic
                - required
                type: string
              nestedHV:
                description: Whether the guest may run a hypervisor. Defaults to the template's setting.
                type: boolean
              network:
                description: The network cards and routes.
                properties:
                  devices:
                    description: The network cards, in order.
                    items:
                      description: The settings of a network card that a failure domain can override.
                      properties:
                        addressesFromPools:
                          description: IPAM pools, from each of which one address is claimed.
                          items:
                            properties:
                              apiGroup:
                                description: The API group of the pool.
                                type: string
                              kind:
                                description: The kind of the pool.
                                type: string
                              name:
                                description: The name of the pool.
                                type: string
                            required:
                            - kind
                            - name
                            type: object
                            x-kubernetes-map-type: atomic
                          type: array
                        deviceName:
                          description: The name of the interface in the guest.
                          type: string
                        dhcp4:
                          description: Whether to get an IPv4 address by DHCP.
                          type: boolean
                        dhcp4Overrides:
                          description: Changes to the guest's DHCPv4 behaviour.
                          properties:
                            hostname:
                              description: The host name to send to the server.
                              type: string
                            routeMetric:
                              description: The metric of the routes received.
                              type: integer
                            sendHostname:
                              description: Whether to send the host name to the server.
                              type: boolean
                            useDNS:
                              description: Whether to use the DNS servers received.
                              type: boolean
                            useDomains:
                              description: "Whether to use the domain received: true, false or route."
                              type: string
                            useHostname:
                              description: Whether to use the host name received.
                              type: boolean
                            useMTU:
                              description: Whether to use the MTU received.
                              type: boolean
                            useNTP:
                              description: Whether to use the NTP servers received.
                              type: boolean
                            useRoutes:
                              description: Whether to use the routes received.
                              type: string
                          type: object
                        dhcp6:
                          description: Whether to get an IPv6 address by DHCP.
                          type: boolean
                        dhcp6Overrides:
                          description: Changes to the guest's DHCPv6 behaviour.
                          properties:
                            hostname:
                              description: The host name to send to the server.
                              type: string
                            routeMetric:
                              description: The metric of the routes received.
                              type: integer
                            sendHostname:
                              description: Whether to send the host name to the server.
                              type: boolean
                            useDNS:
                              description: Whether to use the DNS servers received.
                              type: boolean
                            useDomains:
                              description: "Whether to use the domain received: true, false or route."
                              type: string
                            useHostname:
                              description: Whether to use the host name received.
                              type: boolean
                            useMTU:
                              description: Whether to use the MTU received.
                              type: boolean
                            useNTP:
                              description: Whether to use the NTP servers received.
                              type: boolean
                            useRoutes:
                              description: Whether to use the routes received.
                              type: string
                          type: object
                        gateway4:
                          description: The IPv4 gateway.
                          type: string
                        gateway6:
                          description: The IPv6 gateway.
                          type: string
                        ipAddrs:
                          description: Static addresses, in CIDR notation.
                          items:
                            type: string
                          type: array
                        macAddr:
                          description: The MAC address. Defaults to one that vCenter picks.
                          type: string
                        mtu:
                          description: The maximum transmission unit, in bytes.
                          format: int64
                          type: integer
                        nameservers:
                          description: The addresses of DNS servers.
                          items:
                            type: string
                          type: array
                        networkName:
                          description: The name or inventory path of the network.
                          type: string
                        routes:
                          description: Static routes through this card.
                          items:
                            properties:
                              metric:
                                description: The cost; the lowest wins.
                                format: int32
                                type: integer
                              to:
                                description: The destination.
                                type: string
                              via:
                                description: The gateway.
                                type: string
                            required:
                            - to
                            - via
                            - metric
                            type: object
                          type: array
                        searchDomains:
                          description: DNS search domains.
                          items:
                            type: string
                          type: array
                        skipIPAllocation:
                          description: Do not wait for this card to get an address.
                          type: boolean
                      required:
                      - networkName
                      type: object
                    type: array
                  preferredAPIServerCidr:
                    description: Has no effect.
                    type: string
                  routes:
                    description: Static routes for the whole machine.
                    items:
                      properties:
                        metric:
                          description: The cost; the lowest wins.
                          format: int32
                          type: integer
                        to:
                          description: The destination.
                          type: string
                        via:
                          description: The gateway.
                          type: string
                      required:
                      - to
                      - via
                      - metric
                      type: object
                    type: array
                required:
                - devices
                type: object
              numCPUs:
                description: The number of virtual processors.
                format: int32
                type: integer
              numCoresPerSocket:
                description: The cores in each socket; 0 lets vSphere 8 choose at power-on.
                format: int32
                type: integer
              os:
                description: Linux, the default, or Windows.
                type: string
              pciDevices:
                description: PCI and vGPU devices to pass through.
                items:
                  description: Either both ids, or a vGPU profile.
                  properties:
                    customLabel:
                      description: The hardware label that the device must have.
                      type: string
                    deviceId:
                      description: The PCI device id, in decimal.
                      format: int32
                      type: integer
                    vGPUProfile:
                      description: The name of a vGPU profile.
                      type: string
                    vendorId:
                      description: The PCI vendor id, in decimal.
                      format: int32
                      type: integer
                  type: object
                type: array
              powerOffMode:
                default: hard
                description: >-
                  Cut the power (hard, the default), shut the guest down (soft), or try that
                  first (trySoft).
                enum:
                - hard
                - soft
                - trySoft
                type: string
              resourcePool:
                description: The name or inventory path of the resource pool.
                type: string
              resources:
                description: Reservations, limits and shares of processor and memory.
                minProperties: 1
                properties:
                  limits:
                    description: The most that the VM may use.
                    minProperties: 1
                    properties:
                      cpu:
                        anyOf:
                        - type: integer
                        - type: string
                        description: Processor speed in hertz, such as 2G.
                        pattern: >-
                          ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                      memory:
                        anyOf:
                        - type: integer
                        - type: string
                        description: Memory in bytes, such as 4Gi.
                        pattern: >-
                          ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                    type: object
                  requests:
                    description: What is reserved for the VM.
                    minProperties: 1
                    properties:
                      cpu:
                        anyOf:
                        - type: integer
                        - type: string
                        description: Processor speed in hertz, such as 2G.
                        pattern: >-
                          ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                      memory:
                        anyOf:
                        - type: integer
                        - type: string
                        description: Memory in bytes, such as 4Gi.
                        pattern: >-
                          ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                    type: object
                  shares:
                    description: The VM's weight when resources are short.
                    minProperties: 1
                    properties:
                      cpu:
                        description: Shares of processor time.
                        format: int32
                        minimum: 1
                        type: integer
                      memory:
                        description: Shares of memory.
                        format: int32
                        minimum: 1
                        type: integer
                    type: object
                type: object
              server:
                description: "The vCenter: a host, host:port or URL."
                type: string
              snapshot:
                description: The snapshot for a linked clone. Defaults to the template's current one.
                type: string
              storagePolicyName:
                description: The storage policy that the datastore must satisfy.
                type: string
              tagIDs:
                description: The URNs of tags to attach.
                items:
                  type: string
                type: array
              template:
                description: The name, inventory path or instance UUID of the template to clone.
                minLength: 1
                type: string
              thumbprint:
                description: The SHA-1 or SHA-256 digest of the vCenter's certificate.
                type: string
            required:
            - template
            - network
            type: object
          status:
            description: What was last observed.
            properties:
              addresses:
                description: The VM's IP addresses.
                items:
                  type: string
                type: array
              cloneMode:
                description: The sort of clone that was made.
                type: string
              conditions:
                description: Conditions in the style of contract v1beta1.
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
                description: A fault that will not pass, for people.
                type: string
              failureReason:
                description: A fault that will not pass, for programs.
                type: string
              host:
                description: The host that the VM is on.
                type: string
              moduleUUID:
                description: The anti-affinity group that the VM is in.
                type: string
              network:
                description: The VM's network cards.
                items:
                  properties:
                    connected:
                      description: Whether the card is connected.
                      type: boolean
                    ipAddrs:
                      description: The addresses that the guest reports.
                      items:
                        type: string
                      type: array
                    macAddr:
                      description: The card's MAC address.
                      type: string
                    networkName:
                      description: The network that the card is on.
                      type: string
                  required:
                  - macAddr
                  type: object
                type: array
              ready:
                description: Whether the VM is running and has its addresses.
                type: boolean
              retryAfter:
                description: When a failed task may be tried again.
                format: date-time
                type: string
              snapshot:
                description: The snapshot that a linked clone was made from.
                type: string
              taskRef:
                description: The vCenter task that is running for this VM.
                type: string
              v1beta2:
                properties:
                  conditions:
                    description: The state of the VM.
                    items:
                      description: One aspect of an object's state.
                      properties:
                        lastTransitionTime:
                          description: When the status last changed.
                          format: date-time
                          type: string
                        message:
                          description: Why, for people.
                          maxLength: 32768
                          type: string
                        observedGeneration:
                          description: The generation of the object that was judged.
                          format: int64
                          minimum: 0
                          type: integer
                        reason:
                          description: Why, for programs.
                          maxLength: 1024
                          minLength: 1
                          pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                          type: string
                        status:
                          description: Whether it holds.
                          enum:
                          - "True"
                          - "False"
                          - Unknown
                          type: string
                        type:
                          description: The aspect, in CamelCase.
                          maxLength: 316
                          pattern: >-
                            ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                          type: string
                      required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                      type: object
                    maxItems: 32
                    type: array
                    x-kubernetes-list-map-keys:
                    - type
                    x-kubernetes-list-type: map
                type: object
              vmRef:
                description: The VM's managed object reference.
                type: string
            type: object
        type: object
    served: true
    storage: false
    subresources:
      status: {}
  - name: v1beta2
    schema:
      openAPIV3Schema:
        description: A virtual machine.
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
              additionalDisksGiB:
                description: The sizes of the template's other disks, in GiB.
                items:
                  format: int32
                  type: integer
                maxItems: 128
                type: array
                x-kubernetes-list-type: atomic
              biosUUID:
                description: The VM's BIOS UUID, set by the provider once the VM exists.
                maxLength: 1024
                minLength: 1
                type: string
              bootstrapRef:
                description: The Secret, in this namespace, that holds the bootstrap data.
                properties:
                  name:
                    description: The name of the Secret.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
              cloneMode:
                description: >-
                  Defaults to linkedClone if the template has a snapshot. A linked clone's disks
                  cannot grow.
                enum:
                - fullClone
                - linkedClone
                type: string
              cryptoKeyID:
                description: The key provider that makes the key which encrypts the VM.
                maxLength: 128
                minLength: 1
                type: string
              cryptoProfile:
                description: The storage policy that encrypts the VM.
                maxLength: 128
                minLength: 1
                type: string
              customVMXKeys:
                additionalProperties:
                  type: string
                description: Advanced settings for the VM's extraConfig.
                type: object
              dataDisks:
                description: Empty disks to add.
                items:
                  properties:
                    name:
                      description: A name that tells this disk from the others.
                      maxLength: 1024
                      minLength: 1
                      type: string
                    provisioningMode:
                      description: How space is allocated. Defaults to the storage policy's choice.
                      enum:
                      - Thin
                      - Thick
                      - EagerlyZeroed
                      type: string
                    sizeGiB:
                      description: The size, in GiB.
                      format: int32
                      minimum: 1
                      type: integer
                  required:
                  - name
                  - sizeGiB
                  type: object
                maxItems: 29
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              datacenter:
                description: The name or inventory path of the datacenter; `*` is the only one.
                maxLength: 2048
                minLength: 1
                type: string
              datastore:
                description: The name or inventory path of the datastore.
                maxLength: 2048
                minLength: 1
                type: string
              diskGiB:
                description: The size of the first disk, in GiB.
                format: int32
                minimum: 1
                type: integer
              folder:
                description: The name or inventory path of the folder.
                maxLength: 2048
                minLength: 1
                type: string
              ftEncryptionMode:
                description: Whether fault tolerance traffic is encrypted.
                enum:
                - ftEncryptionDisabled
                - ftEncryptionOpportunistic
                - ftEncryptionRequired
                type: string
              guestSoftPowerOffTimeoutSeconds:
                description: How long trySoft waits for the guest; five minutes by default.
                format: int32
                minimum: 1
                type: integer
              hardwareVersion:
                description: The virtual hardware to upgrade to, such as vmx-19.
                maxLength: 128
                minLength: 1
                type: string
              memoryMiB:
                description: The memory, in MiB.
                format: int64
                minimum: 1
                type: integer
              migrateEncryption:
                description: Whether vMotion traffic is encrypted.
                enum:
                - disabled
                - opportunistic
                - required
                type: string
              nestedHV:
                description: Whether the guest may run a hypervisor. Defaults to the template's setting.
                type: boolean
              network:
                description: The network cards and routes.
                properties:
                  devices:
                    description: The network cards, in order.
                    items:
                      description: The settings of a network card that a failure domain can override.
                      properties:
                        addressesFromPools:
                          description: IPAM pools, from each of which one address is claimed.
                          items:
                            properties:
                              apiGroup:
                                description: The API group of the pool.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              kind:
                                description: The kind of the pool.
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-zA-Z]([-a-zA-Z0-9]*[a-zA-Z0-9])?$
                                type: string
                              name:
                                description: The name of the pool.
                                maxLength: 253
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                            required:
                            - apiGroup
                            - kind
                            - name
                            type: object
                          maxItems: 128
                          type: array
                          x-kubernetes-list-type: atomic
                        deviceName:
                          description: The name of the interface in the guest.
                          maxLength: 1024
                          minLength: 1
                          type: string
                        dhcp4:
                          description: Whether to get an IPv4 address by DHCP.
                          type: boolean
                        dhcp4Overrides:
                          description: Changes to the guest's DHCPv4 behaviour.
                          properties:
                            hostname:
                              description: The host name to send to the server.
                              maxLength: 1024
                              type: string
                            routeMetric:
                              description: The metric of the routes received.
                              format: int32
                              minimum: 0
                              type: integer
                            sendHostname:
                              description: Whether to send the host name to the server.
                              type: boolean
                            useDNS:
                              description: Whether to use the DNS servers received.
                              type: boolean
                            useDomains:
                              description: "Whether to use the domain received: true, false or route."
                              maxLength: 128
                              type: string
                            useHostname:
                              description: Whether to use the host name received.
                              type: boolean
                            useMTU:
                              description: Whether to use the MTU received.
                              type: boolean
                            useNTP:
                              description: Whether to use the NTP servers received.
                              type: boolean
                            useRoutes:
                              description: Whether to use the routes received.
                              maxLength: 128
                              type: string
                          type: object
                        dhcp6:
                          description: Whether to get an IPv6 address by DHCP.
                          type: boolean
                        dhcp6Overrides:
                          description: Changes to the guest's DHCPv6 behaviour.
                          properties:
                            hostname:
                              description: The host name to send to the server.
                              maxLength: 1024
                              type: string
                            routeMetric:
                              description: The metric of the routes received.
                              format: int32
                              minimum: 0
                              type: integer
                            sendHostname:
                              description: Whether to send the host name to the server.
                              type: boolean
                            useDNS:
                              description: Whether to use the DNS servers received.
                              type: boolean
                            useDomains:
                              description: "Whether to use the domain received: true, false or route."
                              maxLength: 128
                              type: string
                            useHostname:
                              description: Whether to use the host name received.
                              type: boolean
                            useMTU:
                              description: Whether to use the MTU received.
                              type: boolean
                            useNTP:
                              description: Whether to use the NTP servers received.
                              type: boolean
                            useRoutes:
                              description: Whether to use the routes received.
                              maxLength: 128
                              type: string
                          type: object
                        gateway4:
                          description: The IPv4 gateway.
                          maxLength: 64
                          minLength: 1
                          type: string
                        gateway6:
                          description: The IPv6 gateway.
                          maxLength: 64
                          minLength: 1
                          type: string
                        ipAddrs:
                          description: Static addresses, in CIDR notation.
                          items:
                            maxLength: 39
                            minLength: 1
                            type: string
                          maxItems: 128
                          type: array
                          x-kubernetes-list-type: atomic
                        macAddr:
                          description: The MAC address. Defaults to one that vCenter picks.
                          maxLength: 23
                          minLength: 1
                          type: string
                        mtu:
                          description: The maximum transmission unit, in bytes.
                          format: int64
                          type: integer
                        nameservers:
                          description: The addresses of DNS servers.
                          items:
                            maxLength: 64
                            minLength: 1
                            type: string
                          maxItems: 128
                          type: array
                          x-kubernetes-list-type: atomic
                        networkName:
                          description: The name or inventory path of the network.
                          maxLength: 2048
                          minLength: 1
                          type: string
                        routes:
                          description: Static routes through this card.
                          items:
                            properties:
                              metric:
                                description: The cost; the lowest wins.
                                format: int32
                                minimum: 0
                                type: integer
                              to:
                                description: The destination.
                                maxLength: 39
                                minLength: 1
                                type: string
                              via:
                                description: The gateway.
                                maxLength: 39
                                minLength: 1
                                type: string
                            required:
                            - to
                            - via
                            - metric
                            type: object
                          maxItems: 512
                          type: array
                          x-kubernetes-list-type: atomic
                        searchDomains:
                          description: DNS search domains.
                          items:
                            maxLength: 1024
                            minLength: 1
                            type: string
                          maxItems: 128
                          type: array
                          x-kubernetes-list-type: atomic
                        skipIPAllocation:
                          description: Do not wait for this card to get an address.
                          type: boolean
                      required:
                      - networkName
                      type: object
                    maxItems: 128
                    type: array
                    x-kubernetes-list-type: atomic
                  routes:
                    description: Static routes for the whole machine.
                    items:
                      properties:
                        metric:
                          description: The cost; the lowest wins.
                          format: int32
                          minimum: 0
                          type: integer
                        to:
                          description: The destination.
                          maxLength: 39
                          minLength: 1
                          type: string
                        via:
                          description: The gateway.
                          maxLength: 39
                          minLength: 1
                          type: string
                      required:
                      - to
                      - via
                      - metric
                      type: object
                    maxItems: 512
                    type: array
                    x-kubernetes-list-type: atomic
                required:
                - devices
                type: object
              numCPUs:
                description: The number of virtual processors.
                format: int32
                minimum: 2
                type: integer
              numCoresPerSocket:
                description: The cores in each socket; 0 lets vSphere 8 choose at power-on.
                format: int32
                minimum: 0
                type: integer
              os:
                description: Linux, the default, or Windows.
                maxLength: 128
                minLength: 1
                type: string
              pciDevices:
                description: PCI and vGPU devices to pass through.
                items:
                  description: Either both ids, or a vGPU profile.
                  properties:
                    customLabel:
                      description: The hardware label that the device must have.
                      maxLength: 1024
                      minLength: 1
                      type: string
                    deviceId:
                      description: The PCI device id, in decimal.
                      format: int32
                      type: integer
                    vGPUProfile:
                      description: The name of a vGPU profile.
                      maxLength: 1024
                      minLength: 1
                      type: string
                    vendorId:
                      description: The PCI vendor id, in decimal.
                      format: int32
                      type: integer
                  type: object
                maxItems: 128
                type: array
                x-kubernetes-list-type: atomic
              powerOffMode:
                description: >-
                  Cut the power (hard, the default), shut the guest down (soft), or try that
                  first (trySoft).
                enum:
                - hard
                - soft
                - trySoft
                type: string
              resourcePool:
                description: The name or inventory path of the resource pool.
                maxLength: 2048
                minLength: 1
                type: string
              resources:
                description: Reservations, limits and shares of processor and memory.
                minProperties: 1
                properties:
                  limits:
                    description: The most that the VM may use.
                    minProperties: 1
                    properties:
                      cpu:
                        anyOf:
                        - type: integer
                        - type: string
                        description: Processor speed in hertz, such as 2G.
                        pattern: >-
                          ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                      memory:
                        anyOf:
                        - type: integer
                        - type: string
                        description: Memory in bytes, such as 4Gi.
                        pattern: >-
                          ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                    type: object
                  requests:
                    description: What is reserved for the VM.
                    minProperties: 1
                    properties:
                      cpu:
                        anyOf:
                        - type: integer
                        - type: string
                        description: Processor speed in hertz, such as 2G.
                        pattern: >-
                          ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                      memory:
                        anyOf:
                        - type: integer
                        - type: string
                        description: Memory in bytes, such as 4Gi.
                        pattern: >-
                          ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                    type: object
                  shares:
                    description: The VM's weight when resources are short.
                    minProperties: 1
                    properties:
                      cpu:
                        description: Shares of processor time.
                        format: int32
                        minimum: 1
                        type: integer
                      memory:
                        description: Shares of memory.
                        format: int32
                        minimum: 1
                        type: integer
                    type: object
                type: object
              server:
                description: "The vCenter: a host, host:port or URL."
                maxLength: 1024
                minLength: 1
                type: string
              snapshot:
                description: The snapshot for a linked clone. Defaults to the template's current one.
                maxLength: 1024
                minLength: 1
                type: string
              storagePolicyName:
                description: The storage policy that the datastore must satisfy.
                maxLength: 1024
                minLength: 1
                type: string
              tagIDs:
                description: The URNs of tags to attach.
                items:
                  maxLength: 1024
                  minLength: 1
                  type: string
                maxItems: 128
                type: array
                x-kubernetes-list-type: atomic
              template:
                description: The name, inventory path or instance UUID of the template to clone.
                maxLength: 2048
                minLength: 1
                type: string
              thumbprint:
                description: The SHA-1 or SHA-256 digest of the vCenter's certificate.
                maxLength: 1024
                minLength: 1
                type: string
            required:
            - template
            - network
            type: object
          status:
            description: What was last observed.
            minProperties: 1
            properties:
              addresses:
                description: The VM's IP addresses.
                items:
                  maxLength: 39
                  minLength: 1
                  type: string
                maxItems: 128
                type: array
                x-kubernetes-list-type: atomic
              cloneMode:
                description: The sort of clone that was made.
                enum:
                - fullClone
                - linkedClone
                type: string
              conditions:
                description: The state of the VM.
                items:
                  description: One aspect of an object's state.
                  properties:
                    lastTransitionTime:
                      description: When the status last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, for people.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: The generation of the object that was judged.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: Why, for programs.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: Whether it holds.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: The aspect, in CamelCase.
                      maxLength: 316
                      pattern: >-
                        ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              deprecated:
                description: Status kept for readers of older contracts.
                properties:
                  v1beta1:
                    description: Status for contract v1beta1.
                    properties:
                      conditions:
                        description: Conditions in the style of contract v1beta1.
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
                        description: A fault that will not pass, for people.
                        maxLength: 10240
                        minLength: 1
                        type: string
                      failureReason:
                        description: A fault that will not pass, for programs.
                        type: string
                    type: object
                type: object
              host:
                description: The host that the VM is on.
                maxLength: 1024
                minLength: 1
                type: string
              moduleUUID:
                description: The anti-affinity group that the VM is in.
                maxLength: 2048
                type: string
              network:
                description: The VM's network cards.
                items:
                  properties:
                    connected:
                      description: Whether the card is connected.
                      type: boolean
                    ipAddrs:
                      description: The addresses that the guest reports.
                      items:
                        maxLength: 39
                        minLength: 1
                        type: string
                      maxItems: 128
                      type: array
                      x-kubernetes-list-type: atomic
                    macAddr:
                      description: The card's MAC address.
                      maxLength: 17
                      minLength: 1
                      type: string
                    networkName:
                      description: The network that the card is on.
                      maxLength: 1024
                      minLength: 1
                      type: string
                  required:
                  - macAddr
                  type: object
                maxItems: 128
                type: array
                x-kubernetes-list-type: atomic
              ready:
                description: Whether the VM is running and has its addresses.
                type: boolean
              retryAfter:
                description: When a failed task may be tried again.
                format: date-time
                type: string
              snapshot:
                description: The snapshot that a linked clone was made from.
                maxLength: 1024
                minLength: 1
                type: string
              taskRef:
                description: The vCenter task that is running for this VM.
                maxLength: 2048
                minLength: 1
                type: string
              vmRef:
                description: The VM's managed object reference.
                maxLength: 2048
                minLength: 1
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
