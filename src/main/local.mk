libprofkit_a_SOURCES += src/main/tools.c src/main/tools.h
