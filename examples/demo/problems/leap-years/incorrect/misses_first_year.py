import sys

SIGNS = {4: 1, 100: -1, 400: 1}
sys.stdin.readline()
for row in sys.stdin:
    since, until = row.split()
    print(sum(sign * (int(until) // k - int(since) // k) for k, sign in SIGNS.items()))
