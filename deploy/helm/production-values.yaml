# An example with TLS, SCRAM, two themes, the desk and monitoring:
#
#   kubectl create secret generic claimstream --from-file=ca.crt --from-file=password --from-file=desk-token
#   helm install claimstream deploy/helm/claimstream --values deploy/helm/production-values.yaml
image:
  repository: registry.example.org/claimstream

settings:
  broker: kafka-1.example.org:9093,kafka-2.example.org:9093
  tls_ca: /etc/claimstream/secrets/ca.crt
  sasl_mechanism: SCRAM-SHA-512
  sasl_username: claimstream
  window_posts: 2000000
  trusted: ["@AverlyCouncil", "@SennPolice"]

config: |
  [themes.flood]
  match = ["flood", "#AverlyFlood"]

  [themes.power]
  match = ["blackout", "substation"]

existingSecret: claimstream
secretKeys:
  sasl_password: password
  desk_token: desk-token

desk:
  enabled: true

monitoring:
  enabled: true
