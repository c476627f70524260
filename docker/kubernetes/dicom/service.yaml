apiVersion: v1
kind: Service
metadata:
  name: orthoserve-dicom
spec:
  type: LoadBalancer
  # Callers are admitted by their address, which any other policy replaces with a node's.
  externalTrafficPolicy: Local
  # Put the addresses of ORTHOSERVE_DICOM_CALLERS here.
  loadBalancerSourceRanges: [10.1.2.3/32]
  selector: {app: orthoserve}
  ports: [{name: dicom, port: 11112, targetPort: dicom}]
