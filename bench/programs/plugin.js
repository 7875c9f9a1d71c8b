// Usage: plugin.js PATH
// Calls the validation plugin as cdk8s-cli does, without the synthesis that comes before it.
const { IdentityValidation } = require('cdk8s-workload-identity');

void new IdentityValidation().validate({ manifests: [process.argv[2]], report: { addViolation() {}, submit() {} } });
