---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-azure
    cluster.x-k8s.io/v1beta1: v1beta1
    clusterctl.cluster.x-k8s.io: ""
  name: azureasomanagedclusters.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    kind: AzureASOManagedCluster
    listKind: AzureASOManagedClusterList
    plural: azureasomanagedclusters
    singular: azureasomanagedcluster
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels['cluster\.x-k8s\.io/cluster-name']
      name: Cluster
      type: string
    - jsonPath: .status.ready
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    deprecated: true
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: What an AKS cluster rests on, such as its resource group and network.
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
                description: The API server's address, copied from the control plane by the provider.
                properties:
                  host:
                    description: Host name or address.
                    maxLength: 512
                    type: string
                  port:
                    description: TCP port.
                    format: int32
                    type: integer
                type: object
              resources:
                description: The Azure Service Operator objects to keep in being.
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
            type: object
          status:
            description: What was last observed.
            properties:
              conditions:
                description: The object's state, and what it waits for.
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
                description: Whether the object has been provisioned.
                type: boolean
              resources:
                description: The state of each embedded object.
                items:
                  properties:
                    ready:
                      description: Whether Azure Service Operator has brought Azure to its current spec.
                      type: boolean
                    resource:
                      description: Which object this is about.
                      properties:
                        group:
                          description: The object's API group.
                          type: string
                        kind:
                          description: The object's kind.
                          type: string
                        name:
                          description: The object's name.
                          type: string
                        version:
                          description: The object's API version.
                          type: string
                      required:
                      - group
                      - version
                      - kind
                      - name
                      type: object
                  required:
                  - resource
                  - ready
                  type: object
                type: array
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
    - jsonPath: .status.ready
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: What an AKS cluster rests on, such as its resource group and network.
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
                description: The API server's address, copied from the control plane by the provider.
                properties:
                  host:
                    description: Host name or address.
                    maxLength: 512
                    type: string
                  port:
                    description: TCP port.
                    format: int32
                    type: integer
                type: object
              resources:
                description: The Azure Service Operator objects to keep in being.
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
            type: object
          status:
            description: What was last observed.
            properties:
              conditions:
                description: The object's state, and what it waits for.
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
                description: Whether the object has been provisioned.
                type: boolean
              resources:
                description: The state of each embedded object.
                items:
                  properties:
                    ready:
                      description: Whether Azure Service Operator has brought Azure to its current spec.
                      type: boolean
                    resource:
                      description: Which object this is about.
                      properties:
                        group:
                          description: The object's API group.
                          type: string
                        kind:
                          description: The object's kind.
                          type: string
                        name:
                          description: The object's name.
                          type: string
                        version:
                          description: The object's API version.
                          type: string
                      required:
                      - group
                      - version
                      - kind
                      - name
                      type: object
                  required:
                  - resource
                  - ready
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
    cluster.x-k8s.io/provider: infrastructure-azure
    cluster.x-k8s.io/v1beta1: v1beta1
    clusterctl.cluster.x-k8s.io: ""
  name: azureasomanagedclustertemplates.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    kind: AzureASOManagedClusterTemplate
    listKind: AzureASOManagedClusterTemplateList
    plural: azureasomanagedclustertemplates
    singular: azureasomanagedclustertemplate
  scope: Namespaced
  versions:
  - deprecated: true
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A pattern for AzureASOManagedClusters.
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
                description: What each object is made from.
                properties:
                  spec:
                    description: The spec of each object made.
                    properties:
                      resources:
                        description: The Azure Service Operator objects to keep in being.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                    type: object
                type: object
            required:
            - template
            type: object
        type: object
    served: true
    storage: false
  - name: v1beta1
    schema:
      openAPIV3Schema:
        description: A pattern for AzureASOManagedClusters.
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
                description: What each object is made from.
                properties:
                  spec:
                    description: The spec of each object made.
                    properties:
                      resources:
                        description: The Azure Service Operator objects to keep in being.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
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
    cluster.x-k8s.io/provider: infrastructure-azure
    cluster.x-k8s.io/v1beta1: v1beta1
    clusterctl.cluster.x-k8s.io: ""
  name: azureasomanagedcontrolplanes.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    kind: AzureASOManagedControlPlane
    listKind: AzureASOManagedControlPlaneList
    plural: azureasomanagedcontrolplanes
    singular: azureasomanagedcontrolplane
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels['cluster\.x-k8s\.io/cluster-name']
      name: Cluster
      type: string
    - jsonPath: .status.ready
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    deprecated: true
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: An AKS cluster's control plane.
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
              resources:
                description: >-
                  The Azure Service Operator objects to keep in being, among them a
                  ManagedCluster.
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              version:
                description: The Kubernetes version. If unset, the ManagedCluster may state its own.
                type: string
            type: object
          status:
            description: What was last observed.
            properties:
              conditions:
                description: The object's state, and what it waits for.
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
              controlPlaneEndpoint:
                description: The API server's address.
                properties:
                  host:
                    description: Host name or address.
                    maxLength: 512
                    type: string
                  port:
                    description: TCP port.
                    format: int32
                    type: integer
                type: object
              initialized:
                description: Whether the API server has come up.
                type: boolean
              ready:
                description: Whether the object has been provisioned.
                type: boolean
              resources:
                description: The state of each embedded object.
                items:
                  properties:
                    ready:
                      description: Whether Azure Service Operator has brought Azure to its current spec.
                      type: boolean
                    resource:
                      description: Which object this is about.
                      properties:
                        group:
                          description: The object's API group.
                          type: string
                        kind:
                          description: The object's kind.
                          type: string
                        name:
                          description: The object's name.
                          type: string
                        version:
                          description: The object's API version.
                          type: string
                      required:
                      - group
                      - version
                      - kind
                      - name
                      type: object
                  required:
                  - resource
                  - ready
                  type: object
                type: array
              version:
                description: The Kubernetes version that the control plane runs.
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
    - jsonPath: .status.ready
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: An AKS cluster's control plane.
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
              resources:
                description: >-
                  The Azure Service Operator objects to keep in being, among them a
                  ManagedCluster.
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              version:
                description: The Kubernetes version. If unset, the ManagedCluster may state its own.
                type: string
            type: object
          status:
            description: What was last observed.
            properties:
              conditions:
                description: The object's state, and what it waits for.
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
              controlPlaneEndpoint:
                description: The API server's address.
                properties:
                  host:
                    description: Host name or address.
                    maxLength: 512
                    type: string
                  port:
                    description: TCP port.
                    format: int32
                    type: integer
                type: object
              initialized:
                description: Whether the API server has come up.
                type: boolean
              ready:
                description: Whether the object has been provisioned.
                type: boolean
              resources:
                description: The state of each embedded object.
                items:
                  properties:
                    ready:
                      description: Whether Azure Service Operator has brought Azure to its current spec.
                      type: boolean
                    resource:
                      description: Which object this is about.
                      properties:
                        group:
                          description: The object's API group.
                          type: string
                        kind:
                          description: The object's kind.
                          type: string
                        name:
                          description: The object's name.
                          type: string
                        version:
                          description: The object's API version.
                          type: string
                      required:
                      - group
                      - version
                      - kind
                      - name
                      type: object
                  required:
                  - resource
                  - ready
                  type: object
                type: array
              version:
                description: The Kubernetes version that the control plane runs.
                type: string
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
    cluster.x-k8s.io/provider: infrastructure-azure
    cluster.x-k8s.io/v1beta1: v1beta1
    clusterctl.cluster.x-k8s.io: ""
  name: azureasomanagedcontrolplanetemplates.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    kind: AzureASOManagedControlPlaneTemplate
    listKind: AzureASOManagedControlPlaneTemplateList
    plural: azureasomanagedcontrolplanetemplates
    singular: azureasomanagedcontrolplanetemplate
  scope: Namespaced
  versions:
  - deprecated: true
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A pattern for AzureASOManagedControlPlanes.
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
                description: What each object is made from.
                properties:
                  spec:
                    description: The spec of each object made.
                    properties:
                      resources:
                        description: >-
                          The Azure Service Operator objects to keep in being, among them a
                          ManagedCluster.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      version:
                        description: The Kubernetes version. If unset, the ManagedCluster may state its own.
                        type: string
                    type: object
                type: object
            required:
            - template
            type: object
        type: object
    served: true
    storage: false
  - name: v1beta1
    schema:
      openAPIV3Schema:
        description: A pattern for AzureASOManagedControlPlanes.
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
                description: What each object is made from.
                properties:
                  spec:
                    description: The spec of each object made.
                    properties:
                      resources:
                        description: >-
                          The Azure Service Operator objects to keep in being, among them a
                          ManagedCluster.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      version:
                        description: The Kubernetes version. If unset, the ManagedCluster may state its own.
                        type: string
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
    cluster.x-k8s.io/provider: infrastructure-azure
    cluster.x-k8s.io/v1beta1: v1beta1
    clusterctl.cluster.x-k8s.io: ""
  name: azureasomanagedmachinepools.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    kind: AzureASOManagedMachinePool
    listKind: AzureASOManagedMachinePoolList
    plural: azureasomanagedmachinepools
    singular: azureasomanagedmachinepool
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels['cluster\.x-k8s\.io/cluster-name']
      name: Cluster
      type: string
    - jsonPath: .status.ready
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    deprecated: true
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: One agent pool of an AKS cluster.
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
              providerIDList:
                description: The ids of the pool's Nodes, set by the provider.
                items:
                  type: string
                type: array
              resources:
                description: |-
                  The Azure Service Operator objects to keep in being, among them a
                  ManagedClustersAgentPool.
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
            type: object
          status:
            description: What was last observed.
            properties:
              conditions:
                description: The object's state, and what it waits for.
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
                description: Whether the object has been provisioned.
                type: boolean
              replicas:
                description: The number of machines that Azure last reported.
                format: int32
                type: integer
              resources:
                description: The state of each embedded object.
                items:
                  properties:
                    ready:
                      description: Whether Azure Service Operator has brought Azure to its current spec.
                      type: boolean
                    resource:
                      description: Which object this is about.
                      properties:
                        group:
                          description: The object's API group.
                          type: string
                        kind:
                          description: The object's kind.
                          type: string
                        name:
                          description: The object's name.
                          type: string
                        version:
                          description: The object's API version.
                          type: string
                      required:
                      - group
                      - version
                      - kind
                      - name
                      type: object
                  required:
                  - resource
                  - ready
                  type: object
                type: array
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
    - jsonPath: .status.ready
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: One agent pool of an AKS cluster.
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
              providerIDList:
                description: The ids of the pool's Nodes, set by the provider.
                items:
                  type: string
                type: array
              resources:
                description: |-
                  The Azure Service Operator objects to keep in being, among them a
                  ManagedClustersAgentPool.
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
            type: object
          status:
            description: What was last observed.
            properties:
              conditions:
                description: The object's state, and what it waits for.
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
                description: Whether the object has been provisioned.
                type: boolean
              replicas:
                description: The number of machines that Azure last reported.
                format: int32
                type: integer
              resources:
                description: The state of each embedded object.
                items:
                  properties:
                    ready:
                      description: Whether Azure Service Operator has brought Azure to its current spec.
                      type: boolean
                    resource:
                      description: Which object this is about.
                      properties:
                        group:
                          description: The object's API group.
                          type: string
                        kind:
                          description: The object's kind.
                          type: string
                        name:
                          description: The object's name.
                          type: string
                        version:
                          description: The object's API version.
                          type: string
                      required:
                      - group
                      - version
                      - kind
                      - name
                      type: object
                  required:
                  - resource
                  - ready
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
    cluster.x-k8s.io/provider: infrastructure-azure
    cluster.x-k8s.io/v1beta1: v1beta1
    clusterctl.cluster.x-k8s.io: ""
  name: azureasomanagedmachinepooltemplates.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    kind: AzureASOManagedMachinePoolTemplate
    listKind: AzureASOManagedMachinePoolTemplateList
    plural: azureasomanagedmachinepooltemplates
    singular: azureasomanagedmachinepooltemplate
  scope: Namespaced
  versions:
  - deprecated: true
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          A pattern for AzureASOManagedMachinePools. A pool's version comes from its MachinePool,
          so `version` is refused here.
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
                description: What each object is made from.
                properties:
                  spec:
                    description: The spec of each object made.
                    properties:
                      resources:
                        description: >-
                          The Azure Service Operator objects to keep in being, among them a
                          ManagedCluster.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      version:
                        description: The Kubernetes version. If unset, the ManagedCluster may state its own.
                        type: string
                    type: object
                type: object
            required:
            - template
            type: object
        type: object
    served: true
    storage: false
  - name: v1beta1
    schema:
      openAPIV3Schema:
        description: |-
          A pattern for AzureASOManagedMachinePools. A pool's version comes from its MachinePool,
          so `version` is refused here.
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
                description: What each object is made from.
                properties:
                  spec:
                    description: The spec of each object made.
                    properties:
                      resources:
                        description: >-
                          The Azure Service Operator objects to keep in being, among them a
                          ManagedCluster.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      version:
                        description: The Kubernetes version. If unset, the ManagedCluster may state its own.
                        type: string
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
    cluster.x-k8s.io/provider: infrastructure-azure
    cluster.x-k8s.io/v1beta1: v1beta1
    clusterctl.cluster.x-k8s.io: ""
  name: azureclusteridentities.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: AzureClusterIdentity
    listKind: AzureClusterIdentityList
    plural: azureclusteridentities
    singular: azureclusteridentity
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.type
      name: Type
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: A way to log in to Azure, and the namespaces whose clusters may use it.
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
                description: "Whose clusters may use the identity: nobody's if unset, and everybody's if empty."
                properties:
                  list:
                    description: Namespaces by name. An empty list names none.
                    items:
                      type: string
                    type: array
                  selector:
                    description: Further namespaces, by label. An empty selector chooses none.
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
              certPath:
                description: A certificate file in the manager's container, used in place of the Secret.
                type: string
              clientID:
                description: The id of the application or managed identity.
                type: string
              clientSecret:
                description: The Secret that holds a service principal's password or certificate.
                properties:
                  name:
                    description: The Secret's name.
                    type: string
                  namespace:
                    description: The Secret's namespace, if it is not the identity's.
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              resourceID:
                description: "Deprecated: the managed identity's resource id. The client id chooses the identity."
                type: string
              tenantID:
                description: The Entra tenant.
                type: string
              type:
                description: How to log in. ManualServicePrincipal is an older name for ServicePrincipal.
                enum:
                - ServicePrincipal
                - UserAssignedMSI
                - ManualServicePrincipal
                - ServicePrincipalCertificate
                - WorkloadIdentity
                - UserAssignedIdentityCredential
                type: string
              userAssignedIdentityCredentialsCloudType:
                description: "That file's cloud: public, usgovernment or china. If unset, the cluster's."
                type: string
              userAssignedIdentityCredentialsPath:
                description: >-
                  The credentials file of a UserAssignedIdentityCredential, in the manager's
                  container.
                type: string
            required:
            - type
            - clientID
            - tenantID
            type: object
          status:
            description: What was last observed.
            properties:
              conditions:
                description: The identity's state.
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
    cluster.x-k8s.io/provider: infrastructure-azure
    cluster.x-k8s.io/v1beta1: v1beta1
    clusterctl.cluster.x-k8s.io: ""
  name: azureclusters.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: AzureCluster
    listKind: AzureClusterList
    plural: azureclusters
    singular: azurecluster
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
      name: Cluster
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .spec.resourceGroup
      name: Resource Group
      priority: 1
      type: string
    - jsonPath: .spec.subscriptionID
      name: SubscriptionID
      priority: 1
      type: string
    - jsonPath: .spec.location
      name: Location
      priority: 1
      type: string
    - jsonPath: .spec.controlPlaneEndpoint.host
      name: Endpoint
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: The network and load balancers of a self-managed cluster in Azure.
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
                description: Tags for every resource that is made for the cluster.
                type: object
              azureEnvironment:
                description: AzurePublicCloud, AzureUSGovernmentCloud or AzureChinaCloud.
                type: string
              bastionSpec:
                description: A way in for administrators.
                properties:
                  azureBastion:
                    description: An Azure Bastion host. Once set, it cannot be changed or removed.
                    properties:
                      enableTunneling:
                        default: false
                        description: Whether native clients can connect. It needs the Standard tier.
                        type: boolean
                      name:
                        description: The host's name.
                        type: string
                      publicIP:
                        description: The host's address.
                        properties:
                          dnsName:
                            description: A host name, whose first label Azure registers for the address.
                            type: string
                          ipTags:
                            description: Tags that choose how Azure routes the address.
                            items:
                              properties:
                                tag:
                                  description: Its value, such as Internet.
                                  type: string
                                type:
                                  description: The sort of tag, such as RoutingPreference.
                                  type: string
                              required:
                              - type
                              - tag
                              type: object
                            type: array
                          name:
                            description: The address's name. It is made unless it exists.
                            type: string
                        required:
                        - name
                        type: object
                      sku:
                        default: Basic
                        description: The host's tier.
                        enum:
                        - Basic
                        - Standard
                        type: string
                      subnet:
                        description: The host's subnet, which Azure wants named AzureBastionSubnet.
                        properties:
                          cidrBlocks:
                            description: The address ranges. The provider reports here those of an existing subnet.
                            items:
                              type: string
                            type: array
                          id:
                            description: >-
                              The subnet's resource id. Set it on an existing subnet that is to get no NAT
                              gateway.
                            type: string
                          name:
                            description: The subnet's name. It is made unless it exists.
                            type: string
                          natGateway:
                            description: The NAT gateway for outbound traffic.
                            properties:
                              id:
                                description: The gateway's resource id, set by the provider.
                                type: string
                              ip:
                                description: The gateway's address.
                                properties:
                                  dnsName:
                                    description: A host name, whose first label Azure registers for the address.
                                    type: string
                                  ipTags:
                                    description: Tags that choose how Azure routes the address.
                                    items:
                                      properties:
                                        tag:
                                          description: Its value, such as Internet.
                                          type: string
                                        type:
                                          description: The sort of tag, such as RoutingPreference.
                                          type: string
                                      required:
                                      - type
                                      - tag
                                      type: object
                                    type: array
                                  name:
                                    description: The address's name. It is made unless it exists.
                                    type: string
                                required:
                                - name
                                type: object
                              name:
                                description: The gateway's name. It is made unless it exists.
                                type: string
                              zones:
                                description: The zone to put the gateway in.
                                items:
                                  type: string
                                type: array
                            required:
                            - name
                            type: object
                          privateEndpoints:
                            description: Services to give an address in this subnet.
                            items:
                              properties:
                                applicationSecurityGroups:
                                  description: The resource ids of application security groups to join.
                                  items:
                                    type: string
                                  type: array
                                customNetworkInterfaceName:
                                  description: A name for the endpoint's network interface.
                                  type: string
                                location:
                                  description: The endpoint's region, if it is not the cluster's.
                                  type: string
                                manualApproval:
                                  description: Whether the service's owner must approve the connections.
                                  type: boolean
                                name:
                                  description: The endpoint's name.
                                  type: string
                                privateIPAddresses:
                                  description: Fixed addresses in the subnet.
                                  items:
                                    type: string
                                  type: array
                                privateLinkServiceConnections:
                                  description: The services that it leads to.
                                  items:
                                    properties:
                                      groupIDs:
                                        description: The parts of the service to connect to, such as blob.
                                        items:
                                          type: string
                                        type: array
                                      name:
                                        description: The connection's name.
                                        type: string
                                      privateLinkServiceID:
                                        description: The service's resource id.
                                        type: string
                                      requestMessage:
                                        description: A note to whoever approves the connection.
                                        maxLength: 140
                                        type: string
                                    type: object
                                  type: array
                              required:
                              - name
                              type: object
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          role:
                            description: Whose machines it holds; cluster stands for both control-plane and node.
                            enum:
                            - node
                            - control-plane
                            - cluster
                            - bastion
                            type: string
                          routeTable:
                            description: The route table, which is made only together with the network.
                            properties:
                              id:
                                description: The table's resource id, which must agree with its name.
                                type: string
                              name:
                                description: The table's name.
                                type: string
                            required:
                            - name
                            type: object
                          securityGroup:
                            description: The network security group, which is made only together with the network.
                            properties:
                              id:
                                description: The group's resource id, which must agree with its name.
                                type: string
                              name:
                                description: The group's name.
                                type: string
                              securityRules:
                                description: Rules to keep in the group, beside those that others add.
                                items:
                                  properties:
                                    action:
                                      default: Allow
                                      description: What happens to traffic that matches.
                                      enum:
                                      - Allow
                                      - Deny
                                      type: string
                                    description:
                                      description: What the rule is for.
                                      type: string
                                    destination:
                                      description: An address range, a service tag or *.
                                      type: string
                                    destinationPorts:
                                      description: A port, a range of ports or *.
                                      type: string
                                    direction:
                                      description: The traffic that it matches.
                                      enum:
                                      - Inbound
                                      - Outbound
                                      type: string
                                    name:
                                      description: The rule's name.
                                      type: string
                                    priority:
                                      description: From 100 to 4096. The matching rule with the lowest number decides.
                                      format: int32
                                      type: integer
                                    protocol:
                                      description: The protocol that it matches.
                                      enum:
                                      - Tcp
                                      - Udp
                                      - Icmp
                                      - "*"
                                      type: string
                                    source:
                                      description: An address range, a service tag or *.
                                      type: string
                                    sourcePorts:
                                      description: A port, a range of ports or *.
                                      type: string
                                    sources:
                                      description: Several address ranges, in place of source.
                                      items:
                                        type: string
                                      type: array
                                  required:
                                  - name
                                  - description
                                  - protocol
                                  - direction
                                  type: object
                                type: array
                                x-kubernetes-list-map-keys:
                                - name
                                x-kubernetes-list-type: map
                              tags:
                                additionalProperties:
                                  type: string
                                description: More tags for the group.
                                type: object
                            required:
                            - name
                            type: object
                          serviceEndpoints:
                            description: Azure services to reach over Azure's own network.
                            items:
                              properties:
                                locations:
                                  description: The regions in which to reach it, or *.
                                  items:
                                    type: string
                                  type: array
                                service:
                                  description: The service, such as Microsoft.Storage.
                                  type: string
                              required:
                              - service
                              - locations
                              type: object
                            type: array
                            x-kubernetes-list-map-keys:
                            - service
                            x-kubernetes-list-type: map
                        required:
                        - name
                        - role
                        type: object
                    type: object
                type: object
              cloudProviderConfigOverrides:
                description: Settings for the cloud provider, which go into azure.json.
                properties:
                  backOffs:
                    description: How the cloud provider retries.
                    properties:
                      cloudProviderBackoff:
                        description: Whether failed requests are retried.
                        type: boolean
                      cloudProviderBackoffDuration:
                        description: The first delay, in seconds.
                        type: integer
                      cloudProviderBackoffExponent:
                        anyOf:
                        - type: integer
                        - type: string
                        description: The factor by which the delay grows.
                        pattern: >-
                          ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                      cloudProviderBackoffJitter:
                        anyOf:
                        - type: integer
                        - type: string
                        description: The share of the delay that is random.
                        pattern: >-
                          ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                      cloudProviderBackoffRetries:
                        description: How often.
                        type: integer
                    type: object
                  rateLimits:
                    description: Limits on the cloud provider's requests to Azure.
                    items:
                      properties:
                        config:
                          description: The limit.
                          properties:
                            cloudProviderRateLimit:
                              description: Whether the limit applies.
                              type: boolean
                            cloudProviderRateLimitBucket:
                              description: The largest burst of reads.
                              type: integer
                            cloudProviderRateLimitBucketWrite:
                              description: The largest burst of writes.
                              type: integer
                            cloudProviderRateLimitQPS:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Reads each second.
                              pattern: >-
                                ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                              x-kubernetes-int-or-string: true
                            cloudProviderRateLimitQPSWrite:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Writes each second.
                              pattern: >-
                                ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                              x-kubernetes-int-or-string: true
                          type: object
                        name:
                          description: The requests that are limited.
                          enum:
                          - defaultRateLimit
                          - routeRateLimit
                          - subnetsRateLimit
                          - interfaceRateLimit
                          - routeTableRateLimit
                          - loadBalancerRateLimit
                          - publicIPAddressRateLimit
                          - securityGroupRateLimit
                          - virtualMachineRateLimit
                          - storageAccountRateLimit
                          - diskRateLimit
                          - snapshotRateLimit
                          - virtualMachineScaleSetRateLimit
                          - virtualMachineSizesRateLimit
                          - availabilitySetRateLimit
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                type: object
              controlPlaneEnabled:
                default: true
                description: Whether to make a subnet and a load balancer for the control plane.
                type: boolean
              controlPlaneEndpoint:
                description: The API server's address. If unset, the provider fills in the load balancer's.
                properties:
                  host:
                    description: Host name or address.
                    maxLength: 512
                    type: string
                  port:
                    description: TCP port.
                    format: int32
                    type: integer
                type: object
              extendedLocation:
                description: An edge zone to build in. It needs the EdgeZone feature gate.
                properties:
                  name:
                    description: The edge zone's name.
                    type: string
                  type:
                    description: The sort of location.
                    enum:
                    - EdgeZone
                    type: string
                required:
                - name
                - type
                type: object
              failureDomains:
                additionalProperties:
                  description: An availability zone.
                  properties:
                    attributes:
                      additionalProperties:
                        type: string
                      description: Facts about the zone, which are passed on to the Cluster.
                      type: object
                    controlPlane:
                      description: Whether control plane machines may be placed here.
                      type: boolean
                  type: object
                description: >-
                  The region's zones that are listed here without controlPlane get no control
                  plane machines.
                type: object
              identityRef:
                description: The AzureClusterIdentity to log in with.
                properties:
                  apiVersion:
                    description: The object's group and version.
                    type: string
                  fieldPath:
                    description: A part of the object.
                    type: string
                  kind:
                    description: The object's kind.
                    type: string
                  name:
                    description: The object's name.
                    type: string
                  namespace:
                    description: The object's namespace, if it is not that of the referrer.
                    type: string
                  resourceVersion:
                    description: One revision of the object.
                    type: string
                  uid:
                    description: The object's UID.
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              location:
                description: The Azure region, such as westeurope.
                type: string
              networkSpec:
                description: The cluster's network.
                properties:
                  additionalAPIServerLBPorts:
                    description: More ports that the API server's load balancer forwards.
                    items:
                      properties:
                        name:
                          description: The rule's name.
                          type: string
                        port:
                          description: The TCP port, on both sides.
                          format: int32
                          type: integer
                      required:
                      - name
                      - port
                      type: object
                    type: array
                  apiServerLB:
                    description: The load balancer in front of the API server.
                    properties:
                      availabilityZones:
                        description: The zones that serve its addresses.
                        items:
                          pattern: ^[1-3]$
                          type: string
                        maxItems: 3
                        type: array
                        x-kubernetes-list-type: set
                      backendPool:
                        description: The pool that machines join.
                        properties:
                          name:
                            description: The pool's name.
                            type: string
                        type: object
                      frontendIPs:
                        description: The addresses. Those of an outbound load balancer follow from frontendIPsCount.
                        items:
                          properties:
                            name:
                              description: The front end's name.
                              minLength: 1
                              type: string
                            privateIP:
                              description: An address in the control plane's subnet.
                              type: string
                            publicIP:
                              description: A public address.
                              properties:
                                dnsName:
                                  description: A host name, whose first label Azure registers for the address.
                                  type: string
                                ipTags:
                                  description: Tags that choose how Azure routes the address.
                                  items:
                                    properties:
                                      tag:
                                        description: Its value, such as Internet.
                                        type: string
                                      type:
                                        description: The sort of tag, such as RoutingPreference.
                                        type: string
                                    required:
                                    - type
                                    - tag
                                    type: object
                                  type: array
                                name:
                                  description: The address's name. It is made unless it exists.
                                  type: string
                              required:
                              - name
                              type: object
                          required:
                          - name
                          type: object
                        type: array
                      frontendIPsCount:
                        description: How many addresses an outbound load balancer has, at most 16.
                        format: int32
                        type: integer
                      id:
                        description: The load balancer's resource id, which must agree with its name.
                        type: string
                      idleTimeoutInMinutes:
                        description: How long an idle connection is kept, from 4 to 30.
                        format: int32
                        type: integer
                      name:
                        description: The load balancer's name.
                        type: string
                      sku:
                        description: The tier, which must be Standard.
                        type: string
                      type:
                        description: Public or Internal. An outbound load balancer is always public.
                        type: string
                    type: object
                  controlPlaneOutboundLB:
                    description: A load balancer for the outbound traffic of a private cluster's control plane.
                    properties:
                      availabilityZones:
                        description: The zones that serve its addresses.
                        items:
                          pattern: ^[1-3]$
                          type: string
                        maxItems: 3
                        type: array
                        x-kubernetes-list-type: set
                      backendPool:
                        description: The pool that machines join.
                        properties:
                          name:
                            description: The pool's name.
                            type: string
                        type: object
                      frontendIPs:
                        description: The addresses. Those of an outbound load balancer follow from frontendIPsCount.
                        items:
                          properties:
                            name:
                              description: The front end's name.
                              minLength: 1
                              type: string
                            privateIP:
                              description: An address in the control plane's subnet.
                              type: string
                            publicIP:
                              description: A public address.
                              properties:
                                dnsName:
                                  description: A host name, whose first label Azure registers for the address.
                                  type: string
                                ipTags:
                                  description: Tags that choose how Azure routes the address.
                                  items:
                                    properties:
                                      tag:
                                        description: Its value, such as Internet.
                                        type: string
                                      type:
                                        description: The sort of tag, such as RoutingPreference.
                                        type: string
                                    required:
                                    - type
                                    - tag
                                    type: object
                                  type: array
                                name:
                                  description: The address's name. It is made unless it exists.
                                  type: string
                              required:
                              - name
                              type: object
                          required:
                          - name
                          type: object
                        type: array
                      frontendIPsCount:
                        description: How many addresses an outbound load balancer has, at most 16.
                        format: int32
                        type: integer
                      id:
                        description: The load balancer's resource id, which must agree with its name.
                        type: string
                      idleTimeoutInMinutes:
                        description: How long an idle connection is kept, from 4 to 30.
                        format: int32
                        type: integer
                      name:
                        description: The load balancer's name.
                        type: string
                      sku:
                        description: The tier, which must be Standard.
                        type: string
                      type:
                        description: Public or Internal. An outbound load balancer is always public.
                        type: string
                    type: object
                  nodeOutboundLB:
                    description: A load balancer for the nodes' outbound traffic.
                    properties:
                      availabilityZones:
                        description: The zones that serve its addresses.
                        items:
                          pattern: ^[1-3]$
                          type: string
                        maxItems: 3
                        type: array
                        x-kubernetes-list-type: set
                      backendPool:
                        description: The pool that machines join.
                        properties:
                          name:
                            description: The pool's name.
                            type: string
                        type: object
                      frontendIPs:
                        description: The addresses. Those of an outbound load balancer follow from frontendIPsCount.
                        items:
                          properties:
                            name:
                              description: The front end's name.
                              minLength: 1
                              type: string
                            privateIP:
                              description: An address in the control plane's subnet.
                              type: string
                            publicIP:
                              description: A public address.
                              properties:
                                dnsName:
                                  description: A host name, whose first label Azure registers for the address.
                                  type: string
                                ipTags:
                                  description: Tags that choose how Azure routes the address.
                                  items:
                                    properties:
                                      tag:
                                        description: Its value, such as Internet.
                                        type: string
                                      type:
                                        description: The sort of tag, such as RoutingPreference.
                                        type: string
                                    required:
                                    - type
                                    - tag
                                    type: object
                                  type: array
                                name:
                                  description: The address's name. It is made unless it exists.
                                  type: string
                              required:
                              - name
                              type: object
                          required:
                          - name
                          type: object
                        type: array
                      frontendIPsCount:
                        description: How many addresses an outbound load balancer has, at most 16.
                        format: int32
                        type: integer
                      id:
                        description: The load balancer's resource id, which must agree with its name.
                        type: string
                      idleTimeoutInMinutes:
                        description: How long an idle connection is kept, from 4 to 30.
                        format: int32
                        type: integer
                      name:
                        description: The load balancer's name.
                        type: string
                      sku:
                        description: The tier, which must be Standard.
                        type: string
                      type:
                        description: Public or Internal. An outbound load balancer is always public.
                        type: string
                    type: object
                  privateDNSZone:
                    description: None leaves a private cluster's DNS to you.
                    enum:
                    - System
                    - None
                    type: string
                  privateDNSZoneName:
                    description: A private cluster's DNS zone. If unset, the cluster's name followed by .capz.io.
                    type: string
                  privateDNSZoneResourceGroup:
                    description: The resource group of that zone, if it is not the cluster's.
                    type: string
                  subnets:
                    description: >-
                      The subnets. If there are none, one is made for the control plane and one for
                      nodes.
                    items:
                      properties:
                        cidrBlocks:
                          description: The address ranges. The provider reports here those of an existing subnet.
                          items:
                            type: string
                          type: array
                        id:
                          description: >-
                            The subnet's resource id. Set it on an existing subnet that is to get no NAT
                            gateway.
                          type: string
                        name:
                          description: The subnet's name. It is made unless it exists.
                          type: string
                        natGateway:
                          description: The NAT gateway for outbound traffic.
                          properties:
                            id:
                              description: The gateway's resource id, set by the provider.
                              type: string
                            ip:
                              description: The gateway's address.
                              properties:
                                dnsName:
                                  description: A host name, whose first label Azure registers for the address.
                                  type: string
                                ipTags:
                                  description: Tags that choose how Azure routes the address.
                                  items:
                                    properties:
                                      tag:
                                        description: Its value, such as Internet.
                                        type: string
                                      type:
                                        description: The sort of tag, such as RoutingPreference.
                                        type: string
                                    required:
                                    - type
                                    - tag
                                    type: object
                                  type: array
                                name:
                                  description: The address's name. It is made unless it exists.
                                  type: string
                              required:
                              - name
                              type: object
                            name:
                              description: The gateway's name. It is made unless it exists.
                              type: string
                            zones:
                              description: The zone to put the gateway in.
                              items:
                                type: string
                              type: array
                          required:
                          - name
                          type: object
                        privateEndpoints:
                          description: Services to give an address in this subnet.
                          items:
                            properties:
                              applicationSecurityGroups:
                                description: The resource ids of application security groups to join.
                                items:
                                  type: string
                                type: array
                              customNetworkInterfaceName:
                                description: A name for the endpoint's network interface.
                                type: string
                              location:
                                description: The endpoint's region, if it is not the cluster's.
                                type: string
                              manualApproval:
                                description: Whether the service's owner must approve the connections.
                                type: boolean
                              name:
                                description: The endpoint's name.
                                type: string
                              privateIPAddresses:
                                description: Fixed addresses in the subnet.
                                items:
                                  type: string
                                type: array
                              privateLinkServiceConnections:
                                description: The services that it leads to.
                                items:
                                  properties:
                                    groupIDs:
                                      description: The parts of the service to connect to, such as blob.
                                      items:
                                        type: string
                                      type: array
                                    name:
                                      description: The connection's name.
                                      type: string
                                    privateLinkServiceID:
                                      description: The service's resource id.
                                      type: string
                                    requestMessage:
                                      description: A note to whoever approves the connection.
                                      maxLength: 140
                                      type: string
                                  type: object
                                type: array
                            required:
                            - name
                            type: object
                          type: array
                          x-kubernetes-list-map-keys:
                          - name
                          x-kubernetes-list-type: map
                        role:
                          description: Whose machines it holds; cluster stands for both control-plane and node.
                          enum:
                          - node
                          - control-plane
                          - cluster
                          - bastion
                          type: string
                        routeTable:
                          description: The route table, which is made only together with the network.
                          properties:
                            id:
                              description: The table's resource id, which must agree with its name.
                              type: string
                            name:
                              description: The table's name.
                              type: string
                          required:
                          - name
                          type: object
                        securityGroup:
                          description: The network security group, which is made only together with the network.
                          properties:
                            id:
                              description: The group's resource id, which must agree with its name.
                              type: string
                            name:
                              description: The group's name.
                              type: string
                            securityRules:
                              description: Rules to keep in the group, beside those that others add.
                              items:
                                properties:
                                  action:
                                    default: Allow
                                    description: What happens to traffic that matches.
                                    enum:
                                    - Allow
                                    - Deny
                                    type: string
                                  description:
                                    description: What the rule is for.
                                    type: string
                                  destination:
                                    description: An address range, a service tag or *.
                                    type: string
                                  destinationPorts:
                                    description: A port, a range of ports or *.
                                    type: string
                                  direction:
                                    description: The traffic that it matches.
                                    enum:
                                    - Inbound
                                    - Outbound
                                    type: string
                                  name:
                                    description: The rule's name.
                                    type: string
                                  priority:
                                    description: From 100 to 4096. The matching rule with the lowest number decides.
                                    format: int32
                                    type: integer
                                  protocol:
                                    description: The protocol that it matches.
                                    enum:
                                    - Tcp
                                    - Udp
                                    - Icmp
                                    - "*"
                                    type: string
                                  source:
                                    description: An address range, a service tag or *.
                                    type: string
                                  sourcePorts:
                                    description: A port, a range of ports or *.
                                    type: string
                                  sources:
                                    description: Several address ranges, in place of source.
                                    items:
                                      type: string
                                    type: array
                                required:
                                - name
                                - description
                                - protocol
                                - direction
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - name
                              x-kubernetes-list-type: map
                            tags:
                              additionalProperties:
                                type: string
                              description: More tags for the group.
                              type: object
                          required:
                          - name
                          type: object
                        serviceEndpoints:
                          description: Azure services to reach over Azure's own network.
                          items:
                            properties:
                              locations:
                                description: The regions in which to reach it, or *.
                                items:
                                  type: string
                                type: array
                              service:
                                description: The service, such as Microsoft.Storage.
                                type: string
                            required:
                            - service
                            - locations
                            type: object
                          type: array
                          x-kubernetes-list-map-keys:
                          - service
                          x-kubernetes-list-type: map
                      required:
                      - name
                      - role
                      type: object
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  vnet:
                    description: The virtual network, which is made unless it exists.
                    properties:
                      cidrBlocks:
                        description: The address space.
                        items:
                          type: string
                        type: array
                      id:
                        description: The network's resource id, set by the provider.
                        type: string
                      name:
                        description: The network's name.
                        type: string
                      peerings:
                        description: Other networks of the subscription to peer with, in both directions.
                        items:
                          properties:
                            forwardPeeringProperties:
                              description: The peering from the cluster's network to the other.
                              properties:
                                allowForwardedTraffic:
                                  description: Whether traffic that the remote network only forwards is let in.
                                  type: boolean
                                allowGatewayTransit:
                                  description: Whether the remote network may use this one's gateways.
                                  type: boolean
                                allowVirtualNetworkAccess:
                                  description: Whether machines here can reach those of the remote network.
                                  type: boolean
                                useRemoteGateways:
                                  description: Whether this network uses the remote one's gateways.
                                  type: boolean
                              type: object
                            remoteVnetName:
                              description: The other network's name.
                              type: string
                            resourceGroup:
                              description: The other network's resource group, if it is not the cluster's.
                              type: string
                            reversePeeringProperties:
                              description: The peering from the other network to the cluster's.
                              properties:
                                allowForwardedTraffic:
                                  description: Whether traffic that the remote network only forwards is let in.
                                  type: boolean
                                allowGatewayTransit:
                                  description: Whether the remote network may use this one's gateways.
                                  type: boolean
                                allowVirtualNetworkAccess:
                                  description: Whether machines here can reach those of the remote network.
                                  type: boolean
                                useRemoteGateways:
                                  description: Whether this network uses the remote one's gateways.
                                  type: boolean
                              type: object
                          required:
                          - remoteVnetName
                          type: object
                        type: array
                      resourceGroup:
                        description: The network's resource group, if it is not the cluster's.
                        type: string
                      tags:
                        additionalProperties:
                          type: string
                        description: Tags to make the network with. The provider then reports here those that it has.
                        type: object
                    required:
                    - name
                    type: object
                type: object
              resourceGroup:
                description: The resource group, which is made unless it exists. If unset, the object's name.
                type: string
              subscriptionID:
                description: The subscription. If unset, the manager's AZURE_SUBSCRIPTION_ID.
                type: string
            required:
            - location
            type: object
          status:
            description: What was last observed.
            properties:
              conditions:
                description: The object's state, and what it waits for.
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
                  description: An availability zone.
                  properties:
                    attributes:
                      additionalProperties:
                        type: string
                      description: Facts about the zone, which are passed on to the Cluster.
                      type: object
                    controlPlane:
                      description: Whether control plane machines may be placed here.
                      type: boolean
                  type: object
                description: The region's availability zones.
                type: object
              longRunningOperationStates:
                description: Operations that are under way in Azure.
                items:
                  description: A long-running operation in Azure.
                  properties:
                    data:
                      description: What is needed to resume polling, in base64.
                      type: string
                    name:
                      description: The resource's name.
                      type: string
                    resourceGroup:
                      description: The resource's group.
                      type: string
                    serviceName:
                      description: The sort of resource that is worked on.
                      type: string
                    type:
                      description: The request's method, such as PUT or DELETE.
                      type: string
                  required:
                  - type
                  - serviceName
                  - name
                  - data
                  type: object
                type: array
              ready:
                description: Whether the network has been provisioned.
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
    cluster.x-k8s.io/provider: infrastructure-azure
    cluster.x-k8s.io/v1beta1: v1beta1
    clusterctl.cluster.x-k8s.io: ""
  name: azureclustertemplates.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: AzureClusterTemplate
    listKind: AzureClusterTemplateList
    plural: azureclustertemplates
    singular: azureclustertemplate
  scope: Namespaced
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        description: A pattern for AzureClusters.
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
                description: What each object is made from.
                properties:
                  spec:
                    description: The spec of each object made, without the names that differ between clusters.
                    properties:
                      additionalTags:
                        additionalProperties:
                          type: string
                        description: Tags for every resource that is made for the cluster.
                        type: object
                      azureEnvironment:
                        description: AzurePublicCloud, AzureUSGovernmentCloud or AzureChinaCloud.
                        type: string
                      bastionSpec:
                        description: A way in for administrators.
                        properties:
                          azureBastion:
                            description: An Azure Bastion host. Once set, it cannot be changed or removed.
                            properties:
                              subnet:
                                description: The host's subnet, which Azure wants named AzureBastionSubnet.
                                properties:
                                  cidrBlocks:
                                    description: The address ranges. The provider reports here those of an existing subnet.
                                    items:
                                      type: string
                                    type: array
                                  name:
                                    description: The subnet's name. It is made unless it exists.
                                    type: string
                                  natGateway:
                                    description: The NAT gateway for outbound traffic.
                                    properties:
                                      name:
                                        description: The gateway's name. It is made unless it exists.
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  privateEndpoints:
                                    description: Services to give an address in this subnet.
                                    items:
                                      properties:
                                        applicationSecurityGroups:
                                          description: The resource ids of application security groups to join.
                                          items:
                                            type: string
                                          type: array
                                        customNetworkInterfaceName:
                                          description: A name for the endpoint's network interface.
                                          type: string
                                        location:
                                          description: The endpoint's region, if it is not the cluster's.
                                          type: string
                                        manualApproval:
                                          description: Whether the service's owner must approve the connections.
                                          type: boolean
                                        name:
                                          description: The endpoint's name.
                                          type: string
                                        privateIPAddresses:
                                          description: Fixed addresses in the subnet.
                                          items:
                                            type: string
                                          type: array
                                        privateLinkServiceConnections:
                                          description: The services that it leads to.
                                          items:
                                            properties:
                                              groupIDs:
                                                description: The parts of the service to connect to, such as blob.
                                                items:
                                                  type: string
                                                type: array
                                              name:
                                                description: The connection's name.
                                                type: string
                                              privateLinkServiceID:
                                                description: The service's resource id.
                                                type: string
                                              requestMessage:
                                                description: A note to whoever approves the connection.
                                                maxLength: 140
                                                type: string
                                            type: object
                                          type: array
                                      required:
                                      - name
                                      type: object
                                    type: array
                                    x-kubernetes-list-map-keys:
                                    - name
                                    x-kubernetes-list-type: map
                                  role:
                                    description: Whose machines it holds; cluster stands for both control-plane and node.
                                    enum:
                                    - node
                                    - control-plane
                                    - cluster
                                    - bastion
                                    type: string
                                  securityGroup:
                                    description: The network security group, which is made only together with the network.
                                    properties:
                                      securityRules:
                                        description: Rules to keep in the group, beside those that others add.
                                        items:
                                          properties:
                                            action:
                                              default: Allow
                                              description: What happens to traffic that matches.
                                              enum:
                                              - Allow
                                              - Deny
                                              type: string
                                            description:
                                              description: What the rule is for.
                                              type: string
                                            destination:
                                              description: An address range, a service tag or *.
                                              type: string
                                            destinationPorts:
                                              description: A port, a range of ports or *.
                                              type: string
                                            direction:
                                              description: The traffic that it matches.
                                              enum:
                                              - Inbound
                                              - Outbound
                                              type: string
                                            name:
                                              description: The rule's name.
                                              type: string
                                            priority:
                                              description: From 100 to 4096. The matching rule with the lowest number decides.
                                              format: int32
                                              type: integer
                                            protocol:
                                              description: The protocol that it matches.
                                              enum:
                                              - Tcp
                                              - Udp
                                              - Icmp
                                              - "*"
                                              type: string
                                            source:
                                              description: An address range, a service tag or *.
                                              type: string
                                            sourcePorts:
                                              description: A port, a range of ports or *.
                                              type: string
                                            sources:
                                              description: Several address ranges, in place of source.
                                              items:
                                                type: string
                                              type: array
                                          required:
                                          - name
                                          - description
                                          - protocol
                                          - direction
                                          type: object
                                        type: array
                                        x-kubernetes-list-map-keys:
                                        - name
                                        x-kubernetes-list-type: map
                                      tags:
                                        additionalProperties:
                                          type: string
                                        description: More tags for the group.
                                        type: object
                                    type: object
                                  serviceEndpoints:
                                    description: Azure services to reach over Azure's own network.
                                    items:
                                      properties:
                                        locations:
                                          description: The regions in which to reach it, or *.
                                          items:
                                            type: string
                                          type: array
                                        service:
                                          description: The service, such as Microsoft.Storage.
                                          type: string
                                      required:
                                      - service
                                      - locations
                                      type: object
                                    type: array
                                    x-kubernetes-list-map-keys:
                                    - service
                                    x-kubernetes-list-type: map
                                required:
                                - name
                                - role
                                type: object
                            type: object
                        type: object
                      cloudProviderConfigOverrides:
                        description: Settings for the cloud provider, which go into azure.json.
                        properties:
                          backOffs:
                            description: How the cloud provider retries.
                            properties:
                              cloudProviderBackoff:
                                description: Whether failed requests are retried.
                                type: boolean
                              cloudProviderBackoffDuration:
                                description: The first delay, in seconds.
                                type: integer
                              cloudProviderBackoffExponent:
                                anyOf:
                                - type: integer
                                - type: string
                                description: The factor by which the delay grows.
                                pattern: >-
                                  ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                              cloudProviderBackoffJitter:
                                anyOf:
                                - type: integer
                                - type: string
                                description: The share of the delay that is random.
                                pattern: >-
                                  ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                              cloudProviderBackoffRetries:
                                description: How often.
                                type: integer
                            type: object
                          rateLimits:
                            description: Limits on the cloud provider's requests to Azure.
                            items:
                              properties:
                                config:
                                  description: The limit.
                                  properties:
                                    cloudProviderRateLimit:
                                      description: Whether the limit applies.
                                      type: boolean
                                    cloudProviderRateLimitBucket:
                                      description: The largest burst of reads.
                                      type: integer
                                    cloudProviderRateLimitBucketWrite:
                                      description: The largest burst of writes.
                                      type: integer
                                    cloudProviderRateLimitQPS:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      description: Reads each second.
                                      pattern: >-
                                        ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                      x-kubernetes-int-or-string: true
                                    cloudProviderRateLimitQPSWrite:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      description: Writes each second.
                                      pattern: >-
                                        ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                      x-kubernetes-int-or-string: true
                                  type: object
                                name:
                                  description: The requests that are limited.
                                  enum:
                                  - defaultRateLimit
                                  - routeRateLimit
                                  - subnetsRateLimit
                                  - interfaceRateLimit
                                  - routeTableRateLimit
                                  - loadBalancerRateLimit
                                  - publicIPAddressRateLimit
                                  - securityGroupRateLimit
                                  - virtualMachineRateLimit
                                  - storageAccountRateLimit
                                  - diskRateLimit
                                  - snapshotRateLimit
                                  - virtualMachineScaleSetRateLimit
                                  - virtualMachineSizesRateLimit
                                  - availabilitySetRateLimit
                                  type: string
                              required:
                              - name
                              type: object
                            type: array
                        type: object
                      extendedLocation:
                        description: An edge zone to build in. It needs the EdgeZone feature gate.
                        properties:
                          name:
                            description: The edge zone's name.
                            type: string
                          type:
                            description: The sort of location.
                            enum:
                            - EdgeZone
                            type: string
                        required:
                        - name
                        - type
                        type: object
                      failureDomains:
                        additionalProperties:
                          description: An availability zone.
                          properties:
                            attributes:
                              additionalProperties:
                                type: string
                              description: Facts about the zone, which are passed on to the Cluster.
                              type: object
                            controlPlane:
                              description: Whether control plane machines may be placed here.
                              type: boolean
                          type: object
                        description: >-
                          The region's zones that are listed here without controlPlane get no control
                          plane machines.
                        type: object
                      identityRef:
                        description: The AzureClusterIdentity to log in with.
                        properties:
                          apiVersion:
                            description: The object's group and version.
                            type: string
                          fieldPath:
                            description: A part of the object.
                            type: string
                          kind:
                            description: The object's kind.
                            type: string
                          name:
                            description: The object's name.
                            type: string
                          namespace:
                            description: The object's namespace, if it is not that of the referrer.
                            type: string
                          resourceVersion:
                            description: One revision of the object.
                            type: string
                          uid:
                            description: The object's UID.
                            type: string
                        type: object
                        x-kubernetes-map-type: atomic
                      location:
                        description: The Azure region, such as westeurope.
                        type: string
                      networkSpec:
                        description: The cluster's network.
                        properties:
                          additionalAPIServerLBPorts:
                            description: More ports that the API server's load balancer forwards.
                            items:
                              properties:
                                name:
                                  description: The rule's name.
                                  type: string
                                port:
                                  description: The TCP port, on both sides.
                                  format: int32
                                  type: integer
                              required:
                              - name
                              - port
                              type: object
                            type: array
                          apiServerLB:
                            description: The load balancer in front of the API server.
                            properties:
                              idleTimeoutInMinutes:
                                description: How long an idle connection is kept, from 4 to 30.
                                format: int32
                                type: integer
                              sku:
                                description: The tier, which must be Standard.
                                type: string
                              type:
                                description: Public or Internal. An outbound load balancer is always public.
                                type: string
                            type: object
                          controlPlaneOutboundLB:
                            description: A load balancer for the outbound traffic of a private cluster's control plane.
                            properties:
                              idleTimeoutInMinutes:
                                description: How long an idle connection is kept, from 4 to 30.
                                format: int32
                                type: integer
                              sku:
                                description: The tier, which must be Standard.
                                type: string
                              type:
                                description: Public or Internal. An outbound load balancer is always public.
                                type: string
                            type: object
                          nodeOutboundLB:
                            description: A load balancer for the nodes' outbound traffic.
                            properties:
                              idleTimeoutInMinutes:
                                description: How long an idle connection is kept, from 4 to 30.
                                format: int32
                                type: integer
                              sku:
                                description: The tier, which must be Standard.
                                type: string
                              type:
                                description: Public or Internal. An outbound load balancer is always public.
                                type: string
                            type: object
                          privateDNSZoneName:
                            description: A private cluster's DNS zone. If unset, the cluster's name followed by .capz.io.
                            type: string
                          privateDNSZoneResourceGroup:
                            description: The resource group of that zone, if it is not the cluster's.
                            type: string
                          subnets:
                            description: >-
                              The subnets. If there are none, one is made for the control plane and one for
                              nodes.
                            items:
                              properties:
                                cidrBlocks:
                                  description: The address ranges. The provider reports here those of an existing subnet.
                                  items:
                                    type: string
                                  type: array
                                name:
                                  description: The subnet's name. It is made unless it exists.
                                  type: string
                                natGateway:
                                  description: The NAT gateway for outbound traffic.
                                  properties:
                                    name:
                                      description: The gateway's name. It is made unless it exists.
                                      type: string
                                  required:
                                  - name
                                  type: object
                                privateEndpoints:
                                  description: Services to give an address in this subnet.
                                  items:
                                    properties:
                                      applicationSecurityGroups:
                                        description: The resource ids of application security groups to join.
                                        items:
                                          type: string
                                        type: array
                                      customNetworkInterfaceName:
                                        description: A name for the endpoint's network interface.
                                        type: string
                                      location:
                                        description: The endpoint's region, if it is not the cluster's.
                                        type: string
                                      manualApproval:
                                        description: Whether the service's owner must approve the connections.
                                        type: boolean
                                      name:
                                        description: The endpoint's name.
                                        type: string
                                      privateIPAddresses:
                                        description: Fixed addresses in the subnet.
                                        items:
                                          type: string
                                        type: array
                                      privateLinkServiceConnections:
                                        description: The services that it leads to.
                                        items:
                                          properties:
                                            groupIDs:
                                              description: The parts of the service to connect to, such as blob.
                                              items:
                                                type: string
                                              type: array
                                            name:
                                              description: The connection's name.
                                              type: string
                                            privateLinkServiceID:
                                              description: The service's resource id.
                                              type: string
                                            requestMessage:
                                              description: A note to whoever approves the connection.
                                              maxLength: 140
                                              type: string
                                          type: object
                                        type: array
                                    required:
                                    - name
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                                role:
                                  description: Whose machines it holds; cluster stands for both control-plane and node.
                                  enum:
                                  - node
                                  - control-plane
                                  - cluster
                                  - bastion
                                  type: string
                                securityGroup:
                                  description: The network security group, which is made only together with the network.
                                  properties:
                                    securityRules:
                                      description: Rules to keep in the group, beside those that others add.
                                      items:
                                        properties:
                                          action:
                                            default: Allow
                                            description: What happens to traffic that matches.
                                            enum:
                                            - Allow
                                            - Deny
                                            type: string
                                          description:
                                            description: What the rule is for.
                                            type: string
                                          destination:
                                            description: An address range, a service tag or *.
                                            type: string
                                          destinationPorts:
                                            description: A port, a range of ports or *.
                                            type: string
                                          direction:
                                            description: The traffic that it matches.
                                            enum:
                                            - Inbound
                                            - Outbound
                                            type: string
                                          name:
                                            description: The rule's name.
                                            type: string
                                          priority:
                                            description: From 100 to 4096. The matching rule with the lowest number decides.
                                            format: int32
                                            type: integer
                                          protocol:
                                            description: The protocol that it matches.
                                            enum:
                                            - Tcp
                                            - Udp
                                            - Icmp
                                            - "*"
                                            type: string
                                          source:
                                            description: An address range, a service tag or *.
                                            type: string
                                          sourcePorts:
                                            description: A port, a range of ports or *.
                                            type: string
                                          sources:
                                            description: Several address ranges, in place of source.
                                            items:
                                              type: string
                                            type: array
                                        required:
                                        - name
                                        - description
                                        - protocol
                                        - direction
                                        type: object
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - name
                                      x-kubernetes-list-type: map
                                    tags:
                                      additionalProperties:
                                        type: string
                                      description: More tags for the group.
                                      type: object
                                  type: object
                                serviceEndpoints:
                                  description: Azure services to reach over Azure's own network.
                                  items:
                                    properties:
                                      locations:
                                        description: The regions in which to reach it, or *.
                                        items:
                                          type: string
                                        type: array
                                      service:
                                        description: The service, such as Microsoft.Storage.
                                        type: string
                                    required:
                                    - service
                                    - locations
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - service
                                  x-kubernetes-list-type: map
                              required:
                              - name
                              - role
                              type: object
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          vnet:
                            description: The virtual network, which is made unless it exists.
                            properties:
                              cidrBlocks:
                                description: The address space.
                                items:
                                  type: string
                                type: array
                              peerings:
                                description: Other networks of the subscription to peer with, in both directions.
                                items:
                                  properties:
                                    forwardPeeringProperties:
                                      description: The peering from the cluster's network to the other.
                                      properties:
                                        allowForwardedTraffic:
                                          description: Whether traffic that the remote network only forwards is let in.
                                          type: boolean
                                        allowGatewayTransit:
                                          description: Whether the remote network may use this one's gateways.
                                          type: boolean
                                        allowVirtualNetworkAccess:
                                          description: Whether machines here can reach those of the remote network.
                                          type: boolean
                                        useRemoteGateways:
                                          description: Whether this network uses the remote one's gateways.
                                          type: boolean
                                      type: object
                                    remoteVnetName:
                                      description: The other network's name.
                                      type: string
                                    resourceGroup:
                                      description: The other network's resource group, if it is not the cluster's.
                                      type: string
                                    reversePeeringProperties:
                                      description: The peering from the other network to the cluster's.
                                      properties:
                                        allowForwardedTraffic:
                                          description: Whether traffic that the remote network only forwards is let in.
                                          type: boolean
                                        allowGatewayTransit:
                                          description: Whether the remote network may use this one's gateways.
                                          type: boolean
                                        allowVirtualNetworkAccess:
                                          description: Whether machines here can reach those of the remote network.
                                          type: boolean
                                        useRemoteGateways:
                                          description: Whether this network uses the remote one's gateways.
                                          type: boolean
                                      type: object
                                  required:
                                  - remoteVnetName
                                  type: object
                                type: array
                              tags:
                                additionalProperties:
                                  type: string
                                description: Tags to make the network with. The provider then reports here those that it has.
                                type: object
                            type: object
                        type: object
                      subscriptionID:
                        description: The subscription. If unset, the manager's AZURE_SUBSCRIPTION_ID.
                        type: string
                    required:
                    - location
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
    cluster.x-k8s.io/provider: infrastructure-azure
    cluster.x-k8s.io/v1beta1: v1beta1
    clusterctl.cluster.x-k8s.io: ""
  name: azuremachines.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: AzureMachine
    listKind: AzureMachineList
    plural: azuremachines
    singular: azuremachine
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
      name: Cluster
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].severity
      name: Severity
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .status.vmState
      name: State
      type: string
    - jsonPath: .metadata.ownerReferences[?(@.kind=="Machine")].name
      name: Machine
      priority: 1
      type: string
    - jsonPath: .spec.providerID
      name: VM ID
      priority: 1
      type: string
    - jsonPath: .spec.vmSize
      name: VM Size
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: One Azure VM, with its interfaces and disks.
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
              acceleratedNetworking:
                description: "Deprecated: set it in `networkInterfaces`."
                type: boolean
              additionalCapabilities:
                description: Optional abilities of the VM.
                properties:
                  ultraSSDEnabled:
                    description: Whether Ultra disks can be attached. Without it, only if a data disk is one.
                    type: boolean
                type: object
              additionalTags:
                additionalProperties:
                  type: string
                description: Tags for the VM, which win over the AzureCluster's.
                type: object
              allocatePublicIP:
                description: Gives the first interface a public address.
                type: boolean
              capacityReservationGroupID:
                description: The resource id of a capacity reservation group to draw on.
                type: string
              dataDisks:
                description: Empty disks to add.
                items:
                  properties:
                    cachingType:
                      description: How the host caches the disk.
                      enum:
                      - None
                      - ReadOnly
                      - ReadWrite
                      type: string
                    diskSizeGB:
                      description: The size in GiB.
                      format: int32
                      type: integer
                    lun:
                      description: The logical unit, from 0 to 63. Without it, the lowest that is free.
                      format: int32
                      type: integer
                    managedDisk:
                      description: How the disk is stored and encrypted.
                      properties:
                        diskEncryptionSet:
                          description: Encrypts the disk with a key of yours.
                          properties:
                            id:
                              description: The set's resource id.
                              type: string
                          type: object
                        securityProfile:
                          description: Encryption for a confidential VM.
                          properties:
                            diskEncryptionSet:
                              description: Encrypts the disk and the guest's state with a key of yours.
                              properties:
                                id:
                                  description: The set's resource id.
                                  type: string
                              type: object
                            securityEncryptionType:
                              description: What is encrypted.
                              enum:
                              - VMGuestStateOnly
                              - DiskWithVMGuestState
                              type: string
                          type: object
                        storageAccountType:
                          description: Such as Premium_LRS.
                          type: string
                      type: object
                    nameSuffix:
                      description: Follows the machine's name and an underscore in the disk's name.
                      type: string
                  required:
                  - nameSuffix
                  - diskSizeGB
                  type: object
                type: array
              diagnostics:
                description: Boot diagnostics, which are on unless disabled.
                properties:
                  boot:
                    description: Where the serial log and screenshots go.
                    properties:
                      storageAccountType:
                        description: Whose storage account keeps them, if any does.
                        enum:
                        - Managed
                        - UserManaged
                        - Disabled
                        type: string
                      userManaged:
                        description: Your storage account, for UserManaged.
                        properties:
                          storageAccountURI:
                            description: The account's blob endpoint.
                            maxLength: 1024
                            pattern: ^https://
                            type: string
                        required:
                        - storageAccountURI
                        type: object
                    required:
                    - storageAccountType
                    type: object
                type: object
              disableExtensionOperations:
                description: Forbids every extension on the VM.
                type: boolean
              disableVMBootstrapExtension:
                description: Set it to false to have an extension report whether bootstrapping succeeded.
                type: boolean
              dnsServers:
                description: Name servers for the first interface.
                items:
                  type: string
                type: array
              enableIPForwarding:
                description: Lets the interfaces carry traffic for other addresses.
                type: boolean
              failureDomain:
                description: The availability zone, unless the Machine names one.
                type: string
              identity:
                default: None
                description: The kind of managed identity that the VM has.
                enum:
                - None
                - SystemAssigned
                - UserAssigned
                type: string
              image:
                description: Without it, the reference image for the Machine's version.
                properties:
                  computeGallery:
                    description: An image from a private or a community gallery.
                    properties:
                      gallery:
                        description: The gallery's name, or its public name if it is a community gallery.
                        minLength: 1
                        type: string
                      name:
                        description: The image definition's name.
                        minLength: 1
                        type: string
                      plan:
                        description: The purchase plan, if the image derives from one that has a plan.
                        properties:
                          offer:
                            description: The publisher's offer.
                            minLength: 1
                            type: string
                          publisher:
                            description: Who publishes the plan.
                            minLength: 1
                            type: string
                          sku:
                            description: The offer's SKU.
                            minLength: 1
                            type: string
                        required:
                        - publisher
                        - offer
                        - sku
                        type: object
                      resourceGroup:
                        description: The resource group of a private gallery.
                        type: string
                      subscriptionID:
                        description: The subscription of a private gallery.
                        type: string
                      version:
                        description: A version such as 1.2.3, or `latest`.
                        minLength: 1
                        type: string
                    required:
                    - gallery
                    - name
                    - version
                    type: object
                  id:
                    description: The resource id of a managed image or a gallery image.
                    type: string
                  marketplace:
                    description: An image from the Azure Marketplace.
                    properties:
                      offer:
                        description: The publisher's offer.
                        minLength: 1
                        type: string
                      publisher:
                        description: Who publishes the image.
                        minLength: 1
                        type: string
                      sku:
                        description: The offer's SKU.
                        minLength: 1
                        type: string
                      thirdPartyImage:
                        default: false
                        description: Whether the image is sold under a purchase plan.
                        type: boolean
                      version:
                        description: A version such as 1.2.3, or `latest`.
                        minLength: 1
                        type: string
                    required:
                    - publisher
                    - offer
                    - sku
                    - version
                    type: object
                  sharedGallery:
                    description: "Deprecated: use `computeGallery`."
                    properties:
                      gallery:
                        description: The gallery's name.
                        minLength: 1
                        type: string
                      name:
                        description: The image definition's name.
                        minLength: 1
                        type: string
                      offer:
                        description: The offer in the image's purchase plan.
                        type: string
                      publisher:
                        description: The publisher in the image's purchase plan.
                        type: string
                      resourceGroup:
                        description: The resource group that holds the gallery.
                        minLength: 1
                        type: string
                      sku:
                        description: The SKU in the image's purchase plan.
                        type: string
                      subscriptionID:
                        description: The subscription that holds the gallery.
                        minLength: 1
                        type: string
                      version:
                        description: A version such as 1.2.3, or `latest`.
                        minLength: 1
                        type: string
                    required:
                    - subscriptionID
                    - resourceGroup
                    - gallery
                    - name
                    - version
                    type: object
                type: object
              networkInterfaces:
                description: The VM's interfaces, the primary one first.
                items:
                  properties:
                    acceleratedNetworking:
                      description: Without it, on wherever the size allows.
                      type: boolean
                    privateIPConfigs:
                      description: How many private IPv4 addresses the interface gets.
                      type: integer
                    subnetName:
                      description: >-
                        One of the AzureCluster's subnets. The first interface defaults to the one of
                        its role.
                      type: string
                  type: object
                type: array
              osDisk:
                description: The disk that the VM starts from.
                properties:
                  cachingType:
                    default: None
                    description: How the host caches the disk.
                    enum:
                    - None
                    - ReadOnly
                    - ReadWrite
                    type: string
                  diffDiskSettings:
                    description: Keeps the disk on the host, where it ends with the VM.
                    properties:
                      option:
                        description: Always Local.
                        enum:
                        - Local
                        type: string
                      placement:
                        description: Which of the host's disks holds it.
                        enum:
                        - CacheDisk
                        - NvmeDisk
                        - ResourceDisk
                        type: string
                    required:
                    - option
                    type: object
                  diskSizeGB:
                    description: The size in GiB. Without it, the image's.
                    format: int32
                    type: integer
                  managedDisk:
                    description: How the disk is stored and encrypted.
                    properties:
                      diskEncryptionSet:
                        description: Encrypts the disk with a key of yours.
                        properties:
                          id:
                            description: The set's resource id.
                            type: string
                        type: object
                      securityProfile:
                        description: Encryption for a confidential VM.
                        properties:
                          diskEncryptionSet:
                            description: Encrypts the disk and the guest's state with a key of yours.
                            properties:
                              id:
                                description: The set's resource id.
                                type: string
                            type: object
                          securityEncryptionType:
                            description: What is encrypted.
                            enum:
                            - VMGuestStateOnly
                            - DiskWithVMGuestState
                            type: string
                        type: object
                      storageAccountType:
                        description: Such as Premium_LRS.
                        type: string
                    type: object
                  osType:
                    default: Linux
                    description: Linux or Windows.
                    type: string
                required:
                - osType
                type: object
              providerID:
                description: The VM's id, set once it has been made.
                type: string
              roleAssignmentName:
                description: "Deprecated: use `systemAssignedIdentityRole.name`."
                type: string
              securityProfile:
                description: Encryption at the host, trusted launch or confidential computing.
                properties:
                  encryptionAtHost:
                    description: Encrypts caches and temporary disks on the host.
                    type: boolean
                  securityType:
                    description: The kind of protection, which `uefiSettings` need.
                    enum:
                    - ConfidentialVM
                    - TrustedLaunch
                    type: string
                  uefiSettings:
                    description: The firmware's settings.
                    properties:
                      secureBootEnabled:
                        description: Boots only signed code.
                        type: boolean
                      vTpmEnabled:
                        description: Adds a virtual TPM.
                        type: boolean
                    type: object
                type: object
              spotVMOptions:
                description: Makes it a Spot VM.
                properties:
                  evictionPolicy:
                    description: What becomes of an evicted VM.
                    enum:
                    - Deallocate
                    - Delete
                    type: string
                  maxPrice:
                    anyOf:
                    - type: integer
                    - type: string
                    description: The most to pay for an hour, in US dollars. -1 is the price of a regular VM.
                    pattern: >-
                      ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                    x-kubernetes-int-or-string: true
                type: object
              sshPublicKey:
                description: >-
                  The public key of the user `capi`, in base64. Without it, one that nobody can
                  use.
                type: string
              subnetName:
                description: "Deprecated: set it in `networkInterfaces`."
                type: string
              systemAssignedIdentityRole:
                description: The role that a SystemAssigned identity gets.
                properties:
                  definitionID:
                    description: The role definition's resource id. Contributor if it is missing.
                    type: string
                  name:
                    description: The role assignment's name, a GUID. One is made up if it is missing.
                    type: string
                  scope:
                    description: What the role applies to. The cluster's subscription if it is missing.
                    type: string
                type: object
              userAssignedIdentities:
                description: The VM's identities, for UserAssigned. The cloud provider uses the first.
                items:
                  properties:
                    providerID:
                      description: The identity's resource id, with or without `azure://` before it.
                      type: string
                  required:
                  - providerID
                  type: object
                type: array
              vmExtensions:
                description: Extensions to install.
                items:
                  properties:
                    name:
                      description: The extension's type, which is also its name on the VM.
                      type: string
                    protectedSettings:
                      additionalProperties:
                        type: string
                      description: Settings that Azure encrypts and never shows.
                      type: object
                    publisher:
                      description: Who publishes it.
                      type: string
                    settings:
                      additionalProperties:
                        type: string
                      description: Its public settings.
                      type: object
                    version:
                      description: The version of its handler.
                      type: string
                  required:
                  - name
                  - publisher
                  - version
                  type: object
                type: array
              vmSize:
                description: Such as Standard_D2s_v3. It needs 2 CPUs and 2 GiB.
                type: string
            required:
            - vmSize
            - osDisk
            type: object
          status:
            description: What was last observed.
            properties:
              addresses:
                description: The VM's name and addresses.
                items:
                  properties:
                    address:
                      description: The name or IP address.
                      type: string
                    type:
                      description: Such as InternalIP.
                      type: string
                  required:
                  - type
                  - address
                  type: object
                type: array
              conditions:
                description: The state of each part.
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
                description: Why the machine has to be replaced, for people.
                type: string
              failureReason:
                description: Why the machine has to be replaced, for programs.
                type: string
              longRunningOperationStates:
                description: Operations that Azure is carrying out.
                items:
                  description: A long-running operation in Azure.
                  properties:
                    data:
                      description: What is needed to resume polling, in base64.
                      type: string
                    name:
                      description: The resource's name.
                      type: string
                    resourceGroup:
                      description: The resource's group.
                      type: string
                    serviceName:
                      description: The sort of resource that is worked on.
                      type: string
                    type:
                      description: The request's method, such as PUT or DELETE.
                      type: string
                  required:
                  - type
                  - serviceName
                  - name
                  - data
                  type: object
                type: array
              ready:
                description: Whether the VM has been provisioned.
                type: boolean
              vmState:
                description: The VM's provisioning state.
                type: string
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
    cluster.x-k8s.io/provider: infrastructure-azure
    cluster.x-k8s.io/v1beta1: v1beta1
    clusterctl.cluster.x-k8s.io: ""
  name: azuremachinetemplates.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: AzureMachineTemplate
    listKind: AzureMachineTemplateList
    plural: azuremachinetemplates
    singular: azuremachinetemplate
  scope: Namespaced
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        description: A pattern for AzureMachines.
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
                description: What each machine is made from.
                properties:
                  metadata:
                    description: Labels and annotations for each machine made.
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
                    description: The spec of each machine made.
                    properties:
                      acceleratedNetworking:
                        description: "Deprecated: set it in `networkInterfaces`."
                        type: boolean
                      additionalCapabilities:
                        description: Optional abilities of the VM.
                        properties:
                          ultraSSDEnabled:
                            description: Whether Ultra disks can be attached. Without it, only if a data disk is one.
                            type: boolean
                        type: object
                      additionalTags:
                        additionalProperties:
                          type: string
                        description: Tags for the VM, which win over the AzureCluster's.
                        type: object
                      allocatePublicIP:
                        description: Gives the first interface a public address.
                        type: boolean
                      capacityReservationGroupID:
                        description: The resource id of a capacity reservation group to draw on.
                        type: string
                      dataDisks:
                        description: Empty disks to add.
                        items:
                          properties:
                            cachingType:
                              description: How the host caches the disk.
                              enum:
                              - None
                              - ReadOnly
                              - ReadWrite
                              type: string
                            diskSizeGB:
                              description: The size in GiB.
                              format: int32
                              type: integer
                            lun:
                              description: The logical unit, from 0 to 63. Without it, the lowest that is free.
                              format: int32
                              type: integer
                            managedDisk:
                              description: How the disk is stored and encrypted.
                              properties:
                                diskEncryptionSet:
                                  description: Encrypts the disk with a key of yours.
                                  properties:
                                    id:
                                      description: The set's resource id.
                                      type: string
                                  type: object
                                securityProfile:
                                  description: Encryption for a confidential VM.
                                  properties:
                                    diskEncryptionSet:
                                      description: Encrypts the disk and the guest's state with a key of yours.
                                      properties:
                                        id:
                                          description: The set's resource id.
                                          type: string
                                      type: object
                                    securityEncryptionType:
                                      description: What is encrypted.
                                      enum:
                                      - VMGuestStateOnly
                                      - DiskWithVMGuestState
                                      type: string
                                  type: object
                                storageAccountType:
                                  description: Such as Premium_LRS.
                                  type: string
                              type: object
                            nameSuffix:
                              description: Follows the machine's name and an underscore in the disk's name.
                              type: string
                          required:
                          - nameSuffix
                          - diskSizeGB
                          type: object
                        type: array
                      diagnostics:
                        description: Boot diagnostics, which are on unless disabled.
                        properties:
                          boot:
                            description: Where the serial log and screenshots go.
                            properties:
                              storageAccountType:
                                description: Whose storage account keeps them, if any does.
                                enum:
                                - Managed
                                - UserManaged
                                - Disabled
                                type: string
                              userManaged:
                                description: Your storage account, for UserManaged.
                                properties:
                                  storageAccountURI:
                                    description: The account's blob endpoint.
                                    maxLength: 1024
                                    pattern: ^https://
                                    type: string
                                required:
                                - storageAccountURI
                                type: object
                            required:
                            - storageAccountType
                            type: object
                        type: object
                      disableExtensionOperations:
                        description: Forbids every extension on the VM.
                        type: boolean
                      disableVMBootstrapExtension:
                        description: Set it to false to have an extension report whether bootstrapping succeeded.
                        type: boolean
                      dnsServers:
                        description: Name servers for the first interface.
                        items:
                          type: string
                        type: array
                      enableIPForwarding:
                        description: Lets the interfaces carry traffic for other addresses.
                        type: boolean
                      failureDomain:
                        description: The availability zone, unless the Machine names one.
                        type: string
                      identity:
                        default: None
                        description: The kind of managed identity that the VM has.
                        enum:
                        - None
                        - SystemAssigned
                        - UserAssigned
                        type: string
                      image:
                        description: Without it, the reference image for the Machine's version.
                        properties:
                          computeGallery:
                            description: An image from a private or a community gallery.
                            properties:
                              gallery:
                                description: The gallery's name, or its public name if it is a community gallery.
                                minLength: 1
                                type: string
                              name:
                                description: The image definition's name.
                                minLength: 1
                                type: string
                              plan:
                                description: The purchase plan, if the image derives from one that has a plan.
                                properties:
                                  offer:
                                    description: The publisher's offer.
                                    minLength: 1
                                    type: string
                                  publisher:
                                    description: Who publishes the plan.
                                    minLength: 1
                                    type: string
                                  sku:
                                    description: The offer's SKU.
                                    minLength: 1
                                    type: string
                                required:
                                - publisher
                                - offer
                                - sku
                                type: object
                              resourceGroup:
                                description: The resource group of a private gallery.
                                type: string
                              subscriptionID:
                                description: The subscription of a private gallery.
                                type: string
                              version:
                                description: A version such as 1.2.3, or `latest`.
                                minLength: 1
                                type: string
                            required:
                            - gallery
                            - name
                            - version
                            type: object
                          id:
                            description: The resource id of a managed image or a gallery image.
                            type: string
                          marketplace:
                            description: An image from the Azure Marketplace.
                            properties:
                              offer:
                                description: The publisher's offer.
                                minLength: 1
                                type: string
                              publisher:
                                description: Who publishes the image.
                                minLength: 1
                                type: string
                              sku:
                                description: The offer's SKU.
                                minLength: 1
                                type: string
                              thirdPartyImage:
                                default: false
                                description: Whether the image is sold under a purchase plan.
                                type: boolean
                              version:
                                description: A version such as 1.2.3, or `latest`.
                                minLength: 1
                                type: string
                            required:
                            - publisher
                            - offer
                            - sku
                            - version
                            type: object
                          sharedGallery:
                            description: "Deprecated: use `computeGallery`."
                            properties:
                              gallery:
                                description: The gallery's name.
                                minLength: 1
                                type: string
                              name:
                                description: The image definition's name.
                                minLength: 1
                                type: string
                              offer:
                                description: The offer in the image's purchase plan.
                                type: string
                              publisher:
                                description: The publisher in the image's purchase plan.
                                type: string
                              resourceGroup:
                                description: The resource group that holds the gallery.
                                minLength: 1
                                type: string
                              sku:
                                description: The SKU in the image's purchase plan.
                                type: string
                              subscriptionID:
                                description: The subscription that holds the gallery.
                                minLength: 1
                                type: string
                              version:
                                description: A version such as 1.2.3, or `latest`.
                                minLength: 1
                                type: string
                            required:
                            - subscriptionID
                            - resourceGroup
                            - gallery
                            - name
                            - version
                            type: object
                        type: object
                      networkInterfaces:
                        description: The VM's interfaces, the primary one first.
                        items:
                          properties:
                            acceleratedNetworking:
                              description: Without it, on wherever the size allows.
                              type: boolean
                            privateIPConfigs:
                              description: How many private IPv4 addresses the interface gets.
                              type: integer
                            subnetName:
                              description: >-
                                One of the AzureCluster's subnets. The first interface defaults to the one of
                                its role.
                              type: string
                          type: object
                        type: array
                      osDisk:
                        description: The disk that the VM starts from.
                        properties:
                          cachingType:
                            default: None
                            description: How the host caches the disk.
                            enum:
                            - None
                            - ReadOnly
                            - ReadWrite
                            type: string
                          diffDiskSettings:
                            description: Keeps the disk on the host, where it ends with the VM.
                            properties:
                              option:
                                description: Always Local.
                                enum:
                                - Local
                                type: string
                              placement:
                                description: Which of the host's disks holds it.
                                enum:
                                - CacheDisk
                                - NvmeDisk
                                - ResourceDisk
                                type: string
                            required:
                            - option
                            type: object
                          diskSizeGB:
                            description: The size in GiB. Without it, the image's.
                            format: int32
                            type: integer
                          managedDisk:
                            description: How the disk is stored and encrypted.
                            properties:
                              diskEncryptionSet:
                                description: Encrypts the disk with a key of yours.
                                properties:
                                  id:
                                    description: The set's resource id.
                                    type: string
                                type: object
                              securityProfile:
                                description: Encryption for a confidential VM.
                                properties:
                                  diskEncryptionSet:
                                    description: Encrypts the disk and the guest's state with a key of yours.
                                    properties:
                                      id:
                                        description: The set's resource id.
                                        type: string
                                    type: object
                                  securityEncryptionType:
                                    description: What is encrypted.
                                    enum:
                                    - VMGuestStateOnly
                                    - DiskWithVMGuestState
                                    type: string
                                type: object
                              storageAccountType:
                                description: Such as Premium_LRS.
                                type: string
                            type: object
                          osType:
                            default: Linux
                            description: Linux or Windows.
                            type: string
                        required:
                        - osType
                        type: object
                      providerID:
                        description: The VM's id, set once it has been made.
                        type: string
                      roleAssignmentName:
                        description: "Deprecated: use `systemAssignedIdentityRole.name`."
                        type: string
                      securityProfile:
                        description: Encryption at the host, trusted launch or confidential computing.
                        properties:
                          encryptionAtHost:
                            description: Encrypts caches and temporary disks on the host.
                            type: boolean
                          securityType:
                            description: The kind of protection, which `uefiSettings` need.
                            enum:
                            - ConfidentialVM
                            - TrustedLaunch
                            type: string
                          uefiSettings:
                            description: The firmware's settings.
                            properties:
                              secureBootEnabled:
                                description: Boots only signed code.
                                type: boolean
                              vTpmEnabled:
                                description: Adds a virtual TPM.
                                type: boolean
                            type: object
                        type: object
                      spotVMOptions:
                        description: Makes it a Spot VM.
                        properties:
                          evictionPolicy:
                            description: What becomes of an evicted VM.
                            enum:
                            - Deallocate
                            - Delete
                            type: string
                          maxPrice:
                            anyOf:
                            - type: integer
                            - type: string
                            description: The most to pay for an hour, in US dollars. -1 is the price of a regular VM.
                            pattern: >-
                              ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                        type: object
                      sshPublicKey:
                        description: >-
                          The public key of the user `capi`, in base64. Without it, one that nobody can
                          use.
                        type: string
                      subnetName:
                        description: "Deprecated: set it in `networkInterfaces`."
                        type: string
                      systemAssignedIdentityRole:
                        description: The role that a SystemAssigned identity gets.
                        properties:
                          definitionID:
                            description: The role definition's resource id. Contributor if it is missing.
                            type: string
                          name:
                            description: The role assignment's name, a GUID. One is made up if it is missing.
                            type: string
                          scope:
                            description: What the role applies to. The cluster's subscription if it is missing.
                            type: string
                        type: object
                      userAssignedIdentities:
                        description: The VM's identities, for UserAssigned. The cloud provider uses the first.
                        items:
                          properties:
                            providerID:
                              description: The identity's resource id, with or without `azure://` before it.
                              type: string
                          required:
                          - providerID
                          type: object
                        type: array
                      vmExtensions:
                        description: Extensions to install.
                        items:
                          properties:
                            name:
                              description: The extension's type, which is also its name on the VM.
                              type: string
                            protectedSettings:
                              additionalProperties:
                                type: string
                              description: Settings that Azure encrypts and never shows.
                              type: object
                            publisher:
                              description: Who publishes it.
                              type: string
                            settings:
                              additionalProperties:
                                type: string
                              description: Its public settings.
                              type: object
                            version:
                              description: The version of its handler.
                              type: string
                          required:
                          - name
                          - publisher
                          - version
                          type: object
                        type: array
                      vmSize:
                        description: Such as Standard_D2s_v3. It needs 2 CPUs and 2 GiB.
                        type: string
                    required:
                    - vmSize
                    - osDisk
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
                description: What one machine offers, for scaling from zero.
                type: object
              nodeInfo:
                description: What its Node would report.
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
    cluster.x-k8s.io/provider: infrastructure-azure
    cluster.x-k8s.io/v1beta1: v1beta1
    clusterctl.cluster.x-k8s.io: ""
  name: azuremachinepools.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: AzureMachinePool
    listKind: AzureMachinePoolList
    plural: azuremachinepools
    shortNames:
    - amp
    singular: azuremachinepool
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.replicas
      name: Replicas
      type: string
    - jsonPath: .status.ready
      name: Ready
      type: string
    - jsonPath: .status.provisioningState
      name: State
      type: string
    - jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
      name: Cluster
      priority: 1
      type: string
    - jsonPath: .metadata.ownerReferences[?(@.kind=="MachinePool")].name
      name: MachinePool
      priority: 1
      type: string
    - jsonPath: .spec.providerID
      name: VMSS ID
      priority: 1
      type: string
    - jsonPath: .spec.template.vmSize
      name: VM Size
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: A virtual machine scale set.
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
                description: Tags for the scale set, which win over the AzureCluster's.
                type: object
              identity:
                default: None
                description: The kind of managed identity that the scale set has.
                enum:
                - None
                - SystemAssigned
                - UserAssigned
                type: string
              location:
                description: The region, such as westeurope.
                type: string
              orchestrationMode:
                default: Uniform
                description: In a Flexible scale set, each instance is an ordinary VM.
                enum:
                - Flexible
                - Uniform
                type: string
              platformFaultDomainCount:
                description: How many fault domains the instances are spread over.
                format: int32
                type: integer
              providerID:
                description: The scale set's id, set once it has been made.
                type: string
              providerIDList:
                description: The ids of its instances, which the controller keeps.
                items:
                  type: string
                type: array
              roleAssignmentName:
                description: "Deprecated: use `systemAssignedIdentityRole.name`."
                type: string
              strategy:
                default:
                  rollingUpdate:
                    deletePolicy: Oldest
                    maxSurge: 1
                    maxUnavailable: 0
                  type: RollingUpdate
                description: How instances are replaced.
                properties:
                  rollingUpdate:
                    description: The limits of a rolling update.
                    properties:
                      deletePolicy:
                        default: Oldest
                        description: Which instances go first.
                        enum:
                        - Random
                        - Newest
                        - Oldest
                        type: string
                      maxSurge:
                        anyOf:
                        - type: integer
                        - type: string
                        default: 1
                        description: How many more instances than wanted may exist. A percentage is rounded up.
                        x-kubernetes-int-or-string: true
                      maxUnavailable:
                        anyOf:
                        - type: integer
                        - type: string
                        default: 0
                        description: How many fewer instances than wanted may be ready. A percentage is rounded down.
                        x-kubernetes-int-or-string: true
                    type: object
                  type:
                    default: RollingUpdate
                    description: Always RollingUpdate.
                    enum:
                    - RollingUpdate
                    type: string
                type: object
              systemAssignedIdentityRole:
                description: The role that a SystemAssigned identity gets.
                properties:
                  definitionID:
                    description: The role definition's resource id. Contributor if it is missing.
                    type: string
                  name:
                    description: The role assignment's name, a GUID. One is made up if it is missing.
                    type: string
                  scope:
                    description: What the role applies to. The cluster's subscription if it is missing.
                    type: string
                type: object
              template:
                description: What each instance is made from.
                properties:
                  acceleratedNetworking:
                    description: "Deprecated: set it in `networkInterfaces`."
                    type: boolean
                  additionalCapabilities:
                    description: Optional abilities of the instances.
                    properties:
                      ultraSSDEnabled:
                        description: Whether Ultra disks can be attached. Without it, only if a data disk is one.
                        type: boolean
                    type: object
                  dataDisks:
                    description: Empty disks to add.
                    items:
                      properties:
                        cachingType:
                          description: How the host caches the disk.
                          enum:
                          - None
                          - ReadOnly
                          - ReadWrite
                          type: string
                        diskSizeGB:
                          description: The size in GiB.
                          format: int32
                          type: integer
                        lun:
                          description: The logical unit, from 0 to 63. Without it, the lowest that is free.
                          format: int32
                          type: integer
                        managedDisk:
                          description: How the disk is stored and encrypted.
                          properties:
                            diskEncryptionSet:
                              description: Encrypts the disk with a key of yours.
                              properties:
                                id:
                                  description: The set's resource id.
                                  type: string
                              type: object
                            securityProfile:
                              description: Encryption for a confidential VM.
                              properties:
                                diskEncryptionSet:
                                  description: Encrypts the disk and the guest's state with a key of yours.
                                  properties:
                                    id:
                                      description: The set's resource id.
                                      type: string
                                  type: object
                                securityEncryptionType:
                                  description: What is encrypted.
                                  enum:
                                  - VMGuestStateOnly
                                  - DiskWithVMGuestState
                                  type: string
                              type: object
                            storageAccountType:
                              description: Such as Premium_LRS.
                              type: string
                          type: object
                        nameSuffix:
                          description: Follows the machine's name and an underscore in the disk's name.
                          type: string
                      required:
                      - nameSuffix
                      - diskSizeGB
                      type: object
                    type: array
                  diagnostics:
                    description: Boot diagnostics, which are on unless disabled.
                    properties:
                      boot:
                        description: Where the serial log and screenshots go.
                        properties:
                          storageAccountType:
                            description: Whose storage account keeps them, if any does.
                            enum:
                            - Managed
                            - UserManaged
                            - Disabled
                            type: string
                          userManaged:
                            description: Your storage account, for UserManaged.
                            properties:
                              storageAccountURI:
                                description: The account's blob endpoint.
                                maxLength: 1024
                                pattern: ^https://
                                type: string
                            required:
                            - storageAccountURI
                            type: object
                        required:
                        - storageAccountType
                        type: object
                    type: object
                  disableVMBootstrapExtension:
                    description: Set it to false to have an extension report whether bootstrapping succeeded.
                    type: boolean
                  image:
                    description: Without it, the reference image for the MachinePool's version.
                    properties:
                      computeGallery:
                        description: An image from a private or a community gallery.
                        properties:
                          gallery:
                            description: The gallery's name, or its public name if it is a community gallery.
                            minLength: 1
                            type: string
                          name:
                            description: The image definition's name.
                            minLength: 1
                            type: string
                          plan:
                            description: The purchase plan, if the image derives from one that has a plan.
                            properties:
                              offer:
                                description: The publisher's offer.
                                minLength: 1
                                type: string
                              publisher:
                                description: Who publishes the plan.
                                minLength: 1
                                type: string
                              sku:
                                description: The offer's SKU.
                                minLength: 1
                                type: string
                            required:
                            - publisher
                            - offer
                            - sku
                            type: object
                          resourceGroup:
                            description: The resource group of a private gallery.
                            type: string
                          subscriptionID:
                            description: The subscription of a private gallery.
                            type: string
                          version:
                            description: A version such as 1.2.3, or `latest`.
                            minLength: 1
                            type: string
                        required:
                        - gallery
                        - name
                        - version
                        type: object
                      id:
                        description: The resource id of a managed image or a gallery image.
                        type: string
                      marketplace:
                        description: An image from the Azure Marketplace.
                        properties:
                          offer:
                            description: The publisher's offer.
                            minLength: 1
                            type: string
                          publisher:
                            description: Who publishes the image.
                            minLength: 1
                            type: string
                          sku:
                            description: The offer's SKU.
                            minLength: 1
                            type: string
                          thirdPartyImage:
                            default: false
                            description: Whether the image is sold under a purchase plan.
                            type: boolean
                          version:
                            description: A version such as 1.2.3, or `latest`.
                            minLength: 1
                            type: string
                        required:
                        - publisher
                        - offer
                        - sku
                        - version
                        type: object
                      sharedGallery:
                        description: "Deprecated: use `computeGallery`."
                        properties:
                          gallery:
                            description: The gallery's name.
                            minLength: 1
                            type: string
                          name:
                            description: The image definition's name.
                            minLength: 1
                            type: string
                          offer:
                            description: The offer in the image's purchase plan.
                            type: string
                          publisher:
                            description: The publisher in the image's purchase plan.
                            type: string
                          resourceGroup:
                            description: The resource group that holds the gallery.
                            minLength: 1
                            type: string
                          sku:
                            description: The SKU in the image's purchase plan.
                            type: string
                          subscriptionID:
                            description: The subscription that holds the gallery.
                            minLength: 1
                            type: string
                          version:
                            description: A version such as 1.2.3, or `latest`.
                            minLength: 1
                            type: string
                        required:
                        - subscriptionID
                        - resourceGroup
                        - gallery
                        - name
                        - version
                        type: object
                    type: object
                  networkInterfaces:
                    description: Each instance's interfaces, the primary one first.
                    items:
                      properties:
                        acceleratedNetworking:
                          description: Without it, on wherever the size allows.
                          type: boolean
                        privateIPConfigs:
                          description: How many private IPv4 addresses the interface gets.
                          type: integer
                        subnetName:
                          description: >-
                            One of the AzureCluster's subnets. The first interface defaults to the one of
                            its role.
                          type: string
                      type: object
                    type: array
                  osDisk:
                    description: The disk that each instance starts from.
                    properties:
                      cachingType:
                        default: None
                        description: How the host caches the disk.
                        enum:
                        - None
                        - ReadOnly
                        - ReadWrite
                        type: string
                      diffDiskSettings:
                        description: Keeps the disk on the host, where it ends with the VM.
                        properties:
                          option:
                            description: Always Local.
                            enum:
                            - Local
                            type: string
                          placement:
                            description: Which of the host's disks holds it.
                            enum:
                            - CacheDisk
                            - NvmeDisk
                            - ResourceDisk
                            type: string
                        required:
                        - option
                        type: object
                      diskSizeGB:
                        description: The size in GiB. Without it, the image's.
                        format: int32
                        type: integer
                      managedDisk:
                        description: How the disk is stored and encrypted.
                        properties:
                          diskEncryptionSet:
                            description: Encrypts the disk with a key of yours.
                            properties:
                              id:
                                description: The set's resource id.
                                type: string
                            type: object
                          securityProfile:
                            description: Encryption for a confidential VM.
                            properties:
                              diskEncryptionSet:
                                description: Encrypts the disk and the guest's state with a key of yours.
                                properties:
                                  id:
                                    description: The set's resource id.
                                    type: string
                                type: object
                              securityEncryptionType:
                                description: What is encrypted.
                                enum:
                                - VMGuestStateOnly
                                - DiskWithVMGuestState
                                type: string
                            type: object
                          storageAccountType:
                            description: Such as Premium_LRS.
                            type: string
                        type: object
                      osType:
                        default: Linux
                        description: Linux or Windows.
                        type: string
                    required:
                    - osType
                    type: object
                  securityProfile:
                    description: Encryption at the host, trusted launch or confidential computing.
                    properties:
                      encryptionAtHost:
                        description: Encrypts caches and temporary disks on the host.
                        type: boolean
                      securityType:
                        description: The kind of protection, which `uefiSettings` need.
                        enum:
                        - ConfidentialVM
                        - TrustedLaunch
                        type: string
                      uefiSettings:
                        description: The firmware's settings.
                        properties:
                          secureBootEnabled:
                            description: Boots only signed code.
                            type: boolean
                          vTpmEnabled:
                            description: Adds a virtual TPM.
                            type: boolean
                        type: object
                    type: object
                  spotVMOptions:
                    description: Makes the instances Spot VMs.
                    properties:
                      evictionPolicy:
                        description: What becomes of an evicted VM.
                        enum:
                        - Deallocate
                        - Delete
                        type: string
                      maxPrice:
                        anyOf:
                        - type: integer
                        - type: string
                        description: The most to pay for an hour, in US dollars. -1 is the price of a regular VM.
                        pattern: >-
                          ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                    type: object
                  sshPublicKey:
                    description: >-
                      The public key of the user `capi`, in base64. Without it, one that nobody can
                      use.
                    type: string
                  subnetName:
                    description: "Deprecated: set it in `networkInterfaces`."
                    type: string
                  terminateNotificationTimeout:
                    description: The minutes of notice that an instance gets before it is deleted, from 5 to 15.
                    type: integer
                  vmExtensions:
                    description: Extensions to install.
                    items:
                      properties:
                        name:
                          description: The extension's type, which is also its name on the VM.
                          type: string
                        protectedSettings:
                          additionalProperties:
                            type: string
                          description: Settings that Azure encrypts and never shows.
                          type: object
                        publisher:
                          description: Who publishes it.
                          type: string
                        settings:
                          additionalProperties:
                            type: string
                          description: Its public settings.
                          type: object
                        version:
                          description: The version of its handler.
                          type: string
                      required:
                      - name
                      - publisher
                      - version
                      type: object
                    type: array
                  vmSize:
                    description: Such as Standard_D2s_v3. It needs 2 CPUs and 2 GiB.
                    type: string
                required:
                - vmSize
                - osDisk
                type: object
              userAssignedIdentities:
                description: The scale set's identities, for UserAssigned. The cloud provider uses the first.
                items:
                  properties:
                    providerID:
                      description: The identity's resource id, with or without `azure://` before it.
                      type: string
                  required:
                  - providerID
                  type: object
                type: array
              zoneBalance:
                description: Keeps the zones strictly even, if the MachinePool has several.
                type: boolean
            required:
            - location
            - template
            type: object
          status:
            description: What was last observed.
            properties:
              conditions:
                description: The state of each part.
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
                description: Why the pool has to be replaced, for people.
                type: string
              failureReason:
                description: Why the pool has to be replaced, for programs.
                type: string
              image:
                description: The image that new instances get.
                properties:
                  computeGallery:
                    description: An image from a private or a community gallery.
                    properties:
                      gallery:
                        description: The gallery's name, or its public name if it is a community gallery.
                        minLength: 1
                        type: string
                      name:
                        description: The image definition's name.
                        minLength: 1
                        type: string
                      plan:
                        description: The purchase plan, if the image derives from one that has a plan.
                        properties:
                          offer:
                            description: The publisher's offer.
                            minLength: 1
                            type: string
                          publisher:
                            description: Who publishes the plan.
                            minLength: 1
                            type: string
                          sku:
                            description: The offer's SKU.
                            minLength: 1
                            type: string
                        required:
                        - publisher
                        - offer
                        - sku
                        type: object
                      resourceGroup:
                        description: The resource group of a private gallery.
                        type: string
                      subscriptionID:
                        description: The subscription of a private gallery.
                        type: string
                      version:
                        description: A version such as 1.2.3, or `latest`.
                        minLength: 1
                        type: string
                    required:
                    - gallery
                    - name
                    - version
                    type: object
                  id:
                    description: The resource id of a managed image or a gallery image.
                    type: string
                  marketplace:
                    description: An image from the Azure Marketplace.
                    properties:
                      offer:
                        description: The publisher's offer.
                        minLength: 1
                        type: string
                      publisher:
                        description: Who publishes the image.
                        minLength: 1
                        type: string
                      sku:
                        description: The offer's SKU.
                        minLength: 1
                        type: string
                      thirdPartyImage:
                        default: false
                        description: Whether the image is sold under a purchase plan.
                        type: boolean
                      version:
                        description: A version such as 1.2.3, or `latest`.
                        minLength: 1
                        type: string
                    required:
                    - publisher
                    - offer
                    - sku
                    - version
                    type: object
                  sharedGallery:
                    description: "Deprecated: use `computeGallery`."
                    properties:
                      gallery:
                        description: The gallery's name.
                        minLength: 1
                        type: string
                      name:
                        description: The image definition's name.
                        minLength: 1
                        type: string
                      offer:
                        description: The offer in the image's purchase plan.
                        type: string
                      publisher:
                        description: The publisher in the image's purchase plan.
                        type: string
                      resourceGroup:
                        description: The resource group that holds the gallery.
                        minLength: 1
                        type: string
                      sku:
                        description: The SKU in the image's purchase plan.
                        type: string
                      subscriptionID:
                        description: The subscription that holds the gallery.
                        minLength: 1
                        type: string
                      version:
                        description: A version such as 1.2.3, or `latest`.
                        minLength: 1
                        type: string
                    required:
                    - subscriptionID
                    - resourceGroup
                    - gallery
                    - name
                    - version
                    type: object
                type: object
              infrastructureMachineKind:
                description: The kind of the objects that stand for the instances.
                type: string
              instances:
                description: "Not used: see the AzureMachinePoolMachines."
                items:
                  properties:
                    instanceID:
                      description: Its number or name within the scale set.
                      type: string
                    instanceName:
                      description: Its computer name.
                      type: string
                    latestModelApplied:
                      description: Whether it has the model that the pool asks for.
                      type: boolean
                    providerID:
                      description: Its id, as its Node has it.
                      type: string
                    provisioningState:
                      description: Its provisioning state.
                      type: string
                    version:
                      description: Its Kubernetes version.
                      type: string
                  required:
                  - latestModelApplied
                  type: object
                type: array
              longRunningOperationStates:
                description: Operations that Azure is carrying out.
                items:
                  description: A long-running operation in Azure.
                  properties:
                    data:
                      description: What is needed to resume polling, in base64.
                      type: string
                    name:
                      description: The resource's name.
                      type: string
                    resourceGroup:
                      description: The resource's group.
                      type: string
                    serviceName:
                      description: The sort of resource that is worked on.
                      type: string
                    type:
                      description: The request's method, such as PUT or DELETE.
                      type: string
                  required:
                  - type
                  - serviceName
                  - name
                  - data
                  type: object
                type: array
              provisioningState:
                description: The scale set's provisioning state.
                type: string
              ready:
                description: Whether the scale set has been provisioned.
                type: boolean
              replicas:
                description: How many instances have a ready Node.
                format: int32
                type: integer
              version:
                description: The Kubernetes version of new instances.
                type: string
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
    cluster.x-k8s.io/provider: infrastructure-azure
    cluster.x-k8s.io/v1beta1: v1beta1
    clusterctl.cluster.x-k8s.io: ""
  name: azuremachinepoolmachines.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: AzureMachinePoolMachine
    listKind: AzureMachinePoolMachineList
    plural: azuremachinepoolmachines
    shortNames:
    - ampm
    singular: azuremachinepoolmachine
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.version
      name: Version
      type: string
    - jsonPath: .status.ready
      name: Ready
      type: string
    - jsonPath: .status.provisioningState
      name: State
      type: string
    - jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
      name: Cluster
      priority: 1
      type: string
    - jsonPath: .spec.providerID
      name: VMSS VM ID
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: One instance of a pool's scale set. The pool makes these.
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
              instanceID:
                description: The instance's number or name within the scale set.
                type: string
              providerID:
                description: The instance's id, as its Node has it.
                type: string
            required:
            - providerID
            type: object
          status:
            description: What was last observed.
            properties:
              conditions:
                description: The state of each part.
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
                description: Why it has to be replaced, for people.
                type: string
              failureReason:
                description: Why it has to be replaced, for programs.
                type: string
              instanceName:
                description: Its computer name.
                type: string
              latestModelApplied:
                description: Whether it has the image and size that the pool asks for.
                type: boolean
              longRunningOperationStates:
                description: Operations that Azure is carrying out.
                items:
                  description: A long-running operation in Azure.
                  properties:
                    data:
                      description: What is needed to resume polling, in base64.
                      type: string
                    name:
                      description: The resource's name.
                      type: string
                    resourceGroup:
                      description: The resource's group.
                      type: string
                    serviceName:
                      description: The sort of resource that is worked on.
                      type: string
                    type:
                      description: The request's method, such as PUT or DELETE.
                      type: string
                  required:
                  - type
                  - serviceName
                  - name
                  - data
                  type: object
                type: array
              nodeRef:
                description: The instance's Node.
                properties:
                  apiVersion:
                    description: The object's group and version.
                    type: string
                  fieldPath:
                    description: A part of the object.
                    type: string
                  kind:
                    description: The object's kind.
                    type: string
                  name:
                    description: The object's name.
                    type: string
                  namespace:
                    description: The object's namespace, if it is not that of the referrer.
                    type: string
                  resourceVersion:
                    description: One revision of the object.
                    type: string
                  uid:
                    description: The object's UID.
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              provisioningState:
                description: The instance's provisioning state.
                type: string
              ready:
                description: Whether its Node is ready.
                type: boolean
              version:
                description: The version of its kubelet.
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
