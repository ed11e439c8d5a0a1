# Distributions compress their DWARF, and libdeflate inflates it three times as fast as zlib.
PERCH_LIBS += -ldeflate
