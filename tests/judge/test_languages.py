import sys
from dataclasses import replace

import pytest
from judge.kit import SUM, judge, judging

from hardcase import Judge
from hardcase.errors import ToolchainError
from hardcase.judge.languages.names import language_named, language_of_file
from hardcase.judge.languages.table import LANGUAGES
from hardcase.judge.local import LocalExecutor
from hardcase.judge.options import JudgeOptions
from hardcase.problem import MEGABYTE, Limits, Problem, Program, Verdict

pytestmark = pytest.mark.slow

BITS = "#include <bits/stdc++.h>\nusing namespace std;\n"
STDIO = "#include <cstdio>\n"
JAVA = "class Main { public static void main(String[] args) { %s } }"

DIALECTS = {
    "cpp, names that C++17 took": f"{BITS}int byte = 3, empty = 4; int main() {{ cout << byte + empty; }}",
    "cpp, C++17": f"{BITS}int main() {{ auto [a, b] = pair{{14, 21}}; cout << gcd(a, b); }}",
    "cpp, a regex": BITS + 'int main() { cout << 6 + regex_search("a", regex("a+")); }',
    "cpp, a future": BITS + "int main() { cout << async(launch::deferred, [] { return 7; }).get(); }",
    "cpp, C++20": "#include <bit>\n" + STDIO + 'int main() { printf("%d", std::popcount(127u)); }',
    "cpp, a macro before the header": f"#define NDEBUG\n{BITS}int main() {{ assert(false); cout << 7; }}",
    "cpp, a header from Windows, twice": '#include "stdafx.h"\n#include <Bits\\stdc++.h>\n'
    + BITS
    + "main() { cout << 7; }",
    "cpp, Windows integers": STDIO + 'int main() { __int64 a = 7LL << 32; char s[30]; sprintf(s, "%I64d", a);'
    'sscanf(s, "%I64d", &a); printf("%d", int(a >> 32)); }',
    "cpp, ONLINE_JUDGE": STDIO + '#ifdef ONLINE_JUDGE\nint main() { puts("7"); }\n#endif',
    "cpp, a Windows format by another name": STDIO + '#define LL "%I64d"\n#define say printf\n'
    'int main() { const char *in = LL " %I64u"; __int64 a, b; scanf(in, &a, &b); char s[99];'
    'say(LL, sprintf(s, "%I64d", a << 40) == 13 && s[0] == 50 ? a + b : 0); }',
    "c, its own __int64": 'typedef long long __int64; main() { __int64 a = 7; printf("%I64d", a); }',
    "c, a temporary file": '#include <stdio.h>\nmain() { FILE *f = tmpfile(); fputs("7", f); rewind(f);'
    "putchar(getc(f)); }",
    "java, temporary files": "import java.nio.file.*; class Main { public static void main(String[] a) "
    'throws Exception { Path p = Files.createTempFile(Files.createTempDirectory("d"), "f", "");'
    'Files.write(p, "7".getBytes()); System.out.println(Files.readAllLines(p).get(0)); Files.delete(p);'
    'java.io.File.createTempFile("abc", "").deleteOnExit(); } }',
    "cpp, no return": STDIO + 'int solve() { puts("7"); } int main() { solve(); }',
    "c, old habits": 'twice(x) { return 2 * x; } main() { printf("%d", twice(2) + (int)__builtin_sqrt(9)); }',
    "python3, numpy": "from numpy import loadtxt\nprint(int(loadtxt(open(0)).sum()))",
    "pypy, it is PyPy": "import __pypy__\nprint(7)",
    "python2, division and text": "# é\nprint 15 / 2",
    "java, any name in a package": "package a.b; /* public class Not */ class Help {} public class Task {"
    "public static void main(String... x) { System.out.println(7); } }",
    "java, an array near the limit": JAVA % "System.out.println(7 + (new int[60_000_000])[0]);",
}
OLD_DIALECTS = {
    "cpp, gets": STDIO + 'int main() { char s[9]; gets(s); printf("%d", s[0] + s[2] - 96); }',
    "python3, gcd": "from fractions import gcd\nprint(gcd(21, 49))",
    "python3, clock": "import sys, time\ntime.clock()\nprint(6 + len(sys.argv))",
    "python3, Mapping": "from collections import Mapping\nprint(7)",
    "python2, mislabelled Python 3": SUM,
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


@pytest.mark.parametrize("name", OLD_DIALECTS)
def test_an_old_dialect_is_only_for_programs_marked_with_it(name):
    program, problem = Program(OLD_DIALECTS[name], name.partition(",")[0]), Problem("sum", "", judging("").tests)
    with Judge(1) as one_worker:
        try:
            plain = one_worker.run(problem, program)
        except ToolchainError as error:
            pytest.skip(str(error))
        assert plain.verdict in (Verdict.CE, Verdict.RE)
        assert one_worker.run(problem, replace(program, old_dialect=True)).verdict is Verdict.AC
        assert one_worker.run(problem, program).verdict is plain.verdict


@pytest.mark.parametrize("language", ["c", "cpp"])
def test_literals_are_printed_as_written(executor, language):
    source = r"""#include <stdio.h>
#define SPELL(word) #word
/* typedef long long __int64; */
int main() {
    __int64 n = 1LL << 40;
    puts("__int64 %I64d " SPELL(__int64));
    printf("%s %%I64d %I64d %d\n", "%I64u", n, (int)sizeof "%I64d");
    puts(R"x(
#include <Bits\stdc++.h>
#include "stdafx.h"
)x");
}"""
    answer = r'__int64 %I64d __int64 %I64u %I64d 1099511627776 6 #include <Bits\stdc++.h> #include "stdafx.h"'
    judgement = judge(executor, source, language, answer=answer)
    assert judgement.verdict is Verdict.AC, judgement


def test_a_string_is_no_encoding_declaration(executor):
    assert judge(executor, 'print("""é\n# coding: x""")', "pypy", answer="é # coding: x").verdict is Verdict.AC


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
