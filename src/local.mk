# Reading, editing, showing and writing sample profiles.

libprofkit_a_SOURCES += \
	src/base/arena.c src/base/arena.h src/base/buffer.c src/base/buffer.h \
	src/base/compiler.h src/base/cursor.c src/base/cursor.h src/base/demangle.c \
	src/base/demangle.h src/base/error.c src/base/error.h src/base/index.c src/base/index.h \
	src/base/input.c src/base/input.h src/base/log.c src/base/log.h src/base/memory.c \
	src/base/memory.h src/base/output.c src/base/output.h src/base/parallel.c \
	src/base/parallel.h src/base/sort.c src/base/sort.h src/base/tempfile.c \
	src/base/tempfile.h src/base/text.c src/base/text.h src/base/vector.h

libprofkit_a_SOURCES += \
	src/profile/body.c src/profile/body.h src/profile/body_sum.c src/profile/builder.c \
	src/profile/builder.h src/profile/contexts.c src/profile/contexts.h \
	src/profile/location.h src/profile/merge.c src/profile/names.c src/profile/names.h \
	src/profile/profile.c src/profile/profile.h src/profile/settle.c src/profile/summary.c \
	src/profile/summary.h

libprofkit_a_SOURCES += \
	src/formats/formats.h

libprofkit_a_SOURCES += \
	src/filter/filter.h

libprofkit_a_SOURCES += \
	src/transform/scale.h src/transform/transform.h

libprofkit_a_SOURCES += \
	src/load/edit.h src/load/load.h src/load/sources.h

libprofkit_a_SOURCES += \
	src/report/document.c src/report/document.h src/report/style.c src/report/style.h

libprofkit_a_SOURCES += \
	src/cli/command.h src/cli/options.c src/cli/options.h src/cli/other_data.h \
	src/cli/steps.h
