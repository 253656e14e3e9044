import sys

before = [0]
for y in range(400):
    before.append(before[-1] + (y % 4 == 0 and (y % 100 != 0 or y == 0)))
for line in list(sys.stdin)[1:]:
    start, end = [int(word) for word in line.split()]
    end += 1
    print((end // 400 - start // 400) * 97 + before[end % 400] - before[start % 400])
