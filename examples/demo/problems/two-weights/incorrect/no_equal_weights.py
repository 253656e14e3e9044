def solve(wanted, items):
    present = set(items)
    for item in items:
        if item * 2 != wanted and wanted - item in present:
            return items.index(item) + 1, items.index(wanted - item) + 1
    return (-1,)


print(*solve(int(input().split()[1]), list(map(int, input().split()))))
