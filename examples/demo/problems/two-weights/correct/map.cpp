#include <cstdio>
#include <map>
int main() {
    long long n, s, w;
    std::map<long long, int> first;
    scanf("%lld %lld", &n, &s);
    for (int i = 1; i <= n; i++) {
        scanf("%lld", &w);
        if (first.count(s - w)) return printf("%d %d\n", i, first[s - w]), 0;
        first.emplace(w, i);
    }
    puts("-1");
}
