# The platform team's blueprint, which ../team-typescript, ../team-helm and ../pipeline extend.
version: 1
platform: kubernetes
kubernetesVersion: "1.34"
issuer: https://oidc.example.com

identities:
# Any workload gets this one by carrying the label.
- name: telemetry
  audience: telemetry.example.com
  tokenEnv: TELEMETRY_TOKEN_FILE
  attachTo:
  - {labels: {example.com/telemetry: enabled}, optional: true}
# A team gets this one by naming it and adding an attachTo.
- name: ledger
  audience: ledger.example.com
  expiration: 30m
  mountPath: /var/run/ledger

# Every workload meets Pod Security "restricted", with a short-lived API token in place of the year-long one.
secure:
- {}
