#include <cstdio>
int main() {
    int n;
    long long day, run = 0, best = -2e18;
    scanf("%d", &n);
    while (n--) {
        scanf("%lld", &day);
        run = run > 0 ? run + day : day;
        if (run > best) best = run;
    }
    printf("%lld\n", best);
}
