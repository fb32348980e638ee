// The order in which a loader takes records. It is decided on one thread at a time and from the
// options alone, which is why it does not depend on the workers.

#ifndef TENWIRE_SRC_LOADER_ORDER_H_
#define TENWIRE_SRC_LOADER_ORDER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/block_pool.h"
#include "loader/budget.h"
#include "loader/metadata.h"
#include "loader/position.h"
#include "loader/sharding.h"
#include "loader/skip_log.h"
#include "tenwire/loader.h"

namespace tenwire::internal {

// The records of one batch.
struct Selection {
  struct Origin {
    size_t file;
    uint64_t record;
  };

  std::vector<Origin> origins;
  uint64_t seed = 0;          // For LoaderOptions::random_transform.
  uint64_t bytes = 0;         // Of the records.
  uint64_t unread_bytes = 0;  // The memory that Order::Read will take.

  std::vector<std::string_view> records;       // Complete after Order::Read.
  std::vector<std::shared_ptr<void>> storage;  // What they point into.
};

// What an order needs of its loader.
class Host {
 public:
  virtual ~Host() = default;

  virtual Budget& budget() = 0;
  virtual BlockPool& pool() = 0;

  // Raises `charge` to `bytes` once they fit, or once no earlier batch is left that could make
  // room.
  virtual absl::Status AwaitRoom(Charge& charge, uint64_t bytes) = 0;

  // Has an idle worker call Order::Help.
  virtual void AskForHelp() = 0;

  // kCancelled once the loader is being destroyed.
  virtual absl::Status CheckRunning() const = 0;
};

class Order {
 public:
  virtual ~Order() = default;

  // One thread at a time calls these three.
  virtual void Seek(const Cursor& cursor) = 0;
  virtual Cursor cursor() const = 0;

  // Selects the next `count` records, or fewer if the epoch ends.
  virtual absl::Status Select(size_t count, Selection& selection) = 0;

  // Any thread may call these two at any time.
  virtual absl::Status Read(Selection& /*selection*/) const { return absl::OkStatus(); }
  virtual void Help() {}
};

// Both copy `sharding`, and borrow their other arguments.
absl::StatusOr<std::unique_ptr<Order>> ShuffleExactly(const std::vector<DataFile>& files,
                                                      const Sharding& sharding,
                                                      const LoaderOptions& options, Host& host);
std::unique_ptr<Order> ReadThrough(const std::vector<DataFile>& files, const Sharding& sharding,
                                   const LoaderOptions& options, Host& host, SkipLog& skip_log);

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_LOADER_ORDER_H_
