import pytest
from fastapi.testclient import TestClient
from hypothesis import settings

from orthoserve import Engine
from orthoserve import engine as stages
from orthoserve.analyses.codes import EVERY_ROUTE
from orthoserve.api.app import create_app
from orthoserve.settings import Settings
from running import Service

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def only_declared_codes():
    """The manual's list of codes is whole, as far as any test's results can show."""
    report = stages.build_outcome

    def checked(*arguments, **options):
        outcome = report(*arguments, **options)
        result, analysis = outcome.result, outcome.analysis
        marks = analysis.keypoints + analysis.contours
        warnings, flags, reasons = (
            {
                code.replace("<name>", name).replace("<value>", name)
                for codes in (EVERY_ROUTE, analysis.codes)
                for code in getattr(codes, kind)
                for name in marks + tuple(analysis.quantities_by_name)
            }
            for kind in ("warnings", "flags", "reasons")
        )
        assert {warning.code for warning in result.warnings} <= warnings
        assert {flag.name for flag in result.flags} <= flags
        assert {m.reason for m in result.measurements} <= {None, *flags, *reasons}
        return outcome

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stages, "build_outcome", checked)
        yield


@pytest.fixture(scope="session")
def engine():
    return Engine()


@pytest.fixture(scope="session")
def client():
    with TestClient(create_app(Settings())) as client:
        yield client


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("service")) as service:
        yield service
