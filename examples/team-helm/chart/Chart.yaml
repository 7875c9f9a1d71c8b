apiVersion: v2
name: refunds
description: An ordinary chart, which knows nothing of identities
version: 1.0.0
