registry: quay.io/shop
securityContext:
  runAsUser: 1001
  fsGroup: 1001
