# he-run's commands and reports.
weft_add_library(WeftRun
  ClientSteps.cpp
  Flags.cpp
  Inputs.cpp
  Inspect.cpp
  Process.cpp
  Profile.cpp
  Report.cpp
  Results.cpp
  Run.cpp
  ServerSteps.cpp
  LINK WeftCompiler WeftTool)
