// Settings of the whole process, which he-run makes and the library must not.

#ifndef WEFT_LIB_DRIVER_RUN_PROCESS_H
#define WEFT_LIB_DRIVER_RUN_PROCESS_H

namespace weft {

/// Has the allocator keep freed limbs for reuse. Otherwise it returns them to
/// the system, and making keys spends a fifth of its time in page faults.
void reuseFreedMemory();

} // namespace weft

#endif // WEFT_LIB_DRIVER_RUN_PROCESS_H
