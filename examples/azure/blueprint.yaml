# The identities of main.ts, for workloads that are written as manifests: synth blueprint.yaml MANIFESTS
issuer: https://westeurope.oic.prod-aks.azure.com/TENANT/CLUSTER/
trustDocuments: true
identities:
- name: storage
  azure:
    clientId: 00001111-aaaa-2222-bbbb-3333cccc4444
    tenantId: aaaabbbb-0000-cccc-1111-dddd2222eeee
  attachTo: [{name: invoicer}]
secure:
- {}
