# The identities of main.ts, for workloads that are written as manifests: synth blueprint.yaml MANIFESTS
trustDocuments: true
identities:
- name: reports
  gcp: &google
    provider: projects/123456789012/locations/global/workloadIdentityPools/clusters/providers/production
    projectId: my-project
  attachTo: [{name: reader}]
- name: warehouse
  gcp:
    <<: *google
    serviceAccountEmail: loader@my-project.iam.gserviceaccount.com
  attachTo: [{name: loader}]
secure:
- {}
