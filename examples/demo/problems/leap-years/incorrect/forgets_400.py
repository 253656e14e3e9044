cases = int(input())
while cases:
    cases -= 1
    x, y = [int(v) for v in input().split(" ")]
    x -= 1
    print((y // 4 - x // 4) - (y // 100 - x // 100))
