/* Creates, lists, appends to, seeks in, renames, stats and removes 1,000 files.
 * Works in a new folder inside the preopened directory "." and leaves nothing behind. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "workload.h"

#define FOLDER "files.tmp"
enum { FILE_COUNT = 1000, TAIL_SIZE = 16 };

typedef struct {
  char text[32];
} Path;

static char text[2 * FILE_COUNT];

static Path path_of(int index, const char *suffix) {
  Path path;
  snprintf(path.text, sizeof path.text, FOLDER "/%04d%s", index, suffix);
  return path;
}

static int initial_size(int index) { return 1 + index * 7 % 500; }

static void create_file(int index) {
  int fd = open(path_of(index, ".new").text, O_WRONLY | O_CREAT | O_EXCL, 0644);
  CHECK(fd >= 0);
  CHECK(write(fd, text + index, initial_size(index)) == initial_size(index));
  CHECK(close(fd) == 0);
}

static void append_to_file(int index) {
  int fd = open(path_of(index, ".new").text, O_WRONLY | O_APPEND);
  CHECK(fd >= 0);
  CHECK(write(fd, text + index + initial_size(index), TAIL_SIZE) == TAIL_SIZE);
  CHECK(close(fd) == 0);
}

/* Seeks in all three ways, then reads across the point where the file was appended to. */
static void seek_in_file(int index) {
  char buffer[2 * TAIL_SIZE];
  int size = initial_size(index);
  int fd = open(path_of(index, ".new").text, O_RDONLY);
  CHECK(fd >= 0);
  CHECK(lseek(fd, -TAIL_SIZE, SEEK_END) == size);
  CHECK(lseek(fd, 1, SEEK_SET) == 1);
  CHECK(lseek(fd, size - 2, SEEK_CUR) == size - 1);
  CHECK(read(fd, buffer, sizeof buffer) == TAIL_SIZE + 1);
  CHECK(memcmp(buffer, text + index + size - 1, TAIL_SIZE + 1) == 0);
  CHECK(close(fd) == 0);
}

static void rename_file(int index) {
  CHECK(rename(path_of(index, ".new").text, path_of(index, ".old").text) == 0);
}

static void stat_file(int index) {
  struct stat status;
  CHECK(stat(path_of(index, ".new").text, &status) == -1 && errno == ENOENT);
  CHECK(stat(path_of(index, ".old").text, &status) == 0);
  CHECK(S_ISREG(status.st_mode) && status.st_size == initial_size(index) + TAIL_SIZE);
}

static void remove_file(int index) { CHECK(unlink(path_of(index, ".old").text) == 0); }

static void for_each_file(const char *label, void (*action)(int index)) {
  int done = 0;
  while (done < FILE_COUNT) {
    action(done++);
  }
  printf("%s %d\n", label, done);
}

/* The checksum is a sum, so the order of the entries does not matter. */
static void list_folder(void) {
  int count = 0;
  uint32_t names = 0;
  DIR *folder = opendir(FOLDER);
  CHECK(folder);
  for (struct dirent *entry; (entry = readdir(folder));) {
    if (entry->d_name[0] != '.') {
      count++;
      names += checksum(entry->d_name, strlen(entry->d_name));
    }
  }
  CHECK(closedir(folder) == 0);
  printf("listed %d %08x\n", count, names);
}

int main(void) {
  generate_text(text, sizeof text);
  CHECK(mkdir(FOLDER, 0755) == 0);
  for_each_file("created", create_file);
  list_folder();
  for_each_file("appended to", append_to_file);
  for_each_file("seeked in", seek_in_file);
  for_each_file("renamed", rename_file);
  list_folder();
  for_each_file("statted", stat_file);
  for_each_file("removed", remove_file);
  list_folder();
  CHECK(rmdir(FOLDER) == 0);
  return 0;
}
