completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = completion/svante

# bash-completion loads the file that has a command's name.
install-data-local:
	$(MKDIR_P) "$(DESTDIR)$(completiondir)"
	for name in $(notdir $(bin_PROGRAMS)); do \
		$(LN_S) -f svante "$(DESTDIR)$(completiondir)/$$name" || exit; \
	done

uninstall-local:
	for name in $(notdir $(bin_PROGRAMS)); do \
		rm -f "$(DESTDIR)$(completiondir)/$$name"; \
	done
