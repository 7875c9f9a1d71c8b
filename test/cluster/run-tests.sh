#!/usr/bin/env bash
# Runs the cluster tests that match the arguments, or all of them.
set -euo pipefail
directory=$(dirname "$0")

# run_jest IGNORED_PATHS [PATTERN...]
run_jest() {
  "$directory/with-cluster.sh" node --experimental-vm-modules --disable-warning=ExperimentalWarning node_modules/jest/bin/jest.js \
    --ci --runInBand --testTimeout=300000 --roots=test/cluster --testPathIgnorePatterns="$1" -- "${@:2}"
}

if (($# > 0)); then
  run_jest /node_modules/ "$@"
  exit
fi

# The rotation tests mostly wait, so they run meanwhile in a second cluster.
K8S_FIXTURE_HOME=$("$directory/cluster.sh" home)-rotation run_jest /node_modules/ test/cluster/rotation &
status=0
run_jest test/cluster/rotation || status=$?
wait $! || status=$?
exit $status
