first, second = input(), input()
limit = int(first.split()[1])
row = [*map(int, second.split())]
near = (f"{a + 1} {b + 1}" for b in range(len(row)) for a in range(max(0, b - 5), b) if row[a] + row[b] == limit)
print(next(near, -1))
