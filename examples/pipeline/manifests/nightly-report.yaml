# The blueprint does not change this document, so it reaches deploy/ with its comments.
apiVersion: v1
kind: ServiceAccount
metadata: {name: nightly-report, namespace: reports}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: nightly-report
  namespace: reports
  labels:
    example.com/telemetry: enabled
spec:
  schedule: 30 2 * * *
  jobTemplate:
    spec:
      template:
        spec:
          serviceAccountName: nightly-report
          restartPolicy: OnFailure
          securityContext: {runAsUser: 10001, runAsGroup: 10001}
          containers:
          - name: report
            image: registry.example.com/reports/nightly:1.0.0
