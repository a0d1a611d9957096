---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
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
