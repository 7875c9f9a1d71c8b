apiVersion: v1
type: postrenderer/v1
name: cdk8s-workload-identity
version: 1.0.0
runtime: subprocess
runtimeConfig:
  platformCommand:
    - command: node
      args: ["${HELM_PLUGIN_DIR}/plugin.js"]
