"""The response of `/v1/models`."""

from pydantic import BaseModel, Field

from orthoserve import __version__
from orthoserve.analyses.analysis import Analysis
from orthoserve.analyses.registry import ANALYSES
from orthoserve.pipeline import Engine
from orthoserve.result import NOTICE, Model
from orthoserve.runtime.network import LoadedPack
from orthoserve.runtime.pack import OCCLUSION
from orthoserve.samples import list_samples


class ServedPack(Model):
    licence: str
    provider: str
    precision: str
    files: dict[str, str]


class ServedModel(ServedPack):
    title: str
    titles: dict[str, str]
    keypoints: list[str]
    contours: list[str]
    is_supplementary: bool = Field(description="Beside another result, it needs no decision.")
    needs_side: bool
    correctable: bool = Field(description="Whether the route has `/measure`.")
    sees_hidden_points: bool = Field(description="Whether it withholds a covered landmark.")


class ServedModels(BaseModel):
    version: str = __version__
    models: list[ServedModel]
    shared: list[ServedPack] = Field(description="The packs that belong to no one route.")
    samples: list[str]
    destination: bool = Field(description="Whether results can be sent to a PACS.")
    open_from_pacs: bool = Field(description="Whether the page may open a study by its UID.")
    notice: str = NOTICE


def describe_models(engine: Engine) -> ServedModels:
    return ServedModels(
        models=[_describe_model(ANALYSES[route], engine.packs[route]) for route in engine.routes],
        shared=[
            _describe_pack(loaded) for name, loaded in engine.packs.items() if name not in ANALYSES
        ],
        samples=[path.name for path in list_samples()],
        destination=engine.settings.has_destination,
        open_from_pacs=engine.settings.open_from_pacs,
    )


def _describe_pack(loaded: LoadedPack) -> ServedPack:
    return ServedPack(
        **dict(loaded.pack.model),
        licence=loaded.pack.manifest.licence,
        provider=loaded.provider,
        precision=loaded.precision,
        files=loaded.pack.manifest.sha256,
    )


def _describe_model(analysis: Analysis, loaded: LoadedPack) -> ServedModel:
    return ServedModel(
        **dict(_describe_pack(loaded)),
        title=analysis.title,
        titles=analysis.titles,
        contours=list(analysis.contours),
        is_supplementary=analysis.is_supplementary,
        keypoints=list(analysis.keypoints),
        needs_side=analysis.needs_side,
        correctable=analysis.correctable,
        sees_hidden_points=OCCLUSION in loaded.capabilities,
    )
