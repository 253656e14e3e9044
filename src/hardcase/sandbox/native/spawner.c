/* The spawner starts a process for each request, watches it, and reports how it ended. A request can also ask for a
 * short series of such runs.
 *
 *   worker            trusted, outside the sandbox: it holds the tests and their answers
 *    `- bubblewrap    where the host allows it: no network, no other processes, a view of a few folders
 *        `- spawner   no capabilities, under the seccomp allow-list; lives as long as its socket
 *            `- run   a fresh process in a Landlock domain of its own
 *
 * All that is slow is done once, before the first request. The spawner's own stdout and stderr are the memory
 * files that every run writes to, and its working folder is the runs' scratch space.
 *
 * It is built twice. As a static executable it starts programs and compilers with exec. As a library it is called
 * by a warm Python interpreter: `serve` then forks, and returns only in the child.
 */
#include "spawner.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* A run finds its files from descriptor 3 on, and a warm one its image at IMAGE. Ours lie above that. */
enum { IMAGE = 6, MAX_PASSED = 5, OWN_END = 20, OPEN_FILES = 256, MAX_ARGUMENTS = 4096 };

static struct setup setup;
static struct request request;
char arguments[1 << 16];
static int passed[MAX_PASSED + MAX_SERIES], passed_count, ruleset = -1;
static volatile int start_error;

/* The filter lets a call fork or kill only with this number as its third argument. Exec wipes it from the run, which
 * saves installing a second filter for each one. */
static uint64_t password;

void die(const char *what) {
    fprintf(stderr, "spawner: %s: %s\n", what, strerror(errno));
    _exit(1);
}

void stop(pid_t child) {
    if (setup.kind == TOOL || !setup.seccomp) syscall(SYS_kill, -child, SIGKILL, password);
    else syscall(SYS_kill, child, SIGKILL, password);
}

static int limit(int resource, rlim_t value) {
    struct rlimit now;
    if (getrlimit(resource, &now)) return -1;
    if (value > now.rlim_max) value = now.rlim_max;
    return setrlimit(resource, &(struct rlimit){value, value});
}

static void drop_privileges(void) {
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct none[2] = {{0}};
    if (syscall(SYS_capset, &header, none)) die("drop capabilities");
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)) die("set no_new_privs");
    /* Without Landlock, this is what keeps a run out of our memory and descriptors in /proc. */
    if (prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)) die("hide from /proc");
}

static int prepare(int inherited) {
    int channel = OWN_END - 1;
    if (dup2(inherited, channel) < 0 || fcntl(channel, F_SETFD, FD_CLOEXEC)) die("move the socket");
    if (inherited != channel) close(inherited);
    for (int file = 3; file <= IMAGE; file++)
        if (dup3(0, file, O_CLOEXEC) < 0) die("reserve descriptors");

    struct iovec parts[] = {{&setup, sizeof setup}, {arguments, sizeof arguments}};
    ssize_t size = readv(channel, parts, 2) - (ssize_t)sizeof setup;
    if (size < 0) die("read the setup");
    if (setup.landlock_abi) ruleset = make_ruleset(setup.landlock_abi, arguments, arguments + size);
    memset(arguments, 0, size);
    open_scratch();

    sigset_t children;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    sigprocmask(SIG_SETMASK, &children, NULL);
    /* A warm interpreter's handler for SIGINT would let a run interrupt process 1 of its namespace. */
    for (int number = 1; number < SIGRTMIN; number++) signal(number, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
    /* A limit of one byte also stops dumps that the host pipes to a handler. */
    if (limit(RLIMIT_CORE, 1) || limit(RLIMIT_NOFILE, OPEN_FILES) || limit(RLIMIT_SIGPENDING, 1024)) die("set limits");
    if (setup.kind != WARM && getrandom(&password, sizeof password, 0) != sizeof password) die("getrandom");
    if (setup.seccomp) {
        drop_privileges();
        install_filter(&setup, password);
    }
    if (write(channel, "", 1) != 1) die("report ready");
    return channel;
}

/* Waits for the next request, and returns the size of its arguments. */
static ssize_t receive(int channel) {
    union {
        struct cmsghdr header;
        char space[CMSG_SPACE(sizeof passed)];
    } control;
    struct iovec parts[] = {{&request, sizeof request}, {arguments, sizeof arguments}};
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = 2, .msg_control = &control, .msg_controllen = CMSG_LEN(sizeof passed)};
    ssize_t size = recvmsg(channel, &message, MSG_CMSG_CLOEXEC);
    if (size <= 0) _exit(0);
    if (size == 1) return receive(channel); /* a call to stop a run, which has ended */
    if (message.msg_flags & (MSG_TRUNC | MSG_CTRUNC) || !message.msg_controllen) die("read a request");
    passed_count = (control.header.cmsg_len - CMSG_LEN(0)) / sizeof(int);
    memcpy(passed, CMSG_DATA(&control.header), passed_count * sizeof(int));
    /* A warm run could read the outputs of those before it. */
    if (request.more_inputs >= (setup.kind == WARM ? 1 : MAX_SERIES)) die("read a series");
    passed_count -= request.more_inputs;
    return size - sizeof request;
}

/* Descriptors are shared between runs, and so are their offsets and flags. A socket has no offset. */
static void rewind_file(int file) {
    if ((lseek(file, 0, SEEK_SET) && errno != ESPIPE) || fcntl(file, F_SETFL, 0)) die("rewind a file");
}

/* Runs in the child: sets up its descriptors and limits, and enters its Landlock domain. */
static int confine(void) {
    sigset_t none;
    sigemptyset(&none);
    if (sigprocmask(SIG_SETMASK, &none, NULL) || prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0)) return -1;
    if ((setup.kind == TOOL || !setup.seccomp) && syscall(SYS_setpgid, 0, 0, password)) return -1;
    if (dup2(passed[0], 0) < 0) return -1;
    for (int from = 1 + request.has_image, to = 3; from < passed_count; from++, to++)
        if (dup2(passed[from], to) < 0) return -1;
    if (limit(RLIMIT_FSIZE, file_bytes(&request) + 1)) return -1;
    /* Only its first process is watched, so each of a compiler's processes gets limits from the kernel. */
    if (setup.kind == TOOL && limit(RLIMIT_CPU, request.seconds + 1)) return -1;
    if (request.address_space && limit(RLIMIT_AS, request.address_space)) return -1;
    return ruleset < 0 ? 0 : enter_ruleset(ruleset);
}

static int execute(void *argv) {
    if (!confine()) {
        if (request.has_image) syscall(SYS_execveat, passed[1], "", argv, environ, AT_EMPTY_PATH);
        else execv(*(char **)argv, argv);
    }
    start_error = errno;
    _exit(127);
}

static pid_t start_cold(ssize_t size) {
    static char stack[1 << 15] __attribute__((aligned(16))), *argv[MAX_ARGUMENTS + 1];
    int count = 0;
    for (char *at = arguments; at < arguments + size && count < MAX_ARGUMENTS; at += strlen(at) + 1) argv[count++] = at;
    argv[count] = NULL;
    return clone(execute, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, argv, password, NULL, NULL);
}

/* Runs in a warm child, which has no exec to close our descriptors. It can report a failure until it closes the socket. */
static void become_run(int channel) {
    if (confine() || dup2(passed[1], IMAGE) < 0 || prctl(PR_SET_DUMPABLE, 1, 0, 0, 0) || (setup.seccomp && forbid_spawning())) {
        struct result failed = {.ending = NOT_STARTED, .status = errno};
        _exit(write(channel, &failed, sizeof failed) < 0);
    }
    signal(SIGPIPE, SIG_IGN);
    for (int file = 3 + passed_count - 2; file < OWN_END; file++)
        if (file != IMAGE) close(file);
}

/* Does one run. Returns 1 in a warm child, and 0 in the spawner. */
static int run(int channel, ssize_t size, struct result *result) {
    for (int file = 1; file <= 2; file++) {
        if (lseek(file, 0, SEEK_END) && ftruncate(file, 0)) die("empty the last run's output");
        rewind_file(file);
    }
    for (int i = 0; i < passed_count; i++) rewind_file(passed[i]);

    start_error = 0;
    pid_t child = setup.kind == WARM ? fork() : start_cold(size);
    if (child == 0) {
        become_run(channel);
        return 1;
    }
    if (child < 0) start_error = errno;
    *result = (struct result){0};
    if (child > 0) watch(child, setup.kind, channel, &request, result);
    if (start_error) *result = (struct result){.ending = NOT_STARTED, .status = start_error};
    return 0;
}

/* Returns in each warm child, with the size of `arguments`. */
int serve(int inherited) {
    static char earlier[MAX_SERIES * (sizeof(struct result) + SERIES_OUTPUT)];
    int channel = prepare(inherited);
    for (;;) {
        ssize_t size = receive(channel);
        int next = passed_count, count = passed_count + request.more_inputs;
        char *end = earlier;
        struct result result;
        for (;;) {
            if (run(channel, size, &result)) return size;
            if (next == count || result.ending || result.status || result.used_scratch || result.stdout_size > SERIES_OUTPUT) break;
            end = mempcpy(end, &result, sizeof result);
            if (pread(1, end, result.stdout_size, 0) != result.stdout_size) die("read a run's output");
            end += result.stdout_size;
            int done = passed[0];
            passed[0] = passed[next], passed[next++] = done;
        }
        for (int i = 0; i < count; i++) close(passed[i]);
        memset(arguments, 0, size);
        if (writev(channel, (struct iovec[]){{&result, sizeof result}, {earlier, end - earlier}}, 2) < 0) _exit(0);
    }
}

/* Ends a warm child, which may have printed through C's stdio too. */
void end_run(int status) {
    fflush(NULL);
    _exit(status);
}

int main(int argc, char **argv) { return argc == 2 ? serve(atoi(argv[1])) : 0; }
