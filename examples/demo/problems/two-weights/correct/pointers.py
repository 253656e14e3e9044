target = int(input().split()[1])
box = sorted((int(word), place + 1) for place, word in enumerate(input().split()))
low, high = 0, len(box) - 1
while low < high and box[low][0] + box[high][0] != target:
    if box[low][0] + box[high][0] < target:
        low += 1
    else:
        high -= 1
print(f"{box[high][1]} {box[low][1]}" if low < high else "-1")
