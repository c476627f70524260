# Put the hospital's mail relay, and the address of whoever is on call, here.
global:
  smtp_smarthost: mail.hospital.example:25
  smtp_from: orthoserve@hospital.example
route:
  receiver: on-call
  group_by: [alertname]
  repeat_interval: 12h
receivers:
  - name: on-call
    email_configs: [{to: imaging-it@hospital.example, send_resolved: true}]
