# Helm 3: helm install refunds ./chart --post-renderer cdk8s-workload-identity-helm
# Helm 4: helm install refunds ./chart --post-renderer cdk8s-workload-identity
extends: ../platform/blueprint.yaml
identities:
- name: ledger
  attachTo:
  - {kind: Deployment, containers: [refunds]}
