"""Write docs/results.md, and the figures in the README and docs/cluster.md, from what the benchmarks stored."""

import json
import re
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from benchmarks.common import RESULTS, ROOT
from hardcase.quality.rates import Rate

_FIGURES = re.compile(r"(?<=<!-- figures -->\n).*?(?=<!-- /figures -->)", re.DOTALL)


def _render(template: str) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "n": lambda number: f"{round(number):,}",
        "to": lambda number, digits: f"{number:,.{digits}f}",
        "rate": lambda counts: str(Rate(*counts)),
        "share": lambda counts: f"{counts[0]:,} of {counts[1]:,} ({counts[0] / counts[1]:.1%})",
        "counts": lambda counts: ", ".join(f"{name} {count:,}" for name, count in counts.items()),
    }
    stored = {path.stem: json.loads(path.read_text()) for path in RESULTS.glob("*.json")}
    return environment.get_template(template).render(stored, machines=sorted({s["machine"] for s in stored.values()}))


def _with_figures(page: Path, template: str) -> str:
    return _FIGURES.sub(lambda _: _render(template), page.read_text())


def pages() -> dict[Path, str]:
    parts = {ROOT / "README.md": "headline.md.jinja", ROOT / "docs" / "cluster.md": "sizing.md.jinja"}
    return {
        ROOT / "docs" / "results.md": _render("results.md.jinja"),
        **{page: _with_figures(page, template) for page, template in parts.items()},
    }
