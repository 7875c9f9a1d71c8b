extends: ../platform/blueprint.yaml
resources: [manifests]
trustDocuments: true
identities:
- name: archive
  aws: {roleArn: "arn:aws:iam::111122223333:role/report-archive"}
  attachTo:
  - {kind: CronJob, name: nightly-report}
secure:
- {name: nightly-report, apiAccess: false}
