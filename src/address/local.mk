libprofkit_a_SOURCES += \
	src/address/accounting.c src/address/accounting.h \
	src/address/counts.c src/address/counts.h \
	src/address/flow.c src/address/flow.h \
	src/address/profiled_binary.h \
	src/address/sample.h
