#include "Memory.h"

#include "weft/Error.h"
#include "weft/detail/cuda/Gpu.h"
#include "weft/detail/engine/Engine.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"

#include <sys/resource.h>

namespace weft {
namespace {

/// The bytes that one limit leaves.
struct Room {
  uint64_t bytes;
  /// Names the limit in a message, such as "on the GPU".
  StringRef where;
};

/// The names that one version of control groups uses.
struct CgroupFiles {
  /// As /proc/self/mountinfo names it.
  StringRef fileSystem;
  /// Empty for version 2, where all controllers share one hierarchy.
  StringRef controller;
  /// Past the hard limit, the process is killed. Past the throttling limit, it
  /// is slowed almost to a stop.
  StringRef hardLimit;
  StringRef throttlingLimit;
  StringRef usage;
  /// The prefix of the fields of memory.stat that also count child groups.
  StringRef prefix;
};

} // namespace

static std::string readFile(const Twine &path) {
  auto buffer = llvm::MemoryBuffer::getFileAsStream(path);
  return buffer ? (*buffer)->getBuffer().str() : "";
}

/// The number on the line of a file that starts with `label`. One in kB is
/// given in bytes.
static std::optional<uint64_t> readNumber(const Twine &path,
                                          StringRef label = "") {
  std::string text = readFile(path);
  for (StringRef line : llvm::split(text, '\n')) {
    uint64_t number = 0;
    if (!line.consume_front(label))
      continue;
    line = line.trim();
    if (!line.consumeInteger(10, number))
      return line.ends_with("kB") ? number * 1024 : number;
  }
  return std::nullopt;
}

static uint64_t getLeft(uint64_t limit, uint64_t used) {
  return limit - std::min(limit, used);
}

static void addCgroup(SmallVectorImpl<Room> &rooms, const CgroupFiles &files,
                      const std::string &folder) {
  uint64_t limit = UINT64_MAX;
  for (StringRef name : {files.hardLimit, files.throttlingLimit})
    if (!name.empty())
      limit = std::min(limit, readNumber(folder + name).value_or(limit));
  if (limit == UINT64_MAX)
    return;
  // The usage includes cached files, which the kernel gives up when it must.
  uint64_t used = readNumber(folder + files.usage).value_or(0);
  for (StringRef cached : {"active_file ", "inactive_file "})
    used = getLeft(
        used, readNumber(folder + "memory.stat", (files.prefix + cached).str())
                  .value_or(0));
  rooms.push_back({getLeft(limit, used), "within the cgroup's memory limit"});
}

/// Controllers may be mounted together, as in "cpu,memory".
static bool isListed(StringRef name, StringRef list) {
  return llvm::is_contained(llvm::split(list, ','), name);
}

/// Adds the limits on `group`, wherever its hierarchy is mounted.
static void addHierarchy(SmallVectorImpl<Room> &rooms, const CgroupFiles &files,
                         StringRef group) {
  std::string mounts = readFile("/proc/self/mountinfo");
  for (StringRef line : llvm::split(mounts, '\n')) {
    // ID PARENT DEVICE ROOT MOUNT-POINT ... - FILE-SYSTEM SOURCE OPTIONS
    auto [mount, source] = line.split(" - ");
    SmallVector<StringRef> fields;
    mount.split(fields, ' ');
    if (fields.size() < 5 || source.split(' ').first != files.fileSystem ||
        !(files.controller.empty() ||
          isListed(files.controller, source.rsplit(' ').second)))
      continue;
    // A container may have only its own part of the hierarchy mounted.
    StringRef below = group;
    below.consume_front(fields[3].rtrim('/'));
    // Any ancestor may set a limit.
    for (below = below.rtrim('/');; below = below.rsplit('/').first) {
      addCgroup(rooms, files, (fields[4] + below + "/").str());
      if (!below.contains('/'))
        break;
    }
  }
}

static void addCgroups(SmallVectorImpl<Room> &rooms) {
  static constexpr CgroupFiles kVersions[] = {
      {"cgroup", "memory", "memory.limit_in_bytes", "", "memory.usage_in_bytes",
       "total_"},
      {"cgroup2", "", "memory.max", "memory.high", "memory.current", ""}};
  std::string memberships = readFile("/proc/self/cgroup");
  for (StringRef line : llvm::split(memberships, '\n')) {
    auto [controllers, group] = line.split(':').second.split(':');
    for (const CgroupFiles &files : kVersions)
      if (!group.empty() && (controllers == files.controller ||
                             isListed(files.controller, controllers)))
        addHierarchy(rooms, files, group);
  }
}

static Room getHostRoom() {
  SmallVector<Room> rooms = {
      {readNumber("/proc/meminfo", "MemAvailable:").value_or(UINT64_MAX),
       "on this machine"}};
  addCgroups(rooms);
  if (rlimit limit{};
      getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
    rooms.push_back(
        {getLeft(limit.rlim_cur,
                 readNumber("/proc/self/status", "VmSize:").value_or(0)),
         "within the limit on address space (ulimit -v)"});
  return std::ranges::min(rooms, {}, &Room::bytes);
}

static uint64_t countLimbs(ArrayRef<rt::ValueSpec> specs) {
  uint64_t limbs = 0;
  for (const rt::ValueSpec &spec : specs)
    for (const rt::PartSpec &part : spec.parts)
      limbs += 2 * part.basis.size();
  return limbs;
}

/// The bytes of one set's encrypted inputs and results, as 64-bit words.
static uint64_t countSetBytes(const rt::Signature &signature) {
  uint64_t limbs = countLimbs(signature.inputs) + countLimbs(signature.outputs);
  return limbs * sizeof(uint64_t) << signature.ring.logN;
}

/// The client's bytes: the secret key, an NTT table for each prime, and `sets`
/// sets of inputs and results.
static uint64_t countClientBytes(const rt::Signature &signature,
                                 uint64_t sets) {
  uint64_t limbs = 3 * signature.ring.primes.size();
  return (limbs * sizeof(uint64_t) << signature.ring.logN) +
         sets * countSetBytes(signature);
}

/// Estimates an engine's own bytes. It has two tables of twiddles for each
/// prime, and takes spare limbs so that launches can overlap.
static uint64_t countEngineBytes(const rt::Signature &signature,
                                 const rns::Footprint &memory) {
  uint64_t limbs = 2 * signature.ring.primes.size();
  return (limbs * sizeof(uint64_t) << signature.ring.logN) + memory.arena / 4;
}

/// Throws unless `memory` and `other` bytes more fit in `room`, and suggests a
/// max-key-bytes. `keyShare` is 2 if `memory` counts only half of each key.
static void checkFits(const rns::Footprint &memory, uint64_t other, Room room,
                      uint64_t keyShare = 1) {
  uint64_t free = getLeft(room.bytes, other);
  if (memory.total() <= free)
    return;
  std::string message =
      llvm::formatv("the program needs {0}; but only {1} is free for it {2}; ",
                    memory.str(), rns::formatBytes(free), room.where);
  // Suggest two thirds of the room: fewer keys tend to need a larger arena, and
  // the free memory changes from run to run.
  uint64_t bound = getLeft(free, memory.plaintexts + memory.arena) / 3 * 2;
  if (bound == 0)
    throw Error(message +
                "max-key-bytes= shrinks the keys, but may not be enough");
  throw Error(message + "to shrink the keys, try --pipeline-options=" +
              "max-key-bytes=" + std::to_string(bound * keyShare));
}

/// Throws if the `shared` keys and plaintexts fit in `room`, but the `bytes`
/// that grow with the instances or with --repeat do not fit beside them.
static void checkInstancesFit(uint64_t bytes, uint64_t shared, Room room,
                              unsigned instances, unsigned keptEvaluations) {
  if ((instances == 1 && keptEvaluations == 0) || shared >= room.bytes ||
      bytes <= room.bytes - shared)
    return;
  throw Error(llvm::formatv("{0} instance(s) need {1} beside the keys and "
                            "plaintexts, but only {2} is free for that {3}; "
                            "lower instances={4}",
                            instances, rns::formatBytes(bytes),
                            rns::formatBytes(room.bytes - shared), room.where,
                            keptEvaluations != 0 ? ", or --repeat" : "")
                  .str());
}

void checkMemory(const rt::Signature &signature, rns::Footprint memory,
                 uint64_t instances, Target target, uint64_t streamedSets,
                 unsigned keptEvaluations) {
  uint64_t underWay =
      std::min(streamedSets, rt::Transfers::kBuffers * instances);
  uint64_t client = countClientBytes(
      signature, instances * (uint64_t{1} + keptEvaluations) + underWay);
  uint64_t engine = countEngineBytes(signature, memory);
  auto check = [&](uint64_t other, Room room, uint64_t keyShare = 1) {
    checkInstancesFit(memory.arena + other, memory.keys + memory.plaintexts,
                      room, instances, keptEvaluations);
    checkFits(memory, other, room, keyShare);
  };

  if (target == Target::Reference) {
    // The interpreter keeps the keys' bodies, and expands masks as it goes. It
    // runs one instance at a time.
    memory.keys /= 2;
    memory.arena /= instances;
    check(client, getHostRoom(), /*keyShare=*/2);
  } else if (target != Target::Cuda) {
    check(client + engine, getHostRoom());
  } else if (auto gpu = rt::cuda::getGpuMemory()) {
    // A bound on a stream's buffers, which the host and the GPU both have.
    uint64_t buffers = underWay * countSetBytes(signature);
    check(engine + buffers, {gpu->free, "on the GPU"});
    checkInstancesFit(client + buffers, 0, getHostRoom(), instances,
                      keptEvaluations);
  }
}

uint64_t getPeakHostBytes() {
  // `ru_maxrss` may be that of the process that started this one.
  if (std::optional<uint64_t> peak = readNumber("/proc/self/status", "VmHWM:"))
    return *peak;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return uint64_t{1024} * usage.ru_maxrss;
}

} // namespace weft
