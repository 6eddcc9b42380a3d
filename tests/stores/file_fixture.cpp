#include "stores/conformance.h"

namespace holdfast::testing {
namespace {

class FolderUnderTest : public StoreUnderTest {
public:
  LockClient client() const override { return LockClient("file://" + folder_.path().string()); }

private:
  ScratchDir folder_;
};

const StoreFixture file_fixture(
    {.name = "file", .scheme = "file", .abilities = can::everything, .make = make_store<FolderUnderTest>});

}  // namespace
}  // namespace holdfast::testing
