#include <algorithm>
#include <iostream>
using namespace std;
int main() {
    int count, sum = 0, answer = -1000000000;
    cin >> count;
    for (int i = 0, x; i < count; i++) {
        cin >> x;
        sum = max(sum + x, x);
        answer = max(answer, sum);
    }
    cout << answer << endl;
}
