# Reading, editing, showing and writing sample profiles.

libprofkit_a_SOURCES += \
	src/base/arena.c src/base/arena.h src/base/buffer.c src/base/buffer.h \
	src/base/compiler.h src/base/cursor.c src/base/cursor.h src/base/demangle.c \
	src/base/demangle.h src/base/error.c src/base/error.h src/base/index.c src/base/index.h \
	src/base/input.c src/base/input.h src/base/log.c src/base/log.h src/base/md5.c \
	src/base/md5.h src/base/memory.c src/base/memory.h src/base/output.c src/base/output.h \
	src/base/parallel.c src/base/parallel.h src/base/sort.c src/base/sort.h \
	src/base/tempfile.c src/base/tempfile.h src/base/text.c src/base/text.h \
	src/base/vector.h

libprofkit_a_SOURCES += \
	src/profile/body.c src/profile/body.h src/profile/body_sum.c src/profile/builder.c \
	src/profile/builder.h src/profile/contexts.c src/profile/contexts.h \
	src/profile/location.h src/profile/merge.c src/profile/names.c src/profile/names.h \
	src/profile/profile.c src/profile/profile.h src/profile/settle.c src/profile/summary.c \
	src/profile/summary.h

libprofkit_a_SOURCES += \
	src/formats/binary.h src/formats/binary_read.c src/formats/binary_write.c \
	src/formats/codecs.h src/formats/extbinary.h src/formats/extbinary_read.c \
	src/formats/extbinary_write.c src/formats/foreign.c src/formats/foreign.h \
	src/formats/formats.c src/formats/formats.h src/formats/gcov.h src/formats/gcov_read.c \
	src/formats/gcov_write.c src/formats/size_limit.c src/formats/size_limit.h \
	src/formats/survey.c src/formats/survey.h src/formats/text_parse.c \
	src/formats/text_parse.h src/formats/text_read.c src/formats/text_write.c

libprofkit_a_SOURCES += \
	src/filter/apply.c src/filter/filter.c src/filter/filter.h src/filter/literals.c \
	src/filter/literals.h src/filter/patterns.c src/filter/patterns.h src/filter/regex.c \
	src/filter/regex.h

libprofkit_a_SOURCES += \
	src/transform/checksums.c src/transform/cold.c src/transform/folded.c \
	src/transform/layout.c src/transform/prune.c src/transform/remap.c \
	src/transform/scale.c src/transform/scale.h src/transform/transform.h

libprofkit_a_SOURCES += \
	src/load/edit.c src/load/edit.h src/load/load.c src/load/load.h src/load/names_from.c \
	src/load/names_from.h src/load/normalize.c src/load/normalize.h src/load/sources.c \
	src/load/sources.h

libprofkit_a_SOURCES += \
	src/report/census.c src/report/census.h src/report/document.c src/report/document.h \
	src/report/llvm_records.c src/report/llvm_show.h src/report/llvm_tables.c \
	src/report/show.h src/report/show_document.c src/report/show_text.c src/report/style.c \
	src/report/style.h

libprofkit_a_SOURCES += \
	src/cli/command.c src/cli/command.h src/cli/merge.c src/cli/options.c src/cli/options.h \
	src/cli/other_data.h src/cli/recipe.c src/cli/recipe.h src/cli/response_files.c \
	src/cli/response_files.h src/cli/shared_options.c src/cli/show.c src/cli/steps.c \
	src/cli/steps.h
