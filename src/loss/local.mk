libprofkit_a_SOURCES += \
	src/loss/ledger.c src/loss/ledger.h \
	src/loss/loss.h \
	src/loss/policy.c src/loss/policy.h
