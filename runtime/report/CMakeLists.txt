kpack_library(report
  SOURCES cache_command.cpp console.cpp contents.cpp doctor.cpp gpu_text.cpp json.cpp junit.cpp
          listing.cpp logs.cpp progress_bar.cpp record.cpp report_file.cpp summary.cpp terminal.cpp
  USES kpack_bundle kpack_cache kpack_host kpack_run dep::json dep::pugixml)
