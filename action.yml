name: Check Kubernetes workload identity
description: Finds identity and token misconfigurations in Kubernetes manifests, Helm charts and Kustomize overlays.
inputs:
  paths:
    description: The files and directories to check, one on each line.
    default: .
  args:
    description: Options of the check command, separated by white space. No shell expands them.
    default: ''
  sarif-file:
    description: If set, a SARIF report is also written to this path.
    default: ''
runs:
  using: composite
  steps:
  - uses: actions/setup-node@v7
    with:
      node-version: 26
      package-manager-cache: false
  - name: Check
    shell: bash
    env:
      CHECK_PATHS: ${{ inputs.paths }}
      CHECK_ARGS: ${{ inputs.args }}
      SARIF_FILE: ${{ inputs.sarif-file }}
    run: |
      read -ra args <<<"check ${CHECK_ARGS//$'\n'/ }"
      paths=()
      while read -r path; do
        if [[ -n $path ]]; then paths+=("$path"); fi
      done <<<"$CHECK_PATHS"
      command=(node "$GITHUB_ACTION_PATH/hooks/run-from-source.js" "${args[@]}")
      if [[ -n $SARIF_FILE ]]; then
        # The run below repeats this one's messages and exit status.
        "${command[@]}" --format=sarif -- "${paths[@]}" >"$SARIF_FILE" 2>/dev/null || true
      fi
      "${command[@]}" -- "${paths[@]}"
