furrow_part(sampler FOLDERS ptrace USES furrow_collector furrow_python)
