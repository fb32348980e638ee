#include "commands/shuffler.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "shell/input.h"
#include "tenwire/record_reader.h"
#include "tenwire/status_macros.h"

namespace tenwire::tool {
namespace {

constexpr int kPileBits = 5;  // Their write buffers are 8 MiB together.
constexpr int kDeepest = 64 / kPileBits;
constexpr size_t kBlock = size_t{256} << 10;

}  // namespace

Shuffler::Shuffler(uint64_t memory, std::filesystem::path folder, int depth)
    : memory_(memory), folder_(std::move(folder)), depth_(depth) {}

absl::Status Shuffler::Add(uint64_t key, std::string_view record) {
  // The list of records takes three times its size while it grows.
  const uint64_t needed = used_ + record.size() + (3 * sizeof(Held) * held_.size());
  if (piles_.empty() && (needed <= memory_ || held_.empty() || depth_ == kDeepest))
    return Hold(key, record);
  if (piles_.empty()) TENWIRE_RETURN_IF_ERROR(StartPiles());
  return Deal(key, record);
}

absl::Status Shuffler::Hold(uint64_t key, std::string_view record) {
  if (record.size() > room_.size()) {
    TENWIRE_ASSIGN_OR_RETURN(
        blocks_.emplace_back(),
        Buffer::Allocate(record.size() > kBlock / 16 ? record.size() : kBlock));
    used_ += room_.size();
    room_ = blocks_.back().span();
  }
  held_.push_back({key, {room_.data(), record.copy(room_.data(), record.size())}});
  room_.remove_prefix(record.size());
  used_ += record.size();
  return absl::OkStatus();
}

absl::Status Shuffler::StartPiles() {
  for (int i = 0; i < 1 << kPileBits; ++i) {
    TENWIRE_ASSIGN_OR_RETURN(std::shared_ptr<RandomAccessFile> file,
                             RandomAccessFile::Temporary(folder_));
    TENWIRE_ASSIGN_OR_RETURN(RecordWriter writer, RecordWriter::Create(*file));
    piles_.push_back({std::move(file), std::move(writer)});
  }
  for (const Held& held : std::exchange(held_, {}))
    TENWIRE_RETURN_IF_ERROR(Deal(held.key, held.record));
  blocks_.clear();
  return absl::OkStatus();
}

absl::Status Shuffler::Deal(uint64_t key, std::string_view record) {
  keyed_.assign(reinterpret_cast<const char*>(&key), sizeof(key)).append(record);
  return piles_[key << (depth_ * kPileBits) >> (64 - kPileBits)].writer.Write(keyed_);
}

// NOLINTNEXTLINE(misc-no-recursion): kDeepest bounds it.
absl::Status Shuffler::Finish(Consumer consume) {
  const auto place = [](const Held& held) { return held.key; };
  std::ranges::sort(held_, {}, place);
  for (const Held& held : held_) TENWIRE_RETURN_IF_ERROR(consume(held.record));
  keyed_ = std::string();
  for (Pile& pile : piles_) TENWIRE_RETURN_IF_ERROR(pile.writer.Commit());
  for (Pile& pile : piles_) {
    Shuffler next(memory_, folder_, depth_ + 1);
    {
      TENWIRE_ASSIGN_OR_RETURN(
          RecordReader reader,
          RecordReader::Open(ReadRange(std::move(pile.file), 0, UINT64_MAX), "a temporary file",
                             {.max_record_bytes = UINT64_MAX}));
      while (true) {
        TENWIRE_ASSIGN_OR_RETURN(const std::optional<std::string_view> keyed, reader.Next());
        if (!keyed) break;
        uint64_t key = 0;
        std::memcpy(&key, keyed->data(), sizeof(key));
        TENWIRE_RETURN_IF_ERROR(next.Add(key, keyed->substr(sizeof(key))));
      }
    }
    TENWIRE_RETURN_IF_ERROR(next.Finish(consume));
  }
  return absl::OkStatus();
}

}  // namespace tenwire::tool
