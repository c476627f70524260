"""Recognises the patients and images that a site's pack was trained on, by salted hashes."""

import hashlib
import json
import secrets
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from orthoserve.pipeline import Engine
from orthoserve_training.hospital.patients import ImageIdentity
from orthoserve_training.manifest import Record

FILES_LISTING, HASHES_FILE = "trained_on.txt", "trained_on.json"
THUMBNAIL_SIDE, SIGNATURE_BITS = 64, 512
MAX_COPY_DISTANCE = 0.15
"""The fraction of signature bits that may differ. On infants' pelvises, a compressed, halved or
re-toned copy differs in up to 0.11 of them, and another child's image in over 0.33."""


def compute_thumbnail(pixels: np.ndarray) -> np.ndarray:
    """Return the image's fine structure as a unit vector, which compression barely changes."""
    small = cv2.resize(
        pixels.astype(np.float32), (THUMBNAIL_SIDE,) * 2, interpolation=cv2.INTER_AREA
    )
    detail = small - cv2.GaussianBlur(small, (0, 0), 1)
    # Clipping keeps a border or a marker, which unrelated images share, from dominating.
    limit = 2 * np.median(abs(detail))
    detail = detail.clip(-limit, limit) if limit else detail
    return detail.ravel() / (np.linalg.norm(detail) or 1)


@dataclass
class TrainingHistory:
    files: set[str] = field(default_factory=set)
    """Each file's SHA-256, which is all that a pack of format 1 lists."""
    salt: str = field(default_factory=lambda: secrets.token_hex(16))
    patients: set[str] = field(default_factory=set)
    signatures: set[str] = field(default_factory=set)

    @classmethod
    def read_from(cls, pack: Path) -> TrainingHistory:
        history = cls()
        if (pack / HASHES_FILE).exists():
            stored = json.loads((pack / HASHES_FILE).read_bytes())
            history = cls(set(), stored["salt"], set(stored["patients"]), set(stored["signatures"]))
        if (pack / FILES_LISTING).exists():
            history.files = set((pack / FILES_LISTING).read_text().split())
        return history

    def write_to(self, pack: Path) -> None:
        (pack / FILES_LISTING).write_text("".join(f"{digest}\n" for digest in sorted(self.files)))
        hashes = {"patients": sorted(self.patients), "signatures": sorted(self.signatures)}
        (pack / HASHES_FILE).write_text(json.dumps({"salt": self.salt} | hashes, indent=0))

    def add_records(self, records: Sequence[Record]) -> None:
        self.files |= {get_identity(record).file_sha256 for record in records}
        self.patients |= set(map(self._hash_identifier, _map_identifiers(records)))
        self.signatures |= {self._sign_image(record).tobytes().hex() for record in records}

    def find_seen_patients(self, records: Sequence[Record]) -> set[str]:
        """Return the subjects of `records` whose identifier, file or pixels were trained on."""
        seen = {r.subject for r in records if get_identity(r).file_sha256 in self.files}
        for identifier, subject in _map_identifiers(records).items() if self.patients else ():
            if self._hash_identifier(identifier) in self.patients:
                seen.add(subject)
        known = np.array([bytearray.fromhex(signature) for signature in self.signatures])
        for record in records if self.signatures else ():
            distances = np.bitwise_count(known ^ self._sign_image(record)).sum(1) / SIGNATURE_BITS
            # An inverted copy has every bit reversed.
            if np.minimum(distances, 1 - distances).min() < MAX_COPY_DISTANCE:
                seen.add(record.subject)
        return seen

    def _hash_identifier(self, identifier: str) -> str:
        """The hash is slow, since identifiers are short enough to be enumerated."""
        password, salt = identifier.encode(errors="replace"), bytes.fromhex(self.salt)
        return hashlib.scrypt(password, salt=salt, n=1 << 12, r=8, p=1, dklen=16).hex()

    @cached_property
    def _hyperplanes(self) -> np.ndarray:
        # Unlike a NumPy generator's stream, this one is the same in every release.
        stream = hashlib.shake_256(bytes.fromhex(self.salt))
        values = np.frombuffer(stream.digest(SIGNATURE_BITS * THUMBNAIL_SIDE**2), np.uint8)
        return values.reshape(SIGNATURE_BITS, -1) - np.float32(127.5)

    def _sign_image(self, record: Record) -> np.ndarray:
        """Return a locality-sensitive hash: the thumbnail's side of each random hyperplane."""
        return np.packbits(self._hyperplanes @ get_identity(record).thumbnail > 0)


def get_identity(record: Record) -> ImageIdentity:
    return record.metadata["identity"]


def _map_identifiers(records: Iterable[Record]) -> dict[str, str]:
    """Return the subject of each identifier. One that several subjects share identifies nobody."""
    subjects = defaultdict(set)
    for record in records:
        identity = get_identity(record)
        for identifier in {identity.patient, identity.patient_id} - {""}:
            subjects[identifier].add(record.subject)
    return {identifier: names.pop() for identifier, names in subjects.items() if len(names) == 1}


def find_seen_patients(engine: Engine, records: Sequence[Record]) -> set[str]:
    """Return the subjects of `records` that any pack of `engine` was trained on by a site."""
    histories = (TrainingHistory.read_from(pack.pack.directory) for pack in engine.packs.values())
    return {subject for history in histories for subject in history.find_seen_patients(records)}
