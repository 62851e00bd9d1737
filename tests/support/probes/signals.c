/* Prints what handled signals do to calls. Guarded, it must print what it prints bare. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static volatile int handled;
static void count(int number) { handled++; }

static int handle(int number, int flags) {
    return sigaction(number, &(struct sigaction){.sa_handler = count, .sa_flags = flags}, NULL);
}

static timer_t send_every(int number, long microseconds) {
    timer_t timer;
    struct timespec period = {0, microseconds * 1000};
    timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = number}, &timer);
    timer_settime(timer, 0, &(struct itimerspec){period, period}, NULL);
    return timer;
}

static void quick_calls_never_fail(int number) {
    int failures = 0;
    handle(number, 0);
    timer_t timer = send_every(number, 700);
    for (handled = 0; handled < 60;) {
        failures += mkdir("d", 0700) < 0 || rmdir("d") < 0;
        failures += close(open(".", O_RDONLY)) < 0;
    }
    timer_delete(timer);
    printf("%s: %d failures\n", strsignal(number), failures);
}

static void another_signal_may_land_at_any_moment(void) {
    int failures = 0;
    handle(SIGQUIT, 0);
    timer_t first = send_every(SIGQUIT, 530), second = send_every(SIGALRM, 700);
    for (handled = 0; handled < 600;) failures += handle(SIGUSR1, 0) < 0;
    timer_delete(first), timer_delete(second);
    printf("two signals: %d failures\n", failures);
}

/* A child ends the wait after a while, unless the signal has. */
static void blocked_call(const char *name, int number, int flags) {
    int ends[2], result = 0;
    sem_t *turn = mmap(NULL, sizeof *turn, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    sem_init(turn, 1, 0), pipe(ends), mkfifo(name, 0600);
    pid_t child = fork();
    if (!child) {
        usleep(flags ? 60000 : 9000000);
        write(ends[1], "x", 1), sem_post(turn);
        _exit(!strcmp(name, "open") && open(name, O_WRONLY) < 0);
    }
    handle(number, flags);
    timer_t timer = send_every(number, 10000);
    if (!strcmp(name, "read")) result = read(ends[0], &(char){0}, 1);
    if (!strcmp(name, "futex")) result = sem_wait(turn);
    if (!strcmp(name, "open")) result = open(name, O_RDONLY);
    if (!strcmp(name, "wait")) result = waitpid(child, NULL, 0);
    printf("%s, %s, flags %x: %s\n", name, strsignal(number), flags, result < 0 ? strerror(errno) : "done");
    timer_delete(timer), signal(SIGCHLD, SIG_DFL);
    if (!waitpid(child, NULL, WNOHANG)) kill(child, SIGKILL), waitpid(child, NULL, 0);
    unlink(name);
}

static void show(const char *when) {
    struct sigaction action;
    sigaction(SIGALRM, NULL, &action);
    printf("%s: ours %d, restarts %d, mask %lx\n", when, action.sa_handler == count, !!(action.sa_flags & SA_RESTART),
           *(unsigned long *)&action.sa_mask);
}

static void actions_read_back(void) {
    struct sigaction saved;
    handle(SIGALRM, 0), show("set");
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = SIG_IGN}, &saved), show("ignored");
    sigaction(SIGALRM, &saved, NULL), show("restored");
    sigaction(SIGALRM, NULL, &saved), saved.sa_flags |= SA_RESTART, sigaction(SIGALRM, &saved, NULL), show("changed");
}

int main(void) {
    int survived[] = {SIGCHLD, SIGWINCH, SIGALRM, SIGVTALRM, SIGPROF, SIGUSR1, SIGUSR2, SIGIO, SIGURG,
                      SIGHUP, SIGTERM, SIGCONT, SIGRTMIN};
    const char *calls[] = {"read", "futex", "open", "wait"};
    for (int each = 0; each < 13; each++) quick_calls_never_fail(survived[each]);
    another_signal_may_land_at_any_moment();
    signal(SIGCHLD, SIG_DFL);
    for (int each = 0; each < 4; each++) {
        blocked_call(calls[each], SIGALRM, 0), blocked_call(calls[each], SIGALRM, SA_RESTART);
        blocked_call(calls[each], SIGCHLD, 0), blocked_call(calls[each], SIGINT, 0);
    }
    actions_read_back();
}
