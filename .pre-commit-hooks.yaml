- id: cdk8s-workload-identity
  name: Check Kubernetes workload identity
  description: Finds identity and token misconfigurations in Kubernetes manifests.
  # A finding can depend on objects in unchanged files, so the whole repository is read.
  entry: hooks/run-from-source.js check .
  pass_filenames: false
  language: script
  files: (?i)\.(ya?ml|json|tpl)$
