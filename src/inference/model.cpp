#include "inference/model.h"

#include <fmt/ranges.h>
#include <onnxruntime/core/session/onnxruntime_cxx_api.h>

#include <algorithm>

#include "base/error.h"

namespace sigmaslam {
namespace {

/// It logs nothing: errors reach the user as exceptions.
Ort::Env& environment() {
  static Ort::Env shared(ORT_LOGGING_LEVEL_FATAL, "sigmaslam");
  return shared;
}

Ort::SessionOptions session_options(std::string_view device) {
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(1).SetInterOpNumThreads(1).SetDeterministicCompute(true);
  if (device == "cuda") options.AppendExecutionProvider_CUDA(OrtCUDAProviderOptions());
  return options;
}

Port port_of(std::string name, const Ort::TypeInfo& info) {
  Port port{.name = std::move(name)};
  if (info.GetONNXType() != ONNX_TYPE_TENSOR) return port;
  const auto tensor = info.GetTensorTypeAndShapeInfo();
  port.shape = tensor.GetShape();
  const ONNXTensorElementDataType type = tensor.GetElementType();
  if (type == ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT) port.type = Port::Type::kFloat;
  if (type == ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64) port.type = Port::Type::kInt64;
  return port;
}

Ort::Value value_of(const Tensor& tensor) {
  const auto memory = Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault);
  return std::visit(
      [&]<class Number>(std::span<const Number> values) {
        // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): inputs are only read
        return Ort::Value::CreateTensor(memory, const_cast<Number*>(values.data()), values.size(),
                                        tensor.shape.data(), tensor.shape.size());
      },
      tensor.values);
}

Tensor tensor_of(const Port& port, const Ort::Value& value) {
  const auto info = value.GetTensorTypeAndShapeInfo();
  Tensor tensor{.name = port.name, .shape = info.GetShape()};
  if (port.type == Port::Type::kFloat) {
    tensor.values = std::span(value.GetTensorData<float>(), info.GetElementCount());
  } else {
    tensor.values = std::span(value.GetTensorData<std::int64_t>(), info.GetElementCount());
  }
  return tensor;
}

template <class Named>
std::vector<const char*> names_of(const std::vector<Named>& all) {
  std::vector<const char*> names;
  names.reserve(all.size());
  for (const Named& each : all) names.push_back(each.name.c_str());
  return names;
}

}  // namespace

std::string Port::text() const {
  std::vector<std::string> sizes;
  for (const std::int64_t size : shape) sizes.push_back(size < 0 ? "?" : std::to_string(size));
  constexpr std::array kTypeNames{"float", "int64", "of another type "};
  return fmt::format("{} {}[{}]", name, kTypeNames.at(static_cast<std::size_t>(type)),
                     fmt::join(sizes, ", "));
}

void require_device(std::string_view device) {
  if (device == "cpu") return;
  if (device != "cuda") {
    throw InputError(fmt::format("the device must be cpu or cuda, not '{}'", device));
  }
  if (std::ranges::count(Ort::GetAvailableProviders(), "CUDAExecutionProvider") == 0) {
    throw InputError(
        "the device is cuda, but this ONNX Runtime has no CUDA provider. Use the device cpu, or "
        "build against a CUDA build of ONNX Runtime");
  }
}

struct Model::Session {
  /// `source` is what Ort::Session takes: a path, or bytes and their count.
  template <class... Source>
  Session(std::string model_name, std::string_view device, Source... source)
      : name(std::move(model_name)) {
    require_device(device);
    try {
      Ort::Env& env = environment();  // before the options, whose provider logs to it
      runtime = Ort::Session(env, source..., session_options(device));
    } catch (const Ort::Exception& error) {
      throw InputError(name, fmt::format("cannot be loaded as an ONNX model: {}", error.what()));
    }
    for (const std::string& input : runtime.GetInputNames()) {
      inputs.push_back(port_of(input, runtime.GetInputTypeInfo(inputs.size())));
    }
    for (const std::string& output : runtime.GetOutputNames()) {
      outputs.push_back(port_of(output, runtime.GetOutputTypeInfo(outputs.size())));
      if (outputs.back().type == Port::Type::kOther) {
        throw InputError(name, fmt::format("the output {} is neither float32 nor int64", output));
      }
    }
    Ort::AllocatorWithDefaultOptions allocator;
    const Ort::ModelMetadata stored = runtime.GetModelMetadata();
    for (const auto& key : stored.GetCustomMetadataMapKeysAllocated(allocator)) {
      metadata[key.get()] = stored.LookupCustomMetadataMapAllocated(key.get(), allocator).get();
    }
  }

  std::string name;
  Ort::Session runtime{nullptr};
  std::vector<Port> inputs, outputs;
  std::map<std::string, std::string> metadata;
  std::vector<Ort::Value> results;
};

Model Model::from_file(const std::filesystem::path& file, std::string_view device) {
  if (std::error_code error; !std::filesystem::is_regular_file(file, error)) {
    throw InputError(file, "there is no such model file");
  }
  // By its path, so that weights stored beside a large model are found.
  return Model(std::make_unique<Session>(file.string(), device, file.c_str()));
}

Model Model::from_bytes(std::string_view bytes, std::string name, std::string_view device) {
  return Model(std::make_unique<Session>(std::move(name), device, bytes.data(), bytes.size()));
}

Model::Model(std::unique_ptr<Session> session) : session_(std::move(session)) {}
Model::Model(Model&&) noexcept = default;
Model& Model::operator=(Model&&) noexcept = default;
Model::~Model() = default;

const std::string& Model::name() const { return session_->name; }
const std::vector<Port>& Model::inputs() const { return session_->inputs; }
const std::vector<Port>& Model::outputs() const { return session_->outputs; }
const std::map<std::string, std::string>& Model::metadata() const { return session_->metadata; }

std::vector<Tensor> Model::run(const std::vector<Tensor>& inputs) {
  session_->results.clear();
  try {
    std::vector<Ort::Value> values;
    values.reserve(inputs.size());
    for (const Tensor& input : inputs) values.push_back(value_of(input));
    session_->results =
        session_->runtime.Run(Ort::RunOptions(), names_of(inputs).data(), values.data(),
                              values.size(), names_of(outputs()).data(), outputs().size());
  } catch (const Ort::Exception& error) {
    throw InputError(name(), fmt::format("failed to run: {}", error.what()));
  }
  std::vector<Tensor> tensors;
  for (const Port& port : outputs()) {
    tensors.push_back(tensor_of(port, session_->results[tensors.size()]));
  }
  return tensors;
}

}  // namespace sigmaslam
