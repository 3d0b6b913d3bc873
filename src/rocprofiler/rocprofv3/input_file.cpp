#include "rocprofiler/rocprofv3/input_file.h"

#include <fmt/format.h>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "base/error.h"
#include "base/nearest.h"
#include "base/text.h"

namespace furrow::rocprofv3 {
namespace {

// What YAML and JSON have in common.
struct Node {
  enum class Type { kEmpty, kText, kList, kMap };

  Type type = Type::kEmpty;
  size_t line = 1;
  std::string key{};  // in the map that holds it
  std::string text{};
  std::vector<Node> children{};
};

constexpr int kDeepest = 8;  // more than any job needs; a YAML alias can even hold itself

constexpr size_t kMostBytes = 1 << 20;
constexpr size_t kMostExpandedBytes = 16 * kMostBytes;  // aliases of aliases multiply

// At a token that can start nothing, such as a comma, yaml-cpp finds empty documents without end.
void refuse_stray_tokens(const std::string& text) {
  struct Progress : YAML::EventHandler {
    using Mark = const YAML::Mark&;
    using Text = const std::string&;
    using Anchor = YAML::anchor_t;
    using Style = YAML::EmitterStyle::value;

    void OnDocumentStart(Mark mark) override {
      if (std::exchange(last_start, mark.pos) == mark.pos)
        throw YAML::ParserException(mark, "a stray character stands outside any list or map");
    }
    void OnDocumentEnd() override {}
    void OnNull(Mark, Anchor) override {}
    void OnAlias(Mark, Anchor) override {}
    void OnScalar(Mark, Text, Anchor, Text) override {}
    void OnSequenceStart(Mark, Text, Anchor, Style) override {}
    void OnSequenceEnd() override {}
    void OnMapStart(Mark, Text, Anchor, Style) override {}
    void OnMapEnd() override {}

    int last_start = -1;
  } progress;
  std::istringstream stream(text);
  for (YAML::Parser parser(stream); parser.HandleNextDocument(progress);) continue;
}

class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path) : name_(path.string()) {
    std::ifstream file(path, std::ios::binary);
    text_.resize(kMostBytes);
    file.read(text_.data(), kMostBytes);
    if (file.good()) throw Error("{} is too large to be a list of jobs", name_);
    if (!file.eof()) throw Error("cannot read {}: {}", name_, reason());
    text_.resize(static_cast<size_t>(file.gcount()));
    if (text_.find('\n') == std::string::npos) std::ranges::replace(text_, '\r', '\n');
  }

  [[nodiscard]] Node as_yaml() const {
    try {
      refuse_stray_tokens(text_);
      std::vector<YAML::Node> documents = YAML::LoadAll(text_);
      std::erase_if(documents, [](const YAML::Node& document) { return document.IsNull(); });
      if (documents.size() > 1)
        throw Error("{}: a second document starts here; put all jobs in one list",
                    at(line_of(documents[1].Mark())));
      size_t bytes = 0;
      return documents.empty() ? Node{} : from_yaml(documents[0], 0, bytes);
    } catch (const YAML::Exception& error) {
      for (const auto& [blank, name] :
           {std::pair("\t", "a tab"), std::pair("\u00a0", "a no-break space")}) {
        const size_t found = text_.find(blank);
        if (found == std::string::npos || line_at(found + 1) > line_of(error.mark)) continue;
        throw Error("{}: this is not YAML: it has {}; use plain spaces", at(line_at(found + 1)),
                    name);
      }
      throw Error("{}: this is not YAML: {}", at(line_of(error.mark)), error.msg);
    }
  }

  [[nodiscard]] Node as_json() const {
    if (text_.find('\0') != std::string::npos)
      throw Error("{}: this is not UTF-8; save it as that", at(1));
    JsonTree tree(*this);
    constexpr unsigned kFlags =
        rapidjson::kParseCommentsFlag | rapidjson::kParseNumbersAsStringsFlag;
    if (const auto result = rapidjson::Reader().Parse<kFlags>(tree.stream, tree);
        result.IsError()) {
      throw Error("{}: this is not JSON: {}", at(line_at(result.Offset() + 1)),
                  rapidjson::GetParseError_En(result.Code()));
    }
    return tree.open[0].children[0];
  }

  [[nodiscard]] std::vector<Choices> jobs_in(const Node& root) const {
    const auto is_jobs = [](const Node& node) { return plain_key(node.key) == "jobs"; };
    const auto list = std::ranges::find_if(root.children, is_jobs);
    if (list == root.children.end()) {
      const Node& first = root.children.empty() ? root : root.children[0];
      throw Error("{}: the file needs the key `jobs`, with a list of jobs{}", at(first.line),
                  did_you_mean(first.key, {"jobs"}));
    }
    // Other keys may hold YAML's anchors, but an option there would be lost.
    for (const Node& other : root.children) {
      if (is_jobs(other) && &other != &*list)
        throw Error("{}: `jobs` comes twice; put all jobs in one list", at(other.line));
      if (flag_named(plain_key(other.key)) != nullptr)
        throw Error("{}: {} belongs inside a job", at(other.line), other.key);
    }
    if (list->type == Node::Type::kMap) return {job_in(*list)};
    std::vector<Choices> jobs;
    for (const Node& job : list->children) {
      if (job.type != Node::Type::kEmpty) jobs.push_back(job_in(job));
    }
    if (jobs.empty()) throw Error("{}: `jobs` lists no job", at(list->line));
    return jobs;
  }

 private:
  // Makes nodes of what RapidJSON reads, each with the line of its key or else its own.
  struct JsonTree : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, JsonTree> {
    explicit JsonTree(const InputFile& of) : file(of), stream(of.text_.c_str()) {
      if (file.text_.starts_with("\ufeff")) stream.src_ += 3;
    }

    bool Key(const char* text, size_t size, bool /*copy*/) {
      next = {.line = line(), .key = {text, size}};
      return true;
    }
    bool String(const char* text, size_t size, bool /*copy*/) {
      return add(Node::Type::kText, {text, size});
    }
    bool Bool(bool truth) { return add(Node::Type::kText, truth ? "true" : "false"); }
    bool Null() { return add(Node::Type::kEmpty); }
    bool StartObject() { return add(Node::Type::kMap); }
    bool StartArray() { return add(Node::Type::kList); }
    bool EndObject(size_t members) { return EndArray(members); }
    bool EndArray(size_t /*items*/) {
      open[open.size() - 2].children.push_back(std::move(open.back()));
      open.pop_back();
      return true;
    }

    bool add(Node::Type type, std::string text = "") {
      const Node node{type, next.key.empty() ? line() : next.line, std::exchange(next.key, {}),
                      std::move(text)};
      if (open.size() - 1 > kDeepest)
        throw Error("{}: this is nested too deeply", file.at(node.line));
      (type == Node::Type::kMap || type == Node::Type::kList ? open : open.back().children)
          .push_back(node);
      return true;
    }
    [[nodiscard]] size_t line() const { return file.line_at(stream.Tell() + 1); }

    const InputFile& file;
    rapidjson::StringStream stream;
    std::vector<Node> open{Node()};
    Node next;
  };

  [[nodiscard]] std::string at(size_t line) const {
    return fmt::format("{}, line {}", name_, line);
  }
  static size_t line_of(const YAML::Mark& mark) {
    return static_cast<size_t>(std::max(mark.line, 0)) + 1;
  }

  // Of the last of these bytes.
  [[nodiscard]] size_t line_at(size_t bytes) const {
    return 1 + static_cast<size_t>(std::ranges::count(
                   std::string_view(text_).substr(0, std::max<size_t>(bytes, 1) - 1), '\n'));
  }

  [[nodiscard]] Node from_yaml(const YAML::Node& from, int depth, size_t& bytes) const {
    Node node{.line = line_of(from.Mark())};
    if (depth > kDeepest) throw Error("{}: this is nested too deeply", at(node.line));
    bytes += sizeof node + from.Scalar().size();
    if (bytes > kMostExpandedBytes)
      throw Error("{}: with its aliases written out, this is too large to be a list of jobs",
                  at(node.line));
    if (from.IsScalar()) {
      node.type = Node::Type::kText;
      node.text = from.Scalar();
    } else if (from.IsSequence()) {
      node.type = Node::Type::kList;
      for (const YAML::Node& item : from)
        node.children.push_back(from_yaml(item, depth + 1, bytes));
    } else if (from.IsMap()) {
      node.type = Node::Type::kMap;
      for (const auto& pair : from) {
        Node& child = node.children.emplace_back(from_yaml(pair.second, depth + 1, bytes));
        child.key = pair.first.Scalar();
        bytes += child.key.size();
        child.line = line_of(pair.first.Mark());
      }
      resolve_merge_key(node.children);
    }
    return node;
  }

  // `<<` brings in the entries of other maps, and those that are already there win.
  static void resolve_merge_key(std::vector<Node>& entries) {
    const auto found = std::ranges::find(entries, "<<", &Node::key);
    if (found == entries.end()) return;
    const std::vector<Node> sources =
        found->type == Node::Type::kList ? found->children : std::vector{*found};
    entries.erase(found);
    for (const Node& source : sources) {
      for (const Node& entry : source.children) {
        if (std::ranges::count(entries, entry.key, &Node::key) == 0) entries.push_back(entry);
      }
    }
  }

  static std::string plain_key(const std::string& key) {
    const std::string name = fmt::to_string(fmt::join(words_in(lowered(key), "_- "), "-"));
    return name == "hsa-finalize-trace" ? "hsa-finalizer-trace"
                                        : name;  // as upstream's schema has it
  }

  [[nodiscard]] const Flag& flag_for(const Node& entry) const {
    const Flag* flag = flag_named(plain_key(entry.key));
    if (flag != nullptr && flag->name != "input") return *flag;
    std::vector<std::string> keys;
    for (const Flag& each : all_flags()) {
      if (each.name != "input") std::ranges::replace(keys.emplace_back(each.name), '-', '_');
    }
    throw Error("{}: a job has no key '{}'{}", at(entry.line), entry.key,
                did_you_mean(lowered(entry.key), keys));
  }

  [[nodiscard]] std::vector<std::string> values_of(const Node& entry) const {
    std::vector<std::string> values;
    for (const Node& item : entry.type == Node::Type::kList ? entry.children : std::vector{entry}) {
      if (!item.children.empty())
        throw Error("{}: {} takes a value or a list of them; check its indentation", at(entry.line),
                    entry.key);
      if (to_utf8(item.text) != item.text)
        throw Error("{}: this is not UTF-8; save it as that", at(item.line));
      if (printable(item.text) != item.text)
        throw Error("{}: {} has a control character", at(entry.line), entry.key);
      const size_t first = item.text.find_first_not_of(' ');
      if (first != std::string::npos)
        values.push_back(item.text.substr(first, item.text.find_last_not_of(' ') + 1 - first));
    }
    return values;
  }

  [[nodiscard]] Choices job_in(const Node& job) const {
    if (job.type != Node::Type::kMap)
      throw Error("{}: a job is keys and values, as in `marker_trace: true`", at(job.line));
    Choices choices;
    for (const Node& entry : job.children) {
      const std::vector<std::string> values = values_of(entry);
      if (values.empty() && entry.key.empty()) continue;
      const Flag& flag = flag_for(entry);
      if (values.empty()) continue;
      Choices one;
      one.set(flag, values, fmt::format("{}: {}", at(entry.line), entry.key));
      choices.merge(one);
    }
    return choices;
  }

  std::string name_;
  std::string text_;
};

}  // namespace

std::vector<Choices> read_input_file(const std::filesystem::path& path) {
  const std::string extension = lowered(path.extension().string());
  if (extension == ".txt") {
    throw Error("{}: a text file lists counters, and {}", path.string(),
                flag_named("pmc")->refusal);
  }
  if (extension != ".json" && extension != ".yaml" && extension != ".yml") {
    throw Error("{}: the name of an input file ends in .yaml, .yml or .json", path.string());
  }
  const InputFile file(path);
  return file.jobs_in(extension == ".json" ? file.as_json() : file.as_yaml());
}

}  // namespace furrow::rocprofv3
