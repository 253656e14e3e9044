"""`make bench-supervision`. It resumes from build/bench/supervision: remove that folder to measure anew."""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from benchmarks.common import data_file, store, work_folder
from benchmarks.forging import use_own_builds
from benchmarks.quality.problems import FILES, problems_of
from benchmarks.quality.rows import EVERYTHING, PLAIN, run_path
from benchmarks.replies import stored_model
from benchmarks.supervision import planted, public_tests
from hardcase.judge.local import LocalExecutor
from hardcase.llm.batch import BatchModel
from hardcase.llm.options import ModelOptions
from hardcase.readers.source import open_source
from hardcase.store.folders import RunFolder, is_run

METHOD = {
    "plants": "Every bound, check and comparison of the forged checkers. Every check of the validators, and a fifth "
    "of their other plants, by hash. A bound moves by one. A comparison is negated, or gains or loses its equality.",
    "caught": "The probes give an error that they do not give for the unchanged program. Validators are probed with "
    "the samples alone; checkers with the forged tests and five seen correct programs.",
    "harmless": "Uncaught plants that a model-written argument in harmless.toml shows to change nothing.",
    "unchanged": "These programs were forged under the probes, which favours them. The probe of absurd values "
    "was tuned on one of them, the validator of 96_A.",
    "replies": "model-written",
    "paper_invalid_share": 0.329,
}


def main() -> None:
    use_own_builds()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", type=Path, default=run_path(PLAIN), help="the RUN whose programs get the faults")
    run = parser.parse_args().run
    if not is_run(run):
        rows = ("--row", EVERYTHING, "--row", run.name)
        subprocess.run([sys.executable, "-m", "benchmarks.quality", *rows], check=True)
    folder = work_folder("supervision")
    problems = [problem for problem in open_source(run) if not problem.unjudgeable]
    forged = {problem.id: problem for problem in problems}
    figures: dict[str, object] = {"method": METHOD}
    with LocalExecutor() as executor, BatchModel(folder / "batch", ModelOptions("model")) as batch:
        models = [stored_model(), batch]
        for part in ("validator", "checker"):
            figures[f"{part}s"] = planted.measure(executor, models, part, problems, folder)
        for name, file in FILES.items():
            own = [public_tests.with_validators(executor, models, p, forged) for p in problems_of(name).values()]
            lines = public_tests.audit_lines(data_file(file), folder)
            figures[f"{name}_official_tests"] = public_tests.validity(executor, own, "official")
            if name == "cpp":
                figures["cpp_generated_tests"] = public_tests.validity(executor, own, "stored")
            figures[f"{name}_audit"] = public_tests.own_rejections(executor, lines, own, forged)
        runs = [path for path in dict.fromkeys([run, run_path(EVERYTHING)]) if is_run(path)]
        figures["forged_rejections"] = {p.name: public_tests.forged_rejections(executor, RunFolder(p)) for p in runs}
    figures["open_requests"] = batch.open_requests
    store("supervision", figures)
    print(json.dumps(figures, indent=1))
    if batch.open_requests:
        print(f"{batch.open_requests} requests wait for replies: {folder / 'batch'}", file=sys.stderr)
        sys.exit(3)


if __name__ == "__main__":
    main()
