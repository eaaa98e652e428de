libprofkit_a_SOURCES += \
	src/job/bisect.c src/job/bisect.h \
	src/job/coverage.c src/job/coverage.h \
	src/job/coverage_inputs.c src/job/coverage_inputs.h \
	src/job/diff.c src/job/diff.h \
	src/job/export.c src/job/export.h \
	src/job/job.c src/job/job.h \
	src/job/loss_report.c src/job/loss_report.h \
	src/job/merge.c src/job/merge.h \
	src/job/order.c src/job/order.h \
	src/job/overlap.c src/job/overlap.h \
	src/job/pair.c src/job/pair.h \
	src/job/show.c src/job/show.h

libprofkit_a_SOURCES += src/job/generate.h src/job/generate_options.h src/job/stale.h
if HAVE_BINARIES
libprofkit_a_SOURCES += \
	src/job/flow_formats.c src/job/flow_formats.h \
	src/job/generate.c \
	src/job/generate_usage.c src/job/generate_usage.h \
	src/job/generated_profile.c src/job/generated_profile.h \
	src/job/stale.c \
	src/job/subjects.c src/job/subjects.h src/job/subjects_report.c
else
libprofkit_a_SOURCES += src/job/without_binaries.c
endif
