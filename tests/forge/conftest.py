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
    def run(problem, model=None, *, into="run", holdout=0.0, faults=(), ask_again=False, tokens=None, **settings):
        folder = RunFolder.create(tmp_path / into)
        pool = SimpleNamespace(slots=1, advance=lambda folder, order: advance(folder, order, executor))
        intake = Intake(lambda _: problem, holdout=holdout, faults=lambda _: faults, ask_again=ask_again)
        order = Order(Settings(**settings), has_model=bool(model), reply_tokens=50, journals=journals)
        [record] = Driver(folder, intake, order, pool, model and Asker(model, 1, tokens), print).forge([problem.id])
        return record, folder.folder(problem.id).forged(record)

    return run
