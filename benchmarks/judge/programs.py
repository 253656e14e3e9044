"""The programs and tests that are timed. Every test and every "new" program is different from all before it."""

import itertools
import os

from hardcase.blob import Blob
from hardcase.problem import Test

TINY_CPP = '#include <cstdio>\nint main() { long a, b; scanf("%ld %ld", &a, &b); printf("%ld\\n", a + b); }'
TINY_PYTHON = "print(sum(map(int, input().split())))"
TINY_NUMPY = "import numpy as np\nprint(np.array(input().split(), dtype=np.int64).sum())"
COPY_CPP = """#include <cstdio>
char buffer[1 << 16];
int main() { while (size_t size = fread(buffer, 1, sizeof buffer, stdin)) fwrite(buffer, 1, size, stdout); }"""

_NEW_PYTHON = """import sys
from collections import Counter

def main():
    counts = Counter(map(int, sys.stdin.readline().split()))
    print(sum(value * count for value, count in sorted(counts.items())))

main()
"""
_NEW_CPP = """#include <bits/stdc++.h>
using namespace std;
int main() {
    vector<long long> values;
    for (long long value; cin >> value;) values.push_back(value);
    sort(values.begin(), values.end());
    cout << accumulate(values.begin(), values.end(), 0LL) << endl;
}
"""
_numbers = itertools.count()


def new_python() -> str:
    return f"{_NEW_PYTHON}# {os.urandom(8).hex()}\n"


def new_cpp() -> str:
    return f"{_NEW_CPP}// {os.urandom(8).hex()}\n"


def sums(count: int) -> tuple[Test, ...]:
    return tuple(Test(str(n), Blob(f"{n} 5\n"), Blob(f"{n + 5}\n")) for n in itertools.islice(_numbers, count))
