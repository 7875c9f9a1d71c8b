# The identities of main.ts, for workloads that are written as manifests: synth blueprint.yaml MANIFESTS
identities:
- name: ocr-identity
  audience: ocr-results-store
  expiration: 1h
  mountPath: /var/run/ocr
  tokenPath: results-token
  tokenEnv: RESULTS_TOKEN_FILE
  sources:
  - configMap: {name: ocr-settings, items: [{key: pipeline.yaml}]}
  - downwardApi: [{path: labels, field: metadata.labels}]
  attachTo:
  - {kind: Pod, name: ocr-worker}
- name: api-access
  apiAccess: true
  attachTo:
  - {kind: Deployment, name: results-store}
secure:
- {}
