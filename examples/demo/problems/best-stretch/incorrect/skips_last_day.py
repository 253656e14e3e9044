days = int(input())
values = list(map(int, input().split()))
ending = [values[0]]
for day in range(1, days - 1):
    ending.append(values[day] + max(ending[-1], 0))
print(sorted(ending)[-1])
