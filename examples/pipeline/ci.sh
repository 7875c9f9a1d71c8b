#!/bin/sh
# A CI step for manifests that are committed. Run it from an npm script or with npx, which put the command on PATH.
# After a change, bring them up to date with: cdk8s-workload-identity synth blueprint.yaml --output deploy
set -eu
cd "$(dirname "$0")"

# Synthesises, and fails if deploy/ or deploy-trust/ is out of date.
cdk8s-workload-identity synth blueprint.yaml --output deploy --verify
# synth stops only for errors. This stops for warnings too, in everything that will be applied.
cdk8s-workload-identity check deploy --fail-on warning
