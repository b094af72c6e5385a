/* What torch.save writes: a zip of one pickle, `data.pkl`, and a record for each storage. */
#include "io/format.h"
#include "io/torch/rebuild.h"

static bool recognises(const struct file_head *head, const struct source *source) {
  (void)source;
  return memcmp(head->bytes, "PK\3\4", 4) == 0;
}

static bool require_checkpoint(tn_context *cx, const struct source *source,
                               struct archive *archive) {
  const char *other = NULL;
  if (archive_has(archive, "constants.pkl")) {
    other = "a TorchScript archive, which is a program; save torch.jit.load(path).state_dict()";
  } else if (archive_has(archive, "archive_format")) {
    other = "a torch.export archive, which is a program; save torch.export.load(path).state_dict";
  } else if (archive_starts_with_a(archive, ".npy")) {
    other = "a numpy .npz archive; unzip it, and load the .npy files";
  } else if (!archive_has(archive, "data.pkl")) {
    other = "a zip without a data.pkl, so torch.save did not write it; unzip it first";
  }
  return !other || refuse(cx, TN_ERROR_IO, "%s is %s", source->name, other);
}

/* A file from before the record existed is little-endian. */
static bool is_big_endian(tn_context *cx, const struct source *source, struct archive *archive) {
  if (!archive_has(archive, "byteorder")) return false;
  const struct bytes *order = archive_read(cx, archive, "byteorder");
  if (!order || strcmp(order->data, "little") == 0) return false;
  return strcmp(order->data, "big") == 0 ||
         refuse_damaged(cx, source, "its byte order is neither little nor big");
}

static void *read_tree(tn_context *cx, struct source *source) {
  struct archive *archive = archive_open(cx, source);
  if (!archive || !require_checkpoint(cx, source, archive)) return NULL;
  struct rebuilder rebuilder = {cx, source, archive, is_big_endian(cx, source, archive),
                                tn_dict_new(cx)};
  const struct bytes *pickle = archive_read(cx, archive, "data.pkl");
  if (!pickle) return NULL;
  struct pickled *root = unpickle(cx, (struct byte_span){pickle->data, pickle->count}, find_global);
  if (root) return rebuild(&rebuilder, root);
  name_place_in_error(cx, source->name);
  return NULL;
}

static struct file_contents read_torch(tn_context *cx, struct source *source) {
  return (struct file_contents){read_tree(cx, source)};
}

const struct file_format torch_format = {
    .id = TN_FILE_TORCH,
    .name = "torch.save",
    .recognises = recognises,
    .read = read_torch,
};
