import pytest
from playwright.sync_api import sync_playwright
from station import Station

from running import find_program

# Neither browser can look a name up, so neither reaches past the loopback address it is given.
LAUNCH_OPTIONS = {
    "chromium": {"args": ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]},
    "firefox-esr": {"channel": "moz-firefox", "firefox_user_prefs": {"network.dns.disabled": True}},
}
DESKTOP = {"width": 1280, "height": 800}


@pytest.fixture(scope="module")
def download_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


# Not for the session: while Playwright runs, no other test can start an event loop.
@pytest.fixture(scope="module", params=LAUNCH_OPTIONS)
def browser(request, download_directory):
    with sync_playwright() as playwright:
        browser_type = playwright.chromium if request.param == "chromium" else playwright.firefox
        browser = browser_type.launch(
            executable_path=find_program(request.param),
            downloads_path=download_directory,
            **LAUNCH_OPTIONS[request.param],
        )
        yield browser
        browser.close()


@pytest.fixture
def new_station(browser, download_directory):
    """Each page fails its test on a script error, or on a request to anywhere else."""
    contexts, errors = [], []

    def create_station(viewport=DESKTOP, **options):
        contexts.append(browser.new_context(viewport=viewport, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: record_foreign_url(request.url))
        return Station(page, download_directory)

    def record_foreign_url(url):
        if not url.startswith(("http://127.0.0.1:", "blob:http://127.0.0.1:", "data:")):
            errors.append(url)

    yield create_station
    for context in contexts:
        context.close()
    for path in download_directory.iterdir():
        path.unlink()
    assert errors == []


@pytest.fixture
def station(new_station, service):
    station = new_station()
    station.page.goto(service.url)
    return station
