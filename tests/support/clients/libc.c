/* Look each name up with the C library's resolver, and connect to port 80. */
#include <netdb.h>
#include <stdio.h>
#include <sys/socket.h>

int main(int count, char **names) {
  for (int i = 1; i < count; i++) {
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM}, *found;
    int error = getaddrinfo(names[i], "80", &hints, &found);
    if (error)
      puts(error == EAI_NONAME ? "no such name" : gai_strerror(error));
    else
      puts(connect(socket(found->ai_family, SOCK_STREAM, 0), found->ai_addr, found->ai_addrlen) ? "failed" : "connected");
  }
}
