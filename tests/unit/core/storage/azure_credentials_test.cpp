#include "core/storage/azure_credentials.hpp"

#include "unit/core/storage/store_fixture.hpp"

namespace train {

TEST_CASE("Azure Storage credentials come from the first source that names the account") {
  struct Row {
    std::string connection_string;
    StringMap variables;
    // Endpoint, key and SAS.
    Strings expected;
  };
  const std::string usual = "https://acct.blob.core.windows.net";
  const StringMap by_key{
      {"AZURE_STORAGE_ACCOUNT", "acct"}, {"AZURE_STORAGE_KEY", "var"}, {"AZURE_STORAGE_SAS_TOKEN", "sv=1"}};
  const std::vector<Row> rows{
      {"", {}, {usual, "", ""}},
      {"", by_key, {usual, "var", ""}},
      {"", {{"AZURE_STORAGE_ACCOUNT", "acct"}, {"AZURE_STORAGE_SAS_TOKEN", "?sv=1"}}, {usual, "", "sv=1"}},
      {"", {{"AZURE_STORAGE_ACCOUNT", "other"}, {"AZURE_STORAGE_KEY", "var"}}, {usual, "", ""}},
      {"", {{"AZURE_BATCHAI_STORAGE_ACCOUNT", "acct"}, {"AZURE_BATCHAI_STORAGE_KEY", "old"}}, {usual, "old", ""}},
      {"AccountName=acct; accountkey=k==;", by_key, {usual, "k==", ""}},
      {"AccountName=other;AccountKey=k;BlobEndpoint=http://h/other", by_key, {usual, "var", ""}},
      {"AccountName=acct;AccountKey=k;EndpointSuffix=lab.test", {}, {"https://acct.blob.lab.test", "k", ""}},
      {"AccountName=acct;EndpointSuffix=lab.test;BlobEndpoint=http://h/acct/", by_key, {"http://h/acct", "var", ""}},
      {"AccountName=acct;AccountKey=k;FileEndpoint=http://h/acct", {}, {usual, "k", ""}},
      {"BlobEndpoint=https://acct.lab.test;SharedAccessSignature=sv=2", by_key, {"https://acct.lab.test", "", "sv=2"}},
      {"BlobEndpoint=http://h/acct;SharedAccessSignature=sv=2", {}, {"http://h/acct", "", "sv=2"}},
      {"BlobEndpoint=https://acct2.lab.test;SharedAccessSignature=sv=2", {}, {usual, "", ""}},
  };
  for (const auto& row : rows) {
    CAPTURE(row.connection_string);
    const CloudFixture machine;
    machine.set_variables(row.variables);
    machine.set_variables({{"AZURE_STORAGE_CONNECTION_STRING", row.connection_string}});

    const auto found = find_azure_credentials(parse_uri(usual + "/box"));

    CHECK(Strings{found.endpoint, found.key, found.sas} == row.expected);
    CHECK(find_azure_credentials(parse_uri(usual + "/box?sv=own")).sas == "sv=own");
  }
}

}  // namespace train
