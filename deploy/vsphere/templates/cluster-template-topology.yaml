# A cluster of a ClusterClass. Install the providers with CLUSTER_TOPOLOGY=true.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  clusterNetwork:
    pods:
      cidrBlocks: ["${POD_CIDR:=192.168.0.0/16}"]
  topology:
    classRef: {name: vsphere}
    version: ${KUBERNETES_VERSION}
    controlPlane:
      replicas: ${CONTROL_PLANE_MACHINE_COUNT}
    workers:
      machineDeployments:
        - name: workers
          class: worker
          replicas: ${WORKER_MACHINE_COUNT}
    variables:
      - {name: server, value: "${VSPHERE_SERVER}"}
      - {name: thumbprint, value: "${VSPHERE_TLS_THUMBPRINT}"}
      - {name: endpoint, value: "${CONTROL_PLANE_ENDPOINT_IP}"}
      - {name: template, value: "${VSPHERE_TEMPLATE}"}
      - {name: datacenter, value: "${VSPHERE_DATACENTER}"}
      - {name: datastore, value: "${VSPHERE_DATASTORE}"}
      - {name: folder, value: "${VSPHERE_FOLDER}"}
      - {name: resourcePool, value: "${VSPHERE_RESOURCE_POOL}"}
      - {name: network, value: "${VSPHERE_NETWORK}"}
      - {name: sshKey, value: "${VSPHERE_SSH_AUTHORIZED_KEY}"}
---
apiVersion: v1
kind: Secret
metadata:
  name: ${CLUSTER_NAME}
stringData:
  username: |-
    ${VSPHERE_USERNAME}
  password: |-
    ${VSPHERE_PASSWORD}
