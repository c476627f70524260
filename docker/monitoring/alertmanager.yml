# Alerts are grouped here and shown on port 9093. To send them on, name a file like
# ../hospital/alertmanager.yml in ORTHOSERVE_ALERTMANAGER_FILE.
route: {receiver: nobody}
receivers: [{name: nobody}]
