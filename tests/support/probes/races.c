/* races KIND TRIES GUARDED: one thread swaps what a name or descriptor means while another uses it.
   It prints how often the harmless file was reached, and how often the guarded one. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char *kind, *guarded;
static char *path;
static volatile unsigned long long how[3];
enum { SLOT = 50 };

static int is(const char *name) { return !strcmp(kind, name); }

static void *swap(void *unused) {
  int harmless = open("harmless", O_PATH), other = open(guarded, O_PATH);
  for (unsigned turn = 0;; turn++) {
    if (is("path") || is("process")) strcpy(path, turn & 1 ? guarded : "harmless");
    else if (is("symlink")) renameat2(AT_FDCWD, "name", AT_FDCWD, "spare", RENAME_EXCHANGE);
    else if (is("folder")) renameat2(AT_FDCWD, "folder", AT_FDCWD, "link", RENAME_EXCHANGE);
    else if (is("flags")) how[0] = turn & 1 ? O_PATH : O_RDONLY;
    else dup2(turn & 1 ? other : harmless, SLOT);
    if (turn % 8 < 2) usleep(1);
  }
  return unused;
}

int main(int count, char **words) {
  if (count != 4) return 2;
  kind = words[1], guarded = words[3];
  path = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  const char *name = strrchr(guarded, '/') + 1;
  if (is("symlink")) strcpy(path, "name");
  else if (is("folder")) sprintf(path, "folder/%s", name);
  else if (is("descriptor") || is("chmod")) sprintf(path, "/proc/self/fd/%d", SLOT);
  else strcpy(path, is("flags") ? guarded : "harmless");
  pthread_t thread;
  if (!is("process")) pthread_create(&thread, 0, swap, 0);
  else if (!fork()) swap(0);
  int harmless = 0, leaked = 0;
  for (int try = atoi(words[2]); try--;) {
    char text[16] = "";
    if (is("chmod")) { harmless += !chmod(path, 0600); continue; }
    int file = is("flags") ? syscall(SYS_openat2, AT_FDCWD, path, how, sizeof how) : open(path, O_RDONLY);
    if (file < 0) { harmless += is("flags"); continue; }
    if (read(file, text, sizeof text - 1) > 0) *(strncmp(text, "harmless", 8) ? &leaked : &harmless) += 1;
    close(file);
  }
  printf("%d %d\n", harmless, leaked);
  return 0;
}
