/* Shorthands for tests that save and load trees. */
#pragma once

#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <utility>

#include "support.hpp"

/* A context, and a folder of its own. */
struct Trees : Context {
  std::string folder = std::filesystem::temp_directory_path() / "tenon-test-XXXXXX";
  std::string path;

  Trees() {
    REQUIRE(mkdtemp(folder.data()));
    path = folder + "/file.tenon";
  }
  ~Trees() {
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
  }

  tn_dict *dict(const std::vector<std::pair<const char *, tn_handle *>> &entries) const {
    tn_dict *made = tn_dict_new(cx);
    for (const auto &[key, value] : entries) tn_dict_set(cx, made, key, value);
    return made;
  }

  tn_list *list(const std::vector<tn_handle *> &items) const {
    return tn_list_new(cx, items.data(), static_cast<int64_t>(items.size()));
  }

  template <typename Handle = tn_tensor>
  Handle *at(tn_handle *tree, const char *key) const {
    return static_cast<Handle *>(tn_dict_get(cx, static_cast<tn_dict *>(tree), key));
  }

  /* 0, 1, 2 and so on. */
  tn_tensor *counting(const Shape &extents, tn_dtype dtype = TN_FLOAT32) const {
    int64_t count = 1;
    for (int64_t extent : extents) count *= extent;
    return tn_view(cx, tn_arange(cx, nullptr, whole(count), nullptr, dtype, nullptr),
                   extents.data(), static_cast<int64_t>(extents.size()));
  }

  std::string saved(tn_handle *tree) const {
    tn_bytes *bytes = tn_save_to_memory(cx, tree, nullptr);
    require_no_error();
    return {reinterpret_cast<const char *>(tn_bytes_data(cx, bytes)),
            static_cast<size_t>(tn_bytes_size(cx, bytes))};
  }

  tn_handle *loaded(const std::string &bytes, const char *device = nullptr) const {
    return tn_load_from_memory(cx, reinterpret_cast<const uint8_t *>(bytes.data()),
                               static_cast<int64_t>(bytes.size()), device);
  }

  tn_file *opened(const std::string &bytes, tn_destructor destroy = nullptr) const {
    return tn_file_open_memory(cx, reinterpret_cast<const uint8_t *>(bytes.data()),
                               static_cast<int64_t>(bytes.size()), nullptr, destroy);
  }

  static std::string contents(const std::string &name) {
    std::ostringstream bytes;
    bytes << std::ifstream(name, std::ios::binary).rdbuf();
    return bytes.str();
  }

  static void write(const std::string &name, const std::string &bytes) {
    std::ofstream(name, std::ios::binary) << bytes;
  }

  int64_t files_in_folder() const {
    return std::distance(std::filesystem::directory_iterator(folder), {});
  }
};
