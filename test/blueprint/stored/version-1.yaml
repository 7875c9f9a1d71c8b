# A blueprint as users have stored it, with every key of version 1. Never edit it: each release must still read it.
version: 1
extends: []
resources: [workloads.yaml]
namespace: shop
platform: kubernetes
kubernetesVersion: "1.34"
featureGates: [ClusterTrustBundleProjection, PodCertificateRequest]
issuer: https://oidc.example.com
trustDocuments: true
identities:
- name: store
  audience: store
  expiration: 1h30m
  mountPath: /var/run/store
  tokenPath: jwt
  tokenEnv: STORE_TOKEN
  volumeName: store-files
  mode: 0444
  oidcReceiver: true
  tokenReviewer: {namespace: store, name: store}
  sources:
  - secret: {name: tls, optional: true, items: [{key: tls.crt, path: cert.pem, mode: 0444}]}
  - configMap: {name: settings}
  - downwardApi:
    - {path: labels, field: metadata.labels, mode: 0444}
    - {path: memory, resource: limits.memory, container: app, divisor: 1Mi}
  - serviceAccountToken: {audience: other, path: other-token, expiration: 20m}
  - clusterTrustBundle: {path: roots.pem, signerName: example.com/roots, labels: {live: "true"}, optional: true}
  - clusterTrustBundle: {path: one.pem, name: one}
  - podCertificate: {signerName: example.com/pods, keyType: ED25519, maxExpiration: 2d, credentialBundlePath: both.pem, keyPath: key.pem, certificateChainPath: chain.pem}
  attachTo:
  - {kind: Deployment, name: web, namespace: shop, labels: {team: shop}, containers: [app]}
  - {kind: Job, optional: true}
- {name: api, apiAccess: true, attachTo: [{name: web}]}
- {name: tls, sources: [{certificate: web-tls}], attachTo: [{name: web}]}
- {name: keys, sources: [{credential: signer}, {credential: cookie}, {credential: mesh}], attachTo: [{name: web}]}
- {name: verify, sources: [{publicKeys: signer}], attachTo: [{name: batch}]}
- name: aws
  aws:
    roleArn: arn:aws:iam::111122223333:role/web
    region: eu-west-1
    sessionName: web
    oidcProviderArn: arn:aws:iam::111122223333:oidc-provider/oidc.example.com
  attachTo: [{name: web}]
- name: eks
  eksPodIdentity: {roleArn: "arn:aws:iam::111122223333:role/batch", clusterName: production, region: eu-west-1, ipv6: true}
  attachTo: [{name: batch}]
- name: azure
  azure: {clientId: 00001111-aaaa-2222-bbbb-3333cccc4444, tenantId: example.com, cloud: china, authorityHost: "https://login.example.com/"}
  attachTo: [{name: web}]
- name: gcp
  gcp:
    provider: projects/123456789012/locations/global/workloadIdentityPools/clusters/providers/production
    serviceAccountEmail: web@my-project.iam.gserviceaccount.com
    projectId: my-project
  attachTo: [{name: web}]
- name: gke
  gke: {projectId: my-project, projectNumber: "123456789012", serviceAccountEmail: batch@my-project.iam.gserviceaccount.com, workloadPool: my-project.svc.id.goog}
  attachTo: [{name: batch}]
- name: vault
  vault: {role: web, policies: [read], authMethod: jwt}
  attachTo: [{name: web}]
secure:
- {name: web, apiAccess: true}
replaceAutomount:
- {name: batch}
rotation:
- name: mesh
  kind: CertificateAuthority
  namespace: shop
  validity: 200d
  prepareAt: 0.7
  overlap: 2d
  propagationDelay: 15m
  interval: 5m
  kubeletSyncPeriod: 60s
  manual: true
  keyAlgorithm: RSA_3072
  image: registry.example.com/node:24
  imagePullSecrets: [registry]
  rollouts: [{kind: Deployment, name: web}]
  certificates:
  - {name: web-tls, usages: [server, client], commonName: web, dnsNames: [web.shop.svc], ipAddresses: [10.0.0.1], uris: ["spiffe://example.com/web"], validity: 30d}
- {name: signer, kind: SigningKey}
- {name: cookie, kind: SharedSecret}
suppressions:
- {rule: static-token, reason: An outside system reads it, kind: Secret, name: legacy, namespace: shop, labels: {team: shop}}
