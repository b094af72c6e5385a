/* For tests of files: a folder to put them in, and trees as text. */
#pragma once

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "support.hpp"

inline std::string contents_of(const std::string &path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

struct Files : Context {
  std::string folder = std::filesystem::temp_directory_path() / "tenon-test-XXXXXX";

  Files() {
    REQUIRE(mkdtemp(folder.data()));
  }
  Files(const Files &) = delete;
  Files &operator=(const Files &) = delete;
  ~Files() {
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
  }

  std::string path(const std::string &name) const {
    return folder + "/" + name;
  }

  void write(const std::string &name, const std::string &bytes) const {
    std::ofstream(path(name), std::ios::binary) << bytes;
  }

  std::set<std::string> listing() const {
    std::set<std::string> names;
    for (const auto &entry : std::filesystem::directory_iterator(folder)) {
      names.insert(entry.path().filename());
    }
    return names;
  }

  tn_dict *dict(const std::vector<std::pair<std::string, tn_handle *>> &entries) const {
    tn_dict *made = tn_dict_new(cx);
    for (const auto &[key, value] : entries) tn_dict_set(cx, made, key.c_str(), value);
    return made;
  }

  tn_handle *entry(tn_handle *tree, const char *key) const {
    return tn_dict_get(cx, static_cast<tn_dict *>(tree), key);
  }

  tn_tensor *tensor_at(tn_handle *tree, const char *key) const {
    return static_cast<tn_tensor *>(entry(tree, key));
  }

  /* The twin of `describe` in tests/formats/fixtures.py. */
  std::string describe(tn_handle *value) const {
    require_no_error();
    char text[256];
    std::string items;
    switch (tn_kind_of(value)) {
      case TN_KIND_SCALAR: return describe_scalar(static_cast<tn_tensor *>(value));
      case TN_KIND_TENSOR: return describe_tensor(static_cast<tn_tensor *>(value));
      case TN_KIND_STRING:
        tn_string_text(cx, static_cast<tn_string *>(value), text, sizeof text);
        return "'" + std::string(text) + "'";
      case TN_KIND_BYTES: {
        auto *bytes = static_cast<tn_bytes *>(value);
        for (int64_t i = 0; i < tn_bytes_size(cx, bytes); i++) {
          snprintf(text, sizeof text, "%02x", tn_bytes_data(cx, bytes)[i]);
          items += text;
        }
        return "x" + items;
      }
      case TN_KIND_LIST: {
        auto *list = static_cast<tn_list *>(value);
        for (int64_t i = 0; i < tn_list_size(cx, list); i++) {
          items += (i ? ", " : "") + describe(tn_list_get(cx, list, i));
        }
        return "[" + items + "]";
      }
      case TN_KIND_DICT: {
        auto *entries = static_cast<tn_dict *>(value);
        for (int64_t i = 0; i < tn_dict_size(cx, entries); i++) {
          tn_dict_key_at(cx, entries, i, text, sizeof text);
          const char *quote = tn_dict_int_key_at(cx, entries, i, nullptr) ? "" : "'";
          items += std::string(i ? ", " : "") + quote + text + quote + ": ";
          items += describe(tn_dict_value_at(cx, entries, i));
        }
        return "{" + items + "}";
      }
      default: return value ? "?" : "None";
    }
  }

 private:
  static std::string digits(double number) {
    char text[32];
    snprintf(text, sizeof text, "%.17g", number);
    return text;
  }

  std::string describe_scalar(tn_tensor *scalar) const {
    if (tn_dtype_of(cx, scalar) == TN_BOOL) return tn_item_i64(cx, scalar) ? "True" : "False";
    if (tn_dtype_of(cx, scalar) == TN_INT64) return std::to_string(tn_item_i64(cx, scalar));
    return digits(tn_item_f64(cx, scalar)) + "f";
  }

  std::string describe_tensor(tn_tensor *input) const {
    std::string extents, elements;
    for (int64_t extent : shape(input)) {
      extents += (extents.empty() ? "" : ", ") + std::to_string(extent);
    }
    for (double element : values(input))
      elements += (elements.empty() ? "" : " ") + digits(element);
    return tn_dtype_name(tn_dtype_of(cx, input)) + ("[" + extents + "](" + elements + ")");
  }
};
