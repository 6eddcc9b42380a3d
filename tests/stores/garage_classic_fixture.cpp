#include "stores/conformance.h"
#include "stores/garage.h"

namespace holdfast::testing {
namespace {

class GarageUnderTest : public StoreUnderTest {
public:
  LockClient client() const override { return client_; }

private:
  LockClient client_ = Garage::shared().new_client("classic");
};

const StoreFixture garage_classic_fixture({.name = "garage_classic",
                                           .scheme = "s3",
                                           .abilities = can::acquire,
                                           .programs = {"garage"},
                                           .make = make_store<GarageUnderTest>});

}  // namespace
}  // namespace holdfast::testing
