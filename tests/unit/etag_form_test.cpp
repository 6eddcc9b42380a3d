#include "stores/s3/etag_form.h"

#include <boost/test/unit_test.hpp>

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(etag_form)

BOOST_AUTO_TEST_CASE(a_refusal_of_the_old_form_is_not_held_against_the_new_one) {
  EtagForm form;
  const auto first = form.condition_for("\"1\"");
  const auto second = form.condition_for("\"2\"");
  form.note_write("a", first, WriteOutcome::conflict);
  BOOST_TEST(form.last_refused("a").value().if_match() == "\"1\"");
  BOOST_TEST(form.drop_quotes());
  form.note_write("b", second, WriteOutcome::conflict);
  BOOST_TEST(!form.last_refused("b"));
  BOOST_TEST(!form.drop_quotes());
  BOOST_TEST(form.condition_for("\"2\"").if_match() == "2");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
