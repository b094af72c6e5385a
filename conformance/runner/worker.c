#include "runner/worker.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>

/* GCC 12's leak check misjudges where a plugin's thread-local storage lies, and crashes at exit. */
__attribute__((visibility("default"))) const char *__asan_default_options(void) {
  return "intercept_tls_get_addr=0";
}
#endif

bool worker_fork(struct worker *worker, int64_t timeout) {
  int ends[2];
  fflush(NULL);
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
    give_up("cannot connect to a worker: %s", strerror(errno));
  }
  pid_t pid = fork();
  if (pid < 0) give_up("cannot start a worker: %s", strerror(errno));
  bool in_child = pid == 0;
  close(ends[!in_child]);
  *worker = (struct worker){.pid = pid, .socket = ends[in_child], .timeout = timeout};
  if (in_child) {
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* a hung worker must not outlive the run */
    dup2(STDERR_FILENO, STDOUT_FILENO);
  }
  return in_child;
}

void worker_send(const struct worker *worker, const void *message, size_t size) {
  if (TEMP_FAILURE_RETRY(send(worker->socket, message, size, 0)) < 0) {
    give_up("a worker cannot report: %s", strerror(errno));
  }
}

/* Whether the child speaks or exits in time. If not, it is killed. */
static bool responds(const struct worker *worker, struct outcome *outcome) {
  struct pollfd watch = {.fd = worker->socket, .events = POLLIN};
  if (TEMP_FAILURE_RETRY(poll(&watch, 1, (int)(worker->timeout * 1000))) > 0) return true;
  kill(worker->pid, SIGKILL);
  return fail(outcome, "hung: no result after %" PRId64 " s (see --timeout)", worker->timeout);
}

static int reap(const struct worker *worker) {
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(worker->pid, &status, 0));
  close(worker->socket);
  return status;
}

static void fail_with_status(struct outcome *outcome, int status, const char *moment) {
  if (WIFSIGNALED(status)) {
    fail(outcome, "crashed%s: %s", moment, strsignal(WTERMSIG(status)));
  } else {
    fail(outcome, "crashed%s: the process exited with status %d", moment, WEXITSTATUS(status));
  }
}

bool worker_receive(struct worker *worker, void *message, size_t size, struct outcome *outcome) {
  if (responds(worker, outcome) && recv(worker->socket, message, size, 0) == (ssize_t)size) {
    return true;
  }
  fail_with_status(outcome, reap(worker), "");
  return false;
}

void worker_join(struct worker *worker, struct outcome *outcome) {
  responds(worker, outcome);
  int status = reap(worker);
  if (status != 0) fail_with_status(outcome, status, " on exit, after this check and those before");
}
