# The identities of main.ts, for workloads that are written as manifests: synth blueprint.yaml MANIFESTS
namespace: mutual-tls
rotation:
- name: ca
  kind: CertificateAuthority
  certificates:
  - {name: ca-server, dnsNames: [server.mutual-tls.svc]}
  - {name: ca-client}
identities:
- name: server-tls
  mountPath: /var/run/tls
  sources: [{certificate: ca-server}]
  attachTo: [{name: server}]
- name: client-tls
  mountPath: /var/run/tls
  sources: [{certificate: ca-client}]
  attachTo: [{name: client}]
secure:
- {}
