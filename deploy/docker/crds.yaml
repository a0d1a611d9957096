---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    cert-manager.io/inject-ca-from: capd-system/capd-serving-cert
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-docker
    cluster.x-k8s.io/v1beta1: v1beta1
    cluster.x-k8s.io/v1beta2: v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: devclusters.infrastructure.cluster.x-k8s.io
spec:
  conversion:
    strategy: Webhook
    webhook:
      clientConfig:
        service:
          name: capd-webhook-service
          namespace: capd-system
          path: /convert
      conversionReviewVersions:
      - v1
      - v1beta1
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: DevCluster
    listKind: DevClusterList
    plural: devclusters
    singular: devcluster
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels['cluster\.x-k8s\.io/cluster-name']
      name: Cluster
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    deprecated: true
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: A development cluster's infrastructure.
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
              backend:
                description: What runs the cluster. Defaults to Docker.
                properties:
                  docker:
                    description: Runs the cluster in containers.
                    properties:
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
                      loadBalancer:
                        description: The HAProxy container in front of the control plane.
                        properties:
                          customHAProxyConfigTemplateRef:
                            description: >-
                              A ConfigMap in this namespace whose key `value` is a Go template for
                              haproxy.cfg.
                            properties:
                              name:
                                default: ""
                                description: The name of the object.
                                type: string
                            type: object
                            x-kubernetes-map-type: atomic
                          imageRepository:
                            description: The registry and path that hold the image named haproxy. Defaults to kindest.
                            type: string
                          imageTag:
                            description: The tag of the image.
                            type: string
                        type: object
                    type: object
                  inMemory:
                    description: Simulates the cluster. Not supported.
                    type: object
                type: object
              controlPlaneEndpoint:
                description: >-
                  Where the control plane is reached. The provider fills in the host; the port
                  defaults to 6443.
                properties:
                  host:
                    description: Host name or address.
                    type: string
                  port:
                    description: TCP port.
                    type: integer
                type: object
            required:
            - backend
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
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta2
    schema:
      openAPIV3Schema:
        description: A development cluster's infrastructure.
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
              backend:
                description: What runs the cluster. Defaults to Docker.
                properties:
                  docker:
                    description: Runs the cluster in containers.
                    properties:
                      failureDomains:
                        description: Pretended failure domains, sorted by name, which are copied to the status.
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
                      loadBalancer:
                        description: The HAProxy container in front of the control plane.
                        properties:
                          customHAProxyConfigTemplateRef:
                            description: >-
                              A ConfigMap in this namespace whose key `value` is a Go template for
                              haproxy.cfg.
                            properties:
                              name:
                                default: ""
                                description: The name of the object.
                                type: string
                            type: object
                            x-kubernetes-map-type: atomic
                          imageRepository:
                            description: The registry and path that hold the image named haproxy. Defaults to kindest.
                            type: string
                          imageTag:
                            description: The tag of the image.
                            type: string
                        type: object
                    type: object
                  inMemory:
                    description: Simulates the cluster. Not supported.
                    type: object
                type: object
              controlPlaneEndpoint:
                description: >-
                  Where the control plane is reached. The provider fills in the host; the port
                  defaults to 6443.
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
            required:
            - backend
            type: object
          status:
            description: What was last observed.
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
    cert-manager.io/inject-ca-from: capd-system/capd-serving-cert
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-docker
    cluster.x-k8s.io/v1beta1: v1beta1
    cluster.x-k8s.io/v1beta2: v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: devclustertemplates.infrastructure.cluster.x-k8s.io
spec:
  conversion:
    strategy: Webhook
    webhook:
      clientConfig:
        service:
          name: capd-webhook-service
          namespace: capd-system
          path: /convert
      conversionReviewVersions:
      - v1
      - v1beta1
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: DevClusterTemplate
    listKind: DevClusterTemplateList
    plural: devclustertemplates
    singular: devclustertemplate
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    deprecated: true
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: A pattern for DevClusters, used by a ClusterClass.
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
                description: What each DevCluster is made from.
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
                      backend:
                        description: What runs the cluster. Defaults to Docker.
                        properties:
                          docker:
                            description: Runs the cluster in containers.
                            properties:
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
                              loadBalancer:
                                description: The HAProxy container in front of the control plane.
                                properties:
                                  customHAProxyConfigTemplateRef:
                                    description: >-
                                      A ConfigMap in this namespace whose key `value` is a Go template for
                                      haproxy.cfg.
                                    properties:
                                      name:
                                        default: ""
                                        description: The name of the object.
                                        type: string
                                    type: object
                                    x-kubernetes-map-type: atomic
                                  imageRepository:
                                    description: The registry and path that hold the image named haproxy. Defaults to kindest.
                                    type: string
                                  imageTag:
                                    description: The tag of the image.
                                    type: string
                                type: object
                            type: object
                          inMemory:
                            description: Simulates the cluster. Not supported.
                            type: object
                        type: object
                      controlPlaneEndpoint:
                        description: >-
                          Where the control plane is reached. The provider fills in the host; the port
                          defaults to 6443.
                        properties:
                          host:
                            description: Host name or address.
                            type: string
                          port:
                            description: TCP port.
                            type: integer
                        type: object
                    required:
                    - backend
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
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta2
    schema:
      openAPIV3Schema:
        description: A pattern for DevClusters, used by a ClusterClass.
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
                description: What each DevCluster is made from.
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
                      backend:
                        description: What runs the cluster. Defaults to Docker.
                        properties:
                          docker:
                            description: Runs the cluster in containers.
                            properties:
                              failureDomains:
                                description: Pretended failure domains, sorted by name, which are copied to the status.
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
                              loadBalancer:
                                description: The HAProxy container in front of the control plane.
                                properties:
                                  customHAProxyConfigTemplateRef:
                                    description: >-
                                      A ConfigMap in this namespace whose key `value` is a Go template for
                                      haproxy.cfg.
                                    properties:
                                      name:
                                        default: ""
                                        description: The name of the object.
                                        type: string
                                    type: object
                                    x-kubernetes-map-type: atomic
                                  imageRepository:
                                    description: The registry and path that hold the image named haproxy. Defaults to kindest.
                                    type: string
                                  imageTag:
                                    description: The tag of the image.
                                    type: string
                                type: object
                            type: object
                          inMemory:
                            description: Simulates the cluster. Not supported.
                            type: object
                        type: object
                      controlPlaneEndpoint:
                        description: >-
                          Where the control plane is reached. The provider fills in the host; the port
                          defaults to 6443.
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
                    required:
                    - backend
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
    cluster.x-k8s.io/provider: infrastructure-docker
    cluster.x-k8s.io/v1beta1: v1beta1
    cluster.x-k8s.io/v1beta2: v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: devmachinepools.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: DevMachinePool
    listKind: DevMachinePoolList
    plural: devmachinepools
    singular: devmachinepool
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta2
    schema:
      openAPIV3Schema:
        description: A group of like nodes, each with a DevMachine.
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
              backend:
                description: What runs the members.
                properties:
                  docker:
                    description: Runs each member as a container.
                    properties:
                      customImage:
                        description: >-
                          The node image. Defaults to kindest/node at the MachinePool's Kubernetes
                          version.
                        type: string
                      extraMounts:
                        description: Paths of the engine's host to mount in each node.
                        items:
                          properties:
                            containerPath:
                              description: The path inside the node.
                              type: string
                            hostPath:
                              description: The path on the engine's host.
                              type: string
                            readOnly:
                              description: Whether the node is kept from writing to it.
                              type: boolean
                          type: object
                        type: array
                      preLoadImages:
                        description: Images to copy from the engine into each node before it is bootstrapped.
                        items:
                          type: string
                        type: array
                    type: object
                type: object
              providerID:
                description: The pool's own id, set by the provider.
                type: string
              providerIDList:
                description: The members' ids, set by the provider.
                items:
                  type: string
                type: array
            type: object
          status:
            description: What was last observed.
            properties:
              conditions:
                description: The state of the pool.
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
              infrastructureMachineKind:
                description: The kind of the object that stands for each member.
                type: string
              instances:
                description: The members.
                items:
                  properties:
                    addresses:
                      description: The member's host name and addresses.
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
                    instanceName:
                      description: The member's name.
                      type: string
                    providerID:
                      description: The member's id.
                      type: string
                    ready:
                      description: Whether the member has been provisioned.
                      type: boolean
                    version:
                      description: The member's Kubernetes version.
                      type: string
                  type: object
                type: array
              observedGeneration:
                description: The generation of the object that was last acted on.
                format: int64
                type: integer
              ready:
                description: Whether the pool has been provisioned.
                type: boolean
              replicas:
                description: The number of members.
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
    cluster.x-k8s.io/provider: infrastructure-docker
    cluster.x-k8s.io/v1beta1: v1beta1
    cluster.x-k8s.io/v1beta2: v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: devmachinepooltemplates.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: DevMachinePoolTemplate
    listKind: DevMachinePoolTemplateList
    plural: devmachinepooltemplates
    singular: devmachinepooltemplate
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta2
    schema:
      openAPIV3Schema:
        description: A pattern for DevMachinePools, used by a ClusterClass.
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
                description: What each DevMachinePool is made from.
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
                      backend:
                        description: What runs the members.
                        properties:
                          docker:
                            description: Runs each member as a container.
                            properties:
                              customImage:
                                description: >-
                                  The node image. Defaults to kindest/node at the MachinePool's Kubernetes
                                  version.
                                type: string
                              extraMounts:
                                description: Paths of the engine's host to mount in each node.
                                items:
                                  properties:
                                    containerPath:
                                      description: The path inside the node.
                                      type: string
                                    hostPath:
                                      description: The path on the engine's host.
                                      type: string
                                    readOnly:
                                      description: Whether the node is kept from writing to it.
                                      type: boolean
                                  type: object
                                type: array
                              preLoadImages:
                                description: Images to copy from the engine into each node before it is bootstrapped.
                                items:
                                  type: string
                                type: array
                            type: object
                        type: object
                      providerID:
                        description: The pool's own id, set by the provider.
                        type: string
                      providerIDList:
                        description: The members' ids, set by the provider.
                        items:
                          type: string
                        type: array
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
    cert-manager.io/inject-ca-from: capd-system/capd-serving-cert
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-docker
    cluster.x-k8s.io/v1beta1: v1beta1
    cluster.x-k8s.io/v1beta2: v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: devmachines.infrastructure.cluster.x-k8s.io
spec:
  conversion:
    strategy: Webhook
    webhook:
      clientConfig:
        service:
          name: capd-webhook-service
          namespace: capd-system
          path: /convert
      conversionReviewVersions:
      - v1
      - v1beta1
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: DevMachine
    listKind: DevMachineList
    plural: devmachines
    singular: devmachine
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels['cluster\.x-k8s\.io/cluster-name']
      name: Cluster
      type: string
    - jsonPath: .metadata.ownerReferences[?(@.kind=="Machine")].name
      name: Machine
      type: string
    - jsonPath: .spec.providerID
      name: ProviderID
      type: string
    - jsonPath: .status.ready
      name: Ready
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    deprecated: true
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: A development cluster's node.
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
              backend:
                description: What runs the machine. Defaults to Docker.
                properties:
                  docker:
                    description: Runs the machine as a container.
                    properties:
                      bootstrapTimeout:
                        description: How long bootstrap may take, such as 5m.
                        type: string
                      customImage:
                        description: The node image. Defaults to kindest/node at the Machine's Kubernetes version.
                        type: string
                      extraMounts:
                        description: Paths of the engine's host to mount in the node.
                        items:
                          properties:
                            containerPath:
                              description: The path inside the node.
                              type: string
                            hostPath:
                              description: The path on the engine's host.
                              type: string
                            readOnly:
                              description: Whether the node is kept from writing to it.
                              type: boolean
                          type: object
                        type: array
                      preLoadImages:
                        description: Images to copy from the engine into the node before it is bootstrapped.
                        items:
                          type: string
                        type: array
                    type: object
                  inMemory:
                    description: Simulates the machine. Not supported.
                    properties:
                      apiServer:
                        description: The simulated API server.
                        properties:
                          provisioning:
                            description: How it starts.
                            properties:
                              startupDuration:
                                description: How long it takes to start.
                                type: string
                              startupJitter:
                                description: The random share added to that time.
                                type: string
                            required:
                            - startupDuration
                            type: object
                        type: object
                      etcd:
                        description: The simulated etcd member.
                        properties:
                          provisioning:
                            description: How it starts.
                            properties:
                              startupDuration:
                                description: How long it takes to start.
                                type: string
                              startupJitter:
                                description: The random share added to that time.
                                type: string
                            required:
                            - startupDuration
                            type: object
                        type: object
                      node:
                        description: The simulated Node.
                        properties:
                          provisioning:
                            description: How it starts.
                            properties:
                              startupDuration:
                                description: How long it takes to start.
                                type: string
                              startupJitter:
                                description: The random share added to that time.
                                type: string
                            required:
                            - startupDuration
                            type: object
                        type: object
                      vm:
                        description: The simulated machine.
                        properties:
                          provisioning:
                            description: How it starts.
                            properties:
                              startupDuration:
                                description: How long it takes to start.
                                type: string
                              startupJitter:
                                description: The random share added to that time.
                                type: string
                            required:
                            - startupDuration
                            type: object
                        type: object
                    type: object
                type: object
              providerID:
                description: Set by the provider to `docker:////<container>`.
                type: string
            required:
            - backend
            type: object
          status:
            description: What was last observed.
            properties:
              addresses:
                description: The container's name and addresses.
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
              ready:
                description: True once the infrastructure has been fully created.
                type: boolean
              v1beta2:
                properties:
                  conditions:
                    description: The state of the container and its bootstrap.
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
    - jsonPath: .status.failureDomain
      name: Failure domain
      type: string
    - jsonPath: .status.addresses[?(@.type=="InternalIP")].address
      name: IP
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
        description: A development cluster's node.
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
              backend:
                description: What runs the machine. Defaults to Docker.
                properties:
                  docker:
                    description: Runs the machine as a container.
                    properties:
                      bootstrapTimeout:
                        description: How long bootstrap may take, such as 5m.
                        type: string
                      customImage:
                        description: The node image. Defaults to kindest/node at the Machine's Kubernetes version.
                        type: string
                      extraMounts:
                        description: Paths of the engine's host to mount in the node.
                        items:
                          properties:
                            containerPath:
                              description: The path inside the node.
                              type: string
                            hostPath:
                              description: The path on the engine's host.
                              type: string
                            readOnly:
                              description: Whether the node is kept from writing to it.
                              type: boolean
                          type: object
                        type: array
                      preLoadImages:
                        description: Images to copy from the engine into the node before it is bootstrapped.
                        items:
                          type: string
                        type: array
                    type: object
                  inMemory:
                    description: Simulates the machine. Not supported.
                    properties:
                      apiServer:
                        description: The simulated API server.
                        properties:
                          provisioning:
                            description: How it starts.
                            properties:
                              startupDuration:
                                description: How long it takes to start.
                                type: string
                              startupJitter:
                                description: The random share added to that time.
                                type: string
                            required:
                            - startupDuration
                            type: object
                        type: object
                      etcd:
                        description: The simulated etcd member.
                        properties:
                          provisioning:
                            description: How it starts.
                            properties:
                              startupDuration:
                                description: How long it takes to start.
                                type: string
                              startupJitter:
                                description: The random share added to that time.
                                type: string
                            required:
                            - startupDuration
                            type: object
                        type: object
                      node:
                        description: The simulated Node.
                        properties:
                          provisioning:
                            description: How it starts.
                            properties:
                              startupDuration:
                                description: How long it takes to start.
                                type: string
                              startupJitter:
                                description: The random share added to that time.
                                type: string
                            required:
                            - startupDuration
                            type: object
                        type: object
                      vm:
                        description: The simulated machine.
                        properties:
                          provisioning:
                            description: How it starts.
                            properties:
                              startupDuration:
                                description: How long it takes to start.
                                type: string
                              startupJitter:
                                description: The random share added to that time.
                                type: string
                            required:
                            - startupDuration
                            type: object
                        type: object
                    type: object
                type: object
              providerID:
                description: Set by the provider to `docker:////<container>`.
                maxLength: 512
                minLength: 1
                type: string
            required:
            - backend
            type: object
          status:
            description: What was last observed.
            properties:
              addresses:
                description: The container's name and addresses.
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
                description: The state of the container and its bootstrap.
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
              failureDomain:
                description: The failure domain that the machine is in.
                maxLength: 256
                minLength: 1
                type: string
              initialization:
                description: Milestones of the first provisioning, which never go back.
                minProperties: 1
                properties:
                  provisioned:
                    description: True once the infrastructure has been fully created.
                    type: boolean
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
    cert-manager.io/inject-ca-from: capd-system/capd-serving-cert
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-docker
    cluster.x-k8s.io/v1beta1: v1beta1
    cluster.x-k8s.io/v1beta2: v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: devmachinetemplates.infrastructure.cluster.x-k8s.io
spec:
  conversion:
    strategy: Webhook
    webhook:
      clientConfig:
        service:
          name: capd-webhook-service
          namespace: capd-system
          path: /convert
      conversionReviewVersions:
      - v1
      - v1beta1
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: DevMachineTemplate
    listKind: DevMachineTemplateList
    plural: devmachinetemplates
    singular: devmachinetemplate
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    deprecated: true
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: A pattern for DevMachines.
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
                description: What each DevMachine is made from.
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
                      backend:
                        description: What runs the machine. Defaults to Docker.
                        properties:
                          docker:
                            description: Runs the machine as a container.
                            properties:
                              bootstrapTimeout:
                                description: How long bootstrap may take, such as 5m.
                                type: string
                              customImage:
                                description: The node image. Defaults to kindest/node at the Machine's Kubernetes version.
                                type: string
                              extraMounts:
                                description: Paths of the engine's host to mount in the node.
                                items:
                                  properties:
                                    containerPath:
                                      description: The path inside the node.
                                      type: string
                                    hostPath:
                                      description: The path on the engine's host.
                                      type: string
                                    readOnly:
                                      description: Whether the node is kept from writing to it.
                                      type: boolean
                                  type: object
                                type: array
                              preLoadImages:
                                description: Images to copy from the engine into the node before it is bootstrapped.
                                items:
                                  type: string
                                type: array
                            type: object
                          inMemory:
                            description: Simulates the machine. Not supported.
                            properties:
                              apiServer:
                                description: The simulated API server.
                                properties:
                                  provisioning:
                                    description: How it starts.
                                    properties:
                                      startupDuration:
                                        description: How long it takes to start.
                                        type: string
                                      startupJitter:
                                        description: The random share added to that time.
                                        type: string
                                    required:
                                    - startupDuration
                                    type: object
                                type: object
                              etcd:
                                description: The simulated etcd member.
                                properties:
                                  provisioning:
                                    description: How it starts.
                                    properties:
                                      startupDuration:
                                        description: How long it takes to start.
                                        type: string
                                      startupJitter:
                                        description: The random share added to that time.
                                        type: string
                                    required:
                                    - startupDuration
                                    type: object
                                type: object
                              node:
                                description: The simulated Node.
                                properties:
                                  provisioning:
                                    description: How it starts.
                                    properties:
                                      startupDuration:
                                        description: How long it takes to start.
                                        type: string
                                      startupJitter:
                                        description: The random share added to that time.
                                        type: string
                                    required:
                                    - startupDuration
                                    type: object
                                type: object
                              vm:
                                description: The simulated machine.
                                properties:
                                  provisioning:
                                    description: How it starts.
                                    properties:
                                      startupDuration:
                                        description: How long it takes to start.
                                        type: string
                                      startupJitter:
                                        description: The random share added to that time.
                                        type: string
                                    required:
                                    - startupDuration
                                    type: object
                                type: object
                            type: object
                        type: object
                      providerID:
                        description: Set by the provider to `docker:////<container>`.
                        type: string
                    required:
                    - backend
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
            type: object
        type: object
    served: true
    storage: false
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta2
    schema:
      openAPIV3Schema:
        description: A pattern for DevMachines.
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
                description: What each DevMachine is made from.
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
                      backend:
                        description: What runs the machine. Defaults to Docker.
                        properties:
                          docker:
                            description: Runs the machine as a container.
                            properties:
                              bootstrapTimeout:
                                description: How long bootstrap may take, such as 5m.
                                type: string
                              customImage:
                                description: The node image. Defaults to kindest/node at the Machine's Kubernetes version.
                                type: string
                              extraMounts:
                                description: Paths of the engine's host to mount in the node.
                                items:
                                  properties:
                                    containerPath:
                                      description: The path inside the node.
                                      type: string
                                    hostPath:
                                      description: The path on the engine's host.
                                      type: string
                                    readOnly:
                                      description: Whether the node is kept from writing to it.
                                      type: boolean
                                  type: object
                                type: array
                              preLoadImages:
                                description: Images to copy from the engine into the node before it is bootstrapped.
                                items:
                                  type: string
                                type: array
                            type: object
                          inMemory:
                            description: Simulates the machine. Not supported.
                            properties:
                              apiServer:
                                description: The simulated API server.
                                properties:
                                  provisioning:
                                    description: How it starts.
                                    properties:
                                      startupDuration:
                                        description: How long it takes to start.
                                        type: string
                                      startupJitter:
                                        description: The random share added to that time.
                                        type: string
                                    required:
                                    - startupDuration
                                    type: object
                                type: object
                              etcd:
                                description: The simulated etcd member.
                                properties:
                                  provisioning:
                                    description: How it starts.
                                    properties:
                                      startupDuration:
                                        description: How long it takes to start.
                                        type: string
                                      startupJitter:
                                        description: The random share added to that time.
                                        type: string
                                    required:
                                    - startupDuration
                                    type: object
                                type: object
                              node:
                                description: The simulated Node.
                                properties:
                                  provisioning:
                                    description: How it starts.
                                    properties:
                                      startupDuration:
                                        description: How long it takes to start.
                                        type: string
                                      startupJitter:
                                        description: The random share added to that time.
                                        type: string
                                    required:
                                    - startupDuration
                                    type: object
                                type: object
                              vm:
                                description: The simulated machine.
                                properties:
                                  provisioning:
                                    description: How it starts.
                                    properties:
                                      startupDuration:
                                        description: How long it takes to start.
                                        type: string
                                      startupJitter:
                                        description: The random share added to that time.
                                        type: string
                                    required:
                                    - startupDuration
                                    type: object
                                type: object
                            type: object
                        type: object
                      providerID:
                        description: Set by the provider to `docker:////<container>`.
                        maxLength: 512
                        minLength: 1
                        type: string
                    required:
                    - backend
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
    cert-manager.io/inject-ca-from: capd-system/capd-serving-cert
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-docker
    cluster.x-k8s.io/v1beta1: v1beta1
    cluster.x-k8s.io/v1beta2: v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: dockerclusters.infrastructure.cluster.x-k8s.io
spec:
  conversion:
    strategy: Webhook
    webhook:
      clientConfig:
        service:
          name: capd-webhook-service
          namespace: capd-system
          path: /convert
      conversionReviewVersions:
      - v1
      - v1beta1
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: DockerCluster
    listKind: DockerClusterList
    plural: dockerclusters
    singular: dockercluster
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels['cluster\.x-k8s\.io/cluster-name']
      name: Cluster
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    deprecated: true
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: A cluster's load balancer, as a container.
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
                description: >-
                  Where the control plane is reached. The provider fills in the host; the port
                  defaults to 6443.
                properties:
                  host:
                    description: Host name or address.
                    type: string
                  port:
                    description: TCP port.
                    type: integer
                type: object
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
              loadBalancer:
                description: The HAProxy container in front of the control plane.
                properties:
                  customHAProxyConfigTemplateRef:
                    description: >-
                      A ConfigMap in this namespace whose key `value` is a Go template for
                      haproxy.cfg.
                    properties:
                      name:
                        default: ""
                        description: The name of the object.
                        type: string
                    type: object
                    x-kubernetes-map-type: atomic
                  imageRepository:
                    description: The registry and path that hold the image named haproxy. Defaults to kindest.
                    type: string
                  imageTag:
                    description: The tag of the image.
                    type: string
                type: object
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
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    deprecated: true
    name: v1beta2
    schema:
      openAPIV3Schema:
        description: A cluster's load balancer, as a container.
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
                description: >-
                  Where the control plane is reached. The provider fills in the host; the port
                  defaults to 6443.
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
              failureDomains:
                description: Pretended failure domains, sorted by name, which are copied to the status.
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
              loadBalancer:
                description: The HAProxy container in front of the control plane.
                properties:
                  customHAProxyConfigTemplateRef:
                    description: >-
                      A ConfigMap in this namespace whose key `value` is a Go template for
                      haproxy.cfg.
                    properties:
                      name:
                        default: ""
                        description: The name of the object.
                        type: string
                    type: object
                    x-kubernetes-map-type: atomic
                  imageRepository:
                    description: The registry and path that hold the image named haproxy. Defaults to kindest.
                    type: string
                  imageTag:
                    description: The tag of the image.
                    type: string
                type: object
            type: object
          status:
            description: What was last observed.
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
    cert-manager.io/inject-ca-from: capd-system/capd-serving-cert
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-docker
    cluster.x-k8s.io/v1beta1: v1beta1
    cluster.x-k8s.io/v1beta2: v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: dockerclustertemplates.infrastructure.cluster.x-k8s.io
spec:
  conversion:
    strategy: Webhook
    webhook:
      clientConfig:
        service:
          name: capd-webhook-service
          namespace: capd-system
          path: /convert
      conversionReviewVersions:
      - v1
      - v1beta1
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: DockerClusterTemplate
    listKind: DockerClusterTemplateList
    plural: dockerclustertemplates
    singular: dockerclustertemplate
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    deprecated: true
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: A pattern for DockerClusters, used by a ClusterClass.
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
                description: What each DockerCluster is made from.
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
                      controlPlaneEndpoint:
                        description: >-
                          Where the control plane is reached. The provider fills in the host; the port
                          defaults to 6443.
                        properties:
                          host:
                            description: Host name or address.
                            type: string
                          port:
                            description: TCP port.
                            type: integer
                        type: object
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
                      loadBalancer:
                        description: The HAProxy container in front of the control plane.
                        properties:
                          customHAProxyConfigTemplateRef:
                            description: >-
                              A ConfigMap in this namespace whose key `value` is a Go template for
                              haproxy.cfg.
                            properties:
                              name:
                                default: ""
                                description: The name of the object.
                                type: string
                            type: object
                            x-kubernetes-map-type: atomic
                          imageRepository:
                            description: The registry and path that hold the image named haproxy. Defaults to kindest.
                            type: string
                          imageTag:
                            description: The tag of the image.
                            type: string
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
    storage: false
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    deprecated: true
    name: v1beta2
    schema:
      openAPIV3Schema:
        description: A pattern for DockerClusters, used by a ClusterClass.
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
                description: What each DockerCluster is made from.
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
                      controlPlaneEndpoint:
                        description: >-
                          Where the control plane is reached. The provider fills in the host; the port
                          defaults to 6443.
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
                      failureDomains:
                        description: Pretended failure domains, sorted by name, which are copied to the status.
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
                      loadBalancer:
                        description: The HAProxy container in front of the control plane.
                        properties:
                          customHAProxyConfigTemplateRef:
                            description: >-
                              A ConfigMap in this namespace whose key `value` is a Go template for
                              haproxy.cfg.
                            properties:
                              name:
                                default: ""
                                description: The name of the object.
                                type: string
                            type: object
                            x-kubernetes-map-type: atomic
                          imageRepository:
                            description: The registry and path that hold the image named haproxy. Defaults to kindest.
                            type: string
                          imageTag:
                            description: The tag of the image.
                            type: string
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
    cert-manager.io/inject-ca-from: capd-system/capd-serving-cert
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-docker
    cluster.x-k8s.io/v1beta1: v1beta1
    cluster.x-k8s.io/v1beta2: v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: dockermachinepools.infrastructure.cluster.x-k8s.io
spec:
  conversion:
    strategy: Webhook
    webhook:
      clientConfig:
        service:
          name: capd-webhook-service
          namespace: capd-system
          path: /convert
      conversionReviewVersions:
      - v1
      - v1beta1
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: DockerMachinePool
    listKind: DockerMachinePoolList
    plural: dockermachinepools
    singular: dockermachinepool
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    deprecated: true
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: A group of like nodes, each with a DockerMachine.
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
              providerID:
                description: The pool's own id, set by the provider.
                type: string
              providerIDList:
                description: The members' ids, set by the provider.
                items:
                  type: string
                type: array
              template:
                description: What each member is made from.
                properties:
                  customImage:
                    description: >-
                      The node image. Defaults to kindest/node at the MachinePool's Kubernetes
                      version.
                    type: string
                  extraMounts:
                    description: Paths of the engine's host to mount in each node.
                    items:
                      properties:
                        containerPath:
                          description: The path inside the node.
                          type: string
                        hostPath:
                          description: The path on the engine's host.
                          type: string
                        readOnly:
                          description: Whether the node is kept from writing to it.
                          type: boolean
                      type: object
                    type: array
                  preLoadImages:
                    description: Images to copy from the engine into each node before it is bootstrapped.
                    items:
                      type: string
                    type: array
                type: object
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
              infrastructureMachineKind:
                description: The kind of the object that stands for each member.
                type: string
              instances:
                description: The members.
                items:
                  properties:
                    addresses:
                      description: The member's host name and addresses.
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
                    bootstrapped:
                      description: Whether the member has been bootstrapped.
                      type: boolean
                    instanceName:
                      description: The member's name.
                      type: string
                    providerID:
                      description: The member's id.
                      type: string
                    ready:
                      description: Whether the member has been provisioned.
                      type: boolean
                    version:
                      description: The member's Kubernetes version.
                      type: string
                  type: object
                type: array
              observedGeneration:
                description: The generation of the object that was last acted on.
                format: int64
                type: integer
              ready:
                description: Whether the pool has been provisioned.
                type: boolean
              replicas:
                description: The number of members.
                format: int32
                type: integer
            type: object
        type: object
    served: true
    storage: false
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    deprecated: true
    name: v1beta2
    schema:
      openAPIV3Schema:
        description: A group of like nodes, each with a DockerMachine.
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
              providerID:
                description: The pool's own id, set by the provider.
                type: string
              providerIDList:
                description: The members' ids, set by the provider.
                items:
                  type: string
                type: array
              template:
                description: What each member is made from.
                properties:
                  customImage:
                    description: >-
                      The node image. Defaults to kindest/node at the MachinePool's Kubernetes
                      version.
                    type: string
                  extraMounts:
                    description: Paths of the engine's host to mount in each node.
                    items:
                      properties:
                        containerPath:
                          description: The path inside the node.
                          type: string
                        hostPath:
                          description: The path on the engine's host.
                          type: string
                        readOnly:
                          description: Whether the node is kept from writing to it.
                          type: boolean
                      type: object
                    type: array
                  preLoadImages:
                    description: Images to copy from the engine into each node before it is bootstrapped.
                    items:
                      type: string
                    type: array
                type: object
            type: object
          status:
            description: What was last observed.
            properties:
              conditions:
                description: The state of the pool.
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
              infrastructureMachineKind:
                description: The kind of the object that stands for each member.
                type: string
              instances:
                description: The members.
                items:
                  properties:
                    addresses:
                      description: The member's host name and addresses.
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
                    bootstrapped:
                      description: Whether the member has been bootstrapped.
                      type: boolean
                    instanceName:
                      description: The member's name.
                      type: string
                    providerID:
                      description: The member's id.
                      type: string
                    ready:
                      description: Whether the member has been provisioned.
                      type: boolean
                    version:
                      description: The member's Kubernetes version.
                      type: string
                  type: object
                type: array
              observedGeneration:
                description: The generation of the object that was last acted on.
                format: int64
                type: integer
              ready:
                description: Whether the pool has been provisioned.
                type: boolean
              replicas:
                description: The number of members.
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
    cert-manager.io/inject-ca-from: capd-system/capd-serving-cert
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-docker
    cluster.x-k8s.io/v1beta1: v1beta1
    cluster.x-k8s.io/v1beta2: v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: dockermachinepooltemplates.infrastructure.cluster.x-k8s.io
spec:
  conversion:
    strategy: Webhook
    webhook:
      clientConfig:
        service:
          name: capd-webhook-service
          namespace: capd-system
          path: /convert
      conversionReviewVersions:
      - v1
      - v1beta1
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: DockerMachinePoolTemplate
    listKind: DockerMachinePoolTemplateList
    plural: dockermachinepooltemplates
    singular: dockermachinepooltemplate
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    deprecated: true
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: A pattern for DockerMachinePools, used by a ClusterClass.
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
                description: What each DockerMachinePool is made from.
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
                      providerID:
                        description: The pool's own id, set by the provider.
                        type: string
                      providerIDList:
                        description: The members' ids, set by the provider.
                        items:
                          type: string
                        type: array
                      template:
                        description: What each member is made from.
                        properties:
                          customImage:
                            description: >-
                              The node image. Defaults to kindest/node at the MachinePool's Kubernetes
                              version.
                            type: string
                          extraMounts:
                            description: Paths of the engine's host to mount in each node.
                            items:
                              properties:
                                containerPath:
                                  description: The path inside the node.
                                  type: string
                                hostPath:
                                  description: The path on the engine's host.
                                  type: string
                                readOnly:
                                  description: Whether the node is kept from writing to it.
                                  type: boolean
                              type: object
                            type: array
                          preLoadImages:
                            description: Images to copy from the engine into each node before it is bootstrapped.
                            items:
                              type: string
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
    storage: false
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    deprecated: true
    name: v1beta2
    schema:
      openAPIV3Schema:
        description: A pattern for DockerMachinePools, used by a ClusterClass.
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
                description: What each DockerMachinePool is made from.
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
                      providerID:
                        description: The pool's own id, set by the provider.
                        type: string
                      providerIDList:
                        description: The members' ids, set by the provider.
                        items:
                          type: string
                        type: array
                      template:
                        description: What each member is made from.
                        properties:
                          customImage:
                            description: >-
                              The node image. Defaults to kindest/node at the MachinePool's Kubernetes
                              version.
                            type: string
                          extraMounts:
                            description: Paths of the engine's host to mount in each node.
                            items:
                              properties:
                                containerPath:
                                  description: The path inside the node.
                                  type: string
                                hostPath:
                                  description: The path on the engine's host.
                                  type: string
                                readOnly:
                                  description: Whether the node is kept from writing to it.
                                  type: boolean
                              type: object
                            type: array
                          preLoadImages:
                            description: Images to copy from the engine into each node before it is bootstrapped.
                            items:
                              type: string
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
    cert-manager.io/inject-ca-from: capd-system/capd-serving-cert
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-docker
    cluster.x-k8s.io/v1beta1: v1beta1
    cluster.x-k8s.io/v1beta2: v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: dockermachines.infrastructure.cluster.x-k8s.io
spec:
  conversion:
    strategy: Webhook
    webhook:
      clientConfig:
        service:
          name: capd-webhook-service
          namespace: capd-system
          path: /convert
      conversionReviewVersions:
      - v1
      - v1beta1
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: DockerMachine
    listKind: DockerMachineList
    plural: dockermachines
    singular: dockermachine
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels['cluster\.x-k8s\.io/cluster-name']
      name: Cluster
      type: string
    - jsonPath: .metadata.ownerReferences[?(@.kind=="Machine")].name
      name: Machine
      type: string
    - jsonPath: .spec.providerID
      name: ProviderID
      type: string
    - jsonPath: .status.ready
      name: Ready
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    deprecated: true
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: A Kubernetes node, as a container.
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
              bootstrapTimeout:
                description: How long bootstrap may take, such as 5m.
                type: string
              customImage:
                description: The node image. Defaults to kindest/node at the Machine's Kubernetes version.
                type: string
              extraMounts:
                description: Paths of the engine's host to mount in the node.
                items:
                  properties:
                    containerPath:
                      description: The path inside the node.
                      type: string
                    hostPath:
                      description: The path on the engine's host.
                      type: string
                    readOnly:
                      description: Whether the node is kept from writing to it.
                      type: boolean
                  type: object
                type: array
              preLoadImages:
                description: Images to copy from the engine into the node before it is bootstrapped.
                items:
                  type: string
                type: array
              providerID:
                description: Set by the provider to `docker:////<container>`.
                type: string
            type: object
          status:
            description: What was last observed.
            properties:
              addresses:
                description: The container's name and addresses.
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
              loadBalancerConfigured:
                description: Whether the load balancer has been told of this machine.
                type: boolean
              ready:
                description: True once the infrastructure has been fully created.
                type: boolean
              v1beta2:
                properties:
                  conditions:
                    description: The state of the container and its bootstrap.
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
    - jsonPath: .status.failureDomain
      name: Failure domain
      type: string
    - jsonPath: .status.addresses[?(@.type=="InternalIP")].address
      name: IP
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
    deprecated: true
    name: v1beta2
    schema:
      openAPIV3Schema:
        description: A Kubernetes node, as a container.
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
              bootstrapTimeout:
                description: How long bootstrap may take, such as 5m.
                type: string
              customImage:
                description: The node image. Defaults to kindest/node at the Machine's Kubernetes version.
                type: string
              extraMounts:
                description: Paths of the engine's host to mount in the node.
                items:
                  properties:
                    containerPath:
                      description: The path inside the node.
                      type: string
                    hostPath:
                      description: The path on the engine's host.
                      type: string
                    readOnly:
                      description: Whether the node is kept from writing to it.
                      type: boolean
                  type: object
                type: array
              preLoadImages:
                description: Images to copy from the engine into the node before it is bootstrapped.
                items:
                  type: string
                type: array
              providerID:
                description: Set by the provider to `docker:////<container>`.
                maxLength: 512
                minLength: 1
                type: string
            type: object
          status:
            description: What was last observed.
            properties:
              addresses:
                description: The container's name and addresses.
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
                description: The state of the container and its bootstrap.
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
              failureDomain:
                description: The failure domain that the machine is in.
                maxLength: 256
                minLength: 1
                type: string
              initialization:
                description: Milestones of the first provisioning, which never go back.
                minProperties: 1
                properties:
                  provisioned:
                    description: True once the infrastructure has been fully created.
                    type: boolean
                type: object
              loadBalancerConfigured:
                description: Whether the load balancer has been told of this machine.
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
    cert-manager.io/inject-ca-from: capd-system/capd-serving-cert
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    cluster.x-k8s.io/provider: infrastructure-docker
    cluster.x-k8s.io/v1beta1: v1beta1
    cluster.x-k8s.io/v1beta2: v1beta2
    clusterctl.cluster.x-k8s.io: ""
  name: dockermachinetemplates.infrastructure.cluster.x-k8s.io
spec:
  conversion:
    strategy: Webhook
    webhook:
      clientConfig:
        service:
          name: capd-webhook-service
          namespace: capd-system
          path: /convert
      conversionReviewVersions:
      - v1
      - v1beta1
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: DockerMachineTemplate
    listKind: DockerMachineTemplateList
    plural: dockermachinetemplates
    singular: dockermachinetemplate
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    deprecated: true
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: A pattern for DockerMachines.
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
                description: What each DockerMachine is made from.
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
                      bootstrapTimeout:
                        description: How long bootstrap may take, such as 5m.
                        type: string
                      customImage:
                        description: The node image. Defaults to kindest/node at the Machine's Kubernetes version.
                        type: string
                      extraMounts:
                        description: Paths of the engine's host to mount in the node.
                        items:
                          properties:
                            containerPath:
                              description: The path inside the node.
                              type: string
                            hostPath:
                              description: The path on the engine's host.
                              type: string
                            readOnly:
                              description: Whether the node is kept from writing to it.
                              type: boolean
                          type: object
                        type: array
                      preLoadImages:
                        description: Images to copy from the engine into the node before it is bootstrapped.
                        items:
                          type: string
                        type: array
                      providerID:
                        description: Set by the provider to `docker:////<container>`.
                        type: string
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
            type: object
        type: object
    served: true
    storage: false
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    deprecated: true
    name: v1beta2
    schema:
      openAPIV3Schema:
        description: A pattern for DockerMachines.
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
                description: What each DockerMachine is made from.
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
                      bootstrapTimeout:
                        description: How long bootstrap may take, such as 5m.
                        type: string
                      customImage:
                        description: The node image. Defaults to kindest/node at the Machine's Kubernetes version.
                        type: string
                      extraMounts:
                        description: Paths of the engine's host to mount in the node.
                        items:
                          properties:
                            containerPath:
                              description: The path inside the node.
                              type: string
                            hostPath:
                              description: The path on the engine's host.
                              type: string
                            readOnly:
                              description: Whether the node is kept from writing to it.
                              type: boolean
                          type: object
                        type: array
                      preLoadImages:
                        description: Images to copy from the engine into the node before it is bootstrapped.
                        items:
                          type: string
                        type: array
                      providerID:
                        description: Set by the provider to `docker:////<container>`.
                        maxLength: 512
                        minLength: 1
                        type: string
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
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
