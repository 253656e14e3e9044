from math import ceil, floor


def count(first, last, every):
    return floor(last / every) - ceil(first / every) + 1


spans = [tuple(map(int, input().split())) for case in range(int(input()))]
print("\n".join(str(count(*span, 4) - count(*span, 100) + count(*span, 400)) for span in spans))
