size, goal = (int(part) for part in input().split())
weights = [int(part) for part in input().split()]
where = dict(zip(weights, range(1, size + 1), strict=True))
found = [x for x in weights if goal - x in where]
print(f"{where[found[0]]} {where[goal - found[0]]}" if found else -1)
