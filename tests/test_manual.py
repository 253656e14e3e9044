"""The manual's commands, run as typed, and its links. SOURCE and RUN are a small problem, and the model is scripted."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import httpx2
import pytest
from largest_problem import BARE, FROM_ZERO, TOOLED, fenced, scripted, write_folder
from scripted_server import ScriptedServer

from benchmarks.results_page import losses, pages, stored_figures

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
ENVIRONMENT = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
NOT_ON_LOOPBACK = ("--cluster", "0.0.0.0", "hf://")
"""Only the options of these are checked. The cluster's tests run such commands in a network of their own."""


def commands(page):
    blocks = "".join(re.findall(r"^```sh\n(.*?)^```$", page.read_text(), re.S | re.M))
    return [line for line in blocks.replace("\\\n", "").splitlines() if line.startswith(("hardcase ", "printf "))]


@pytest.fixture(scope="module")
def home(tmp_path_factory, hardcase):
    """What a reader has after `make demo`, and the files that the pages name."""
    path = tmp_path_factory.mktemp("home")
    shutil.copytree(ROOT / "examples" / "demo", path / "examples" / "demo")
    demo = subprocess.run([sys.executable, "examples/demo/run.py", "build/demo"], cwd=path, capture_output=True)
    assert demo.returncode == 0, demo.stderr
    assert b"5 ready" in demo.stdout
    write_folder(path / "SOURCE" / "largest", TOOLED)
    assert hardcase("forge", "SOURCE", "-o", "RUN", "--effort", 0, cwd=path).returncode == 0
    lines = {
        "completions.jsonl": {"completion": fenced("python", BARE.correct[0].source)},
        "passed.jsonl": {"language": "python3", "code": FROM_ZERO.source},
    }
    for name, line in lines.items():
        (path / name).write_text(json.dumps({"problem": "largest", **line}) + "\n")
    return path


def serves(command, folder):
    command = "exec " + re.sub(r" --port \d+", "", command) + " --port 0"
    with subprocess.Popen(
        command, shell=True, cwd=folder, env=ENVIRONMENT, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            url = next(filter(None, (re.search(r"http://[\d.:]+", line) for line in server.stderr)))[0]
            return httpx2.get(f"{url}/v1/ping", timeout=60, trust_env=False).is_success
        finally:
            server.terminate()


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_the_commands_of_a_page_work_in_their_order(page, home, tmp_path):
    shutil.copytree(home, tmp_path, dirs_exist_ok=True)
    with ScriptedServer(scripted) as model:
        for typed in commands(page):
            command, _, comment = typed.replace("http://localhost:8000/v1", model.url).partition("  # ")
            if any(word in command for word in NOT_ON_LOOPBACK):
                command += " --help"
            elif "--faults" in command and "--effort" not in command:
                command += " --effort 1"  # this RUN was forged with `--effort 0`, and remembers it
            elif command.startswith("hardcase serve"):
                assert serves(command, tmp_path), typed
                continue
            done = subprocess.run(command, shell=True, cwd=tmp_path, env=ENVIRONMENT, capture_output=True, text=True)
            expected = (1,) if "rejected" in comment else (0, 3) if "--batch" in command else (0,)
            assert done.returncode in expected, f"{typed}\n{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.S | re.M)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in {re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings}, anchor


def test_every_source_path_that_a_page_names_exists():
    """A path is relative to the repository if it starts with one of its folders, and else to the package."""
    package, architecture = ROOT / "src" / "hardcase", ROOT / "docs" / "architecture.md"
    folders = "|".join(path.name for path in package.iterdir() if path.is_dir())
    paths = [package / path for path in re.findall(r"`(?!src/|tests/)([\w/]+(?:/|\.py))`", architecture.read_text())]
    for text in (page.read_text() for page in PAGES):
        paths += [package / path for path in re.findall(rf"`((?:{folders})/[\w/]+\.\w+)`", text)]
        paths += [
            ROOT / path for path in re.findall(r"`((?:src|tests|benchmarks)/[\w/.]*|examples/demo[\w/.]*)`", text)
        ]
    assert package / "forging" / "pipeline.py" in paths
    assert [str(path) for path in paths if not path.exists()] == []


def test_the_figures_are_those_that_the_benchmarks_stored():
    for path, text in pages(stored_figures()).items():
        assert path.read_text() == text, "run make bench-results_page"


def test_the_figures_name_each_loss_and_no_gain():
    theirs = {"tpr": [9, 10], "tnr": [9, 10], "both_at_least_0.9": [2, 2], "bytes": 100}
    ours = {"tpr": [8, 10], "tnr": [10, 10], "both_at_least_0.9": [2, 2], "bytes": 250}
    rows = {"all": {"data-set": theirs, "everything": ours}, "cpp": {"data-set": theirs, "everything": theirs}}
    assert losses(rows) == {"All problems": ["TPR 8/10 against 9/10", "the suites take 2.5 times the bytes"]}
