apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels:
      app: {{ .Release.Name }}
  template:
    metadata:
      labels:
        app: {{ .Release.Name }}
    spec:
      serviceAccountName: {{ .Release.Name }}
      securityContext:
        runAsUser: 10001
        runAsGroup: 10001
      containers:
      - name: refunds
        image: {{ .Values.image }}
      - name: log-shipper
        image: {{ .Values.image }}
