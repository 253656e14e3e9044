/* Holds a run to its limits. Most runs end before the first tick, and cost none of this. */
#include "spawner.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { TICK_NANOSECONDS = 10000000, MAX_THREADS = 256, MAX_FILES = 256 };

static DIR *scratch;

struct sample {
    int64_t memory, threads;
    int wants_core;
};

void open_scratch(void) {
    if (!(scratch = opendir("."))) die("open the scratch folder");
}

/* Adds to the counts. A program can neither delete nor move a file, so this sees all that it holds. */
static void measure_folder(DIR *folder, int32_t *count, int64_t *bytes) {
    struct stat about;
    rewinddir(folder);
    for (struct dirent *entry; *count <= MAX_FILES && (entry = readdir(folder));) {
        if (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..")) continue;
        ++*count;
        if (fstatat(dirfd(folder), entry->d_name, &about, AT_SYMLINK_NOFOLLOW)) continue;
        *bytes += about.st_size;
        DIR *inner = S_ISDIR(about.st_mode) ? fdopendir(openat(dirfd(folder), entry->d_name, O_RDONLY | O_CLOEXEC)) : NULL;
        if (inner) measure_folder(inner, count, bytes), closedir(inner);
    }
}

static double seconds_on(clockid_t clock) {
    struct timespec now;
    return clock_gettime(clock, &now) ? 0 : now.tv_sec + now.tv_nsec / 1e9;
}

static int64_t field(const char *text, const char *name) {
    const char *at = strstr(text, name);
    return at ? atoll(at + strlen(name)) : 0;
}

static void sample_thread(pid_t child, pid_t thread, struct sample *sample) {
    char path[64], text[8192];
    snprintf(path, sizeof path, "/proc/%d/task/%d/status", child, thread);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return;
    ssize_t size = read(file, text, sizeof text - 1);
    close(file);
    text[size < 0 ? 0 : size] = 0;
    /* Resident size, not address space, which would count big thread stacks and untouched arrays. Page tables
     * count too: a program can fill memory with them alone. */
    int64_t memory = (field(text, "\nVmRSS:") + field(text, "\nVmSwap:") + field(text, "\nVmPTE:")) * 1024;
    if (memory) sample->memory = memory;
    sample->threads = field(text, "\nThreads:");
    sample->wants_core |= strstr(text, "\nState:\tR") || strstr(text, "\nState:\tD");
}

static struct sample take_sample(pid_t child) {
    struct sample sample = {0};
    sample_thread(child, child, &sample);
    if (sample.wants_core || sample.threads == 1 || sample.threads > MAX_THREADS) return sample;
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task", child);
    DIR *threads = opendir(path);
    if (!threads) return sample;
    for (struct dirent *entry; !sample.wants_core && (entry = readdir(threads));)
        if (entry->d_name[0] != '.') sample_thread(child, atoi(entry->d_name), &sample);
    closedir(threads);
    return sample;
}

static int64_t size_of(int file) {
    struct stat about;
    if (fstat(file, &about)) die("measure the output");
    return about.st_size;
}

/* Updates the sizes, and names the first limit that is broken. */
static enum ending broken_limit(enum kind kind, const struct request *request, struct result *result) {
    int64_t bytes = 0;
    result->left_files = 0;
    /* Emptying the folder sets its time to zero, and making a file in it does not leave it so. */
    struct stat folder;
    if (fstat(dirfd(scratch), &folder) || folder.st_mtime) measure_folder(scratch, &result->left_files, &bytes);
    result->stdout_size = size_of(1);
    result->stderr_size = size_of(2);
    if (result->memory > request->memory) return MEMORY;
    if (result->stdout_size > request->output || result->stderr_size > file_bytes(request)) return OUTPUT;
    if (kind != TOOL && (result->left_files > MAX_FILES || bytes > file_bytes(request))) return FILES;
    return result->seconds > request->seconds ? TIME : EXITED;
}

void watch(pid_t child, enum kind kind, int channel, const struct request *request, struct result *result) {
    sigset_t children;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    double started = seconds_on(CLOCK_MONOTONIC), last = started, asleep = 0;
    struct rusage usage;
    int status;
    for (;;) {
        sigtimedwait(&children, NULL, &(struct timespec){0, TICK_NANOSECONDS});
        siginfo_t ended = {0};
        if (waitid(P_PID, child, &ended, WEXITED | WNOHANG | WNOWAIT)) die("wait for the run");
        if (ended.si_pid) break;

        struct sample sample = take_sample(child);
        clockid_t cpu;
        if (!clock_getcpuclockid(child, &cpu)) result->seconds = seconds_on(cpu);
        if (sample.memory > result->memory) result->memory = sample.memory;
        /* The wall clock runs only while no thread wants a core, so a busy machine changes no verdict. A tick
         * counts for little more than its length, in case we were kept waiting ourselves. */
        double now = seconds_on(CLOCK_MONOTONIC), longest = 2e-9 * TICK_NANOSECONDS;
        if (!sample.wants_core && kind != TOOL) asleep += now - last < longest ? now - last : longest;
        last = now;

        result->ending = sample.threads > MAX_THREADS ? THREADS : broken_limit(kind, request, result);
        if (!result->ending && (asleep > request->seconds + 1 || now - started > 50 * request->seconds + 120)) result->ending = IDLE;
        int worker_gone = poll(&(struct pollfd){channel, 0, 0}, 1, 0) > 0;
        if (result->ending || worker_gone) break;
    }
    /* Before the child is reaped, while its id cannot belong to anything else. */
    stop(child);
    if (wait4(child, &status, 0, &usage) < 0) die("reap the run");
    while (waitpid(-child, NULL, 0) > 0) {}
    sigtimedwait(&children, NULL, &(struct timespec){0, 0});

    result->status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
    result->seconds = usage.ru_utime.tv_sec + usage.ru_stime.tv_sec + (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
    /* This peak starts from the parent's, which is why the spawner is small. */
    if (usage.ru_maxrss * 1024 > result->memory) result->memory = usage.ru_maxrss * 1024;
    enum ending at_end = broken_limit(kind, request, result);
    if (!result->ending) result->ending = at_end;
}
