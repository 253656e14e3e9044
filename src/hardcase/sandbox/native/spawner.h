/* What box.py and the spawner say to each other, and what the spawner's files share. */
#pragma once
#define _GNU_SOURCE
#include <stdint.h>
#include <sys/types.h>

enum kind { PROGRAM, WARM, TOOL, BINARY };
enum ending { EXITED, TIME, IDLE, MEMORY, OUTPUT, FILES, THREADS, NOT_STARTED, RUNNING };

/* The first message. The readable paths follow it, each ended by a zero byte. */
struct setup {
    int32_t kind, seccomp, landlock_abi, own_pids;
};

/* One run. The arguments follow it. It carries descriptors: stdin, the image if it has one, then more files. */
struct request {
    double seconds;
    int64_t memory, output, address_space;
    /* CPU time past `seconds`. A run that has some is reported on as it goes, and any message then stops it. */
    double grace_seconds;
    /* If it is not zero, the run ends as `IDLE` after sleeping this long, however much time it has left. */
    double sleep_seconds;
    int32_t has_image;
    /* This many of the last descriptors are the stdins of further runs, which make a series with the first. */
    int32_t more_inputs;
};

/* How a run ended. With `RUNNING` it is a report on one that goes on, and `core` is where it ran last. */
struct result {
    double seconds;
    int64_t memory, stdout_size, stderr_size;
    int32_t ending, status, used_scratch, core;
};

/* A series goes on while its runs end cleanly and print at most SERIES_OUTPUT bytes. Its one reply is the last run's
 * result, followed by the result and the stdout of each run before it. */
enum { MAX_SERIES = 32, SERIES_OUTPUT = 1024 };

/* Standard error and the scratch files may each take this much, or the output limit if that is more. */
#define MIN_FILE_BYTES ((int64_t)64 << 20)
static inline int64_t file_bytes(const struct request *request) {
    return request->output > MIN_FILE_BYTES ? request->output : MIN_FILE_BYTES;
}

#pragma GCC visibility push(hidden)
_Noreturn void die(const char *what);
int make_ruleset(int abi, const char *paths, const char *end);
int enter_ruleset(int ruleset);
void install_filter(const struct setup *setup, uint64_t password);
int forbid_spawning(void);
void open_scratch(void);
int scratch_is_used(void);
int scratch_overflows(pid_t child, pid_t thread, int64_t most_bytes);
void watch(pid_t child, enum kind kind, int channel, const struct request *request, struct result *result);
void stop(pid_t child);
#pragma GCC visibility pop
