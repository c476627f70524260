"""Sends each new radiograph in Orthanc to Orthoserve, and keeps trying until it is answered.

    python forward.py ORTHANC_URL ORTHOSERVE_URL FIRST_DAY

Images that Orthanc received before FIRST_DAY (YYYY-MM-DD) are skipped.
The outcome is kept as metadata on the instance, so this script has no state of its own to lose.
It logs in with ORTHANC_AUTHORIZATION, and ORTHOSERVE_API_KEYS or ORTHOSERVE_API_KEYS_FILE, if set.
"""

import json
import os
import sys
import time
import uuid
from datetime import date
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

MODALITIES = {"CR", "DX", "RG", "RF", "US", "OT"}
OUTCOME = "metadata/OrthoserveOutcome"
FINAL_REFUSALS = {400, 409, 413, 415, 500}
"""Sending the same file again would change nothing. Any other failure is tried again."""
MAX_BACKOFF_S = 30
REFERENCED_SOP_SEQUENCE, WARNING_REASON = "00081199", "00081196"
OUTCOMES = {0xB006: "not measured", 0xB000: "results partly stored"}


def send_request(
    url: str, headers: dict[str, str], data: bytes | None = None, method: str | None = None
) -> bytes:
    request = Request(
        url, data, {name: value for name, value in headers.items() if value}, method=method
    )
    with build_opener(ProxyHandler({})).open(request, timeout=120) as response:
        return response.read()


def read_api_keys() -> list[str]:
    path = os.environ.get("ORTHOSERVE_API_KEYS_FILE")
    in_file = Path(path).read_text("utf-8-sig") if path else ""
    return f"{os.environ.get('ORTHOSERVE_API_KEYS', '')} {in_file}".replace(",", " ").split()


class Forwarder:
    def __init__(self, orthanc: str, orthoserve: str, first_day: date) -> None:
        self.first_day = first_day
        self.orthanc, self.orthoserve = orthanc.rstrip("/"), orthoserve.rstrip("/")
        self.last_change = 0

    def query_orthanc(self, path: str, put: bytes | None = None) -> bytes:
        headers = {
            "Authorization": os.environ.get("ORTHANC_AUTHORIZATION", ""),
            "Content-Type": "text/plain",
        }
        return send_request(f"{self.orthanc}/{path}", headers, put, "PUT" if put else "GET")

    def process_changes(self) -> None:
        done = False
        while not done:
            page = json.loads(self.query_orthanc(f"changes?since={self.last_change}&limit=100"))
            for change in page["Changes"]:
                received = date.fromisoformat(change["Date"][:8])
                if change["ChangeType"] == "NewInstance" and received >= self.first_day:
                    self.forward_instance(f"instances/{change['ID']}")
                self.last_change = change["Seq"]
            done = page["Done"]

    def forward_instance(self, instance: str) -> None:
        try:
            if "OrthoserveOutcome" in json.loads(self.query_orthanc(f"{instance}/metadata")):
                return
            series = json.loads(self.query_orthanc(f"{instance}/series"))["MainDicomTags"]
            if (
                series.get("Modality") not in MODALITIES
                or series.get("Manufacturer") == "Orthoserve"
            ):
                return
            image = self.query_orthanc(f"{instance}/file")
        except HTTPError as error:
            if error.code == 404:
                return
            raise
        outcome = self.store_instance(image)
        self.query_orthanc(f"{instance}/{OUTCOME}", outcome.encode())
        print(instance, outcome, flush=True)

    def store_instance(self, image: bytes) -> str:
        boundary = uuid.uuid4().hex
        opening = f"--{boundary}\r\nContent-Type: application/dicom\r\n\r\n".encode()
        keys = read_api_keys()
        headers = {
            "Content-Type": f'multipart/related; type="application/dicom"; boundary={boundary}',
            "Authorization": f"Bearer {keys[0]}" if keys else "",
        }
        try:
            body = opening + image + f"\r\n--{boundary}--\r\n".encode()
            receipt = send_request(f"{self.orthoserve}/dicom-web/studies", headers, body)
        except HTTPError as error:
            if error.code in FINAL_REFUSALS:
                return f"failed with {error.code}"
            raise
        [item] = json.loads(receipt)[REFERENCED_SOP_SEQUENCE]["Value"]
        [warning] = item.get(WARNING_REASON, {}).get("Value", [None])
        return OUTCOMES.get(warning, "results stored")


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    forwarder, wait_s = Forwarder(sys.argv[1], sys.argv[2], date.fromisoformat(sys.argv[3])), 1
    while True:
        try:
            forwarder.process_changes()
            wait_s = 1
        except (OSError, HTTPException, ValueError, KeyError) as error:
            wait_s = min(2 * wait_s, MAX_BACKOFF_S)
            print(f"Trying again in {wait_s} s: {error}", flush=True)
        time.sleep(wait_s)


if __name__ == "__main__":
    main()
