// Makes every sync wait its turn for SYNC_MS, as on a slow disk, and adds a byte to the file SYNC_COUNT for each.
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t disk = PTHREAD_MUTEX_INITIALIZER;

int fsync(int fd) {
  int count = open(getenv("SYNC_COUNT"), O_WRONLY | O_APPEND);
  if (count < 0) return 0;
  pthread_mutex_lock(&disk);
  usleep(1000 * SYNC_MS);
  pthread_mutex_unlock(&disk);
  write(count, ".", 1);
  return close(count);
}

int fdatasync(int fd) { return fsync(fd); }
