kpack_library(run
  SOURCES events.cpp executor.cpp explanations.cpp expression.cpp runner.cpp scheduler.cpp
          selection.cpp
  USES kpack_frameworks)
