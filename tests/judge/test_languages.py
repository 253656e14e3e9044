import sys
from dataclasses import replace

import pytest
from judge.kit import SUM, judge, judging

from hardcase.errors import ToolchainError
from hardcase.judge.languages import language_named, language_of_file
from hardcase.judge.languages.table import LANGUAGES
from hardcase.judge.local import LocalExecutor
from hardcase.judge.options import JudgeOptions
from hardcase.problem import MEGABYTE, Limits, Program, Verdict

BITS = "#include <bits/stdc++.h>\nusing namespace std;\n"
STDIO = "#include <cstdio>\n"
JAVA = "class Main { public static void main(String[] args) { %s } }"

DIALECTS = {
    "cpp, names that C++17 took": f"{BITS}int byte = 3, empty = 4; int main() {{ cout << byte + empty; }}",
    "cpp, C++17": f"{BITS}int main() {{ auto [a, b] = pair{{14, 21}}; cout << gcd(a, b); }}",
    "cpp, C++20": "#include <bit>\n" + STDIO + 'int main() { printf("%d", std::popcount(127u)); }',
    "cpp, a macro before the header": f"#define NDEBUG\n{BITS}int main() {{ assert(false); cout << 7; }}",
    "cpp, a header from Windows, twice": '#include "stdafx.h"\n#include <Bits\\stdc++.h>\n'
    + BITS
    + "main() { cout << 7; }",
    "cpp, Windows integers": STDIO + 'int main() { __int64 a = 7LL << 32; char s[30]; sprintf(s, "%I64d", a);'
    'sscanf(s, "%I64d", &a); printf("%d", int(a >> 32)); }',
    "cpp, ONLINE_JUDGE": STDIO + '#ifdef ONLINE_JUDGE\nint main() { puts("7"); }\n#endif',
    "cpp, gets": STDIO + 'int main() { char s[9]; gets(s); printf("%d", s[0] + s[2] - 96); }',
    "cpp, no return": STDIO + 'int solve() { puts("7"); } int main() { solve(); }',
    "c, old habits": 'twice(x) { return 2 * x; } main() { printf("%d", twice(2) + (int)__builtin_sqrt(9)); }',
    "python3, numpy": "from numpy import loadtxt\nprint(int(loadtxt(open(0)).sum()))",
    "pypy, it is PyPy": "import __pypy__\nprint(7)",
    "python2, division and text": "# é\nprint 15 / 2",
    "python2, mislabelled Python 3": SUM,
    "java, any name in a package": "package a.b; /* public class Not */ class Help {} public class Task {"
    "public static void main(String... x) { System.out.println(7); } }",
    "java, an array near the limit": JAVA % "System.out.println(7 + (new int[60_000_000])[0]);",
}


def verdict(executor, *args, **options):
    try:
        return judge(executor, *args, **options)
    except ToolchainError as error:
        if args[1] != "python2":  # Debian has no package of it
            raise
        pytest.skip(str(error))


@pytest.mark.parametrize("name", LANGUAGES)
def test_each_language_accepts_rejects_and_reports(executor, name):
    source = LANGUAGES[name].self_test
    assert verdict(executor, source, name).verdict is Verdict.AC
    assert verdict(executor, source, name, given="2 6\n").verdict is Verdict.WA
    broken = verdict(executor, "\n\n)(", name)
    assert (broken.verdict, broken.tests) == (Verdict.CE, ())
    assert "3" in broken.message


@pytest.mark.parametrize("name", DIALECTS)
def test_dialect(executor, name):
    judgement = verdict(executor, DIALECTS[name], name.partition(",")[0])
    assert judgement.verdict is Verdict.AC, judgement


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("java", JAVA % "System.out.println(new long[30_000_000].length);"),
        ("pypy", "data = bytearray(b'x') * 2**28\nprint(7)"),
        ("cpp", "#include <vector>\nint main(int n, char **) { return std::vector<char>(1LL << 50)[n]; }"),
    ],
)
def test_too_much_memory_is_mle(executor, language, source):
    assert judge(executor, source, language, limits=Limits(10.0, 64 * MEGABYTE)).verdict is Verdict.MLE


def test_a_compiler_that_reads_without_end_is_stopped(executor):
    assert judge(executor, '#include "/dev/zero"', "c").verdict is Verdict.CE


@pytest.mark.parametrize(
    "program",
    [
        Program("from lib.seven import n\nprint(n)", "python3", files=(("lib/seven.py", "n = 7"),)),
        Program('int n(); int main() { printf("%d", n()); }', "c", files=(("n.c", "int n() { return 7; }"),)),
    ],
)
def test_files_beside_the_source(executor, program):
    assert executor.submit(replace(judging(""), program=program)).result().verdict is Verdict.AC
    outside = replace(program, files=(("../n.c", ""),))
    assert executor.submit(replace(judging(""), program=outside)).result().verdict is Verdict.CE


def test_a_toolchain_can_be_named_and_a_missing_one_is_no_verdict(tmp_path):
    options = JudgeOptions(toolchains=(("pypy", sys.executable), ("java", str(tmp_path / "javac"))))
    with LocalExecutor(1, options) as executor:
        judgement = judge(executor, "import sys\nprint(sys.implementation.name)", "pypy", answer="cpython")
        assert judgement.verdict is Verdict.AC
        with pytest.raises(ToolchainError, match=r"javac is not a working toolchain for java.*HARDCASE_JAVA"):
            judge(executor, JAVA % "", "java")
        with pytest.raises(ToolchainError, match="no toolchain for the language 'cobol'"):
            judge(executor, "", "cobol")


@pytest.mark.parametrize(
    ("name", "labels"),
    {
        "cpp": ["C++17", "GNU C++14", "MS C++ 2017", "g++", "cc", " CPP "],
        "c": ["C", "GNU C11", "gcc", "C (gcc 12)"],
        "python3": ["python", "Python 3.8", "py"],
        "python2": ["Python 2.7", "PyPy 2"],
        "pypy": ["PyPy 3-64", "pypy3"],
        "java": ["Java 8", "JAVA"],
        "c#": ["C#"],
        "c# 10": ["C# 10"],
        "javascript": ["JavaScript"],
    }.items(),
)
def test_labels(name, labels):
    assert [language_named(label) for label in labels] == [name] * len(labels)


def test_files_name_their_language():
    files = {"a.C": "", "a.c": "", "A.PY": "", "a.py": "#!/usr/bin/env python2\n", "a.txt": ""}
    assert [language_of_file(*file) for file in files.items()] == ["cpp", "c", "python3", "python2", None]
