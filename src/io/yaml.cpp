#include "io/yaml.h"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>

#include "io/limits.h"
#include "io/text.h"

namespace sigmaslam {

struct YamlField::Node {
  enum Kind { kNull, kScalar, kList, kMap };

  Kind kind = kNull;
  std::size_t line = 0;
  std::string scalar;
  std::vector<std::shared_ptr<const Node>> children;  // a map's keys and values take turns
  std::size_t height = 0;                             // of the tree below, through aliases too
};

namespace {

using Node = YamlField::Node;

/// An alias shares its anchor's node, so that a small file cannot unfold into a large tree.
class TreeBuilder : public YAML::EventHandler {
 public:
  std::shared_ptr<const Node> root = std::make_shared<Node>();

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    open(Node::kNull, mark, anchor);
    close();
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end())
      throw YAML::ParserException(mark, "an alias lies inside its anchor");
    check_nesting(found->second->height, mark);
    attach(found->second);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    open(Node::kScalar, mark, anchor).scalar = value;
    close();
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Node::kList, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Node::kMap, mark, anchor);
  }
  void OnMapEnd() override { close(); }

 private:
  void check_nesting(std::size_t below, const YAML::Mark& mark) const {
    if (open_.size() + below < limits::kNesting) return;
    throw YAML::ParserException(mark,
                                fmt::format("it nests past the limit of {}", limits::kNesting));
  }
  Node& open(Node::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    check_nesting(0, mark);
    // No value takes less than a byte, but yaml-cpp 0.8 gives empty ones without end on some input.
    if (++count_ > limits::kYamlBytes / 2) throw YAML::ParserException(mark, "too many values");
    open_.emplace_back(std::make_shared<Node>(kind, mark.line + 1), anchor);
    return *open_.back().first;
  }
  void close() {
    const auto [node, anchor] = open_.back();
    open_.pop_back();
    if (anchor != YAML::NullAnchor) anchors_[anchor] = node;
    attach(node);
  }
  void attach(const std::shared_ptr<const Node>& node) {
    if (open_.empty()) {
      root = node;
      return;
    }
    Node& parent = *open_.back().first;
    parent.children.push_back(node);
    parent.height = std::max(parent.height, node->height + 1);
  }

  std::vector<std::pair<std::shared_ptr<Node>, YAML::anchor_t>> open_;
  std::map<YAML::anchor_t, std::shared_ptr<const Node>> anchors_;
  std::size_t count_ = 0;
};

}  // namespace

YamlField YamlField::load(const std::filesystem::path& file) {
  return parse(read_text(file, limits::kYamlBytes), file);
}

YamlField YamlField::parse(std::string text, const std::filesystem::path& file) {
  const bool has_tabs = text.find('\t') != std::string::npos;
  std::ranges::replace(text, '\t', ' ');
  if (const std::size_t directive = text.find("%YAML:"); directive != std::string::npos) {
    text[directive] = '#';
  }
  std::istringstream stream(text);
  TreeBuilder builder;
  try {
    YAML::Parser(stream).HandleNextDocument(builder);
  } catch (const YAML::Exception& error) {
    throw InputError(file, error.mark.line + 1,
                     fmt::format("is not valid YAML or JSON: {}{}", excerpt(error.msg),
                                 has_tabs ? ". Does it indent with both tabs and spaces?" : ""));
  }
  return {builder.root, file, ""};
}

bool YamlField::is_map() const { return node_->kind == Node::kMap; }
bool YamlField::is_list() const { return node_->kind == Node::kList; }

std::string YamlField::name_of(std::string_view key) const {
  return fmt::format("{}{}{}", name_, name_.empty() ? "" : ".", key);
}

std::optional<YamlField> YamlField::find(std::string_view key) const {
  std::optional<YamlField> found;
  for (std::size_t i = 0; is_map() && i + 1 < node_->children.size(); i += 2) {
    const auto& value = node_->children[i + 1];
    if (node_->children[i]->scalar != key || value->kind == Node::kNull) continue;
    const YamlField field(value, file_, name_of(key));
    if (found) throw field.error("is given twice");
    found = field;
  }
  return found;
}

YamlField YamlField::operator[](std::string_view key) const {
  if (auto found = find(key)) return *std::move(found);
  throw InputError(file_, fmt::format("the field {} is missing", name_of(key)));
}

std::vector<std::string> YamlField::keys() const {
  if (!is_map() && node_->kind != Node::kNull) throw error("must hold `name: value` lines");
  std::vector<std::string> keys;
  for (std::size_t i = 0; i < node_->children.size(); i += 2) {
    keys.push_back(node_->children[i]->scalar);
  }
  return keys;
}

std::vector<YamlField> YamlField::items() const {
  if (!is_list()) throw error("must be a list");
  std::vector<YamlField> items;
  for (const auto& child : node_->children) {
    items.push_back({child, file_, fmt::format("{}[{}]", name_, items.size())});
  }
  return items;
}

std::string YamlField::text() const {
  if (node_->kind != Node::kScalar) throw error("must be a single value");
  return node_->scalar;
}

double YamlField::number() const {
  const auto value = parse_number<double>(trim(text()));
  if (!value || !std::isfinite(*value)) {
    throw error(fmt::format("is {}, which is not a finite number", excerpt(text())));
  }
  return *value;
}

std::vector<double> YamlField::numbers() const {
  constexpr std::size_t kMostNumbers = 256;
  std::vector<double> values;
  for (const YamlField& row : (is_map() ? (*this)["data"] : *this).items()) {
    for (const YamlField& item : row.is_list() ? row.items() : std::vector{row}) {
      if (values.size() == kMostNumbers) throw error("has too many numbers");
      values.push_back(item.number());
    }
  }
  return values;
}

std::vector<double> YamlField::numbers(std::size_t count) const {
  std::vector<double> values = numbers();
  if (values.size() != count) {
    throw error(fmt::format("has {} numbers where {} belong", values.size(), count));
  }
  return values;
}

InputError YamlField::error(std::string_view predicate) const {
  if (name_.empty()) return {file_, predicate};
  return {file_, node_->line, fmt::format("{} {}", name_, predicate)};
}

}  // namespace sigmaslam
