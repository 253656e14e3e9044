"""The system's Chromium, with no traffic of its own."""

import shutil
from contextlib import closing, contextmanager

from playwright.sync_api import sync_playwright

_QUIET = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)


@contextmanager
def chromium():
    path = shutil.which("chromium")
    if not path:
        raise FileNotFoundError("chromium is not on PATH: run scripts/install-tools test")
    with sync_playwright() as driver, closing(driver.chromium.launch(executable_path=path, args=_QUIET)) as browser:
        yield browser
