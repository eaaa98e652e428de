libprofkit_a_SOURCES += \
	src/cli/bolt.c \
	src/cli/command.c src/cli/command.h \
	src/cli/diff.c \
	src/cli/export.c \
	src/cli/generate.c \
	src/cli/merge.c \
	src/cli/options.c src/cli/options.h \
	src/cli/other_data.c src/cli/other_data.h \
	src/cli/overlap.c \
	src/cli/pairs.c src/cli/pairs.h \
	src/cli/recipe.c src/cli/recipe.h \
	src/cli/recording.c \
	src/cli/response_files.c src/cli/response_files.h \
	src/cli/shared_options.c \
	src/cli/show.c \
	src/cli/stale.c \
	src/cli/steps.c src/cli/steps.h
