#include "io/tenon/flatbuffer.h"

#include <algorithm>
#include <cstring>
#include <new>
#include <string>
#include <vector>

#include "checkpoint_generated.h"

namespace {

namespace schema = tenon::checkpoint;
using flatbuffers::Offset;

static_assert(schema::DType_Float32 == int{TN_FLOAT32} && schema::DType_Bool == int{TN_BOOL},
              "the file's dtypes have the ABI's numbers");

/* Calls a function of the ABI that fills a buffer with text. */
template <typename Read>
std::string text_from(Read read) {
  std::string text(static_cast<size_t>(read(nullptr, 0)), '\0');
  read(text.data(), static_cast<int64_t>(text.size()) + 1);
  return text;
}

class Encoder {
 public:
  Encoder(tn_context *context, const tree_to_encode &input) : cx(context), tree(input) {
    builder.ForceDefaults(true); /* or -0.0, which equals the default, would be left out */
  }

  tn_bytes *encode() {
    auto root = value(tree.root);
    auto metadata = tree.metadata ? value(tree.metadata) : 0;
    auto tensors = table(tree.tensor_count, [&](int64_t i) { return tensor(tree.tensors[i]); });
    auto storages = table(tree.storage_count, [&](int64_t i) { return storage(tree.storages[i]); });
    schema::FinishCheckpointBuffer(
        builder, schema::CreateCheckpoint(builder, static_cast<uint32_t>(tree.version), 0, root,
                                          metadata, tensors, storages));
    return tn_bytes_new(cx, builder.GetBufferPointer(), builder.GetSize());
  }

 private:
  template <typename Make>
  auto table(int64_t count, Make make) -> Offset<flatbuffers::Vector<decltype(make(0))>> {
    std::vector<decltype(make(0))> rows;
    rows.reserve(static_cast<size_t>(count));
    for (int64_t i = 0; i < count; i++) rows.push_back(make(i));
    return builder.CreateVector(rows);
  }

  Offset<schema::Tensor> tensor(const tensor_row &row) {
    auto shape = builder.CreateVector(row.shape, static_cast<size_t>(row.ndim));
    auto strides = builder.CreateVector(row.strides, static_cast<size_t>(row.ndim));
    return schema::CreateTensor(builder, static_cast<uint32_t>(row.storage),
                                static_cast<schema::DType>(row.dtype), shape, strides, row.offset,
                                row.requires_grad);
  }

  Offset<schema::Storage> storage(const storage_row &row) {
    auto checksums = builder.CreateVector(static_cast<const uint64_t *>(row.checksums),
                                          static_cast<size_t>(row.checksum_count));
    return schema::CreateStorage(builder, row.offset, row.bytes, checksums);
  }

  template <typename Content>
  Offset<schema::Value> holding(Offset<Content> content) {
    return schema::CreateValue(builder, schema::ContentTraits<Content>::enum_value,
                               content.Union());
  }

  Offset<schema::Value> scalar(tn_tensor *number) {
    switch (tn_dtype_of(cx, number)) {
      case TN_BOOL: return holding(schema::CreateBoolean(builder, tn_item_i64(cx, number) != 0));
      case TN_INT64: return holding(schema::CreateInteger(builder, tn_item_i64(cx, number)));
      default: return holding(schema::CreateReal(builder, tn_item_f64(cx, number)));
    }
  }

  Offset<schema::Value> text(tn_string *string) {
    auto read = [&](char *room, int64_t size) { return tn_string_text(cx, string, room, size); };
    return holding(schema::CreateText(builder, builder.CreateString(text_from(read))));
  }

  Offset<schema::Value> bytes(tn_bytes *data) {
    const uint8_t *first = tn_bytes_data(cx, data);
    auto count = static_cast<size_t>(tn_bytes_size(cx, data));
    return holding(schema::CreateBytes(builder, builder.CreateVector(first, count)));
  }

  Offset<schema::Value> list(tn_list *items) {
    auto item = [&](int64_t i) { return value(tn_list_get(cx, items, i)); };
    return holding(schema::CreateList(builder, table(tn_list_size(cx, items), item)));
  }

  Offset<schema::Entry> entry(tn_dict *entries, int64_t index) {
    auto content = value(tn_dict_value_at(cx, entries, index));
    int64_t number = 0;
    if (tn_dict_int_key_at(cx, entries, index, &number)) {
      return schema::CreateEntry(builder, 0, number, content);
    }
    auto key = [&](char *room, int64_t size) {
      return tn_dict_key_at(cx, entries, index, room, size);
    };
    return schema::CreateEntry(builder, builder.CreateString(text_from(key)), 0, content);
  }

  Offset<schema::Value> dict(tn_dict *entries) {
    auto one = [&](int64_t i) { return entry(entries, i); };
    return holding(schema::CreateDict(builder, table(tn_dict_size(cx, entries), one)));
  }

  Offset<schema::Value> tensor_index(tn_handle *handle) {
    tn_handle *found = tn_dict_get_int(cx, tree.tensor_indices, reinterpret_cast<intptr_t>(handle));
    auto index = static_cast<uint32_t>(tn_item_i64(cx, static_cast<tn_tensor *>(found)));
    return holding(schema::CreateTensorIndex(builder, index));
  }

  Offset<schema::Value> value(tn_handle *handle) {
    switch (tn_kind_of(handle)) {
      case TN_KIND_SCALAR: return scalar(static_cast<tn_tensor *>(handle));
      case TN_KIND_STRING: return text(static_cast<tn_string *>(handle));
      case TN_KIND_BYTES: return bytes(static_cast<tn_bytes *>(handle));
      case TN_KIND_LIST: return list(static_cast<tn_list *>(handle));
      case TN_KIND_DICT: return dict(static_cast<tn_dict *>(handle));
      case TN_KIND_TENSOR: return tensor_index(handle);
      default: return schema::CreateValue(builder);
    }
  }

  tn_context *cx;
  const tree_to_encode &tree;
  flatbuffers::FlatBufferBuilder builder;
};

/* Throws a tree_fault. */
class Decoder {
 public:
  Decoder(tn_context *context, int64_t buffer_bytes, tn_list *stored)
      : cx(context), tensors(stored), text_left(buffer_bytes) {}

  tn_handle *value(const schema::Value *from, int depth) {
    require(++values <= TN_MAX_FILE_VALUES, TREE_TOO_MANY_VALUES);
    if (from->content_type() == schema::Content_NONE || tn_failed(cx)) return nullptr;
    require(from->content_type() <= schema::Content_MAX, TREE_UNKNOWN_KIND);
    require(from->content() != nullptr, TREE_MISSING_CONTENT);
    if (const auto *it = from->content_as_Boolean()) return tn_scalar_bool(cx, it->value());
    if (const auto *it = from->content_as_Integer()) return tn_scalar_i64(cx, it->value());
    if (const auto *it = from->content_as_Real()) return tn_scalar_f64(cx, it->value());
    if (const auto *it = from->content_as_Text()) return tn_string_new(cx, text(it->value()));
    if (const auto *it = from->content_as_Bytes()) return bytes(it->value());
    if (const auto *it = from->content_as_TensorIndex()) return tensor(it->index());
    require(depth < TN_MAX_FILE_DEPTH, TREE_TOO_DEEP);
    if (const auto *it = from->content_as_List()) return list(it, depth + 1);
    return dict(from->content_as_Dict(), depth + 1);
  }

 private:
  static void require(bool condition, tree_fault fault) {
    if (!condition) throw fault;
  }

  /* A FlatBuffer can point to one string many times, and so ask for far more memory than it has. */
  void spend(size_t count) {
    text_left -= static_cast<int64_t>(count);
    require(text_left >= 0, TREE_REPEATED_TEXT);
  }

  const char *text(const flatbuffers::String *string) {
    spend(string->size());
    const char *end = string->c_str() + string->size();
    require(std::find(string->c_str(), end, '\0') == end, TREE_ZERO_IN_TEXT);
    return string->c_str();
  }

  tn_handle *bytes(const flatbuffers::Vector<uint8_t> *data) {
    spend(data->size());
    return tn_bytes_new(cx, data->data(), data->size());
  }

  tn_handle *tensor(int64_t index) {
    require(index < tn_list_size(cx, tensors), TREE_NO_SUCH_TENSOR);
    return tn_list_get(cx, tensors, index);
  }

  tn_handle *list(const schema::List *from, int depth) {
    require(from->items()->size() <= TN_MAX_FILE_VALUES, TREE_TOO_MANY_VALUES);
    std::vector<tn_handle *> items;
    items.reserve(from->items()->size());
    for (const schema::Value *item : *from->items()) items.push_back(value(item, depth));
    return tn_list_new(cx, items.data(), static_cast<int64_t>(items.size()));
  }

  tn_handle *dict(const schema::Dict *from, int depth) {
    tn_dict *entries = tn_dict_new(cx);
    for (const schema::Entry *entry : *from->entries()) {
      tn_handle *content = value(entry->value(), depth);
      if (entry->name()) {
        tn_dict_set(cx, entries, text(entry->name()), content);
      } else {
        tn_dict_set_int(cx, entries, entry->number(), content);
      }
    }
    require(tn_dict_size(cx, entries) == from->entries()->size() || tn_failed(cx),
            TREE_REPEATED_KEY);
    return entries;
  }

  tn_context *cx;
  tn_list *tensors;
  int64_t text_left;
  int64_t values = 0;
};

/* The verifier does not insist that a vector's words are aligned. */
int64_t copy_words(const flatbuffers::Vector<int64_t> *words, int64_t *room) {
  std::memcpy(room, words->Data(), std::min<size_t>(words->size(), TN_MAX_DIMS) * sizeof *room);
  return words->size();
}

} // namespace

tn_bytes *encode_tree(tn_context *cx, const tree_to_encode *tree) try {
  return Encoder(cx, *tree).encode();
} catch (const std::bad_alloc &) {
  return nullptr;
}

bool verify_tree(const void *buffer, int64_t bytes, tree_summary *summary) {
  flatbuffers::Verifier::Options options;
  /* A level is a value, a dict and an entry. The decoder names the limit on depth, if it can. */
  options.max_depth = 3 * 4 * TN_MAX_FILE_DEPTH;
  /* A table takes at least four bytes, unless the buffer points to some of them many times. */
  options.max_tables = static_cast<flatbuffers::uoffset_t>(bytes / 4);
  flatbuffers::Verifier verifier(static_cast<const uint8_t *>(buffer), static_cast<size_t>(bytes),
                                 options);
  if (!schema::VerifyCheckpointBuffer(verifier)) return false;
  const schema::Checkpoint *tree = schema::GetCheckpoint(buffer);
  const auto *features = tree->required_features();
  *summary = {tree->version(), tree->tensors()->size(), tree->storages()->size(),
              features && features->size() > 0 ? features->Get(0)->c_str() : nullptr};
  return true;
}

void read_storage_row(const void *buffer, int64_t index, storage_row *row) {
  const schema::Storage *storage = schema::GetCheckpoint(buffer)->storages()->Get(index);
  *row = {storage->offset(), storage->length(), storage->checksums()->Data(),
          storage->checksums()->size()};
}

void read_tensor_row(const void *buffer, int64_t index, tensor_row *row) {
  const schema::Tensor *tensor = schema::GetCheckpoint(buffer)->tensors()->Get(index);
  row->storage = tensor->storage();
  row->dtype = tensor->dtype();
  row->requires_grad = tensor->requires_grad();
  row->offset = tensor->offset();
  row->ndim = copy_words(tensor->shape(), row->shape);
  row->stride_count = copy_words(tensor->strides(), row->strides);
}

decoded_tree decode_tree(tn_context *cx, const void *buffer, int64_t bytes, tn_list *tensors) try {
  const schema::Checkpoint *tree = schema::GetCheckpoint(buffer);
  tn_handle *root = Decoder(cx, bytes, tensors).value(tree->root(), 0);
  const schema::Value *metadata = tree->metadata();
  return {root, metadata ? Decoder(cx, bytes, tensors).value(metadata, 0) : nullptr, TREE_SOUND};
} catch (tree_fault fault) {
  return {nullptr, nullptr, fault};
} catch (const std::bad_alloc &) {
  return {nullptr, nullptr, TREE_NO_MEMORY};
}
