# The identities of main.ts, for workloads that are written as manifests: synth blueprint.yaml MANIFESTS
issuer: https://oidc.eks.eu-west-1.amazonaws.com/id/EXAMPLE
trustDocuments: true
identities:
- name: uploads
  aws: {roleArn: "arn:aws:iam::111122223333:role/uploader", region: eu-west-1}
  attachTo: [{name: uploader, containers: [uploader]}]
secure:
- {}
