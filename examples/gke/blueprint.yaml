# The identities of main.ts, for workloads that are written as manifests: synth blueprint.yaml MANIFESTS
trustDocuments: true
identities:
- name: index
  gke: {projectId: my-project, serviceAccountEmail: indexer@my-project.iam.gserviceaccount.com}
  attachTo: [{name: indexer}]
secure:
- {}
