# Distributions compress their DWARF, and ISA-L inflates it over twice as fast as zlib.
PERCH_LIBS += -lisal
