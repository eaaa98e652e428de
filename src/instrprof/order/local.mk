libprofkit_a_SOURCES += \
	src/instrprof/order/order.c src/instrprof/order/order.h
