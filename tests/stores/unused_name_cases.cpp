// A name that the store has never seen is most likely a slip, or on the wrong store.
#include <nlohmann/json.hpp>

#include "stores/conformance.h"
#include "support/text.h"

namespace holdfast::testing {

CONFORMANCE_CASE(a_name_that_was_never_used_is_not_called_free, can::queue) {
  BOOST_TEST(mentions(client.call({"status", "prod"}).out, "no record of any lock"));
  for (const char* name : {"pool", "production"}) BOOST_TEST(client.finds_free(name));
  const std::string scheme = client.store_url().substr(0, client.store_url().find("://") + 3);

  const Finished shown = client.call({"status", "prod"});
  const Finished unlocked = client.call({"unlock", "prod", "--force"});
  BOOST_TEST(shown.exited(0));
  BOOST_TEST(unlocked.exited(exit_usage));
  for (const std::string& text : {shown.out, unlocked.err}) {
    BOOST_TEST(mentions(text, "Never used here"));
    BOOST_TEST(mentions(text, "The store is " + scheme));
    BOOST_TEST(mentions(text, "nearest name there is \"production\""));
  }

  const Finished for_scripts = client.call({"status", "prod", "--json"});
  BOOST_TEST(for_scripts.exited(0));
  const auto json = nlohmann::json::parse(for_scripts.out);
  BOOST_TEST(json["holders"] == nlohmann::json::array());
  BOOST_TEST(json.value("never_used", false));
}

CONFORMANCE_CASE(a_name_that_was_used_is_free_also_where_it_left_no_record, can::lock) {
  BOOST_TEST(client.finds_free("production"));
  BOOST_TEST(mentions(client.call({"status", "production"}).out, "is free"));
  BOOST_TEST(client.call({"unlock", "production", "--force"}).exited(0));
}

}  // namespace holdfast::testing
