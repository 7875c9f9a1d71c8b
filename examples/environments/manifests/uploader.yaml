apiVersion: v1
kind: ServiceAccount
metadata:
  name: uploader
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: uploader
spec:
  selector:
    matchLabels: {app: uploader}
  template:
    metadata:
      labels: {app: uploader}
    spec:
      serviceAccountName: uploader
      securityContext: {runAsUser: 10001, runAsGroup: 10001}
      containers:
      - name: uploader
        image: registry.example.com/media/uploader:1.0.0
