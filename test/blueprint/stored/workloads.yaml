apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {team: shop}}
spec:
  template:
    spec:
      serviceAccountName: web
      containers: [{name: app, image: app}]
---
apiVersion: v1
kind: Pod
metadata: {name: batch}
spec:
  serviceAccountName: batch
  containers: [{name: app, image: app}]
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: batch}
---
apiVersion: v1
kind: Secret
metadata: {name: legacy, labels: {team: shop}, annotations: {kubernetes.io/service-account.name: batch}}
type: kubernetes.io/service-account-token
