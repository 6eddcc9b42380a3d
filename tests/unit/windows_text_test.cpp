#include <boost/test/unit_test.hpp>

#include "os/windows/text/command_lines.h"
#include "os/windows/text/file_names.h"
#include "os/windows/text/wildcards.h"
#include "support/text.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(windows_text)

BOOST_AUTO_TEST_CASE(only_arguments_that_need_quotes_get_them) {
  BOOST_TEST(windows::command_line_of({"x", "/c", R"(a\b)", "", "a b\\", R"(a\"b)", "*"}) ==
             R"(x /c a\b "" "a b\\" "a\\\"b" "*")");
}

BOOST_AUTO_TEST_CASE(for_gits_bash_every_backslash_is_escaped) {
  BOOST_TEST(windows::cygwin_line_of({R"(C:\a b\bash.exe)", "-c", R"(s/\\/"/)", "{a,b}", ""}) ==
             R"("C:\a b\bash.exe" -c "s/\\\\/\"/" "{a,b}" "")");
}

BOOST_AUTO_TEST_CASE(an_argument_to_a_batch_file_is_quoted_or_refused) {
  BOOST_TEST(windows::batch_line_of({"x.cmd", "-v", "a&b", "k=v", ""}).value() ==
             R"(/D /E:ON /V:OFF /S /C ""x.cmd" -v "a&b" "k=v" """)");
  for (const char* text : {"a\"&b", "%PATH%", "a\nb", "a\rb"}) {
    BOOST_TEST(!windows::batch_line_of({"x.cmd", text}), text);
    BOOST_TEST(!windows::batch_line_of({text}), text);
  }
}

BOOST_AUTO_TEST_CASE(a_folder_is_the_same_store_however_its_url_is_written) {
  for (const auto& [authority, path] : {std::pair{"", "D:/a/locks"},
                                        {"localhost", "d:/a/locks"},
                                        {"D:", "a/locks"},
                                        {R"(D:\a)", "locks"},
                                        {R"(D:\a\.\locks\)", ""}})
    BOOST_TEST(windows::path_of_file_url(authority, path).value_or("") == "D:/a/locks");
  for (const auto& [authority, path] :
       {std::pair{"", "locks/a"}, {"server", "share/a"}, {"", "D:"}, {"D:a", "b"}})
    BOOST_TEST(!windows::path_of_file_url(authority, path), path);
}

BOOST_AUTO_TEST_CASE(a_name_that_windows_cannot_hold_is_given_its_reason) {
  for (const auto& [path, reason] : {std::pair{"a/b:c", "no :"},
                                     {"a\\..\\b", "no \\"},
                                     {"a\nb", "no \\n"},
                                     {"a./b", "drops a dot"},
                                     {"a/b ", "drops a dot or a space"},
                                     {"src/Aux.c", "device"},
                                     {"COM1 .txt", "device"},
                                     {"GIT~1/config", ".git"},
                                     {".Git/config", ".git"},
                                     {"a\xff", "UTF-8"}})
    BOOST_TEST(mentions(windows::fault_of_path(path).value_or(""), reason));
  for (const char* path : {"größe/锁", "console.log", "com10", "a.b/.git/x", " a", "[id].js"})
    BOOST_TEST(!windows::fault_of_path(path), path);
}

BOOST_AUTO_TEST_CASE(a_records_file_has_the_name_that_wsl_would_give_it) {
  BOOST_TEST(windows::with_stand_ins("a:b*@holdfast") == "a\uf03ab\uf02a@holdfast");
}

BOOST_AUTO_TEST_CASE(wildcards_know_classes_and_an_open_bracket) {
  BOOST_TEST(windows::matches_wildcards("v[[:digit:]x]", "v7"));
  BOOST_TEST(!windows::matches_wildcards("v[![:digit:]]", "v7"));
  BOOST_TEST(windows::matches_wildcards("[[]id[", "[id["));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
