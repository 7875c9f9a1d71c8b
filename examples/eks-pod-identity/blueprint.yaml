# The identities of main.ts, for workloads that are written as manifests: synth blueprint.yaml MANIFESTS
trustDocuments: true
identities:
- name: queue
  eksPodIdentity: {roleArn: "arn:aws:iam::111122223333:role/queue-worker", clusterName: production}
  attachTo: [{name: worker}]
secure:
- {}
