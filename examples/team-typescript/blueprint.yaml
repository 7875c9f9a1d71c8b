extends: ../platform/blueprint.yaml
identities:
- name: ledger
  attachTo:
  - {kind: Deployment, name: checkout}
