#include "io/model_archive.hpp"

#include <nlohmann/json.hpp>

namespace tenfill {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kVersionKey = "format_version";
constexpr const char* kKindKey = "kind";
constexpr const char* kDefaultKind = "tensor";  // Its files have no kind.
constexpr int kMaxMetaDepth = 64;               // Copying and printing JSON recurse.

Json parse_meta(const std::string& text) {
  const auto limit_depth = [](int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
    if (depth > kMaxMetaDepth) throw Fault("meta is nested too deeply");
    return true;
  };
  Json meta = Json::parse(text, limit_depth, /*allow_exceptions=*/false);
  if (!meta.is_object()) throw Fault("meta is not a JSON object");
  return meta;
}

}  // namespace

void ModelWriter::drain() const {
  for (const ZipMember& member : members_) {
    for (std::size_t left = member.streamed_size; left > 0;) left -= member.stream().size();
  }
}

void ModelWriter::add_bytes(std::string_view name, std::string_view bytes) {
  add_streamed<std::uint8_t>(name, {bytes.size()}, [bytes] { return bytes; });
}

void ModelWriter::add_meta(const ModelKind& kind, const std::string& meta) {
  Json json = parse_meta(meta);
  json.erase(kKindKey);
  if (kind.name != kDefaultKind) json[kKindKey] = kind.name;
  json[kVersionKey] = kind.version;
  add("meta", {}, std::vector{json.dump()});
}

void ModelWriter::save(const std::filesystem::path& path) const {
  OutputFile file = OutputFile::replacing(path, readers_);
  write_zip(members_, file);
  file.commit();
}

std::filesystem::path ModelWriter::save_as_new(const std::filesystem::path& stem) const {
  std::filesystem::path path = stem.string() + ".npz";
  OutputFile file = OutputFile::beside(path, readers_);
  write_zip(members_, file);
  for (std::size_t number = 2; !file.commit_as_new(path); ++number)
    path = fmt::format("{}-{}.npz", stem.string(), number);
  return path;
}

std::function<void(std::span<char>)> ModelReader::open_bytes(std::string_view name,
                                                             const std::string& header,
                                                             std::size_t size) const {
  const ZipReader::Read read = for_array(name, [&] {
    if (!has(name)) throw Fault("is absent");
    ZipReader::Read opened = zip_.open(member_name(name));
    std::string found = header;
    found.resize(opened(found));
    if (found != header || zip_.size_of(member_name(name)) != header.size() + size)
      throw Fault("has another type or size");
    return opened;
  });
  return [read, name, size](std::span<char> bytes) mutable {
    for_array(name, [&] {
      size -= bytes.size();
      std::array<char, 1> beyond{};
      if (read(bytes) < bytes.size() || (size == 0 && read(beyond) > 0))
        throw Fault("has another size than it says");
    });
  };
}

std::string ModelReader::kind() const {
  if (!has("meta")) return {};
  const Json meta = parse_meta(read<std::string>("meta", 0).items[0]);
  const Json kind = meta.value(kKindKey, Json(kDefaultKind));
  return meta.contains(kVersionKey) && kind.is_string() ? kind.get<std::string>() : "";
}

std::vector<std::string> ModelReader::names() const {
  std::vector<std::string> arrays = zip_.names();
  for (std::string& name : arrays) name = name.substr(0, name.rfind(".npy"));
  return arrays;
}

int ModelReader::version() const {
  return parse_meta(read<std::string>("meta", 0).items[0]).value(kVersionKey, 0);
}

std::string ModelReader::meta(const ModelKind& kind) const {
  if (!has("meta")) throw Fault("not a tenfill model: it has no array meta");
  Json meta = parse_meta(read<std::string>("meta", 0).items[0]);
  const Json version = meta[kVersionKey];
  if (!version.is_number_unsigned() || version == 0) {
    throw Fault("not a tenfill model: meta has no valid format_version");
  }
  if (const Json found = meta.value(kKindKey, Json(kDefaultKind)); found != Json(kind.name)) {
    throw Fault(fmt::format("this is a {:.40} model, and the command takes a \"{}\" model",
                            found.dump(-1, ' ', /*ensure_ascii=*/true), kind.name));
  }
  if (version > kind.version) {
    throw Fault(fmt::format("format_version {} is newer than this tenfill reads ({}); upgrade it",
                            version.dump(), kind.version));
  }
  meta.erase(kVersionKey);
  meta.erase(kKindKey);
  return meta.dump();
}

}  // namespace tenfill
