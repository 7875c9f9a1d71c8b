# Written by cdk8s-workload-identity synth, which will overwrite any change. Owner: {"source":"../blueprint.yaml","workloads":["CronJob/reports/nightly-report"]}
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
          securityContext: {runAsUser: 10001, runAsGroup: 10001, runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}, fsGroup: 10001}
          containers:
          - name: report
            image: registry.example.com/reports/nightly:1.0.0
            securityContext:
              allowPrivilegeEscalation: false
              capabilities:
                drop:
                - ALL
            env:
            - name: TELEMETRY_TOKEN_FILE
              value: /var/run/secrets/identities/telemetry/token
            - name: AWS_ROLE_ARN
              value: "arn:aws:iam::111122223333:role/report-archive"
            - name: AWS_WEB_IDENTITY_TOKEN_FILE
              value: /var/run/secrets/eks.amazonaws.com/serviceaccount/token
            volumeMounts:
            - name: telemetry
              mountPath: /var/run/secrets/identities/telemetry
              readOnly: true
            - name: aws-iam-token
              mountPath: /var/run/secrets/eks.amazonaws.com/serviceaccount
              readOnly: true
          automountServiceAccountToken: false
          volumes:
          - name: telemetry
            projected:
              defaultMode: 288
              sources:
              - serviceAccountToken:
                  audience: telemetry.example.com
                  expirationSeconds: 3600
                  path: token
          - name: aws-iam-token
            projected:
              defaultMode: 288
              sources:
              - serviceAccountToken:
                  audience: sts.amazonaws.com
                  expirationSeconds: 3600
                  path: token
