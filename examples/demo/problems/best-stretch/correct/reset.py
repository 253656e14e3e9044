import sys

_, *days = map(int, sys.stdin.read().split())
record, current = days[0], 0
for profit in days:
    current += profit
    record = max(record, current)
    current = max(current, 0)
print(record)
