extends: ./base.yaml
identities:
- name: uploads
  aws: {roleArn: "arn:aws:iam::333333333333:role/uploader"}
