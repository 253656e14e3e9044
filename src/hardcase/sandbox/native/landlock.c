/* The Landlock ruleset: read the given paths, write in the working folder, and signal no one outside the run.
 * The constants are spelled out because the host's headers may be older than its kernel. */
#include "spawner.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { CREATE_RULESET = 444, ADD_RULE, RESTRICT_SELF, PATH_BENEATH = 1 };
enum {
    EXECUTE = 1 << 0, WRITE_FILE = 1 << 1, READ_FILE = 1 << 2, READ_DIR = 1 << 3, REMOVE_DIR = 1 << 4,
    REMOVE_FILE = 1 << 5, MAKE_DIR = 1 << 7, MAKE_REG = 1 << 8, REFER = 1 << 13, TRUNCATE = 1 << 14, IOCTL_DEV = 1 << 15,
};

static void allow(int ruleset, const char *path, uint64_t access) {
    struct __attribute__((packed)) {
        uint64_t access;
        int32_t file;
    } rule = {access, open(path, O_PATH | O_CLOEXEC)};
    struct stat about;
    if (rule.file < 0 || fstat(rule.file, &about)) die(path);
    if (!S_ISDIR(about.st_mode)) rule.access &= EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE;
    if (syscall(ADD_RULE, ruleset, PATH_BENEATH, &rule, 0)) die(path);
    close(rule.file);
}

int make_ruleset(int abi, const char *paths, const char *end) {
    uint64_t files = (REFER - 1) | (abi >= 2 ? REFER : 0) | (abi >= 3 ? TRUNCATE : 0) | (abi >= 5 ? IOCTL_DEV : 0);
    uint64_t tcp = abi >= 4 ? 3 : 0, signals_and_abstract_sockets = abi >= 6 ? 3 : 0;
    uint64_t handled[] = {files, tcp, signals_and_abstract_sockets};
    int ruleset = syscall(CREATE_RULESET, handled, sizeof handled, 0);
    if (ruleset < 0) die("create a Landlock ruleset");
    for (const char *path = paths; path < end; path += strlen(path) + 1) allow(ruleset, path, EXECUTE | READ_FILE | READ_DIR);
    allow(ruleset, "/dev/null", files & (READ_FILE | WRITE_FILE | TRUNCATE));
    allow(ruleset, "/dev/urandom", READ_FILE);
    allow(ruleset, "/dev/random", READ_FILE);
    allow(ruleset, ".", files & (READ_FILE | READ_DIR | WRITE_FILE | TRUNCATE | MAKE_REG | MAKE_DIR | REMOVE_FILE | REMOVE_DIR | REFER));
    return ruleset;
}

int enter_ruleset(int ruleset) { return syscall(RESTRICT_SELF, ruleset, 0); }
