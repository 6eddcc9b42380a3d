// Stores and cases register in any order, so each newcomer is paired with all that came before it.
#include "stores/conformance.h"

#include "support/needs.h"

namespace holdfast::testing {
namespace {

namespace boost_test = boost::unit_test;

std::vector<StoreKind>& known_kinds() {
  static std::vector<StoreKind> kinds;
  return kinds;
}

std::vector<ConformanceCase>& known_cases() {
  static std::vector<ConformanceCase> cases;
  return cases;
}

boost_test::test_suite& suite_of(const StoreKind& kind) {
  auto& master = boost_test::framework::master_test_suite();
  if (master.get(kind.name) == boost_test::INV_TEST_UNIT_ID) master.add(BOOST_TEST_SUITE(kind.name));
  return boost_test::framework::get<boost_test::test_suite>(master.get(kind.name));
}

void pair_up(const StoreKind& kind, const ConformanceCase& promise) {
  if ((kind.abilities & promise.needs) != promise.needs) return;
  const auto body = [kind, promise] {
    const auto store = kind.make();
    promise.body(store->client(), *store, kind.abilities);
  };
  auto* test = boost_test::make_test_case(body, promise.name, promise.file, promise.line);
  for (const auto& program : kind.programs) needs(program).apply(*test);
  suite_of(kind).add(test);
}

}  // namespace

void StoreUnderTest::revoke(Contender& holder) {
  BOOST_TEST_REQUIRE(client().call({"release", "--now", holder.key()}).exited(0));
}

const std::vector<StoreKind>& store_kinds() { return known_kinds(); }

StoreFixture::StoreFixture(StoreKind kind) {
  for (const auto& promise : known_cases()) pair_up(kind, promise);
  known_kinds().push_back(std::move(kind));
}

ConformanceCase::ConformanceCase(const char* case_name, const char* case_file, size_t case_line,
                                 Abilities needed, Body case_body)
    : name(case_name), file(case_file), line(case_line), needs(needed), body(case_body) {
  for (const auto& kind : known_kinds()) pair_up(kind, *this);
  known_cases().push_back(*this);
}

}  // namespace holdfast::testing
