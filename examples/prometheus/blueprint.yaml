# The identity of main.ts, for objects that are written as manifests: synth blueprint.yaml MANIFESTS
issuer: https://oidc.example.com/production/
trustFormat: terraform
identities:
- name: metrics
  azure:
    clientId: 00001111-aaaa-2222-bbbb-3333cccc4444
    tenantId: aaaabbbb-0000-cccc-1111-dddd2222eeee
    managedIdentityId: /subscriptions/aaaa0a0a-bb1b-cc2c-dd3d-eeeeee4e4e4e/resourceGroups/monitoring/providers/Microsoft.ManagedIdentity/userAssignedIdentities/prometheus
  attachTo: [{kind: ServiceAccount, name: prometheus}]
