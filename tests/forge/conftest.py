from types import SimpleNamespace

import pytest

from hardcase.forge.advance import advance
from hardcase.forge.asking import Asker
from hardcase.forge.driver import Driver
from hardcase.forge.intake import Intake
from hardcase.forge.settings import Order, Settings
from hardcase.formats.run import RunFolder


@pytest.fixture(scope="session")
def journals(tmp_path_factory):
    return tmp_path_factory.mktemp("journals")


@pytest.fixture
def forge(executor, tmp_path, journals):
    def run(problem, model=None, *, into="run", holdout=0.0, faults=(), tokens=None, **settings):
        flags = {flag: settings.pop(flag, False) for flag in ("ask_again", "retry_failed")}
        folder = RunFolder.create(tmp_path / into)
        pool = SimpleNamespace(slots=1, advance=lambda folder, order: advance(folder, order, executor))
        intake = Intake(lambda _: problem, holdout=holdout, faults=lambda _: faults, **flags)
        order = Order(Settings(**settings), has_model=bool(model), reply_tokens=50, journals=journals)
        driver = Driver(folder, intake, order, pool, model and Asker(model, 1, tokens), print)
        [record] = list(driver.forge([problem.id])) or [None]
        return record, record and folder.folder(problem.id).forged(record)

    return run
