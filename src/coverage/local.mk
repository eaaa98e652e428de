libprofkit_a_SOURCES += \
	src/coverage/branches.h \
	src/coverage/build.c src/coverage/build.h \
	src/coverage/changes.c \
	src/coverage/choice.c src/coverage/choice.h \
	src/coverage/cover_set.c src/coverage/cover_set.h \
	src/coverage/coverage.c src/coverage/coverage.h \
	src/coverage/decisions.c src/coverage/decisions.h \
	src/coverage/decode.c src/coverage/decode.h \
	src/coverage/fit.c src/coverage/fit.h \
	src/coverage/formats.h \
	src/coverage/lcov.c \
	src/coverage/line_sets.c src/coverage/line_sets.h \
	src/coverage/llvm_json.c \
	src/coverage/llvm_report.c \
	src/coverage/mapping.h \
	src/coverage/marks.c src/coverage/marks.h \
	src/coverage/paths.c src/coverage/paths.h \
	src/coverage/records.c src/coverage/records.h \
	src/coverage/segments.c src/coverage/segments.h \
	src/coverage/selection.c src/coverage/selection.h \
	src/coverage/source.c \
	src/coverage/stale.c src/coverage/stale.h \
	src/coverage/summary.c src/coverage/summary.h \
	src/coverage/table.c \
	src/coverage/views.c src/coverage/views.h
