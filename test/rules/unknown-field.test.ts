import { testRule, token } from './cases';

testRule('unknown-field', [
  ['a misspelt field', { sources: [token({ expirationSecond: 600 })] }, /^error .*expirationSecond: .*; write expirationSeconds$/],
  ['the wrong case', { mount: { readonly: true } }, /; write readOnly$/],
  ['a field beside its source', { sources: [{ ...token(), expirationSeconds: 600 }] }, /; indent it under serviceAccountToken$/],
  ['a mode on a token', { sources: [token({ mode: 0o400 })] }, /; set defaultMode on projected$/],
  ['secretName in a projection', { sources: [{ secret: { secretName: 's' } }] }, /; call it name$/],
  ['fsGroup on a container', { container: { securityContext: { fsGroup: 1 } } }, /; move it to the pod's securityContext$/],
  ['capabilities on the pod', { spec: { securityContext: { capabilities: {} } } }, /; move it to a container's securityContext$/],
  ['fsGroup outside securityContext', { spec: { fsGroup: 1 } }, /^error fsGroup: /],
  ['defaultMode beside projected', { volumes: [{ name: 'p', projected: { sources: [] }, defaultMode: 0o440 }] }, /; move it to projected$/],
  ['two kinds in one entry', { sources: [{ ...token(), secret: { name: 's' } }] }, /share one entry/],
  ['a name that every object inherits', { mount: { constructor: 1 } }, /"constructor" is not a field/],
  ['a field of a later version', { projected: { defaultUser: 1000 } }],
  ['a strategic merge directive', { mount: { $patch: 'delete' } }],
]);
