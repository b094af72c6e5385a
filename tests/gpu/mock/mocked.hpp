/* A real plugin on stand-ins for its vendor's libraries. MOCK_KIND names it. */
#pragma once

#include <cmath>
#include <cstdlib>
#include <functional>

#include "card.h"
#include "scenarios/fixture.hpp"

#define LIST(items) (items).data(), static_cast<int64_t>((items).size())

using Tensors = std::vector<tn_tensor *>;

struct Mocked : Fixture {
  const std::string kind = std::getenv("MOCK_KIND") ? std::getenv("MOCK_KIND") : "";
  const std::string cards[MOCK_CARDS] = {kind + ":0", kind + ":1"};

  Mocked() {
    tn_set_default_device(cx, "cpu");
    mock_take_notes();
  }

  tn_tensor *moved(tn_tensor *input, const std::string &device,
                   tn_dtype dtype = TN_DTYPE_DEFAULT) const {
    return tn_to(cx, input, device.c_str(), dtype, false, true, TN_PRESERVE_FORMAT);
  }

  tn_tensor *sample(const Shape &shape, tn_dtype dtype) const {
    return moved(normal(shape), "cpu", dtype);
  }

  static int count(const std::string &text, const std::string &word) {
    int found = 0;
    for (size_t at = 0; (at = text.find(word, at)) != std::string::npos; at++) found++;
    return found;
  }

  /* Checks a function on a card against the same in float64 on `cpu`, and gives the card's notes.
   * The tolerance is the conformance suite's. */
  std::string compare(const std::string &card, const Tensors &inputs,
                      const std::function<Tensors(const Tensors &)> &function) const {
    Tensors there, here;
    for (tn_tensor *input : inputs) {
      there.push_back(moved(input, card));
      here.push_back(moved(input, "cpu", TN_FLOAT64));
    }
    tn_dtype dtype = tn_dtype_of(cx, inputs[0]);
    double tolerance = dtype == TN_BFLOAT16 ? 2e-2 : dtype == TN_FLOAT32 ? 1e-5 : 1e-7;
    Tensors actual = function(there), expected = function(here);
    require_no_error();
    std::string notes = mock_take_notes();
    for (size_t i = 0; i < expected.size(); i++) {
      CAPTURE(card, i, notes, warnings);
      CHECK(tn_allclose(cx, moved(moved(actual[i], "cpu"), "cpu", TN_FLOAT64), expected[i],
                        tolerance, tolerance, false));
    }
    return notes;
  }
};
