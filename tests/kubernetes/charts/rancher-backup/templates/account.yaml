apiVersion: v1
kind: ServiceAccount
metadata:
  name: rancher-backup
