import { testRule } from './cases';

const BUNDLE = { sources: [{ clusterTrustBundle: { name: 'roots', path: 'roots.pem' } }] };
const CERTIFICATE = { sources: [{ podCertificate: { signerName: 'example.com/s', keyType: 'ED25519', credentialBundlePath: 'c.pem' } }] };

testRule('source-unsupported', [
  ['a version whose gate is off', BUNDLE, /^error .*silently dropped by Kubernetes 1.34/, { kubernetesVersion: '1.34' }],
  ['a version without the source, whatever the gate', CERTIFICATE, /^error .*does not exist/, { kubernetesVersion: 'v1.33.2-eks-1', featureGates: ['PodCertificateRequest'] }],
  ["the other source's gate", CERTIFICATE, /^error/, { kubernetesVersion: '1.34', featureGates: ['ClusterTrustBundleProjection'] }],
  ['no version', BUNDLE, /^info .*no Kubernetes version is declared/],
  ['its gate', BUNDLE, undefined, { kubernetesVersion: '1.29', featureGates: ['ClusterTrustBundleProjection'] }],
  ['a version that has it on', CERTIFICATE, undefined, { kubernetesVersion: '1.37' }],
  ['a gate that is turned off', CERTIFICATE, /^error .*PodCertificateRequest is off/, { kubernetesVersion: '1.37', featureGates: ['PodCertificateRequest=false'] }],
  ['a gate that is turned off, and no version', CERTIFICATE, /^error/, { featureGates: ['PodCertificateRequest=false'] }],
  ['a later entry that turns it on', CERTIFICATE, undefined, { featureGates: ['PodCertificateRequest=false', 'PodCertificateRequest=true'] }],
  ['defaultUser in an old version', { projected: { defaultUser: 1 } }, /^error .*defaultUser: .*does not exist/, { kubernetesVersion: '1.36' }],
  ['defaultUser in the latest version', { projected: { defaultUser: 1 } }, undefined, { kubernetesVersion: '1.38' }],
]);
