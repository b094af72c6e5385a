#include "io/replacement.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { MOST_LINKS = 40, NEW_FILE_MODE = 0666, PRIVATE_MODE = 0600 };

static void dispose_replacement(void *object, struct graveyard *dead) {
  (void)dead;
  struct replacement *replacement = object;
  if (*replacement->interim_name) unlinkat(replacement->folder, replacement->interim_name, 0);
  if (replacement->descriptor >= 0) close(replacement->descriptor);
  if (replacement->folder >= 0) close(replacement->folder);
  free(replacement);
}

static const struct object_class replacement_class = {TN_KIND_NONE, dispose_replacement};

bool refuse_to_write(tn_context *cx, const struct replacement *replacement) {
  return refuse(cx, TN_ERROR_IO, "cannot write '%s': %s", replacement->path, strerror(errno));
}

/* The functions below that take no context set errno when they fail. */
static bool set_errno(int error) {
  errno = error;
  return false;
}

/* Moves `folder` and `name` to a path that is relative to `folder`. */
static bool move_to(struct replacement *replacement, const char *path) {
  if (strlen(path) >= PATH_MAX) return set_errno(ENAMETOOLONG);
  const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
  if (!*name) return set_errno(slash ? EISDIR : ENOENT);
  char folder_path[PATH_MAX + 1];
  snprintf(folder_path, sizeof folder_path, "%.*s.", (int)(name - path), path);
  int folder = openat(replacement->folder, folder_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return false;
  if (replacement->folder >= 0) close(replacement->folder);
  replacement->folder = folder;
  snprintf(replacement->name, sizeof replacement->name, "%s", name);
  return true;
}

/* A link stays, and the file that it names is replaced or made. */
static bool follow_links(struct replacement *replacement) {
  if (!move_to(replacement, replacement->path)) return false;
  for (int links = 0; links < MOST_LINKS; links++) {
    char target[PATH_MAX + 1] = "";
    if (readlinkat(replacement->folder, replacement->name, target, PATH_MAX) < 0) {
      return errno == EINVAL || errno == ENOENT;
    }
    if (!move_to(replacement, target)) return false;
  }
  return set_errno(ELOOP);
}

typedef struct {
  char text[48];
} short_name;

static short_name fresh_name(void) {
  static _Atomic unsigned serial;
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  short_name name;
  snprintf(name.text, sizeof name.text, ".tenon-%x-%x-%x.tmp", (unsigned)getpid(),
           (unsigned)now.tv_nsec, serial++);
  return name;
}

static short_name path_of_descriptor(int descriptor) {
  short_name path;
  snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", descriptor);
  return path;
}

/* A file with no name vanishes with a killed process. Some file systems, such as NFS, have none,
 * and naming one takes /proc. */
static bool create(struct replacement *replacement, mode_t mode) {
  if (access(path_of_descriptor(replacement->folder).text, F_OK) == 0) {
    replacement->descriptor =
        openat(replacement->folder, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    if (replacement->descriptor >= 0) return true;
  }
  short_name name = fresh_name();
  replacement->descriptor =
      openat(replacement->folder, name.text, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
  if (replacement->descriptor < 0) return false;
  memcpy(replacement->interim_name, name.text, sizeof name.text);
  return true;
}

static bool create_like(struct replacement *replacement, const struct stat *old) {
  if (S_ISDIR(old->st_mode)) return set_errno(EISDIR);
  /* Renaming would get past a file that its owner has made read-only. */
  if (faccessat(replacement->folder, replacement->name, W_OK, AT_EACCESS) != 0) return false;
  if (!create(replacement, PRIVATE_MODE)) return false;
  mode_t mode = old->st_mode & ACCESSPERMS;
  if (fchown(replacement->descriptor, old->st_uid, old->st_gid) != 0 &&
      fchown(replacement->descriptor, (uid_t)-1, old->st_gid) != 0) {
    mode = (mode & ~S_IRWXG) | (mode & S_IRWXO) << 3; /* our own group gets what anyone had */
  }
  fchmod(replacement->descriptor, mode); /* a file system without permissions refuses */
  return true;
}

static bool begin(tn_context *cx, struct replacement *replacement) {
  struct stat old;
  bool exists = stat(replacement->path, &old) == 0;
  if (exists && !S_ISREG(old.st_mode) && !S_ISDIR(old.st_mode)) {
    return refuse(cx, TN_ERROR_IO, "'%s' is not a regular file; save to memory, and write that",
                  replacement->path);
  }
  return (follow_links(replacement) &&
          (exists ? create_like(replacement, &old) : create(replacement, NEW_FILE_MODE))) ||
         refuse_to_write(cx, replacement);
}

struct replacement *replacement_new(tn_context *cx, const char *path) {
  size_t path_bytes = strlen(path) + 1;
  struct replacement *replacement =
      object_new(cx, &replacement_class, sizeof *replacement + path_bytes);
  if (!replacement) return NULL;
  replacement->descriptor = -1;
  replacement->folder = AT_FDCWD;
  memcpy(replacement->path, path, path_bytes);
  return begin(cx, replacement) ? replacement : NULL;
}

/* A link cannot replace a file, so the new one needs a name of its own for a moment. */
static bool give_interim_name(struct replacement *replacement) {
  if (*replacement->interim_name) return true;
  short_name name = fresh_name();
  if (linkat(AT_FDCWD, path_of_descriptor(replacement->descriptor).text, replacement->folder,
             name.text, AT_SYMLINK_FOLLOW) != 0) {
    return false;
  }
  memcpy(replacement->interim_name, name.text, sizeof name.text);
  return true;
}

/* A network file system may report a failed write only now. */
static bool close_file(struct replacement *replacement) {
  int descriptor = replacement->descriptor;
  replacement->descriptor = -1;
  return close(descriptor) == 0;
}

bool replacement_commit(tn_context *cx, struct replacement *replacement, bool sync) {
  if (failed(cx)) return false;
  int folder = replacement->folder;
  if ((sync && fsync(replacement->descriptor) != 0) || !give_interim_name(replacement) ||
      !close_file(replacement) ||
      renameat(folder, replacement->interim_name, folder, replacement->name) != 0) {
    return refuse_to_write(cx, replacement);
  }
  *replacement->interim_name = '\0';
  /* Some file systems cannot sync a folder. Either file is whole by now, so that is no failure. */
  if (sync) fsync(folder);
  return true;
}
