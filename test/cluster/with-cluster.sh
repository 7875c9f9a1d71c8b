#!/usr/bin/env bash
# Starts an empty cluster, runs the given command inside it, and stops the cluster.
set -euo pipefail
cluster=$(dirname "$0")/cluster.sh

"$cluster" check
# One run at a time in a home, so that a run never meets or stops another's cluster.
exec 8>"$("$cluster" home)/run.lock"
flock 8

# The cluster has no route out, so the programs that tests use are fetched first.
VAULT_BIN=$("$cluster" tool vault=2.0.1)/vault
HELM3_BIN=$("$cluster" tool kubernetes-helm=3.15.1)/helm
HELM4_BIN=$("$cluster" tool kubernetes-helm=4.2.0)/helm
KUSTOMIZE_BIN=$("$cluster" tool kustomize=5.8.1)/kustomize
# test/tools/opentofu.ts finds these in the cache.
"$cluster" tool opentofu=1.11.5 >/dev/null
"$cluster" tool terraform-provider-vault=5.9.0 >/dev/null
export VAULT_BIN HELM3_BIN HELM4_BIN KUSTOMIZE_BIN

# 1.34 and 1.35 serve MutatingAdmissionPolicy only behind its gate. A setting of the caller comes later, and so takes precedence.
if [[ ${K8S_VERSION:-1.34} =~ ^1\.3[45](\.|$) ]]; then
  export K8S_FEATURE_GATES=MutatingAdmissionPolicy=true${K8S_FEATURE_GATES:+,$K8S_FEATURE_GATES}
  export K8S_APISERVER_FLAGS="--runtime-config=admissionregistration.k8s.io/v1beta1=true ${K8S_APISERVER_FLAGS:-}"
fi

trap '"$cluster" down' EXIT
"$cluster" down
"$cluster" up 8>&-
"$cluster" run "$@" 8>&-
