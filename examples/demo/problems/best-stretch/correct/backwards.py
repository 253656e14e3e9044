n = int(input())
a = [int(word) for word in input().split()]
for i in range(n - 2, -1, -1):
    if a[i + 1] > 0:
        a[i] += a[i + 1]
print(max(a))
