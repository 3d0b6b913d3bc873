find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_writer.hpp REQUIRED)
furrow_part(
  export
  SOURCES args_json.cpp chrome.cpp csv.cpp folded.cpp in_parts.cpp staged.cpp status.cpp viewer_ids.cpp
          diagnosis_json.cpp diagnosis_text.cpp diff_json.cpp diff_phrases.cpp diff_text.cpp
          jsonl.cpp messages.cpp output.cpp perfetto/perfetto.cpp perfetto/sequence.cpp perfetto/tracks.cpp
          phrases.cpp summary_csv.cpp summary_json.cpp summary_text.cpp
          notices.cpp terminal_text.cpp text_table.cpp
  USES furrow_analysis)
target_include_directories(furrow_export SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
