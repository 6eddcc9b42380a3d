#pragma once

#include "stores/conformance.h"
#include "support/dynalite.h"

namespace holdfast::testing {

class TableUnderTest : public StoreUnderTest {
public:
  explicit TableUnderTest(std::string protocol) : protocol_(std::move(protocol)) {}

  LockClient client() const override { return LockClient(table_.store_url() + "&protocol=" + protocol_); }

private:
  TestTable table_ = Dynalite::shared().new_table();
  std::string protocol_;
};

inline StoreKind dynamodb_kind(const std::string& protocol, Abilities abilities) {
  return {.name = "dynamodb_" + protocol,
          .scheme = "dynamodb",
          .abilities = abilities,
          .programs = {"dynalite"},
          .make = [protocol] { return std::make_unique<TableUnderTest>(protocol); }};
}

}  // namespace holdfast::testing
