/* Calls a function with JSON arguments that are matched by name to its parameters and options. */
#pragma once

#include <dlfcn.h>
#include <ffi.h>
#include <jansson.h>

#include <cstring>
#include <deque>
#include <map>
#include <memory>
#include <numeric>

#include "recording.hpp"

using Json = std::shared_ptr<json_t>;

inline Json own(json_t *value) {
  return {value, json_decref};
}

inline json_t *at(json_t *object, const std::string &key) {
  return json_object_get(object, key.c_str());
}

inline std::string text_at(json_t *object, const std::string &key) {
  return at(object, key) ? json_string_value(at(object, key)) : "";
}

inline std::vector<json_t *> items_of(json_t *array) {
  std::vector<json_t *> items(json_array_size(array));
  for (size_t i = 0; i < items.size(); i++) items[i] = json_array_get(array, i);
  return items;
}

inline std::vector<std::pair<std::string, json_t *>> fields_of(json_t *object) {
  std::vector<std::pair<std::string, json_t *>> fields;
  for (void *i = json_object_iter(object); i; i = json_object_iter_next(object, i)) {
    fields.emplace_back(json_object_iter_key(i), json_object_iter_value(i));
  }
  return fields;
}

/* One number stands for a list of one. */
template <typename Number>
std::vector<Number> numbers_in(json_t *value) {
  std::vector<Number> numbers;
  for (json_t *item : json_is_array(value) ? items_of(value) : std::vector{value}) {
    numbers.push_back(static_cast<Number>(json_number_value(item)));
  }
  return numbers;
}

/* The record of the manifest with this name or, for a group of constants, this type; or NULL. */
inline json_t *record_of(const std::string &section, const std::string &name) {
  static const Json manifest = own(json_load_file(TENON_SOURCE "/abi/manifest.json", 0, nullptr));
  static std::map<std::string, std::map<std::string, json_t *>> sections;
  if (!sections.count(section)) {
    for (json_t *record : items_of(at(manifest.get(), section))) {
      sections[section][text_at(record, section == "constants" ? "type" : "name")] = record;
    }
  }
  return sections[section][name];
}

struct ManifestCall : Training {
  /* Of every tensor that is made, and of every layer through its options. */
  const char *device = "cpu";
  tn_dtype dtype = TN_FLOAT32;
  std::vector<tn_tensor *> leaves; /* behind the seeded tensors, in order of first use */

  tn_tensor *placed(tn_tensor *tensor, tn_dtype as = TN_DTYPE_DEFAULT) const {
    return tn_to(cx, tensor, device, as ? as : dtype, false, false, TN_PRESERVE_FORMAT);
  }

  /* A seeded tensor is a copy of a leaf, so that it may be written to, and is made only once. */
  tn_tensor *tensor_for(json_t *spec) {
    if (!json_is_object(spec)) return nullptr;
    Shape size = numbers_in<int64_t>(at(spec, "shape"));
    if (at(spec, "data")) {
      return placed(Fixture::integers(numbers_in<int64_t>(at(spec, "data")), size),
                    constant("tn_dtype", text_at(spec, "dtype")));
    }
    for (auto [seen, tensor] : made) {
      if (json_equal(seen, spec)) return tensor;
    }
    double bound = at(spec, "bound") ? json_number_value(at(spec, "bound")) : 1;
    leaves.push_back(placed(seeded(json_integer_value(at(spec, "seed")), size, -bound, bound)));
    tn_requires_grad_(cx, leaves.back(), true);
    return made.emplace_back(spec, tn_clone(cx, leaves.back(), TN_PRESERVE_FORMAT)).second;
  }

  void forget_tensors() {
    leaves.clear();
    made.clear();
    memory.clear();
  }

  /* The result of {"call": name, "args": {...}}; NULL if the function has none. */
  tn_module *module_for(json_t *spec) {
    std::vector<void *> results = call(text_at(spec, "call"), at(spec, "args"));
    require_no_error();
    return results.empty() ? nullptr : static_cast<tn_module *>(results[0]);
  }

  /* The function's result, or what it wrote to its out-parameters. Every argument must be used. */
  std::vector<void *> call(const std::string &name, json_t *args, tn_module *module = nullptr) {
    json_t *function = record_of("functions", name);
    std::vector<json_t *> parameters = items_of(at(function, "parameters"));
    Json rest = own(json_copy(args));
    std::vector<ffi_type *> types;
    std::vector<void *> slots, results;
    std::vector<void **> outs;
    for (json_t *parameter : parameters) {
      std::string key = text_at(parameter, "name"), type = text_at(parameter, "type");
      auto *slot = static_cast<void **>(slots.emplace_back(allocate(sizeof(void *))));
      types.push_back(passed_as(type));
      if (key == "cx" || key == "module") {
        *slot = key == "cx" ? static_cast<void *>(cx) : module;
      } else if (key == "options") {
        *slot = options_for(type.substr(6, type.size() - 8), args, rest.get()); /* const T * */
      } else if (at(parameter, "out")) {
        *slot = outs.emplace_back(static_cast<void **>(allocate(sizeof(void *))));
      } else {
        store(slot, type, key, args, rest.get());
      }
    }
    INFO(name << " has no parameter or option for some of its arguments");
    REQUIRE(json_object_size(rest.get()) == 0);

    bool returns = text_at(at(function, "result"), "type") != "void";
    ffi_cif form;
    ffi_prep_cif(&form, FFI_DEFAULT_ABI, static_cast<unsigned>(types.size()),
                 returns ? &ffi_type_pointer : &ffi_type_void, types.data());
    void *result = nullptr;
    ffi_call(&form, FFI_FN(dlsym(RTLD_DEFAULT, name.c_str())), static_cast<void *>(&result),
             slots.data());
    if (returns) results.push_back(result);
    for (void **out : outs) results.push_back(*out);
    return results;
  }

 private:
  std::vector<std::pair<json_t *, tn_tensor *>> made;
  std::deque<std::vector<int64_t>> memory; /* what the arguments point to */

  void *allocate(size_t bytes) {
    return memory.emplace_back((bytes + 7) / 8).data();
  }

  template <typename Number>
  void *list_for(json_t *value) {
    std::vector<Number> numbers = numbers_in<Number>(value);
    size_t bytes = numbers.size() * sizeof(Number);
    return std::memcpy(allocate(bytes), numbers.data(), bytes);
  }

  static ffi_type *passed_as(const std::string &type) {
    if (type.back() == '*') return &ffi_type_pointer;
    if (type == "double") return &ffi_type_double;
    if (type == "bool") return &ffi_type_uint8;
    return type == "int64_t" ? &ffi_type_sint64 : &ffi_type_sint32;
  }

  static int32_t constant(const std::string &type, const std::string &word) {
    for (json_t *item : items_of(at(record_of("constants", type), "constants"))) {
      if (text_at(item, "word") == word) return (int32_t)json_integer_value(at(item, "value"));
    }
    FAIL(type << " has no constant " << word);
    return 0;
  }

  /* The list that `key` counts, or `key` itself. */
  static std::string argument_behind(const std::string &key) {
    return key.substr(0, key.size() > 6 ? key.find("_count", key.size() - 6) : std::string::npos);
  }

  void store(void *slot, const std::string &type, const std::string &key, json_t *args,
             json_t *rest) {
    auto set = [slot](auto value) { *static_cast<decltype(value) *>(slot) = value; };
    json_t *value = at(args, argument_behind(key));
    json_object_del(rest, key.c_str());
    bool absent = !value || json_is_null(value);
    if (argument_behind(key) != key) {
      set(absent ? int64_t{-1} : static_cast<int64_t>(numbers_in<double>(value).size()));
    } else if (type == "bool") {
      set(json_is_true(value) != 0);
    } else if (absent) {
      REQUIRE(type.back() == '*');
      set(static_cast<void *>(nullptr));
    } else if (type == "tn_tensor *") {
      set(tensor_for(value));
    } else if (type == "tn_module *") {
      set(module_for(value));
    } else if (type.back() == '*') {
      set(type == "const double *" ? list_for<double>(value) : list_for<int64_t>(value));
    } else if (type == "double") {
      set(json_number_value(value));
    } else if (type == "int64_t") {
      set(static_cast<int64_t>(json_integer_value(value)));
    } else {
      set(type == "tn_flag" ? int32_t{json_is_true(value)}
                            : constant(type, json_string_value(value)));
    }
  }

  void *options_for(const std::string &type, json_t *args, json_t *rest) {
    json_t *layout = record_of("structs", type);
    auto size = static_cast<uint64_t>(json_integer_value(at(layout, "size")));
    auto *options = static_cast<char *>(allocate(size));
    void *fill = dlsym(RTLD_DEFAULT, (type + "_init").c_str());
    reinterpret_cast<void (*)(void *, uint64_t)>(fill)(options, size);
    for (json_t *field : items_of(at(layout, "fields"))) {
      std::string key = text_at(field, "name");
      void *slot = options + json_integer_value(at(field, "offset"));
      if (key == "device") *static_cast<const char **>(slot) = device;
      if (key == "dtype") *static_cast<tn_dtype *>(slot) = dtype;
      if (key != "size" && at(args, argument_behind(key)))
        store(slot, text_at(field, "type"), key, args, rest);
    }
    return options;
  }
};
