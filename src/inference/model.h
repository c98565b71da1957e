#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace sigmaslam {

using TensorShape = std::vector<std::int64_t>;

/// Values in row-major order. It does not own them.
struct Tensor {
  std::string name;
  TensorShape shape;
  std::variant<std::span<const float>, std::span<const std::int64_t>> values;

  [[nodiscard]] std::span<const float> floats() const { return std::get<0>(values); }
  [[nodiscard]] std::span<const std::int64_t> integers() const { return std::get<1>(values); }
};

/// An input or an output, as the model declares it.
struct Port {
  enum class Type { kFloat, kInt64, kOther };

  std::string name;
  Type type = Type::kOther;
  TensorShape shape;  // -1 where the size is free

  /// For messages, such as "images float[1, 3, ?, ?]".
  [[nodiscard]] std::string text() const;
};

/// Throws InputError unless `device` is "cpu", or is "cuda" and ONNX Runtime has that provider.
void require_device(std::string_view device);

/// An ONNX model. On the CPU it runs on the calling thread alone, and always gives the same bytes.
/// What is wrong with it, or with what it is fed, is an InputError that begins with name().
class Model {
 public:
  static Model from_file(const std::filesystem::path& file, std::string_view device = "cpu");
  static Model from_bytes(std::string_view bytes, std::string name,
                          std::string_view device = "cpu");
  Model(Model&&) noexcept;
  Model& operator=(Model&&) noexcept;
  ~Model();

  [[nodiscard]] const std::string& name() const;
  [[nodiscard]] const std::vector<Port>& inputs() const;
  [[nodiscard]] const std::vector<Port>& outputs() const;
  [[nodiscard]] const std::map<std::string, std::string>& metadata() const;

  /// Gives all outputs, in the order of outputs(). Their values last until the next call.
  std::vector<Tensor> run(const std::vector<Tensor>& inputs);

 private:
  struct Session;
  explicit Model(std::unique_ptr<Session> session);

  std::unique_ptr<Session> session_;
};

}  // namespace sigmaslam
