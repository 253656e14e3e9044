import os
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from sandbox.hosts import NOBODY, Host, as_nobody

from hardcase.judge.cache import Cache
from hardcase.sandbox.layers import find_layers
from hardcase.sandbox.spawner import spawner


@pytest.fixture(scope="session")
def public():
    """A folder that any user may enter, which pytest's own are not."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield Path(folder).resolve()


@pytest.fixture(scope="session")
def without(public):
    """Gives the start of a command that lacks some layers."""
    subprocess.run(["gcc", Path(__file__).with_name("without.c"), "-o", public / "without"], check=True)
    return lambda *layers: [word for layer in layers for word in (str(public / "without"), layer)]


@pytest.fixture(scope="session")
def layers():
    return find_layers(spawner(Cache().tools))


@pytest.fixture(
    scope="session",
    params=[(user, lack) for user in ("root", "user") for lack in ("", "namespaces", "landlock")],
    ids=lambda param: " without ".join(filter(None, param)),
)
def host(request, public, without, layers):
    user, lack = request.param
    if not {"": True, "namespaces": layers.landlock, "landlock": layers.bubblewrap}[lack]:
        pytest.skip(f"without {lack}, this machine has no layer left")
    start, uid, environment = [], os.getuid(), {}
    if user == "root" and uid:
        pytest.skip("the tests do not run as root")
    if user == "user" and not uid:
        if not layers.bubblewrap:
            pytest.skip("another user needs a mount namespace to reach Python")
        start, uid, home = as_nobody(), NOBODY, public / "home"
        home.mkdir(exist_ok=True)
        os.chown(home, uid, uid)
        environment = {"HOME": str(home), "TMPDIR": str(home), "HARDCASE_CACHE": str(home / "cache")}
    with closing(Host(start + without(*filter(None, [lack])), uid, environment)) as made:
        made.lack = lack
        yield made
