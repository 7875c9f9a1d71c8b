#!/usr/bin/env bash
# Runs the cluster tests on each cluster that the project supports. Arguments go to jest.
set -euo pipefail

K8S_VERSION=1.34.3 npm run test:cluster -- "$@"
K8S_VERSION=1.29.4 npm run test:cluster -- "$@"
K8S_VERSION=1.34.3 \
  K8S_FEATURE_GATES=ClusterTrustBundle=true,ClusterTrustBundleProjection=true,PodCertificateRequest=true \
  K8S_APISERVER_FLAGS=--runtime-config=certificates.k8s.io/v1beta1=true,certificates.k8s.io/v1alpha1=true \
  npm run test:cluster -- "$@"
