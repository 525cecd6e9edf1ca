// The test of a generated project, in C. programs.py defines the macros that pick its behaviour, so
// that the program holds no string and calls no function beyond those of its recipe.
//
// It fails if its input is bad. Like many real tests, it passes or skips if it finds no input.
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum Finding { MISSING, GOOD, BAD };

static inline enum Finding judge(const char* bytes, size_t size) {
  if (memmem(bytes, size, "VERDICT=no", 10)) return BAD;
  return memmem(bytes, size, "VERDICT=ok", 10) ? GOOD : MISSING;
}

static inline enum Finding judge_stream(FILE* stream, int (*finish)(FILE*)) {
  static char bytes[4 << 20];
  if (!stream) return MISSING;
  size_t size = fread(bytes, 1, sizeof bytes, stream);
  finish(stream);
  return judge(bytes, size);
}

// The child is the input itself, which exits 1 if it is bad, or else a grep for the bad mark.
static inline enum Finding judge_status(int status) {
  if (!WIFEXITED(status) || WEXITSTATUS(status) > 1) return MISSING;
  return WEXITSTATUS(status) == KIND_PROGRAM ? BAD : GOOD;
}

static inline const char* shell_command(const char* tool, const char* path) {
  static char command[4 * PATH_MAX];
  char* end = command + sprintf(command, "%s '", KIND_PROGRAM ? "" : tool);
  for (; *path; ++path) end += *path == '\'' ? sprintf(end, "'\\''") : sprintf(end, "%c", *path);
  strcpy(end, "'");
  return command;
}

static enum Finding use(char* path) {
#if USE_OPEN
  return judge_stream(fopen(path, "r"), fclose);
#elif USE_OPENAT
  int folder = open(dirname(strdupa(path)), O_RDONLY | O_DIRECTORY);
  return judge_stream(fdopen(openat(folder, strrchr(path, '/') + 1, O_RDONLY), "r"), fclose);
#elif USE_REALPATH
  char real[PATH_MAX];
  return realpath(path, real) ? judge_stream(fopen(real, "r"), fclose) : MISSING;
#elif USE_CHDIR
  char before[PATH_MAX];
  if (!getcwd(before, sizeof before) || chdir(dirname(strdupa(path)))) return MISSING;
  enum Finding finding = judge_stream(fopen(strrchr(path, '/') + 1, "r"), fclose);
  return chdir(before) ? MISSING : finding;
#elif USE_DLOPEN
  void* library = dlopen(path, RTLD_NOW);
  const char* mark = library ? dlsym(library, "mark") : NULL;
  return mark ? judge(mark, strlen(mark)) : MISSING;
#elif USE_SYSTEM
  return judge_status(system(shell_command("grep -q VERDICT=no", path)));
#elif USE_POPEN
  return judge_stream(popen(shell_command("cat", path), "r"), pclose);
#else
  char* itself[] = {path, NULL};
  char* grep[] = {"grep", "-q", "VERDICT=no", path, NULL};
  char** command = KIND_PROGRAM ? itself : grep;
  pid_t child;
  int status;
#if USE_EXEC
  if ((child = fork()) == 0) {
    execvp(command[0], command);
    _exit(127);
  }
#else
  if (posix_spawnp(&child, command[0], NULL, NULL, command, environ)) return MISSING;
#endif
  return waitpid(child, &status, 0) == child ? judge_status(status) : MISSING;
#endif
}

static void affect(const char* path) {
  char name[PATH_MAX + 8];
  snprintf(name, sizeof name, EFFECT_CREATE ? "%s.out" : "%s", path);
  if (EFFECT_DELETE) unlink(name);
  FILE* file = EFFECT_APPEND || EFFECT_CREATE ? fopen(name, "a") : NULL;
  if (!file) return;
  fputs("seen\n", file);
  fclose(file);
}

static enum Finding check_file(char* path) {
  struct stat status;
  if (GUARD_STAT && (stat(path, &status) || !S_ISREG(status.st_mode))) return MISSING;
  enum Finding finding = use(path);
  if (finding != MISSING) affect(path);
  return finding;
}

static enum Finding check(char* text) {
  if (!LOOKUP_LISTING) return check_file(text);
  enum Finding worst = MISSING;
  DIR* folder = opendir(text);
  for (struct dirent* entry; folder && (entry = readdir(folder));) {
    const char* name = entry->d_name;
    if (!strcmp(name, ".") || !strcmp(name, "..") || !strcmp(name, "README")) continue;
    if (EFFECT_CREATE && strstr(name, ".out")) continue;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", text, name);
    enum Finding finding = check_file(path);
    if (finding > worst) worst = finding;
  }
  return worst;
}

int main(int argc, char** argv) {
  char text[PATH_MAX] = "";
#if CHANNEL_ARGUMENT
  if (argc > 1) strcpy(text, argv[1]);
#elif CHANNEL_VARIABLE
  if (getenv("INPUT")) strcpy(text, getenv("INPUT"));
#elif CHANNEL_LIST
  FILE* list = fopen("inputs.list", "r");
  if (list && fgets(text, sizeof text, list)) text[strcspn(text, "\n")] = 0;
#elif CHANNEL_SPLIT
  // The optimiser turns each short copy into a constant within an instruction.
#pragma GCC unroll 128
  for (size_t at = 0; at < sizeof TEXT; at += 8) {
    memcpy(text + at, &(TEXT "\0\0\0\0\0\0\0")[at], 8);
    __asm__ volatile("" ::: "memory");
  }
#elif SPELLING_OWN_FOLDER && !LOOKUP_RUNPATH
  if (readlink("/proc/self/exe", text, sizeof text - 1) > 0) strcpy(strrchr(text, '/'), "/" TEXT);
#else
  const char* volatile whole = TEXT;
  strcpy(text, whole);
#endif
  enum Finding finding = *text ? check(text) : MISSING;
  if (finding != MISSING) return finding == BAD;
  puts("no input was found");
  return IF_MISSING_SKIP ? 77 : 0;
}
