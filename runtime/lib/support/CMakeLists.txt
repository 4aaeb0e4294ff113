# Threads, random words, wiped memory, wide reals and the wording of messages.
target_sources(WeftRuntime PRIVATE
  Interrupt.cpp
  Parallel.cpp
  Random.cpp
)
