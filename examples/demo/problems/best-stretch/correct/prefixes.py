from itertools import accumulate

input()
totals = [0, *accumulate(map(int, input().split()))]
print(max(total - low for total, low in zip(totals[1:], accumulate(totals, min), strict=False)))
