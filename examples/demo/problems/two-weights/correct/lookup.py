n, s = map(int, input().split())
seen = {}
for number, weight in enumerate(map(int, input().split()), 1):
    if s - weight in seen:
        print(seen[s - weight], number)
        break
    seen[weight] = number
else:
    print(-1)
