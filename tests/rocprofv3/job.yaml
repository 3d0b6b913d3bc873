jobs:
  - marker_trace: true
    stats: true
    output_file: out
    output_format: [csv, json]
    summary_groups: [".*_API"]
    summary_output_file: summary
