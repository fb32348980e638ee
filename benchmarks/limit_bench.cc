// What the machine needs to move the same bytes on one thread, with no format at all.

#include <fcntl.h>
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <sys/mman.h>
#include <zlib.h>

#include <cstring>
#include <memory>

#include "sweep.h"
#include "workloads.h"

namespace workloads {
namespace {

using benchmark::State;

constexpr size_t kChunk = 256 * kKiB;

// Whole pages, so that source and target are aligned alike: the best case for a copy.
class Pages {
 public:
  explicit Pages(size_t size)
      : size_(size),
        data_(mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    Require(data_ != MAP_FAILED, "mmap");
    madvise(data_, size, MADV_HUGEPAGE);
  }
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages() { munmap(data_, size_); }

  unsigned char* data() const { return static_cast<unsigned char*>(data_); }
  size_t size() const { return size_; }

 private:
  size_t size_;
  void* data_;
};

struct RandomPages : Pages {
  explicit RandomPages(int64_t size) : Pages(static_cast<size_t>(size)) {
    FillRandom(reinterpret_cast<float*>(data()), Pages::size() / sizeof(float));
  }
};

// The size of the file that the other programs write for this payload.
size_t FileSize(int64_t bytes) {
  constexpr int64_t kFramingAndHeader = 26;
  return static_cast<size_t>((bytes + kFramingAndHeader) * RecordsPerFile(bytes));
}

void WriteFile(const ScratchFile& file, const Pages& source, size_t size, bool sync) {
  const int fd = open(file.path().c_str(), O_WRONLY | O_CREAT | O_EXCL, 0600);
  Require(fd >= 0, "open");
  if (!sync) fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(size));
  for (size_t done = 0; done < size; done += kChunk) {
    const size_t part = std::min(kChunk, size - done);
    Require(write(fd, source.data() + (done % source.size()), part) > 0, "write");
  }
  Require((!sync || fsync(fd) == 0) && close(fd) == 0, "close");
}

void TimeWrite(State& state, bool sync) {
  const int64_t bytes = state.range(0);
  const RandomPages source(std::max<int64_t>(bytes, kChunk));
  const ScratchFile file;
  TimeJob(
      state, RecordsPerFile(bytes), [&] { WriteFile(file, source, FileSize(bytes), sync); },
      [&] { file.Remove(); });
}

// memcpy.
void SerializeInto(State& state) {
  const RandomPages source(state.range(0));
  const Pages target(source.size());
  TimeCalls(state, state.range(0),
            [&] { return std::memcpy(target.data(), source.data(), source.size()); });
}

// New huge pages and memcpy.
void SerializeNew(State& state) {
  const RandomPages source(state.range(0));
  TimeCalls(state, state.range(0), [&] {
    const Pages target(source.size());
    std::memcpy(target.data(), source.data(), source.size());
    benchmark::DoNotOptimize(target.data());
    return 0;
  });
}

// fallocate and write.
void Write(State& state) { TimeWrite(state, false); }

// write and fsync.
void WriteSynced(State& state) { TimeWrite(state, true); }

// read and CRC-32C, into a buffer that holds a record.
void Read(State& state) {
  const int64_t bytes = state.range(0);
  const auto room = std::max<int64_t>(bytes, kChunk);
  const ScratchFile file;
  WriteFile(file, RandomPages(room), FileSize(bytes), false);
  const auto read_all = [&] {
    const Pages buffer(static_cast<size_t>(room));
    const int fd = open(file.path().c_str(), O_RDONLY);
    for (size_t done = 0; done < FileSize(bytes); done += kChunk) {
      unsigned char* chunk = buffer.data() + (done % buffer.size());
      const ssize_t count = read(fd, chunk, kChunk);
      Require(count > 0, "read");
      benchmark::DoNotOptimize(crc32_iscsi(chunk, static_cast<int>(count), 0));
    }
    close(fd);
  };
  TimeJob(state, RecordsPerFile(bytes), read_all, [] {});
}

// ISA-L's inflate, from memory and with no checks.
void ReadGzip(State& state) {
  std::string plain;
  for (const std::string& record : RecordsToCompress(state.range(0))) plain += record;
  uLongf size = compressBound(plain.size());
  const Pages compressed(size);
  Require(compress(compressed.data(), &size, reinterpret_cast<Bytef*>(plain.data()),
                   plain.size()) == Z_OK,
          "compress");
  const Pages out(kChunk);
  const auto inflater = std::make_unique<inflate_state>();
  const auto inflate_all = [&] {
    isal_inflate_init(inflater.get());
    inflater->next_in = compressed.data() + 2;  // Past zlib's header.
    inflater->avail_in = static_cast<uint32_t>(size - 2);
    while (inflater->block_state != ISAL_BLOCK_FINISH) {
      inflater->next_out = out.data();
      inflater->avail_out = kChunk;
      Require(isal_inflate(inflater.get()) == ISAL_DECOMP_OK, "inflate");
    }
  };
  TimeJob(state, 1, inflate_all, [] {});
}

// pread, with no checks.
void ReadRandom(State& state) {
  constexpr size_t kFrame = kKiB + 16;
  const ScratchFile file;
  WriteFile(file, RandomPages(kChunk), kRandomRecords * kFrame, false);
  const std::vector<uint64_t> indices = RandomIndices();
  const Pages buffer(kChunk);
  const int fd = open(file.path().c_str(), O_RDONLY);
  const auto read_all = [&] {
    for (const uint64_t index : indices) {
      const size_t offset = index * kFrame;
      Require(
          pread(fd, buffer.data() + (offset % 64), kFrame, static_cast<off_t>(offset)) == kFrame,
          "read");
    }
  };
  TimeJob(state, std::ssize(indices), read_all, [] {});
  close(fd);
}

BENCHMARK(SerializeInto)->Apply(AllSizes);
BENCHMARK(SerializeNew)->Apply(Volume);
BENCHMARK(Write)->Apply(AllSizes);
BENCHMARK(WriteSynced)->Apply(Volume);
BENCHMARK(Read)->Apply(AllSizes);
BENCHMARK(ReadGzip)->Apply(BothContents);
BENCHMARK(ReadRandom)->Apply(Once);

// open, read, CRC-32C and close.
void ReadToEnd(const std::filesystem::path& path, const Pages& buffer) {
  const int fd = open(path.c_str(), O_RDONLY);
  for (ssize_t count = 0; (count = read(fd, buffer.data(), kChunk)) > 0;) {
    benchmark::DoNotOptimize(crc32_iscsi(buffer.data(), static_cast<int>(count), 0));
  }
  Require(close(fd) == 0, "read");
}

void SweepReadMixed(State& state) {
  const Pages buffer(kChunk);
  TimeJob(state, 1, [&] { ReadToEnd(SweepPath("mixed"), buffer); }, [] {});
}

void SweepReadTiny(State& state) {
  const Pages buffer(kChunk);
  const auto read_all = [&] {
    for (const std::filesystem::path& path : TinyFiles()) ReadToEnd(path, buffer);
  };
  TimeJob(state, 1, read_all, [] {});
}

void SweepWriteMixed(State& state) {
  const RandomPages source(kChunk);
  const ScratchFile file;
  const size_t size = std::filesystem::file_size(SweepPath("mixed"));
  TimeJob(state, 1, [&] { WriteFile(file, source, size, false); }, [&] { file.Remove(); });
}

// memcpy of the proto's bytes.
void SweepCopy(State& state, const std::string& name) {
  const std::string proto = SweepProto(name);
  const Pages target(proto.size());
  TimeCalls(state, std::ssize(proto),
            [&] { return std::memcpy(target.data(), proto.data(), proto.size()); });
}

BENCHMARK(SweepWriteMixed)->Apply(Once);
BENCHMARK(SweepReadMixed)->Apply(Once);
BENCHMARK(SweepReadTiny)->Apply(Once);
const bool kSweep = RegisterSweep(SweepCopy, SweepCopy, nullptr);

}  // namespace
}  // namespace workloads
