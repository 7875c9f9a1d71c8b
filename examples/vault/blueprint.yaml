# The identities of main.ts, for workloads that are written as manifests: synth blueprint.yaml MANIFESTS
trustDocuments: true
identities:
- name: secrets
  vault: {role: checkout, policies: [checkout-read]}
  tokenEnv: VAULT_JWT_FILE
  attachTo: [{name: checkout}]
secure:
- {}
