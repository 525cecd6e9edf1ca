// The test of dirty-trees.sh. It checks that its folder `data` is as it was packed, and then spoils
// that folder in the ways that $SEED chooses.
#define _GNU_SOURCE
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static unsigned long sum;

static unsigned long mix(unsigned long hash, const char* bytes, long size) {
  for (long i = 0; i < size; ++i) hash = hash * 131 + (unsigned char)bytes[i];
  return hash;
}

static int add(const char* path, const struct stat* status, int kind, struct FTW* place) {
  (void)kind, (void)place;
  char bytes[65536];
  unsigned long hash = mix(status->st_mode, path, (long)strlen(path));
  if (S_ISLNK(status->st_mode)) hash = mix(hash, bytes, readlink(path, bytes, sizeof bytes));
  if (S_ISREG(status->st_mode)) {
    const int file = open(path, O_RDONLY);
    for (long got = 0; (got = read(file, bytes, sizeof bytes)) > 0;) hash = mix(hash, bytes, got);
    close(file);
    hash += (unsigned long)status->st_mtime;
  }
  sum += hash;
  return 0;
}

static unsigned long describe(void) {
  sum = 0;
  nftw("data", add, 8, FTW_PHYS);
  return sum;
}

// Changes one byte of the file, and puts its times back.
static void change_in_secret(const char* path, int by_mapping) {
  const int file = open(path, O_RDWR);
  struct stat before;
  if (fstat(file, &before) != 0 || before.st_size == 0) return;
  char* bytes = by_mapping ? mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : NULL;
  if (bytes != NULL && bytes != MAP_FAILED) {
    ++*(volatile char*)bytes;
  } else if (write(file, "!", 1) == 1) {
    futimens(file, (struct timespec[]){before.st_atim, before.st_mtim});
  }
  close(file);
}

static void spoil(void) {
  char path[32];
  char other[32];
  snprintf(path, sizeof path, "data/%c/%ld", 'a' + (int)(random() % 2), 1 + random() % 8);
  snprintf(other, sizeof other, "data/%c/%ld", 'a' + (int)(random() % 2), 1 + random() % 12);
  switch (random() % 9) {
    case 0:
    case 1:
      change_in_secret(random() % 4 == 0 ? "data/large" : path, (int)(random() % 2));
      break;
    case 2:
      unlink(random() % 4 == 0 ? "data/link" : path);
      break;
    case 3:
      rename(path, other);
      break;
    case 4:
      chmod(random() % 2 == 0 ? path : "data/a", 0700);
      break;
    case 5:
      close(open(other, O_WRONLY | O_CREAT | O_TRUNC, 0644));
      break;
    case 6:
      mkdir(other, 0500);
      break;
    case 7:
      renameat2(AT_FDCWD, "data/a", AT_FDCWD, "data/b", RENAME_EXCHANGE);
      break;
    default:
      renameat2(AT_FDCWD, "data/link", AT_FDCWD, "data/b", RENAME_EXCHANGE);
  }
}

static unsigned long number_in(const char* variable) {
  const char* text = getenv(variable);
  return text != NULL ? strtoul(text, NULL, 10) : 0;
}

static void make_file_named_by(const char* variable) {
  const char* path = getenv(variable);
  FILE* file = path != NULL ? fopen(path, "a") : NULL;
  if (file == NULL) return;
  fprintf(file, "seed %lu\n", number_in("SEED"));
  fclose(file);
}

int main(int count, char** words) {
  (void)words;
  if (count > 1) return printf("%lu\n", describe()) < 0;
  int is_clean = describe() == number_in("CLEAN");
  srandom((unsigned)number_in("SEED"));
  do spoil();
  while (random() % 3 != 0 || describe() == number_in("CLEAN"));
  const unsigned long own = describe();
  make_file_named_by("SPOILT");
  usleep((unsigned)number_in("LINGER"));
  is_clean &= describe() == own;
  if (!is_clean) make_file_named_by("SIGHTINGS");
  return number_in("MUST_FAIL") != 0 ? is_clean : !is_clean;
}
