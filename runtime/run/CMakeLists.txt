kpack_library(run
  SOURCES batches.cpp constraints.cpp device_pool.cpp events.cpp executor.cpp explanations.cpp
          expression.cpp id_set.cpp ledger.cpp runner.cpp scheduler.cpp selection.cpp skip_file.cpp
          suite_run.cpp triage.cpp
  USES kpack_frameworks kpack_gpu)
