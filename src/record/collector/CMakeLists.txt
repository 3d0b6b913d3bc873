furrow_part(collector USES furrow_symbols)
