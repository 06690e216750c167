// For LD_PRELOAD. Under $FOLDING_ROOT, a name finds a file whatever its ASCII case and however its "é" is composed,
// and the file keeps the spelling that it was made with, as on APFS. With $FOLDING_COMPOSES, readdir composes "é",
// as git does on macOS.
#define _GNU_SOURCE
#include <ctype.h>
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REAL(name) ((long (*)(long, long, long, long, long, long, long))dlsym(RTLD_NEXT, name))
#define CALL(name, a, b, c, d) REAL(name)((long)(a), (long)(b), (long)(c), (long)(d), 0, 0, 0)

static void compose(char *name) {
  for (char *at; (at = strstr(name, "e\xcc\x81"));) {
    memcpy(at, "\xc3\xa9", 2);
    memmove(at + 2, at + 3, strlen(at + 3) + 1);
  }
}

static char *fold(const char *name, char *out) {
  for (int at = 0; (out[at] = name[at] & 0x80 ? name[at] : tolower(name[at])); at++);
  compose(out);
  return out;
}

// The path under which the disk beneath has it.
static const char *resolve(const char *path, char *out) {
  const char *root = getenv("FOLDING_ROOT");
  char whole[PATH_MAX * 2] = "", wanted[PATH_MAX], listed[PATH_MAX], *rest;
  if (!root || !path || !*path || strlen(path) >= PATH_MAX / 2) return path;
  if (*path != '/' && getcwd(whole, PATH_MAX / 2)) strcat(whole, "/");
  strcat(whole, path);
  if (strncmp(whole, root, strlen(root)) || whole[strlen(root)] != '/') return path;
  int saved = errno;
  strcpy(out, root);
  for (char *name = strtok_r(whole + strlen(root), "/", &rest); name; name = strtok_r(NULL, "/", &rest)) {
    DIR *folder = (DIR *)CALL("opendir", out, 0, 0, 0);
    struct dirent64 *entry = NULL;
    fold(name, wanted);
    while (folder && (entry = (void *)CALL("readdir64", folder, 0, 0, 0)) && strcmp(fold(entry->d_name, listed), wanted));
    strcat(strcat(out, "/"), entry ? entry->d_name : name);
    if (folder) closedir(folder);
  }
  errno = saved;
  return out;
}

// Each wrapper has a name of its own in C, so that it need not match the declaration in the headers.
#define WRAP(name, ...)                                         \
  long folding_##name(long a, long b, long c, long d) __asm__(#name); \
  long folding_##name(long a, long b, long c, long d) {         \
    char one[PATH_MAX], two[PATH_MAX];                          \
    __VA_ARGS__;                                                \
    return CALL(#name, a, b, c, d);                             \
  }
#define FIRST(name) WRAP(name, a = (long)resolve((char *)a, one))
#define SECOND(name) WRAP(name, b = (long)resolve((char *)b, one))

FIRST(open) FIRST(open64) FIRST(__open_2) FIRST(__open64_2) FIRST(fopen) FIRST(fopen64)
FIRST(stat) FIRST(stat64) FIRST(lstat) FIRST(lstat64) FIRST(access) FIRST(readlink) FIRST(chmod)
FIRST(opendir) FIRST(scandir) FIRST(scandir64) FIRST(mkdir) FIRST(rmdir) FIRST(unlink)
SECOND(symlink) SECOND(__xstat) SECOND(__xstat64) SECOND(__lxstat) SECOND(__lxstat64)

// A file that is renamed to another spelling of its own name takes that spelling.
WRAP(rename, {
  const char *name = strrchr((char *)b, '/');
  a = (long)resolve((char *)a, one);
  b = (long)resolve((char *)b, two);
  if (name && b == (long)two && !strcmp((char *)a, two)) strcpy(strrchr(two, '/'), name);
})

struct dirent64 *readdir64(DIR *folder) {
  struct dirent64 *entry = (void *)CALL("readdir64", folder, 0, 0, 0);
  if (entry && getenv("FOLDING_COMPOSES")) compose(entry->d_name);
  return entry;
}

// Node calls statx past the C library, and turns to lstat where there is none.
long folding_syscall(long number, long a, long b, long c, long d, long e, long f) __asm__("syscall");
long folding_syscall(long number, long a, long b, long c, long d, long e, long f) {
  if (number != SYS_statx && number != SYS_io_uring_setup) return REAL("syscall")(number, a, b, c, d, e, f);
  errno = ENOSYS;
  return -1;
}
