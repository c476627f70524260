"""Exits with 0 when the service in this container is ready."""

import os
import ssl
import sys
from http.client import HTTPConnection, HTTPSConnection

port = int(os.environ.get("ORTHOSERVE_PORT") or 8000)
connection = HTTPConnection("127.0.0.1", port, timeout=4)
if os.environ.get("ORTHOSERVE_TLS_CERTIFICATE"):
    # The certificate names the public host, and this asks only whether our own process answers.
    unchecked = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    unchecked.check_hostname, unchecked.verify_mode = False, ssl.CERT_NONE
    connection = HTTPSConnection("127.0.0.1", port, timeout=4, context=unchecked)
connection.request("GET", "/readyz")
sys.exit(connection.getresponse().status != 200)
