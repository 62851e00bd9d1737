/* Look each name up with c-ares, and connect to port 80. */
#include <ares.h>
#include <stdio.h>
#include <sys/select.h>
#include <sys/socket.h>

static void report(void *unused, int error, int timeouts, struct ares_addrinfo *found) {
  if (error) {
    puts(error == ARES_ENOTFOUND ? "no such name" : ares_strerror(error));
    return;
  }
  struct ares_addrinfo_node *first = found->nodes;
  puts(connect(socket(first->ai_family, SOCK_STREAM, 0), first->ai_addr, first->ai_addrlen) ? "failed" : "connected");
}

int main(int count, char **names) {
  ares_channel channel;
  ares_init(&channel);
  for (int i = 1; i < count; i++) {
    ares_getaddrinfo(channel, names[i], "80", &(struct ares_addrinfo_hints){0}, report, NULL);
    for (;;) {
      fd_set readers, writers;
      FD_ZERO(&readers);
      FD_ZERO(&writers);
      int limit = ares_fds(channel, &readers, &writers);
      if (!limit) break;
      select(limit, &readers, &writers, NULL, ares_timeout(channel, NULL, &(struct timeval){0}));
      ares_process(channel, &readers, &writers);
    }
  }
}
