/* Reading the recording that record.py writes. */
#pragma once

#include <jansson.h>

#include <cctype>
#include <string>
#include <vector>

#include "scenarios/fixture.hpp"

/* A borrowed value, which may be absent. */
struct Json {
  json_t *value;

  explicit operator bool() const {
    return value != nullptr;
  }
  Json operator[](const char *key) const {
    return {json_object_get(value, key)};
  }
  Json at(size_t index) const {
    return {json_array_get(value, index)};
  }
  size_t size() const {
    return json_array_size(value);
  }
  std::string text() const {
    return json_is_string(value) ? json_string_value(value) : "";
  }

  double number() const {
    if (json_is_object(value)) return std::stod((*this)["real"].text());
    return json_is_boolean(value) ? json_is_true(value) : json_number_value(value);
  }

  template <typename Number = double>
  std::vector<Number> numbers() const {
    std::vector<Number> result(size());
    for (size_t i = 0; i < size(); i++) result[i] = static_cast<Number>(at(i).number());
    return result;
  }

  /* Sets an option, if this is there. */
  template <typename Number>
  void into(Number &option) const {
    if (value) option = static_cast<Number>(number());
  }

  /* The state that this stands for, with its tensors on `cpu`. */
  tn_handle *handle(tn_context *cx) const {
    if (json_is_null(value)) return nullptr;
    if (json_is_boolean(value)) return tn_scalar_bool(cx, json_is_true(value));
    if (json_is_integer(value)) return tn_scalar_i64(cx, json_integer_value(value));
    if (json_is_real(value) || (*this)["real"]) return tn_scalar_f64(cx, number());
    if (json_is_string(value)) return tn_string_new(cx, json_string_value(value));
    if (json_is_array(value)) {
      std::vector<tn_handle *> items(size());
      for (size_t i = 0; i < size(); i++) items[i] = at(i).handle(cx);
      return tn_list_new(cx, items.data(), static_cast<int64_t>(size()));
    }
    if (Json shape = (*this)["shape"]) {
      return tn_from_data(cx, (*this)["data"].numbers<float>().data(), TN_FLOAT32,
                          shape.numbers<int64_t>().data(), static_cast<int64_t>(shape.size()),
                          "cpu");
    }
    tn_dict *dict = tn_dict_new(cx);
    const char *key = nullptr;
    json_t *item = nullptr;
    json_object_foreach (value, key, item) {
      if (std::isdigit(key[0])) {
        tn_dict_set_int(cx, dict, std::stoll(key), Json{item}.handle(cx));
      } else {
        tn_dict_set(cx, dict, key, Json{item}.handle(cx));
      }
    }
    return dict;
  }
};
