script_tests += \
	tests/completion.t \
	tests/configure.t

# These use tests/support/Installed.pm.
installed_tests = tests/install.t

include tests/examples.mk

script_tests += $(installed_tests)
EXTRA_DIST += tests/support/Installed.pm

# Once for all of them: libtool relinks as it installs, so two at a time would clash.
$(installed_tests:.t=.log): stage-for-tests

stage-for-tests:
	$(AM_V_GEN)rm -rf tests/staged
	$(AM_V_at)$(MAKE) $(AM_MAKEFLAGS) install DESTDIR='$(abs_builddir)/tests/staged' \
		>tests/staging.log 2>&1 || { cat tests/staging.log; exit 1; }

CLEANFILES += tests/staging.log
.PHONY: stage-for-tests
