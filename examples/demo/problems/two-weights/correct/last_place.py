import sys

count, total, *w = [int(x) for x in sys.stdin.read().split()]
last = {x: i for i, x in enumerate(w)}
pairs = [(i + 1, last[total - w[i]] + 1) for i in range(count) if last.get(total - w[i], i) != i]
print(*(pairs[-1] if pairs else [-1]))
