extends: ./base.yaml
identities:
- name: uploads
  aws: {roleArn: "arn:aws:iam::222222222222:role/uploader"}
