"""The report as one HTML file: its data as JSON, and the script and the style that draw it."""

import base64
import hashlib
import json
from collections.abc import Callable, Sequence
from importlib.resources import files

import jinja2

from hardcase.errors import InputError
from hardcase.quality.rates import MIN_PROGRAMS, THRESHOLD
from hardcase.report.document import Note, Section, clipped
from hardcase.report.entry import FORGED, Entry, worst_first
from hardcase.report.overview import overview_of

ACCOUNT_BYTES = 12_000_000
"""The worst problems keep their accounts, until those fill this."""
_SCRIPTS = ("elements.js", "blocks.js", "charts.js", "table.js", "problem.js", "main.js")
"""They are joined into one script, in this order."""

Accounts = Callable[[Entry], Sequence[Section]]


def page_of(source: str, name: str, entries: Sequence[Entry], account_for: Accounts) -> str:
    """`source` is what to call the input in a command, and `name` what to call it in the title."""
    overview = overview_of(entries)
    ranked = sorted(entries, key=worst_first)
    accounts: dict[int, str] = {}
    room = ACCOUNT_BYTES
    for place, entry in enumerate(ranked):
        account = _embedded(_account(account_for, entry))
        if len(account) <= room:
            accounts[place] = account
            room -= len(account)
        elif len(account) <= ACCOUNT_BYTES:  # one that could never fit must not cost the others theirs
            break
    suites = {entry.suite for entry in entries}
    data = {
        "source": source,
        "threshold": THRESHOLD,
        "forged": suites <= {FORGED},
        "compared": len(suites) > 1,
        "overview": overview,
        "problems": [_row(entry) for entry in ranked],
    }
    script, style = "\n".join(map(_asset, _SCRIPTS)), _asset("page.css")
    template = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined).from_string(_asset("page.html"))
    return template.render(
        name=name,
        min_programs=MIN_PROGRAMS,
        data=_embedded(data),
        accounts=accounts,
        script=script,
        style=style,
        policy=f"default-src 'none'; img-src data:; script-src {_hash(script)}; style-src {_hash(style)}",
    )


def _account(account_for: Accounts, entry: Entry) -> Sequence[Section]:
    try:
        return account_for(entry)
    except InputError as error:  # a forge that goes on may have swept a blob since the record was read
        return [Section("The account cannot be read", (Note(str(error)),))]


def _row(entry: Entry) -> dict[str, object]:
    size = entry.sizes.get(entry.suite)
    return {
        "problem": entry.problem,
        "suite": entry.suite,
        "title": clipped(entry.title, 80),
        "status": entry.status,
        "reason": clipped(entry.reason, 200),
        "reason_kind": entry.reason_kind,
        "tests": size and size.tests,
        "invalid": next((size.invalid for size in entry.sizes.values() if size.invalid is not None), None),
        "measures": [
            {
                "suite": m.suite,
                "programs": m.programs,
                "tpr": (m.rates.tpr.hits, m.rates.tpr.total),
                "tnr": (m.rates.tnr.hits, m.rates.tnr.total),
            }
            for m in entry.measures
        ],
        "findings": entry.findings,
        "tokens": sum(entry.tokens.values()),
        "cpu_seconds": round(sum(entry.cpu_seconds.values()), 1),
    }


def _embedded(value: object) -> str:
    """JSON in which no text can end the script element that holds it."""
    text = json.dumps(value, separators=(",", ":"), default=lambda block: {"is": type(block).__name__, **vars(block)})
    return text.replace("<", "\\u003c")


def _asset(name: str) -> str:
    return (files("hardcase.report") / "assets" / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
