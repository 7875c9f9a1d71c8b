extends: ./base.yaml
identities:
- name: uploads
  aws: {roleArn: "arn:aws:iam::111111111111:role/uploader"}
