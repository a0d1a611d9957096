apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../../aws
components:
  - ../../../components/own-certificate
