# The identities of main.ts, for workloads that are written as manifests: synth blueprint.yaml MANIFESTS
issuer: https://oidc.example.com
trustDocuments: true
identities:
- name: ledger-access
  audience: ledger
  tokenEnv: LEDGER_TOKEN_FILE
  oidcReceiver: true
  attachTo: [{name: teller}]
- name: api-access
  apiAccess: true
  attachTo: [{name: ledger}]
secure:
- {}
