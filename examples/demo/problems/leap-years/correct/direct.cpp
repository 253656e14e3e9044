#include <cstdio>
int main() {
    long long a, b;
    for (scanf("%*d"); scanf("%lld %lld", &a, &b) == 2;) {
        a--;
        printf("%lld\n", b / 4 - a / 4 - (b / 100 - a / 100) + b / 400 - a / 400);
    }
}
