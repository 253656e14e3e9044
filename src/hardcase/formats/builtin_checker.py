"""A built-in comparison as the source of a testlib checker, for layouts that hold checkers only as source."""

import json
import re
from pathlib import Path
from typing import get_args

from hardcase.problem import Comparison, ComparisonKind

_MARK = "// hardcase comparison: "


def source_of(comparison: Comparison) -> str:
    flags = "".join(f"{json.dumps(flag)}, " for flag in comparison.flags)
    return (
        f"{_MARK}{json.dumps([comparison.kind, comparison.tolerance, *comparison.flags])}\n"
        f'#define KIND "{comparison.kind}"\n'
        f"#define TOLERANCE {comparison.tolerance!r}\n"
        f"#define FLAGS {{{flags}}}\n" + Path(__file__).with_suffix(".cpp").read_text()
    )


def comparison_in(source: str) -> Comparison | None:
    """The comparison that `source_of` wrote. A checker that was edited since is no longer one."""
    line = re.match(f"{_MARK}(.{{1,500}})\n", source)
    if line is None:
        return None
    try:
        kind, tolerance, *flags = json.loads(line[1])
        comparison = Comparison(kind, float(tolerance), tuple(map(str, flags)))
    except (ValueError, TypeError, OverflowError):
        return None
    return comparison if kind in get_args(ComparisonKind) and source_of(comparison) == source else None
