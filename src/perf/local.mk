# Recordings and BOLT profiles.
libprofkit_a_SOURCES += src/cli/recording.c src/cli/bolt.c
