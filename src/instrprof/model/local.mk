libprofkit_a_SOURCES += \
	src/instrprof/model/directory.c src/instrprof/model/directory.h \
	src/instrprof/model/pairing.c src/instrprof/model/pairing.h \
	src/instrprof/model/profile.c src/instrprof/model/profile.h \
	src/instrprof/model/record.c src/instrprof/model/record.h \
	src/instrprof/model/renamings.h \
	src/instrprof/model/settle.c \
	src/instrprof/model/shape.c src/instrprof/model/shape.h \
	src/instrprof/model/sum.c src/instrprof/model/sum.h \
	src/instrprof/model/summary.c src/instrprof/model/summary.h \
	src/instrprof/model/traces.c src/instrprof/model/traces.h
