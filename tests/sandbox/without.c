/* without LAYER COMMAND...: runs the command as on a host that lacks the layer.
 * gVisor answers Landlock's calls with ENOSYS, and Docker's default profile refuses new namespaces with EPERM. */
#define _GNU_SOURCE
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define FAIL(error) BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error)
#define ALLOW BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)
#define IF(test, value, skip) BPF_JUMP(BPF_JMP | test | BPF_K, value, 0, skip)

static struct sock_filter landlock[] = {LOAD(nr), IF(BPF_JEQ, 444, 1), FAIL(ENOSYS), ALLOW};
static struct sock_filter namespaces[] = {
    LOAD(nr),
    IF(BPF_JEQ, SYS_unshare, 1), FAIL(EPERM),
    IF(BPF_JEQ, SYS_clone, 3), LOAD(args[0]), IF(BPF_JSET, CLONE_NEWUSER | CLONE_NEWNS, 1), FAIL(EPERM),
    ALLOW,
};

int main(int argc, char **argv) {
    struct sock_fprog filter = {sizeof namespaces / sizeof *namespaces, namespaces};
    if (!strcmp(argv[1], "landlock")) filter = (struct sock_fprog){sizeof landlock / sizeof *landlock, landlock};
    if (!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) && !prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)) execvp(argv[2], argv + 2);
    perror("without");
    return 1;
}
