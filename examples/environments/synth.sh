#!/bin/sh
# Writes dist/ENVIRONMENT, and the Terraform module dist/ENVIRONMENT-trust, for each cluster.
set -eu
cd "$(dirname "$0")"

synth_environment() {
  cdk8s-workload-identity synth "$1.yaml" --issuer "$2" --output "dist/$1"
}

synth_environment development https://oidc.eks.eu-west-1.amazonaws.com/id/DEVELOPMENT
synth_environment staging https://oidc.eks.eu-west-1.amazonaws.com/id/STAGING
synth_environment production https://oidc.eks.eu-west-1.amazonaws.com/id/PRODUCTION
