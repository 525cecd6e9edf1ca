#!/usr/bin/env bash
# While one thread waits for its stack to be taken, no other thread can make the process exit with 0.
source "$(dirname "$0")/../../support/stacks.sh"

# The subreaper is stopped, so the crash waits. Only the crash handler makes a thread wait for a signal.
threaded tests/racer '#include <sys/syscall.h>
  volatile int crasher;
  void* crash(void* none) { crasher = gettid(); return *(void**)8; }
  int is_in(int thread, int call) {
    char path[64];
    int number = -1;
    sprintf(path, "/proc/%d/syscall", thread);
    FILE* file = fopen(path, "r");
    if (file) fscanf(file, "%d", &number), fclose(file);
    return number == call;
  }
  int main(int count, char** words) {
    const int subreaper = atoi(words[2]), self = getpid();
    kill(subreaper, SIGSTOP);
    if (!fork()) {
      while (getppid() == self && !is_in(self, SYS_nanosleep)) usleep(1000);
      return kill(subreaper, SIGCONT);
    }
    pthread_t thread;
    pthread_create(&thread, 0, crash, 0);
    while (!is_in(crasher, SYS_rt_sigtimedwait)) usleep(1000);
    if (!strcmp(words[1], "exit")) exit(0);
    if (!strcmp(words[1], "_exit")) _exit(0);
    if (!strcmp(words[1], "quick_exit")) quick_exit(0);
    if (!strcmp(words[1], "execl")) execl("/bin/true", "true", NULL);
    if (!strcmp(words[1], "syscall")) syscall(SYS_exit_group, 0);
    // This call passes the redirector by, as a program with its own system calls does.
    ((long (*)(long, long))dlsym(dlopen("libc.so.6", RTLD_NOW), "syscall"))(SYS_exit_group, 0);
  }' -w
ways=(exit _exit quick_exit execl syscall)
for way in "${ways[@]}"; do script "tests/by_$way/a_test" "../racer $way \$PPID; true"; done
script tests/system_call_test "exec ./racer raw \$PPID"
pack tests
exits 1 ./gpu-tests --json report.json "${ways[@]/#/by_}" system_call_test
for way in "${ways[@]}"; do same "$(result "by_$way/a_test")" 'failed: the program exited with code 139'; done
[[ $(result system_call_test) == *'killed by SIGSEGV'* ]] || fail "the crash was lost: $(result system_call_test)"
