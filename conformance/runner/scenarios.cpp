#include "scenarios/scenario.hpp"

extern "C" {
#include "runner/scenarios.h"
}

#include <algorithm>
#include <catch2/catch_session.hpp>
#include <catch2/catch_test_case_info.hpp>
#include <catch2/interfaces/catch_interfaces_registry_hub.hpp>
#include <catch2/interfaces/catch_interfaces_testcase.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>
#include <catch2/reporters/catch_reporter_streaming_base.hpp>
#include <cstring>
#include <sstream>

namespace {

/* A scenario has its process to itself, so this is all the state that there is. */
struct Running {
  const struct target *target = nullptr;
  std::string failures, skip_reason;
  uint64_t assertions = 0;
  bool skipped = false;
} running;

/* Keeps what Catch2 would print, for the runner's own report. */
class Collector final : public Catch::StreamingReporterBase {
 public:
  using StreamingReporterBase::StreamingReporterBase;

  static std::string getDescription() {
    return "collects failures for tenon-conformance";
  }

  void assertionEnded(const Catch::AssertionStats &stats) override {
    const Catch::AssertionResult &result = stats.assertionResult;
    if (result.getResultType() == Catch::ResultWas::ExplicitSkip) {
      running.skipped = true;
      running.skip_reason = std::string(result.getMessage());
    } else if (!result.isOk()) {
      running.failures += describe(stats);
    }
  }

  void testRunEnded(const Catch::TestRunStats &stats) override {
    running.assertions = stats.totals.assertions.total();
  }

 private:
  std::string describe(const Catch::AssertionStats &stats) const {
    const Catch::AssertionResult &result = stats.assertionResult;
    std::ostringstream text;
    text << basename(result.getSourceInfo().file) << ':' << result.getSourceInfo().line << ':';
    if (result.hasExpression()) text << ' ' << result.getExpressionInMacro();
    text << '\n';
    if (result.hasExpandedExpression())
      text << "  which is " << result.getExpandedExpression() << '\n';
    for (size_t i = 1; i < m_sectionStack.size(); i++) {
      text << "  in the section: " << m_sectionStack[i].name << '\n';
    }
    for (const Catch::MessageInfo &info : stats.infoMessages) text << "  " << info.message << '\n';
    return text.str();
  }
};

/* The test specification that matches this name and no other. */
std::string literal_specification(const std::string &name) {
  std::string specification;
  for (char c : name) {
    if (std::strchr("\\,[]*~\"", c)) specification += '\\';
    specification += c;
  }
  return specification;
}

void run_scenario(const void *data, const struct target *target, struct outcome *outcome) {
  running.target = target;
  Catch::ReporterRegistrar<Collector> registrar("collector");
  std::string specification = literal_specification(static_cast<const check *>(data)->id);
  const char *arguments[] = {"tenon-conformance", "--reporter=collector", "--rng-seed=1",
                             specification.c_str()};
  Catch::Session().run(static_cast<int>(COUNT_OF(arguments)), arguments);

  if (!running.failures.empty()) {
    fail(outcome, "%s", running.failures.c_str());
  } else if (running.skipped) {
    skip(outcome, "%s", running.skip_reason.c_str());
  } else if (running.assertions == 0) {
    fail(outcome, "the scenario made no assertion");
  }
}

void run_watched(const check *scenario, const struct target *target, struct outcome *outcome) {
  target_watch(target, run_scenario, scenario, outcome);
}

/* Scenarios change what is the whole process's, such as memory limits and thread counts. */
const check_kind scenario_kind = {"scenario", run_watched, true};

} // namespace

const char *device_under_test() {
  return running.target->device;
}

const char *other_device() {
  return running.target->other_device;
}

void add_scenarios(struct suite *suite) {
  std::vector<std::string> names;
  for (const auto &test : Catch::getRegistryHub().getTestCaseRegistry().getAllTests()) {
    const std::string &name = test.getTestCaseInfo().name;
    if (suite_wants(suite, name.c_str())) names.push_back(name);
  }
  std::sort(names.begin(), names.end());
  for (const std::string &name : names) {
    check scenario = {};
    scenario.kind = &scenario_kind;
    scenario.id = format_text("%s", name.c_str());
    suite_add(suite, scenario);
  }
}
