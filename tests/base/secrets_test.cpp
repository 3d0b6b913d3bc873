#include "base/secrets.h"

#include <fmt/format.h>

#include "base/text.h"
#include "support/property.h"

namespace furrow::testing {
namespace {

using Command = std::vector<std::string>;

// What is between { and } is the secret.
TEST(Secrets, AreMaskedAndTheRestStays) {
  for (const Command& marked : std::vector<Command>{
           {"serve", "--api-key", "{a b}", "--port", "80"},
           {"serve", "--token={a b;c}", "-password", "{-x}", "--clientSecret", "{s}"},
           {"serve", "--admin-token", "{t}", "--backend_token={t}", "db.password={p}"},
           {"env", "HF_TOKEN={t}", "PGPASSWORD={p}", "AWS_SECRET_ACCESS_KEY={k/+=}", "serve"},
           {"mpirun", "-x", "WANDB_API_KEY={k}", "--env=DB_PASS={p q}", "-Dkeystore.password={p}"},
           {"sh", "-c", "TOKEN={t} serve --password {'a b'}; next --token \\\n {t}|cat"},
           {"bash", "-lc", R"(export API_KEY={"a \" b"}&& serve "--token={a b}" '--token' {'t'})"},
           {"ssh", "node", R"(sh -c "serve --token {t}" && sh -c "serve --token {\"a b\"} -v")"},
           {"curl", "-H", "Authorization: Bearer {a.b=}", "-H", "x-api-key:{k}"},
           {"sh", "-c", "curl -H 'Authorization: Basic {dTpw}' -H \"Cookie: {a=1; b=2}\" host"},
           {"serve", "postgres://me:{p@s:s}@db:5432/x", "--cache=redis://:{p}@cache"},
           {"get", "https://host/x?user=me&access_token={t}&page=2"},
           {"get", "https://me:{cut-sho}"},
           {"get", "https://me:{Ab/cD+e}@host/x", "https://{0123456789abcdefghijklmn}@host/", "."},
           {"env", "PASS={p}", "SECRET_KEY_BASE={k}", "serve", "--pass", "{p}", "--pwd={p}"},
           {"serve", "--secrets", "{s}", "--credentials={c}", "Server=db;Pwd={p;Uid=me}"},
           {"curl", "-u", "me:{p}", "host"},
           {"serve", R"(["api_key": "{a\"b}", "n": 1])"},
           {"sh", "-c", R"(serve "[\"password\":\"{p}\"]")"},
           {"login", "{hf_AbcdefghijklmnopqrstuvwxyzAbcdefgh}"},
       }) {
    Command given;
    Command expected;
    for (const std::string& argument : marked) {
      std::string& plain = given.emplace_back();
      std::string& masked = expected.emplace_back();
      bool is_secret = false;
      for (const char letter : argument) {
        if (letter == '{') masked += "***";
        if (letter == '{' || letter == '}') {
          is_secret = letter == '{';
          continue;
        }
        plain += letter;
        if (!is_secret) masked += letter;
      }
    }
    EXPECT_EQ(without_secrets(given), expected);
    EXPECT_EQ(without_secrets(expected), expected);
  }
}

TEST(Secrets, InnocentValuesStay) {
  for (const Command& command : std::vector<Command>{
           {"train", "--max-tokens", "512", "--tokenizer", "bert", "--eos-token", "</s>"},
           {"train", "--pad_token=0", "--token-file", "t.txt", "--key", "name", "--pass", "2"},
           {"env", "PWD=/home", "OLDPWD=/", "TOKENIZERS_PARALLELISM=false", "MONKEY=1", ""},
           {"psql", "--no-password", "db", "--password", "--verbose", "--password-stdin", "x"},
           {"get", "http://host:8080/a@b", "ssh://me@host:22", "http://[::1]", "http://host:80"},
           {"sh", "-c", "grep password notes; run token:latest hf_model_name_that_is_long"},
           {"serve", "--token"},
           {"docker", "run", "-u", "1000:1000", "--base", "image", "python", "-u", "a:b"},
       }) {
    EXPECT_EQ(without_secrets(command), command);
  }
}

TEST(Secrets, NoValueShowsThrough) {
  holds([] {
    const auto letters = rc::gen::elementOf(std::string("ab1 '\"\\;&$=:@/-\n"));
    const std::string value = "x" + *rc::gen::container<std::string>(letters) + "Z";
    const std::string flag = *rc::gen::element<std::string>("--token", "--api_key", "-password");
    const std::string joined = flag + "=" + value;
    for (const Command& command : std::vector<Command>{
             {"serve", flag, value},
             {"serve", joined},
             {"sh", "-c", shell_command({"serve", flag, value})},
             {"sh", "-c", shell_command({"serve", joined})},
             {"sh", "-c", "MY_SECRET=" + shell_word(value) + " serve"},
         }) {
      const std::string shown = fmt::to_string(fmt::join(without_secrets(command), " "));
      RC_ASSERT(shown.find_first_of("xZ") == std::string::npos);
    }
  });
}

}  // namespace
}  // namespace furrow::testing
