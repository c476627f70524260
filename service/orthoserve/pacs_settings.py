"""The settings for a PACS: who may send images, what is measured, and where the results go."""

import ipaddress
import re
from typing import Annotated, NamedTuple, Self

from pydantic import (
    AfterValidator,
    AnyHttpUrl,
    BaseModel,
    Field,
    FilePath,
    PositiveFloat,
    SecretStr,
    field_validator,
    model_validator,
)

OBJECT_TYPES = ("sc", "sr", "pr")


def split_list(text: str) -> list[str]:
    """Return the lower-case names in `text`, which commas, semicolons or spaces separate."""
    return re.findall(r"[^\s,;]+", text.lower())


def _parse_ae_title(text: str) -> str:
    title = text.strip()
    if not re.fullmatch(r"[ -~]{1,16}", title) or "\\" in title:
        raise ValueError("an AE title has 1 to 16 ASCII characters, and no backslash")
    return title


class Caller(NamedTuple):
    title: str
    network: ipaddress.IPv4Network | ipaddress.IPv6Network

    @classmethod
    def parse(cls, text: str) -> Self:
        title, _, address = text.rpartition("@")
        try:
            network = ipaddress.ip_network(address.strip(" []\r"), strict=False)
        except ValueError:
            raise ValueError(
                "write each caller as TITLE@address, such as PACS@10.1.2.3 or CR1@10.1.0.0/16; "
                "a host name is not an address"
            ) from None
        return cls(_parse_ae_title(title), network)


class Peer(NamedTuple):
    title: str
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> Self:
        parts = re.fullmatch(r"(.+)@\[?([\w.:-]+)\]?:(\d{1,5})", text.strip())
        if not parts or not 0 < int(parts[3]) < 65536:
            raise ValueError("write it as TITLE@host:port, such as PACS@pacs.example:104")
        return cls(_parse_ae_title(parts[1]), parts[2], int(parts[3]))


def _parse_callers(text: str) -> list[Caller]:
    return [Caller.parse(entry) for entry in re.split(r"[,;\n]", text) if entry.strip()]


class PacsSettings(BaseModel):
    dicom_port: int | None = Field(None, ge=0, le=65535)
    ae_title: Annotated[str, AfterValidator(_parse_ae_title)] = "ORTHOSERVE"
    dicom_callers: str = ""
    dicom_tls_certificate: FilePath | None = None
    dicom_tls_key: FilePath | None = None
    dicom_callers_ca: FilePath | None = None
    admit_for_processing: bool = False

    dicom_destination: str = ""
    dicom_destination_ca: FilePath | None = None
    dicomweb_url: AnyHttpUrl | None = None
    dicomweb_authorization: SecretStr | None = None
    dicomweb_ca: FilePath | None = None
    store_s: PositiveFloat = 20
    open_from_pacs: bool = False

    fhir_url: AnyHttpUrl | None = None
    fhir_authorization: SecretStr | None = None
    fhir_ca: FilePath | None = None

    pacs_routes: str = ""
    pacs_objects: str = ",".join(OBJECT_TYPES)

    @field_validator("dicom_callers")
    @classmethod
    def _validate_callers(cls, text: str) -> str:
        _parse_callers(text)
        return text

    @field_validator("dicom_destination")
    @classmethod
    def _validate_destination(cls, text: str) -> str:
        if text:
            Peer.parse(text)
        return text

    @field_validator("pacs_objects")
    @classmethod
    def _validate_object_types(cls, text: str) -> str:
        names = set(split_list(text))
        if not names or not names <= set(OBJECT_TYPES):
            raise ValueError(f"list one or more of {', '.join(OBJECT_TYPES)}, not {text!r}")
        return text

    @field_validator("dicomweb_authorization", "fhir_authorization")
    @classmethod
    def _validate_authorization(cls, secret: SecretStr | None) -> SecretStr | None:
        if secret and not re.fullmatch(r"[ -~]*", secret.get_secret_value().strip()):
            raise ValueError("a header's value is one line of ASCII, such as `Bearer TOKEN`")
        return secret

    @model_validator(mode="after")
    def _validate_peers(self) -> Self:
        if self.open_from_pacs and not self.dicomweb_url:
            raise ValueError("ORTHOSERVE_OPEN_FROM_PACS needs ORTHOSERVE_DICOMWEB_URL")
        # With both, studies are opened by DICOMweb and results are stored by C-STORE.
        if self.dicom_destination and self.dicomweb_url and not self.open_from_pacs:
            raise ValueError(
                "set ORTHOSERVE_DICOM_DESTINATION or ORTHOSERVE_DICOMWEB_URL, not both"
            )
        if (self.dicom_tls_key or self.dicom_callers_ca) and not self.dicom_tls_certificate:
            raise ValueError("TLS on the DICOM port needs ORTHOSERVE_DICOM_TLS_CERTIFICATE")
        return self

    @property
    def callers(self) -> list[Caller]:
        return _parse_callers(self.dicom_callers)

    @property
    def has_destination(self) -> bool:
        return bool(self.dicom_destination or self.dicomweb_url or self.fhir_url)

    @property
    def object_types(self) -> list[str]:
        return split_list(self.pacs_objects)
