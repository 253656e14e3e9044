def up_to(year):
    return year // 4 - year // 100 + year // 400


for _ in range(int(input())):
    a, b = map(int, input().split())
    print(up_to(b) - up_to(a - 1))
