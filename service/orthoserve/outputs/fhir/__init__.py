"""One image's results as a FHIR R4 transaction, and what delivering it to a server needs."""

from orthoserve.outputs.fhir.bundle import FHIR_JSON, build_bundle, encode_bundle
from orthoserve.outputs.fhir.update import (
    build_lookup_query,
    is_transaction_accepted,
    reconcile_bundle,
)

__all__ = [
    "FHIR_JSON",
    "build_bundle",
    "build_lookup_query",
    "encode_bundle",
    "is_transaction_accepted",
    "reconcile_bundle",
]
