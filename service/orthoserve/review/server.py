"""The service with the review's endpoints, on loopback and behind a token of this launch."""

import html
import secrets
import socket
import tempfile
import webbrowser
from pathlib import Path

import uvicorn
from pydantic import SecretStr

from orthoserve.api.app import create_app
from orthoserve.batch.journal import Journal
from orthoserve.errors import SetupError
from orthoserve.review.local_only import LOOPBACK, LocalOnlyMiddleware
from orthoserve.review.routes import router
from orthoserve.review.store import DecisionStore
from orthoserve.review.table_writer import TableWriter
from orthoserve.review.worklist import list_entries
from orthoserve.settings import Settings


class ReviewServer:
    def __init__(self, directory: Path, settings: Settings, port: int) -> None:
        self.store = DecisionStore(directory)
        with Journal(directory) as journal:
            self.image_count = len(list_entries(journal, reader=""))
        if not self.image_count:
            raise SetupError(f"{directory} holds no image to review.")
        # It listens before its address is printed, so an early click only waits.
        self._listener = socket.create_server((LOOPBACK, port))
        port, token = self._listener.getsockname()[1], secrets.token_urlsafe(32)
        # A browser sends no fragment, so the token is in no request line and no referrer.
        self.url = f"http://{LOOPBACK}:{port}/#review={token}"
        # Whatever the environment sets for `serve`, a review opens no other port.
        overrides = {
            "api_keys": SecretStr(token),
            "host": LOOPBACK,
            "dicom_port": None,
            "workers": 1,
        }
        self.app = create_app(settings.model_copy(update=overrides))
        self.app.state.store, self.app.state.table_writer = self.store, TableWriter(self.store)
        self.app.include_router(router)
        self.app.add_middleware(LocalOnlyMiddleware, port=port)

    def run(self, open_browser: bool) -> None:
        config = uvicorn.Config(self.app, log_config=None, access_log=False, ws="none")
        with tempfile.TemporaryDirectory(prefix="orthoserve-review-") as private_directory:
            if open_browser:
                # Other users of the machine could read the token off a browser's command line.
                redirect_page = Path(private_directory) / "review.html"
                refresh = f'<meta http-equiv="refresh" content="0;url={html.escape(self.url)}">'
                redirect_page.write_text(refresh, encoding="utf-8")
                webbrowser.open(redirect_page.as_uri())
            uvicorn.Server(config).run([self._listener])

    def close(self) -> None:
        self._listener.close()
