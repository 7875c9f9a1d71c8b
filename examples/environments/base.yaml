# What every environment shares. Each environment's blueprint adds its role, and synth.sh passes each cluster's issuer.
resources: [manifests]
namespace: media
trustFormat: terraform
identities:
- name: uploads
  attachTo: [{name: uploader}]
secure:
- {}
