"""Settings. Each is read from the environment as ORTHOSERVE_<NAME>."""

import ipaddress
from pathlib import Path
from typing import Literal

from pydantic import Field, FilePath, PositiveFloat, PositiveInt, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

from orthoserve.errors import SetupError
from orthoserve.options import BallDiameter, Limits, Thresholds
from orthoserve.pacs_settings import PacsSettings

Device = Literal["auto", "cuda", "cpu"]
Precision = Literal["auto", "full", "half"]
MIN_KEY_LENGTH = 16


class Settings(BaseSettings, Limits, Thresholds, PacsSettings):
    model_config = SettingsConfigDict(env_prefix="ORTHOSERVE_", env_ignore_empty=True)

    models: Path | None = None
    device: Device = "auto"
    precision: Precision = "auto"
    threads: PositiveInt | None = None
    ball_diameter_mm: BallDiameter | None = None

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    workers: PositiveInt = 1
    api_keys: SecretStr = SecretStr("")
    api_keys_file: FilePath | None = None
    no_auth: bool = False
    tls_certificate: FilePath | None = None
    tls_key: FilePath | None = None

    queue_requests: PositiveInt = 32
    queue_mb: PositiveInt = 384
    decoded_mb: PositiveInt = 800
    deadline_s: PositiveFloat = 60
    client_idle_s: PositiveFloat = 10
    decode_s: PositiveFloat = 20

    @property
    def keys(self) -> list[str]:
        filed = self.api_keys_file.read_text("utf-8-sig", "replace") if self.api_keys_file else ""
        return f"{self.api_keys.get_secret_value()} {filed}".replace(",", " ").split()

    def check_exposure(self) -> None:
        if any(len(key) < MIN_KEY_LENGTH for key in self.keys):
            raise SetupError(f"Each API key needs at least {MIN_KEY_LENGTH} characters.")
        if not all(key.isascii() and key.isprintable() for key in self.keys):
            raise SetupError("An API key holds only printable ASCII. Save a file of keys as UTF-8.")
        if self.api_keys_file and not (self.keys or self.no_auth):
            raise SetupError(
                f"There is no key in {self.api_keys_file} or in ORTHOSERVE_API_KEYS. "
                "Give one, or set ORTHOSERVE_NO_AUTH=1 if something else guards the service."
            )
        if not (self.keys or self.no_auth or _is_loopback(self.host)):
            raise SetupError(
                f"Listening on {self.host!r} opens the service to the network. "
                "Set ORTHOSERVE_API_KEYS, or pass --no-auth if something else guards it."
            )
        if self.dicom_port is not None and not (self.callers or _is_loopback(self.host)):
            raise SetupError(
                f"A DICOM port on {self.host!r} needs a list of who may call it. "
                "Set ORTHOSERVE_DICOM_CALLERS=TITLE@address,..."
            )
        if self.tls_key and not self.tls_certificate:
            raise SetupError("A TLS key needs its certificate: pass --tls-certificate too.")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
