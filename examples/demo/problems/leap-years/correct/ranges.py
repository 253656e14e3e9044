import sys

numbers = [*map(int, sys.stdin.buffer.read().split())]
for low, high in zip(numbers[1::2], numbers[2::2], strict=True):
    multiples = [len(range(low + -low % step, high + 1, step)) for step in (4, 100, 400)]
    print(multiples[0] - multiples[1] + multiples[2])
